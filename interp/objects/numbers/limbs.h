// The limbs of integers, and the terms on which GMP may work on them.
//
// GMP can neither stop nor fail. So no call is given more than about a millisecond of work, and
// one that may allocate runs inside a GmpCall, which has charged for its scratch beforehand.
#pragma once

#include <gmp.h>

#include "interp/objects/numbers/arithmetic.h"

namespace stockade::py {

using Limb = uint64_t;
using Limbs = Span<const Limb>;
using DoubleLimb = unsigned __int128;
static_assert(std::is_same_v<Limb, mp_limb_t>);

inline constexpr unsigned kLimbBits = 64;
// The longest operand of one multiplication, division or square root in GMP.
inline constexpr size_t kLongestGmpOperand = 2048;
// The same for a linear operation.
inline constexpr size_t kLinearPiece = 1U << 15;

inline mp_size_t gmp_size(Limbs limbs) { return static_cast<mp_size_t>(limbs.size()); }
constexpr Limb magnitude_of(int64_t number) {
  return number < 0 ? -static_cast<Limb>(number) : static_cast<Limb>(number);
}

// The sign and magnitude of an int of any sort. Zero has no limbs.
class IntView {
 public:
  explicit IntView(Value integer) {
    if (integer.is_object()) {
      limbs = as<Int>(integer)->limbs();
      negative = as<Int>(integer)->is_negative();
    } else {
      int64_t number = integer.is_small() ? integer.as_small() : int64_t{integer == kTrue};
      only_limb_ = magnitude_of(number);
      limbs = {&only_limb_, size_t{number != 0}};
      negative = number < 0;
    }
  }
  IntView(const IntView&) = delete;

  size_t size() const { return limbs.size(); }
  Limb limb_or_zero(size_t index) const { return index < size() ? limbs[index] : 0; }

  Limbs limbs;
  bool negative;

 private:
  Limb only_limb_ = 0;
};

// Zeroed limbs to compute a result in.
class IntBuilder {
 public:
  IntBuilder(Vm& vm, size_t size) : vm_(vm) {
    result_ = make<Int>(vm, size <= UINT32_MAX ? size * sizeof(Limb) : SIZE_MAX, Contents::Data);
    result_->count = static_cast<uint32_t>(size);
  }
  Span<Limb> limbs() const { return result_->limbs(); }
  Limb* data() const { return limbs().data(); }
  Value finish(bool negative = false);

 private:
  Vm& vm_;
  Int* result_;
};

Limbs without_leading_zeros(Vm& vm, Limbs limbs);
Value int_from_limbs(Vm& vm, Limbs limbs, bool negative = false);
// Neither may have leading zeros.
int compare_limbs(Limbs left, Limbs right);
// These give the carry. `out` is as long as `left`, and may be it; `right` is no longer.
Limb add_limbs(Vm& vm, Span<Limb> out, Limbs left, Limbs right);
Limb subtract_limbs(Vm& vm, Span<Limb> out, Limbs left, Limbs right);

// Calls step(start, size) for pieces that cover `count` limbs, lowest first, and polls between.
template <class Step>
void in_pieces(Vm& vm, size_t count, Step step) {
  for (size_t at = 0; at < count; at += kLinearPiece) {
    if (at != 0) vm.poll();
    step(at, static_cast<mp_size_t>(count - at < kLinearPiece ? count - at : kLinearPiece));
  }
}

// While one lives, this thread's GMP allocates from a block of the jail's heap.
class GmpCall {
 public:
  // `limbs` is the total length of the operands. Polls.
  GmpCall(Vm& vm, size_t limbs);
  GmpCall(const GmpCall&) = delete;
  ~GmpCall();

  void* allocate(size_t bytes);
  void release(void* block, size_t bytes);

 private:
  Span<std::byte> block_;
  size_t used_ = 0;
};

// Limbs, as an operand of the few mpz functions that have no public mpn form.
class GmpOperand {
 public:
  explicit GmpOperand(Limbs limbs) { mpz_roinit_n(number_, limbs.data(), gmp_size(limbs)); }
  operator mpz_srcptr() const { return number_; }

 private:
  mpz_t number_;
};

// The magnitude that compute(mpz_ptr) gives, which has at most `result_limbs`.
template <class Compute>
Value compute_with_gmp(Vm& vm, size_t result_limbs, size_t operand_limbs, Compute compute) {
  IntBuilder result(vm, result_limbs);
  {
    GmpCall call(vm, operand_limbs);
    mpz_t number;
    mpz_init(number);
    compute(number);
    Span<Limb> out = result.limbs().first(mpz_size(number));
    copy_bytes(vm, out.data(), mpz_limbs_read(number), out.size() * sizeof(Limb));
  }
  return result.finish();
}

}  // namespace stockade::py
