// Pickler, and Saver, which is one call of its dump(). All that a call changes, but for the memo,
// is in the Saver, so a hook that uses the Pickler again can spoil only the pickle.
#pragma once

#include "interp/modules/pickle/output.h"

namespace stockade::py {
struct PickleBuffer;
struct Set;
}  // namespace stockade::py

namespace stockade::py::pickle {

// The number of each object that has been saved, by identity. All zeros is empty.
class SavedObjects {
 public:
  size_t size() const { return size_; }
  // -1 if it is absent.
  int64_t find(Value object) const {
    return size_ != 0 && slot(object).object ? slot(object).number.as_small() : -1;
  }
  void set(Vm& vm, Value object, size_t number);

  // To and from {id(object): (number, object)}.
  Result<Dict*> to_dict(Vm& vm) const;
  Status adopt(Vm& vm, const DictEntry& entry);

 private:
  struct Slot {
    Value object;
    Value number;
  };

  // Where it is or belongs. The table is never full.
  Slot& slot(Value object) const {
    size_t mask = slots_.size() - 1;
    size_t at = object.bits() * 0x9E3779B97F4A7C15 >> __builtin_clzll(mask);
    while (slots_[at].object && slots_[at].object != object) at = (at + 1) & mask;
    return slots_[at];
  }

  Span<Slot> slots_;
  size_t size_ = 0;
};

struct Pickler : Object {
  static Type klass;

  // Each is empty if there is none.
  Value write;
  Value persistent_id;
  Value dispatch_table;
  Value buffer_callback;
  int protocol;
  bool fix_imports;
  bool fast;  // keeps no memo
  SavedObjects memo;
};

class Saver {
 public:
  Saver(Vm& vm, Pickler& pickler, Value reducer_override)
      : vm_(vm),
        pickler_(pickler),
        protocol_(pickler.protocol),
        reducer_override_(reducer_override),
        out_(vm, pickler.write) {}

  Status dump(Value object);
  Bytes* contents() const { return out_.contents(); }

 private:
  // save_builtin.cpp
  Status save(Value object);
  Status save_itself(Value object);
  Status save_persistent_id(Value id);
  Status save_int(Value integer);
  void save_float(double number);
  Status save_str(Str& text);
  Status save_bytes(Value object, ByteView bytes);
  Status save_byte_array(Value object, ByteView bytes);
  Status save_pickle_buffer(PickleBuffer& buffer);
  Status save_container(Value object);
  Status save_tuple(Tuple& tuple);
  Status save_list(List& list);
  Status save_dict(Dict& dict);
  Status save_set(Set& set);
  Status save_frozen_set(Set& set);
  Status save_appends(Value iterable);
  Status save_set_items(Value iterable);
  template <class SaveItem>
  Status save_batches(Value iterable, Op one, Op many, SaveItem save_item);
  void remember(Value object);
  bool is_remembered(Value object) const { return pickler_.memo.find(object) >= 0; }
  // False if it has not been saved.
  bool recall(Value object);

  // save_reduced.cpp
  Status save_other(Value object);
  Result<Value> reduce(Value object);
  Status save_class(Value type);
  Status save_global(Value object, Str* name);
  Result<bool> save_extension(GlobalName global);
  Status save_global_as_text(GlobalName global);
  Status save_reduction(Values parts, Value object);
  Status save_call(Value callable, Values arguments, Value object = {});
  Status save_creation(Value callable, Tuple& arguments, Value object);
  Status save_new(Values arguments, Value object);
  Status save_new_with_keywords(Values arguments);
  Status save_then(Values operands, Op op);

  Vm& vm_;
  Pickler& pickler_;
  const int protocol_;
  Value reducer_override_;
  Dict* library_reducers_ = nullptr;  // copyreg.dispatch_table, once it is needed
  Output out_;
};

}  // namespace stockade::py::pickle
