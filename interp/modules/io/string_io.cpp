// StringIO: a text stream in memory, as narrow as the widest character ever written allows.
#include <cstdio>

#include "interp/modules/io/newlines.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

struct StringStream : Stream {
  static Type klass;

  Vector<uint8_t> bytes;
  char32_t widest;  // no character is larger
  bool is_initialized;
  Newline newline;
  NewlineScanner scanner;
  size_t position;  // may be past the end

  unsigned shift() const { return shift_for(widest); }
  size_t length() const { return bytes.size() >> shift(); }
  Chars all() const {
    Chars text(bytes.view(), ceiling_for(widest));
    text.length = length();
    text.shift = shift();
    return text;
  }
  Chars ahead(size_t most) const {
    Chars rest = all().from(smaller(position, length()));
    return rest.slice(0, smaller(most, rest.length));
  }
};

Status check_initialized(Vm& vm, const StringStream& self) {
  return self.is_initialized ? Status()
                             : raise(vm, exc::ValueError, "I/O operation on uninitialized object");
}

Status check_open(Vm& vm, const StringStream& self) {
  TRY(check_initialized(vm, self));
  return self.is_closed ? raise(vm, exc::ValueError, "I/O operation on closed file") : Status();
}

void store(Vm& vm, StringStream& self, const Str& text) {
  if (text.length() == 0) return;
  if (text.shift() > self.shift()) {
    Vector<uint8_t> wider;
    wider.resize(vm, self.length() << text.shift());
    CharWriter(wider.data(), self.length(), text.shift()).put(vm, self.all());
    self.bytes = wider;
  }
  if (ceiling_of(text) > self.widest) self.widest = ceiling_of(text);
  size_t end = self.position + text.length();
  if (end > self.length())
    self.bytes.resize(vm, saturating_multiply(end, size_t{1} << self.shift()));
  CharWriter(&self.bytes[self.position << self.shift()], text.length(), self.shift()).put(vm, text);
  self.position = end;
}

Result<size_t> string_write(Vm& vm, StringStream& self, Value given) {
  auto* text = try_as<Str>(given);
  if (text == nullptr)
    return raise(vm, exc::TypeError, "string argument expected, got '{}'", type_of(given));
  TRY(check_open(vm, self));
  bool is_universal = self.newline <= Newline::Any;
  store(vm, self,
        *(is_universal ? self.scanner.scan(vm, text, self.newline == Newline::Translated, true)
                       : TRY(apply_newline(vm, text, self.newline))));
  return text->length();
}

Status string_init(Vm& vm, StringStream& self, OrNone<Value> initial,
                   Optional<Value> given_newline) {
  Value newline = given_newline.value_or("\n"_s);
  if (!newline.is_none() && !is<Str>(newline))
    return raise(vm, exc::TypeError, "newline must be str or None, not {}", type_of(newline));
  if (!parse_newline(try_as<Str>(newline), self.newline))
    return raise(vm, exc::ValueError, "illegal newline value: {}", TRY(repr(vm, newline)));
  if (initial.given && !is<Str>(initial.value))
    return raise(vm, exc::TypeError, "initial_value must be str or None, not {}",
                 type_of(initial.value));
  self.bytes.reset();
  self.scanner = {};
  self.position = 0;
  self.is_closed = false;
  self.is_initialized = true;
  if (initial.given) TRY(string_write(vm, self, initial.value));
  self.position = 0;
  return {};
}

Result<Str*> string_getvalue(Vm& vm, StringStream& self) {
  TRY(check_open(vm, self));
  return make_str(vm, self.all());
}

Result<Str*> string_read(Vm& vm, StringStream& self, ReadLimit limit) {
  TRY(check_open(vm, self));
  Str* text = make_str(vm, self.ahead(limit.most));
  self.position += text->length();
  return text;
}

Result<Str*> string_readline(Vm& vm, StringStream& self, ReadLimit limit) {
  size_t length = first_line_length(vm, self.ahead(limit.most), self.newline);
  return string_read(vm, self, length != 0 ? ReadLimit{length} : limit);
}

Result<Value> string_next(Vm& vm, StringStream& self) {
  Value line = TRY(is_exact<StringStream>(self) ? Result<Value>(string_readline(vm, self, {}))
                                                : call_method(vm, self, "readline"_s));
  if (!is<Str>(line))
    return raise(vm, exc::OSError, "readline() should have returned a str object, not '{}'",
                 type_of(line));
  return as<Str>(line)->length() != 0 ? line : Value();
}

Result<size_t> string_tell(Vm& vm, StringStream& self) {
  TRY(check_open(vm, self));
  return self.position;
}

Result<size_t> string_seek(Vm& vm, StringStream& self, int64_t offset, Optional<int> whence) {
  TRY(check_open(vm, self));
  if (whence.value < SEEK_SET || whence.value > SEEK_END)
    return raise(vm, exc::ValueError, "Invalid whence ({}, should be 0, 1 or 2)", whence.value);
  if (whence.value == SEEK_SET && offset < 0)
    return raise(vm, exc::ValueError, "Negative seek position {}", offset);
  if (whence.value != SEEK_SET && offset != 0)
    return raise(vm, exc::OSError, "Can't do nonzero cur-relative seeks");
  size_t targets[] = {static_cast<size_t>(offset), self.position, self.length()};
  self.position = targets[whence.value];
  return self.position;
}

Result<int64_t> string_truncate(Vm& vm, StringStream& self, OrNone<int64_t> given) {
  TRY(check_open(vm, self));
  int64_t size = given.value_or(static_cast<int64_t>(self.position));
  if (size < 0) return raise(vm, exc::ValueError, "Negative size value {}", size);
  self.bytes.truncate(smaller(static_cast<size_t>(size), self.length()) << self.shift());
  return size;
}

void string_close(Vm&, StringStream& self) {
  self.is_closed = true;
  self.bytes.reset();
}

void string_flush(Vm&, StringStream&) {}

template <bool kAnswer>
Result<bool> answer_if_open(Vm& vm, StringStream& self) {
  TRY(check_open(vm, self));
  return kAnswer;
}

Result<bool> string_closed(Vm& vm, StringStream& self) {
  TRY(check_initialized(vm, self));
  return self.is_closed;
}

Result<Value> string_newlines(Vm& vm, StringStream& self) {
  TRY(check_open(vm, self));
  return self.scanner.kinds(vm);
}

Result<Tuple*> string_getstate(Vm& vm, StringStream& self) {
  return Tuple::of(vm, {TRY(string_getvalue(vm, self)), newline_argument(self.newline),
                        TRY(to_result(vm, self.position)), saved_attributes(vm, self)});
}

Status string_setstate(Vm& vm, StringStream& self, Value given) {
  if (self.is_closed) TRY(check_open(vm, self));
  auto* state = try_as<Tuple>(given);
  if (state == nullptr || state->size() < 4) {
    return raise(vm, exc::TypeError, "{}.__setstate__ argument should be 4-tuple, got {}",
                 self.type(), type_of(given));
  }
  Value text = state->at(0);
  TRY(string_init(vm, self, {{text, !text.is_none()}}, {state->at(1), true}));
  self.bytes.truncate(0);  // its line ends were translated once already
  if (!text.is_none()) store(vm, self, *as<Str>(text));
  if (!is_int(state->at(2)))
    return raise(vm, exc::TypeError, "third item of state must be an integer, got {}",
                 type_of(state->at(2)));
  int64_t position = TRY(to_int64_argument(vm, state->at(2)));
  if (position < 0) return raise(vm, exc::ValueError, "position value cannot be negative");
  self.position = static_cast<size_t>(position);
  return restore_attributes(vm, self, state->at(3), "fourth");
}

constexpr Member kMembers[] = {
    constructor<blank_memory_stream<StringStream>>(),
    method<string_init>("__init__", "initial_value, newline"),
    method<string_getvalue>("getvalue"),
    method<string_read>("read"),
    method<string_readline>("readline"),
    method<string_write>("write"),
    method<string_tell>("tell"),
    method<string_seek>("seek"),
    method<string_truncate>("truncate"),
    method<string_flush>("flush"),
    method<string_close>("close"),
    method<answer_if_open<true>>("readable"),
    method<answer_if_open<true>>("writable"),
    method<answer_if_open<true>>("seekable"),
    method<string_getstate>("__getstate__"),
    method<string_setstate>("__setstate__"),
    property<string_closed>("closed"),
    property<string_newlines>("newlines"),
    property<answer_if_open<false>>("line_buffering"),
};

Type StringStream::klass{{
    .name = "_io.StringIO",
    .layout = layout_of<StringStream>(),
    .base = &Stream::text_klass,
    .flags = kSubclassable,
    .members = kMembers,
    .next = next_of<StringStream, string_next>,
    .doc = "A text stream in memory.",
}};

Status initialize(Vm& vm, Module& module) {
  module.add(vm, StringStream::klass);
  return {};
}

const NativeModule kPart{"_io", {}, initialize};

}  // namespace
}  // namespace stockade::py
