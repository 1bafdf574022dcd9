// re.Match
#include "interp/modules/sre/objects.h"
#include "interp/objects/containers/dict.h"

namespace stockade::py::sre {
namespace {

Result<Extent> find_group(Vm& vm, Match& self, Value name) {
  Value number = name;
  if (!name.is_small()) {
    Dict& numbers = *self.pattern->group_numbers;
    if (has_index(name)) {
      number = TRY(index(vm, name));
    } else {
      number = numbers.size() != 0 ? TRY(numbers.get(vm, name)) : kNone;
    }
  }
  if (!number.is_small() || static_cast<size_t>(number.as_small()) >= self.count)
    return raise(vm, exc::IndexError, "no such group");
  return self.groups()[static_cast<size_t>(number.as_small())];
}

Result<Value> group_or(Vm& vm, Match& self, Value name, Value if_unset) {
  Extent extent = TRY(find_group(vm, self, name));
  return TRY(Subject::of(vm, self.string)).slice_or(vm, extent, if_unset);
}

Result<Value> match_item(Vm& vm, Match& self, Value name) {
  return group_or(vm, self, name, kNone);
}

Result<Value> match_group(Vm& vm, Match& self, Values names) {
  if (names.size() <= 1) return match_item(vm, self, names.empty() ? Value::small(0) : names[0]);
  Tuple* texts = Tuple::of(vm, names);
  for (Value& item : texts->items()) {
    vm.poll();
    item = TRY(match_item(vm, self, item));
  }
  return texts;
}

Result<Tuple*> match_groups(Vm& vm, Match& self, Optional<Value> if_unset) {
  Subject subject = TRY(Subject::of(vm, self.string));
  Tuple* texts = Tuple::blank(vm, self.count - 1);
  for (size_t i = 1; i < self.count; ++i) {
    vm.poll();
    texts->at(i - 1) = subject.slice_or(vm, self.groups()[i], if_unset.value_or(kNone));
  }
  return texts;
}

Result<Dict*> match_groupdict(Vm& vm, Match& self, Optional<Value> if_unset) {
  auto* texts = make<Dict>(vm);
  for (size_t at = 0; const DictEntry* next = self.pattern->group_numbers->next(at);) {
    vm.poll();
    DictEntry entry = *next;
    Value text = TRY(group_or(vm, self, entry.value, if_unset.value_or(kNone)));
    TRY(texts->set(vm, entry.key, entry.hash, text));
  }
  return texts;
}

// kUnset becomes -1.
Value position(size_t at) { return Value::small(static_cast<int64_t>(at)); }
Tuple* span_of(Vm& vm, Extent extent) {
  return Tuple::of(vm, {position(extent.start), position(extent.end)});
}

template <size_t Extent::* kEdge>
Result<Value> match_edge(Vm& vm, Match& self, Optional<Value> name) {
  return position(TRY(find_group(vm, self, name.value_or(Value::small(0)))).*kEdge);
}

Result<Tuple*> match_span(Vm& vm, Match& self, Optional<Value> name) {
  return span_of(vm, TRY(find_group(vm, self, name.value_or(Value::small(0)))));
}

Tuple* match_regs(Vm& vm, Match& self) {
  Tuple* spans = Tuple::blank(vm, self.count);
  for (size_t i = 0; i < self.count; ++i) {
    vm.poll();
    spans->at(i) = span_of(vm, self.groups()[i]);
  }
  return spans;
}

Value match_lastindex(Vm&, Match& self) {
  return self.last_closed_group != 0 ? position(self.last_closed_group) : kNone;
}

Value match_lastgroup(Vm&, Match& self) {
  Values names = self.pattern->group_names->items();
  size_t last = self.last_closed_group;
  return last != 0 && last < names.size() ? names[last] : kNone;
}

Result<Str*> match_repr(Vm& vm, Match& self) {
  constexpr size_t kLongest = 50;
  Str* text = TRY(repr(vm, TRY(match_group(vm, self, {}))));
  if (text->length() > kLongest) text = text->substring(vm, 0, kLongest);
  Extent whole = self.groups()[0];
  return message(vm, "<re.Match object; span=({}, {}), match={}>", whole.start, whole.end, text);
}

constexpr Member kMembers[] = {
    method<match_group>("group"),
    method<match_item>("__getitem__"),
    method<match_groups>("groups", "default"),
    method<match_groupdict>("groupdict", "default"),
    method<match_edge<&Extent::start>>("start"),
    method<match_edge<&Extent::end>>("end"),
    method<match_span>("span"),
    method<match_expand>("expand", "template"),
    method<match_repr>("__repr__"),
    method<itself<Match>>("__copy__"),
    method<itself<Match, Value>>("__deepcopy__"),
    property<match_regs>("regs"),
    property<match_lastindex>("lastindex"),
    property<match_lastgroup>("lastgroup"),
    field<&Match::pattern>("re"),
    field<&Match::string>("string"),
    field<&Match::pos>("pos"),
    field<&Match::endpos>("endpos"),
};

}  // namespace

Type Match::klass{{
    .name = "re.Match",
    .layout = layout_of<Match>(),
    .flags = kVariableSize | kGeneric,
    .members = kMembers,
    .doc = "Where a regular expression and each of its groups matched. It is always true.",
}};

Match* Match::of(Vm& vm, Pattern& pattern, Value string, Extent window, const Matcher& matcher) {
  uint32_t count = pattern.program.group_count + 1;
  auto* match = make<Match>(vm, count * sizeof(Extent));
  match->count = count;
  match->pattern = &pattern;
  match->string = string;
  match->pos = window.start;
  match->endpos = window.end;
  match->last_closed_group = matcher.last_closed_group();
  for (size_t i = 0; i < count; ++i) {
    vm.poll_at(i);
    match->groups()[i] = matcher.group(i);
  }
  return match;
}

Result<Subject> Subject::of_buffer(Vm& vm, Value object) {
  if (!has_buffer(object))
    return raise(vm, exc::TypeError, "expected string or bytes-like object, got '{}'",
                 type_of(object));
  return Subject{object, ByteView(TRY(get_buffer(vm, object)).bytes), true};
}

Value Subject::slice(Vm& vm, Extent extent) const {
  if (!is_bytes) return as<Str>(object)->substring(vm, extent.start, extent.end);
  size_t end = extent.end < chars.length ? extent.end : chars.length;
  if (extent.start == 0 && end == chars.length && is_exact<Bytes>(object)) return object;
  return Bytes::of(vm, chars.slice(extent.start < end ? extent.start : end, end).bytes());
}

}  // namespace stockade::py::sre
