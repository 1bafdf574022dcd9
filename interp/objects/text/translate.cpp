#include "interp/objects/text/translate.h"

#include "interp/objects/containers/dict.h"
#include "interp/objects/text/str_builder.h"

namespace stockade::py {
namespace {

// A small int, a str, or None to delete.
Result<Value> translation_of(Vm& vm, Value table, char32_t c) {
  Value found = TRY(look_up_character(vm, table, c));
  if (!found) return Value::small(c);
  if (found.is_none() || is<Str>(found)) return found;
  if (!is_int(found))
    return raise(vm, exc::TypeError, "character mapping must return integer, None or str");
  if (int64_t code = 0; int_to_int64(found, code) && code >= 0 && code <= kUnicodeCeiling)
    return Value::small(code);
  return raise(vm, exc::ValueError, "character mapping must be in range(0x110000)");
}

// Translates some leading characters that are known to become ASCII or nothing, and counts them.
size_t add_known(StrBuilder& out, ByteView text, const Value* remembered) {
  char piece[512];
  size_t size = 0;
  size_t at = 0;
  for (size_t end = text.size() < sizeof piece ? text.size() : sizeof piece; at < end; ++at) {
    Value replacement = remembered[text[at]];
    if (replacement.is_small() && replacement.as_small() <= kAsciiCeiling) {
      piece[size++] = static_cast<char>(replacement.as_small());
    } else if (!replacement.is_none()) {
      break;
    }
  }
  if (size != 0) out.add_ascii({piece, size});
  return at;
}

Result<Dict*> translation_from_dict(Vm& vm, Value source) {
  auto* given = try_exact<Dict>(source);
  if (given == nullptr) {
    return raise(vm, exc::TypeError,
                 "if you give only one argument to maketrans it must be a dict");
  }
  auto* table = make<Dict>(vm);
  for (size_t at = 0; const DictEntry* entry = given->next(at); vm.poll()) {
    Value key = entry->key;
    if (Str* text = try_as<Str>(key)) {
      if (text->length() != 1)
        return raise(vm, exc::ValueError, "string keys in translate table must be of length 1");
      key = Value::small(text->at(0));
    } else if (!is_int(key)) {
      return raise(vm, exc::TypeError, "keys in translate table must be strings or integers");
    }
    TRY(table->set(vm, key, entry->value));
  }
  return table;
}

}  // namespace

Result<Value> look_up_character(Vm& vm, Value table, char32_t code) {
  if (auto* dict = try_exact<Dict>(table)) return dict->get(vm, Value::small(code));
  Result<Value> found = get_item(vm, table, Value::small(code));
  if (found.failed() && catch_raised(vm, exc::LookupError) != nullptr) return Value();
  return found;
}

Result<Str*> translate_str(Vm& vm, Str& text, Value table) {
  // Like CPython, this asks the table only once about each character of an ASCII text.
  Value remembered[kAsciiCeiling + 1];
  StrBuilder out(vm);
  for (size_t i = 0; i < text.length(); ++i) {
    if (text.is_ascii()) i += add_known(out, bytes_in(text.raw()).from(i), remembered);
    if (i == text.length()) break;
    char32_t c = text.at(i);
    Value replacement = text.is_ascii() ? remembered[c] : Value();
    if (!replacement) replacement = TRY(translation_of(vm, table, c));
    if (text.is_ascii()) remembered[c] = replacement;
    if (replacement.is_small()) {
      out.add(static_cast<char32_t>(replacement.as_small()));
    } else if (!replacement.is_none()) {
      out.add(as<Str>(replacement));
    }
    vm.poll();
  }
  return out.finish();
}

Result<Dict*> make_translation(Vm& vm, Value from, Optional<Str*> to, Optional<Str*> removed) {
  if (!to.given) return translation_from_dict(vm, from);
  Str* keys = try_as<Str>(from);
  if (keys == nullptr) {
    return raise(vm, exc::TypeError,
                 "first maketrans argument must be a string if there is a second argument");
  }
  if (keys->length() != to.value->length())
    return raise(vm, exc::ValueError, "the first two maketrans arguments must have equal length");
  auto* table = make<Dict>(vm);
  for (size_t i = 0; i < keys->length(); vm.poll_at(i++))
    TRY(table->set(vm, Value::small(keys->at(i)), Value::small(to.value->at(i))));
  for (size_t i = 0; removed.given && i < removed.value->length(); vm.poll_at(i++))
    TRY(table->set(vm, Value::small(removed.value->at(i)), kNone));
  return table;
}

}  // namespace stockade::py
