#include "interp/jails/cells.h"

#include <algorithm>
#include <vector>

#include "interp/objects/shared.h"

namespace stockade::py {
namespace {

bool is_native_shape(const Shape* shape) {
  static const std::vector<const Shape*> kSorted = [] {
    std::vector<const Shape*> shapes;
    for (const NativeTypeEntry& entry : native_types()) shapes.push_back(&entry.type->root);
    std::ranges::sort(shapes);
    return shapes;
  }();
  return std::ranges::binary_search(kSorted, shape);
}

// No Value points inside a cell, so a program cannot make an array pass for an object.
bool is_shape_in_class(const Vm& vm, const Shape* shape) {
  Span<std::byte> cell = vm.heap.cell_of(shape);
  if (cell.size() < sizeof(Type)) return false;
  const auto* type = reinterpret_cast<const Type*>(cell.data());
  return (shape == &type->root || shape == &type->dict_shape) && type->root.type == type;
}

}  // namespace

Object* object_in(const Vm& vm, Span<std::byte> cell) {
  auto* object = reinterpret_cast<Object*>(cell.data());
  return is_native_shape(object->shape) || is_shape_in_class(vm, object->shape) ? object : nullptr;
}

bool has_field(const Object& object, const Object& target) {
  Span words(reinterpret_cast<const void* const*>(&object),
             object.type().layout->instance_size / sizeof(void*));
  return std::ranges::count(words.from(sizeof(Object) / sizeof(void*)), &target) != 0;
}

}  // namespace stockade::py
