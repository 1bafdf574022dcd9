// The part of sys that sets how many digits int() and str() convert.
#include "interp/objects/module.h"
#include "interp/objects/numbers/int_text.h"

namespace stockade::py {
namespace {

Status set_int_max_str_digits(Vm& vm, int limit) {
  if (limit != 0 && limit < kLeastDigitLimit)
    return raise(vm, exc::ValueError, "maxdigits must be 0 or larger than {}", kLeastDigitLimit);
  set_digit_limit(vm, limit);
  return {};
}

constexpr Member kFunctions[] = {
    function<digit_limit>("get_int_max_str_digits"),
    function<set_int_max_str_digits>("set_int_max_str_digits", "maxdigits"),
};

const NativeModule kModule("sys", kFunctions);

}  // namespace
}  // namespace stockade::py
