// `_typing`: what a NewType does when it is called.
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

Value unchanged(Vm&, Value value) { return value; }

constexpr Member kFunctions[] = {function<unchanged>("_idfunc")};
const NativeModule kModule{"_typing", kFunctions};

}  // namespace
}  // namespace stockade::py
