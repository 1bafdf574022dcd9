// UnicodeEncodeError, UnicodeDecodeError and UnicodeTranslateError.
#include <cstdio>

#include "interp/objects/exceptions/layouts.h"

namespace stockade::py {
namespace {

constexpr bool same(const Type& left, const Type& right) { return &left == &right; }

Result<Value> text_argument(Vm& vm, const Args& args, size_t position) {
  if (is<Str>(args[position])) return args[position];
  return raise(vm, exc::TypeError, "argument {} must be str, not {}", position + 1,
               type_of(args[position]));
}

Result<Value> bytes_argument(Vm& vm, Value value) {
  if (is<Bytes>(value)) return value;
  return Bytes::of(vm, TRY(get_buffer(vm, value)).text());
}

template <Type& kClass>
Status unicode_error_init(Vm& vm, UnicodeErrorObject<kClass>& self, Args args) {
  TRY(exception_init(vm, self, args));
  size_t first = same(kClass, exc::UnicodeTranslateError) ? 0 : 1;
  if (args.count != first + 4) {
    return raise(vm, exc::TypeError, "function takes exactly {} arguments ({} given)", first + 4,
                 args.count);
  }
  if (first == 1) self.encoding = TRY(text_argument(vm, args, 0));
  self.start = TRY(to_int64_argument(vm, args[first + 1]));
  self.end = TRY(to_int64_argument(vm, args[first + 2]));
  self.reason = TRY(text_argument(vm, args, first + 3));
  self.object = TRY(same(kClass, exc::UnicodeDecodeError) ? bytes_argument(vm, args[first])
                                                          : text_argument(vm, args, first));
  return {};
}

// "byte 0xff in position 3" or "characters in position 3-5".
Str* describe_place(Vm& vm, Value object, int64_t start, int64_t end, bool in_bytes) {
  bool readable = in_bytes ? is<Bytes>(object) : is<Str>(object);
  if (!readable || start < 0 || start >= object.as_object()->count || end != start + 1) {
    return message(vm, "{} in position {}-{}", in_bytes ? "bytes" : "characters", start,
                   static_cast<uint64_t>(end) - 1);
  }
  auto at = static_cast<size_t>(start);
  char text[32];
  if (in_bytes) {
    std::snprintf(text, sizeof text, "byte 0x%02x", as<Bytes>(object)->bytes()[at]);
  } else if (unsigned code = as<Str>(object)->at(at); code <= 0xFFFF) {
    std::snprintf(text, sizeof text, code <= 0xFF ? "character '\\x%02x'" : "character '\\u%04x'",
                  code);
  } else {
    std::snprintf(text, sizeof text, "character '\\U%08x'", code);
  }
  return message(vm, "{} in position {}", static_cast<const char*>(text), start);
}

template <Type& kClass>
Result<Str*> unicode_error_str(Vm& vm, UnicodeErrorObject<kClass>& self) {
  if (!self.object) return &empty_str;
  bool decoding = same(kClass, exc::UnicodeDecodeError);
  Str* place = describe_place(vm, self.object, self.start, self.end, decoding);
  Str* reason = TRY(str(vm, self.reason.value_or(kNone)));
  if (same(kClass, exc::UnicodeTranslateError))
    return message(vm, "can't translate {}: {}", place, reason);
  return message(vm, "'{}' codec can't {} {}: {}", TRY(str(vm, self.encoding.value_or(kNone))),
                 decoding ? "decode" : "encode", place, reason);
}

template <auto kField>
Status set_position(Vm& vm, binding::Owner<kField>& self, Optional<Value> value) {
  if (!value.given) return raise(vm, exc::TypeError, "can't delete numeric/char attribute");
  if (!is_int(value.value)) return raise(vm, exc::TypeError, "an integer is required");
  self.*kField = TRY(to_int64_argument(vm, value.value));
  return {};
}

template <Type& kClass, class Error = UnicodeErrorObject<kClass>>
constexpr Member kMembers[8] = {
    constructor<exception_new>(),
    method<unicode_error_init<kClass>>("__init__"),
    method<unicode_error_str<kClass>>("__str__"),
    writable_field<&Error::encoding>("encoding"),
    writable_field<&Error::object>("object"),
    writable_field<&Error::reason>("reason"),
    property<binding::read_field<&Error::start>, set_position<&Error::start>>("start"),
    property<binding::read_field<&Error::end>, set_position<&Error::end>>("end"),
};

template <Type& kClass>
TypeSpec spec(const char* name, const char* doc) {
  return {.name = name,
          .layout = layout_of<UnicodeErrorObject<kClass>>(),
          .base = &exc::UnicodeError,
          .flags = kSubclassable,
          .members = kMembers<kClass>,
          .doc = doc};
}

}  // namespace

Type exc::UnicodeEncodeError{
    spec<exc::UnicodeEncodeError>("UnicodeEncodeError", "Text could not be encoded.")};
Type exc::UnicodeDecodeError{
    spec<exc::UnicodeDecodeError>("UnicodeDecodeError", "Bytes could not be decoded.")};
Type exc::UnicodeTranslateError{
    spec<exc::UnicodeTranslateError>("UnicodeTranslateError", "Text could not be translated.")};

}  // namespace stockade::py
