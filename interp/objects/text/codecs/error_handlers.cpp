#include "interp/objects/text/codecs/error_handlers.h"

#include <algorithm>

#include "interp/objects/exceptions/layouts.h"
#include "interp/objects/text/codecs/native.h"
#include "interp/objects/text/str_builder.h"
#include "interp/objects/text/unicode.h"
#include "interp/objects/text/unicode_names.h"
#include "interp/objects/text/utf8.h"

namespace stockade::py {
namespace {

enum Direction : uint8_t { kEncoding = 1, kDecoding = 2, kTranslating = 4 };
constexpr uint8_t kAnyDirection = kEncoding | kDecoding | kTranslating;

// What a UnicodeError says, with its positions brought inside its object.
struct Fault {
  Exception* exception;
  Direction direction;
  Value encoding;
  Chars rest;  // from the start of the fault
  size_t start;
  size_t end;

  Chars culprits() const { return rest.slice(0, end > start ? end - start : 0); }
};

template <Type& kClass>
Result<Fault> read_fault(Vm& vm, Value value, Direction direction) {
  auto& error = *as<UnicodeErrorObject<kClass>>(value);
  if (!error.object) return raise(vm, exc::TypeError, "object attribute not set");
  if (direction == kDecoding ? !is<Bytes>(error.object) : !is<Str>(error.object)) {
    return raise(vm, exc::TypeError, "object attribute must be {}",
                 direction == kDecoding ? "bytes" : "unicode");
  }
  Chars text = direction == kDecoding ? Chars(as<Bytes>(error.object)->bytes())
                                      : Chars(*as<Str>(error.object));
  auto length = static_cast<int64_t>(text.length);
  size_t start = std::max<int64_t>(std::min(error.start, length - 1), 0);
  size_t end = std::min(std::max<int64_t>(error.end, 1), length);
  return Fault{&error, direction, error.encoding, text.from(start), start, end};
}

Result<Fault> fault_of(Vm& vm, Value value, uint8_t directions) {
  auto is_a = [&](const Type& type, Direction direction) {
    return (directions & direction) != 0 && type_of(value).has_layout(type);
  };
  if (is_a(exc::UnicodeEncodeError, kEncoding))
    return read_fault<exc::UnicodeEncodeError>(vm, value, kEncoding);
  if (is_a(exc::UnicodeDecodeError, kDecoding))
    return read_fault<exc::UnicodeDecodeError>(vm, value, kDecoding);
  if (is_a(exc::UnicodeTranslateError, kTranslating))
    return read_fault<exc::UnicodeTranslateError>(vm, value, kTranslating);
  return raise(vm, exc::TypeError, "don't know how to handle {} in error callback", type_of(value));
}

Tuple* answer(Vm& vm, Value replacement, size_t position) {
  return Tuple::of(vm, {replacement, Value::small(static_cast<int64_t>(position))});
}

template <class Add>
Result<Tuple*> replace_each(Vm& vm, Value error, uint8_t directions, Add add) {
  Fault fault = TRY(fault_of(vm, error, directions));
  Chars culprits = fault.culprits();
  StrBuilder out(vm);
  for (size_t i = 0; i < culprits.length; ++i) {
    add(out, culprits[i]);
    vm.poll();
  }
  return answer(vm, out.finish(), fault.end);
}

Status strict(Vm& vm, Value error) {
  if (auto* exception = try_as<Exception>(error)) return raise(vm, exception);
  return raise(vm, exc::TypeError, "codec must pass exception instance");
}

Result<Tuple*> ignore(Vm& vm, Value error) {
  return answer(vm, empty_str, TRY(fault_of(vm, error, kAnyDirection)).end);
}

Result<Tuple*> replace(Vm& vm, Value error) {
  Fault fault = TRY(fault_of(vm, error, kAnyDirection));
  StrBuilder out(vm);
  out.add_repeated(fault.direction == kEncoding ? U'?' : unicode::kReplacement,
                   fault.direction == kDecoding ? 1 : fault.culprits().length);
  return answer(vm, out.finish(), fault.end);
}

Result<Tuple*> xml_reference(Vm& vm, Value error) {
  return replace_each(vm, error, kEncoding, [&](StrBuilder& out, char32_t c) {
    out.add(message(vm, "&#{};", uint32_t{c}));
  });
}

Result<Tuple*> backslash(Vm& vm, Value error) {
  return replace_each(vm, error, kAnyDirection,
                      [](StrBuilder& out, char32_t c) { out.add_escaped(c); });
}

Result<Tuple*> by_name(Vm& vm, Value error) {
  return replace_each(vm, error, kEncoding, [&](StrBuilder& out, char32_t c) {
    Str* name = unicode::name_of(vm, c);
    if (name == nullptr) return out.add_escaped(c);
    out.add(message(vm, "\\N{{}}", name));
  });
}

Result<Tuple*> surrogate_escape(Vm& vm, Value error) {
  constexpr char32_t kBase = 0xDC00;
  constexpr size_t kMostEscaped = 4;
  Fault fault = TRY(fault_of(vm, error, kEncoding | kDecoding));
  Chars culprits = fault.culprits();
  StrBuilder out(vm);
  if (fault.direction == kDecoding) {
    for (size_t i = 0; i < std::min(culprits.length, kMostEscaped) && culprits[i] >= 0x80; ++i)
      out.add(kBase + culprits[i]);
    if (out.length() == 0) return raise(vm, fault.exception);
    return answer(vm, out.finish(), fault.start + out.length());
  }
  for (size_t i = 0; i < culprits.length; vm.poll_at(i++)) {
    if (culprits[i] < kBase + 0x80 || culprits[i] > kBase + 0xFF) return raise(vm, fault.exception);
    out.add(culprits[i] - kBase);
  }
  return answer(vm, Bytes::of(vm, out.chars().bytes()), fault.end);
}

Result<Tuple*> pass_decoded_surrogate(Vm& vm, const Fault& fault, NativeCodec codec) {
  UnitFormat format = UnitFormat::of(codec);
  size_t size = codec == NativeCodec::Utf8 ? 3 : format.size;
  if (fault.rest.length < size) return raise(vm, fault.exception);
  ByteView bytes = fault.rest.bytes();
  char32_t c = codec == NativeCodec::Utf8 ? utf8::read(bytes, true).character : format.read(bytes);
  if (!unicode::is_surrogate(c)) return raise(vm, fault.exception);
  return answer(vm, Str::from_char(vm, c), fault.start + size);
}

Result<Tuple*> surrogate_pass(Vm& vm, Value error) {
  Fault fault = TRY(fault_of(vm, error, kEncoding | kDecoding));
  if (!fault.encoding || !is<Str>(fault.encoding))
    return raise(vm, exc::TypeError, "encoding attribute must be unicode");
  NativeCodec codec = native_codec(as<Str>(fault.encoding));
  if (codec != NativeCodec::Utf8 && codec < NativeCodec::Utf16) return raise(vm, fault.exception);
  if (fault.direction == kDecoding) return pass_decoded_surrogate(vm, fault, codec);
  Chars culprits = fault.culprits();
  Vector<uint8_t> out;
  for (size_t i = 0; i < culprits.length; vm.poll_at(i++)) {
    if (!unicode::is_surrogate(culprits[i])) return raise(vm, fault.exception);
    if (codec == NativeCodec::Utf8) {
      utf8::write(culprits[i], [&](uint8_t byte) { out.push(vm, byte); });
    } else {
      UnitFormat::of(codec).write(vm, out, culprits[i]);
    }
  }
  return answer(vm, Bytes::of(vm, out.view()), fault.end);
}

constexpr Member kHandlers[] = {
    function<strict>("strict_errors"),
    function<ignore>("ignore_errors"),
    function<replace>("replace_errors"),
    function<xml_reference>("xmlcharrefreplace_errors"),
    function<backslash>("backslashreplace_errors"),
    function<by_name>("namereplace_errors"),
    function<surrogate_escape>("surrogateescape"),
    function<surrogate_pass>("surrogatepass"),
};

}  // namespace

const Member* standard_error_handler(const Str& name) {
  for (const Member& handler : kHandlers) {
    std::string_view known = handler.name;
    if (name.equals(known.substr(0, known.find('_')))) return &handler;
  }
  return nullptr;
}

}  // namespace stockade::py
