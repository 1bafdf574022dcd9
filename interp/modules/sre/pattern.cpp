// re.Pattern, and the _sre module that makes them.
#include "interp/modules/sre/objects.h"
#include "interp/objects/classes/mapping_proxy.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/numbers/arithmetic.h"
#include "interp/objects/numbers/int_text.h"
#include "interp/objects/text/str_builder.h"

namespace stockade::py::sre {
namespace {

template <Goal kGoal>
Result<Value> pattern_find(Vm& vm, Pattern& self, Value string, Optional<int64_t> pos,
                           Optional<int64_t> endpos) {
  Subject subject = TRY(self.subject(vm, string));
  Extent window = window_in(subject, pos, endpos);
  Matcher matcher(vm, self.program, subject.chars.slice(0, window.end));
  Cursor cursor{window.start};
  if (!matcher.find(kGoal, cursor)) return kNone;
  return Match::of(vm, self, string, window, matcher);
}

Result<List*> pattern_findall(Vm& vm, Pattern& self, Value string, Optional<int64_t> pos,
                              Optional<int64_t> endpos) {
  Subject subject = TRY(self.subject(vm, string));
  Extent window = window_in(subject, pos, endpos);
  Matcher matcher(vm, self.program, subject.chars.slice(0, window.end));
  auto text_of = [&](size_t group) {
    Extent extent = matcher.group(group);
    return subject.slice(vm, extent.is_set() ? extent : Extent{0, 0});
  };
  size_t groups = self.program.group_count;
  auto* found = make<List>(vm);
  for (Cursor cursor{window.start}; matcher.find(Goal::Search, cursor);) {
    if (groups <= 1) {
      found->append(vm, text_of(groups));
      continue;
    }
    Tuple* texts = Tuple::blank(vm, groups);
    for (size_t i = 0; i < groups; ++i) {
      vm.poll();
      texts->at(i) = text_of(i + 1);
    }
    found->append(vm, texts);
  }
  return found;
}

Result<List*> pattern_split(Vm& vm, Pattern& self, Value string, Optional<int64_t> most) {
  Subject subject = TRY(self.subject(vm, string));
  Matcher matcher(vm, self.program, subject.chars);
  auto* parts = make<List>(vm);
  Cursor cursor{0};
  size_t taken = 0;
  for (int64_t count = 0;
       (most.value == 0 || count < most.value) && matcher.find(Goal::Search, cursor); ++count) {
    parts->append(vm, subject.slice(vm, {taken, matcher.group(0).start}));
    taken = cursor.position;
    for (size_t group = 1; group <= self.program.group_count; ++group) {
      vm.poll();
      parts->append(vm, subject.slice_or(vm, matcher.group(group), kNone));
    }
  }
  parts->append(vm, subject.slice(vm, {taken, subject.chars.length}));
  return parts;
}

Result<Str*> pattern_repr(Vm& vm, Pattern& self) {
  constexpr size_t kLongest = 200;
  constexpr const char* kNames[] = {"TEMPLATE", "IGNORECASE", "LOCALE", "MULTILINE", "DOTALL",
                                    "UNICODE",  "VERBOSE",    "DEBUG",  "ASCII"};
  constexpr uint32_t kLocale = 4;
  constexpr uint32_t kUnicode = 32;
  constexpr uint32_t kAscii = 256;
  auto options = static_cast<uint32_t>(self.options);
  if (is<Str>(self.source) && (options & (kLocale | kAscii)) == 0) options &= ~kUnicode;

  Str* source = TRY(repr(vm, self.source));
  StrBuilder text(vm);
  text.add("re.compile(");
  text.add(source, 0, source->length() < kLongest ? source->length() : kLongest);
  const char* separator = ", ";
  for (uint32_t bit = 1; const char* name : kNames) {
    if ((options & bit) != 0) {
      text.add(message(vm, "{}re.{}", separator, name));
      separator = "|";
    }
    options &= ~bit;
    bit <<= 1;
  }
  if (options != 0) {
    DigitBuffer digits;
    text.add(message(vm, "{}0x{}", separator,
                     TRY(int_digits(vm, Value::small(options), 16, false, digits))));
  }
  text.add(')');
  return text.finish();
}

std::string_view code_bytes(const Pattern& pattern) {
  Words code = pattern.program.code;
  return {reinterpret_cast<const char*>(code.data()), code.size() * sizeof(uint32_t)};
}

Result<int64_t> pattern_hash(Vm& vm, Pattern& self) {
  return TRY(hash(vm, self.source)) ^ hash_bytes(vm, code_bytes(self)) ^ self.options;
}

template <bool kEqual>
Result<Value> pattern_compare(Vm& vm, Pattern& self, Value value) {
  Pattern* other = try_as<Pattern>(value);
  if (other == nullptr) return kNotImplemented;
  bool same = other == &self ||
              (self.options == other->options && is<Str>(self.source) == is<Str>(other->source) &&
               equal_chars(vm, bytes_in(code_bytes(self)), bytes_in(code_bytes(*other))) &&
               TRY(equal(vm, self.source, other->source)));
  return Value::boolean(same == kEqual);
}

Value pattern_groupindex(Vm& vm, Pattern& self) {
  if (self.group_numbers->size() == 0) return make<Dict>(vm);
  return MappingProxy::of(vm, self.group_numbers);
}

uint32_t pattern_groups(Vm&, Pattern& self) { return self.program.group_count; }

constexpr const char* kWindow = "string, pos, endpos";
constexpr Member kMembers[] = {
    method<pattern_find<Goal::Match>>("match", kWindow),
    method<pattern_find<Goal::FullMatch>>("fullmatch", kWindow),
    method<pattern_find<Goal::Search>>("search", kWindow),
    method<pattern_findall>("findall", kWindow),
    method<pattern_finditer>("finditer", kWindow),
    method<pattern_scanner>("scanner", kWindow),
    method<pattern_split>("split", "string, maxsplit"),
    method<pattern_sub>("sub", "repl, string, count"),
    method<pattern_subn>("subn", "repl, string, count"),
    method<pattern_repr>("__repr__"),
    method<pattern_hash>("__hash__"),
    method<pattern_compare<true>>("__eq__"),
    method<pattern_compare<false>>("__ne__"),
    method<itself<Pattern>>("__copy__"),
    method<itself<Pattern, Value>>("__deepcopy__"),
    property<pattern_groupindex>("groupindex"),
    property<pattern_groups>("groups"),
    field<&Pattern::source>("pattern"),
    field<&Pattern::options>("flags"),
};

Result<Words> to_words(Vm& vm, List& code) {
  Span<uint32_t> words = allocate_array<uint32_t>(vm, code.size());
  for (size_t i = 0; i < words.size(); ++i) {
    vm.poll_at(i);
    uint64_t word = 0;
    if (!is_int(code.items[i])) return raise(vm, exc::TypeError, "an integer is required");
    if (!int_to_uint64(code.items[i], word) || word > UINT32_MAX)
      return raise(vm, exc::OverflowError, "regular expression code size limit exceeded");
    words[i] = static_cast<uint32_t>(word);
  }
  return Words(words);
}

Result<Pattern*> compile(Vm& vm, Value source, int options, List& code, int64_t groups,
                         Dict& group_numbers, Tuple& group_names) {
  Words words = TRY(to_words(vm, code));
  if (!source.is_none()) TRY(Subject::of(vm, source));
  if (groups < 0 || groups > kMostGroups) return raise(vm, exc::RuntimeError, "invalid SRE code");
  auto* pattern = make<Pattern>(vm);
  pattern->source = source;
  pattern->options = options;
  pattern->group_numbers = &group_numbers;
  pattern->group_names = &group_names;
  TRY(translate(vm, words, static_cast<uint32_t>(groups), pattern->program));
  optimize(vm, pattern->program);
  return pattern;
}

bool has_other_case(char32_t c) {
  return unicode::simple_lower(c) != c || unicode::simple_upper(c) != c;
}

template <auto kFunction>
auto of_character(Vm&, int code) {
  return kFunction(static_cast<char32_t>(code));
}

size_t code_size(Vm&) { return sizeof(uint32_t); }

constexpr Member kFunctions[] = {
    function<compile>("compile", "pattern, flags, code, groups, groupindex, indexgroup"),
    function<code_size>("getcodesize"),
    function<of_character<unicode::is_ascii_alpha>>("ascii_iscased"),
    function<of_character<has_other_case>>("unicode_iscased"),
    function<of_character<unicode::ascii_lower>>("ascii_tolower"),
    function<of_character<unicode::simple_lower>>("unicode_tolower"),
};

Status initialize(Vm& vm, Module& module) {
  module.add(vm, "MAGIC", Value::small(kMagic));
  module.add(vm, "CODESIZE", Value::small(sizeof(uint32_t)));
  module.add(vm, "MAXREPEAT", Value::small(kUnbounded));
  module.add(vm, "MAXGROUPS", Value::small(kMostGroups));
  return {};
}

const NativeModule kModule{"_sre", kFunctions, initialize};

}  // namespace

Type Pattern::klass{{
    .name = "re.Pattern",
    .layout = layout_of<Pattern>(),
    .flags = kWeakReferable | kGeneric,
    .members = kMembers,
    .doc = "A compiled regular expression.",
}};

Result<Subject> Pattern::subject(Vm& vm, Value object) const {
  Subject subject = TRY(Subject::of(vm, object));
  if (subject.is_bytes == is<Str>(source) && !source.is_none()) [[unlikely]] {
    return raise(vm, exc::TypeError,
                 subject.is_bytes ? "cannot use a string pattern on a bytes-like object"
                                  : "cannot use a bytes pattern on a string-like object");
  }
  return subject;
}

Extent window_in(const Subject& subject, Optional<int64_t> pos, Optional<int64_t> endpos) {
  auto clamp = [length = subject.chars.length](int64_t at) -> size_t {
    if (at < 0) return 0;
    return static_cast<size_t>(at) < length ? static_cast<size_t>(at) : length;
  };
  return {clamp(pos.value), clamp(endpos.value_or(INT64_MAX))};
}

}  // namespace stockade::py::sre
