#include "interp/jails/forwarding.h"
#include "interp/jails/guard.h"

namespace stockade::py {
namespace {

// Whoever can see a box may use it as its contents.
struct AsContents {
  template <Special kSpecial>
  static Result<Value> forward(Vm& vm, Value self, const Args& rest) {
    auto* box = try_as<Box>(self);
    if (box == nullptr) return raise_outside(vm);
    return perform(vm, kSpecial, box->contents, rest);
  }
};

}  // namespace

Type Box::klass{{.name = "stockade.box",
                 .layout = layout_of<Box>(),
                 .members = kForwardingMembers<AsContents>}};

Value seal(Vm& vm, Value value, const Object& found_in) {
  if (!is_scalar(value)) return value;
  auto* box = make<Box>(vm);
  box->owner = found_in.owner;
  box->home = &vm.owner_of(found_in);
  box->contents = value;
  return box;
}

Value open_box(Vm& vm, Value value) {
  auto* box = value ? try_exact<Box>(value) : nullptr;
  return box != nullptr && owns(vm, *vm.jail, *box) ? box->contents : value;
}

}  // namespace stockade::py
