// The half of _json that writes.
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/support.h"
#include "interp/objects/numbers/float_text.h"
#include "interp/objects/numbers/int_text.h"
#include "interp/objects/text/str_builder.h"
#include "interp/objects/text/unicode.h"

namespace stockade::py {
namespace {

// Which characters a string may hold unescaped.
enum class Repertoire : uint8_t { Ascii, Unicode };

void add_code_unit(StrBuilder& out, char32_t unit) {
  char text[] = "\\u0000";
  for (size_t i = 0; i < 4; ++i) text[5 - i] = unicode::kHexDigits[unit >> (4 * i) & 15];
  out.add_ascii({text, sizeof text - 1});
}

void add_escape(StrBuilder& out, char32_t c) {
  constexpr std::string_view kSpecial = "\"\\\b\f\n\r\t";
  constexpr std::string_view kLetters = "\"\\bfnrt";
  if (size_t at = c <= '\\' ? kSpecial.find(static_cast<char>(c)) : kSpecial.size();
      at < kSpecial.size()) {
    out.add('\\');
    out.add(static_cast<char32_t>(kLetters[at]));
  } else if (c <= kBasicCeiling) {
    add_code_unit(out, c);
  } else {
    add_code_unit(out, unicode::high_surrogate(c));
    add_code_unit(out, unicode::low_surrogate(c));
  }
}

template <Repertoire kRepertoire>
void add_quoted(StrBuilder& out, const Chars& text) {
  auto is_plain = [](char32_t c) {
    return c >= ' ' && c != '"' && c != '\\' && (kRepertoire == Repertoire::Unicode || c <= '~');
  };
  out.add('"');
  for (size_t at = 0; at < text.length; ++at) {
    out.vm().poll();
    size_t from = at;
    at = skip_while(out.vm(), text, from, is_plain);
    if (at != from) out.add_chars(text.slice(from, at));
    if (at < text.length) add_escape(out, text[at]);
  }
  out.add('"');
}

template <Repertoire kRepertoire>
Result<Str*> quote(Vm& vm, Value value) {
  Str* text = try_as<Str>(value);
  if (text == nullptr)
    return raise(vm, exc::TypeError, "first argument must be a string, not {}", type_of(value));
  StrBuilder out(vm);
  add_quoted<kRepertoire>(out, *text);
  return out.finish();
}

struct JsonEncoder : Object {
  static Type klass;

  Value markers;  // None, unless cycles are looked for
  Value fallback;
  Value quoter;
  void (*native_quoter)(StrBuilder&, const Chars&);  // the same as `quoter`, or null
  Value indent;
  Str* key_separator;
  Str* item_separator;
  bool sort_keys;
  bool skip_keys;
  bool allow_nan;
};

class JsonWriter {
 public:
  // The values that are being written, innermost first.
  struct Ancestor {
    Value value;
    const Ancestor* parent;
  };

  JsonWriter(Vm& vm, const JsonEncoder& options) : vm_(vm), options_(options), out_(vm) {}

  Str* finish() { return out_.finish(); }

  Status write(Value value, const Ancestor* parent) {
    if (Str* text = try_as<Str>(value)) return write_string(*text);
    if (is_scalar(value)) return write_scalar(out_, value);
    ENTER_RECURSION(vm_, " while encoding a JSON object");
    for (const Ancestor* outer = parent; outer != nullptr && !options_.markers.is_none();
         outer = outer->parent) {
      if (outer->value == value) return raise(vm_, exc::ValueError, "Circular reference detected");
    }
    Ancestor self{value, parent};
    if (is<List>(value) || is<Tuple>(value)) return write_array(self);
    if (Dict* dict = try_as<Dict>(value)) return write_object(*dict, self);
    return write(TRY(call(vm_, options_.fallback, {value})), &self);
  }

 private:
  static bool is_scalar(Value value) { return is_int(value) || is_float(value) || value.is_none(); }

  Status write_string(Str& text) {
    if (options_.native_quoter != nullptr) {
      options_.native_quoter(out_, text);
      return {};
    }
    Value quoted = TRY(call(vm_, options_.quoter, {text}));
    if (!is<Str>(quoted))
      return raise(vm_, exc::TypeError, "encoder() must return a string, not {}", type_of(quoted));
    out_.add(as<Str>(quoted));
    return {};
  }

  [[gnu::noinline]] Status write_scalar(StrBuilder& out, Value value) const {
    if (value.is_none()) {
      out.add_ascii("null");
    } else if (value.is_bool()) {
      out.add_ascii(value == kTrue ? "true" : "false");
    } else if (is_float(value)) {
      return write_float(out, float_value(value));
    } else {
      DigitBuffer buffer;
      if (int_sign(value) < 0) out.add('-');
      out.add_ascii(TRY(int_digits(vm_, value, 10, false, buffer)));
    }
    return {};
  }

  Status write_float(StrBuilder& out, double number) const {
    if (__builtin_isfinite(number) != 0) {
      FloatText text(vm_, number, {.mark_as_float = true});
      if (text.is_negative()) out.add('-');
      out.add_ascii(text.text());
      return {};
    }
    if (!options_.allow_nan)
      return raise(vm_, exc::ValueError, "Out of range float values are not JSON compliant");
    if (number < 0) out.add('-');
    out.add_ascii(__builtin_isnan(number) != 0 ? "NaN" : "Infinity");
    return {};
  }

  Status write_array(const Ancestor& self) {
    Iteration items = TRY(iterate(vm_, self.value));
    out_.add('[');
    for (bool first = true; Value item = TRY(items.next(vm_)); first = false) {
      if (!first) out_.add(options_.item_separator);
      TRY(write(item, &self));
    }
    out_.add(']');
    return {};
  }

  // Null for a key that is skipped.
  [[gnu::noinline]] Result<Str*> key_text(Value key) const {
    if (!is_scalar(key)) {
      if (options_.skip_keys) return nullptr;
      return raise(vm_, exc::TypeError, "keys must be str, int, float, bool or None, not {}",
                   type_of(key).name);
    }
    StrBuilder text(vm_);
    TRY(write_scalar(text, key));
    return text.finish();
  }

  Status write_object(Dict& dict, const Ancestor& self) {
    bool first = true;
    auto write_member = [&](Value key, Value value) -> Status {
      vm_.poll();
      Str* name = is<Str>(key) ? as<Str>(key) : TRY(key_text(key));
      if (name == nullptr) return {};
      if (!std::exchange(first, false)) out_.add(options_.item_separator);
      TRY(write_string(*name));
      out_.add(options_.key_separator);
      return write(value, &self);
    };
    out_.add('{');
    if (is_exact<Dict>(dict) && !options_.sort_keys) {
      for (size_t at = 0; const DictEntry* entry = dict.next(at);)
        TRY(write_member(entry->key, entry->value));
    } else if (dict.size() != 0) {
      List* items = TRY(to_list(vm_, TRY(call_method(vm_, dict, "items"_s))));
      if (options_.sort_keys) TRY(items->sort(vm_));
      for (size_t i = 0; i < items->size(); ++i) {
        Tuple* pair = try_as<Tuple>(items->items[i]);
        if (pair == nullptr || pair->size() != 2)
          return raise(vm_, exc::ValueError, "items must return 2-tuples");
        TRY(write_member(pair->at(0), pair->at(1)));
      }
    }
    out_.add('}');
    return {};
  }

  Vm& vm_;
  const JsonEncoder& options_;
  StrBuilder out_;
};

Result<Tuple*> encoder_call(Vm& vm, JsonEncoder& self, Value value, int64_t /*indent_level*/) {
  JsonWriter writer(vm, self);
  TRY(writer.write(value, nullptr));
  return Tuple::of(vm, {writer.finish()});
}

constexpr Member kFunctions[] = {
    function<quote<Repertoire::Ascii>>("encode_basestring_ascii"),
    function<quote<Repertoire::Unicode>>("encode_basestring"),
};

Result<JsonEncoder*> encoder_new(Vm& vm, Type&, Value markers, Value fallback, Value quoter,
                                 Value indent, Str& key_separator, Str& item_separator,
                                 bool sort_keys, bool skip_keys, bool allow_nan) {
  if (!markers.is_none() && !is<Dict>(markers))
    return raise(vm, exc::TypeError, "make_encoder() argument 1 must be dict or None, not {}",
                 type_of(markers));
  auto* self = make<JsonEncoder>(vm);
  self->markers = markers;
  self->fallback = fallback;
  self->quoter = quoter;
  if (auto* native = try_as<Native>(quoter)) {
    if (native->member == &kFunctions[0]) self->native_quoter = add_quoted<Repertoire::Ascii>;
    if (native->member == &kFunctions[1]) self->native_quoter = add_quoted<Repertoire::Unicode>;
  }
  self->indent = indent;
  self->key_separator = &key_separator;
  self->item_separator = &item_separator;
  self->sort_keys = sort_keys;
  self->skip_keys = skip_keys;
  self->allow_nan = allow_nan;
  return self;
}

constexpr Member kMembers[] = {
    constructor<encoder_new>("markers, default, encoder, indent, key_separator, item_separator, "
                             "sort_keys, skipkeys, allow_nan"),
    method<encoder_call>("__call__", "obj, _current_indent_level"),
    field<&JsonEncoder::markers>("markers"),
    field<&JsonEncoder::fallback>("default"),
    field<&JsonEncoder::quoter>("encoder"),
    field<&JsonEncoder::indent>("indent"),
    field<&JsonEncoder::key_separator>("key_separator"),
    field<&JsonEncoder::item_separator>("item_separator"),
    field<&JsonEncoder::sort_keys>("sort_keys"),
    field<&JsonEncoder::skip_keys>("skipkeys"),
};

Type JsonEncoder::klass{{
    .name = "_json.Encoder",
    .layout = layout_of<JsonEncoder>(),
    .members = kMembers,
    .doc = "Writes a value as JSON on one line, and gives the pieces of the text.",
}};

Status initialize(Vm& vm, Module& module) {
  module.add(vm, "make_encoder", JsonEncoder::klass);
  return {};
}

const NativeModule kModule{"_json", kFunctions, initialize};

}  // namespace
}  // namespace stockade::py
