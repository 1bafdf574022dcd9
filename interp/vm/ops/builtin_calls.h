// Short cuts for the builtins that loops call most. Each gives the empty Value, having done
// nothing, for arguments that it does not know; the builtin itself is then called.
#pragma once

#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/set.h"
#include "interp/objects/native.h"
#include "interp/objects/shared.h"
#include "interp/vm/ops/handlers.h"

namespace stockade::py {

template <Common kBuiltin>
constexpr bool has_short_cut(size_t count, bool is_method) {
  switch (kBuiltin) {
    case Common::Len:
    case Common::Abs:
    case Common::Ord:
    case Common::Type:
      return count == 1 && !is_method;
    case Common::IsInstance:
      return count == 2 && !is_method;
    case Common::Min:
    case Common::Max:
      return count >= 2 && !is_method;
    case Common::ListAppend:
    case Common::SetAdd:
      return count == 1 && is_method;
    case Common::ListPop:
      return count == 0 && is_method;
    case Common::DictGet:
      return (count == 1 || count == 2) && is_method;
  }
}

template <Common kBuiltin, size_t kCount>
[[gnu::always_inline]] inline Value extreme_of(const Value* args) {
  Value best = args[0];
  for (size_t i = 1; i < kCount; ++i) {
    Value low = kBuiltin == Common::Min ? args[i] : best;
    Value high = kBuiltin == Common::Min ? best : args[i];
    if (both_small(low, high)) [[likely]] {
      best = __builtin_unpredictable(low.as_small() < high.as_small()) ? args[i] : best;
    } else if (low.is_tagged_float() && high.is_tagged_float()) {
      best = low.as_tagged_float() < high.as_tagged_float() ? args[i] : best;
    } else {
      return {};
    }
  }
  return best;
}

template <Common kBuiltin, size_t kCount>
[[gnu::always_inline]] inline Result<Value> short_cut(Vm& vm, Value self, const Value* args) {
  if constexpr (kBuiltin == Common::Len) {
    if (auto* list = own_exact<List>(vm, args[0]))
      return Value::small(static_cast<int64_t>(list->size()));
    if (is_exact<Str>(args[0]) || own_exact<Tuple>(vm, args[0]) != nullptr ||
        own_exact<Dict>(vm, args[0]) != nullptr || own_exact<Set>(vm, args[0]) != nullptr) {
      return Value::small(args[0].as_object()->count);
    }
  } else if constexpr (kBuiltin == Common::Abs) {
    if (args[0].is_small()) return make_int(vm, __builtin_labs(args[0].as_small()));
    if (args[0].is_tagged_float())
      return Value::tag_float(__builtin_fabs(args[0].as_tagged_float()));
  } else if constexpr (kBuiltin == Common::Ord) {
    if (auto* text = try_exact<Str>(args[0]); text != nullptr && text->length() == 1)
      return Value::small(text->at(0));
  } else if constexpr (kBuiltin == Common::Type) {
    return type_of(args[0]);
  } else if constexpr (kBuiltin == Common::IsInstance) {
    if (Value(real_type_of(args[0])) == args[1]) return kTrue;
    return Value::boolean(TRY(is_instance(vm, args[0], args[1])));
  } else if constexpr (kBuiltin == Common::Min || kBuiltin == Common::Max) {
    return extreme_of<kBuiltin, kCount>(args);
  } else if constexpr (kBuiltin == Common::ListAppend) {
    if (auto* list = own_exact<List>(vm, self)) return list->append(vm, args[0]), kNone;
  } else if constexpr (kBuiltin == Common::ListPop) {
    // One that is mostly empty is left to the method, which shrinks it.
    auto* list = own_exact<List>(vm, self);
    if (list != nullptr && list->size() != 0 &&
        (list->items.capacity() <= 256 || 2 * list->size() > list->items.capacity())) {
      return list->items.pop();
    }
  } else if constexpr (kBuiltin == Common::SetAdd) {
    if (auto* set = own_exact<Set>(vm, self)) return to_result(vm, set->add(vm, args[0]));
  } else if constexpr (kBuiltin == Common::DictGet) {
    if (auto* dict = own_exact<Dict>(vm, self))
      return TRY(dict->get(vm, args[0])).value_or(kCount == 2 ? args[kCount - 1] : kNone);
  }
  return Value();
}

}  // namespace stockade::py
