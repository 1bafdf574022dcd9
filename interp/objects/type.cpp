// The class hierarchy, and keeping what is cached about a class true as it changes.
#include <algorithm>

#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/list.h"
#include "interp/objects/containers/tuple.h"
#include "interp/objects/function.h"
#include "interp/objects/lifetime.h"
#include "interp/objects/native.h"
#include "interp/objects/resolution.h"
#include "interp/objects/shared.h"

namespace stockade::py {
namespace {

// Every class that the jail has made, in order. Shared types cannot list their subclasses.
struct HeapTypes {
  WeakVector<Type*> all;
};

const CollectionHook kForgetDeadTypes(CollectionHook::Stage::AfterFinalizers, [](Vm& vm,
                                                                                 Marker& marker) {
  auto* types = vm.existing_state<HeapTypes>();
  if (types == nullptr) return;
  auto is_dead = [&](Type* type) { return !marker.is_marked(type); };
  types->all.remove_if(is_dead);
  for (Type* type : types->all) type->subclasses.remove_if(is_dead);
});

bool lists_as_base(const Type& type, const Type& base) {
  if (type.mro == nullptr) return false;  // its layout may yet change
  for (Value listed : type.bases->items()) {
    if (listed == Value(base)) return true;
  }
  return false;
}

void renumber(Vm& vm, Shape& shape) {
  shape.id = next_shape_id(vm);
  for (Shape* child = shape.first_child; child != nullptr; child = child->next_sibling) {
    renumber(vm, *child);
  }
}

// A native function may stand in for __next__ only on objects of its own layout.
void refresh_next(Type& type) {
  Value method = type.special(Special::Next);
  auto* native = method ? try_as<Native>(method) : nullptr;
  Type* declarer = native != nullptr ? native->declarer : nullptr;
  bool usable = declarer != nullptr && declarer->special(Special::Next) == method &&
                type.has_layout(*declarer->layout);
  type.next = usable ? declarer->next : nullptr;
}

bool has_foreign_base(const Type& type) {
  for (Value base : type.mro != nullptr ? type.mro->items() : Span<Value>()) {
    if (!base.as_object()->is_shared() && base.as_object()->owner != type.owner) return true;
  }
  return false;
}

// Whether its MRO is just itself and then that of its one base.
bool extends_base_plainly(const Type& type) {
  if (type.mro == nullptr || type.base == nullptr || type.base->mro == nullptr ||
      type.attributes == nullptr || type.bases == nullptr || type.bases->size() != 1 ||
      type.bases->at(0) != Value(type.base)) {
    return false;
  }
  Values own = type.mro->items();
  Values inherited = type.base->mro->items();
  return own.size() == inherited.size() + 1 && own[0] == Value(type) &&
         std::equal(inherited.begin(), inherited.end(), own.begin() + 1);
}

void resolve_specials(Vm& vm, Type& type, size_t first, size_t last) {
  if (last - first == kSpecialCount && extends_base_plainly(type)) {
    std::ranges::copy(type.base->specials, type.specials);
    for (size_t at = 0; const DictEntry* entry = type.attributes->next(at);) {
      size_t index = special_index(as<Str>(entry->key));
      if (index < kSpecialCount) type.specials[index] = entry->value;
    }
    return;
  }
  for (size_t index = first; index < last; ++index) {
    Value* found = find_in_mro(vm, type, shared_runtime.special_names[index]);
    type.specials[index] = found != nullptr ? *found : Value();
  }
}

// Gives new shape ids to `changed` and all below it, and resolves specials [first, last) again.
// It neither allocates nor polls: stopping half-way would leave caches pointing at old entries.
void propagate(Vm& vm, Type& changed, size_t first, size_t last) {
  Type* tail = changed.next_affected = &changed;
  for (Type* type = &changed;; type = type->next_affected) {
    for (Type* subclass : type->subclasses) {
      if (subclass->next_affected != nullptr) continue;
      subclass->next_affected = subclass;
      tail = tail->next_affected = subclass;
    }
    if (has_foreign_base(*type)) type->type_flags |= kMixedOwners;
    renumber(vm, type->root);
    renumber(vm, type->dict_shape);
    resolve_specials(vm, *type, first, last);
    if (first != last) {
      refresh_access_flags(*type);
      if (type->has(kHeapType)) refresh_next(*type);
    }
    if (type == tail) break;
  }
  for (Type* type = &changed; type != nullptr;) {
    type = std::exchange(type->next_affected, nullptr);
  }
}

void propagate_name(Vm& vm, Type& type, const Str* name) {
  size_t index = special_index(name);
  propagate(vm, type, index, index < kSpecialCount ? index + 1 : index);
}

}  // namespace

size_t special_index(const Str* name) {
  if (name->length() < 6 || name->at(1) != '_') return kSpecialCount;
  size_t index = 0;
  while (index < kSpecialCount && shared_runtime.special_names[index] != name) ++index;
  return index;
}

void refresh_access_flags(Type& type) {
  auto is_own = [&](Special which) { return !is_object_default(type.special(which), which); };
  type.type_flags &= ~(kOwnGetAttribute | kOwnSetAttr);
  if (is_own(Special::GetAttribute)) type.type_flags |= kOwnGetAttribute;
  if (is_own(Special::SetAttr) || is_own(Special::DelAttr)) type.type_flags |= kOwnSetAttr;
}

bool Type::inherits_from(const Type& other) const {
  if (mro == nullptr) return base != nullptr && base->is_subtype_of(other);
  for (Value ancestor : mro->items()) {
    if (ancestor == Value(other)) return true;
  }
  return false;
}

bool Type::has_layout(const Type& native) const {
  for (const Type* at = layout; at != nullptr; at = at->base) {
    if (at == &native) return true;
  }
  return false;
}

Value Type::lookup(Vm& vm, Str* name) {
  const Value* found = resolve(vm, root, intern(vm, name)).found;
  return found != nullptr ? *found : Value();
}

void Type::set(Vm& vm, Str* name, Value value) {
  CHECK(owner != 0 || vm.jail_id == 0);
  name = intern(vm, name);
  Value* entry = attributes->find_name(vm, name);
  if (entry != nullptr && is_inert(*entry) && is_inert(value) &&
      special_index(name) == kSpecialCount) {
    *entry = value;  // as in `Counter.total += 1`: caches read through to it
    return;
  }
  attributes->set_name(vm, name, value);
  propagate_name(vm, *this, name);
}

bool Type::remove(Vm& vm, Str* name) {
  CHECK(!is_shared());
  name = intern(vm, name);
  if (!attributes->remove_name(vm, name)) return false;
  propagate_name(vm, *this, name);
  return true;
}

void note_mixed_owners(Vm& vm, Type& type) {
  if (type.is_shared() || type.has(kMixedOwners)) return;
  type.type_flags |= kMixedOwners;
  propagate(vm, type, 0, 0);
}

void Type::changed(Vm& vm) { propagate(vm, *this, 0, kSpecialCount); }

Type* make_heap_type(Vm& vm, Type& metatype, Type& base) {
  // Nothing may fail once the metaclass's __del__ can see the class.
  WeakVector<Type*>& all = vm.state<HeapTypes>().all;
  all.reserve(vm, all.size() + 1);
  auto* type = make<Type>(vm, metatype);
  type->root = {.type = type, .id = next_shape_id(vm)};
  type->dict_shape = {.type = type, .id = next_shape_id(vm)};
  type->type_flags =
      kHeapType | kSubclassable | (base.type_flags & (kInheritedFlags | kShapedAttributes));
  type->instance_kind = base.instance_kind;
  type->instance_size = base.instance_size;
  type->dict_offset = base.dict_offset;
  type->layout = base.layout;
  type->base = &base;
  type->buffer = base.buffer;
  type->name = type->qualified_name = ""_s;
  all.push(vm, type);
  return type;
}

void add_subclass(Vm& vm, Type& base, Type& subclass) {
  if (!base.is_shared()) base.subclasses.push(vm, &subclass);
}

void remove_subclass(Type& base, Type& subclass) {
  if (!base.is_shared()) base.subclasses.remove_if([&](Type* type) { return type == &subclass; });
}

List* subclasses_of(Vm& vm, Type& type) {
  auto* found = make<List>(vm);
  const WeakVector<Type*>& candidates =
      type.is_shared() ? vm.state<HeapTypes>().all : type.subclasses;
  // A collection would change the candidates, so there must be none while they are read.
  found->items.reserve(vm, candidates.size() + native_types().size());
  for (const NativeTypeEntry& entry : native_types()) {
    if (lists_as_base(*entry.type, type) && entry.type != &outside_type)
      found->append(vm, entry.type);
  }
  for (Type* candidate : candidates) {
    if (lists_as_base(*candidate, type) && is_visible(*candidate)) found->append(vm, candidate);
  }
  return found;
}

Type& type_of_immediate(Value value) {
  if (value.is_tagged_float()) return float_type;
  if (value.is_bool()) return bool_type;
  if (value.is_none()) return none_type;
  return value == kEllipsis ? ellipsis_type : not_implemented_type;
}

Object* make_object(Vm& vm, Type& type, size_t extra) {
  if (type.owner != vm.jail_id) note_mixed_owners(vm, type);
  Object* object = nullptr;
  if (type.instance_kind == Kind::Instance) {
    object = make_instance(vm, type);
  } else {
    size_t fixed = type.instance_size;
    if (type.dict_offset == Type::kDictInLastWord) fixed += 2 * sizeof(Dict*) - 1;
    object =
        static_cast<Object*>(vm.heap.allocate(saturating_add(fixed, extra), Contents::Pointers));
    object->shape = &type.root;
    object->kind = type.instance_kind;
    object->owner = vm.jail_id;
  }
  if (Value finalizer = type.special(Special::Del)) {
    register_finalizer(vm, *object);
    if (!vm.watches_lifetimes && is<Function>(finalizer) &&
        is_programs_own(vm, *as<Function>(finalizer)->code))
      watch_lifetimes(vm);
  }
  return object;
}

}  // namespace stockade::py
