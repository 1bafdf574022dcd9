// What bytes and bytearray share with each other but not with str.
#pragma once

#include "interp/objects/binary/hex.h"
#include "interp/objects/text/codecs/codecs.h"
#include "interp/objects/text/methods/all.h"

namespace stockade::py::text_methods {

// The bytes that the arguments of bytes() or bytearray() describe, as `type` is. A count of zeros
// gives no bytes, only `zeros`.
struct InitialBytes {
  ByteView bytes;
  size_t zeros = 0;
};
Result<InitialBytes> initial_bytes(Vm& vm, const Type& type, Value source, Str* encoding,
                                   Str* errors);
// The bytes of a buffer, which are borrowed, or of an iterable of ints.
Result<ByteView> bytes_from(Vm& vm, const Type& type, Value source);

Result<Bytes*> make_byte_table(Vm& vm, Buffer from, Buffer to);
Result<ByteView> translate_bytes(Vm& vm, ByteView bytes, Value table, ByteView removed);

template <class T>
Result<Buffer> buffer_of(Vm&, Object& self) {
  if constexpr (kIsMutable<T>) {
    auto& array = static_cast<ByteArray&>(self);
    return Buffer{.bytes = array.bytes.view(), .writable = true, .exports = &array.exports};
  } else {
    return Buffer{.bytes = static_cast<Bytes&>(self).bytes()};
  }
}

// False, with nothing raised, if `value` has no contiguous bytes to give.
inline bool try_bytes(Vm& vm, Value value, Chars& out) {
  if (!has_buffer(value)) return false;
  Result<Buffer> buffer = get_buffer(vm, value);
  if (buffer.failed()) take_raised(vm);
  out = chars_of(buffer.take());
  return !buffer.failed();
}

template <class T>
Value concatenate(Vm& vm, T& self, Value other) {
  Chars right;
  if (!try_bytes(vm, other, right)) return kNotImplemented;
  if (right.empty()) return unchanged(vm, self);
  Chars left = chars_of(self);
  T* result = make_blank<T>(vm, left.length + right.length, kLatin1Ceiling);
  CharWriter out = writer_of(*result);
  out.put(vm, left);
  out.put(vm, right);
  return result;
}

// Bytes leave other buffers to compare themselves.
template <class T, CompareOp kOp>
Value compare_bytes(Vm& vm, T& self, Value other) {
  Chars right;
  if ((!kIsMutable<T> && !is<Bytes>(other)) || !try_bytes(vm, other, right)) return kNotImplemented;
  if (kOp == CompareOp::Eq || kOp == CompareOp::Ne)
    return Value::boolean(equal_chars(vm, chars_of(self), right) == (kOp == CompareOp::Eq));
  return Value::boolean(holds(kOp, compare_chars(vm, chars_of(self), right), 0));
}

template <class T>
Str* bytes_repr(Vm& vm, T& self) {
  StrBuilder out(vm);
  if (kIsMutable<T>) {
    out.add(self.type().name);
    out.add('(');
  }
  out.add('b');
  add_quoted(out, kIsMutable<T> ? TextSort::ByteArray : TextSort::Bytes, chars_of(self));
  if (kIsMutable<T>) out.add(')');
  return out.finish();
}

template <class T>
Result<Str*> decode_bytes(Vm& vm, T& self, Optional<Str*> encoding, Optional<Str*> errors) {
  return decode(vm, chars_of(self).bytes(), encoding.value, errors.value);
}

template <class T>
Result<Str*> hex(Vm& vm, T& self, Optional<Value> separator, Optional<int> group) {
  return to_hex(vm, chars_of(self).bytes(), separator, group.value_or(1));
}

template <class T>
Result<Value> make_from_hex(Vm& vm, Type& cls, Str& text) {
  Bytes* bytes = TRY(from_hex(vm, text));
  Value exact = kIsMutable<T> ? Value(ByteArray::of(vm, bytes->bytes())) : Value(bytes);
  return &cls == &T::klass ? exact : call(vm, cls, {exact});
}

template <class T>
Result<T*> translate(Vm& vm, T& self, Value table, Optional<Buffer> removed) {
  return T::of(vm, TRY(translate_bytes(vm, chars_of(self).bytes(), table, removed.value.bytes)));
}

template <class T>
inline constexpr Member kBinaryMembers[] = {
    method<bytes_repr<T>>("__repr__"),
    method<bytes_repr<T>>("__str__"),
    method<concatenate<T>>("__add__"),
    method<Iterator<T>::over>("__iter__"),
    method<compare_bytes<T, CompareOp::Lt>>("__lt__"),
    method<compare_bytes<T, CompareOp::Le>>("__le__"),
    method<compare_bytes<T, CompareOp::Eq>>("__eq__"),
    method<compare_bytes<T, CompareOp::Ne>>("__ne__"),
    method<compare_bytes<T, CompareOp::Gt>>("__gt__"),
    method<compare_bytes<T, CompareOp::Ge>>("__ge__"),
    method<decode_bytes<T>>("decode", "encoding, errors"),
    method<hex<T>>("hex", "sep, bytes_per_sep"),
    class_method<make_from_hex<T>>("fromhex"),
    method<translate<T>>("translate", "table, /, delete"),
    function<make_byte_table>("maketrans"),
};

template <class T>
inline constexpr JoinedMembers kBinaryShared(kShared<T>.members, kBinaryMembers<T>);

template <>
Type Iterator<Bytes>::klass;
template <>
Type Iterator<ByteArray>::klass;

}  // namespace stockade::py::text_methods
