// Resolution: where a name leads for all the objects of one shape, and the jail's cache of that.
//
// A resolution holds for as long as the shape keeps its id. It points into the class's dict without
// keeping anything alive, which is safe because the class cannot change or die with the id intact.
#pragma once

#include "interp/objects/attributes.h"
#include "interp/objects/text/str.h"

namespace stockade::py {

struct Resolution {
  // What the object's own storage and its class have to say, __getattribute__ aside.
  enum class Way : uint8_t {
    Stored,    // Instance::values[index]
    Slot,      // the Value at byte `index`, which may be empty
    Method,    // *found binds by taking the object as its first argument
    Constant,  // *found, as it is
    Absent,    // neither has it
    General,   // *found may be a descriptor; `index` is as for Stored, or kNotStored
  };
  static constexpr uint16_t kNotStored = UINT16_MAX;

  Str* name;
  Value* found;  // in the dict of a class of the MRO, or null
  uint32_t shape_id;
  uint32_t index;
  Way way;
  bool may_have_table;  // the object may have a Dict, which comes before all but data descriptors
  bool is_direct;       // `way` is the whole answer: no table, and no __getattribute__
};

struct AttributeCache {
  static constexpr size_t kSmall = 32;
  static constexpr size_t kLarge = 1024;

  size_t mask;
  size_t misses;

  Resolution& entry_for(const Shape& shape, const Str* name) {
    size_t hash = static_cast<size_t>(name->cached_hash) + size_t{shape.id} * 5;
    return reinterpret_cast<Resolution*>(this + 1)[hash & mask];
  }
};

// `name` is interned. The result lasts until the next allocation or resolution.
const Resolution& resolve_slowly(Vm& vm, Shape& shape, Str* name);
inline const Resolution* cached_resolution(Vm& vm, const Shape& shape, Str* name) {
  if (vm.attribute_cache == nullptr) [[unlikely]]
    return nullptr;
  const Resolution& entry = vm.attribute_cache->entry_for(shape, name);
  return entry.shape_id == shape.id && entry.name == name ? &entry : nullptr;
}
inline const Resolution& resolve(Vm& vm, Shape& shape, Str* name) {
  const Resolution* cached = cached_resolution(vm, shape, name);
  return cached != nullptr ? *cached : resolve_slowly(vm, shape, name);
}
void forget_resolutions(Vm& vm);

inline Shape& shape_of(Value value) {
  return value.is_object() ? *value.as_object()->shape : real_type_of(value).root;
}
uint32_t next_shape_id(Vm& vm);
// Searches the MRO itself.
Value* find_in_mro(Vm& vm, const Type& type, Str* name);
// Whether a class attribute with this value is sure never to be a descriptor.
inline bool is_inert(Value value) {
  const Type& type = real_type_of(value);
  return !type.has(kHeapType) && !type.special(Special::Get) && !type.special(Special::Set) &&
         type.instance_kind != Kind::Module;
}
bool binds_as_method(Value value);
// For when one of its instances and the class are about to have different owners.
void note_mixed_owners(Vm& vm, Type& type);

// The position of an interned name in Type::specials, or kSpecialCount.
size_t special_index(const Str* name);
void refresh_access_flags(Type& type);

// An instance of a class whose instance_kind is Instance, with no finalizer registered.
[[gnu::always_inline]] inline Instance* make_instance(Vm& vm, Type& type) {
  size_t bytes = type.instance_size + type.inline_capacity * sizeof(Value);
  auto* instance = static_cast<Instance*>(vm.heap.allocate(bytes, Contents::Pointers));
  instance->shape = &type.root;
  instance->kind = Kind::Instance;
  instance->owner = vm.jail_id;
  instance->count = type.inline_capacity;
  if (type.inline_capacity != 0) {
    instance->values =
        reinterpret_cast<Value*>(reinterpret_cast<char*>(instance) + type.instance_size);
  }
  return instance;
}

inline Value& slot_at(Object& object, size_t offset) {
  return *reinterpret_cast<Value*>(reinterpret_cast<char*>(&object) + offset);
}
// The Dict that holds the object's attributes, if it has one yet.
Dict* existing_table(Vm& vm, Object& object);
// Stores or, given the empty Value, deletes in the object's own storage. False if it can't.
bool store_own_attribute(Vm& vm, Object& object, Str* name, Value value);

}  // namespace stockade::py
