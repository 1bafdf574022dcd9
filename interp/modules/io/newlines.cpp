#include "interp/modules/io/newlines.h"

#include "interp/objects/module.h"
#include "interp/objects/text/str_builder.h"

namespace stockade::py {
namespace {

enum Seen : uint8_t { kSeenCr = 1, kSeenLf = 2, kSeenCrLf = 4 };

struct NewlineDecoder : Object {
  static Type klass;

  Value decoder;  // empty until __init__; None if the input is already text
  bool translates;
  NewlineScanner scanner;
};

void decoder_init(Vm&, NewlineDecoder& self, Value decoder, bool translates, Optional<Value>) {
  self.decoder = decoder;
  self.translates = translates;
  self.scanner = {};
}

// decoder.name(*args), or `otherwise` if there is no decoder.
Result<Value> call_inner(Vm& vm, NewlineDecoder& self, Str* name, Values args, Value otherwise) {
  ENTER_RECURSION(vm, " in a decoder");
  if (!self.decoder)
    return raise(vm, exc::ValueError, "IncrementalNewlineDecoder.__init__() not called");
  return self.decoder.is_none() ? otherwise : call_method(vm, self.decoder, name, args);
}

Result<Str*> decoder_decode(Vm& vm, NewlineDecoder& self, Value input, Optional<bool> final) {
  Value text = TRY(call_inner(vm, self, "decode"_s, {input, Value::boolean(final.value)}, input));
  if (!is<Str>(text))
    return raise(vm, exc::TypeError, "decoder should return a string result, not '{}'",
                 type_of(text));
  return self.scanner.scan(vm, as<Str>(text), self.translates, final.value);
}

// Its flags are the inner decoder's, doubled, plus one for a held "\r".
Result<Tuple*> decoder_getstate(Vm& vm, NewlineDecoder& self) {
  Value idle = Tuple::of(vm, {Bytes::blank(vm, 0), Value::small(0)});
  auto* state = try_as<Tuple>(TRY(call_inner(vm, self, "getstate"_s, {}, idle)));
  if (state == nullptr || state->size() != 2)
    return raise(vm, exc::TypeError, "illegal decoder state");
  Value doubled = TRY(int_binary(vm, BinaryOp::Mul, TRY(index(vm, state->at(1))), Value::small(2)));
  return Tuple::of(vm, {state->at(0), TRY(int_binary(vm, BinaryOp::Add, doubled,
                                                     Value::boolean(self.scanner.holds_return)))});
}

Result<Value> decoder_setstate(Vm& vm, NewlineDecoder& self, Value given) {
  auto* state = try_as<Tuple>(given);
  if (state == nullptr || state->size() != 2)
    return raise(vm, exc::TypeError, "state argument must be a tuple");
  Tuple* parts = as<Tuple>(
      TRY(int_binary(vm, BinaryOp::DivMod, TRY(index(vm, state->at(1))), Value::small(2))));
  self.scanner.holds_return = int_sign(parts->at(1)) != 0;
  return call_inner(vm, self, "setstate"_s, {Tuple::of(vm, {state->at(0), parts->at(0)})}, kNone);
}

Result<Value> decoder_reset(Vm& vm, NewlineDecoder& self) {
  self.scanner = {};
  return call_inner(vm, self, "reset"_s, {}, kNone);
}

Value decoder_newlines(Vm& vm, NewlineDecoder& self) { return self.scanner.kinds(vm); }

constexpr Member kMembers[] = {
    constructor<blank_stream<NewlineDecoder>>(),
    method<decoder_init>("__init__", "decoder, translate, errors"),
    method<decoder_decode>("decode", "input, final"),
    method<decoder_getstate>("getstate"),
    method<decoder_setstate>("setstate"),
    method<decoder_reset>("reset"),
    property<decoder_newlines>("newlines"),
};

Type NewlineDecoder::klass{{
    .name = "_io.IncrementalNewlineDecoder",
    .layout = layout_of<NewlineDecoder>(),
    .flags = kSubclassable,
    .members = kMembers,
    .doc = "Adds universal newlines to an incremental decoder.",
}};

Status initialize(Vm& vm, Module& module) {
  module.add(vm, NewlineDecoder::klass);
  return {};
}

const NativeModule kPart{"_io", {}, initialize};

}  // namespace

size_t find_ascii(Vm& vm, const Chars& text, char wanted) {
  ByteView bytes(static_cast<const uint8_t*>(text.data), text.length << text.shift);
  // In wider text the byte may be part of another character.
  for (size_t at = 0; at < text.length; ++at) {
    at += find_byte(vm, bytes.from(at << text.shift), static_cast<uint8_t>(wanted)) >> text.shift;
    if (at == text.length || text[at] == static_cast<char32_t>(wanted)) return at;
  }
  return text.length;
}

Value newline_argument(Newline newline) {
  Value spellings[] = {kNone, ""_s, "\n"_s, "\r"_s, "\r\n"_s};
  return spellings[static_cast<size_t>(newline)];
}

bool parse_newline(const Str* text, Newline& out) {
  for (Newline newline :
       {Newline::Translated, Newline::Any, Newline::Lf, Newline::Cr, Newline::CrLf}) {
    Str* spelling = try_as<Str>(newline_argument(newline));
    if (spelling == text || (spelling != nullptr && text != nullptr && text->equals(*spelling))) {
      out = newline;
      return true;
    }
  }
  return false;
}

size_t first_line_length(Vm& vm, const Chars& text, Newline newline) {
  size_t size = text.length;
  if (newline != Newline::Any && newline != Newline::CrLf) {
    size_t end = find_ascii(vm, text, newline == Newline::Cr ? '\r' : '\n');
    return end < size ? end + 1 : 0;
  }
  for (size_t i = 0; i < size; ++i) {
    vm.poll_at(i);
    char32_t character = text[i];
    if (character > '\r') continue;
    if (character == '\r' && i + 1 < size && text[i + 1] == '\n') return i + 2;
    if (newline == Newline::Any && (character == '\r' || character == '\n')) return i + 1;
  }
  return 0;
}

Result<Str*> apply_newline(Vm& vm, Str* text, Newline newline) {
  if (newline != Newline::Cr && newline != Newline::CrLf) return text;
  return as<Str>(
      TRY(call_method(vm, text->exact(vm), "replace"_s, {"\n"_s, newline_argument(newline)})));
}

Str* NewlineScanner::scan(Vm& vm, Str* text, bool translates, bool final) {
  if (holds_return && (final || text->length() != 0)) {
    text = Str::join(vm, {"\r"_s, text});
    holds_return = false;
  }
  if (!final && text->length() != 0 && text->at(text->length() - 1) == '\r') {
    text = text->substring(vm, 0, text->length() - 1);
    holds_return = true;
  }

  Chars all = *text;
  StrBuilder translated(vm);
  for (size_t start = 0;;) {
    Chars rest = all.from(start);
    Chars plain = rest.slice(0, find_ascii(vm, rest, '\r'));
    if ((seen & kSeenLf) == 0 && find_ascii(vm, plain, '\n') < plain.length) seen |= kSeenLf;
    size_t end = start + plain.length;
    if (end == all.length && (start == 0 || !translates)) return text;
    if (translates) translated.add(text, start, end);
    if (end == all.length) return translated.finish();
    bool is_pair = end + 1 < all.length && all[end + 1] == '\n';
    seen |= is_pair ? kSeenCrLf : kSeenCr;
    if (translates) translated.add(U'\n');
    start = end + (is_pair ? 2 : 1);
  }
}

Value NewlineScanner::kinds(Vm& vm) const {
  Value found[3];
  size_t count = 0;
  if ((seen & kSeenCr) != 0) found[count++] = "\r"_s;
  if ((seen & kSeenLf) != 0) found[count++] = "\n"_s;
  if ((seen & kSeenCrLf) != 0) found[count++] = "\r\n"_s;
  return count > 1 ? Tuple::of(vm, Values(found, count)) : found[0].value_or(kNone);
}

}  // namespace stockade::py
