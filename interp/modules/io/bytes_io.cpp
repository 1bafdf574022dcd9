// BytesIO: a binary stream in memory.
#include <cstdio>

#include "interp/modules/io/stream.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

struct BytesStream : Stream {
  static Type klass;

  Vector<uint8_t> bytes;
  Exports exports;
  size_t position;  // may be past the end

  ByteView ahead(size_t most) const {
    ByteView rest = bytes.view().from(smaller(position, bytes.size()));
    return rest.first(smaller(most, rest.size()));
  }
  ByteView take(size_t most) {
    ByteView taken = ahead(most);
    position += taken.size();
    return taken;
  }
  Status check_open(Vm& vm) const { return is_closed ? raise_closed(vm) : Status(); }
};

// What getbuffer() views. The stream itself must not pass for a bytes-like object.
struct Exporter : Object {
  static Type klass;

  BytesStream* stream;
};

Result<size_t> bytes_write(Vm& vm, BytesStream& self, Buffer data) {
  TRY(self.check_open(vm));
  TRY(self.exports.check_resizable(vm));
  if (data.size() == 0) return 0;
  size_t end = self.position + data.size();
  if (end > INT64_MAX) return raise(vm, exc::OverflowError, "new buffer size too large");
  if (end > self.bytes.size()) self.bytes.resize(vm, end);
  copy_bytes(vm, &self.bytes[self.position], data.bytes.data(), data.size());
  self.position = end;
  return data.size();
}

Status bytes_init(Vm& vm, BytesStream& self, OrNone<Buffer> initial) {
  TRY(self.exports.check_resizable(vm));
  self.bytes.reset();
  self.position = 0;
  self.is_closed = false;
  self.bytes.append(vm, initial.value.bytes);
  return {};
}

Result<Bytes*> bytes_getvalue(Vm& vm, BytesStream& self) {
  TRY(self.check_open(vm));
  return Bytes::of(vm, self.bytes.view());
}

Result<Value> bytes_getbuffer(Vm& vm, BytesStream& self) {
  TRY(self.check_open(vm));
  auto* exporter = make<Exporter>(vm);
  exporter->stream = &self;
  return make_memory_view(vm, exporter);
}

Result<Buffer> exported(Vm&, Object& self) {
  BytesStream& stream = *static_cast<Exporter&>(self).stream;
  return Buffer{.bytes = stream.bytes.view(), .writable = true, .exports = &stream.exports};
}

Result<Bytes*> bytes_read(Vm& vm, BytesStream& self, ReadLimit limit) {
  TRY(self.check_open(vm));
  Bytes* bytes = Bytes::of(vm, self.ahead(limit.most));
  self.position += bytes->size();
  return bytes;
}

Result<Bytes*> bytes_readline(Vm& vm, BytesStream& self, ReadLimit limit) {
  return bytes_read(vm, self,
                    {smaller(find_byte(vm, self.ahead(limit.most), '\n') + 1, limit.most)});
}

Result<Value> bytes_next(Vm& vm, BytesStream& self) {
  Bytes* line = TRY(bytes_readline(vm, self, {}));
  return line->size() != 0 ? line : nullptr;
}

Result<List*> bytes_readlines(Vm& vm, BytesStream& self, ReadLimit hint) {
  auto* lines = make<List>(vm);
  size_t start = self.position;
  while (Value line = TRY(bytes_next(vm, self))) {
    lines->append(vm, line);
    if (hint.most != 0 && self.position - start >= hint.most) break;
  }
  return lines;
}

Result<size_t> bytes_readinto(Vm& vm, BytesStream& self, WritableBytes into) {
  TRY(self.check_open(vm));
  ByteView taken = self.take(into.bytes.size());
  if (!taken.empty()) __builtin_memmove(into.bytes.data(), taken.data(), taken.size());
  return taken.size();
}

Result<size_t> bytes_tell(Vm& vm, BytesStream& self) {
  TRY(self.check_open(vm));
  return self.position;
}

Result<size_t> bytes_seek(Vm& vm, BytesStream& self, int64_t offset, Optional<int> whence) {
  TRY(self.check_open(vm));
  if (whence.value == SEEK_SET && offset < 0)
    return raise(vm, exc::ValueError, "negative seek value {}", offset);
  if (whence.value < SEEK_SET || whence.value > SEEK_END)
    return raise(vm, exc::ValueError, "invalid whence ({}, should be 0, 1 or 2)", whence.value);
  size_t origins[] = {0, self.position, self.bytes.size()};
  if (__builtin_add_overflow(offset, origins[whence.value], &offset))
    return raise(vm, exc::OverflowError, "new position too large");
  self.position = offset < 0 ? 0 : static_cast<size_t>(offset);
  return self.position;
}

Result<int64_t> bytes_truncate(Vm& vm, BytesStream& self, OrNone<int64_t> given) {
  TRY(self.check_open(vm));
  TRY(self.exports.check_resizable(vm));
  int64_t size = given.value_or(static_cast<int64_t>(self.position));
  if (size < 0) return raise(vm, exc::ValueError, "negative size value {}", size);
  self.bytes.truncate(smaller(static_cast<size_t>(size), self.bytes.size()));
  return size;
}

Status bytes_close(Vm& vm, BytesStream& self) {
  TRY(self.exports.check_resizable(vm));
  self.is_closed = true;
  self.bytes.reset();
  return {};
}

Result<bool> is_able(Vm& vm, BytesStream& self) {
  TRY(self.check_open(vm));
  return true;
}

Result<Tuple*> bytes_getstate(Vm& vm, BytesStream& self) {
  return Tuple::of(vm, {TRY(bytes_getvalue(vm, self)), TRY(to_result(vm, self.position)),
                        saved_attributes(vm, self)});
}

Status bytes_setstate(Vm& vm, BytesStream& self, Value given) {
  auto* state = try_as<Tuple>(given);
  if (state == nullptr || state->size() < 3) {
    return raise(vm, exc::TypeError, "{}.__setstate__ argument should be 3-tuple, got {}",
                 self.type(), type_of(given));
  }
  TRY(self.check_open(vm));
  TRY(bytes_init(vm, self, {{TRY(get_buffer(vm, state->at(0))), true}}));
  if (!is_int(state->at(1)))
    return raise(vm, exc::TypeError, "second item of state must be an integer, not {}",
                 type_of(state->at(1)));
  int64_t position = TRY(to_int64_argument(vm, state->at(1)));
  if (position < 0) return raise(vm, exc::ValueError, "position value cannot be negative");
  self.position = static_cast<size_t>(position);
  return restore_attributes(vm, self, state->at(2), "third");
}

constexpr Member kMembers[] = {
    constructor<blank_memory_stream<BytesStream>>(),
    method<bytes_init>("__init__", "initial_bytes"),
    method<bytes_getvalue>("getvalue"),
    method<bytes_getbuffer>("getbuffer"),
    method<bytes_read>("read"),
    method<bytes_read>("read1"),
    method<bytes_readline>("readline"),
    method<bytes_readlines>("readlines"),
    method<bytes_readinto>("readinto"),
    method<bytes_write>("write"),
    method<bytes_tell>("tell"),
    method<bytes_seek>("seek"),
    method<bytes_truncate>("truncate"),
    method<bytes_close>("close"),
    method<is_able>("readable"),
    method<is_able>("writable"),
    method<is_able>("seekable"),
    method<bytes_getstate>("__getstate__"),
    method<bytes_setstate>("__setstate__"),
};

Type BytesStream::klass{{
    .name = "_io.BytesIO",
    .layout = layout_of<BytesStream>(),
    .base = &Stream::buffered_klass,
    .flags = kSubclassable,
    .members = kMembers,
    .next = next_of<BytesStream, bytes_next>,
    .doc = "A binary stream in memory.",
}};

Type Exporter::klass{
    {.name = "_io._BytesIOBuffer", .layout = layout_of<Exporter>(), .buffer = exported}};

Status initialize(Vm& vm, Module& module) {
  module.add(vm, BytesStream::klass);
  return {};
}

const NativeModule kPart{"_io", {}, initialize};

}  // namespace
}  // namespace stockade::py
