// The two tables of references.
#include "interp/embed/references.h"

#include "interp/objects/lifetime.h"

namespace stockade::py {
namespace {

// Integers are copied and never lent, so one in the table is always a link.
Value lent_at(const Crossing& crossing, uint64_t id) {
  if (id - 1 >= crossing.lent.size()) return {};
  Value slot = crossing.lent[id - 1];
  return slot.is_small() ? Value() : slot;
}

void note_dead_host_objects(Vm& vm, Marker& marker) {
  auto* crossing = vm.existing_root_state<Crossing>();
  if (crossing == nullptr) return;
  for (Crossing::Held& held : crossing->host_objects) {
    if (held.object == nullptr || marker.is_marked(held.object)) continue;
    held.object = nullptr;
    crossing->has_dead = true;
  }
}

const CollectionHook kHook(CollectionHook::Stage::AfterFinalizers, note_dead_host_objects);

}  // namespace

HostObject* HostObject::of(Vm& vm, const wire::Reference& reference) {
  bool is_callable = (reference.traits & wire::Reference::kCallable) != 0;
  auto* object = make<HostObject>(vm, is_callable ? function_klass : klass);
  object->id = reference.id;
  object->traits = reference.traits;
  object->name = Str::from(vm, reference.type_name);
  Crossing::of(vm).host_objects.push(vm, {object, reference.id});
  return object;
}

uint64_t Crossing::lend(Vm& vm, Value object) {
  CHECK(!object.is_small());
  if (first_free == 0) {
    lent.push(vm, object);
    return lent.size();
  }
  uint64_t id = first_free;
  first_free = std::exchange(lent[id - 1], object).as_small();
  return id;
}

Result<Value> Crossing::find_lent(Vm& vm, uint64_t id) {
  if (Value object = lent_at(*this, id)) return object;
  return raise(vm, exc::ReferenceError, "the host has already released that object");
}

void Crossing::take_back(uint64_t id) {
  if (!lent_at(*this, id)) return;
  lent[id - 1] = Value::small(static_cast<int64_t>(std::exchange(first_free, id)));
}

void Crossing::take_back_all(std::string_view ids) {
  for (uint64_t id = 0; ids.size() >= sizeof id; ids.remove_prefix(sizeof id)) {
    __builtin_memcpy(&id, ids.data(), sizeof id);
    take_back(id);
  }
}

void Crossing::release_dead_host_objects() {
  if (!std::exchange(has_dead, false)) return;
  uint64_t ids[1024];
  size_t filled = 0;
  auto flush = [&] {
    port->release({reinterpret_cast<const char*>(ids), std::exchange(filled, 0) * sizeof *ids});
  };
  host_objects.remove_if([&](Held held) {
    if (held.object != nullptr) return false;
    if (filled == std::size(ids)) flush();
    ids[filled++] = held.id;
    return true;
  });
  flush();
}

}  // namespace stockade::py
