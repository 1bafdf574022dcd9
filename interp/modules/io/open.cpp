// open(), the standard streams, and the module _io.
#include "interp/modules/io/host_calls.h"
#include "interp/modules/io/standard_streams.h"
#include "interp/modules/io/text_file.h"
#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/module.h"
#include "interp/objects/ownership.h"

namespace stockade::py {
namespace {

struct StandardStreams {
  Value streams[3];
};

struct Mode {
  char kind;  // 'r', 'w', 'x' or 'a'
  bool updates;
  bool is_binary;

  static Result<Mode> parse(Vm& vm, Str& text);
  Type& buffered_type() const {
    if (updates) return Buffered::random_klass;
    return kind == 'r' ? Buffered::reader_klass : Buffered::writer_klass;
  }
};

Result<Mode> Mode::parse(Vm& vm, Str& text) {
  std::string_view letters = TRY(text.utf8(vm));
  Mode mode{};
  int kinds = 0;
  for (size_t i = 0; i < letters.size(); ++i) {
    if (!std::string_view("rwxa+tb").contains(letters[i]) ||
        letters.substr(0, i).contains(letters[i]))
      return raise(vm, exc::ValueError, "invalid mode: '{}'", text);
    if (!std::string_view("rwxa").contains(letters[i])) continue;
    mode.kind = letters[i];
    ++kinds;
  }
  mode.updates = letters.contains('+');
  mode.is_binary = letters.contains('b');
  if (mode.is_binary && letters.contains('t'))
    return raise(vm, exc::ValueError, "can't have text and binary mode at once");
  if (kinds > 1)
    return raise(vm, exc::ValueError, "must have exactly one of create/read/write/append mode");
  return mode;
}

Result<Value> add_text_layer(Vm& vm, Buffered& buffer, Str* encoding, Str* errors, Str* newline) {
  RawFile& raw = *buffer.file;
  TextCodec codec =
      TRY(TextCodec::named(vm, effective_encoding(encoding), errors, TRY(newline_from(vm, newline)),
                           raw.readable, raw.writable));
  if (codec.encoder) TRY(codec.restart_encoder(vm, vm.host->seek(raw.fd, 0, SEEK_CUR) <= 0));
  return TextFile::over(vm, buffer, codec);
}

Result<Value> io_open(Vm& vm, Value file, Optional<Str*> given_mode, Optional<int> buffering,
                      OrNone<Str*> encoding, OrNone<Str*> errors, OrNone<Str*> newline,
                      Optional<bool> closes, OrNone<Value> opener) {
  bool is_descriptor = has_index(file);
  if (!is_descriptor) file = TRY(file_system_path(vm, file));
  Str* mode_text = given_mode.value_or("r"_s);
  Mode mode = TRY(Mode::parse(vm, *mode_text));
  int size = buffering.value_or(-1);
  if (mode.is_binary && (encoding.given || errors.given || newline.given)) {
    return raise(vm, exc::ValueError, "binary mode doesn't take {} argument",
                 encoding.given ? "an encoding" : (errors.given ? "an errors" : "a newline"));
  }
  if (mode.is_binary && size == 1) {
    TRY(warn(
        vm, exc::RuntimeWarning,
        "line buffering (buffering=1) isn't supported in binary mode, the default buffer size will be used"_s));
  }
  if (!mode.is_binary && size == 0)
    return raise(vm, exc::ValueError, "can't have unbuffered text I/O");

  auto* raw = make<RawFile>(vm, RawFile::klass);
  Str* raw_mode = message(vm, "{}{}", std::string_view(&mode.kind, mode.kind != 0 ? 1 : 0),
                          mode.updates ? "+" : "");
  TRY(raw_file_init(vm, *raw, file, {raw_mode, true}, closes, opener));
  if (size == 0) return raw;
  Buffered* buffer =
      Buffered::over(vm, mode.buffered_type(), *raw,
                     size > 1 ? static_cast<size_t>(size) : Host::kPreferredTransfer);
  if (mode.is_binary) return buffer;

  Result<Value> layered =
      add_text_layer(vm, *buffer, encoding.value, errors.value_or("strict"_s), newline.value);
  if (layered.failed()) {
    TRY(raw_file_close(vm, *raw));
    return Raised{};
  }
  auto* text = as<TextFile>(layered.take());
  text->mode = mode_text;
  text->line_buffering = size == 1 || (size < 0 && is_descriptor && vm.host->isatty(raw->fd));
  return text;
}

Result<Value> io_open_code(Vm& vm, Str& path) {
  return io_open(vm, path, {"rb"_s, true}, {}, {}, {}, {}, {}, {});
}

Value io_text_encoding(Vm&, Value encoding, Optional<int>) {
  return encoding.is_none() ? "locale"_s : encoding;
}

constexpr Member kOpen =
    function<io_open>("open", "file, mode, buffering, encoding, errors, newline, closefd, opener")
        .documented("Open a file and return a stream.");
constexpr Member kFunctions[] = {
    function<io_open_code>("open_code", "path"),
    function<io_text_encoding>("text_encoding"),
};

// io.open is the builtin itself, which is made once, with the shared builtins.
Native* shared_open = nullptr;

Status add_builtin(Vm& vm, Module& module) {
  shared_open = Native::of(vm, kOpen);
  shared_open->module = "io"_s;
  module.add(vm, "open", shared_open);
  return {};
}

Status initialize(Vm& vm, Module& module) {
  for (Type* type :
       {&Stream::klass, &Stream::raw_klass, &Stream::buffered_klass, &Stream::text_klass,
        &RawFile::klass, &Buffered::reader_klass, &Buffered::writer_klass, &Buffered::random_klass,
        &TextFile::klass, TRY(unsupported_operation(vm)), &exc::BlockingIOError})
    module.add(vm, *type);
  module.add(
      vm, "open",
      vm.is_nested() ? vm.jail->builtins->get_name(vm, "open"_s).value_or(kNone) : shared_open);
  module.add(vm, "DEFAULT_BUFFER_SIZE", Value::small(kDefaultBufferSize));
  return {};
}

const NativeModule kBuiltins{"builtins", {}, add_builtin};
const NativeModule kModule{"_io", kFunctions, initialize};

}  // namespace

Value standard_stream(Vm& vm, int fd) {
  Value& stream = Span(vm.state<StandardStreams>().streams)[static_cast<size_t>(fd)];
  if (stream) return stream;
  if (vm.is_nested()) {
    // Something that the jail may not touch. Warnings, which nobody asked for, are dropped.
    return stream = fd == 2 ? kNone : make_outside_object(vm);
  }
  Str* names[] = {"<stdin>"_s, "<stdout>"_s, "<stderr>"_s};
  Buffered* buffer =
      Buffered::over(vm, fd == 0 ? Buffered::reader_klass : Buffered::writer_klass,
                     *RawFile::standard(vm, fd, names[fd]), Host::kPreferredTransfer);
  TextFile* text = TextFile::over(vm, *buffer,
                                  {.encoding = "utf-8"_s,
                                   .errors = fd == 2 ? "backslashreplace"_s : "surrogateescape"_s,
                                   .native = NativeCodec::Utf8,
                                   .newline = fd == 0 ? Newline::Lf : Newline::Translated});
  text->mode = fd == 0 ? "r"_s : "w"_s;
  text->line_buffering = fd == 2 || (fd == 1 && vm.host->isatty(fd));
  stream = text;
  return stream;
}

bool is_standard_stream(Vm& vm, Value stream, int fd) {
  return vm.state<StandardStreams>().streams[fd] == stream;
}

}  // namespace stockade::py
