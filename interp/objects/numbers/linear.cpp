// The operations on integers that take linear time: signs, sums, bits, shifts and bytes.
#include <algorithm>
#include <utility>

#include "interp/objects/errors.h"
#include "interp/objects/numbers/limbs.h"

namespace stockade::py {
namespace {

[[gnu::always_inline]] inline Value signed_sum(Vm& vm, Limbs left, bool left_negative, Limbs right,
                                               bool right_negative) {
  bool adding = left_negative == right_negative;
  if (adding ? left.size() < right.size() : compare_limbs(left, right) < 0) {
    std::swap(left, right);
    left_negative = right_negative;
  }
  IntBuilder result(vm, left.size() + size_t{adding});
  if (adding) {
    result.limbs().back() = add_limbs(vm, result.limbs().first(left.size()), left, right);
  } else {
    subtract_limbs(vm, result.limbs(), left, right);
  }
  return result.finish(left_negative);
}

// Turns a stream of words, lowest first, from a magnitude to two's complement or back.
template <class Word>
class Complement {
 public:
  explicit Complement(bool negative) : flip_(negative ? ~Word{} : 0), carry_(negative) {}
  Word operator()(Word word) {
    auto result = static_cast<Word>((word ^ flip_) + carry_);
    carry_ = carry_ && result == 0;
    return result;
  }

 private:
  Word flip_;
  bool carry_;
};

template <class Combine>
Value combine_bits(Vm& vm, const IntView& left, const IntView& right, size_t size,
                   Combine combine) {
  bool negative = combine(left.negative, right.negative) != 0;
  IntBuilder result(vm, size + size_t{negative});
  Span<Limb> out = result.limbs();
  size_t plain = left.negative || right.negative ? 0 : std::min(left.size(), right.size());
  in_pieces(vm, plain,
            [combine, to = out.data(), a = left.limbs.data(), b = right.limbs.data()](
                size_t start, mp_size_t count) {
              for (size_t at = start; at < start + count; ++at) to[at] = combine(a[at], b[at]);
            });
  Complement<Limb> from_left(left.negative);
  Complement<Limb> from_right(right.negative);
  Complement<Limb> to_result(negative);
  for (size_t at = plain; at < out.size(); ++at) {
    vm.poll_at(at);
    out[at] =
        to_result(combine(from_left(left.limb_or_zero(at)), from_right(right.limb_or_zero(at))));
  }
  return result.finish(negative);
}

}  // namespace

Value int_negate(Vm& vm, Value integer) {
  if (integer.is_small()) return make_int(vm, -integer.as_small());
  IntView view(integer);
  return int_from_limbs(vm, view.limbs, !view.negative);
}

Value int_abs(Vm& vm, Value integer) {
  return int_sign(integer) < 0 ? int_negate(vm, integer) : exact_int(vm, integer);
}

Value int_invert(Vm& vm, Value integer) { return int_subtract(vm, Value::small(-1), integer); }

Value int_add(Vm& vm, Value left, Value right) {
  if (left.is_small() && right.is_small()) return make_int(vm, left.as_small() + right.as_small());
  IntView a(left);
  IntView b(right);
  return signed_sum(vm, a.limbs, a.negative, b.limbs, b.negative);
}

Value int_subtract(Vm& vm, Value left, Value right) {
  if (left.is_small() && right.is_small()) return make_int(vm, left.as_small() - right.as_small());
  IntView a(left);
  IntView b(right);
  return signed_sum(vm, a.limbs, a.negative, b.limbs, !b.negative);
}

Value int_bitwise(Vm& vm, BinaryOp op, Value left, Value right) {
  IntView a(left);
  IntView b(right);
  size_t size = std::max(a.size(), b.size());
  if (op == BinaryOp::Or) return combine_bits(vm, a, b, size, [](Limb x, Limb y) { return x | y; });
  if (op == BinaryOp::Xor)
    return combine_bits(vm, a, b, size, [](Limb x, Limb y) { return x ^ y; });
  if (!a.negative) size = a.size();
  if (!b.negative) size = std::min(size, b.size());
  return combine_bits(vm, a, b, size, [](Limb x, Limb y) { return x & y; });
}

Value int_shift_left(Vm& vm, Value integer, uint64_t bits) {
  IntView view(integer);
  if (view.size() == 0) return kZero;
  IntBuilder result(vm, view.size() + bits / kLimbBits + 1);
  Span<Limb> out = result.limbs().from(bits / kLimbBits);
  if (unsigned shift = bits % kLimbBits; shift == 0) {
    copy_bytes(vm, out.data(), view.limbs.data(), view.size() * sizeof(Limb));
  } else {
    Limb carry = 0;
    in_pieces(vm, view.size(), [&](size_t at, mp_size_t size) {
      Limb next = mpn_lshift(&out[at], &view.limbs[at], size, shift);
      out[at] |= std::exchange(carry, next);
    });
    out.back() = carry;
  }
  return result.finish(view.negative);
}

Value int_shift_right(Vm& vm, Value integer, uint64_t bits) {
  IntView view(integer);
  if (bits / kLimbBits >= view.size()) return Value::small(view.negative ? -1 : 0);
  if (view.negative) return int_invert(vm, int_shift_right(vm, int_invert(vm, integer), bits));
  Limbs kept = view.limbs.from(bits / kLimbBits);
  unsigned shift = bits % kLimbBits;
  if (shift == 0) return int_from_limbs(vm, kept);
  IntBuilder result(vm, kept.size());
  Span<Limb> out = result.limbs();
  in_pieces(vm, kept.size(), [&](size_t at, mp_size_t size) {
    Limb dropped = mpn_rshift(&out[at], &kept[at], size, shift);
    if (at != 0) out[at - 1] |= dropped;
  });
  return result.finish();
}

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "limbs are read as bytes");

Value int_from_bytes(Vm& vm, ByteView bytes, bool little_endian, bool is_signed) {
  size_t size = bytes.size();
  if (size == 0) return kZero;
  bool negative = is_signed && bytes[little_endian ? size - 1 : 0] >= 0x80;
  IntBuilder result(vm, (size + sizeof(Limb) - 1) / sizeof(Limb));
  Span<uint8_t> out(reinterpret_cast<uint8_t*>(result.data()), size);
  size_t at = 0;
  for (Limb word = 0; !negative && size - at >= sizeof word; at += sizeof word, vm.poll()) {
    __builtin_memcpy(&word, &bytes[little_endian ? at : size - at - sizeof word], sizeof word);
    result.limbs()[at / sizeof word] = little_endian ? word : __builtin_bswap64(word);
  }
  Complement<uint8_t> complement(negative);
  for (; at < size; ++at) {
    vm.poll_at(at);
    out[at] = complement(bytes[little_endian ? at : size - 1 - at]);
  }
  return result.finish(negative);
}

Status int_to_bytes(Vm& vm, Value integer, Span<uint8_t> out, bool little_endian, bool is_signed) {
  IntView view(integer);
  if (view.negative && !is_signed)
    return raise(vm, exc::OverflowError, "can't convert negative int to unsigned");
  uint64_t bits = int_bit_length(view.negative ? int_invert(vm, integer) : integer);
  if (bits != 0 && bits + uint64_t{is_signed} > out.size() * 8)
    return raise(vm, exc::OverflowError, "int too big to convert");
  ByteView bytes(reinterpret_cast<const uint8_t*>(view.limbs.data()), view.size() * sizeof(Limb));
  Complement<uint8_t> complement(view.negative);
  for (size_t at = 0; at < out.size(); ++at) {
    vm.poll_at(at);
    out[little_endian ? at : out.size() - 1 - at] = complement(at < bytes.size() ? bytes[at] : 0);
  }
  return {};
}

}  // namespace stockade::py
