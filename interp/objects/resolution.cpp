#include "interp/objects/resolution.h"

#include "interp/objects/classes/slots.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/lifetime.h"
#include "interp/objects/native.h"

namespace stockade::py {
namespace {

using Way = Resolution::Way;

// The address of a dead name may come back as another name.
const CollectionHook kForget(CollectionHook::Stage::AfterFinalizers, [](Vm& vm, Marker&) {
  if (!vm.is_nested()) forget_resolutions(vm);
});

// A jail starts with a small cache, so that a short run touches little memory.
void make_room_in_cache(Vm& vm) {
  AttributeCache* cache = vm.attribute_cache;
  if (cache != nullptr && ++cache->misses != 4 * AttributeCache::kSmall) return;
  size_t size = cache == nullptr ? AttributeCache::kSmall : AttributeCache::kLarge;
  size_t misses = cache == nullptr ? 0 : cache->misses;
  cache = static_cast<AttributeCache*>(
      allocate_common_bytes(vm, sizeof(AttributeCache) + size * sizeof(Resolution)));
  *cache = {size - 1, misses};
  vm.attribute_cache = cache;
}

uint32_t stored_index(const Shape& shape, const Str* name) {
  for (const Shape* at = &shape; at->count != 0; at = at->parent) {
    if (at->name == name) return at->count - 1;
  }
  return Resolution::kNotStored;
}

void choose_way(Resolution& resolution, const Type& type) {
  bool stored = resolution.index != Resolution::kNotStored;
  if (resolution.found == nullptr) {
    resolution.way = stored ? Way::Stored : Way::Absent;
    return;
  }
  Value found = *resolution.found;
  auto* slot = has_layout<SlotDescriptor>(found) ? as<SlotDescriptor>(found) : nullptr;
  if (slot != nullptr && slot->flags != kReadOnlySlot && type.is_subtype_of(*slot->declarer) &&
      slot->offset + sizeof(Value) <= type.instance_size) {
    resolution.way = Way::Slot;
    resolution.index = slot->offset;
    resolution.may_have_table = false;
  } else if (binds_as_method(found)) {
    resolution.way = stored ? Way::Stored : Way::Method;
  } else if (is_inert(found)) {
    resolution.way = stored ? Way::Stored : Way::Constant;
  } else {
    resolution.way = Way::General;
  }
}

}  // namespace

bool binds_as_method(Value value) {
  if (!value.is_object()) return false;
  const Object* object = value.as_object();
  return object->kind == Kind::Function ||
         (object->kind == Kind::Native && (object->flags & Native::kBinds) != 0);
}

uint32_t next_shape_id(Vm& vm) {
  return vm.last_shape_id == Vm::kNeverCached ? Vm::kNeverCached : ++vm.last_shape_id;
}

Value* find_in_mro(Vm& vm, const Type& type, Str* name) {
  if (type.mro == nullptr) return nullptr;
  for (Value base : type.mro->items()) {
    Dict* attributes = as<Type>(base)->attributes;
    if (attributes == nullptr) continue;
    if (Value* found = attributes->find_name(vm, name)) return found;
  }
  return nullptr;
}

const Resolution& resolve_slowly(Vm& vm, Shape& shape, Str* name) {
  make_room_in_cache(vm);
  const Type& type = *shape.type;
  Resolution resolution{
      .name = name,
      .found = find_in_mro(vm, type, name),
      .shape_id = shape.id == Vm::kNeverCached || type.mro == nullptr ? 0 : shape.id,
      .index = stored_index(shape, name),
      .may_have_table = type.dict_offset != 0 || &shape == &type.dict_shape,
  };
  choose_way(resolution, type);
  resolution.is_direct = !resolution.may_have_table && !type.has(kOwnGetAttribute);
  return vm.attribute_cache->entry_for(shape, name) = resolution;
}

void forget_resolutions(Vm& vm) {
  if (AttributeCache* cache = vm.attribute_cache) {
    __builtin_memset(static_cast<void*>(cache + 1), 0, (cache->mask + 1) * sizeof(Resolution));
  }
}

}  // namespace stockade::py
