// Comparisons and jumps.

#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/vm/ops/handlers.h"

namespace stockade::py {
namespace {

#define JUMP_IF(...)         \
  do {                       \
    if (__VA_ARGS__) JUMP(); \
    NEXT();                  \
  } while (false)

constexpr size_t kComparisons = static_cast<size_t>(CompareOp::NotIn) + 1;

// Tagging keeps the order of small ints.
template <CompareOp kOp>
bool small_holds(Value left, Value right) {
  return holds(kOp, static_cast<int64_t>(left.bits()), static_cast<int64_t>(right.bits()));
}

HANDLER(jump_if_any) {
  frame.pc = pc;
  auto op = static_cast<CompareOp>(pc->variant);
  JUMP_IF(ATTEMPT(compare_truth(vm, op, operand(frame, pc, pc->b), operand(frame, pc, pc->c))) ==
          (pc->a != 0));
}

template <CompareOp kOp, bool kSense, Sources kSources>
HANDLER(jump_if_contained) {
  frame.pc = pc;
  Value container = right_of<kSources>(frame, pc);
  Value item = left_of<kSources>(frame, pc);
  auto* dict = own_exact<Dict>(vm, container);
  // Not `?:`, in which clang cannot compile ATTEMPT's tail call under ASan.
  bool found = false;
  if (dict != nullptr) {
    found = static_cast<bool>(ATTEMPT(dict->get(vm, item)));
  } else {
    found = ATTEMPT(contains(vm, container, item));
  }
  JUMP_IF((found == (kOp == CompareOp::In)) == kSense);
}

template <CompareOp kOp, bool kSense, Sources kSources>
HANDLER(jump_if_holds) {
  Value left = left_of<kSources>(frame, pc);
  Value right = right_of<kSources>(frame, pc);
  if constexpr (kOp == CompareOp::Is || kOp == CompareOp::IsNot) {
    JUMP_IF(((left == right) == (kOp == CompareOp::Is)) == kSense);
  }
  if (both_small(left, right)) [[likely]]
    JUMP_IF(small_holds<kOp>(left, right) == kSense);
  if (left.is_tagged_float() && right.is_tagged_float()) {
    JUMP_IF(holds(kOp, left.as_tagged_float(), right.as_tagged_float()) == kSense);
  }
  if (left.is_tagged_float() && right.is_small() &&
      right.as_small() == static_cast<int32_t>(right.as_small())) {
    JUMP_IF(holds(kOp, left.as_tagged_float(), static_cast<double>(right.as_small())) == kSense);
  }
  if constexpr (kOp == CompareOp::Eq || kOp == CompareOp::Ne) {
    if (is_exact<Str>(left) && is_exact<Str>(right) &&
        (left.as_object()->flags & right.as_object()->flags & Str::kInterned) != 0) {
      JUMP_IF(((left == right) == (kOp == CompareOp::Eq)) == kSense);
    }
  }
  CONTINUE_IN(jump_if_any);
}

template <bool kSense>
HANDLER(jump_if_truth_any) {
  frame.pc = pc;
  JUMP_IF(ATTEMPT(is_true_slowly(vm, frame[pc->b])) == kSense);
}

template <bool kSense>
HANDLER(jump_if_truth) {
  Value value = frame[pc->b];
  if (value == Value::boolean(kSense)) JUMP();
  if (value == Value::boolean(!kSense)) NEXT();
  if (value.is_small()) JUMP_IF((value != Value::small(0)) == kSense);
  if (value.is_none()) JUMP_IF(!kSense);
  if (is_exact<Str>(value)) JUMP_IF((value.as_object()->count != 0) == kSense);
  if (is_own<Instance>(vm, value)) {
    const Type& type = value.as_object()->type();
    if (!type.special(Special::Bool) && !type.special(Special::Len)) JUMP_IF(kSense);
  }
  if (auto* list = own_exact<List>(vm, value)) JUMP_IF((list->size() != 0) == kSense);
  CONTINUE_IN(jump_if_truth_any<kSense>);
}

PRODUCER(compare_any) {
  return compare(vm, static_cast<CompareOp>(pc->variant), operand(frame, pc, pc->b),
                 operand(frame, pc, pc->c));
}

HANDLER(compare_identity) {
  bool same = operand(frame, pc, pc->b) == operand(frame, pc, pc->c);
  PRODUCE_AND_NEXT(Value::boolean(same == (static_cast<CompareOp>(pc->variant) == CompareOp::Is)));
}

template <CompareOp kOp>
HANDLER(compare_small) {
  Value left = operand(frame, pc, pc->b);
  Value right = operand(frame, pc, pc->c);
  if (left.is_tagged_float() && right.is_tagged_float()) {
    PRODUCE_AND_NEXT(Value::boolean(holds(kOp, left.as_tagged_float(), right.as_tagged_float())));
  }
  if (!both_small(left, right)) CONTINUE_IN(compare_any);
  PRODUCE_AND_NEXT(Value::boolean(small_holds<kOp>(left, right)));
}

}  // namespace

HANDLER(op_Jump) { JUMP(); }
HANDLER(op_JumpIfTruth) { BECOME(pc->a != 0 ? jump_if_truth<true> : jump_if_truth<false>); }

HANDLER(op_JumpIfCompare) {
  size_t choice =
      6 * size_t{pc->variant} + (pc->a != 0 ? 3 : 0) + static_cast<size_t>(sources_of(pc));
  BECOME(pick<6 * kComparisons>(choice, []<size_t kChoice> -> Handler {
    constexpr auto kOp = static_cast<CompareOp>(kChoice / 6);
    constexpr auto kSources = static_cast<Sources>(kChoice % 3);
    if constexpr (kOp >= CompareOp::In) {
      return jump_if_contained<kOp, (kChoice % 6 >= 3), kSources>;
    } else {
      return jump_if_holds<kOp, (kChoice % 6 >= 3), kSources>;
    }
  }));
}

HANDLER(op_Compare) {
  auto op = static_cast<CompareOp>(pc->variant);
  if (op >= CompareOp::Is) BECOME(op >= CompareOp::In ? compare_any : compare_identity);
  BECOME(pick<6>(pc->variant,
                 []<size_t kOp> -> Handler { return compare_small<static_cast<CompareOp>(kOp)>; }));
}

}  // namespace stockade::py
