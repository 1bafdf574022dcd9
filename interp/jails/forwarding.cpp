#include "interp/jails/forwarding.h"

#include "interp/objects/classes/instance_dict.h"
#include "interp/objects/shared.h"

namespace stockade::py {
namespace {

size_t operand_count(Special which) {
  if (which == Special::SetItem || which == Special::SetAttr) return 2;
  bool has_one = which <= Special::Ge || which == Special::Format || which == Special::GetItem ||
                 which == Special::DelItem || which == Special::Contains ||
                 which == Special::GetAttribute || which == Special::DelAttr;
  return has_one ? 1 : 0;
}

template <class Operator>
Operator operator_of(Special which, Special first) {
  return static_cast<Operator>(static_cast<int>(which) - static_cast<int>(first));
}

}  // namespace

Result<Value> perform(Vm& vm, Special which, Value target, const Args& rest) {
  if (which == Special::Call) return call_with(vm, target, rest);
  if (rest.count != operand_count(which) || rest.keywords != nullptr) {
    return raise(vm, exc::TypeError, "expected {} arguments, got {}", operand_count(which),
                 rest.all().size());
  }
  ENTER_RECURSION(vm, "");
  if (which < Special::RAdd)
    return binary(vm, operator_of<BinaryOp>(which, Special::Add), target, rest[0]);
  if (which < Special::IAdd)
    return binary(vm, operator_of<BinaryOp>(which, Special::RAdd), rest[0], target);
  if (which < Special::Lt)
    return in_place(vm, operator_of<BinaryOp>(which, Special::IAdd), target, rest[0]);
  if (which < Special::Neg)
    return compare(vm, operator_of<CompareOp>(which, Special::Lt), target, rest[0]);
  if (which < Special::Abs) return unary(vm, operator_of<UnaryOp>(which, Special::Neg), target);
  switch (which) {
    case Special::Bool:
      return to_result(vm, is_true(vm, target));
    case Special::Index:
      return index(vm, target);
    case Special::Int:
      return call(vm, int_type, {target});
    case Special::Float:
      return call(vm, float_type, {target});
    case Special::Hash:
      return to_result(vm, hash(vm, target));
    case Special::Repr:
      return repr(vm, target);
    case Special::Str:
      return str(vm, target);
    case Special::Format:
      if (!is<Str>(rest[0]))
        return raise(vm, exc::TypeError, "format spec must be str, not {}", type_of(rest[0]));
      return format(vm, target, as<Str>(rest[0]));
    case Special::Len:
      return to_result(vm, length(vm, target));
    case Special::GetItem:
      return get_item(vm, target, rest[0]);
    case Special::SetItem:
      return to_result(vm, set_item(vm, target, rest[0], rest[1]));
    case Special::DelItem:
      return to_result(vm, delete_item(vm, target, rest[0]));
    case Special::Contains:
      return to_result(vm, contains(vm, target, rest[0]));
    case Special::Iter:
      return get_iterator(vm, target);
    case Special::Next:
      return next_or_raise(vm, target);
    case Special::GetAttribute:
      return get_attribute(vm, target, TRY(attribute_name(vm, rest[0])));
    case Special::SetAttr:
    case Special::DelAttr:
      return to_result(vm, set_attribute(vm, target, TRY(attribute_name(vm, rest[0])),
                                         rest.count == 2 ? rest[1] : Value()));
    default:
      break;
  }
  if (Value method = type_of(target).special(which)) return call_unbound(vm, method, {target});
  return raise(vm, exc::TypeError, "'{}' object has no {}", type_of(target),
               shared_runtime.special_names[static_cast<size_t>(which)]);
}

}  // namespace stockade::py
