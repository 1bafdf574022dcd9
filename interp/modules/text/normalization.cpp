#include "interp/modules/text/normalization.h"

#include <unictype.h>
#include <uninorm.h>

#include <algorithm>
#include <numeric>

#include "interp/modules/text/unicode_tables.h"
#include "interp/objects/text/chars.h"

namespace stockade::py::unicode {
namespace {

constexpr size_t kShortRun = 32;

// It recurses only as deep as the database's decompositions nest.
void decompose(Vm& vm, char32_t c, NormalForm form, Vector<char32_t>& out) {
  ucs4_t parts[UC_DECOMPOSITION_MAX_LENGTH];
  int tag = 0;
  int count = -1;
  if (c > kAsciiCeiling && (!form.version_3_2 || is_assigned_in_3_2(c))) {
    count = form.compatibility ? uc_decomposition(c, &tag, parts)
                               : uc_canonical_decomposition(c, parts);
  }
  if (count < 0) return out.push(vm, c);
  for (int i = 0; i < count; ++i) decompose(vm, parts[i], form, out);
}

// Sorts by combining class, stably.
void sort_marks(Vm& vm, Span<char32_t> marks) {
  if (marks.size() <= kShortRun) {
    for (char32_t* mark = marks.begin(); mark != marks.end(); ++mark) {
      std::rotate(std::ranges::upper_bound(marks.begin(), mark, uc_combining_class(*mark), {},
                                           uc_combining_class),
                  mark, mark + 1);
    }
    return;
  }
  size_t places[UINT8_MAX + 1] = {};
  for (size_t i = 0; i < marks.size(); vm.poll_at(i++)) ++places[uc_combining_class(marks[i])];
  std::exclusive_scan(places, places + UINT8_MAX + 1, places, size_t{0});
  Span<char32_t> sorted = allocate_array<char32_t>(vm, marks.size());
  for (size_t i = 0; i < marks.size(); vm.poll_at(i++))
    sorted[places[uc_combining_class(marks[i])]++] = marks[i];
  copy_bytes(vm, marks.data(), sorted.data(), marks.size() * sizeof(char32_t));
}

void reorder(Vm& vm, Span<char32_t> text) {
  size_t start = 0;
  for (size_t at = 0; at <= text.size(); vm.poll_at(at++)) {
    if (at < text.size() && uc_combining_class(text[at]) != 0) continue;
    if (at - start > 1) sort_marks(vm, text.window(start, at - start));
    start = at + 1;
  }
}

// Works in place, and gives what is left.
Span<char32_t> compose(Vm& vm, Span<char32_t> text, NormalForm form) {
  size_t size = 0;
  char32_t* starter = nullptr;
  int blocking_class = -1;  // of the last character that was kept after the starter
  for (size_t at = 0; at < text.size(); vm.poll_at(at++)) {
    char32_t c = text[at];
    int combining_class = uc_combining_class(c);
    if (starter != nullptr && blocking_class < combining_class) {
      char32_t joined = uc_composition(*starter, c);
      if (joined != 0 && (!form.version_3_2 || is_assigned_in_3_2(joined))) {
        *starter = joined;
        continue;
      }
    }
    if (combining_class == 0) starter = &text[size];
    blocking_class = combining_class == 0 ? -1 : combining_class;
    text[size++] = c;
  }
  return text.first(size);
}

}  // namespace

Str* normalize(Vm& vm, Str& text, NormalForm form) {
  if (text.is_ascii()) return &text;
  Vector<char32_t> parts;
  parts.reserve(vm, text.length());
  for (size_t i = 0; i < text.length(); ++i) {
    decompose(vm, text.at(i), form, parts);
    vm.poll();
  }
  reorder(vm, parts.view());
  Chars result(form.composed ? compose(vm, parts.view(), form) : parts.view());
  return equal_chars(vm, result, text) ? &text : make_str(vm, result);
}

}  // namespace stockade::py::unicode
