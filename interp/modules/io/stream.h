// The base classes of all streams, and what their subclasses share.
#pragma once

#include "interp/objects/native.h"

namespace stockade::py {

struct Stream : Object {
  static Type klass;  // _IOBase
  static Type raw_klass, buffered_klass, text_klass;

  Dict* dict;
  bool is_closed;  // for the subclasses that have no better way to know
};

// io.UnsupportedOperation. Each jail has its own, because `io` assigns to it.
Result<Type*> unsupported_operation(Vm& vm);

inline constexpr size_t kDefaultBufferSize = 8192;

template <class T>
T* blank_stream(Vm& vm, Type& type, Args) {
  return make<T>(vm, type);
}
// For a T whose own close() releases nothing, so that only its subclasses need finalizing.
template <class T>
T* blank_memory_stream(Vm& vm, Type& type, Args) {
  return &type == &T::klass ? make<T>(vm) : make<T>(vm, type);
}

// A count to read, where None or a negative number means no limit.
struct ReadLimit {
  size_t most = SIZE_MAX;
  bool is_set() const { return most != SIZE_MAX; }
};
template <>
struct Convert<ReadLimit> : ConvertByValue<ReadLimit> {
  static constexpr bool kOptional = true;
  static Result<ReadLimit> from(Vm& vm, Value value, ArgumentSite);
};

// The memory that readinto() fills.
struct WritableBytes {
  Span<uint8_t> bytes;
};
template <>
struct Convert<WritableBytes> : ConvertByValue<WritableBytes> {
  static Result<WritableBytes> from(Vm& vm, Value value, ArgumentSite site);
};

constexpr size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
// bytes.size() if it is absent. Polls.
size_t find_byte(Vm& vm, ByteView bytes, uint8_t wanted);

// Makes a Bytes whose size is not known at first, with no copy if the guess was right.
class BytesCollector {
 public:
  explicit BytesCollector(Vm& vm) : vm_(vm) {}

  size_t size() const { return size_; }
  // Space after the end, of at least `least` bytes.
  Span<uint8_t> room(size_t least);
  void advance(size_t count) { size_ += count; }
  void add(ByteView bytes);
  Bytes* finish();

 private:
  Vm& vm_;
  Bytes* block_ = nullptr;
  size_t size_ = 0;
};

Raised raise_closed(Vm& vm);
// bool(stream.name())
Result<bool> ask(Vm& vm, Value stream, Str* name);
// bool(stream.closed)
Result<bool> stream_is_closed(Vm& vm, Value stream);
// UnsupportedOperation unless stream.readable(), writable() or seekable(), as `ability` names.
Status require(Vm& vm, Value stream, Str* ability);
// Calls self.flush() and then, even if that fails, inner.close().
Status flush_then_close(Vm& vm, Value self, Value inner);
// " name='x'" if the stream has that attribute, for a repr.
Result<Str*> describe_attribute(Vm& vm, Value stream, Str* name);
// What __getstate__ gives as an in-memory stream's __dict__, and what __setstate__ does with it.
Value saved_attributes(Vm& vm, Stream& self);
Status restore_attributes(Vm& vm, Stream& self, Value saved, const char* ordinal);
// __del__: closes it.
Status stream_finalize(Vm& vm, Stream& self);
Result<Value> refuse_pickling(Vm& vm, Stream& self);

}  // namespace stockade::py
