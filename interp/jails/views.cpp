#include "interp/jails/views.h"

#include <algorithm>

#include "interp/jails/cells.h"
#include "interp/jails/forwarding.h"
#include "interp/jails/guard.h"
#include "interp/objects/binary/memory_view.h"
#include "interp/objects/classes/mapping_proxy.h"
#include "interp/objects/containers/dict_iterator.h"
#include "interp/objects/resolution.h"
#include "interp/vm/frame_object.h"

namespace stockade::py {
namespace {

// None of these holds anything that it would call.
bool is_view_of(const Object& object, const Object& container) {
  if (!object.type().is_shared()) return false;
  std::string_view name = object.type().native_name;
  bool is_view = has_layout<DictView>(object) || has_layout<MemoryView>(object) ||
                 (name.ends_with("iterator") && name != "callable_iterator" && name != "iterator" &&
                  !name.starts_with("stockade."));
  return is_view && has_field(object, container);
}

struct Lease : Object {
  static Type klass;

  Object* source;
  Value view;
  Value target;  // the view, or one of its bound methods
};

Value make_lease(Vm& vm, Object& source, Value view, Value target) {
  auto* lease = make<Lease>(vm);
  lease->source = &source;
  lease->view = view;
  lease->target = target;
  return lease;
}

struct WhileAllowed {
  template <Special kSpecial>
  static Result<Value> forward(Vm& vm, Value self, const Args& rest) {
    auto* lease = try_as<Lease>(self);
    if (lease == nullptr) return raise_outside(vm);
    TRY(require_access(vm, *lease->source));
    Grant view(vm, lease->view);
    Grant target(vm, lease->target);
    Value result = TRY(perform(vm, kSpecial, lease->target, rest));
    if (result == lease->target) return self;
    if (has_layout<Native>(result) && as<Native>(result)->self == lease->view)
      return make_lease(vm, *lease->source, lease->view, result);
    result = lease_if_view(vm, result, *lease->source);
    bool needs_view = kSpecial == Special::Iter && !has_layout<Lease>(result);
    return needs_view ? make_lease(vm, *lease->source, lease->view, result) : result;
  }
};

Type Lease::klass{{
    .name = "stockade.lease",
    .layout = layout_of<Lease>(),
    .members = kForwardingMembers<WhileAllowed>,
}};

// These reach what they refer to only through the generic operations.
bool only_holds(const Object& object) {
  return has_layout<MappingProxy>(object) || has_layout<FrameObject>(object) ||
         has_layout<Guard>(object) || has_layout<Lease>(object);
}

bool has_as_part(Vm& vm, Object& object, const Object& container) {
  if (Value(existing_table(vm, object)) == container) return true;
  if (has_layout<Function>(object)) {
    const Function& function = *as<Function>(object);
    return Value(function.keyword_defaults) == container ||
           Value(function.annotations) == container;
  }
  return object.kind == Kind::Other && !only_holds(object) && has_field(object, container) &&
         !is_view_of(object, container);
}

bool refers_to(Span<std::byte> cell, const Object& target) {
  Span words(reinterpret_cast<const void* const*>(cell.data()), cell.size() / sizeof(void*));
  return std::ranges::find(words, &target) != words.end();
}

// The interpreter's own tables: sys.modules, the builtins, the registries of native modules.
bool has_as_state(const Vm& vm, const Jail& jail, const Object& container) {
  return refers_to(vm.heap.cell_of(&jail), container) ||
         std::ranges::any_of(jail.states, [&](const void* state) {
           return state != nullptr && refers_to(vm.heap.cell_of(state), container);
         });
}

// Visits each object that refers to `container` and would not own it if it were `owner`'s.
template <class Visit>
void for_each_stranger(Vm& vm, const Object& container, const Jail& owner, Visit visit) {
  auto examine = [&](Span<std::byte> cell) {
    Object* object = refers_to(cell, container) ? object_in(vm, cell) : nullptr;
    const Jail* holder = object != nullptr ? vm.jails[object->owner] : nullptr;
    if (holder != nullptr && !is_within(owner, *holder)) visit(*object);
  };
  vm.heap.for_each_scanned_cell(
      [](void* context, Span<std::byte> cell) {
        (*static_cast<decltype(examine)*>(context))(cell);
      },
      &examine);
}

}  // namespace

Value lease_if_view(Vm& vm, Value result, Object& source) {
  if (is_scalar(result) || result.as_object()->owner != vm.jail_id) return result;
  if (!is_view_of(*result.as_object(), source)) return result;
  // A reflected operator may yet be handed the view itself. The root is sure to outlive it.
  result.as_object()->owner = vm.root->id;
  return make_lease(vm, source, result, result);
}

Value lease_iterator(Vm& vm, Value iterator, Object& source) {
  return is_foreign(vm, iterator) ? make_lease(vm, source, iterator, iterator) : iterator;
}

bool is_built_in(Vm& vm, const Object& container, const Jail& to, const Object& moving) {
  bool found = std::ranges::any_of(vm.jails, [&](const Jail* jail) {
    return jail != nullptr && !is_within(to, *jail) && has_as_state(vm, *jail, container);
  });
  for_each_stranger(vm, container, to, [&](Object& object) {
    found = found || (&object != &moving && has_as_part(vm, object, container));
  });
  return found;
}

void revoke_views(Vm& vm, Object& container) {
  for_each_stranger(vm, container, vm.owner_of(container), [&](Object& object) {
    if (!is_view_of(object, container)) return;
    object.shape = &outside_type.root;
    object.kind = Kind::Other;
  });
}

}  // namespace stockade::py
