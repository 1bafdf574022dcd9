#include "interp/objects/numbers/limbs.h"

#include "interp/objects/lifetime.h"

namespace stockade::py {
namespace {

// Twice the most that GMP was seen to use, even if it takes nothing from the stack.
constexpr size_t kScratchPerLimb = 96;
constexpr size_t kLeastScratch = 8 << 10;

// The last call's block, kept until the next collection. The odd address hides it from marking.
struct SpareScratch {
  uintptr_t odd_address;
  size_t size;
};

const CollectionHook kDropSpareScratch(CollectionHook::Stage::AfterFinalizers, [](Vm& vm, Marker&) {
  if (auto* spare = vm.existing_state<SpareScratch>()) *spare = {};
});

thread_local GmpCall* current_call = nullptr;

void* gmp_allocate(size_t bytes) {
  CHECK(current_call != nullptr);
  return current_call->allocate(bytes);
}

void* gmp_reallocate(void* old, size_t old_bytes, size_t bytes) {
  return __builtin_memcpy(gmp_allocate(bytes), old, old_bytes < bytes ? old_bytes : bytes);
}

void gmp_release(void* block, size_t bytes) { current_call->release(block, bytes); }

[[gnu::constructor]] void install_gmp_allocator() {
  mp_set_memory_functions(gmp_allocate, gmp_reallocate, gmp_release);
}

size_t round_to_granules(size_t bytes) { return (bytes + Heap::kGranule - 1) & -Heap::kGranule; }

template <auto kBoth, auto kOneLimb>
Limb carry_through(Vm& vm, Span<Limb> out, Limbs left, Limbs right) {
  CHECK(out.size() == left.size() && right.size() <= left.size());
  Limb carry = 0;
  in_pieces(vm, right.size(), [&](size_t at, mp_size_t size) {
    Limb next = kBoth(&out[at], &left[at], &right[at], size);
    carry = carry != 0 ? next + kOneLimb(&out[at], &out[at], size, carry) : next;
  });
  in_pieces(vm, left.size() - right.size(), [&](size_t at, mp_size_t size) {
    carry = kOneLimb(&out[right.size() + at], &left[right.size() + at], size, carry);
  });
  return carry;
}

// For so few, calling GMP costs more than it saves.
constexpr size_t kFewLimbs = 6;

template <bool kAdding>
Limb carry_through_few(Span<Limb> out, Limbs left, Limbs right) {
  Limb carry = 0;
  for (size_t at = 0; at < left.size(); ++at) {
    Limb other = at < right.size() ? right[at] : 0;
    out[at] = kAdding ? __builtin_addcl(left[at], other, carry, &carry)
                      : __builtin_subcl(left[at], other, carry, &carry);
  }
  return carry;
}

}  // namespace

GmpCall::GmpCall(Vm& vm, size_t limbs) {
  vm.poll();
  size_t wanted = kLeastScratch + limbs * kScratchPerLimb;
  auto& spare = vm.state<SpareScratch>();
  if (spare.size < wanted) {
    block_ = allocate_array<std::byte>(vm, Heap::cell_size_for(wanted), Contents::Data);
    spare = {reinterpret_cast<uintptr_t>(block_.data()) + 1, block_.size()};
  } else {
    block_ = {reinterpret_cast<std::byte*>(spare.odd_address - 1), spare.size};
  }
  current_call = this;
}

GmpCall::~GmpCall() { current_call = nullptr; }

void* GmpCall::allocate(size_t bytes) {
  Span<std::byte> piece = block_.window(used_, round_to_granules(bytes));
  used_ += piece.size();
  return piece.data();
}

// GMP frees its scratch in reverse order, so a stack is enough.
void GmpCall::release(void* block, size_t bytes) {
  size_t size = round_to_granules(bytes);
  if (static_cast<std::byte*>(block) + size == block_.data() + used_) used_ -= size;
}

Value IntBuilder::finish(bool negative) {
  constexpr size_t kMostWastedLimbs = 8;
  Limbs used = without_leading_zeros(vm_, limbs());
  if (used.empty()) return kZero;
  if (used.size() == 1 && used[0] <= Limb{Value::kLargestSmall} + Limb{negative})
    return Value::small(static_cast<int64_t>(negative ? -used[0] : used[0]));
  if (result_->count > 2 * used.size() + kMostWastedLimbs)
    return int_from_limbs(vm_, used, negative);
  result_->count = static_cast<uint32_t>(used.size());
  result_->flags = negative ? Int::kNegative : 0;
  return result_;
}

Limbs without_leading_zeros(Vm& vm, Limbs limbs) {
  size_t size = limbs.size();
  while (size != 0 && limbs[size - 1] == 0) vm.poll_at(--size);
  return limbs.first(size);
}

Value int_from_limbs(Vm& vm, Limbs limbs, bool negative) {
  IntBuilder result(vm, limbs.size());
  copy_bytes(vm, result.data(), limbs.data(), limbs.size() * sizeof(Limb));
  return result.finish(negative);
}

int compare_limbs(Limbs left, Limbs right) {
  if (left.size() != right.size()) return left.size() < right.size() ? -1 : 1;
  return mpn_cmp(left.data(), right.data(), gmp_size(left));
}

Limb add_limbs(Vm& vm, Span<Limb> out, Limbs left, Limbs right) {
  if (left.size() <= kFewLimbs) return carry_through_few<true>(out, left, right);
  return carry_through<mpn_add_n, mpn_add_1>(vm, out, left, right);
}

Limb subtract_limbs(Vm& vm, Span<Limb> out, Limbs left, Limbs right) {
  if (left.size() <= kFewLimbs) return carry_through_few<false>(out, left, right);
  return carry_through<mpn_sub_n, mpn_sub_1>(vm, out, left, right);
}

}  // namespace stockade::py
