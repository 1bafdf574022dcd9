// Where objects keep their own attributes.
//
// An Instance keeps them in an array, in the order that its Shape gives. It moves them to a Dict
// for good when a program asks for __dict__, deletes one, or uses too many names.
#include "interp/objects/containers/dict.h"
#include "interp/objects/lifetime.h"
#include "interp/objects/ownership.h"
#include "interp/objects/resolution.h"

namespace stockade::py {
namespace {

constexpr uint32_t kMostShapedAttributes = 64;
constexpr uint32_t kMostInlineAttributes = 29;
constexpr uint32_t kMostShapesOfAType = 512;

Dict*& table_field(Vm& vm, Object& object) {
  auto* start = reinterpret_cast<std::byte*>(&object);
  int32_t offset = object.type().dict_offset;
  std::byte* field = offset > 0 ? start + offset : vm.heap.cell_of(start).end() - sizeof(Dict*);
  return *reinterpret_cast<Dict**>(field);
}

void use_table(Instance& instance, Dict* table) {
  if (!instance.uses_table()) {
    for (uint32_t index = 0; index < instance.shape->count; ++index)
      instance.values[index] = Value();
  }
  instance.shape = &instance.type().dict_shape;
  instance.table = table;
}

void add_in_order(Vm& vm, Dict& table, const Instance& instance, const Shape& shape) {
  if (shape.count == 0) return;
  add_in_order(vm, table, instance, *shape.parent);
  table.set_name(vm, shape.name, instance.values[shape.count - 1]);
}

Dict* move_to_table(Vm& vm, Instance& instance) {
  if (!instance.uses_table()) {
    auto* table = make<Dict>(vm);
    table->reserve(vm, instance.shape->count);
    add_in_order(vm, *table, instance, *instance.shape);
    use_table(instance, table);
  }
  return instance.table;
}

// Null if the type has all the shapes that it may.
Shape* shape_after_adding(Vm& vm, Shape& shape, Str* name) {
  for (Shape* child = shape.first_child; child != nullptr; child = child->next_sibling) {
    if (child->name == name) return child;
  }
  Type& type = *shape.type;
  if (shape.count == kMostShapedAttributes || type.shape_count == kMostShapesOfAType)
    return nullptr;
  auto* child = static_cast<Shape*>(vm.heap.allocate(sizeof(Shape), Contents::Pointers));
  *child = {&type, next_shape_id(vm), shape.count + 1, name, &shape, nullptr, shape.first_child};
  shape.first_child = child;
  ++type.shape_count;
  if (child->count > type.inline_capacity && child->count <= kMostInlineAttributes) {
    type.inline_capacity = static_cast<uint8_t>(child->count);
  }
  return child;
}

bool store_shaped(Vm& vm, Instance& instance, Str* name, Value value) {
  for (const Shape* at = instance.shape; at->count != 0; at = at->parent) {
    if (at->name != name) continue;
    instance.values[at->count - 1] = value;
    return true;
  }
  Shape* next = shape_after_adding(vm, *instance.shape, name);
  if (next == nullptr) return false;
  uint32_t used = instance.shape->count;
  if (used == instance.count) {
    Span<Value> larger = allocate_array<Value>(vm, 2 * size_t{used} + 4);
    for (uint32_t index = 0; index < used; ++index) {
      larger[index] = instance.values[index];
      instance.values[index] = Value();
    }
    instance.values = larger.data();
    instance.count = static_cast<uint32_t>(larger.size());
  }
  instance.values[used] = value;
  instance.shape = next;
  return true;
}

}  // namespace

Dict* existing_table(Vm& vm, Object& object) {
  if (object.kind == Kind::Instance) {
    auto& instance = static_cast<Instance&>(object);
    return instance.uses_table() ? instance.table : nullptr;
  }
  return object.type().dict_offset != 0 ? table_field(vm, object) : nullptr;
}

Dict* instance_dict(Vm& vm, Value value) {
  if (!value.is_object() || value.as_object()->is_shared()) return nullptr;
  Object& object = *value.as_object();
  if (!is_visible(object)) return nullptr;
  OnBehalfOf owner(vm, object.owner);
  if (object.type().has(kShapedAttributes)) return move_to_table(vm, *as<Instance>(value));
  if (object.type().dict_offset == 0) return nullptr;
  Dict*& table = table_field(vm, object);
  if (table == nullptr) table = make<Dict>(vm);
  return table;
}

void replace_instance_dict(Vm& vm, Object& object, Dict* dict) {
  CHECK(has_instance_dict(object.type()));
  if (dict == nullptr) dict = make<Dict>(vm);
  if (object.type().has(kShapedAttributes)) return use_table(*as<Instance>(object), dict);
  table_field(vm, object) = dict;
  if (object.kind == Kind::Module) vm.invalidate_global_caches();
}

void change_type(Vm& vm, Object& object, Type& type) {
  bool shaped = object.type().has(kShapedAttributes);
  CHECK(shaped == type.has(kShapedAttributes) && object.kind == type.instance_kind);
  if (type.owner != object.owner) note_mixed_owners(vm, type);
  if (shaped) move_to_table(vm, *as<Instance>(object));
  if (type.special(Special::Del) && !object.type().special(Special::Del))
    register_finalizer(vm, object);
  object.shape = shaped ? &type.dict_shape : &type.root;
  if (object.kind == Kind::Module) vm.invalidate_global_caches();
}

bool store_own_attribute(Vm& vm, Object& object, Str* name, Value value) {
  if (value && object.type().has(kShapedAttributes)) {
    Instance& instance = *as<Instance>(object);
    if (!instance.uses_table() && store_shaped(vm, instance, name, value)) return true;
  }
  Dict* table = instance_dict(vm, object);
  if (table == nullptr) return false;
  if (!value) return static_cast<bool>(table->remove_name(vm, name));
  table->set_name(vm, name, value);
  return true;
}

}  // namespace stockade::py
