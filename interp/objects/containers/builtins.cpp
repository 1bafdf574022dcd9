// The builtin functions that work on any container, and the names of the container types.
#include "interp/objects/containers/comparison.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/range.h"
#include "interp/objects/containers/sequence_iterators.h"
#include "interp/objects/containers/set.h"
#include "interp/objects/containers/slice.h"
#include "interp/objects/containers/support.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

Result<Value> builtin_iter(Vm& vm, Value source, Optional<Value> sentinel) {
  if (!sentinel.given) return get_iterator(vm, source);
  if (!is_callable(source)) return raise(vm, exc::TypeError, "iter(v, w): v must be callable");
  return make_callable_iterator(vm, source, sentinel.value);
}

Result<Value> builtin_next(Vm& vm, Value iterator, Optional<Value> fallback) {
  Type& type = type_of(iterator);
  if (!is_iterator(iterator))
    return raise(vm, exc::TypeError, "'{}' object is not an iterator", type);
  if (fallback.given) return TRY(next(vm, iterator)).value_or(fallback.value);
  return next_or_raise(vm, iterator);
}

template <CompareOp kOp>
[[gnu::always_inline]] inline Result<bool> beats(Vm& vm, Value challenger, Value best) {
  if (challenger.is_small() && best.is_small())
    return holds(kOp, challenger.as_small(), best.as_small());
  if (challenger.is_tagged_float() && best.is_tagged_float())
    return holds(kOp, challenger.as_tagged_float(), best.as_tagged_float());
  if (is_exact<Str>(challenger) && is_exact<Str>(best))
    return kOp == CompareOp::Lt ? is_less_slowly(vm, challenger, best)
                                : is_less_slowly(vm, best, challenger);
  return compare_truth(vm, kOp, challenger, best);
}

template <CompareOp kOp>
[[gnu::noinline, gnu::flatten]] Result<Value> search_extreme(Vm& vm, const Args& args) {
  const char* name = kOp == CompareOp::Lt ? "min" : "max";
  TRY(check_count(vm, name, args.count, 1, SIZE_MAX));
  Value options[] = {kNone, Value()};
  TRY(bind_keywords(vm, name, args, {"key"_s, "default"_s}, options));
  auto [key, fallback] = options;
  if (args.count > 1 && fallback) {
    return raise(vm, exc::TypeError,
                 "Cannot specify a default for {}() with multiple positional arguments", name);
  }
  Iteration each = TRY(iterate(vm, args.count == 1 ? args[0] : Tuple::of(vm, args.positional())));
  Value best = fallback;
  Value best_score;
  while (Value item = TRY(each.next(vm))) {
    Value score = key.is_none() ? item : TRY(call(vm, key, {item}));
    if (best_score && !TRY(beats<kOp>(vm, score, best_score))) continue;
    best = item;
    best_score = score;
  }
  if (!best) return raise(vm, exc::ValueError, "{}() arg is an empty sequence", name);
  return best;
}

template <CompareOp kOp>
Result<Value> builtin_extreme(Vm& vm, Args args) {
  if (args.count - 2 > 2 || args.keywords != nullptr) return search_extreme<kOp>(vm, args);
  Value best = args[0];
  for (Value item : args.positional().from(1)) best = TRY(beats<kOp>(vm, item, best)) ? item : best;
  return best;
}

Result<List*> builtin_sorted(Vm& vm, Args args) {
  TRY(check_count(vm, "sorted", args.count, 1, 1));
  List* list = TRY(to_list(vm, args[0]));
  Value options[] = {kNone, Value::small(0)};
  TRY(bind_keywords(vm, "sort", args, {"key"_s, "reverse"_s}, options));
  TRY(list->sort(vm, options[0], TRY(to_index(vm, options[1], nullptr)) != 0));
  return list;
}

// any() looks for a true item, and all() for a false one.
template <bool kSought>
[[gnu::flatten]] Result<bool> builtin_quantifier(Vm& vm, Value iterable) {
  Iteration each = TRY(iterate(vm, iterable));
  while (Value item = TRY(each.next(vm))) {
    if (TRY(is_true(vm, item)) == kSought) return kSought;
  }
  return !kSought;
}

constexpr Member kFunctions[] = {
    function<builtin_iter>("iter").documented(
        "An iterator over the iterable, or of what the callable returns until the sentinel."),
    function<builtin_next>("next").documented(
        "The iterator's next item; at its end, the default if one is given."),
    function<length>("len").documented("The number of items in a container."),
    function<builtin_extreme<CompareOp::Lt>>("min").documented(
        "min(iterable, *, key, default) or min(a, b, *more, key): the smallest item."),
    function<builtin_extreme<CompareOp::Gt>>("max").documented(
        "max(iterable, *, key, default) or max(a, b, *more, key): the largest item."),
    function<builtin_sorted>("sorted").documented("A new list of the items, in ascending order."),
    function<builtin_quantifier<true>>("any").documented("Whether some item is true."),
    function<builtin_quantifier<false>>("all").documented("Whether every item is true."),
};

const NativeModule kBuiltins{
    "builtins", kFunctions,
    add_types<Tuple::klass, List::klass, Dict::klass, Set::klass, Set::frozen_klass, Range::klass,
              Slice::klass, reversed_type>};

}  // namespace
}  // namespace stockade::py
