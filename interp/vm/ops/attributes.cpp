// Attribute access. A step caches one shape; on a miss it asks the jail's cache, and refills
// itself.
#include "interp/objects/classes/super.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/tuple_getter.h"
#include "interp/objects/module.h"
#include "interp/objects/resolution.h"
#include "interp/vm/ops/handlers.h"

namespace stockade::py {
namespace {

using Way = Resolution::Way;

bool has_cached_shape(Value value, const Step* pc) {
  return value.is_object() && value.as_object()->shape->id == pc->id;
}
Instance& as_instance(Value value) { return *static_cast<Instance*>(value.as_object()); }

// A step that hits checks no owner. It need not for a class that has only its owner's instances,
// nor for a native one, whose cached methods check their receiver.
bool may_cache(const Vm& vm, Value object, const Resolution& resolution) {
  if (!object.is_object() || resolution.shape_id == 0) return false;
  const Type& type = object.as_object()->type();
  if (type.is_shared()) return resolution.way == Way::Method || resolution.way == Way::Constant;
  return type.owner == vm.jail_id && !type.has(kMixedOwners);
}

// The entry of a plain module's dict that a name means; null if its type has a say.
Value* module_entry(Vm& vm, Value object, const Resolution& resolution) {
  auto* module = try_exact<Module>(object);
  if (module == nullptr || is_foreign(vm, object) || resolution.found != nullptr ||
      vm.globals_epoch == Vm::kNeverCached)
    return nullptr;
  module->dict->flags |= Dict::kWatched;
  return module->dict->find_name(vm, resolution.name);
}

void cache_module_entry(Vm& vm, Step* pc, Value module, Value* entry) {
  pc->id = vm.globals_epoch;
  pc->module = module.as_object();
  pc->entry = entry;
}

HANDLER(get_any);

HANDLER(get_stored) {
  Value object = frame[pc->b];
  if (has_cached_shape(object, pc)) [[likely]]
    PRODUCE_AND_NEXT(as_instance(object).values[pc->index]);
  const Resolution* other =
      object.is_object() ? cached_resolution(vm, *object.as_object()->shape, pc->name) : nullptr;
  if (other == nullptr || other->way != Way::Stored || !other->is_direct || is_foreign(vm, object))
    CONTINUE_IN(get_any);
  PRODUCE_AND_NEXT(as_instance(object).values[other->index]);
}

HANDLER(get_slot) {
  Value object = frame[pc->b];
  if (!has_cached_shape(object, pc)) [[unlikely]]
    CONTINUE_IN(get_any);
  Value value = slot_at(*object.as_object(), pc->index);
  if (!value) [[unlikely]]
    CONTINUE_IN(get_any);
  PRODUCE_AND_NEXT(value);
}

HANDLER(get_constant) {
  if (!has_cached_shape(frame[pc->b], pc)) [[unlikely]]
    CONTINUE_IN(get_any);
  PRODUCE_AND_NEXT(*pc->entry);
}

HANDLER(get_property) {
  Value object = frame[pc->b];
  if (!has_cached_shape(object, pc)) [[unlikely]]
    CONTINUE_IN(get_any);
  Value getter = static_cast<Property*>(pc->cached.as_object())->getter;
  if (!getter || !is_own<Function>(vm, getter)) [[unlikely]]
    CONTINUE_IN(get_any);
  frame.pc = pc;
  Frame& callee = *ATTEMPT(push_frame(vm, *as<Function>(getter), Args{&frame[pc->b], 1}));
  POLL_AND_GO_IN(callee, callee.pc);
}

// For an instance whose attributes are in a Dict: `index` is where the name was last time.
HANDLER(get_from_table) {
  Value object = frame[pc->b];
  if (!has_cached_shape(object, pc)) [[unlikely]]
    CONTINUE_IN(get_any);
  const Dict& table = *as_instance(object).table;
  if (pc->index >= table.used || table.entries[pc->index].key != pc->name) [[unlikely]]
    CONTINUE_IN(get_any);
  PRODUCE_AND_NEXT(table.entries[pc->index].value);
}

HANDLER(get_tuple_field) {
  Value object = frame[pc->b];
  if (!has_cached_shape(object, pc) || pc->index >= object.as_object()->count) [[unlikely]]
    CONTINUE_IN(get_any);
  PRODUCE_AND_NEXT(static_cast<Tuple*>(object.as_object())->at(pc->index));
}

// The id is that of the class's own root shape, which changes with its attributes.
bool is_cached_class(const Vm& vm, Value value, const Step* pc) {
  return is_own<Type>(vm, value, Type::klass) &&
         static_cast<Type*>(value.as_object())->root.id == pc->id;
}

HANDLER(get_from_class) {
  if (!is_cached_class(vm, frame[pc->b], pc)) [[unlikely]]
    CONTINUE_IN(get_any);
  PRODUCE_AND_NEXT(*pc->entry);
}

// For a class with a metaclass of its own, such as an enum: two look-ups in the jail's cache.
HANDLER(get_from_any_class) {
  if (!is_own<Type>(vm, frame[pc->b]) || as<Type>(frame[pc->b])->has(kMixedOwners)) [[unlikely]]
    CONTINUE_IN(get_any);
  Type& type = *as<Type>(frame[pc->b]);
  const Resolution* outer = cached_resolution(vm, *type.shape, pc->name);
  const Resolution* own = cached_resolution(vm, type.root, pc->name);
  if (outer == nullptr || own == nullptr || outer->found != nullptr || own->found == nullptr ||
      type.type().special(Special::GetAttribute) != Type::klass.special(Special::GetAttribute) ||
      real_type_of(*own->found).special(Special::Get)) [[unlikely]] {
    CONTINUE_IN(get_any);
  }
  PRODUCE_AND_NEXT(*own->found);
}

template <bool kForCall>
HANDLER(get_from_module) {
  if (frame[pc->b].as_object() != pc->module || pc->id != vm.globals_epoch) [[unlikely]] {
    pc->name = name_of(frame, pc);
    pc->id = 0;
    BECOME(kForCall ? op_GetMethod : get_any);
  }
  if (kForCall) frame[pc->a + 1] = Value();
  PRODUCE_AND_NEXT(*pc->entry);
}

void specialise_get(Vm& vm, Step* pc, Value object, const Resolution resolution) {
  if (Value* entry = module_entry(vm, object, resolution)) {
    pc->handler = get_from_module<false>;
    return cache_module_entry(vm, pc, object, entry);
  }
  if (is_own<Type>(vm, object) && resolution.found == nullptr) {
    const Resolution& own = resolve(vm, as<Type>(object)->root, resolution.name);
    pc->handler = get_from_any_class;
    if (!is_exact<Type>(object) || (own.way != Way::Constant && own.way != Way::Method)) return;
    if (as<Type>(object)->has(kMixedOwners)) return;
    pc->handler = get_from_class;
    pc->entry = own.found;
    pc->id = own.shape_id;
    return;
  }
  if (!may_cache(vm, object, resolution) || type_of(object).has(kOwnGetAttribute)) return;
  Dict* table = is<Instance>(object) && resolution.way != Way::General
                    ? existing_table(vm, *object.as_object())
                    : nullptr;
  const Value* in_table = table != nullptr && resolution.may_have_table
                              ? table->find_name(vm, resolution.name)
                              : nullptr;
  if (resolution.way == Way::Stored || resolution.way == Way::Slot) {
    pc->handler = resolution.way == Way::Stored ? get_stored : get_slot;
    pc->index = resolution.index;
  } else if (in_table != nullptr) {
    pc->handler = get_from_table;
    pc->index =
        (reinterpret_cast<uintptr_t>(in_table) - reinterpret_cast<uintptr_t>(table->entries)) /
        sizeof(DictEntry);
  } else if (resolution.way == Way::General && is_exact<TupleGetter>(*resolution.found) &&
             is<Tuple>(object)) {
    pc->handler = get_tuple_field;
    pc->index = as<TupleGetter>(*resolution.found)->index;
  } else if (resolution.way == Way::Constant && resolution.is_direct) {
    pc->handler = get_constant;
    pc->entry = resolution.found;
  } else if (resolution.way == Way::General && is_exact<Property>(*resolution.found) &&
             !type_of(object).special(Special::GetAttr)) {
    pc->handler = get_property;
    pc->cached = *resolution.found;
  } else {
    return;
  }
  pc->id = resolution.shape_id;
}

HANDLER(get_any) {
  frame.pc = pc;
  Value object = frame[pc->b];
  Str* name = pc->name;
  specialise_get(vm, pc, object, resolve(vm, shape_of(object), name));
  PRODUCE_AND_NEXT(ATTEMPT(get_attribute(vm, object, name)));
}

#define PRODUCE_METHOD(function, self) \
  do {                                 \
    Value function_ = (function);      \
    frame[pc->a + 1] = (self);         \
    PRODUCE_AND_NEXT(function_);       \
  } while (false)

// For an object whose Dict may hide the method.
HANDLER(get_unshadowed_method) {
  Value object = frame[pc->b];
  if (has_cached_shape(object, pc) && !is_foreign(vm, object)) [[likely]] {
    frame.pc = pc;
    Dict* table = existing_table(vm, *object.as_object());
    if (table == nullptr || table->find_name(vm, pc->name) == nullptr) [[likely]]
      PRODUCE_METHOD(pc->cached, object);
  }
  pc->id = 0;
  BECOME(op_GetMethod);
}

// The class in which a look-up would find a classmethod, with nothing in its way; or null.
Type* class_for_class_method(const Vm& vm, Value object, const Resolution& resolution) {
  if (is_own<Type>(vm, object, Type::klass))
    return resolution.found == nullptr ? as<Type>(object) : nullptr;
  bool is_plain = resolution.is_direct && resolution.index == Resolution::kNotStored &&
                  is_own<Instance>(vm, object);
  return is_plain && resolution.way == Way::General ? &object.as_object()->type() : nullptr;
}

HANDLER(get_any_method) {
  frame.pc = pc;
  Value object = frame[pc->b];
  Str* name = pc->name;
  const Resolution& resolution = resolve(vm, shape_of(object), name);
  if (resolution.way == Way::Method && !type_of(object).has(kOwnGetAttribute) &&
      (!is_foreign(vm, object) || is_exact<Str>(object))) {
    if (resolution.is_direct && may_cache(vm, object, resolution)) {
      pc->id = resolution.shape_id;
      pc->cached = *resolution.found;
    }
    Dict* table = resolution.may_have_table ? existing_table(vm, *object.as_object()) : nullptr;
    if (resolution.may_have_table && may_cache(vm, object, resolution)) {
      pc->handler = get_unshadowed_method;
      pc->id = resolution.shape_id;
      pc->cached = *resolution.found;
    }
    if (table == nullptr || table->find_name(vm, name) == nullptr)
      PRODUCE_METHOD(*resolution.found, object);
  } else if (Value* entry = module_entry(vm, object, resolution)) {
    pc->handler = get_from_module<true>;
    cache_module_entry(vm, pc, object, entry);
  } else if (Type* type = class_for_class_method(vm, object, resolution)) {
    Value found = type->lookup(vm, name);
    auto* wrapper = found ? try_exact<ClassMethod>(found) : nullptr;
    if (wrapper != nullptr && wrapper->function && is<Function>(wrapper->function))
      PRODUCE_METHOD(wrapper->function, type);
  }
  PRODUCE_METHOD(ATTEMPT(get_attribute(vm, object, name)), Value());
}

// SetAttr's name has the place of its constant, which is then read from the code.
template <bool kConstant>
Value value_to_set(Frame& frame, const Step* pc) {
  return kConstant ? frame.executable->code->constants[pc->b - kConstantBit] : frame[pc->b];
}

template <bool kConstant>
HANDLER(set_any);

template <bool kConstant>
HANDLER(set_stored) {
  Value object = frame[pc->a];
  size_t index = pc->index;
  if (!has_cached_shape(object, pc)) [[unlikely]] {
    const Resolution* other =
        object.is_object() ? cached_resolution(vm, *object.as_object()->shape, pc->name) : nullptr;
    if (other == nullptr || other->way != Way::Stored || is_foreign(vm, object) ||
        object.as_object()->type().has(kOwnSetAttr)) {
      CONTINUE_IN(set_any<kConstant>);
    }
    index = other->index;
  }
  as_instance(object).values[index] = value_to_set<kConstant>(frame, pc);
  NEXT();
}

template <bool kConstant>
HANDLER(set_new) {
  Value object = frame[pc->a];
  if (!has_cached_shape(object, pc)) [[unlikely]]
    CONTINUE_IN(set_any<kConstant>);
  Instance& instance = as_instance(object);
  uint32_t index = instance.shape->count;
  if (index == instance.count) [[unlikely]]
    CONTINUE_IN(set_any<kConstant>);
  instance.values[index] = value_to_set<kConstant>(frame, pc);
  instance.shape = pc->next_shape;
  NEXT();
}

template <bool kConstant>
HANDLER(set_slot) {
  Value object = frame[pc->a];
  if (!has_cached_shape(object, pc)) [[unlikely]]
    CONTINUE_IN(set_any<kConstant>);
  slot_at(*object.as_object(), pc->index) = value_to_set<kConstant>(frame, pc);
  NEXT();
}

template <bool kConstant>
HANDLER(set_any) {
  frame.pc = pc;
  Value object = frame[pc->a];
  Shape& before = shape_of(object);
  const Resolution resolution = resolve(vm, before, pc->name);
  bool is_plain = may_cache(vm, object, resolution) && resolution.way != Way::General &&
                  !before.type->has(kOwnSetAttr);
  ATTEMPT(set_attribute(vm, object, pc->name, value_to_set<kConstant>(frame, pc)));
  if (!is_plain) NEXT();
  if (resolution.way == Way::Stored || resolution.way == Way::Slot) {
    pc->handler = resolution.way == Way::Stored ? set_stored<kConstant> : set_slot<kConstant>;
    pc->index = resolution.index;
    pc->id = resolution.shape_id;
  } else if (Shape& after = shape_of(object); after.parent == &before) {
    pc->handler = set_new<kConstant>;
    pc->next_shape = &after;
    pc->id = resolution.shape_id;
  }
  NEXT();
}

// The function that super().name means, if calling it with self is all there is to do.
Value plain_super_method(Vm& vm, Frame& frame, const Step* pc, Value self) {
  Value declarer = as<Cell>(frame[pc->c])->contents;
  if (self && is_foreign(vm, self)) return {};
  if (frame[pc->b] != Value(super_type) || !self || !declarer || !is<Type>(declarer) ||
      is<Type>(self) || !type_of(self).is_subtype_of(*as<Type>(declarer))) {
    return {};
  }
  Value found = lookup_after(vm, type_of(self), *as<Type>(declarer), pc->name);
  return found && binds_as_method(found) ? found : Value();
}

}  // namespace

HANDLER(op_GetAttr) { BECOME(get_any); }
HANDLER(op_SetAttr) { BECOME(is_constant(pc->b) ? set_any<true> : set_any<false>); }
ACTION(op_DeleteAttr) { return set_attribute(vm, frame[pc->a], pc->name, Value()); }

HANDLER(op_GetMethod) {
  Value object = frame[pc->b];
  if (has_cached_shape(object, pc)) [[likely]]
    PRODUCE_METHOD(pc->cached, object);
  const Resolution* other =
      object.is_object() ? cached_resolution(vm, *object.as_object()->shape, pc->name) : nullptr;
  if (pc->id == 0 || other == nullptr || other->way != Way::Method || !other->is_direct ||
      is_foreign(vm, object))
    CONTINUE_IN(get_any_method);
  PRODUCE_METHOD(*other->found, object);
}

HANDLER(op_GetSuperMethod) {
  frame.pc = pc;
  const CodeImage& image = frame.image();
  Value self = image.positional_count != 0 ? frame[0] : Value();
  if (self && (image.variables[0].flags & VariableImage::kCell) != 0)
    self = as<Cell>(self)->contents;
  if (Value method = plain_super_method(vm, frame, pc, self)) PRODUCE_METHOD(method, self);
  Value proxy = ATTEMPT(call(vm, frame[pc->b]));
  PRODUCE_METHOD(ATTEMPT(get_attribute(vm, proxy, pc->name)), Value());
}

}  // namespace stockade::py
