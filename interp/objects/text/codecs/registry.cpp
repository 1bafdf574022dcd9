#include "interp/objects/text/codecs/registry.h"

#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/module.h"
#include "interp/objects/text/codecs/error_handlers.h"
#include "interp/objects/text/search.h"
#include "interp/objects/text/str_builder.h"
#include "interp/objects/text/unicode.h"

namespace stockade::py {
namespace {

struct Registry {
  bool has_standard_search;
  Vector<Value> searches;
  Dict* found;     // by normalised name; null if empty
  Dict* handlers;  // the standard ones are added when first asked for
};

struct NativeName {
  std::string_view name;
  NativeCodec codec;
};
using enum NativeCodec;
constexpr NativeName kNativeNames[] = {
    {"utf_8", Utf8},
    {"utf8", Utf8},
    {"ascii", Ascii},
    {"us_ascii", Ascii},
    {"latin_1", Latin1},
    {"latin1", Latin1},
    {"iso_8859_1", Latin1},
    {"iso8859_1", Latin1},
    {"utf_16", Utf16},
    {"utf16", Utf16},
    {"utf_32", Utf32},
    {"utf32", Utf32},
    {"utf_16_le", Utf16Little},
    {"utf_16le", Utf16Little},
    {"utf_16_be", Utf16Big},
    {"utf_16be", Utf16Big},
    {"utf_32_le", Utf32Little},
    {"utf_32le", Utf32Little},
    {"utf_32_be", Utf32Big},
    {"utf_32be", Utf32Big},
};
constexpr size_t kLongestNativeName = 10;

Dict& made(Vm& vm, Dict*& dict) {
  if (dict == nullptr) dict = make<Dict>(vm);
  return *dict;
}

// Importing `encodings` registers the library's search function, which must come first.
Status add_standard_search(Vm& vm) {
  auto& registry = vm.state<Registry>();
  if (registry.has_standard_search) return {};
  struct Attempt {
    Registry& registry;
    ~Attempt() { registry.has_standard_search = !registry.searches.empty(); }
  } attempt{registry};
  registry.has_standard_search = true;
  TRY(import_module(vm, "encodings"_s));
  return {};
}

Status check_no_nul(Vm& vm, const Str* name) {
  if (name == nullptr || find_char(vm, *name, 0) == kNotFound) return {};
  return raise(vm, exc::ValueError, "embedded null character");
}

// Lower case, with one '_' for each inner run of punctuation.
Str* normalized(Vm& vm, const Str& name) {
  StrBuilder out(vm);
  bool after_punctuation = false;
  for (size_t i = 0; i < name.length(); vm.poll_at(i++)) {
    bool kept = unicode::is_ascii_alnum(name.at(i)) || name.at(i) == '.';
    if (kept && after_punctuation && out.length() != 0) out.add('_');
    if (kept) out.add(unicode::ascii_lower(name.at(i)));
    after_punctuation = !kept;
  }
  return out.finish();
}

// Names the codec in the pending exception, if a new one of its class would lose nothing.
Raised blame_codec(Vm& vm, Coding coding, const Str& encoding) {
  Exception& failure = *vm.raised;
  Type& type = failure.type();
  const Type& plain = exc::BaseException;
  bool is_plain = type.instance_size == plain.instance_size &&
                  type.special(Special::Init) == plain.special(Special::Init) &&
                  type.special(Special::New) == plain.special(Special::New) &&
                  (failure.dict == nullptr || failure.dict->size() == 0);
  Values arguments = failure.args->items();
  if (!is_plain || arguments.size() > 1 || (!arguments.empty() && !is_exact<Str>(arguments[0])))
    return Raised{};
  Exception* cause = take_raised(vm);
  return caused_by(vm,
                   raise(vm, type, "{} with '{}' codec failed ({}: {})",
                         coding == Coding::Encode ? "encoding" : "decoding", encoding, type,
                         TRY(str(vm, cause))),
                   cause);
}

Result<Value> call_codec(Vm& vm, Coding coding, Value codec, Value input, Str& encoding,
                         Str* errors) {
  Value arguments[] = {input, errors};
  Result<Value> result = call(vm, as<Tuple>(codec)->at(static_cast<size_t>(coding)),
                              Values(arguments, errors != nullptr ? 2 : 1));
  if (result.failed()) return blame_codec(vm, coding, encoding);
  if (auto* pair = try_as<Tuple>(result.take()); pair != nullptr && pair->size() == 2)
    return pair->at(0);
  return raise(vm, exc::TypeError,
               coding == Coding::Encode ? "encoder must return a tuple (object, integer)"
                                        : "decoder must return a tuple (object,integer)");
}

}  // namespace

NativeCodec native_codec(const Str* encoding) {
  if (encoding == nullptr) return Utf8;
  if (!encoding->is_ascii() || encoding->length() > kLongestNativeName) return None;
  char name[kLongestNativeName];
  size_t length = 0;
  for (char c : encoding->raw())
    name[length++] = c == '-' || c == ' ' ? '_' : static_cast<char>(unicode::ascii_lower(c));
  for (const NativeName& known : kNativeNames) {
    if (known.name == std::string_view(name, length)) return known.codec;
  }
  return None;
}

Status register_codec_search(Vm& vm, Value function) {
  if (!is_callable(function)) return raise(vm, exc::TypeError, "argument must be callable");
  TRY(add_standard_search(vm));
  auto& registry = vm.state<Registry>();
  registry.searches.push(vm, function);
  registry.has_standard_search = true;
  return {};
}

void unregister_codec_search(Vm& vm, Value function) {
  auto& registry = vm.state<Registry>();
  bool removed = false;
  registry.searches.remove_if(
      [&](Value search) { return search == function && !std::exchange(removed, true); });
  if (removed) registry.found = nullptr;
}

Result<Value> lookup_codec(Vm& vm, Str& encoding) {
  TRY(check_no_nul(vm, &encoding));
  TRY(encoding.utf8(vm));
  TRY(add_standard_search(vm));
  auto& registry = vm.state<Registry>();
  Str* name = normalized(vm, encoding);
  if (Value codec = made(vm, registry.found).get_name(vm, name)) return codec;
  for (size_t i = 0; i < registry.searches.size(); ++i) {
    vm.poll();
    Value codec = TRY(call(vm, registry.searches[i], {name}));
    if (codec.is_none()) continue;
    if (!is<Tuple>(codec) || as<Tuple>(codec)->size() != 4)
      return raise(vm, exc::TypeError, "codec search functions must return 4-tuples");
    made(vm, registry.found).set_name(vm, name, codec);
    return codec;
  }
  return raise(vm, exc::LookupError, "unknown encoding: {}", encoding);
}

Result<Value> lookup_text_codec(Vm& vm, Str& encoding, const char* alternative) {
  Value codec = TRY(lookup_codec(vm, encoding));
  Value is_text = TRY(find_attribute(vm, codec, "_is_text_encoding"_s));
  if (!is_text || TRY(is_true(vm, is_text))) return codec;
  return raise(vm, exc::LookupError,
               "'{}' is not a text encoding; use {} to handle arbitrary codecs", encoding,
               alternative);
}

Status register_error_handler(Vm& vm, Str& name, Value handler) {
  TRY(check_no_nul(vm, &name));
  if (!is_callable(handler)) return raise(vm, exc::TypeError, "handler must be callable");
  made(vm, vm.state<Registry>().handlers).set_name(vm, name.exact(vm), handler);
  return {};
}

Result<Value> lookup_error_handler(Vm& vm, Str& name) {
  Dict& handlers = made(vm, vm.state<Registry>().handlers);
  if (Value handler = handlers.get_name(vm, name.exact(vm))) return handler;
  TRY(check_no_nul(vm, &name));
  const Member* standard = standard_error_handler(name);
  if (standard == nullptr)
    return raise(vm, exc::LookupError, "unknown error handler name '{}'", name);
  Value handler = Native::of(vm, *standard);
  handlers.set_name(vm, name.exact(vm), handler);
  return handler;
}

Result<Value> apply_codec(Vm& vm, Coding coding, Value input, Str& encoding, Str* errors) {
  return call_codec(vm, coding, TRY(lookup_codec(vm, encoding)), input, encoding, errors);
}

Result<Bytes*> encode(Vm& vm, Str& text, Str* encoding, Str* errors) {
  TRY(check_no_nul(vm, errors));
  if (NativeCodec codec = native_codec(encoding); codec != None)
    return encode_natively(vm, codec, text, errors);
  Value codec = TRY(lookup_text_codec(vm, *encoding, "codecs.encode()"));
  Value result = TRY(call_codec(vm, Coding::Encode, codec, text, *encoding, errors));
  if (auto* bytes = try_as<Bytes>(result)) return bytes;
  if (is<ByteArray>(result)) {
    TRY(warn(
        vm, exc::RuntimeWarning,
        message(vm,
                "encoder {} returned bytearray instead of bytes; use codecs.encode() to encode "
                "to arbitrary types",
                encoding)));
    return to_bytes(vm, result);
  }
  return raise(vm, exc::TypeError,
               "'{}' encoder returned '{}' instead of 'bytes'; use codecs.encode() to encode to "
               "arbitrary types",
               encoding, type_of(result));
}

Result<Str*> decode(Vm& vm, ByteView bytes, Str* encoding, Str* errors) {
  TRY(check_no_nul(vm, errors));
  if (NativeCodec codec = native_codec(encoding); codec != None)
    return TRY(decode_natively(vm, codec, bytes, errors, true)).text;
  TRY(check_no_nul(vm, encoding));
  if (bytes.empty()) return &empty_str;
  Value input = TRY(make_memory_view(vm, Bytes::of(vm, bytes)));
  Value codec = TRY(lookup_text_codec(vm, *encoding, "codecs.decode()"));
  Value result = TRY(call_codec(vm, Coding::Decode, codec, input, *encoding, errors));
  if (Str* text = try_as<Str>(result)) return text;
  return raise(vm, exc::TypeError,
               "'{}' decoder returned '{}' instead of 'str'; use codecs.decode() to decode to "
               "arbitrary types",
               encoding, type_of(result));
}

}  // namespace stockade::py
