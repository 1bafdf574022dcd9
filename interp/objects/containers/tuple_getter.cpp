#include "interp/objects/containers/tuple_getter.h"

#include "interp/objects/containers/support.h"

namespace stockade::py {
namespace {

TupleGetter* getter_new(Vm& vm, Type&, int64_t index, Value doc) {
  auto* self = make<TupleGetter>(vm);
  self->index = index;
  self->doc = doc;
  return self;
}

Result<Value> getter_get(Vm& vm, TupleGetter& self, Value instance, Optional<Value>) {
  if (instance.is_none()) return self;
  Tuple* tuple = try_as<Tuple>(instance);
  if (tuple == nullptr) {
    return raise(vm, exc::TypeError,
                 "descriptor for index '{}' for tuple subclasses doesn't apply to '{}' object",
                 self.index, type_of(instance));
  }
  auto at = static_cast<size_t>(self.index);
  if (at >= tuple->size()) return raise(vm, exc::IndexError, "tuple index out of range");
  return tuple->at(at);
}

Status getter_set(Vm& vm, TupleGetter&, Value, Value) {
  return raise(vm, exc::AttributeError, "can't set attribute");
}

Status getter_delete(Vm& vm, TupleGetter&, Value) {
  return raise(vm, exc::AttributeError, "can't delete attribute");
}

Result<Str*> getter_repr(Vm& vm, TupleGetter& self) {
  return message(vm, "_tuplegetter({}, {})", self.index, TRY(repr(vm, self.doc.value_or(kNone))));
}

Tuple* getter_reduce(Vm& vm, TupleGetter& self) {
  return reduction(vm, self.type(), {make_int(vm, self.index), self.doc.value_or(kNone)});
}

constexpr Member kMembers[] = {
    constructor<getter_new>(),
    method<getter_get>("__get__"),
    method<getter_set>("__set__"),
    method<getter_delete>("__delete__"),
    method<getter_repr>("__repr__"),
    method<getter_reduce>("__reduce__"),
    writable_field<&TupleGetter::doc>("__doc__"),
};

}  // namespace

Type TupleGetter::klass{{
    .name = "_collections._tuplegetter",
    .layout = layout_of<TupleGetter>(),
    .members = kMembers,
}};

}  // namespace stockade::py
