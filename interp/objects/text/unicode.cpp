#include "interp/objects/text/unicode.h"

#include <unicase.h>
#include <unictype.h>

#include <algorithm>
#include <iterator>

#include "base/check.h"

namespace stockade::py::unicode {
namespace {

struct Numeral {
  char32_t character;
  int64_t value;
};

// What libunistring lacks: the numerals of the Unihan database, and two that overflow its int.
constexpr Numeral kFurtherNumerals[] = {{0x3405, 5},
                                        {0x3483, 2},
                                        {0x382A, 5},
                                        {0x3B4D, 7},
                                        {0x4E00, 1},
                                        {0x4E03, 7},
                                        {0x4E07, 10000},
                                        {0x4E09, 3},
                                        {0x4E5D, 9},
                                        {0x4E8C, 2},
                                        {0x4E94, 5},
                                        {0x4E96, 4},
                                        {0x4EBF, 100000000},
                                        {0x4EC0, 10},
                                        {0x4EDF, 1000},
                                        {0x4EE8, 3},
                                        {0x4F0D, 5},
                                        {0x4F70, 100},
                                        {0x5104, 100000000},
                                        {0x5146, 1000000000000},
                                        {0x5169, 2},
                                        {0x516B, 8},
                                        {0x516D, 6},
                                        {0x5341, 10},
                                        {0x5343, 1000},
                                        {0x5344, 20},
                                        {0x5345, 30},
                                        {0x534C, 40},
                                        {0x53C1, 3},
                                        {0x53C2, 3},
                                        {0x53C3, 3},
                                        {0x53C4, 3},
                                        {0x56DB, 4},
                                        {0x58F1, 1},
                                        {0x58F9, 1},
                                        {0x5E7A, 1},
                                        {0x5EFE, 9},
                                        {0x5EFF, 20},
                                        {0x5F0C, 1},
                                        {0x5F0D, 2},
                                        {0x5F0E, 3},
                                        {0x5F10, 2},
                                        {0x62FE, 10},
                                        {0x634C, 8},
                                        {0x67D2, 7},
                                        {0x6F06, 7},
                                        {0x7396, 9},
                                        {0x767E, 100},
                                        {0x8086, 4},
                                        {0x842C, 10000},
                                        {0x8CAE, 2},
                                        {0x8CB3, 2},
                                        {0x8D30, 2},
                                        {0x9621, 1000},
                                        {0x9646, 6},
                                        {0x964C, 100},
                                        {0x9678, 6},
                                        {0x96F6, 0},
                                        {0x16B60, 10000000000},
                                        {0x16B61, 1000000000000},
                                        {0x20001, 7},
                                        {0x20064, 4},
                                        {0x200E2, 4},
                                        {0x20121, 5},
                                        {0x2092A, 1},
                                        {0x20983, 30},
                                        {0x2098C, 40},
                                        {0x2099C, 40},
                                        {0x20AEA, 6},
                                        {0x20AFD, 3},
                                        {0x20B19, 3},
                                        {0x22390, 2},
                                        {0x22998, 3},
                                        {0x23B1B, 3},
                                        {0x2626D, 4}};

bool is_in(char32_t c, uint32_t categories) {
  return uc_is_general_category_withtable(c, categories);
}

// Whether a full mapping may differ from the simple one.
constexpr bool may_expand(char32_t c) {
  return c == 0xDF || c == 0x130 || c == 0x149 || c == 0x1F0 || c == 0x390 || c == 0x3B0 ||
         c == 0x587 || (c >= 0x1E96 && c <= 0x1FFC) || (c >= 0xFB00 && c <= 0xFB17);
}

// libunistring allocates only if the result does not fit the buffer.
CaseMapping map_fully(char32_t c, decltype(u32_toupper) map) {
  uint32_t input = c;
  uint32_t output[8];
  size_t count = std::size(output);
  CHECK(map(&input, 1, nullptr, nullptr, output, &count) == output && count <= 3);
  CaseMapping mapping{{}, count};
  std::copy_n(output, count, mapping.characters);
  return mapping;
}

// u32_totitle always allocates, so an expanding title case is derived from the upper case.
CaseMapping expanded_title(char32_t c) {
  constexpr char32_t kCapitalIota = 0x399;
  constexpr char32_t kIotaSubscript = 0x345;
  if (uc_totitle(c) != c || is_title(c)) return {{uc_totitle(c)}, 1};
  CaseMapping mapping = map_fully(c, u32_toupper);
  for (size_t i = 1; i < mapping.count; ++i) {
    char32_t& later = mapping.characters[i];
    if (later == kCapitalIota) {
      later = kIotaSubscript;
    } else if (is_upper(mapping.characters[0])) {
      later = uc_tolower(later);
    }
  }
  return mapping;
}

}  // namespace

namespace beyond_ascii {

bool is_space(char32_t c) { return c == 0x85 || is_in(c, UC_CATEGORY_MASK_Z); }
bool is_alpha(char32_t c) { return is_in(c, UC_CATEGORY_MASK_L); }
bool is_lower(char32_t c) { return uc_is_property_lowercase(c); }
bool is_upper(char32_t c) { return uc_is_property_uppercase(c); }
bool is_printable(char32_t c) { return !is_in(c, UC_CATEGORY_MASK_C | UC_CATEGORY_MASK_Z); }
int decimal_value(char32_t c) { return uc_decimal_value(c); }
int digit_value(char32_t c) { return uc_digit_value(c); }
char32_t simple_lower(char32_t c) { return map_case(c, Case::Lower).characters[0]; }
char32_t simple_upper(char32_t c) { return map_case(c, Case::Upper).characters[0]; }

}  // namespace beyond_ascii

bool is_title(char32_t c) { return c >= 0x80 && is_in(c, UC_CATEGORY_MASK_Lt); }
bool is_cased(char32_t c) { return c < 0x80 ? is_ascii_alpha(c) : uc_is_property_cased(c); }
bool is_case_ignorable(char32_t c) { return uc_is_property_case_ignorable(c); }
bool is_identifier_start(char32_t c) { return c == '_' || uc_is_property_xid_start(c); }
bool is_identifier_part(char32_t c) {
  return c < 0x80 ? is_ascii_alnum(c) || c == '_' : uc_is_property_xid_continue(c);
}

bool numeric_value(char32_t c, double& out) {
  const Numeral* numeral = std::ranges::lower_bound(kFurtherNumerals, c, {}, &Numeral::character);
  if (numeral != std::end(kFurtherNumerals) && numeral->character == c) {
    out = static_cast<double>(numeral->value);
    return true;
  }
  uc_fraction_t fraction = uc_numeric_value(c);
  if (fraction.denominator == 0) return false;
  out = static_cast<double>(fraction.numerator) / fraction.denominator;
  return true;
}

CaseMapping map_case(char32_t c, Case to) {
  if (c < 0x80)
    return {{to == Case::Upper || to == Case::Title ? ascii_upper(c) : ascii_lower(c)}, 1};
  if (is_surrogate(c)) return {{c}, 1};
  switch (to) {
    case Case::Lower:
      return may_expand(c) ? map_fully(c, u32_tolower) : CaseMapping{{uc_tolower(c)}, 1};
    case Case::Upper:
      return may_expand(c) ? map_fully(c, u32_toupper) : CaseMapping{{uc_toupper(c)}, 1};
    case Case::Title:
      return may_expand(c) ? expanded_title(c) : CaseMapping{{uc_totitle(c)}, 1};
    case Case::Fold:
      return map_fully(c, u32_casefold);
  }
  UNREACHABLE();
}

}  // namespace stockade::py::unicode
