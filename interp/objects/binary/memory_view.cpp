// The geometry of views, and the count of them that each exporter keeps.
#include "interp/objects/binary/memory_view.h"

#include <algorithm>

#include "interp/objects/binary/pickle_buffer.h"
#include "interp/objects/errors.h"
#include "interp/objects/lifetime.h"
#include "interp/objects/text/str.h"

namespace stockade::py {
namespace {

// The views that some Exports count. Those that die unreleased are released by the collector.
struct CountedViews {
  WeakVector<MemoryView*> views;
  const Exports* recounted;  // during the collection that recount() asks for
};

void stop_counting(MemoryView& view) {
  if (view.exports != nullptr) --view.exports->views;
  view.exports = nullptr;
}

// The native stack is full of stale pointers to views that a program has just dropped, so a view
// that only it reaches stops counting. Should that view be live, it keeps the old block.
void discount_unreached_views(Vm& vm, Marker& marker) {
  auto* counted = vm.existing_state<CountedViews>();
  if (counted == nullptr || counted->recounted == nullptr) return;
  for (MemoryView* view : counted->views) {
    if (view->exports == counted->recounted && !marker.is_marked(view)) stop_counting(*view);
  }
  counted->recounted = nullptr;
}
const CollectionHook kEarlyHook(CollectionHook::Stage::BeforeNativeStack, discount_unreached_views);

void release_dead_views(Vm& vm, Marker& marker) {
  auto* counted = vm.existing_state<CountedViews>();
  if (counted == nullptr) return;
  counted->views.remove_if([&](MemoryView* view) {
    if (!marker.is_marked(view)) view->release();
    return view->exports == nullptr;
  });
}
const CollectionHook kLateHook(CollectionHook::Stage::AfterFinalizers, release_dead_views);

void count_in(Vm& vm, MemoryView& view, Exports* exports) {
  if (exports == nullptr) return;
  vm.state<CountedViews>().views.push(vm, &view);
  view.exports = exports;
  ++exports->views;
}

MemoryView* make_view(Vm& vm, size_t dimension_count) {
  auto* view = make<MemoryView>(vm, dimension_count * sizeof(Dimension));
  view->count = static_cast<uint32_t>(dimension_count);
  return view;
}

// The dimensions from the one whose index changes fastest.
const Dimension& nth_fastest(MemoryView& view, size_t n, char order) {
  return view.dimensions()[order == 'F' ? n : view.count - 1 - n];
}

}  // namespace

size_t Exports::recount(Vm& vm) {
  vm.state<CountedViews>().recounted = this;
  vm.heap.collect();
  return views;
}

Status Exports::check_resizable(Vm& vm) {
  if (!in_use(vm)) return {};
  return raise(vm, exc::BufferError, "Existing exports of data: object cannot be re-sized");
}

size_t MemoryView::item_count() {
  size_t product = 1;
  for (const Dimension& dimension : dimensions()) product *= dimension.length;
  return product;
}

bool MemoryView::is_contiguous(char order) {
  if (order == 'A') return is_contiguous('C') || is_contiguous('F');
  if (count > 1 && item_count() == 0) return true;
  auto stride = static_cast<int64_t>(item_size);
  for (size_t n = 0; n < count; ++n) {
    const Dimension& dimension = nth_fastest(*this, n, order);
    if (dimension.length != 1 && dimension.stride != stride) return false;
    stride *= static_cast<int64_t>(dimension.length);
  }
  return true;
}

uint8_t* MemoryView::item_at(size_t n, char order) {
  uint8_t* item = first;
  for (size_t i = 0; i < count; ++i) {
    const Dimension& dimension = nth_fastest(*this, i, order);
    size_t index = n;
    if (i + 1 < count) {
      index = n % dimension.length;
      n /= dimension.length;
    }
    CHECK(index < dimension.length);
    item += static_cast<int64_t>(index) * dimension.stride;
  }
  return item;
}

ByteView MemoryView::flattened(Vm& vm, char order) {
  size_t items = item_count();
  if (items == 0 || is_contiguous(order)) return {first, items * item_size};
  Span<uint8_t> bytes = allocate_array<uint8_t>(vm, items * item_size);
  for (size_t n = 0; n < items; ++n) {
    std::copy_n(item_at(n, order), item_size, bytes.window(n * item_size, item_size).data());
    vm.poll();
  }
  return bytes;
}

Status MemoryView::check(Vm& vm) const {
  if (exporter) return {};
  return raise(vm, exc::ValueError, "operation forbidden on released memoryview object");
}

void MemoryView::release() {
  stop_counting(*this);
  exporter = {};
  block = nullptr;
  first = nullptr;
}

MemoryView* MemoryView::reshaped(Vm& vm, size_t dimension_count) {
  CHECK(exporter);
  MemoryView* view = make_view(vm, dimension_count);
  view->exporter = exporter;
  view->block = block;
  view->first = first;
  view->format = format;
  view->item_size = item_size;
  view->writable = writable;
  count_in(vm, *view, exports);
  return view;
}

MemoryView* MemoryView::copy(Vm& vm) {
  MemoryView* view = reshaped(vm, count);
  std::ranges::copy(dimensions(), view->dimensions().begin());
  return view;
}

Result<MemoryView*> MemoryView::of(Vm& vm, Value exporter) {
  if (auto* wrapper = try_as<PickleBuffer>(exporter)) return TRY(wrapper->view(vm))->copy(vm);
  if (auto* other = try_as<MemoryView>(exporter)) {
    TRY(other->check(vm));
    return other->copy(vm);
  }
  if (!has_buffer(exporter)) {
    return raise(vm, exc::TypeError, "memoryview: a bytes-like object is required, not '{}'",
                 type_of(exporter));
  }
  Buffer buffer = TRY(get_buffer(vm, exporter));
  MemoryView* view = make_view(vm, 1);
  view->exporter = exporter;
  view->first = buffer.bytes.data();
  if (buffer.size() != 0) view->block = vm.heap.cell_of(view->first).data();
  view->format = Str::from(vm, buffer.format);
  view->item_size = buffer.item_size;
  view->writable = buffer.writable;
  view->dimensions()[0] = {buffer.size() / buffer.item_size, buffer.item_size};
  count_in(vm, *view, buffer.exports);
  return view;
}

Result<Value> make_memory_view(Vm& vm, Value exporter) { return MemoryView::of(vm, exporter); }

Result<ByteView> flattened_bytes(Vm& vm, Value exporter) {
  if (auto* view = try_as<MemoryView>(exporter)) {
    TRY(view->check(vm));
    return view->flattened(vm);
  }
  return ByteView(TRY(get_buffer(vm, exporter)).bytes);
}

}  // namespace stockade::py
