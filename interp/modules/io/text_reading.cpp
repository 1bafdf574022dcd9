// Reading from a TextIOWrapper, and its positions.
#include <cstdio>

#include "interp/modules/io/text_file.h"
#include "interp/objects/attributes.h"
#include "interp/objects/text/str_builder.h"

namespace stockade::py {
namespace {

Status check_readable(Vm& vm, TextFile& self) {
  if (!self.has_open_file()) TRY(self.check_open(vm));
  return self.readable ? Status() : raise(vm, *TRY(unsupported_operation(vm)), "not readable");
}

Result<ByteView> bytes_from_buffer(Vm& vm, TextFile& self, Str* method, Values args) {
  Value bytes = TRY(self.call_buffer(vm, method, args));
  if (has_buffer(bytes)) return ByteView(TRY(get_buffer(vm, bytes)).bytes);
  return raise(vm, exc::TypeError,
               "underlying {}() should have returned a bytes-like object, not '{}'", method,
               type_of(bytes));
}

Result<ByteView> read_some(Vm& vm, TextFile& self) {
  if (self.has_open_file()) {
    TRY(self.direct->fill(vm));
    return self.direct->take(self.chunk_size);
  }
  TRY(self.check_attached(vm));
  Str* method = TRY(find_attribute(vm, self.buffer, "read1"_s)) ? "read1"_s : "read"_s;
  return bytes_from_buffer(vm, self, method, {TRY(to_result(vm, self.chunk_size))});
}

// Replaces the chunk, which is used up. False at the end of the file.
Result<bool> read_chunk(Vm& vm, TextFile& self) {
  DecoderState before = self.is_iterating ? DecoderState{} : TRY(self.codec.state(vm));
  ByteView bytes = TRY(read_some(vm, self));
  Bytes* source = nullptr;
  if (!self.is_iterating) {
    BytesCollector all(vm);
    all.room(before.held.size() + bytes.size());
    all.add(before.held);
    all.add(bytes);
    source = all.finish();
  }
  Str* text = TRY(self.codec.decode(vm, bytes, bytes.empty()));
  self.chunk = text;
  self.chunk_used = 0;
  self.chunk_source = source;
  self.chunk_flags = before.flags;
  return !bytes.empty() || text->length() != 0;
}

Chars unread(const TextFile& self, size_t most) {
  if (self.chunk == nullptr) return {};
  Chars rest = Chars(*self.chunk).from(self.chunk_used);
  return rest.slice(0, smaller(rest.length, most));
}

Str* take(Vm& vm, TextFile& self, size_t count) {
  if (count == 0) return &empty_str;
  Str* text = self.chunk->substring(vm, self.chunk_used, self.chunk_used + count);
  self.chunk_used += count;
  return text;
}

Result<Str*> read_long_line(Vm& vm, TextFile& self, size_t most) {
  StrBuilder line(vm);
  bool after_return = false;
  while (line.length() < most) {
    Chars ahead = unread(self, most - line.length());
    if (ahead.length == 0) {
      if (!TRY(read_chunk(vm, self))) break;
      continue;
    }
    bool completes_pair = after_return && self.codec.newline == Newline::CrLf && ahead[0] == '\n';
    size_t length = completes_pair ? 1 : first_line_length(vm, ahead, self.codec.newline);
    after_return = ahead[ahead.length - 1] == '\r';
    line.add(take(vm, self, length != 0 ? length : ahead.length));
    if (length != 0) break;
  }
  return line.finish();
}

// What tell() gives: a place where decoding can start, and how to get from there to the character.
// As an int it is these fields, 64 bits each, from the lowest.
struct Cookie {
  uint64_t position;
  uint64_t flags;
  uint64_t bytes_to_feed;
  uint64_t characters_to_skip;
  uint64_t reaches_end;

  Result<Value> to_int(Vm& vm) const {
    Value packed = Value::small(0);
    for (uint64_t part : {reaches_end, characters_to_skip, bytes_to_feed, flags, position}) {
      packed = TRY(int_binary(vm, BinaryOp::LShift, packed, Value::small(64)));
      packed = TRY(int_binary(vm, BinaryOp::Or, packed, make_wide_int(vm, part)));
    }
    return packed;
  }

  // `packed` is an exact int, and not negative.
  static Result<Cookie> from(Vm& vm, Value packed) {
    if (packed.is_small()) return Cookie{.position = static_cast<uint64_t>(packed.as_small())};
    Span<uint64_t> limbs = as<Int>(packed)->limbs();
    if (limbs.size() > 5) return raise(vm, exc::OverflowError, "int too big to convert");
    auto part = [&](size_t i) { return i < limbs.size() ? limbs[i] : 0; };
    return Cookie{part(0), part(1), part(2), part(3), part(4)};
  }
};

// Decodes `source` afresh to find where its character number `wanted` starts. `start` is the cookie
// of its first byte. It leaves the decoder in any state.
Result<Cookie> locate(Vm& vm, TextCodec& codec, Cookie start, ByteView source, size_t wanted,
                      size_t guess) {
  // Jump to the guess, and back off until that is not past the character or inside another.
  Cookie cookie = start;
  for (size_t step = 1; guess > 0; step *= 2) {
    TRY(codec.restore(vm, {{}, start.flags}));
    size_t decoded = TRY(codec.decode(vm, source.first(guess), false))->length();
    DecoderState state = TRY(codec.state(vm));
    if (decoded <= wanted && state.held.empty()) {
      cookie = {.position = start.position + guess, .flags = state.flags};
      wanted -= decoded;
      break;
    }
    guess -= smaller(step, guess);
  }
  TRY(codec.restore(vm, {{}, cookie.flags}));

  size_t decoded = 0;
  for (size_t at = guess; decoded < wanted; ++at) {
    vm.poll();
    cookie.reaches_end = at == source.size() ? 1 : 0;
    ByteView byte = source.window(at, 1 - cookie.reaches_end);
    decoded += TRY(codec.decode(vm, byte, byte.empty()))->length();
    cookie.bytes_to_feed += byte.size();
    if (byte.empty() && decoded < wanted)
      return raise(vm, exc::OSError, "can't reconstruct logical file position");
    DecoderState state = TRY(codec.state(vm));
    if (!byte.empty() && state.held.empty() && decoded <= wanted) {
      cookie = {.position = cookie.position + cookie.bytes_to_feed, .flags = state.flags};
      wanted -= decoded;
      decoded = 0;
    }
  }
  cookie.characters_to_skip = wanted;
  return cookie;
}

Status check_seekable(Vm& vm, TextFile& self) {
  TRY(self.check_open(vm));
  if (TRY(is_true(vm, TRY(self.call_buffer(vm, "seekable"_s))))) return {};
  return raise(vm, *TRY(unsupported_operation(vm)), "underlying stream is not seekable");
}

Result<Value> seek_to_end(Vm& vm, TextFile& self) {
  TRY(call_method(vm, self, "flush"_s));
  self.forget_chunk();
  TRY(self.codec.reset_decoder(vm));
  Value position = TRY(self.call_buffer(vm, "seek"_s, {Value::small(0), Value::small(SEEK_END)}));
  TRY(self.codec.restart_encoder(vm, position == Value::small(0)));
  return position;
}

Status seek_to(Vm& vm, TextFile& self, Cookie cookie) {
  TRY(call_method(vm, self, "flush"_s));
  TRY(self.call_buffer(vm, "seek"_s, {make_wide_int(vm, cookie.position)}));
  self.forget_chunk();
  bool at_start = cookie.position == 0 && cookie.flags == 0;
  TRY(at_start ? self.codec.reset_decoder(vm) : self.codec.restore(vm, {{}, cookie.flags}));
  ByteView source;
  Str* text = &empty_str;
  if (cookie.characters_to_skip != 0) {
    source = TRY(bytes_from_buffer(vm, self, "read"_s, {make_wide_int(vm, cookie.bytes_to_feed)}));
    text = TRY(self.codec.decode(vm, source, cookie.reaches_end != 0));
    if (text->length() < cookie.characters_to_skip)
      return raise(vm, exc::OSError, "can't restore logical file position");
  }
  self.chunk_source = Bytes::of(vm, source);
  self.chunk_flags = cookie.flags;
  self.chunk = text;
  self.chunk_used = cookie.characters_to_skip;
  return self.codec.restart_encoder(vm, at_start);
}

}  // namespace

Result<Str*> text_file_read(Vm& vm, TextFile& self, ReadLimit limit) {
  TRY(check_readable(vm, self));
  if (!limit.is_set()) {
    Str* rest = TRY(self.codec.decode(vm, TRY(bytes_from_buffer(vm, self, "read"_s, {})), true));
    Str* first = take(vm, self, unread(self, SIZE_MAX).length);
    self.forget_chunk();
    return first->length() == 0 ? rest : Str::join(vm, {first, rest});
  }
  if (unread(self, limit.most).length == limit.most) return take(vm, self, limit.most);
  StrBuilder text(vm);
  do {
    text.add(take(vm, self, unread(self, limit.most - text.length()).length));
  } while (text.length() < limit.most && TRY(read_chunk(vm, self)));
  return text.finish();
}

Result<Str*> text_file_readline(Vm& vm, TextFile& self, ReadLimit limit) {
  TRY(check_readable(vm, self));
  size_t length = first_line_length(vm, unread(self, limit.most), self.codec.newline);
  return length != 0 ? take(vm, self, length) : read_long_line(vm, self, limit.most);
}

Result<Value> text_file_next(Vm& vm, TextFile& self) {
  self.is_iterating = true;
  Value line = TRY(is_exact<TextFile>(self) ? Result<Value>(text_file_readline(vm, self, {}))
                                            : call_method(vm, self, "readline"_s));
  if (!is<Str>(line))
    return raise(vm, exc::OSError, "readline() should have returned a str object, not '{}'",
                 type_of(line));
  if (as<Str>(line)->length() != 0) return line;
  self.chunk_source = nullptr;
  self.is_iterating = false;
  return Value();
}

Result<Value> text_file_tell(Vm& vm, TextFile& self) {
  TRY(check_seekable(vm, self));
  if (self.is_iterating) return raise(vm, exc::OSError, "telling position disabled by next() call");
  TRY(call_method(vm, self, "flush"_s));
  Value position = TRY(self.call_buffer(vm, "tell"_s));
  auto end = static_cast<uint64_t>(TRY(to_int64_argument(vm, position)));
  if (self.chunk_source == nullptr) return position;
  ByteView source = self.chunk_source->bytes();
  Cookie start = {.position = end - source.size(), .flags = self.chunk_flags};
  size_t used = self.chunk_used;
  if (used == 0) return start.to_int(vm);

  size_t guess = source.size() * used / self.chunk->length();
  DecoderState saved = TRY(self.codec.state(vm));
  Result<Cookie> found = locate(vm, self.codec, start, source, used, guess);
  Exception* failure = found.failed() ? take_raised(vm) : nullptr;
  TRY(self.codec.restore(vm, saved));
  if (failure != nullptr) return raise(vm, failure);
  return found.take().to_int(vm);
}

Result<Value> text_file_seek(Vm& vm, TextFile& self, Value cookie, Optional<int> whence) {
  TRY(check_seekable(vm, self));
  if (whence.value < SEEK_SET || whence.value > SEEK_END)
    return raise(vm, exc::ValueError, "invalid whence ({}, should be 0, 1 or 2)", whence.value);
  if (whence.value != SEEK_SET && !TRY(equal(vm, cookie, Value::small(0)))) {
    return raise(vm, *TRY(unsupported_operation(vm)), "can't do nonzero {}-relative seeks",
                 whence.value == SEEK_CUR ? "cur" : "end");
  }
  if (whence.value == SEEK_END) return seek_to_end(vm, self);
  if (whence.value == SEEK_CUR) cookie = TRY(call_method(vm, self, "tell"_s));
  Value packed = TRY(index(vm, cookie));
  if (int_sign(packed) < 0)
    return raise(vm, exc::ValueError, "negative seek position {}", TRY(repr(vm, cookie)));
  TRY(seek_to(vm, self, TRY(Cookie::from(vm, packed))));
  return cookie;
}

}  // namespace stockade::py
