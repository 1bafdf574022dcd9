#include "interp/modules/packing/record_format.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "interp/modules/packing/scalars.h"
#include "interp/objects/native.h"
#include "interp/objects/text/unicode.h"

namespace stockade::py {
namespace {

using enum ItemFormat::Sort;
using Run = RecordFormat::Run;

bool is_string(const ItemFormat& item) { return *item.letter == 's' || *item.letter == 'p'; }

Result<ItemFormat> item_for(Vm& vm, char letter, bool native) {
  constexpr ItemFormat kOwn[] = {{"x", Char, 1}, {"s", Char, 1}, {"p", Char, 1}, {"e", Real, 2}};
  for (const ItemFormat& item : kOwn) {
    if (*item.letter == letter) return item;
  }
  const ItemFormat* known = ItemFormat::named(latin1_strs[static_cast<uint8_t>(letter)]);
  if (known == nullptr || (!native && std::string_view("nNP").contains(letter)))
    return raise(vm, struct_error, "bad char in struct format");
  ItemFormat item = *known;
  if (!native && unicode::ascii_lower(letter) == 'l') item.size = 4;
  return item;
}

Result<std::string_view> format_text(Vm& vm, Value format) {
  if (auto* bytes = try_as<Bytes>(format)) return bytes->text();
  if (auto* text = try_as<Str>(format)) {
    if (text->is_ascii()) return text->raw();
    TRY(call_method(vm, text->exact(vm), "encode"_s, {"ascii"_s}));
  }
  return raise(vm, exc::TypeError, "Struct() argument 1 must be a str or bytes object, not {}",
               type_of(format));
}

Status add_run(Vm& vm, RecordFormat& format, ItemFormat item, size_t count) {
  size_t offset = format.native ? (format.size + item.size - 1) & -size_t{item.size} : format.size;
  format.size = saturating_add(offset, saturating_multiply(count, item.size));
  if (format.size > INT64_MAX) return raise(vm, struct_error, "total struct size too long");
  size_t values = is_string(item) ? 1 : *item.letter == 'x' ? 0 : count;
  if (values != 0) format.runs.push(vm, {item, offset, count});
  format.value_count += values;
  return {};
}

constexpr int kHalfFractionBits = 10;
constexpr int kLeastHalfExponent = -14;
constexpr uint64_t kHalfSign = 0x8000;
constexpr uint64_t kHalfInfinity = 0x7C00;

// Too large a number becomes infinity.
uint64_t half_bits(double number) {
  uint64_t sign = std::signbit(number) ? kHalfSign : 0;
  if (std::isnan(number)) return sign | kHalfInfinity | 1U << (kHalfFractionBits - 1);
  double size = std::min(std::fabs(number), 0x1p16);
  int exponent = std::max(std::ilogb(size), kLeastHalfExponent);
  // The leading one, and any carry from rounding, add to the exponent's field.
  auto digits = static_cast<uint64_t>(std::rint(std::ldexp(size, kHalfFractionBits - exponent)));
  return sign |
         ((static_cast<uint64_t>(exponent - kLeastHalfExponent) << kHalfFractionBits) + digits);
}

double half_value(uint64_t bits) {
  uint64_t size = bits & ~kHalfSign;
  uint64_t steps = std::max<uint64_t>(size >> kHalfFractionBits, 1) - 1;
  double number = std::ldexp(static_cast<double>(size - (steps << kHalfFractionBits)),
                             static_cast<int>(steps) + kLeastHalfExponent - kHalfFractionBits);
  if (size >= kHalfInfinity) number = size == kHalfInfinity ? INFINITY : NAN;
  return (bits & kHalfSign) != 0 ? -number : number;
}

Result<uint64_t> real_bits(Vm& vm, const ItemFormat& item, Value value, bool native) {
  Result<double> converted = to_double(vm, value);
  if (converted.failed()) {
    take_raised(vm);
    return raise(vm, struct_error, "required argument is not a float");
  }
  double number = converted.take();
  if (item.size == sizeof(double)) return std::bit_cast<uint64_t>(number);
  bool half = item.size != sizeof(float);
  uint64_t bits = half ? half_bits(number) : std::bit_cast<uint32_t>(static_cast<float>(number));
  bool infinite = half ? (bits & ~kHalfSign) == kHalfInfinity
                       : !native && std::isinf(static_cast<float>(number));
  if (infinite && !std::isinf(number))
    return raise(vm, exc::OverflowError, "float too large to pack with {} format", item.letter);
  return bits;
}

Raised raise_out_of_range(Vm& vm, const ItemFormat& item, Value integer, bool native) {
  if (item.size == sizeof(int64_t) && (!native || *item.letter == 'P'))
    return raise(vm, struct_error, "int too large to convert");
  bool named = item.size == 1 || (item.size == 2 && native);
  uint64_t bits = 0;
  if (!integer_bits({"", named ? Signed : item.sort, sizeof bits}, integer, bits))
    return raise(vm, struct_error, "argument out of range");
  Str* name =
      named ? message(vm, "{}{}", item.sort == Signed ? "" : "u", item.size == 1 ? "byte" : "short")
            : message(vm, "'{}'", item.letter);
  return raise(vm, struct_error, "{} format requires {} <= number <= {}", name, least_of(item),
               largest_of(item));
}

Result<uint64_t> item_bits(Vm& vm, const ItemFormat& item, Value value, bool native) {
  if (item.sort == Real) return real_bits(vm, item, value, native);
  if (item.sort == Bool) return TRY(is_true(vm, value)) ? 1 : 0;
  if (item.sort == Char) {
    if (auto* bytes = try_as<Bytes>(value); bytes != nullptr && bytes->size() == 1)
      return bytes->bytes()[0];
    return raise(vm, struct_error, "char format requires a bytes object of length 1");
  }
  if (!value.is_small()) {
    if (!has_index(value)) return raise(vm, struct_error, "required argument is not an integer");
    value = TRY(index(vm, value));
  }
  uint64_t bits = 0;
  if (integer_bits(item, value, bits)) return bits;
  if (*item.letter == 'P' && integer_bits({"", Signed, item.size}, value, bits)) return bits;
  return raise_out_of_range(vm, item, value, native);
}

Status pack_string(Vm& vm, const ItemFormat& item, Value value, Span<uint8_t> room) {
  if (!is<Bytes>(value) && !is<ByteArray>(value))
    return raise(vm, struct_error, "argument for '{}' must be a bytes object", item.letter);
  ByteView bytes = TRY(get_buffer(vm, value)).bytes;
  if (*item.letter == 'p' && !room.empty()) {
    room[0] = std::min<size_t>({bytes.size(), room.size() - 1, UINT8_MAX});
    room = room.from(1);
  }
  copy_bytes(vm, room.data(), bytes.data(), std::min(bytes.size(), room.size()));
  return {};
}

Value unpack_string(Vm& vm, const ItemFormat& item, ByteView room) {
  if (*item.letter == 'p' && !room.empty())
    room = room.window(1, std::min<size_t>(room[0], room.size() - 1));
  return Bytes::of(vm, room);
}

}  // namespace

Type struct_error{{
    .name = "struct.error",
    .base = &exc::Exception,
    .flags = kSubclassable,
    .doc = "A format is wrong, or does not suit its values or its buffer.",
}};

Result<RecordFormat*> RecordFormat::compile(Vm& vm, Value source) {
  std::string_view text = TRY(format_text(vm, source));
  if (text.contains('\0')) return raise(vm, struct_error, "embedded null character");
  RecordFormat& format = allocate_array<RecordFormat>(vm, 1)[0];
  format.text = Str::from(vm, text);
  char order = !text.empty() && std::string_view("@=<>!").contains(text[0]) ? text[0] : '\0';
  format.native = order == '\0' || order == '@';
  format.big_endian = order == '>' || order == '!';
  for (size_t at = order != '\0' ? 1 : 0; at < text.size(); ++at) {
    vm.poll();
    if (unicode::is_ascii_space(text[at])) continue;
    size_t count = unicode::is_ascii_digit(text[at]) ? 0 : 1;
    while (unicode::is_ascii_digit(text[at])) {
      vm.poll_at(at);
      count = saturating_add(saturating_multiply(count, 10), text[at] - '0');
      if (++at == text.size())
        return raise(vm, struct_error, "repeat count given without format specifier");
    }
    TRY(add_run(vm, format, TRY(item_for(vm, text[at], format.native)), count));
  }
  return &format;
}

Status RecordFormat::pack(Vm& vm, Values values, Span<uint8_t> record) const {
  size_t used = 0;
  for (const Run& run : runs) {
    const ItemFormat& item = run.item;
    Span<uint8_t> room = record.window(run.offset, run.count * item.size);
    vm.poll();
    if (is_string(item)) {
      TRY(pack_string(vm, item, values[used++], room));
      continue;
    }
    for (size_t i = 0; i < run.count; ++i) {
      vm.poll_at(i);
      uint64_t bits = TRY(item_bits(vm, item, values[used++], native));
      store_bits(&room[i * item.size], big_endian ? swap_bytes(bits, item.size) : bits, item.size);
    }
  }
  return {};
}

Tuple* RecordFormat::unpack(Vm& vm, ByteView record) const {
  Tuple* values = Tuple::blank(vm, value_count);
  size_t used = 0;
  for (const Run& run : runs) {
    const ItemFormat& item = run.item;
    ByteView room = record.window(run.offset, run.count * item.size);
    vm.poll();
    if (is_string(item)) {
      values->at(used++) = unpack_string(vm, item, room);
      continue;
    }
    for (size_t i = 0; i < run.count; ++i) {
      vm.poll_at(i);
      uint64_t bits = 0;
      __builtin_memcpy(&bits, &room[i * item.size], item.size);
      if (big_endian) bits = swap_bytes(bits, item.size);
      values->at(used++) = *item.letter == 'e' ? make_float(vm, half_value(bits))
                                               : item.unpack(vm, reinterpret_cast<uint8_t*>(&bits));
    }
  }
  return values;
}

}  // namespace stockade::py
