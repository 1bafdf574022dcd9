// The type `str`, and the methods that it does not share with bytes.
#include "interp/objects/text/codecs/codecs.h"
#include "interp/objects/text/methods/all.h"
#include "interp/objects/text/translate.h"

namespace stockade::py {
namespace text_methods {

template <>
Type Iterator<Str, true>::klass{iterator_spec<Iterator<Str, true>>("str_ascii_iterator")};
template <>
Type Iterator<Str>::klass{iterator_spec<Iterator<Str>>("str_iterator")};

}  // namespace text_methods
namespace {

using namespace text_methods;

Result<Str*> decode_argument(Vm& vm, Value source, Str* encoding, Str* errors) {
  if (is<Str>(source)) return raise(vm, exc::TypeError, "decoding str is not supported");
  if (!has_buffer(source)) {
    return raise(vm, exc::TypeError, "decoding to str: need a bytes-like object, {} found",
                 type_of(source));
  }
  return decode(vm, TRY(get_buffer(vm, source)).bytes, encoding, errors);
}

Result<Str*> str_new(Vm& vm, Type& cls, Optional<Value> source, Optional<Str*> encoding,
                     Optional<Str*> errors) {
  Str* text = &empty_str;
  if (source.given) {
    text = TRY(encoding.given || errors.given
                   ? decode_argument(vm, source.value, encoding.value, errors.value)
                   : str(vm, source.value));
  }
  return &cls == &Str::klass ? text : Str::over(vm, cls, *text);
}

Str* str_repr(Vm& vm, Str& self) {
  StrBuilder out(vm);
  add_quoted(out, TextSort::Str, self);
  return out.finish();
}

int64_t str_hash(Vm& vm, Str& self) { return self.hash(vm); }

template <CompareOp kOp>
Value str_compare(Vm& vm, Str& self, Value other) {
  Str* text = try_as<Str>(other);
  if (text == nullptr) return kNotImplemented;
  if (kOp == CompareOp::Eq || kOp == CompareOp::Ne)
    return Value::boolean(equal_chars(vm, self, *text) == (kOp == CompareOp::Eq));
  return Value::boolean(holds(kOp, self.compare(vm, *text), 0));
}

Value str_add(Vm& vm, Str& self, Value other) {
  return is<Str>(other) ? Str::concat(vm, self, *as<Str>(other)) : kNotImplemented;
}

Value str_iter(Vm& vm, Str& self) {
  return self.is_ascii() ? Iterator<Str, true>::over(vm, self) : Iterator<Str>::over(vm, self);
}

Tuple* str_new_arguments(Vm& vm, Str& self) { return Tuple::of(vm, {make_str(vm, self)}); }

size_t str_size(Vm&, Str& self) { return sizeof(Str) + self.raw().size(); }

Result<Bytes*> str_encode(Vm& vm, Str& self, Optional<Str*> encoding, Optional<Str*> errors) {
  return encode(vm, self, encoding.value, errors.value);
}

bool str_is_printable(Vm& vm, Str& self) {
  return self.length() == 0 || all_are<Str, unicode::is_printable>(vm, self);
}

bool str_is_identifier(Vm& vm, Str& self) {
  return self.length() != 0 && unicode::is_identifier_start(self.at(0)) &&
         skip_while(vm, self, 1, unicode::is_identifier_part) == self.length();
}

constexpr Member kMembers[] = {
    constructor<str_new>("object, encoding, errors"),
    method<str_repr>("__repr__"),
    method<unchanged<Str>>("__str__"),
    method<format_str>("__format__"),
    method<str_hash>("__hash__"),
    STOCKADE_COMPARISONS(str_compare),
    method<str_add>("__add__"),
    method<str_iter>("__iter__"),
    method<str_new_arguments>("__getnewargs__"),
    method<str_size>("__sizeof__"),
    method<str_encode>("encode", "encoding, errors"),
    method<format_fields>("format"),
    method<format_fields_from>("format_map"),
    method<translate_str>("translate"),
    function<make_translation>("maketrans"),
    method<recase<Str, Recasing::Fold>>("casefold"),
    method<all_are<Str, unicode::is_decimal>>("isdecimal"),
    method<all_are<Str, unicode::is_numeric>>("isnumeric"),
    method<str_is_printable>("isprintable"),
    method<str_is_identifier>("isidentifier"),
};

}  // namespace

Type Str::klass{{
    .name = "str",
    .layout = layout_of<Str>(),
    .flags = kSubclassable | kMatchesSelf,
    .members = kMembers,
    .more_members = kShared<Str>.members,
    .doc = "str(object='') -> str\n"
           "str(bytes_or_buffer[, encoding[, errors]]) -> str\n\n"
           "Immutable Unicode text: the text of an object, or bytes decoded.",
}};

Value str_slice(Vm& vm, Str& text, SliceBounds bounds) { return slice_of(vm, text, bounds); }

}  // namespace stockade::py
