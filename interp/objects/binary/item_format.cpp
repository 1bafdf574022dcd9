#include "interp/objects/binary/item_format.h"

#include <bit>
#include <cstring>

#include "interp/objects/native.h"

namespace stockade::py {
namespace {

static_assert(std::endian::native == std::endian::little);

using enum ItemFormat::Sort;
constexpr ItemFormat kFormats[] = {
    {"B", Unsigned, 1}, {"b", Signed, 1}, {"c", Char, 1},     {"?", Bool, 1},
    {"H", Unsigned, 2}, {"h", Signed, 2}, {"I", Unsigned, 4}, {"i", Signed, 4},
    {"L", Unsigned, 8}, {"l", Signed, 8}, {"Q", Unsigned, 8}, {"q", Signed, 8},
    {"N", Unsigned, 8}, {"n", Signed, 8}, {"P", Unsigned, 8}, {"f", Real, 4},
    {"d", Real, 8},
};

Result<uint64_t> pack_integer(Vm& vm, const ItemFormat& format, Value value) {
  Value integer = TRY(index(vm, value));
  __int128 number = 0;
  if (int64_t narrow = 0; int_to_int64(integer, narrow)) {
    number = narrow;
  } else if (Int& wide = *as<Int>(integer); wide.limbs().size() == 1 && !wide.is_negative()) {
    number = wide.limbs()[0];
  } else {
    return raise_with(vm, exc::OverflowError, {});
  }
  __int128 range = __int128{1} << (8 * format.size);
  __int128 least = format.sort == Signed ? -range / 2 : 0;
  if (number < least || number >= least + range) return raise_with(vm, exc::OverflowError, {});
  return static_cast<uint64_t>(number);
}

// Its TypeError, OverflowError and ValueError are to be reworded.
Result<uint64_t> pack_item(Vm& vm, const ItemFormat& format, Value value) {
  if (format.sort == Bool) return TRY(is_true(vm, value)) ? 1 : 0;
  if (format.sort == Char) {
    auto* bytes = try_as<Bytes>(value);
    if (bytes != nullptr && bytes->size() == 1) return bytes->bytes()[0];
    return raise_with(vm, bytes == nullptr ? exc::TypeError : exc::ValueError, {});
  }
  if (format.sort != Real) return pack_integer(vm, format, value);
  double number = TRY(to_double(vm, value));
  if (format.size == sizeof(double)) return std::bit_cast<uint64_t>(number);
  return std::bit_cast<uint32_t>(static_cast<float>(number));
}

}  // namespace

Value ItemFormat::unpack(Vm& vm, const uint8_t* item) const {
  uint64_t bits = *item;
  if (size > 1) std::memcpy(&bits, item, size);
  int unused = 64 - 8 * size;
  switch (sort) {
    case Signed:
      return make_int(vm, static_cast<int64_t>(bits << unused) >> unused);
    case Unsigned:
      return to_result(vm, bits).take();
    case Real:
      return make_float(vm, size == sizeof(double)
                                ? std::bit_cast<double>(bits)
                                : std::bit_cast<float>(static_cast<uint32_t>(bits)));
    case Bool:
      return Value::boolean(bits != 0);
    case Char:
      return Bytes::of(vm, ByteView(item, 1));
  }
  UNREACHABLE();
}

Result<uint64_t> ItemFormat::pack(Vm& vm, Value value) const {
  Result<uint64_t> bits = pack_item(vm, *this, value);
  if (!bits.failed() || sort == Bool) return bits;
  if (catch_raised(vm, exc::TypeError) != nullptr)
    return raise(vm, exc::TypeError, "memoryview: invalid type for format '{}'", letter);
  if (catch_raised(vm, exc::OverflowError) != nullptr ||
      catch_raised(vm, exc::ValueError) != nullptr)
    return raise(vm, exc::ValueError, "memoryview: invalid value for format '{}'", letter);
  return Raised{};
}

const ItemFormat* ItemFormat::named(const Str& format) {
  if (format.length() != 1 && (format.length() != 2 || format.at(0) != '@')) return nullptr;
  char32_t letter = format.at(format.length() - 1);
  for (const ItemFormat& known : kFormats) {
    if (static_cast<char32_t>(known.letter[0]) == letter) return &known;
  }
  return nullptr;
}

}  // namespace stockade::py
