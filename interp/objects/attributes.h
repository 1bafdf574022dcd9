// Getting, setting and deleting attributes, and where objects store them.
//
// Names may be any str. Interned ones are quickest.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

// The layout of `object` and of classes with no other native base. The Values of __slots__ follow
// it, at fixed offsets, and then room for the first few attributes.
struct Instance : Object {
  static constexpr Kind kKind = Kind::Instance;

  // With kShapedAttributes only. The shape says which of the two holds; `count` is the capacity.
  union {
    Value* values;
    Dict* table;
  };

  bool uses_table() const { return shape == &type().dict_shape; }
};

// The descriptor of one name in __slots__. The Value at `offset` is empty while it is unset.
struct SlotDescriptor : Object {
  static Type klass;

  Type* declarer;
  Str* name;
  uint32_t offset;
};

struct Property : Object {
  static Type klass;

  Value getter;  // these three are empty if absent
  Value setter;
  Value deleter;
  Value doc;
  Value name;
};

// classmethod and staticmethod.
struct MethodWrapper : Object {
  Value function;  // empty until __init__
  Dict* dict;
};
struct ClassMethod : MethodWrapper {
  static Type klass;
};
struct StaticMethod : MethodWrapper {
  static Type klass;
};

Result<Value> get_attribute(Vm& vm, Value object, Str* name);
// The empty Value in place of AttributeError.
Result<Value> find_attribute(Vm& vm, Value object, Str* name);
// An empty `value` deletes, here and below.
Status set_attribute(Vm& vm, Value object, Str* name, Value value);

// What object.__getattribute__ and type.__getattribute__ find; the empty Value if nothing.
Result<Value> generic_find_attribute(Vm& vm, Value object, Str* name);
Result<Value> type_find_attribute(Vm& vm, Type& type, Str* name);
// The AttributeError for that case, worded for an object, a class or a module.
Raised raise_no_attribute(Vm& vm, Value object, Str* name);
// object.__setattr__ and type.__setattr__.
Status generic_set_attribute(Vm& vm, Value object, Str* name, Value value);
Status type_set_attribute(Vm& vm, Type& type, Str* name, Value value);

// Applies __get__, if `descriptor` has one. `instance` is empty for access through the class.
Result<Value> bind(Vm& vm, Value descriptor, Value instance, Type& owner);
// A method from the object's type, bound; the empty Value if there is none.
Result<Value> find_special(Vm& vm, Value object, Str* name);

inline bool has_instance_dict(const Type& type) {
  return type.dict_offset != 0 || type.has(kShapedAttributes);
}
// The object's __dict__, made if need be; null if its type gives it none.
Dict* instance_dict(Vm& vm, Value object);
void replace_instance_dict(Vm& vm, Object& object, Dict* dict);
// `object.__class__ = type`. The caller has checked that the layouts are the same.
void change_type(Vm& vm, Object& object, Type& type);

}  // namespace stockade::py
