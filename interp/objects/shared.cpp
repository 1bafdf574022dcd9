#include "interp/objects/shared.h"

#include "allocator/arena.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/set.h"
#include "interp/objects/module.h"

namespace stockade::py {

SharedRuntime shared_runtime;

namespace {

constexpr size_t kUsualSharedBytes = 512 << 10;

Vm* build_shared_runtime() {
  // Neither is ever destroyed: another thread's jail may outlive main().
  [[clang::no_destroy]] static Arena arena;
  arena.expect_to_fill(kUsualSharedBytes);
  [[clang::no_destroy]] static Vm vm(arena, nullptr, nullptr);
  vm.depth_left = vm.jail->recursion_limit;
  shared_runtime.heap = &vm.heap;
  intern_static_names(vm);

  size_t count = 0;
#define STOCKADE_AS_NAME(name, text) shared_runtime.special_names[count++] = "__" #text "__"_s;
  STOCKADE_SPECIALS(STOCKADE_AS_NAME)
#undef STOCKADE_AS_NAME

  complete_native_types(vm);
  shared_runtime.type_call = Type::klass.special(Special::Call);
  shared_runtime.class_attribute = object_type.lookup(vm, "__class__"_s);
  Result<Module*> builtins = make_native_module(vm, "builtins"_s);
  CHECK(!builtins.failed());
  shared_runtime.builtins = builtins.take()->dict;
  count = 0;
  for (Str* name : {"len"_s, "abs"_s, "ord"_s, "type"_s, "isinstance"_s, "min"_s, "max"_s}) {
    shared_runtime.common[count++] = shared_runtime.builtins->get_name(vm, name);
  }
  for (Value method : {List::klass.lookup(vm, "append"_s), List::klass.lookup(vm, "pop"_s),
                       Set::klass.lookup(vm, "add"_s), Dict::klass.lookup(vm, "get"_s)}) {
    shared_runtime.common[count++] = method;
  }
  shared_runtime.last_shape_id = vm.last_shape_id;
  share_interned_names(vm);
  return &vm;
}

}  // namespace

void initialize_shared_runtime() {
  [[maybe_unused]] static Vm* const builder = build_shared_runtime();
}

}  // namespace stockade::py
