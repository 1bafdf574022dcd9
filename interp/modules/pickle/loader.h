// Unpickler, and Loader, which is one call of its load(). No Python code can reach a Loader, so its
// stack stays as it is across calls.
#pragma once

#include "interp/modules/pickle/input.h"

namespace stockade::py::pickle {

// The objects that a pickle has numbered. All zeros is empty.
class LoadedObjects {
 public:
  size_t size() const { return size_; }
  Value find(size_t number) const { return number < objects_.size() ? objects_[number] : Value(); }
  void set(Vm& vm, size_t number, Value object) {
    if (number >= objects_.size()) objects_.resize(vm, saturating_add(number, 1));
    if (!std::exchange(objects_[number], object)) ++size_;
  }

  // To and from {number: object}.
  Result<Dict*> to_dict(Vm& vm) const;
  Status adopt(Vm& vm, const DictEntry& entry);

 private:
  Vector<Value> objects_;
  size_t size_ = 0;
};

struct Unpickler : Object {
  static Type klass;

  FileMethods file;
  Value persistent_load;  // these two may be empty
  Value buffers;
  Str* encoding;  // of Python 2's strings
  Str* errors;
  int protocol;
  bool fix_imports;
  LoadedObjects memo;
};

class Loader {
 public:
  Loader(Vm& vm, Unpickler& unpickler, Input input) : vm_(vm), unpickler_(unpickler), in_(input) {}

  Result<Value> load();

 private:
  // loader.cpp: the stack, and what is built on it.
  Status execute(Op op);
  Status push(Result<Value> value) {
    stack_.push(vm_, TRY(value));
    return {};
  }
  size_t floor() const { return marks_.empty() ? 0 : marks_.back(); }
  [[gnu::cold]] Raised underflow();
  Result<Value> top();
  Result<Value> pop();
  // These give where on the stack some operands start.
  Result<size_t> last(size_t count);
  Result<size_t> pop_mark();
  Values operands(size_t start) const { return stack_.view().from(start); }
  // Each of these takes the operands off the stack.
  template <class Make>
  Status replace(Result<size_t> start, Make make);
  template <class Add>
  Status add_to_object(Result<size_t> start, Add add);

  Status discard();
  Status put(Result<uint64_t> number);
  Result<Value> get(Result<uint64_t> number);
  Result<Value> find_class(Value module, Value name);
  Result<Value> read_global();
  Result<Value> extension(Result<uint64_t> code);
  Result<Value> persistent(Result<Value> id);
  Result<Value> next_buffer();
  Status set_protocol();

  // load_scalars.cpp: what is made from the input alone.
  Result<ByteView> counted(Result<uint64_t> size);
  Result<uint64_t> signed_size(const char* opcode);
  Result<uint64_t> text_index();
  Result<Value> text_int();
  Result<Value> text_long();
  Result<Value> text_float();
  Result<Value> text_string();
  Result<Value> text_unicode();
  Result<Value> text_id();
  Result<Value> text_name();
  Result<Value> binary_int(Result<uint64_t> size);
  Result<Value> binary_unicode(Result<uint64_t> size);
  Result<Value> old_string(ByteView bytes);

  Vm& vm_;
  Unpickler& unpickler_;
  Input in_;
  Vector<Value> stack_;
  Vector<size_t> marks_;  // ascending, and none is beyond the top of the stack
};

// building.cpp: what opcodes do to objects.
Status append_items(Vm& vm, Value list, Values items);
Status set_items(Vm& vm, Value dict, Values keys_and_values);
Status add_items(Vm& vm, Value set, Values items);
Status set_state(Vm& vm, Value object, Value state);
Result<Value> instantiate(Vm& vm, Value type, Values arguments);
// From a class, a tuple and perhaps a dict.
Result<Value> new_object(Vm& vm, Values operands);
Result<Value> read_only(Vm& vm, Value buffer);

}  // namespace stockade::py::pickle
