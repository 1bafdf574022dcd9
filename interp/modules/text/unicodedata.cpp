// The `unicodedata` module. Its functions are the methods of a database of the present version.
#include <unictype.h>
#include <uninorm.h>

#include <cstdio>

#include "interp/modules/text/normalization.h"
#include "interp/modules/text/unicode_tables.h"
#include "interp/objects/module.h"
#include "interp/objects/text/str_builder.h"
#include "interp/objects/text/unicode.h"
#include "interp/objects/text/unicode_names.h"

namespace stockade::py {
namespace {

// A parameter that is a str of length 1.
struct Character {
  char32_t code;
};

}  // namespace

template <>
struct Convert<Character> : ConvertByValue<Character> {
  static Result<Character> from(Vm& vm, Value value, ArgumentSite site) {
    Str* text = try_as<Str>(value);
    if (text != nullptr && text->length() == 1) return Character{text->at(0)};
    return raise_wrong_type(vm, site, "a unicode character", value);
  }
};

namespace {

// Version 3.2 is the present data, less the characters that were added since.
struct Database : Object {
  static Type klass;

  bool is_3_2;

  bool knows(Character c) const {
    return is_3_2 ? unicode::is_assigned_in_3_2(c.code)
                  : !uc_is_general_category_withtable(c.code, UC_CATEGORY_MASK_Cn);
  }
};

Result<Value> fall_back(Vm& vm, Optional<Value> fallback, const char* complaint) {
  return fallback.given ? Result<Value>(fallback.value) : raise(vm, exc::ValueError, complaint);
}

Result<Value> decimal(Vm& vm, Database& self, Character c, Optional<Value> fallback) {
  int value = self.knows(c) ? unicode::decimal_value(c.code) : -1;
  return value >= 0 ? Value::small(value) : fall_back(vm, fallback, "not a decimal");
}

Result<Value> digit(Vm& vm, Database&, Character c, Optional<Value> fallback) {
  int value = unicode::digit_value(c.code);
  return value >= 0 ? Value::small(value) : fall_back(vm, fallback, "not a digit");
}

Result<Value> numeric(Vm& vm, Database& self, Character c, Optional<Value> fallback) {
  if (double value = 0; self.knows(c) && unicode::numeric_value(c.code, value))
    return make_float(vm, value);
  return fall_back(vm, fallback, "not a numeric character");
}

Result<Value> name(Vm& vm, Database& self, Character c, Optional<Value> fallback) {
  if (Str* found = self.knows(c) ? unicode::name_of(vm, c.code) : nullptr) return found;
  return fall_back(vm, fallback, "no such name");
}

Result<Str*> lookup(Vm& vm, Database&, Value name) {
  std::string_view text =
      is<Str>(name) ? TRY(as<Str>(name)->utf8(vm)) : TRY(get_buffer(vm, name)).text();
  if (char32_t found = 0; unicode::find_by_name(text, found)) return Str::from_char(vm, found);
  return raise(vm, exc::KeyError, "undefined character name '{}'", text);
}

Str* category(Vm& vm, Database& self, Character c) {
  return self.knows(c) ? Str::from(vm, uc_general_category_name(uc_general_category(c.code)))
                       : "Cn"_s;
}

Str* bidirectional(Vm& vm, Database& self, Character c) {
  static constexpr const char* kIsolates[] = {"LRI", "RLI", "FSI", "PDI"};  // which it cannot name
  if (!self.knows(c)) return &empty_str;
  int found = uc_bidi_class(c.code);
  return Str::from(vm, found >= UC_BIDI_LRI ? Span(kIsolates, 4)[found - UC_BIDI_LRI]
                                            : uc_bidi_class_name(found));
}

int combining(Vm&, Database& self, Character c) {
  return self.knows(c) ? uc_combining_class(c.code) : 0;
}

int mirrored(Vm&, Database& self, Character c) {
  ucs4_t image = 0;
  return self.knows(c) && uc_mirror_char(c.code, &image) ? 1 : 0;
}

// Python 3.11 calls unassigned characters full-width.
Str* east_asian_width(Vm& vm, Database& self, Character c) {
  return Str::from(vm, self.knows(c) ? unicode::east_asian_width(c.code) : "F");
}

Str* decomposition(Vm& vm, Database& self, Character c) {
  static constexpr const char* kTags[] = {
      "",           "<font>",   "<noBreak>", "<initial>",  "<medial>",   "<final>",
      "<isolated>", "<circle>", "<super>",   "<sub>",      "<vertical>", "<wide>",
      "<narrow>",   "<small>",  "<square>",  "<fraction>", "<compat>"};
  ucs4_t parts[UC_DECOMPOSITION_MAX_LENGTH];
  int tag = UC_DECOMP_CANONICAL;
  bool listed = self.knows(c) && !unicode::is_hangul_syllable(c.code);
  int count = listed ? uc_decomposition(c.code, &tag, parts) : 0;
  if (count <= 0) return &empty_str;
  StrBuilder out(vm);
  out.add_ascii(Span<const char* const>(kTags)[tag]);
  for (int i = 0; i < count; ++i) {
    char digits[12];
    std::snprintf(digits, sizeof digits, "%04X", parts[i]);
    if (out.length() != 0) out.add(' ');
    out.add_ascii(digits);
  }
  return out.finish();
}

Result<Str*> normalize(Vm& vm, Database& self, Str& form, Str& text) {
  if (text.length() == 0) return &text;
  bool composed = form.equals("NFC") || form.equals("NFKC");
  if (!composed && !form.equals("NFD") && !form.equals("NFKD"))
    return raise(vm, exc::ValueError, "invalid normalization form");
  return unicode::normalize(vm, text, {form.at(2) == 'K', composed, self.is_3_2});
}

Result<bool> is_normalized(Vm& vm, Database& self, Str& form, Str& text) {
  return TRY(normalize(vm, self, form, text)) == &text;
}

Str* version(Vm&, Database& self) { return self.is_3_2 ? "3.2.0"_s : "14.0.0"_s; }

constexpr Member kFunctions[] = {
    method<decimal>("decimal"),
    method<digit>("digit"),
    method<numeric>("numeric"),
    method<name>("name"),
    method<lookup>("lookup"),
    method<category>("category"),
    method<bidirectional>("bidirectional"),
    method<combining>("combining"),
    method<mirrored>("mirrored"),
    method<east_asian_width>("east_asian_width"),
    method<decomposition>("decomposition"),
    method<normalize>("normalize"),
    method<is_normalized>("is_normalized"),
};
constexpr Member kProperties[] = {property<version>("unidata_version")};

Type Database::klass{{
    .name = "unicodedata.UCD",
    .layout = layout_of<Database>(),
    .members = kFunctions,
    .more_members = kProperties,
}};

Status initialize(Vm& vm, Module& module) {
  auto* present = make<Database>(vm);
  for (const Member& member : kFunctions)
    module.add(vm, member.name, Native::of(vm, member, &Database::klass)->bound_to(vm, present));
  module.add(vm, "unidata_version", version(vm, *present));
  auto* old = make<Database>(vm);
  old->is_3_2 = true;
  module.add(vm, "ucd_3_2_0", old);
  module.add(vm, Database::klass);
  return {};
}

const NativeModule kModule("unicodedata", {}, initialize);

}  // namespace
}  // namespace stockade::py
