// The methods of BufferedReader, BufferedWriter and BufferedRandom.
#include "interp/modules/io/buffered.h"
#include "interp/objects/attributes.h"

namespace stockade::py {

template <>
struct Convert<Buffered*> : ConvertByValue<Buffered*> {
  static Result<Buffered*> from(Vm& vm, Value value, ArgumentSite site) {
    if (Buffered* stream = Buffered::from(value)) return stream;
    return raise_wrong_type(vm, site, "a buffered stream", value);
  }
};

namespace {

bool can_read(const Buffered& self) { return self.type().layout != &Buffered::writer_klass; }
bool can_write(const Buffered& self) { return self.type().layout != &Buffered::reader_klass; }

Status check_readable(Vm& vm, Buffered& self, const char* closed) {
  if (!can_read(self)) return raise(vm, *TRY(unsupported_operation(vm)), "read");
  return self.check_ready(vm, closed);
}

Status buffered_init(Vm& vm, Buffered& self, Value raw, Optional<int64_t> size) {
  if (can_read(self) && can_write(self)) TRY(require(vm, raw, "seekable"_s));
  if (can_read(self)) TRY(require(vm, raw, "readable"_s));
  if (can_write(self)) TRY(require(vm, raw, "writable"_s));
  if (self.is_busy) return raise(vm, exc::RuntimeError, "reentrant call inside {}", self.type());
  self.raw = self.file = nullptr;
  self.is_detached = false;
  self.unread = self.input = self.output = {};
  self.output_start = self.output_end = 0;
  if (size.given && size.value <= 0)
    return raise(vm, exc::ValueError, "buffer size must be strictly positive");
  self.capacity = size.given ? static_cast<size_t>(size.value) : kDefaultBufferSize;
  self.raw = raw;
  self.file = try_exact<RawFile>(raw);
  return {};
}

Result<Value> read_all(Vm& vm, Buffered& self) {
  TRY(self.drain(vm));
  BytesCollector all(vm);
  all.add(self.take(SIZE_MAX));
  if (self.file != nullptr) {
    TRY(read_to_end(vm, *self.file, all));
    return all.finish();
  }
  TRY(self.check_attached(vm));
  bool has_readall = static_cast<bool>(TRY(find_attribute(vm, self.raw, "readall"_s)));
  for (;;) {
    Str* method = has_readall ? "readall"_s : "read"_s;
    Value piece = TRY(self.call_raw(vm, method));
    if (piece.is_none()) return all.size() == 0 ? kNone : all.finish();
    if (!is<Bytes>(piece)) return raise(vm, exc::TypeError, "{}() should return bytes", method);
    all.add(as<Bytes>(piece)->bytes());
    if (has_readall || as<Bytes>(piece)->size() == 0) return all.finish();
  }
}

Result<Value> buffered_read(Vm& vm, Buffered& self, OrNone<int64_t> size) {
  if (size.value < -1) return raise(vm, exc::ValueError, "read length must be non-negative or -1");
  TRY(check_readable(vm, self, "read of closed file"));
  if (size.value_or(-1) == -1) return read_all(vm, self);
  auto wanted = static_cast<size_t>(size.value);
  if (wanted <= self.unread.size()) return Bytes::of(vm, self.take(wanted));
  BytesCollector all(vm);
  all.room(smaller(wanted, 16 * kDefaultBufferSize));
  while (all.size() < wanted) {
    if (!TRY(self.fill(vm)) && all.size() == 0) return kNone;
    if (self.unread.empty()) break;
    all.add(self.take(wanted - all.size()));
  }
  return all.finish();
}

Result<Bytes*> buffered_read1(Vm& vm, Buffered& self, ReadLimit limit) {
  TRY(check_readable(vm, self, "read of closed file"));
  if (limit.most != 0) TRY(self.fill(vm));
  return Bytes::of(vm, self.take(limit.most));
}

Result<Bytes*> buffered_peek(Vm& vm, Buffered& self, Optional<int64_t>) {
  TRY(check_readable(vm, self, "peek of closed file"));
  TRY(self.fill(vm));
  return Bytes::of(vm, self.unread.first(smaller(self.unread.size(), kDefaultBufferSize)));
}

template <bool kReadsOnce>
Result<Value> buffered_readinto(Vm& vm, Buffered& self, WritableBytes into) {
  TRY(check_readable(vm, self, "readinto of closed file"));
  size_t filled = 0;
  while (filled < into.bytes.size()) {
    if (!TRY(self.fill(vm)) && filled == 0) return kNone;
    ByteView piece = self.take(into.bytes.size() - filled);
    __builtin_memmove(into.bytes.from(filled).data(), piece.data(), piece.size());
    filled += piece.size();
    if (piece.empty() || kReadsOnce) break;
  }
  return to_result(vm, filled);
}

Result<Bytes*> buffered_readline(Vm& vm, Buffered& self, ReadLimit limit) {
  TRY(check_readable(vm, self, "readline of closed file"));
  BytesCollector line(vm);
  while (line.size() < limit.most) {
    if (self.unread.empty()) TRY(self.fill(vm));
    ByteView ahead = self.unread.first(smaller(self.unread.size(), limit.most - line.size()));
    size_t newline = find_byte(vm, ahead, '\n');
    line.add(self.take(smaller(newline + 1, ahead.size())));
    if (ahead.empty() || newline < ahead.size()) break;
  }
  return line.finish();
}

Result<Value> buffered_next(Vm& vm, Buffered& self) {
  Value line = TRY(self.type().is_shared() ? Result<Value>(buffered_readline(vm, self, {}))
                                           : call_method(vm, self, "readline"_s));
  if (!is<Bytes>(line))
    return raise(vm, exc::OSError, "readline() should have returned a bytes object, not '{}'",
                 type_of(line));
  return as<Bytes>(line)->size() != 0 ? line : Value();
}

Result<size_t> buffered_write(Vm& vm, Buffered& self, Buffer data) {
  if (!can_write(self)) return raise(vm, *TRY(unsupported_operation(vm)), "write");
  TRY(self.check_ready(vm, "write to closed file"));
  TRY(self.write(vm, data.bytes));
  return data.size();
}

Status buffered_flush(Vm& vm, Buffered& self) {
  if (!can_write(self)) {
    TRY(self.check_attached(vm));
    TRY(call_method(vm, self.raw, "flush"_s));
    return {};
  }
  TRY(self.check_ready(vm, "flush of closed file"));
  TRY(self.drain(vm));
  return self.rewind(vm);
}

Result<int64_t> buffered_tell(Vm& vm, Buffered& self) {
  TRY(self.check_attached(vm));
  int64_t position = TRY(to_index(vm, TRY(call_method(vm, self.raw, "tell"_s)), &exc::ValueError));
  if (position < 0 || position > INT64_MAX / 2)
    return raise(vm, exc::OSError, "Raw stream returned invalid position {}", position);
  position += static_cast<int64_t>(self.output_end - self.output_start - self.unread.size());
  return position < 0 ? 0 : position;
}

Result<int64_t> buffered_seek(Vm& vm, Buffered& self, Value target, Optional<int> whence) {
  if (whence.value < 0 || whence.value > 4)
    return raise(vm, exc::ValueError, "whence value {} unsupported", whence.value);
  Value offset = TRY(index(vm, target));
  TRY(self.check_ready(vm, "seek of closed file"));
  TRY(require(vm, self.raw, "seekable"_s));
  TRY(self.drain(vm));
  if (whence.value == SEEK_CUR)
    offset = TRY(int_binary(vm, BinaryOp::Sub, offset, TRY(to_result(vm, self.unread.size()))));
  int64_t position = TRY(self.seek_raw(vm, offset, whence.value));
  self.unread = {};
  return position;
}

Result<Value> buffered_truncate(Vm& vm, Buffered& self, Optional<Value> size) {
  TRY(self.check_ready(vm, "truncate of closed file"));
  if (!can_write(self)) return raise(vm, *TRY(unsupported_operation(vm)), "truncate");
  TRY(buffered_flush(vm, self));
  return self.call_raw(vm, "truncate"_s, {size.value_or(kNone)});
}

Status buffered_close(Vm& vm, Buffered& self) {
  TRY(self.check_attached(vm));
  Value raw = self.raw;
  if (TRY(stream_is_closed(vm, raw))) return {};
  Status outcome = flush_then_close(vm, self, raw);
  self.unread = self.input = self.output = {};
  self.output_start = self.output_end = 0;
  return outcome;
}

Result<Value> buffered_detach(Vm& vm, Buffered& self) {
  TRY(call_method(vm, self, "flush"_s));
  TRY(self.check_attached(vm));
  Value raw = self.raw;
  self.raw = self.file = nullptr;
  self.is_detached = true;
  return raw;
}

template <NameText kName>
Result<Value> raw_attribute(Vm& vm, Buffered& self) {
  ENTER_RECURSION(vm, " in a stream");
  TRY(self.check_attached(vm));
  return get_attribute(vm, self.raw, &static_name<kName>.str);
}

template <NameText kName>
Result<Value> raw_method(Vm& vm, Buffered& self) {
  ENTER_RECURSION(vm, " in a stream");
  return call(vm, TRY(raw_attribute<kName>(vm, self)));
}

Result<Value> buffered_readable(Vm& vm, Buffered& self) {
  return can_read(self) ? raw_method<"readable">(vm, self) : kFalse;
}
Result<Value> buffered_writable(Vm& vm, Buffered& self) {
  return can_write(self) ? raw_method<"writable">(vm, self) : kFalse;
}

Result<Str*> buffered_repr(Vm& vm, Buffered& self) {
  return message(vm, "<{}{}>", self.type(), TRY(describe_attribute(vm, self, "name"_s)));
}

constexpr Member kCommonMembers[] = {
    constructor<blank_stream<Buffered>>(),
    method<buffered_init>("__init__", "raw, buffer_size"),
    method<buffered_write>("write"),
    method<buffered_flush>("flush"),
    method<buffered_tell>("tell"),
    method<buffered_seek>("seek"),
    method<buffered_truncate>("truncate"),
    method<buffered_close>("close"),
    method<buffered_detach>("detach"),
    method<buffered_readable>("readable"),
    method<buffered_writable>("writable"),
    method<raw_method<"seekable">>("seekable"),
    method<raw_method<"fileno">>("fileno"),
    method<raw_method<"isatty">>("isatty"),
    method<buffered_repr>("__repr__"),
    method<refuse_pickling>("__getstate__"),
    field<&Buffered::raw>("raw"),
    property<raw_attribute<"closed">>("closed"),
    property<raw_attribute<"name">>("name"),
    property<raw_attribute<"mode">>("mode"),
};

constexpr Member kReadingMembers[] = {
    method<buffered_read>("read"),
    method<buffered_read1>("read1"),
    method<buffered_peek>("peek"),
    method<buffered_readinto<false>>("readinto"),
    method<buffered_readinto<true>>("readinto1"),
    method<buffered_readline>("readline"),
};

TypeSpec spec(const char* name, bool reads, const char* doc) {
  return {.name = name,
          .layout = layout_of<Buffered>(),
          .base = &Stream::buffered_klass,
          .flags = kSubclassable,
          .members = kCommonMembers,
          .more_members = reads ? Span<const Member>(kReadingMembers) : Span<const Member>(),
          .next = reads ? next_of<Buffered, buffered_next> : nullptr,
          .doc = doc};
}

}  // namespace

Type Buffered::reader_klass{
    spec("_io.BufferedReader", true, "Reads a raw stream through a buffer.")};
Type Buffered::writer_klass{
    spec("_io.BufferedWriter", false, "Writes a raw stream through a buffer.")};
Type Buffered::random_klass{spec("_io.BufferedRandom", true,
                                 "Reads and writes a raw stream that can seek, through a buffer.")};

}  // namespace stockade::py
