// _bisect: binary search in a sorted sequence.
#include "interp/objects/containers/comparison.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

// Which side of the items that equal the one sought.
enum class Side : uint8_t { Left, Right };

Result<Value> item_at(Vm& vm, Value sequence, int64_t index) {
  List* list = try_exact<List>(sequence);
  if (list != nullptr && static_cast<size_t>(index) < list->size())
    return list->items[static_cast<size_t>(index)];
  return get_item(vm, sequence, make_int(vm, index));
}

template <Side kSide>
Result<int64_t> bisect(Vm& vm, Value sequence, Value sought, Optional<int64_t> start,
                       OrNone<int64_t> stop, OrNone<Value> key) {
  int64_t low = start.value;
  int64_t high = stop.value_or(-1);
  if (low < 0) return raise(vm, exc::ValueError, "lo must be non-negative");
  if (high == -1) high = static_cast<int64_t>(TRY(length(vm, sequence)));
  while (low < high) {
    int64_t middle = low + (high - low) / 2;
    Value item = TRY(item_at(vm, sequence, middle));
    if (key.given) item = TRY(call(vm, key.value, {item}));
    bool goes_after =
        kSide == Side::Left ? TRY(is_less(vm, item, sought)) : !TRY(is_less(vm, sought, item));
    low = goes_after ? middle + 1 : low;
    high = goes_after ? high : middle;
  }
  return low;
}

template <Side kSide>
Status insort(Vm& vm, Value sequence, Value item, Optional<int64_t> start, OrNone<int64_t> stop,
              OrNone<Value> key) {
  Value sought = key.given ? TRY(call(vm, key.value, {item})) : item;
  int64_t at = TRY(bisect<kSide>(vm, sequence, sought, start, stop, key));
  TRY(call_method(vm, sequence, "insert"_s, {make_int(vm, at), item}));
  return {};
}

constexpr const char* kParameters = "a, x, lo, hi, *, key";
constexpr Member kFunctions[] = {
    function<bisect<Side::Left>>("bisect_left", kParameters),
    function<bisect<Side::Right>>("bisect_right", kParameters),
    function<insort<Side::Left>>("insort_left", kParameters),
    function<insort<Side::Right>>("insort_right", kParameters),
};

const NativeModule kModule{"_bisect", kFunctions};

}  // namespace
}  // namespace stockade::py
