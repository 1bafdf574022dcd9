#include "interp/modules/pickle/loader.h"

#include "interp/objects/containers/set.h"

namespace stockade::py::pickle {

Raised Loader::underflow() {
  return raise(vm_, unpickling_error,
               marks_.empty() ? "unpickling stack underflow" : "unexpected MARK found");
}

Result<size_t> Loader::last(size_t count) {
  if (stack_.size() - floor() < count) return underflow();
  return stack_.size() - count;
}

Result<Value> Loader::top() { return stack_[TRY(last(1))]; }

Result<Value> Loader::pop() {
  TRY(last(1));
  return stack_.pop();
}

Result<size_t> Loader::pop_mark() {
  if (marks_.empty()) return raise(vm_, unpickling_error, "could not find MARK");
  return marks_.pop();
}

template <class Make>
Status Loader::replace(Result<size_t> start, Make make) {
  Result<Value> made = make(operands(TRY(start)));
  stack_.truncate(start.take());
  return push(made);
}

// The object lies just below the operands.
template <class Add>
Status Loader::add_to_object(Result<size_t> start, Add add) {
  size_t first = TRY(start);
  if (first == floor()) return underflow();
  if (first != stack_.size()) TRY(add(vm_, stack_[first - 1], operands(first)));
  stack_.truncate(first);
  return {};
}

Status Loader::discard() {
  if (!marks_.empty() && marks_.back() == stack_.size()) {
    marks_.pop();
  } else {
    TRY(pop());
  }
  return {};
}

Status Loader::put(Result<uint64_t> number) {
  size_t index = TRY(number);
  Value object = TRY(top());
  if (index > INT64_MAX) return raise(vm_, exc::ValueError, "negative PUT argument");
  unpickler_.memo.set(vm_, index, object);
  return {};
}

Result<Value> Loader::get(Result<uint64_t> number) {
  if (Value object = unpickler_.memo.find(TRY(number))) return object;
  return raise(vm_, unpickling_error, "Memo value not found at index {}", number.take());
}

Result<Value> Loader::find_class(Value module, Value name) {
  return call_method(vm_, unpickler_, "find_class"_s, {module, name});
}

Result<Value> Loader::read_global() {
  Value module = TRY(text_name());
  return find_class(module, TRY(text_name()));
}

Result<Value> Loader::extension(Result<uint64_t> code) {
  Value key = Value::small(static_cast<int32_t>(TRY(code)));
  if (key.as_small() <= 0) return raise(vm_, unpickling_error, "EXT specifies code <= 0");
  Dict* cache = TRY(library_table(vm_, "copyreg"_s, "_extension_cache"_s));
  if (Value object = TRY(cache->get(vm_, key))) return object;
  Value entry = TRY(TRY(library_table(vm_, "copyreg"_s, "_inverted_registry"_s))->get(vm_, key));
  if (!entry) return raise(vm_, exc::ValueError, "unregistered extension code {}", key.as_small());
  Tuple* pair = try_as<Tuple>(entry);
  if (pair == nullptr || pair->size() != 2)
    return raise(vm_, exc::ValueError, "_inverted_registry[{}] isn't a 2-tuple of strings",
                 key.as_small());
  Value object = TRY(find_class(pair->at(0), pair->at(1)));
  TRY(cache->set(vm_, key, object));
  return object;
}

Result<Value> Loader::persistent(Result<Value> id) {
  TRY(id);
  if (unpickler_.persistent_load) return call(vm_, unpickler_.persistent_load, {id.take()});
  return raise(vm_, unpickling_error,
               "A load persistent id instruction was encountered,\n"
               "but no persistent_load function was specified.");
}

Result<Value> Loader::next_buffer() {
  if (!unpickler_.buffers) {
    return raise(vm_, unpickling_error,
                 "pickle stream refers to out-of-band data but no *buffers* argument was given");
  }
  if (Value buffer = TRY(next(vm_, unpickler_.buffers))) return buffer;
  return raise(vm_, unpickling_error, "not enough out-of-band buffers");
}

Status Loader::set_protocol() {
  uint64_t protocol = TRY(in_.take_number<1>());
  if (protocol > kHighestProtocol)
    return raise(vm_, exc::ValueError, "unsupported pickle protocol: {}", protocol);
  unpickler_.protocol = static_cast<int>(protocol);
  return {};
}

[[gnu::always_inline]] inline Status Loader::execute(Op op) {
  auto small = [](int64_t number) { return Value::small(number); };
  auto tuple = [&](Values items) { return Tuple::of(vm_, items); };
  auto create = [&](Values parts) { return new_object(vm_, parts); };
  switch (op) {
    case Op::Proto:
      return set_protocol();
    case Op::Frame:
      return in_.require(TRY(in_.take_number<8>()));
    case Op::Mark:
      marks_.push(vm_, stack_.size());
      return {};
    case Op::Pop:
      return discard();
    case Op::PopMark:
      stack_.truncate(TRY(pop_mark()));
      return {};
    case Op::Dup:
      return push(top());
    case Op::Memoize:
      return put(unpickler_.memo.size());
    case Op::Put:
      return put(text_index());
    case Op::BinPut:
      return put(in_.take_number<1>());
    case Op::LongBinPut:
      return put(in_.take_number<4>());
    case Op::Get:
      return push(get(text_index()));
    case Op::BinGet:
      return push(get(in_.take_number<1>()));
    case Op::LongBinGet:
      return push(get(in_.take_number<4>()));

    case Op::None:
      return push(kNone);
    case Op::NewTrue:
      return push(kTrue);
    case Op::NewFalse:
      return push(kFalse);
    case Op::Int:
      return push(text_int());
    case Op::Long:
      return push(text_long());
    case Op::BinInt1:
      return push(small(static_cast<uint8_t>(TRY(in_.take_number<1>()))));
    case Op::BinInt2:
      return push(small(static_cast<uint16_t>(TRY(in_.take_number<2>()))));
    case Op::BinInt:
      return push(small(static_cast<int32_t>(TRY(in_.take_number<4>()))));
    case Op::Long1:
      return push(binary_int(in_.take_number<1>()));
    case Op::Long4:
      return push(binary_int(signed_size("LONG")));
    case Op::Float:
      return push(text_float());
    case Op::BinFloat:
      return push(make_float(
          vm_, __builtin_bit_cast(double, __builtin_bswap64(TRY(in_.take_number<8>())))));
    case Op::String:
      return push(text_string());
    case Op::ShortBinString:
      return push(old_string(TRY(counted(in_.take_number<1>()))));
    case Op::BinString:
      return push(old_string(TRY(counted(signed_size("BINSTRING")))));
    case Op::Unicode:
      return push(text_unicode());
    case Op::ShortBinUnicode:
      return push(binary_unicode(in_.take_number<1>()));
    case Op::BinUnicode:
      return push(binary_unicode(in_.take_number<4>()));
    case Op::BinUnicode8:
      return push(binary_unicode(in_.take_number<8>()));
    case Op::ShortBinBytes:
      return push(Bytes::of(vm_, TRY(counted(in_.take_number<1>()))));
    case Op::BinBytes:
      return push(Bytes::of(vm_, TRY(counted(in_.take_number<4>()))));
    case Op::BinBytes8:
      return push(Bytes::of(vm_, TRY(counted(in_.take_number<8>()))));
    case Op::ByteArray8:
      return push(ByteArray::of(vm_, TRY(counted(in_.take_number<8>()))));
    case Op::NextBuffer:
      return push(next_buffer());
    case Op::ReadOnlyBuffer:
      return push(read_only(vm_, TRY(pop())));

    case Op::EmptyTuple:
      return push(empty_tuple);
    case Op::EmptyList:
      return push(make<List>(vm_));
    case Op::EmptyDict:
      return push(make<Dict>(vm_));
    case Op::EmptySet:
      return push(make<Set>(vm_));
    case Op::Tuple1:
      return replace(last(1), tuple);
    case Op::Tuple2:
      return replace(last(2), tuple);
    case Op::Tuple3:
      return replace(last(3), tuple);
    case Op::Tuple:
      return replace(pop_mark(), tuple);
    case Op::List:
      return replace(pop_mark(), [&](Values items) { return List::of(vm_, items); });
    case Op::FrozenSet:
      return replace(pop_mark(),
                     [&](Values items) { return call(vm_, Set::frozen_klass, {tuple(items)}); });
    case Op::Dict:
      return replace(pop_mark(), [&](Values items) -> Result<Value> {
        auto* dict = make<Dict>(vm_);
        TRY(set_items(vm_, dict, items));
        return dict;
      });
    case Op::Append:
      return add_to_object(last(1), append_items);
    case Op::Appends:
      return add_to_object(pop_mark(), append_items);
    case Op::SetItem:
      return add_to_object(last(2), set_items);
    case Op::SetItems:
      return add_to_object(pop_mark(), set_items);
    case Op::AddItems:
      return add_to_object(pop_mark(), add_items);

    case Op::Global:
      return push(read_global());
    case Op::StackGlobal:
      return replace(last(2), [&](Values names) -> Result<Value> {
        if (is_exact<Str>(names[0]) && is_exact<Str>(names[1]))
          return find_class(names[0], names[1]);
        return raise(vm_, unpickling_error, "STACK_GLOBAL requires str");
      });
    case Op::Ext1:
      return push(extension(in_.take_number<1>()));
    case Op::Ext2:
      return push(extension(in_.take_number<2>()));
    case Op::Ext4:
      return push(extension(in_.take_number<4>()));
    case Op::PersId:
      return push(persistent(text_id()));
    case Op::BinPersId:
      return push(persistent(pop()));
    case Op::NewObj:
      return replace(last(2), create);
    case Op::NewObjEx:
      return replace(last(3), create);
    case Op::Inst:
      return replace(pop_mark(), [&](Values arguments) -> Result<Value> {
        return instantiate(vm_, TRY(read_global()), arguments);
      });
    case Op::Obj:
      return replace(pop_mark(), [&](Values parts) -> Result<Value> {
        return parts.empty() ? underflow() : instantiate(vm_, parts[0], parts.from(1));
      });
    case Op::Reduce:
      return replace(last(2), [&](Values parts) -> Result<Value> {
        if (auto* arguments = try_as<Tuple>(parts[1]))
          return call(vm_, parts[0], arguments->items());
        return raise(vm_, exc::TypeError, "argument list must be a tuple");
      });
    case Op::Build:
      return add_to_object(last(1), [](Vm& vm, Value object, Values state) {
        return set_state(vm, object, state[0]);
      });
    default: {
      Str* key = Str::from_char(vm_, static_cast<uint8_t>(op));
      return raise(vm_, unpickling_error, "invalid load key, {}.", TRY(ascii(vm_, key)));
    }
  }
}

Result<Value> Loader::load() {
  unpickler_.protocol = 0;
  while (TRY(in_.has(1))) {
    vm_.poll();
    auto op = static_cast<Op>(TRY(in_.take_number<1>()));
    if (op == Op::Stop) {
      TRY(in_.catch_up());
      return pop();
    }
    TRY(execute(op));
  }
  return raise(vm_, exc::EOFError, "Ran out of input");
}

}  // namespace stockade::py::pickle
