#include "interp/modules/sre/units.h"

namespace stockade::py::sre {
namespace {

constexpr size_t kBitmapWords = 8;
constexpr size_t kBlockIndexWords = 64;  // a byte for each 256 characters of the basic plane

bool in_even_category(Category category, char32_t c) {
  switch (category) {
    case Category::Digit:
      return unicode::is_ascii_digit(c);
    case Category::Space:
      return unicode::is_ascii_space(c);
    case Category::Word:
    case Category::LocaleWord:
      return is_ascii_word(c);
    case Category::LineBreak:
      return c == '\n';
    case Category::UnicodeDigit:
      return unicode::is_decimal(c);
    case Category::UnicodeSpace:
      return unicode::is_space(c);
    case Category::UnicodeWord:
      return is_unicode_word(c);
    case Category::UnicodeLineBreak:
      return unicode::is_line_break(c);
  }
  return false;
}

bool in_category(uint32_t number, char32_t c) {
  return in_even_category(Category{number & ~1U}, c) != ((number & 1) != 0);
}

bool in_bitmap(Words bitmap, char32_t c) { return (bitmap[c / 32] >> (c % 32) & 1) != 0; }

size_t block_number(Words big_charset, size_t row) {
  return big_charset[2 + row / 4] >> (row % 4 * 8) & 0xFF;
}

// It may exceed what is there. 0 for what is no member of a set.
size_t member_size(Words member) {
  switch (Opcode{member[0]}) {
    case Opcode::Negate:
      return 1;
    case Opcode::Literal:
    case Opcode::Category:
      return 2;
    case Opcode::Range:
    case Opcode::RangeUnicodeIgnore:
      return 3;
    case Opcode::Charset:
      return 1 + kBitmapWords;
    case Opcode::BigCharset:
      return member.size() < 2 ? 0 : 2 + kBlockIndexWords + member[1] * kBitmapWords;
    default:
      return 0;
  }
}

bool is_valid_member(Words member) {
  if (Opcode{member[0]} == Opcode::Category) return member[1] < kCategoryCount;
  for (size_t row = 0; Opcode{member[0]} == Opcode::BigCharset && row < 256; ++row) {
    if (block_number(member, row) >= member[1]) return false;
  }
  return true;
}

bool member_has(Words member, char32_t c) {
  auto in_range = [&](char32_t tried) { return member[1] <= tried && tried <= member[2]; };
  switch (Opcode{member[0]}) {
    case Opcode::Literal:
      return c == member[1];
    case Opcode::Category:
      return in_category(member[1], c);
    case Opcode::Range:
      return in_range(c);
    case Opcode::RangeUnicodeIgnore:
      return in_range(c) || in_range(unicode::simple_upper(c));
    case Opcode::Charset:
      return c < 256 && in_bitmap(member.from(1), c);
    case Opcode::BigCharset: {
      if (c > 0xFFFF) return false;
      size_t block = 2 + kBlockIndexWords + block_number(member, c / 256) * kBitmapWords;
      return in_bitmap(member.from(block), c % 256);
    }
    default:
      return false;
  }
}

// Without the Failure that ends them.
Words members_of(Words set) { return set.window(2, set[1] - 2); }

size_t measure_set(Vm& vm, Words code) {
  if (code.size() < 3 || code[1] < 2 || code[1] >= code.size()) return 0;
  if (Opcode{code[code[1]]} != Opcode::Failure) return 0;
  for (Words rest = members_of(code); !rest.empty();) {
    vm.poll();
    size_t size = member_size(rest);
    if (size == 0 || size > rest.size() || !is_valid_member(rest)) return 0;
    rest = rest.from(size);
  }
  return size_t{code[1]} + 1;
}

bool set_has(Vm& vm, Words set, char32_t c) {
  bool if_found = true;
  for (Words rest = members_of(set); !rest.empty(); rest = rest.from(member_size(rest))) {
    vm.poll();
    if (Opcode{rest[0]} == Opcode::Negate) if_found = !if_found;
    if (member_has(rest, c)) return if_found;
  }
  return !if_found;
}

bool is_either_case_of(char32_t c, char32_t wanted) {
  return unicode::ascii_lower(c) == wanted || unicode::ascii_upper(c) == wanted;
}

bool may_match_wide(Vm& vm, Words unit) {
  if (Opcode{unit[0]} == Opcode::Literal) return unit[1] >= CharSet::kMapped;
  if (Opcode{unit[0]} != Opcode::In) return true;
  for (Words rest = members_of(unit); !rest.empty(); rest = rest.from(member_size(rest))) {
    vm.poll();
    Opcode opcode{rest[0]};
    bool is_mapped = opcode == Opcode::Charset ||
                     (opcode == Opcode::Literal && rest[1] < CharSet::kMapped) ||
                     (opcode == Opcode::Range && rest[2] < CharSet::kMapped);
    if (!is_mapped) return true;
  }
  return false;
}

}  // namespace

size_t measure_unit(Vm& vm, Words code) {
  if (code.empty()) return 0;
  switch (Opcode{code[0]}) {
    case Opcode::Any:
    case Opcode::AnyAll:
      return 1;
    case Opcode::Category:
      return code.size() >= 2 && is_valid_member(code) ? 2 : 0;
    case Opcode::Literal:
    case Opcode::LiteralIgnore:
    case Opcode::LiteralLocaleIgnore:
    case Opcode::LiteralUnicodeIgnore:
    case Opcode::NotLiteral:
    case Opcode::NotLiteralIgnore:
    case Opcode::NotLiteralLocaleIgnore:
    case Opcode::NotLiteralUnicodeIgnore:
      return code.size() >= 2 ? 2 : 0;
    case Opcode::In:
    case Opcode::InIgnore:
    case Opcode::InLocaleIgnore:
    case Opcode::InUnicodeIgnore:
      return measure_set(vm, code);
    default:
      return 0;
  }
}

bool unit_matches(Vm& vm, Words unit, char32_t c) {
  switch (Opcode{unit[0]}) {
    case Opcode::Any:
      return c != '\n';
    case Opcode::AnyAll:
      return true;
    case Opcode::Category:
      return in_category(unit[1], c);
    case Opcode::Literal:
      return c == unit[1];
    case Opcode::LiteralIgnore:
      return unicode::ascii_lower(c) == unit[1];
    case Opcode::LiteralLocaleIgnore:
      return is_either_case_of(c, unit[1]);
    case Opcode::LiteralUnicodeIgnore:
      return unicode::simple_lower(c) == unit[1];
    case Opcode::NotLiteral:
      return c != unit[1];
    case Opcode::NotLiteralIgnore:
      return unicode::ascii_lower(c) != unit[1];
    case Opcode::NotLiteralLocaleIgnore:
      return !is_either_case_of(c, unit[1]);
    case Opcode::NotLiteralUnicodeIgnore:
      return unicode::simple_lower(c) != unit[1];
    case Opcode::In:
      return set_has(vm, unit, c);
    case Opcode::InIgnore:
      return set_has(vm, unit, unicode::ascii_lower(c));
    case Opcode::InLocaleIgnore:
      return set_has(vm, unit, unicode::ascii_lower(c)) ||
             set_has(vm, unit, unicode::ascii_upper(c));
    case Opcode::InUnicodeIgnore:
      return set_has(vm, unit, unicode::simple_lower(c));
    default:
      return false;
  }
}

void CharSet::add(char32_t c) {
  if (c < kMapped) {
    bits[c / 64] |= uint64_t{1} << (c % 64);
  } else {
    has_wide = true;
  }
}

void CharSet::add(const CharSet& other) {
  for (size_t i = 0; i < kMapped / 64; ++i) bits[i] |= other.bits[i];
  has_wide = has_wide || other.has_wide;
}

bool CharSet::shares_mapped(const CharSet& other) const {
  uint64_t shared = 0;
  for (size_t i = 0; i < kMapped / 64; ++i) shared |= bits[i] & other.bits[i];
  return shared != 0;
}

int CharSet::sole_mapped(bool present) const {
  int sole = -1;
  for (int i = 0; i < static_cast<int>(kMapped / 64); ++i) {
    uint64_t word = present ? bits[i] : ~bits[i];
    if (word == 0) continue;
    if (sole >= 0 || (word & (word - 1)) != 0) return -1;
    sole = i * 64 + __builtin_ctzll(word);
  }
  return sole;
}

CharSet CharSet::of_unit(Vm& vm, Words unit) {
  CharSet set{.bits = {}, .has_wide = may_match_wide(vm, unit)};
  for (char32_t c = 0; c < kMapped; ++c) {
    if (unit_matches(vm, unit, c)) set.add(c);
  }
  return set;
}

}  // namespace stockade::py::sre
