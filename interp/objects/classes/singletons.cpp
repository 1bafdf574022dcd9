// The types of None, NotImplemented and Ellipsis.
#include "interp/objects/native.h"

namespace stockade::py {
namespace {

// A method's receiver, which must be the singleton with these bits.
template <uint64_t kBits>
struct Only {};

}  // namespace

template <uint64_t kBits>
struct Convert<Only<kBits>> : ConvertByValue<Only<kBits>> {
  static Result<Only<kBits>> from(Vm& vm, Value value, ArgumentSite site) {
    if (value.bits() == kBits) return Only<kBits>{};
    return raise_wrong_type(vm, site, type_of(Value::from_bits(kBits)).native_name, value);
  }
};

namespace {

using OnlyNone = Only<kNone.bits()>;
using OnlyNotImplemented = Only<kNotImplemented.bits()>;
using OnlyEllipsis = Only<kEllipsis.bits()>;

template <uint64_t kBits>
Result<Value> singleton_new(Vm& vm, Type& type, Args args) {
  if (args.all().empty()) return Value::from_bits(kBits);
  return raise(vm, exc::TypeError, "{} takes no arguments",
               kBits == kEllipsis.bits() ? MessagePart("EllipsisType") : MessagePart(type));
}

Str* none_name(Vm&, OnlyNone) { return "None"_s; }
bool none_truth(Vm&, OnlyNone) { return false; }
Str* not_implemented_name(Vm&, OnlyNotImplemented) { return "NotImplemented"_s; }
Str* ellipsis_name(Vm&, OnlyEllipsis) { return "Ellipsis"_s; }

Result<bool> not_implemented_truth(Vm& vm, OnlyNotImplemented) {
  TRY(warn(vm, exc::DeprecationWarning,
           "NotImplemented should not be used in a boolean context"_s));
  return true;
}

constexpr Member kNoneMembers[] = {
    constructor<singleton_new<kNone.bits()>>(),
    method<none_name>("__repr__"),
    method<none_truth>("__bool__"),
};
constexpr Member kNotImplementedMembers[] = {
    constructor<singleton_new<kNotImplemented.bits()>>(),
    method<not_implemented_name>("__repr__"),
    method<not_implemented_name>("__reduce__"),
    method<not_implemented_truth>("__bool__"),
};
constexpr Member kEllipsisMembers[] = {
    constructor<singleton_new<kEllipsis.bits()>>(),
    method<ellipsis_name>("__repr__"),
    method<ellipsis_name>("__reduce__"),
};

}  // namespace

Type none_type{{.name = "NoneType", .layout = layout_of<Object>(), .members = kNoneMembers}};
Type not_implemented_type{{.name = "NotImplementedType",
                           .layout = layout_of<Object>(),
                           .members = kNotImplementedMembers}};
Type ellipsis_type{
    {.name = "ellipsis", .layout = layout_of<Object>(), .members = kEllipsisMembers}};

}  // namespace stockade::py
