// Subscripts, slices and unpacking.
#include "interp/objects/binary/bytes.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/slice.h"
#include "interp/vm/ops/handlers.h"
#include "interp/vm/scrubbing.h"

namespace stockade::py {
namespace {

// The position that a small int means, or one that is past the end.
[[gnu::always_inline]] inline size_t position(Value key, size_t size) {
  auto at = static_cast<size_t>(key.as_small());
  if (at < size) [[likely]]
    return at;
  return key.as_small() < 0 ? at + size : at;
}

// A dict, or a subclass that leaves this method alone.
bool acts_as_dict(const Vm& vm, Value value, Special method) {
  return is_own<Dict>(vm, value) &&
         (value.as_object()->shape == &Dict::klass.root ||
          value.as_object()->type().special(method) == Dict::klass.special(method));
}

template <Sources kSources>
HANDLER(get_any_item);

template <Sources kSources, class Sequence>
HANDLER(get_from_sequence) {
  Value key = right_of<kSources>(frame, pc);
  auto* sequence = own_exact<Sequence>(vm, frame[pc->b]);
  if (sequence == nullptr || !key.is_small()) [[unlikely]]
    CONTINUE_IN(get_any_item<kSources>);
  if constexpr (std::is_same_v<Sequence, List>) {
    size_t at = position(key, sequence->size());
    if (at < sequence->size()) [[likely]]
      PRODUCE_AND_NEXT(sequence->items[at]);
  } else if (size_t at = position(key, sequence->count); at < sequence->count) [[likely]] {
    if constexpr (std::is_same_v<Sequence, Tuple>) PRODUCE_AND_NEXT(sequence->at(at));
    if constexpr (std::is_same_v<Sequence, Bytes>)
      PRODUCE_AND_NEXT(Value::small(sequence->bytes()[at]));
    if constexpr (std::is_same_v<Sequence, Str>) {
      if (sequence->shift() == 0) PRODUCE_AND_NEXT(latin1_strs[sequence->at(at)]);
    }
  }
  CONTINUE_IN(get_any_item<kSources>);
}

template <Sources kSources>
HANDLER(get_from_dict) {
  if (!acts_as_dict(vm, frame[pc->b], Special::GetItem)) [[unlikely]]
    CONTINUE_IN(get_any_item<kSources>);
  auto* dict = as<Dict>(frame[pc->b]);
  frame.pc = pc;
  PRODUCE_AND_NEXT(ATTEMPT(dict_subscript(vm, *dict, right_of<kSources>(frame, pc))));
}

template <Sources kSources>
HANDLER(get_any_item) {
  frame.pc = pc;
  Value arguments[] = {frame[pc->b], right_of<kSources>(frame, pc)};
  Value container = arguments[0];
  pc->handler = is_exact<List>(container)                       ? get_from_sequence<kSources, List>
                : is_exact<Tuple>(container)                    ? get_from_sequence<kSources, Tuple>
                : is_exact<Str>(container)                      ? get_from_sequence<kSources, Str>
                : is_exact<Bytes>(container)                    ? get_from_sequence<kSources, Bytes>
                : acts_as_dict(vm, container, Special::GetItem) ? get_from_dict<kSources>
                                                                : get_any_item<kSources>;
  if (Value method = type_of(container).special(Special::GetItem);
      method && is_own<Function>(vm, method) && !is_foreign(vm, container)) {
    Frame& callee = *ATTEMPT(push_frame(vm, *as<Function>(method), Args{arguments, 2}));
    POLL_AND_GO_IN(callee, callee.pc);
  }
  PRODUCE_AND_NEXT(ATTEMPT(get_item(vm, container, arguments[1])));
}

ACTION(set_any_item) {
  if (acts_as_dict(vm, frame[pc->a], Special::SetItem)) {
    return as<Dict>(frame[pc->a])->set(vm, operand(frame, pc, pc->b), operand(frame, pc, pc->c));
  }
  return set_item(vm, frame[pc->a], operand(frame, pc, pc->b), operand(frame, pc, pc->c));
}

template <Sources kSources>
HANDLER(set_in_list) {
  Value key = left_of<kSources>(frame, pc);
  auto* list = own_exact<List>(vm, frame[pc->a]);
  if (list == nullptr || !key.is_small()) CONTINUE_IN(set_any_item);
  size_t at = position(key, list->size());
  if (at >= list->size()) [[unlikely]]
    CONTINUE_IN(set_any_item);
  list->items[at] = right_of<kSources>(frame, pc);
  NEXT();
}

Result<Iteration> iterate_to_unpack(Vm& vm, Value source) {
  if (is_iterable(source)) return iterate(vm, source);
  return raise(vm, exc::TypeError, "cannot unpack non-iterable {} object", type_of(source));
}

void scatter(Frame& frame, const Step* pc, const Value* values) {
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t i = 0; i < pc->c; ++i) frame[pc->list[i]] = values[i];
}

ACTION(unpack_any) {
  size_t wanted = pc->c;
  Value few[8];
  Span<Value> values = wanted <= 8 ? Span(few) : allocate_array<Value>(vm, wanted);
  Iteration items = TRY(iterate_to_unpack(vm, frame[pc->b]));
  for (size_t got = 0; got < wanted; ++got) {
    values[got] = TRY(items.next(vm));
    if (!values[got])
      return raise(vm, exc::ValueError, "not enough values to unpack (expected {}, got {})", wanted,
                   got);
  }
  if (TRY(items.next(vm)))
    return raise(vm, exc::ValueError, "too many values to unpack (expected {})", wanted);
  scatter(frame, pc, values.data());
  return {};
}

HANDLER(unpack_sequence) {
  Value source = frame[pc->b];
  Values items;
  if (auto* tuple = own_exact<Tuple>(vm, source)) {
    items = tuple->items();
  } else if (auto* list = own_exact<List>(vm, source)) {
    items = list->items.view();
  } else {
    CONTINUE_IN(unpack_any);
  }
  if (items.size() != pc->c) [[unlikely]]
    CONTINUE_IN(unpack_any);
  scatter(frame, pc, items.data());
  NEXT();
}

HANDLER(unpack_pair) {
  auto* pair = own_exact<Tuple>(vm, frame[pc->b]);
  if (pair == nullptr || pair->size() != 2) [[unlikely]]
    CONTINUE_IN(unpack_sequence);
  frame[pc->arguments[0]] = pair->at(0);
  frame[pc->arguments[1]] = pair->at(1);
  NEXT();
}

PRODUCER(get_slice) {
  Value sequence = frame[pc->b];
  Value start = operand_or(frame, pc->list[0], kNone);
  Value stop = operand_or(frame, pc->list[1], kNone);
  Value step = operand_or(frame, pc->list[2], kNone);
  if (auto* text = try_exact<Str>(sequence))
    return str_slice(vm, *text, TRY(slice_bounds(vm, start, stop, step)));
  if (auto* list = try_exact<List>(sequence))
    return list_slice(vm, *list, TRY(slice_bounds(vm, start, stop, step)));
  if (auto* tuple = try_exact<Tuple>(sequence))
    return tuple_slice(vm, *tuple, TRY(slice_bounds(vm, start, stop, step)));
  return get_item(vm, sequence, Slice::of(vm, start, stop, step));
}

}  // namespace

HANDLER(op_GetItem) {
  BECOME(is_constant(pc->c) ? get_any_item<Sources::ConstantRight>
                            : get_any_item<Sources::Registers>);
}

HANDLER(op_SetItem) {
  BECOME(pick<3>(static_cast<size_t>(sources_of(pc)), []<size_t kSources> -> Handler {
    return set_in_list<static_cast<Sources>(kSources)>;
  }));
}

ACTION(op_DeleteItem) { return delete_item(vm, frame[pc->a], frame[pc->b]); }

PRODUCER(op_BuildSlice) {
  return Slice::of(vm, operand_or(frame, pc->list[0], kNone), operand_or(frame, pc->list[1], kNone),
                   operand_or(frame, pc->list[2], kNone));
}

HANDLER(op_GetSlice) {
  SCRUB_IF_DUE();
  CONTINUE_IN(get_slice);
}

HANDLER(op_Unpack) {
  if (pc->c != 2) BECOME(unpack_sequence);
  pc->arguments[0] = pc->list[0];
  pc->arguments[1] = pc->list[1];
  BECOME(unpack_pair);
}

ACTION(op_UnpackStar) {
  size_t before = pc->a;
  size_t after = pc->c - before - 1;
  Iteration source = TRY(iterate_to_unpack(vm, frame[pc->b]));
  Vector<Value> all;
  while (Value item = TRY(source.next(vm))) all.push(vm, item);
  if (all.size() < before + after) {
    return raise(vm, exc::ValueError, "not enough values to unpack (expected at least {}, got {})",
                 before + after, all.size());
  }
  List* middle = List::of(vm, all.view().window(before, all.size() - before - after));
  for (size_t i = 0; i < pc->c; ++i) {
    frame[pc->list[i]] = i < before ? all[i] : i == before ? middle : all[all.size() - (pc->c - i)];
  }
  return {};
}

}  // namespace stockade::py
