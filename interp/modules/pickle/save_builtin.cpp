// Saving the types that have opcodes of their own.
#include "interp/modules/pickle/saver.h"
#include "interp/objects/binary/pickle_buffer.h"
#include "interp/objects/containers/set.h"
#include "interp/objects/text/codecs/codecs.h"
#include "interp/objects/text/str_builder.h"
#include "interp/objects/text/unicode.h"

namespace stockade::py::pickle {
namespace {

constexpr size_t kBatch = 1000;

// For protocol 0: raw-unicode-escape, which here also hides what would end the line or the file.
std::string_view escaped_line(Vm& vm, const Chars& text) {
  StrBuilder line(vm);
  for (size_t i = 0; i < text.length; vm.poll_at(i++)) {
    char32_t c = text[i];
    if (c > kLatin1Ceiling) {
      line.add_escaped(c);
    } else if (c == '\\' || c == 0 || c == '\n' || c == '\r' || c == 0x1A) {
      line.add_ascii("\\u00");
      line.add(static_cast<char32_t>(unicode::kHexDigits[c / 16]));
      line.add(static_cast<char32_t>(unicode::kHexDigits[c % 16]));
    } else {
      line.add(c);
    }
  }
  return line.finish()->raw();
}

}  // namespace

Status Saver::dump(Value object) {
  if (protocol_ >= 2) out_.put(Op::Proto, static_cast<uint64_t>(protocol_), 1);
  if (protocol_ >= 4) out_.start_framing();
  TRY(save(object));
  out_.put(Op::Stop);
  return out_.flush();
}

Status Saver::save(Value object) {
  if (pickler_.persistent_id) [[unlikely]] {
    Value id = TRY(call(vm_, pickler_.persistent_id, {object}));
    if (!id.is_none()) return save_persistent_id(id);
  }
  return save_itself(object);
}

Status Saver::save_persistent_id(Value id) {
  if (protocol_ != 0) {
    TRY(save_itself(id));
    out_.put(Op::BinPersId);
    return {};
  }
  Str* text = TRY(str(vm_, id));
  if (!text->is_ascii())
    return raise(vm_, pickling_error, "persistent IDs in protocol 0 must be ASCII strings");
  out_.put(Op::PersId);
  out_.put_line(text->raw());
  return {};
}

Status Saver::save_itself(Value object) {
  vm_.poll();
  TRY(out_.end_frame_if_full());
  if (is_exact_int(object)) return save_int(object);
  if (object.is_none()) {
    out_.put(Op::None);
  } else if (object.is_bool() && protocol_ >= 2) {
    out_.put(object == kTrue ? Op::NewTrue : Op::NewFalse);
  } else if (object.is_bool()) {
    out_.put(Op::Int);
    out_.put_line(object == kTrue ? "01" : "00");
  } else if (is_exact_float(object)) {
    save_float(float_value(object));
  } else if (!recall(object)) {
    Str* text = try_exact<Str>(object);
    return text != nullptr ? save_str(*text) : save_container(object);
  }
  return {};
}

Status Saver::save_container(Value object) {
  ENTER_RECURSION(vm_, " while pickling an object");
  if (auto* dict = try_exact<Dict>(object)) return save_dict(*dict);
  if (auto* list = try_exact<List>(object)) return save_list(*list);
  if (auto* tuple = try_exact<Tuple>(object)) return save_tuple(*tuple);
  if (auto* bytes = try_exact<Bytes>(object)) return save_bytes(object, bytes->bytes());
  if (auto* array = try_exact<ByteArray>(object))
    return save_byte_array(object, array->bytes.view());
  if (auto* buffer = try_exact<PickleBuffer>(object)) return save_pickle_buffer(*buffer);
  if (auto* set = try_as<Set>(object)) {
    Type& type = type_of(object);
    if (&type != &Set::klass && &type != &Set::frozen_klass) return save_other(object);
    if (protocol_ < 4) return save_call(type, {TRY(to_list(vm_, object))}, object);
    return &type == &Set::klass ? save_set(*set) : save_frozen_set(*set);
  }
  return save_other(object);
}

void Saver::remember(Value object) {
  if (pickler_.fast) return;
  size_t number = pickler_.memo.size();
  pickler_.memo.set(vm_, object, number);
  if (protocol_ >= 4) return out_.put(Op::Memoize);
  if (protocol_ != 0)
    return number <= UINT8_MAX ? out_.put(Op::BinPut, number, 1)
                               : out_.put(Op::LongBinPut, number, 4);
  out_.put(Op::Put);
  out_.put_line(message(vm_, "{}", number)->raw());
}

bool Saver::recall(Value object) {
  int64_t found = pickler_.memo.find(object);
  if (found < 0) return false;
  auto number = static_cast<uint64_t>(found);
  if (protocol_ == 0) {
    out_.put(Op::Get);
    out_.put_line(message(vm_, "{}", number)->raw());
  } else if (number <= UINT8_MAX) {
    out_.put(Op::BinGet, number, 1);
  } else {
    out_.put(Op::LongBinGet, number, 4);
  }
  return true;
}

Status Saver::save_int(Value integer) {
  bool fits_32_bits =
      integer.is_small() && integer.as_small() == static_cast<int32_t>(integer.as_small());
  if (fits_32_bits && protocol_ != 0) {
    auto bits = static_cast<uint32_t>(integer.as_small());
    if (bits <= UINT8_MAX) {
      out_.put(Op::BinInt1, bits, 1);
    } else if (bits <= UINT16_MAX) {
      out_.put(Op::BinInt2, bits, 2);
    } else {
      out_.put(Op::BinInt, bits, 4);
    }
    return {};
  }
  if (protocol_ < 2) {
    Str* digits = TRY(int_to_str(vm_, integer));
    out_.put(fits_32_bits ? Op::Int : Op::Long);
    out_.put_bytes(bytes_in(digits->raw()));
    out_.put_line(fits_32_bits ? "" : "L");
    return {};
  }
  size_t size = int_bit_length(int_sign(integer) < 0 ? int_invert(vm_, integer) : integer) / 8 + 1;
  if (size > INT32_MAX) return raise(vm_, exc::OverflowError, "int too large to pickle");
  Span<uint8_t> bytes = allocate_array<uint8_t>(vm_, size);
  TRY(int_to_bytes(vm_, integer, bytes, true, true));
  out_.put(size <= UINT8_MAX ? Op::Long1 : Op::Long4, size, size <= UINT8_MAX ? 1 : 4);
  out_.put_bytes(bytes);
  return {};
}

void Saver::save_float(double number) {
  if (protocol_ != 0)
    return out_.put(Op::BinFloat, __builtin_bswap64(__builtin_bit_cast(uint64_t, number)), 8);
  out_.put(Op::Float);
  out_.put_line(float_repr(vm_, number)->raw());
}

Status Saver::save_str(Str& text) {
  if (protocol_ == 0) {
    out_.put(Op::Unicode);
    out_.put_line(escaped_line(vm_, text));
  } else {
    ByteView bytes =
        text.is_ascii()
            ? bytes_in(text.raw())
            : TRY(encode_natively(vm_, NativeCodec::Utf8, text, "surrogatepass"_s))->bytes();
    bool is_short = bytes.size() <= UINT8_MAX && protocol_ >= 4;
    TRY(out_.put_counted(is_short ? Op::ShortBinUnicode : Op::BinUnicode, is_short ? 1 : 4, bytes));
  }
  remember(text);
  return {};
}

Status Saver::save_bytes(Value object, ByteView bytes) {
  if (protocol_ < 3) {
    if (bytes.empty()) return save_call(Bytes::klass, {}, object);
    return save_call(TRY(import_from(vm_, "codecs"_s, "encode"_s)),
                     {make_str(vm_, bytes), "latin1"_s}, object);
  }
  if (bytes.size() > UINT32_MAX) {
    TRY(out_.put_counted(Op::BinBytes8, 8, bytes, object));
  } else {
    bool is_short = bytes.size() <= UINT8_MAX;
    TRY(out_.put_counted(is_short ? Op::ShortBinBytes : Op::BinBytes, is_short ? 1 : 4, bytes,
                         object));
  }
  remember(object);
  return {};
}

Status Saver::save_byte_array(Value object, ByteView bytes) {
  if (protocol_ < 5) {
    if (bytes.empty()) return save_call(ByteArray::klass, {}, object);
    return save_call(ByteArray::klass, {Bytes::of(vm_, bytes)}, object);
  }
  TRY(out_.put_counted(Op::ByteArray8, 8, bytes, object));
  remember(object);
  return {};
}

Status Saver::save_pickle_buffer(PickleBuffer& buffer) {
  if (protocol_ < 5)
    return raise(vm_, pickling_error, "PickleBuffer can only pickled with protocol >= 5");
  MemoryView* view = TRY(buffer.view(vm_));
  if (!view->is_contiguous('A')) {
    return raise(vm_, pickling_error,
                 "PickleBuffer can not be pickled when pointing to a non-contiguous buffer");
  }
  ByteView bytes(view->first, view->byte_count());
  Value callback = pickler_.buffer_callback;
  if (!callback || TRY(is_true(vm_, TRY(call(vm_, callback, {buffer})))))
    return view->writable ? save_byte_array(buffer, bytes) : save_bytes(buffer, bytes);
  out_.put(Op::NextBuffer);
  if (!view->writable) out_.put(Op::ReadOnlyBuffer);
  return {};
}

// A tuple that contains itself has been saved by the time that its items are; that copy is used.
Status Saver::save_tuple(Tuple& tuple) {
  constexpr Op kBySize[] = {Op::EmptyTuple, Op::Tuple1, Op::Tuple2, Op::Tuple3};
  size_t size = tuple.size();
  bool is_marked = size > 3 || protocol_ < (size == 0 ? 1 : 2);
  if (is_marked) out_.put(Op::Mark);
  for (Value item : tuple.items()) TRY(save(item));
  if (!is_remembered(tuple)) {
    out_.put(is_marked ? Op::Tuple : kBySize[size]);
    if (size != 0) remember(tuple);
    return {};
  }
  if (is_marked && protocol_ != 0) {
    out_.put(Op::PopMark);
  } else {
    for (size_t i = 0; i < size + (is_marked ? 1 : 0); vm_.poll_at(i++)) out_.put(Op::Pop);
  }
  recall(tuple);
  return {};
}

template <class SaveItem>
Status Saver::save_batches(Value iterable, Op one, Op many, SaveItem save_item) {
  Iteration items = TRY(iterate(vm_, iterable));
  while (Value first = TRY(items.next(vm_))) {
    Value item = protocol_ != 0 ? TRY(items.next(vm_)) : Value();
    if (!item) {
      TRY(save_item(first));
      out_.put(one);
      if (protocol_ == 0) continue;
      break;
    }
    out_.put(Op::Mark);
    TRY(save_item(first));
    size_t count = 1;
    for (; item; item = ++count < kBatch ? TRY(items.next(vm_)) : Value()) TRY(save_item(item));
    out_.put(many);
    if (count < kBatch) break;
  }
  return {};
}

Status Saver::save_appends(Value iterable) {
  return save_batches(iterable, Op::Append, Op::Appends, [&](Value item) { return save(item); });
}

Status Saver::save_set_items(Value iterable) {
  return save_batches(iterable, Op::SetItem, Op::SetItems, [&](Value item) -> Status {
    Tuple* pair = try_as<Tuple>(item);
    if (pair == nullptr || pair->size() != 2)
      return raise(vm_, exc::TypeError, "dict items iterator must return 2-tuples");
    TRY(save(pair->at(0)));
    return save(pair->at(1));
  });
}

Status Saver::save_list(List& list) {
  if (protocol_ == 0) out_.put(Op::Mark);
  out_.put(protocol_ == 0 ? Op::List : Op::EmptyList);
  remember(list);
  if (protocol_ == 0 || list.size() == 1) return save_appends(list);
  for (size_t at = 0; at < list.size();) {
    out_.put(Op::Mark);
    for (size_t end = at + kBatch; at < end && at < list.size(); ++at) TRY(save(list.items[at]));
    out_.put(Op::Appends);
  }
  return {};
}

Status Saver::save_dict(Dict& dict) {
  if (protocol_ == 0) out_.put(Op::Mark);
  out_.put(protocol_ == 0 ? Op::Dict : Op::EmptyDict);
  remember(dict);
  size_t size = dict.size();
  if (size == 0) return {};
  size_t batch = protocol_ == 0 || size == 1 ? 1 : kBatch;
  size_t at = 0;
  // As CPython does, this ends with an empty batch if the last was full.
  for (size_t done = 0; done + (batch == 1 ? 1 : 0) <= size; done += batch) {
    if (batch != 1) out_.put(Op::Mark);
    for (size_t i = done; i < done + batch && i < size; ++i) {
      const DictEntry* next = dict.next(at);
      if (next == nullptr)
        return raise(vm_, exc::RuntimeError, "dictionary keys changed during iteration");
      DictEntry entry = *next;
      TRY(save(entry.key));
      TRY(save(entry.value));
      if (dict.size() != size)
        return raise(vm_, exc::RuntimeError, "dictionary changed size during iteration");
    }
    out_.put(batch == 1 ? Op::SetItem : Op::SetItems);
  }
  return {};
}

Status Saver::save_set(Set& set) {
  out_.put(Op::EmptySet);
  remember(set);
  size_t size = set.size();
  size_t at = 0;
  for (size_t count = kBatch; size != 0 && count == kBatch;) {
    out_.put(Op::Mark);
    for (count = 0; Value key = count < kBatch ? set.next(at) : Value(); ++count) TRY(save(key));
    out_.put(Op::AddItems);
    if (set.size() != size)
      return raise(vm_, exc::RuntimeError, "set changed size during iteration");
  }
  return {};
}

Status Saver::save_frozen_set(Set& set) {
  out_.put(Op::Mark);
  for (size_t at = 0; Value key = set.next(at);) TRY(save(key));
  out_.put(is_remembered(set) ? Op::PopMark : Op::FrozenSet);
  if (!recall(set)) remember(set);
  return {};
}

}  // namespace stockade::py::pickle
