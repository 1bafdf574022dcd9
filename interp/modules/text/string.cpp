// The `_string` module: str.format's parser, for string.Formatter.
#include "interp/objects/module.h"
#include "interp/objects/text/field_parser.h"

namespace stockade::py {
namespace {

struct Cursor : Object {
  Str* text;
  size_t at;
};
struct PatternIterator : Cursor {
  static Type klass;
};
struct NameIterator : Cursor {
  static Type klass;
};

template <class T>
Result<T*> cursor_over(Vm& vm, Value text) {
  if (!is<Str>(text)) return raise(vm, exc::TypeError, "expected str, got {}", type_of(text));
  T* cursor = make<T>(vm);
  cursor->text = as<Str>(text);
  return cursor;
}

Result<Value> next_piece(Vm& vm, PatternIterator& self) {
  if (self.at == self.text->length()) return Value();
  PatternPiece piece;
  TRY(read_pattern_piece(vm, *self.text, self.at, piece));
  Str* literal = make_str(vm, piece.literal);
  if (!piece.has_field) return Tuple::of(vm, {literal, kNone, kNone, kNone});
  return Tuple::of(vm, {literal, make_str(vm, piece.name), make_str(vm, piece.spec),
                        piece.conversion != 0 ? Str::from_char(vm, piece.conversion) : kNone});
}

Result<Value> next_name_part(Vm& vm, NameIterator& self) {
  if (self.at == self.text->length()) return Value();
  NamePart part = TRY(read_later_name_part(vm, *self.text, self.at));
  return Tuple::of(vm, {Value::boolean(part.is_attribute), part.key(vm)});
}

Result<Tuple*> split_field_name(Vm& vm, Value name) {
  NameIterator* rest = TRY(cursor_over<NameIterator>(vm, name));
  NamePart first = TRY(read_first_name_part(vm, *rest->text));
  rest->at = first.text.length;
  return Tuple::of(vm, {first.key(vm), rest});
}

Type PatternIterator::klass{{
    .name = "formatteriterator",
    .layout = layout_of<PatternIterator>(),
    .next = next_of<PatternIterator, next_piece>,
}};
Type NameIterator::klass{{
    .name = "fieldnameiterator",
    .layout = layout_of<NameIterator>(),
    .next = next_of<NameIterator, next_name_part>,
}};

constexpr Member kFunctions[] = {
    function<cursor_over<PatternIterator>>("formatter_parser"),
    function<split_field_name>("formatter_field_name_split"),
};
const NativeModule kModule("_string", kFunctions);

}  // namespace
}  // namespace stockade::py
