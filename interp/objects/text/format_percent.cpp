// printf-style formatting, for str, bytes and bytearray.
#include <algorithm>
#include <charconv>

#include "interp/objects/binary/memory_view.h"
#include "interp/objects/native.h"
#include "interp/objects/text/format.h"
#include "interp/objects/text/format_spec.h"
#include "interp/objects/text/unicode.h"

namespace stockade::py {
namespace {

class PercentFormatter {
 public:
  PercentFormatter(StrBuilder& out, TextSort sort, const Chars& pattern, const Value& arguments)
      : vm_(out.vm()), out_(out), for_bytes_(sort != TextSort::Str), pattern_(pattern) {
    if (auto* tuple = try_as<Tuple>(arguments)) {
      unused_ = tuple->items();
      return;
    }
    unused_ = {&arguments, 1};
    bool is_text =
        is<Str>(arguments) || (for_bytes_ && (is<Bytes>(arguments) || is<ByteArray>(arguments)));
    if (!is_text && type_of(arguments).special(Special::GetItem)) mapping_ = arguments;
  }

  Status run() {
    while (at_ < pattern_.length) {
      size_t start = at_;
      at_ = skip_while(vm_, pattern_, at_, [](char32_t c) { return c != '%'; });
      if (at_ != start) out_.add_chars(pattern_.slice(start, at_));
      if (!accept('%')) break;
      if (accept('%')) {
        out_.add('%');
      } else {
        TRY(add_conversion());
      }
      vm_.poll();
    }
    if (unused_.empty() || mapping_) return {};
    return raise(vm_, exc::TypeError, "not all arguments converted during {} formatting",
                 for_bytes_ ? "bytes" : "string");
  }

 private:
  char32_t peek() const { return at_ < pattern_.length ? pattern_[at_] : 0; }
  bool accept(char32_t wanted) {
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }

  Result<Value> next_argument() {
    if (unused_.empty())
      return raise(vm_, exc::TypeError, "not enough arguments for format string");
    Value argument = unused_[0];
    unused_ = unused_.from(1);
    return argument;
  }

  // After "%(": makes the mapping's item the one argument.
  Status select_by_key() {
    if (!mapping_) return raise(vm_, exc::TypeError, "format requires a mapping");
    size_t start = at_;
    for (size_t depth = 1; depth > 0; vm_.poll_at(at_++)) {
      if (at_ == pattern_.length) return raise(vm_, exc::ValueError, "incomplete format key");
      if (peek() == '(') ++depth;
      if (peek() == ')') --depth;
    }
    Chars name = pattern_.slice(start, at_ - 1);
    Value key = for_bytes_ ? Value(Bytes::of(vm_, name.bytes())) : make_str(vm_, name);
    selected_ = TRY(get_item(vm_, mapping_, key));
    unused_ = {&selected_, 1};
    return {};
  }

  // A width or a precision: digits, `*` or nothing.
  Result<int64_t> read_size(const char* what, int64_t most) {
    int64_t size = 0;
    if (accept('*')) {
      Value given = TRY(next_argument());
      if (!is_int(given)) return raise(vm_, exc::TypeError, "* wants int");
      if (int_to_int64(given, size) && size <= most && size >= -most) return size;
      return raise(vm_, exc::OverflowError, "Python int too large to convert to C {}",
                   most == INT32_MAX ? "int" : "ssize_t");
    }
    for (; unicode::is_ascii_digit(peek()); vm_.poll_at(at_++)) {
      int64_t digit = peek() - '0';
      if (size > (most - digit) / 10) return raise(vm_, exc::ValueError, "{} too big", what);
      size = size * 10 + digit;
    }
    return size;
  }

  Status read_modifiers(FormatSpec& spec) {
    bool zeros = false;
    for (;; vm_.poll_at(at_++)) {
      char32_t flag = peek();
      if (flag == '-') {
        spec.align = '<';
      } else if (flag == '+' || flag == ' ') {
        if (spec.sign != '+') spec.sign = static_cast<char>(flag);
      } else if (flag == '#') {
        spec.alternate = true;
      } else if (flag == '0') {
        zeros = true;
      } else {
        break;
      }
    }
    spec.width = TRY(read_size("width", INT64_MAX));
    if (spec.width < 0) {
      spec.align = '<';
      spec.width = -spec.width;
    }
    if (zeros && spec.align != '<') {
      spec.align = '=';
      spec.fill = '0';
    }
    if (accept('.')) {
      spec.precision =
          std::max<int64_t>(TRY(read_size(for_bytes_ ? "prec" : "precision", INT32_MAX)), 0);
    }
    if (peek() == 'h' || peek() == 'l' || peek() == 'L') ++at_;
    return {};
  }

  Status add_conversion() {
    FormatSpec spec;
    if (!unicode::is_ascii_alpha(peek()) || peek() == 'h' || (peek() | 0x20) == 'l') {
      if (accept('(')) TRY(select_by_key());
      TRY(read_modifiers(spec));
    }
    if (at_ == pattern_.length) return raise(vm_, exc::ValueError, "incomplete format");
    spec.type = pattern_[at_++];
    Value value = TRY(next_argument());
    switch (spec.type) {
      case 'b':
        if (!for_bytes_) break;
        [[fallthrough]];
      case 's':
        return add_text(spec, TRY(for_bytes_ ? bytes_text(value) : str(vm_, value)));
      case 'r':
        return add_text(spec, TRY(for_bytes_ ? ascii(vm_, value) : repr(vm_, value)));
      case 'a':
        return add_text(spec, TRY(ascii(vm_, value)));
      case 'c':
        spec.precision = -1;
        return add_text(spec, Str::from_char(vm_, TRY(character(value))));
      case 'd':
      case 'i':
      case 'u':
      case 'o':
      case 'x':
      case 'X':
        return add_integer(spec, value);
      case 'e':
      case 'E':
      case 'f':
      case 'F':
      case 'g':
      case 'G':
        return add_real(spec, value);
      default:
        break;
    }
    char digits[8];
    char* end = std::to_chars(digits, digits + sizeof digits, uint32_t{spec.type}, 16).ptr;
    bool showable = for_bytes_ || (spec.type >= 31 && spec.type <= 126);
    return raise(vm_, exc::ValueError, "unsupported format character '{}' (0x{}) at index {}",
                 Str::from_char(vm_, showable ? spec.type : '?'), std::string_view(digits, end),
                 at_ - 1);
  }

  Status add_text(FormatSpec& spec, const Str* text) {
    spec.fill = ' ';
    add_padded(out_, spec, *text, std::min(text->length(), static_cast<size_t>(spec.precision)));
    return {};
  }

  // The bytes of a `%b` argument, as Latin-1.
  Result<Str*> bytes_text(Value value) {
    Value source = value;
    if (!is<Bytes>(value) && !is<ByteArray>(value))
      source = Value(TRY(call_bytes_method(vm_, value))).value_or(value);
    if (has_buffer(source)) return make_str(vm_, TRY(flattened_bytes(vm_, source)));
    return raise(
        vm_, exc::TypeError,
        "%b requires a bytes-like object, or an object that implements __bytes__, not '{}'",
        type_of(value));
  }

  Result<char32_t> character(Value value) {
    if (Str* text = try_as<Str>(value); !for_bytes_ && text != nullptr && text->length() == 1)
      return text->at(0);
    if (for_bytes_ && (is<Bytes>(value) || is<ByteArray>(value))) {
      if (Buffer buffer = TRY(get_buffer(vm_, value)); buffer.size() == 1) return buffer.bytes[0];
    }
    if (has_index(value)) {
      Result<int64_t> code = to_index(vm_, value, nullptr);
      if (!code.failed()) {
        if (code.take() >= 0 && code.take() <= (for_bytes_ ? kLatin1Ceiling : kUnicodeCeiling))
          return static_cast<char32_t>(code.take());
        return raise(vm_, exc::OverflowError, "%c arg not in range({})",
                     for_bytes_ ? "256" : "0x110000");
      }
      if (catch_raised(vm_, exc::TypeError) == nullptr) return Raised{};
    }
    return raise(vm_, exc::TypeError, "%c requires {}",
                 for_bytes_ ? "an integer in range(256) or a single byte" : "int or char");
  }

  Result<Value> integer_of(Value value, char32_t code, bool decimal) {
    if (is_int(value)) return value.is_small() ? value : exact_int(vm_, value);
    if (has_index(value) || (decimal && type_of(value).special(Special::Int))) {
      Result<Value> integer = decimal ? call(vm_, int_type, {value}) : index(vm_, value);
      if (!integer.failed() || catch_raised(vm_, exc::TypeError) == nullptr) return integer;
    }
    return raise(vm_, exc::TypeError, "%{} format: {} is required, not {}",
                 Str::from_char(vm_, for_bytes_ && code == 'i' ? 'd' : code),
                 decimal ? "a real number" : "an integer", type_of(value));
  }

  Status add_integer(FormatSpec& spec, Value value) {
    bool decimal = spec.type == 'd' || spec.type == 'i' || spec.type == 'u';
    Value integer = TRY(integer_of(value, spec.type, decimal));
    if (decimal) spec.type = 'd';
    if (spec.precision < 0) return add_formatted_int(vm_, out_, integer, spec);
    if (spec.precision > INT32_MAX - 3)
      return raise(vm_, exc::OverflowError, "precision too large");

    // The precision is the least number of digits.
    bool negative = int_sign(integer) < 0;
    size_t sign = negative ? 1 : 0;
    FormatSpec digits_spec{.fill = '0', .align = '=', .type = spec.type};
    digits_spec.width = spec.precision + static_cast<int64_t>(sign);
    StrBuilder digits(vm_);
    TRY(add_formatted_int(vm_, digits, integer, digits_spec));
    const char prefix[] = {'0', static_cast<char>(spec.type)};
    add_number(out_, spec,
               {.negative = negative,
                .prefix = {prefix, spec.alternate && !decimal ? sizeof prefix : 0},
                .digits = digits.finish()->raw().substr(sign)});
    return {};
  }

  Status add_real(const FormatSpec& spec, Value value) {
    Result<double> number = to_double(vm_, value);
    if (!number.failed()) return add_formatted_float(vm_, out_, number.take(), spec);
    if (!for_bytes_ || catch_raised(vm_, exc::Exception) == nullptr) return Raised{};
    return raise(vm_, exc::TypeError, "float argument required, not {}", type_of(value));
  }

  Vm& vm_;
  StrBuilder& out_;
  bool for_bytes_;
  Chars pattern_;
  size_t at_ = 0;
  Values unused_;
  Value mapping_;
  Value selected_;
};

}  // namespace

Status add_percent_formatted(StrBuilder& out, TextSort sort, const Chars& pattern,
                             Value arguments) {
  return PercentFormatter(out, sort, pattern, arguments).run();
}

}  // namespace stockade::py
