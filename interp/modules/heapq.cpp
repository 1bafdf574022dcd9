// _heapq. Programs can see a heap's list, so items land where the library's heapq.py puts them.
#include <utility>

#include "interp/objects/containers/comparison.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

enum class Top : uint8_t { Least, Greatest };

[[gnu::noinline]] Result<bool> compare_in(Vm& vm, List& heap, Value left, Value right) {
  size_t size = heap.size();
  bool answer = TRY(is_less_slowly(vm, left, right));
  if (heap.size() != size)
    return raise(vm, exc::RuntimeError, "list changed size during iteration");
  return answer;
}

Value priority_of(Value item) {
  return is_exact<Tuple>(item) && as<Tuple>(item)->size() != 0 ? as<Tuple>(item)->at(0) : kNone;
}

// Whether the item at `a` belongs above that at `b`. The list keeps its size unless this fails.
template <Top kTop>
[[gnu::always_inline]] inline Result<bool> outranks(Vm& vm, List& heap, size_t a, size_t b) {
  Value left = heap.items[kTop == Top::Least ? a : b];
  Value right = heap.items[kTop == Top::Least ? b : a];
  Value x = left.is_object() ? priority_of(left) : left;
  Value y = left.is_object() ? priority_of(right) : right;
  if (x.is_small() && y.is_small() && x != y) return x.as_small() < y.as_small();
  if (x.is_tagged_float() && y.is_tagged_float() && x != y &&
      x.as_tagged_float() != y.as_tagged_float())
    return x.as_tagged_float() < y.as_tagged_float();
  return compare_in(vm, heap, left, right);
}

template <Top kTop>
Status raise_item(Vm& vm, List& heap, size_t at, size_t highest) {
  while (at > highest) {
    size_t parent = (at - 1) / 2;
    if (!TRY(outranks<kTop>(vm, heap, at, parent))) break;
    std::swap(heap.items[at], heap.items[parent]);
    at = parent;
  }
  return {};
}

// Takes the item all the way down and then back up, since it most likely belongs near a leaf.
template <Top kTop>
Status sink_item(Vm& vm, List& heap, size_t start) {
  size_t size = heap.size();
  size_t at = start;
  while (at < size / 2) {
    size_t child = 2 * at + 1;
    if (child + 1 < size) child += TRY(outranks<kTop>(vm, heap, child, child + 1)) ? 0 : 1;
    std::swap(heap.items[at], heap.items[child]);
    at = child;
  }
  return raise_item<kTop>(vm, heap, at, start);
}

Status heap_push(Vm& vm, List& heap, Value item) {
  heap.append(vm, item);
  return raise_item<Top::Least>(vm, heap, heap.size() - 1, 0);
}

template <Top kTop>
Result<Value> heap_replace(Vm& vm, List& heap, Value item) {
  if (heap.size() == 0) return raise(vm, exc::IndexError, "index out of range");
  Value top = std::exchange(heap.items[0], item);
  TRY(sink_item<kTop>(vm, heap, 0));
  return top;
}

template <Top kTop>
Result<Value> heap_pop(Vm& vm, List& heap) {
  if (heap.size() == 0) return raise(vm, exc::IndexError, "index out of range");
  Value last = heap.items.pop();
  return heap.size() == 0 ? last : heap_replace<kTop>(vm, heap, last);
}

Result<Value> heap_push_pop(Vm& vm, List& heap, Value item) {
  if (heap.size() == 0 || !TRY(is_less(vm, heap.items[0], item))) return item;
  return heap_replace<Top::Least>(vm, heap, item);
}

template <Top kTop>
Status heapify(Vm& vm, List& heap) {
  for (size_t at = heap.size() / 2; at-- != 0; vm.poll()) TRY(sink_item<kTop>(vm, heap, at));
  return {};
}

constexpr Member kFunctions[] = {
    function<heap_push>("heappush").documented("Adds an item to a heap."),
    function<heap_pop<Top::Least>>("heappop").documented("Removes and returns the least item."),
    function<heap_replace<Top::Least>>("heapreplace").documented("Pops, and then pushes the item."),
    function<heap_push_pop>("heappushpop").documented("Pushes the item, and then pops."),
    function<heapify<Top::Least>>("heapify").documented("Arranges a list as a heap."),
    function<heap_pop<Top::Greatest>>("_heappop_max"),
    function<heap_replace<Top::Greatest>>("_heapreplace_max"),
    function<heapify<Top::Greatest>>("_heapify_max"),
};

const NativeModule kModule{"_heapq", kFunctions};

}  // namespace
}  // namespace stockade::py
