// Finding matches one at a time: Pattern.scanner() and Pattern.finditer().
#include "interp/modules/sre/objects.h"

namespace stockade::py::sre {
namespace {

struct Scan : Object {
  Pattern* pattern;
  Value string;
  Value source;  // the string, or a view that stops it being resized; empty after the last match
  Extent window;
  Cursor cursor;
};
struct Scanner : Scan {
  static Type klass;
};
struct MatchIterator : Scan {
  static Type klass;
};

template <class T>
Result<Value> start_scan(Vm& vm, Pattern& pattern, Value string, Optional<int64_t> pos,
                         Optional<int64_t> endpos) {
  Subject subject = TRY(pattern.subject(vm, string));
  auto* scan = make<T>(vm);
  scan->pattern = &pattern;
  scan->string = string;
  scan->source =
      subject.is_bytes && !is<Bytes>(string) ? TRY(make_memory_view(vm, string)) : string;
  scan->window = window_in(subject, pos, endpos);
  scan->cursor = {scan->window.start};
  return scan;
}

// The empty Value if there is no match.
template <class T, Goal kGoal>
Result<Value> advance(Vm& vm, T& self) {
  if (!self.source) return Value();
  Chars text = TRY(Subject::of(vm, self.source)).chars;
  if (self.window.end < text.length) text = text.slice(0, self.window.end);
  Matcher matcher(vm, self.pattern->program, text);
  if (matcher.find(kGoal, self.cursor))
    return Match::of(vm, *self.pattern, self.string, self.window, matcher);
  self.source = {};
  return Value();
}

template <Goal kGoal>
Result<Value> scanner_find(Vm& vm, Scanner& self) {
  return TRY(advance<Scanner, kGoal>(vm, self)).value_or(kNone);
}

Pattern* scanner_pattern(Vm&, Scanner& self) { return self.pattern; }

constexpr Member kMembers[] = {
    method<scanner_find<Goal::Match>>("match"),
    method<scanner_find<Goal::Search>>("search"),
    property<scanner_pattern>("pattern"),
};

Type Scanner::klass{
    {.name = "_sre.SRE_Scanner", .layout = layout_of<Scanner>(), .members = kMembers}};

Type MatchIterator::klass{{
    .name = "callable_iterator",
    .layout = layout_of<MatchIterator>(),
    .next = next_of<MatchIterator, advance<MatchIterator, Goal::Search>>,
}};

}  // namespace

Result<Value> pattern_scanner(Vm& vm, Pattern& self, Value string, Optional<int64_t> pos,
                              Optional<int64_t> endpos) {
  return start_scan<Scanner>(vm, self, string, pos, endpos);
}

Result<Value> pattern_finditer(Vm& vm, Pattern& self, Value string, Optional<int64_t> pos,
                               Optional<int64_t> endpos) {
  return start_scan<MatchIterator>(vm, self, string, pos, endpos);
}

}  // namespace stockade::py::sre
