// Pattern.sub(), Pattern.subn() and Match.expand().
#include "interp/modules/sre/objects.h"
#include "interp/objects/text/search.h"
#include "interp/objects/text/str_builder.h"

namespace stockade::py::sre {
namespace {

// Joins pieces of a subject and replacements of the same sort. Bytes are built as Latin-1.
class Output {
 public:
  Output(Vm& vm, const Subject& subject) : vm_(vm), subject_(subject), text_(vm) {}

  void add_part(Extent extent) {
    if (extent.start == extent.end) return;
    text_.add_chars(subject_.chars.slice(extent.start, extent.end));
    ++pieces_;
  }

  Status add(Value piece) {
    if (subject_.is_bytes ? !has_buffer(piece) : !is<Str>(piece)) {
      return raise(vm_, exc::TypeError, "sequence item {}: expected {}, {} found", pieces_,
                   subject_.is_bytes ? "a bytes-like object" : "str instance", type_of(piece));
    }
    text_.add_chars(TRY(Subject::of(vm_, piece)).chars);
    ++pieces_;
    return {};
  }

  template <class FindGroup>
  Status expand(Values pieces, FindGroup find_group) {
    for (Value piece : pieces) {
      vm_.poll();
      if (piece.is_small()) {
        add_part(find_group(static_cast<size_t>(piece.as_small())));
      } else {
        TRY(add(piece));
      }
    }
    return {};
  }

  Value finish() {
    return subject_.is_bytes ? Value(Bytes::of(vm_, text_.chars().bytes())) : text_.finish();
  }

 private:
  Vm& vm_;
  const Subject& subject_;
  StrBuilder text_;
  size_t pieces_ = 0;
};

bool is_below(Value number, size_t limit) {
  return number.is_small() && static_cast<size_t>(number.as_small()) < limit;
}

// `re` gives a list of (index, group) pairs, and a list of texts with None at those indices.
Result<Tuple*> parse_template(Vm& vm, Pattern& pattern, Value source) {
  auto invalid = [&] { return raise(vm, exc::TypeError, "invalid template"); };
  // _subx() fills the cache from the depth of stack that the warnings of `re` count on.
  TRY(call(vm, TRY(import_from(vm, "re"_s, "_subx"_s)), {pattern, source}));
  Value parser = TRY(import_from(vm, "re"_s, "_compile_repl"_s));
  Tuple* parsed = TRY(to_tuple(vm, TRY(call(vm, parser, {source, pattern}))));
  if (parsed->size() != 2) return invalid();
  Tuple* pieces = Tuple::of(vm, TRY(to_tuple(vm, parsed->at(1)))->items());
  Iteration references = TRY(iterate(vm, parsed->at(0)));
  while (Value reference = TRY(references.next(vm))) {
    Values pair = TRY(to_tuple(vm, reference))->items();
    if (pair.size() != 2 || !is_below(pair[0], pieces->size())) return invalid();
    pieces->at(static_cast<size_t>(pair[0].as_small())) = pair[1];
  }
  for (Value piece : pieces->items()) {
    vm.poll();
    if (piece.is_small() && !is_below(piece, size_t{pattern.program.group_count} + 1))
      return invalid();
  }
  return pieces;
}

// `source` must outlive the result.
Result<Values> template_pieces(Vm& vm, Pattern& pattern, const Value& source) {
  if (source == pattern.template_source) return Values(pattern.template_pieces->items());
  if (is<Str>(source) || has_buffer(source)) {
    if (find_char(vm, TRY(Subject::of(vm, source)).chars, '\\') == kNotFound)
      return Values(&source, 1);
  }
  Tuple* pieces = TRY(parse_template(vm, pattern, source));
  if (is_exact<Str>(source) || is_exact<Bytes>(source)) {
    pattern.template_source = source;
    pattern.template_pieces = pieces;
  }
  return Values(pieces->items());
}

struct Substitution {
  Value text;
  int64_t count;
};

Result<Substitution> substitute(Vm& vm, Pattern& pattern, Value replacement, Value string,
                                int64_t most) {
  bool calls = is_callable(replacement);
  Values pieces = calls ? Values() : TRY(template_pieces(vm, pattern, replacement));
  Subject subject = TRY(pattern.subject(vm, string));
  Extent all{0, subject.chars.length};
  Matcher matcher(vm, pattern.program, subject.chars);
  Output output(vm, subject);
  Cursor cursor{0};
  size_t copied = 0;
  int64_t count = 0;
  for (; (most == 0 || count < most) && matcher.find(Goal::Search, cursor); ++count) {
    output.add_part({copied, matcher.group(0).start});
    copied = cursor.position;
    if (calls) {
      Value piece = TRY(call(vm, replacement, {Match::of(vm, pattern, string, all, matcher)}));
      if (!piece.is_none()) TRY(output.add(piece));
    } else {
      TRY(output.expand(pieces, [&](size_t number) { return matcher.group(number); }));
    }
  }
  if (count == 0) return Substitution{subject.slice(vm, all), 0};
  output.add_part({copied, all.end});
  return Substitution{output.finish(), count};
}

}  // namespace

Result<Value> pattern_sub(Vm& vm, Pattern& self, Value replacement, Value string,
                          Optional<int64_t> most) {
  return TRY(substitute(vm, self, replacement, string, most.value)).text;
}

Result<Tuple*> pattern_subn(Vm& vm, Pattern& self, Value replacement, Value string,
                            Optional<int64_t> most) {
  Substitution done = TRY(substitute(vm, self, replacement, string, most.value));
  return Tuple::of(vm, {done.text, Value::small(done.count)});
}

Result<Value> match_expand(Vm& vm, Match& self, Value replacement) {
  // A buffer may have changed since it was matched, and may be unhashable as a template.
  if (!is<Str>(self.string) || !is_exact<Str>(replacement))
    return call(vm, TRY(import_from(vm, "re"_s, "_expand"_s)), {self.pattern, self, replacement});
  Values pieces = TRY(template_pieces(vm, *self.pattern, replacement));
  Subject subject = TRY(Subject::of(vm, self.string));
  Output output(vm, subject);
  TRY(output.expand(pieces, [&](size_t number) { return self.groups()[number]; }));
  return output.finish();
}

}  // namespace stockade::py::sre
