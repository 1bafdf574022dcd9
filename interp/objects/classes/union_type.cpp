// types.UnionType: int | str.
#include "interp/objects/classes/generic_alias.h"
#include "interp/objects/classes/instance_dict.h"
#include "interp/objects/classes/type_parameters.h"
#include "interp/objects/containers/set.h"
#include "interp/objects/text/str_builder.h"

namespace stockade::py {
namespace {

bool can_join(Value value) {
  return value.is_none() || is<Type>(value) || is<GenericAlias>(value) || is<UnionType>(value);
}

Status add_distinct(Vm& vm, Vector<Value>& members, Value member) {
  vm.poll();
  for (Value present : members) {
    if (present == member) return {};
    if (is<GenericAlias>(present) && is<GenericAlias>(member) && TRY(equal(vm, present, member)))
      return {};
  }
  members.push(vm, member);
  return {};
}

Result<Str*> union_repr(Vm& vm, UnionType& self) {
  StrBuilder text(vm);
  for (Value member : self.arguments->items()) {
    if (text.length() != 0) text.add(" | ");
    text.add(member == none_type ? "None"_s : TRY(describe_type_argument(vm, member)));
  }
  return text.finish();
}

Result<Value> member_set(Vm& vm, UnionType& self) {
  return call(vm, Set::frozen_klass, {self.arguments});
}

Result<int64_t> union_hash(Vm& vm, UnionType& self) {
  ENTER_RECURSION(vm, " while hashing");
  return hash(vm, TRY(member_set(vm, self)));
}

Result<Value> union_equal(Vm& vm, UnionType& self, Value other) {
  if (!is<UnionType>(other)) return kNotImplemented;
  return compare(vm, CompareOp::Eq, TRY(member_set(vm, self)),
                 TRY(member_set(vm, *as<UnionType>(other))));
}

Result<Tuple*> union_parameters(Vm& vm, UnionType& self) {
  if (self.parameters == nullptr) self.parameters = TRY(type_parameters_in(vm, *self.arguments));
  return self.parameters;
}

Result<Value> union_getitem(Vm& vm, UnionType& self, Value item) {
  Tuple* parameters = TRY(union_parameters(vm, self));
  Value joined;
  for (Value member :
       TRY(substitute_parameters(vm, self, *self.arguments, *parameters, item))->items())
    joined = joined ? TRY(binary(vm, BinaryOp::Or, joined, member)) : member;
  return joined.value_or(self);
}

Result<Value> union_getattribute(Vm& vm, UnionType& self, Value name_value) {
  Str* name = TRY(attribute_name(vm, name_value));
  if (name->equals("__module__")) return "types"_s;
  if (Value found = TRY(generic_find_attribute(vm, self, name))) return found;
  return raise_no_attribute(vm, self, name);
}

Result<Value> union_or(Vm& vm, UnionType& self, Value other) { return make_union(vm, self, other); }
Result<Value> union_ror(Vm& vm, UnionType& self, Value other) {
  return make_union(vm, other, self);
}

constexpr Member kMembers[] = {
    method<union_repr>("__repr__"),
    method<union_hash>("__hash__"),
    method<union_equal>("__eq__"),
    method<union_getitem>("__getitem__"),
    method<union_getattribute>("__getattribute__"),
    method<union_or>("__or__"),
    method<union_ror>("__ror__"),
    field<&UnionType::arguments>("__args__"),
    property<union_parameters>("__parameters__"),
};

}  // namespace

Type UnionType::klass{{
    .name = "types.UnionType",
    .layout = layout_of<UnionType>(),
    .members = kMembers,
    .doc = "A choice of types, such as int | str.",
}};

Result<Value> make_union(Vm& vm, Value left, Value right) {
  if (!can_join(left) || !can_join(right)) return kNotImplemented;
  Vector<Value> members;
  for (Value side : {left, right}) {
    if (side.is_none()) side = none_type;
    for (Value member :
         is<UnionType>(side) ? Values(as<UnionType>(side)->arguments->items()) : Values(&side, 1))
      TRY(add_distinct(vm, members, member));
  }
  if (members.size() == 1) return members[0];
  Tuple* arguments = Tuple::of(vm, members.view());
  auto* joined = make<UnionType>(vm);
  joined->arguments = arguments;
  return joined;
}

}  // namespace stockade::py
