// _IOBase and its three abstract subclasses, whose methods are written in terms of each other.
#include "interp/modules/io/stream.h"
#include "interp/objects/classes/instance_dict.h"

namespace stockade::py {
namespace {

template <NameText kName>
Result<Value> refuse(Vm& vm, Stream&, Args) {
  return raise(vm, *TRY(unsupported_operation(vm)), kName.characters);
}
template <NameText kName>
constexpr Member unsupported() {
  return method<refuse<kName>>(kName.characters);
}

Status check_open(Vm& vm, Stream& self) {
  Value closed = TRY(find_attribute(vm, self, "closed"_s));
  if (closed && TRY(is_true(vm, closed))) return raise_closed(vm);
  return {};
}

template <NameText kAbility>
Result<bool> check_ability(Vm& vm, Stream& self, Optional<Value>) {
  TRY(require(vm, self, &static_name<kAbility>.str));
  return true;
}

bool is_unable(Vm&, Stream&) { return false; }
Value get_none(Vm&, Stream&) { return kNone; }

Result<Value> stream_tell(Vm& vm, Stream& self) {
  return call_method(vm, self, "seek"_s, {Value::small(0), Value::small(1)});
}

Status stream_flush(Vm& vm, Stream& self) { return self.is_closed ? raise_closed(vm) : Status(); }

Status stream_close(Vm& vm, Stream& self) {
  if (self.is_closed) return {};
  Result<Value> flushed = call_method(vm, self, "flush"_s);
  self.is_closed = true;
  TRY(flushed);
  return {};
}

Result<bool> stream_isatty(Vm& vm, Stream& self) {
  TRY(check_open(vm, self));
  return false;
}

Result<Value> open_self(Vm& vm, Stream& self) {
  TRY(check_open(vm, self));
  return self;
}

Result<Value> stream_exit(Vm& vm, Stream& self, Values) { return call_method(vm, self, "close"_s); }

Result<Bytes*> bytes_from(Vm& vm, Stream& self, Str* method, size_t count) {
  Value result = TRY(call_method(vm, self, method, {make_int(vm, static_cast<int64_t>(count))}));
  if (is<Bytes>(result)) return as<Bytes>(result);
  return raise(vm, exc::OSError, "{}() should have returned a bytes object, not '{}'", method,
               type_of(result));
}

Result<Bytes*> stream_readline(Vm& vm, Stream& self, ReadLimit limit) {
  bool can_peek = static_cast<bool>(TRY(find_attribute(vm, self, "peek"_s)));
  BytesCollector line(vm);
  while (line.size() < limit.most) {
    vm.poll();
    size_t wanted = 1;
    if (can_peek) {
      ByteView ahead = TRY(bytes_from(vm, self, "peek"_s, 1))->bytes();
      if (!ahead.empty()) wanted = smaller(find_byte(vm, ahead, '\n') + 1, ahead.size());
    }
    ByteView piece =
        TRY(bytes_from(vm, self, "read"_s, smaller(wanted, limit.most - line.size())))->bytes();
    line.add(piece);
    if (piece.empty() || piece.back() == '\n') break;
  }
  return line.finish();
}

Result<Value> stream_next(Vm& vm, Stream& self) {
  Value line = TRY(call_method(vm, self, "readline"_s));
  if (TRY(length(vm, line)) == 0) return raise_stop_iteration(vm, kNone);
  return line;
}

Result<List*> stream_readlines(Vm& vm, Stream& self, ReadLimit hint) {
  if (!hint.is_set() || hint.most == 0) return to_list(vm, self);
  auto* lines = make<List>(vm);
  Iteration source = TRY(iterate(vm, self));
  for (size_t total = 0; total <= hint.most;) {
    Value line = TRY(source.next(vm));
    if (!line) break;
    lines->append(vm, line);
    total = saturating_add(total, TRY(length(vm, line)));
  }
  return lines;
}

Status stream_writelines(Vm& vm, Stream& self, Value lines) {
  TRY(check_open(vm, self));
  Iteration source = TRY(iterate(vm, lines));
  while (Value line = TRY(source.next(vm))) TRY(call_method(vm, self, "write"_s, {line}));
  return {};
}

constexpr Member kStreamMembers[] = {
    constructor<blank_stream<Stream>>(),
    unsupported<"seek">(),
    unsupported<"truncate">(),
    unsupported<"fileno">(),
    method<stream_tell>("tell"),
    method<stream_flush>("flush"),
    method<stream_close>("close"),
    method<is_unable>("seekable"),
    method<is_unable>("readable"),
    method<is_unable>("writable"),
    method<check_open>("_checkClosed"),
    method<check_ability<"seekable">>("_checkSeekable"),
    method<check_ability<"readable">>("_checkReadable"),
    method<check_ability<"writable">>("_checkWritable"),
    method<stream_isatty>("isatty"),
    method<stream_readline>("readline"),
    method<stream_readlines>("readlines"),
    method<stream_writelines>("writelines"),
    method<open_self>("__enter__"),
    method<stream_exit>("__exit__"),
    method<open_self>("__iter__"),
    method<stream_next>("__next__"),
    method<stream_finalize>("__del__"),
    field<&Stream::is_closed>("closed"),
    kDictMember,
};

Result<Value> raw_read(Vm& vm, Stream& self, Optional<int64_t> size) {
  if (size.value_or(-1) < 0) return call_method(vm, self, "readall"_s);
  Value space = TRY(call(vm, ByteArray::klass, {make_int(vm, size.value)}));
  Value result = TRY(call_method(vm, self, "readinto"_s, {space}));
  if (result.is_none()) return result;
  int64_t count = TRY(to_index(vm, result, &exc::ValueError));
  ByteView filled = TRY(get_buffer(vm, space)).bytes;
  if (count < 0 || static_cast<size_t>(count) > filled.size())
    return raise(vm, exc::ValueError, "readinto returned {} outside buffer size {}", count,
                 size.value);
  return Bytes::of(vm, filled.first(static_cast<size_t>(count)));
}

Result<Value> raw_readall(Vm& vm, Stream& self) {
  BytesCollector all(vm);
  for (;;) {
    vm.poll();
    Value piece = TRY(call_method(vm, self, "read"_s, {Value::small(kDefaultBufferSize)}));
    if (piece.is_none()) return all.size() == 0 ? kNone : all.finish();
    if (!is<Bytes>(piece)) return raise(vm, exc::TypeError, "read() should return bytes");
    if (as<Bytes>(piece)->size() == 0) return all.finish();
    all.add(as<Bytes>(piece)->bytes());
  }
}

Result<Value> not_implemented(Vm& vm, Stream&, Args) {
  return raise_with(vm, exc::NotImplementedError, {});
}

constexpr Member kRawMembers[] = {
    method<raw_read>("read"),
    method<raw_readall>("readall"),
    method<not_implemented>("readinto"),
    method<not_implemented>("write"),
};

template <NameText kMethod>
Result<size_t> read_into(Vm& vm, Stream& self, WritableBytes into) {
  Value wanted = make_int(vm, static_cast<int64_t>(into.bytes.size()));
  auto* data = try_as<Bytes>(TRY(call_method(vm, self, &static_name<kMethod>.str, {wanted})));
  if (data == nullptr) return raise(vm, exc::TypeError, "read() should return bytes");
  if (data->size() > into.bytes.size()) {
    return raise(vm, exc::ValueError,
                 "read() returned too much data: {} bytes requested, {} returned",
                 into.bytes.size(), data->size());
  }
  copy_bytes(vm, into.bytes.data(), data->bytes().data(), data->size());
  return data->size();
}

constexpr Member kBufferedMembers[] = {
    unsupported<"detach">(),
    unsupported<"read">(),
    unsupported<"read1">(),
    unsupported<"write">(),
    method<read_into<"read">>("readinto"),
    method<read_into<"read1">>("readinto1"),
};

constexpr Member kTextMembers[] = {
    unsupported<"detach">(),      unsupported<"read">(),          unsupported<"readline">(),
    unsupported<"write">(),       property<get_none>("encoding"), property<get_none>("newlines"),
    property<get_none>("errors"),
};

}  // namespace

Type Stream::klass{{
    .name = "_io._IOBase",
    .layout = layout_of<Stream>(),
    .flags = kSubclassable | kWeakReferable,
    .members = kStreamMembers,
    .doc = "The base of all streams.",
}};

Type Stream::raw_klass{{
    .name = "_io._RawIOBase",
    .base = &Stream::klass,
    .flags = kSubclassable,
    .members = kRawMembers,
    .doc = "The base of unbuffered binary streams.",
}};

Type Stream::buffered_klass{{
    .name = "_io._BufferedIOBase",
    .base = &Stream::klass,
    .flags = kSubclassable,
    .members = kBufferedMembers,
    .doc = "The base of buffered binary streams.",
}};

Type Stream::text_klass{{
    .name = "_io._TextIOBase",
    .base = &Stream::klass,
    .flags = kSubclassable,
    .members = kTextMembers,
    .doc = "The base of text streams.",
}};

}  // namespace stockade::py
