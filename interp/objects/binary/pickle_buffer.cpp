#include "interp/objects/binary/pickle_buffer.h"

#include "interp/objects/native.h"

namespace stockade::py {
namespace {

Result<PickleBuffer*> buffer_new(Vm& vm, Type&, Value exporter) {
  if (!has_buffer(exporter)) TRY(get_buffer(vm, exporter));
  auto* self = make<PickleBuffer>(vm);
  self->wrapped = TRY(MemoryView::of(vm, exporter));
  return self;
}

Result<MemoryView*> buffer_raw(Vm& vm, PickleBuffer& self) {
  MemoryView* view = TRY(self.view(vm));
  if (!view->is_contiguous('A'))
    return raise(vm, exc::BufferError, "cannot extract raw buffer from non-contiguous buffer");
  MemoryView* raw = view->reshaped(vm, 1);
  raw->dimensions()[0] = {view->byte_count(), 1};
  raw->format = "B"_s;
  raw->item_size = 1;
  return raw;
}

void buffer_release(Vm&, PickleBuffer& self) {
  if (self.wrapped != nullptr) std::exchange(self.wrapped, nullptr)->release();
}

Result<Buffer> buffer_bytes(Vm& vm, Object& self) {
  return get_buffer(vm, TRY(static_cast<PickleBuffer&>(self).view(vm)));
}

constexpr Member kMembers[] = {
    constructor<buffer_new>(),
    method<buffer_raw>("raw"),
    method<buffer_release>("release"),
};

}  // namespace

Type PickleBuffer::klass{{
    .name = "pickle.PickleBuffer",
    .layout = layout_of<PickleBuffer>(),
    .flags = kWeakReferable,
    .members = kMembers,
    .buffer = buffer_bytes,
    .doc = "A buffer that may be pickled out of band.",
}};

Result<MemoryView*> PickleBuffer::view(Vm& vm) const {
  if (wrapped == nullptr)
    return raise(vm, exc::ValueError, "operation forbidden on released PickleBuffer object");
  TRY(wrapped->check(vm));
  return wrapped;
}

}  // namespace stockade::py
