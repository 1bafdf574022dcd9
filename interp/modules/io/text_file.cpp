#include "interp/modules/io/text_file.h"

#include "interp/objects/attributes.h"

namespace stockade::py {
namespace {

Status adopt_codec(Vm& vm, TextFile& self, Str* encoding, Str* errors, Newline newline) {
  if (TRY(encoding->utf8(vm)).contains('\0') || TRY(errors->utf8(vm)).contains('\0'))
    return raise(vm, exc::ValueError, "embedded null character");
  self.codec = TRY(TextCodec::named(vm, encoding, errors, newline, self.readable, self.writable));
  if (!self.codec.encoder || !TRY(is_true(vm, TRY(self.call_buffer(vm, "seekable"_s))))) return {};
  return self.codec.restart_encoder(vm, TRY(self.call_buffer(vm, "tell"_s)) == Value::small(0));
}

Status text_file_init(Vm& vm, TextFile& self, Value buffer, OrNone<Str*> encoding,
                      OrNone<Str*> errors, OrNone<Str*> newline_text, Optional<bool> line_buffering,
                      Optional<bool> write_through) {
  self.buffer = self.direct = nullptr;
  self.is_detached = self.is_iterating = false;
  self.forget_chunk();
  Newline newline = TRY(newline_from(vm, newline_text.value));
  self.readable = TRY(ask(vm, buffer, "readable"_s));
  self.writable = TRY(ask(vm, buffer, "writable"_s));
  self.line_buffering = line_buffering.value;
  self.write_through = write_through.value;
  self.chunk_size = kDefaultBufferSize;
  self.codec = {.encoding = "utf-8"_s, .errors = "strict"_s, .native = NativeCodec::Utf8};
  self.buffer = buffer;
  Status outcome = adopt_codec(vm, self, effective_encoding(encoding.value),
                               errors.value_or("strict"_s), newline);
  self.buffer = outcome.failed() ? Value() : buffer;
  self.direct = !outcome.failed() && type_of(buffer).is_shared() ? Buffered::from(buffer) : nullptr;
  return outcome;
}

Status text_file_reconfigure(Vm& vm, TextFile& self, OrNone<Str*> encoding, OrNone<Str*> errors,
                             Optional<Value> newline_text, OrNone<int64_t> line_buffering,
                             OrNone<int64_t> write_through) {
  bool changes_codec = encoding.given || errors.given || newline_text.given;
  if (changes_codec && self.chunk != nullptr && self.chunk->length() != 0) {
    return raise(
        vm, *TRY(unsupported_operation(vm)),
        "It is not possible to set the encoding or newline of stream after the first read");
  }
  Newline newline = self.codec.newline;
  if (Value given = newline_text.value) {
    if (!given.is_none() && !is<Str>(given)) {
      return raise(vm, exc::TypeError,
                   "reconfigure() argument 'newline' must be str or None, not {}", type_of(given));
    }
    newline = TRY(newline_from(vm, try_as<Str>(given)));
  }
  TRY(call_method(vm, self, "flush"_s));
  TRY(self.check_attached(vm));
  if (changes_codec) {
    TRY(adopt_codec(vm, self,
                    encoding.given ? effective_encoding(encoding.value) : self.codec.encoding,
                    errors.value_or(encoding.given ? "strict"_s : self.codec.errors), newline));
  }
  if (line_buffering.given) self.line_buffering = line_buffering.value != 0;
  if (write_through.given) self.write_through = write_through.value != 0;
  return {};
}

Result<Value> text_file_flush(Vm& vm, TextFile& self) {
  TRY(self.check_open(vm));
  self.is_iterating = false;
  return self.call_buffer(vm, "flush"_s);
}

Status text_file_close(Vm& vm, TextFile& self) {
  TRY(self.check_attached(vm));
  Value buffer = self.buffer;
  return TRY(stream_is_closed(vm, buffer)) ? Status() : flush_then_close(vm, self, buffer);
}

Result<Value> text_file_detach(Vm& vm, TextFile& self) {
  TRY(call_method(vm, self, "flush"_s));
  TRY(self.check_attached(vm));
  Value buffer = self.buffer;
  self.buffer = self.direct = nullptr;
  self.is_detached = true;
  return buffer;
}

Result<Value> text_file_truncate(Vm& vm, TextFile& self, Optional<Value> size) {
  TRY(call_method(vm, self, "flush"_s));
  return self.call_buffer(vm, "truncate"_s, {size.value_or(kNone)});
}

template <NameText kName>
Result<Value> buffer_method(Vm& vm, TextFile& self) {
  return self.call_buffer(vm, &static_name<kName>.str);
}

template <NameText kName>
Result<Value> buffer_attribute(Vm& vm, TextFile& self) {
  ENTER_RECURSION(vm, " in a stream");
  TRY(self.check_attached(vm));
  return get_attribute(vm, self.buffer, &static_name<kName>.str);
}

Str* get_encoding(Vm&, TextFile& self) { return self.codec.encoding; }
Str* get_errors(Vm&, TextFile& self) { return self.codec.errors; }
Value get_newlines(Vm& vm, TextFile& self) { return self.codec.scanner.kinds(vm); }

Result<Value> get_mode(Vm& vm, TextFile& self) {
  if (self.mode) return self.mode;
  return raise_no_attribute(vm, self, "mode"_s);
}

Status set_chunk_size(Vm& vm, TextFile& self, Optional<int64_t> size) {
  if (!size.given) return raise(vm, exc::AttributeError, "cannot delete attribute");
  if (size.value <= 0) return raise(vm, exc::ValueError, "a strictly positive integer is required");
  self.chunk_size = static_cast<size_t>(size.value);
  return {};
}

Result<Str*> text_file_repr(Vm& vm, TextFile& self) {
  if (!self.is_detached) TRY(self.check_attached(vm));
  return message(vm, "<_io.TextIOWrapper{}{} encoding={}>",
                 TRY(describe_attribute(vm, self, "name"_s)),
                 TRY(describe_attribute(vm, self, "mode"_s)), TRY(repr(vm, self.codec.encoding)));
}

bool ends_a_line(Vm& vm, const Str& text) {
  return find_ascii(vm, text, '\n') < text.length() || find_ascii(vm, text, '\r') < text.length();
}

constexpr Member kMembers[] = {
    constructor<blank_stream<TextFile>>(),
    method<text_file_init>("__init__",
                           "buffer, encoding, errors, newline, line_buffering, write_through"),
    method<text_file_reconfigure>("reconfigure",
                                  "*, encoding, errors, newline, line_buffering, write_through"),
    method<text_file_write>("write"),
    method<text_file_read>("read"),
    method<text_file_readline>("readline"),
    method<text_file_tell>("tell"),
    method<text_file_seek>("seek"),
    method<text_file_truncate>("truncate"),
    method<text_file_flush>("flush"),
    method<text_file_close>("close"),
    method<text_file_detach>("detach"),
    method<buffer_method<"fileno">>("fileno"),
    method<buffer_method<"seekable">>("seekable"),
    method<buffer_method<"readable">>("readable"),
    method<buffer_method<"writable">>("writable"),
    method<buffer_method<"isatty">>("isatty"),
    method<text_file_repr>("__repr__"),
    method<refuse_pickling>("__getstate__"),
    field<&TextFile::buffer>("buffer"),
    field<&TextFile::line_buffering>("line_buffering"),
    field<&TextFile::write_through>("write_through"),
    property<buffer_attribute<"name">>("name"),
    property<buffer_attribute<"closed">>("closed"),
    property<get_encoding>("encoding"),
    property<get_errors>("errors"),
    property<get_newlines>("newlines"),
    property<get_mode, binding::write_field<&TextFile::mode>>("mode"),
    property<binding::read_field<&TextFile::chunk_size>, set_chunk_size>("_CHUNK_SIZE"),
};

}  // namespace

Type TextFile::klass{{
    .name = "_io.TextIOWrapper",
    .layout = layout_of<TextFile>(),
    .base = &Stream::text_klass,
    .flags = kSubclassable,
    .members = kMembers,
    .next = next_of<TextFile, text_file_next>,
    .doc = "Reads and writes text through a binary stream.",
}};

TextFile* TextFile::over(Vm& vm, Buffered& buffer, const TextCodec& codec) {
  auto* self = make<TextFile>(vm);
  self->buffer = self->direct = &buffer;
  self->codec = codec;
  self->chunk_size = kDefaultBufferSize;
  self->readable = buffer.file->readable;
  self->writable = buffer.file->writable;
  return self;
}

Status TextFile::check_attached(Vm& vm) const {
  if (buffer) return {};
  return raise(vm, exc::ValueError,
               is_detached ? "underlying buffer has been detached"
                           : "I/O operation on uninitialized object");
}

Status TextFile::check_open(Vm& vm) const {
  if (has_open_file()) return {};
  TRY(check_attached(vm));
  return TRY(stream_is_closed(vm, buffer)) ? raise_closed(vm) : Status();
}

Result<Value> TextFile::call_buffer(Vm& vm, Str* name, Values args) const {
  ENTER_RECURSION(vm, " in a stream");
  TRY(check_attached(vm));
  return call_method(vm, buffer, name, args);
}

Result<size_t> text_file_write(Vm& vm, TextFile& self, Str& text) {
  TRY(self.check_open(vm));
  if (!self.writable) return raise(vm, *TRY(unsupported_operation(vm)), "not writable");
  ByteView bytes = TRY(self.codec.encode(vm, &text));
  bool flushes = self.line_buffering && ends_a_line(vm, text);
  if (self.has_open_file()) [[likely]] {
    Buffered& direct = *self.direct;
    TRY(direct.write(vm, bytes));
    if (flushes) TRY(direct.drain(vm));
  } else {
    TRY(self.call_buffer(vm, "write"_s, {Bytes::of(vm, bytes)}));
    if (flushes) TRY(self.call_buffer(vm, "flush"_s));
  }
  if (self.chunk != nullptr) {
    self.forget_chunk();
    TRY(self.codec.reset_decoder(vm));
  }
  return text.length();
}

Result<Newline> newline_from(Vm& vm, Str* text) {
  Newline newline{};
  if (parse_newline(text, newline)) return newline;
  return raise(vm, exc::ValueError, "illegal newline value: {}", text);
}

Str* effective_encoding(Str* given) {
  return given == nullptr || given->equals("locale") ? "UTF-8"_s : given;
}

Status write_text(Vm& vm, Value file, Str* text) {
  if (auto* plain = try_exact<TextFile>(file); plain != nullptr && plain->dict == nullptr) {
    TRY(text_file_write(vm, *plain, *text));
  } else {
    TRY(call_method(vm, file, "write"_s, {text}));
  }
  return {};
}

}  // namespace stockade::py
