// What all jails share: the native types, their names and the builtins, made once per process.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

// The builtins and methods that the VM has short cuts for.
enum class Common : uint8_t {
  Len,
  Abs,
  Ord,
  Type,
  IsInstance,
  Min,
  Max,
  ListAppend,
  ListPop,
  SetAdd,
  DictGet
};
inline constexpr size_t kCommonCount = static_cast<size_t>(Common::DictGet) + 1;

struct SharedRuntime {
  Heap* heap;
  Dict* builtins;
  uint32_t last_shape_id;
  Str* special_names[kSpecialCount];
  // type's own special methods, which fast paths stand in for.
  Value type_call;
  Value class_attribute;  // object.__class__
  Value common[kCommonCount];
};

// Written only by initialize_shared_runtime().
extern SharedRuntime shared_runtime;
// The first call does the work. Safe from many threads.
void initialize_shared_runtime();

struct NativeTypeEntry {
  Type* type;
  TypeSpec spec;
};
Span<NativeTypeEntry> native_types();

// The steps of initialize_shared_runtime(), which other files know how to do.
void intern_static_names(Vm& vm);
void share_interned_names(Vm& vm);
void complete_native_types(Vm& vm);

// Whether `method` is object's own for this special.
inline bool is_object_default(Value method, Special which) {
  return method == object_type.special(which);
}

}  // namespace stockade::py
