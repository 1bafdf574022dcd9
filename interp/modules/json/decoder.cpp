// The half of _json that reads.
#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/support.h"
#include "interp/objects/numbers/parse.h"
#include "interp/objects/text/str_builder.h"
#include "interp/objects/text/unicode.h"

namespace stockade::py {
namespace {

struct JsonScanner : Object {
  static Type klass;

  bool strict;
  Value object_hook;
  Value pairs_hook;
  Value parse_float;
  Value parse_int;
  Value parse_constant;
};

// Gives equal keys one str, which is also hashed only once.
class KeyPool {
 public:
  Str* find(Vm& vm, const Chars& text) {
    if (text.empty()) return &empty_str;
    size_t mix = text.length * 31 + size_t{text[0]} * 7 + size_t{text[text.length / 2]} * 3 +
                 text[text.length - 1];
    Str*& first = first_seen_[mix % kSlots];
    if (first == nullptr) return first = make_str(vm, text);
    if (is_same(vm, *first, text)) return first;
    if (others_ == nullptr) others_ = make<Dict>(vm);
    Str* key = make_str(vm, text);
    if (Value known = others_->get_name(vm, key)) return as<Str>(known);
    others_->append(vm, key, key->hash(vm), key);
    return key;
  }

 private:
  static constexpr size_t kSlots = 64;

  static bool is_same(Vm& vm, const Str& key, const Chars& text) {
    if (text.shift != 0 || key.shift() != 0 || text.length > kPollWindow)
      return equal_chars(vm, key, text);
    return key.raw() == std::string_view(static_cast<const char*>(text.data), text.length);
  }

  Str* first_seen_[kSlots] = {};
  Dict* others_ = nullptr;
};

[[gnu::cold]] Raised raise_decode_error(Vm& vm, const char* problem, Str& document, size_t at) {
  Value type = TRY(import_from(vm, "json.decoder"_s, "JSONDecodeError"_s));
  Value error = TRY(
      call(vm, type, {Str::from(vm, problem), document, Value::small(static_cast<int64_t>(at))}));
  if (auto* exception = try_as<Exception>(error)) return raise(vm, exception);
  return raise(vm, exc::TypeError, "exceptions must derive from BaseException");
}

template <class Char>
class JsonParser {
 public:
  JsonParser(Vm& vm, const JsonScanner& options, Str& document, const Char* text, size_t at)
      : vm_(vm),
        options_(options),
        document_(document),
        text_(text),
        end_(document.length()),
        at_(at) {}

  Tuple* with_position(Value value) const { return make_pair(vm_, value, position()); }

  Result<Value> value() {
    switch (peek()) {
      case '"':
        ++at_;
        return string();
      case '{':
        return object();
      case '[':
        return array();
      case 'n':
        return take("null") ? kNone : number();
      case 't':
        return take("true") ? kTrue : number();
      case 'f':
        return take("false") ? kFalse : number();
      case 'N':
        return constant("NaN"_s);
      case 'I':
        return constant("Infinity"_s);
      case '-':
        return constant("-Infinity"_s);
      default:
        return number();
    }
  }

  // From just after the opening quote.
  Result<Value> string() {
    size_t start = at_;
    skip_plain_characters();
    if (peek() != '"') return escaped_string(start);
    return make_str(vm_, part(start, at_++));
  }

 private:
  char32_t peek(size_t ahead = 0) const { return at_ + ahead < end_ ? text_[at_ + ahead] : 0; }
  Value position() const { return make_int(vm_, static_cast<int64_t>(at_)); }
  Chars part(size_t start, size_t end) const { return Chars(document_).slice(start, end); }
  Raised fail(const char* problem, size_t at) const {
    return raise_decode_error(vm_, problem, document_, at);
  }

  bool take(char32_t wanted) {
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }
  bool take(std::string_view word) {
    for (size_t i = 0; i < word.size(); ++i) {
      if (peek(i) != static_cast<char32_t>(word[i])) return false;
    }
    at_ += word.size();
    return true;
  }

  template <class Test>
  [[gnu::always_inline]] void skip(Test test) {
    size_t at = at_;
    for (; at < end_ && test(text_[at]); ++at) vm_.poll_at(at);
    at_ = at;
  }
  void skip_spaces() {
    skip([](Char c) { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r'); });
  }
  void skip_plain_characters() {
    skip([](Char c) { return c != '"' && c != '\\' && c >= ' '; });
  }

  [[gnu::noinline]] Result<Str*> escaped_string(size_t start) {
    StrBuilder text(vm_);
    for (size_t from = start;; from = at_, skip_plain_characters()) {
      vm_.poll();
      text.add_chars(part(from, at_));
      if (take('"')) return text.finish();
      if (at_ == end_ || (peek() == '\\' && at_ + 1 == end_))
        return fail("Unterminated string starting at", start - 1);
      if (take('\\')) {
        text.add(TRY(escape()));
      } else {
        if (options_.strict) return fail("Invalid control character at", at_);
        text.add(text_[at_++]);
      }
    }
  }

  Result<char32_t> escape() {
    constexpr std::string_view kLetters = "\"\\/bfnrt";
    constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
    for (size_t i = 0; i < kLetters.size(); ++i) {
      if (take(static_cast<char32_t>(kLetters[i]))) return static_cast<char32_t>(kMeanings[i]);
    }
    if (peek() != 'u') return fail("Invalid \\escape", at_ - 1);
    char32_t first = TRY(code_unit(at_));
    at_ += 5;
    if (!unicode::is_high_surrogate(first) || at_ + 6 >= end_ || peek() != '\\' || peek(1) != 'u')
      return first;
    char32_t second = TRY(code_unit(at_ + 1));
    if (!unicode::is_low_surrogate(second)) return first;
    at_ += 6;
    return unicode::join_surrogates(first, second);
  }

  // The four digits after the 'u' at `at`.
  Result<char32_t> code_unit(size_t at) const {
    char32_t unit = 0;
    for (size_t i = 1; i <= 4; ++i) {
      int digit = at + 5 < end_ ? unicode::hex_value(text_[at + i]) : -1;
      if (digit < 0) return fail("Invalid \\uXXXX escape", at);
      unit = unit << 4 | static_cast<char32_t>(digit);
    }
    return unit;
  }

  Result<Str*> key() {
    if (!take('"')) return fail("Expecting property name enclosed in double quotes", at_);
    size_t start = at_;
    skip_plain_characters();
    if (peek() != '"') return keys_.find(vm_, *TRY(escaped_string(start)));
    return keys_.find(vm_, part(start, at_++));
  }

  // Calls `item` for each one between the bracket here and `closer`.
  template <class Item>
  [[gnu::always_inline]] Status items(char32_t closer, Item item) {
    ++at_;
    skip_spaces();
    if (take(closer)) return {};
    while (true) {
      vm_.poll();
      TRY(item());
      skip_spaces();
      if (take(closer)) return {};
      if (!take(',')) return fail("Expecting ',' delimiter", at_);
      skip_spaces();
    }
  }

  Result<Value> object() {
    ENTER_RECURSION(vm_, " while decoding a JSON object from a unicode string");
    List* pairs = options_.pairs_hook.is_none() ? nullptr : make<List>(vm_);
    Dict* members = pairs == nullptr ? make<Dict>(vm_) : nullptr;
    TRY(items('}', [&]() -> Status {
      Str* name = TRY(key());
      skip_spaces();
      if (!take(':')) return fail("Expecting ':' delimiter", at_);
      skip_spaces();
      Value member = TRY(value());
      if (pairs == nullptr) return members->set(vm_, name, name->hash(vm_), member);
      pairs->append(vm_, make_pair(vm_, name, member));
      return {};
    }));
    if (pairs != nullptr) return call(vm_, options_.pairs_hook, {pairs});
    return options_.object_hook.is_none() ? members : call(vm_, options_.object_hook, {members});
  }

  Result<Value> array() {
    ENTER_RECURSION(vm_, " while decoding a JSON array from a unicode string");
    auto* list = make<List>(vm_);
    TRY(items(']', [&]() -> Status {
      list->append(vm_, TRY(value()));
      return {};
    }));
    return list;
  }

  Result<Value> constant(Str* name) {
    return take(name->raw()) ? call(vm_, options_.parse_constant, {name}) : number();
  }

  // Takes `marks` characters and the digits after them, if there are any.
  bool take_digits(size_t marks) {
    if (!unicode::is_ascii_digit(peek(marks))) return false;
    at_ += marks;
    skip(unicode::is_ascii_digit);
    return true;
  }

  Result<Value> number() {
    constexpr size_t kLongestSmall = 18;
    size_t start = at_;
    size_t sign = peek() == '-' ? 1 : 0;
    if (peek(sign) == '0') {
      at_ += sign + 1;
    } else if (!take_digits(sign)) {
      return raise_stop_iteration(vm_, position());
    }
    bool has_fraction = peek() == '.' && take_digits(1);
    bool has_exponent =
        (peek() | 0x20) == 'e' && take_digits(peek(1) == '+' || peek(1) == '-' ? 2 : 1);
    if (has_fraction || has_exponent) return real(part(start, at_));
    if (options_.parse_int != int_type || at_ - start > kLongestSmall)
      return call(vm_, options_.parse_int, {make_str(vm_, part(start, at_))});
    int64_t size = 0;
    for (size_t at = start + sign; at < at_; ++at) size = size * 10 + (text_[at] - '0');
    return Value::small(sign != 0 ? -size : size);
  }

  Result<Value> real(const Chars& digits) const {
    double number = 0;
    if (sizeof(Char) == 1 && options_.parse_float == float_type &&
        parse_float(vm_, {static_cast<const char*>(digits.data), digits.length}, number))
      return make_float(vm_, number);
    return call(vm_, options_.parse_float, {make_str(vm_, digits)});
  }

  Vm& vm_;
  const JsonScanner& options_;
  Str& document_;
  const Char* const text_;
  const size_t end_;
  size_t at_;
  KeyPool keys_;
};

Result<Str*> as_document(Vm& vm, Value document) {
  if (Str* text = try_as<Str>(document)) return text;
  return raise(vm, exc::TypeError, "first argument must be a string, not {}", type_of(document));
}

Result<Tuple*> scan_string(Vm& vm, Value document, int64_t start, Optional<bool> strict) {
  Str* text = TRY(as_document(vm, document));
  if (static_cast<size_t>(start) > text->length())
    return raise(vm, exc::ValueError, "end is out of bounds");
  JsonScanner options{};
  options.strict = strict.value_or(true);
  return Chars(*text).visit([&](auto* units) -> Result<Tuple*> {
    JsonParser parser(vm, options, *text, units, static_cast<size_t>(start));
    return parser.with_position(TRY(parser.string()));
  });
}

Result<Tuple*> scanner_call(Vm& vm, JsonScanner& self, Value document, int64_t start) {
  Str* text = TRY(as_document(vm, document));
  if (start < 0) return raise(vm, exc::ValueError, "idx cannot be negative");
  return Chars(*text).visit([&](auto* units) -> Result<Tuple*> {
    JsonParser parser(vm, self, *text, units, static_cast<size_t>(start));
    return parser.with_position(TRY(parser.value()));
  });
}

Result<JsonScanner*> scanner_new(Vm& vm, Type&, Value context) {
  auto* self = make<JsonScanner>(vm);
  self->strict = TRY(is_true(vm, TRY(get_attribute(vm, context, "strict"_s))));
  self->object_hook = TRY(get_attribute(vm, context, "object_hook"_s));
  self->pairs_hook = TRY(get_attribute(vm, context, "object_pairs_hook"_s));
  self->parse_float = TRY(get_attribute(vm, context, "parse_float"_s));
  self->parse_int = TRY(get_attribute(vm, context, "parse_int"_s));
  self->parse_constant = TRY(get_attribute(vm, context, "parse_constant"_s));
  return self;
}

constexpr Member kMembers[] = {
    constructor<scanner_new>("context"),
    method<scanner_call>("__call__", "string, idx"),
    field<&JsonScanner::strict>("strict"),
    field<&JsonScanner::object_hook>("object_hook"),
    field<&JsonScanner::pairs_hook>("object_pairs_hook"),
    field<&JsonScanner::parse_float>("parse_float"),
    field<&JsonScanner::parse_int>("parse_int"),
    field<&JsonScanner::parse_constant>("parse_constant"),
};

Type JsonScanner::klass{{
    .name = "_json.Scanner",
    .layout = layout_of<JsonScanner>(),
    .members = kMembers,
    .doc = "Reads one JSON value from a str, and gives it with the index of its end.",
}};

Status initialize(Vm& vm, Module& module) {
  module.add(vm, "make_scanner", JsonScanner::klass);
  return {};
}

constexpr Member kFunctions[] = {function<scan_string>("scanstring")};
const NativeModule kModule{"_json", kFunctions, initialize};

}  // namespace
}  // namespace stockade::py
