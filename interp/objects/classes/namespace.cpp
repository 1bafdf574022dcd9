#include "interp/objects/classes/namespace.h"

#include "interp/objects/containers/dict.h"
#include "interp/objects/native.h"
#include "interp/objects/text/str_builder.h"

namespace stockade::py {
namespace {

Namespace* namespace_new(Vm& vm, Type& type, Args) {
  auto* attributes = make<Dict>(vm);
  auto* self = make<Namespace>(vm, type);
  self->dict = attributes;
  return self;
}

Status namespace_init(Vm& vm, Namespace& self, Args args) {
  if (args.count != 0) return raise(vm, exc::TypeError, "no positional arguments expected");
  return self.dict->merge(vm, args.keyword_dict(vm));
}

Result<Str*> namespace_repr(Vm& vm, Namespace& self) {
  MessagePart name =
      is_exact<Namespace>(self) ? MessagePart("namespace") : MessagePart(self.type());
  ReprScope scope(vm, self);
  if (scope.is_cycle()) return message(vm, "{}(...)", name);
  StrBuilder text(vm);
  Dict* attributes = self.dict->copy(vm);
  for (size_t at = 0; const DictEntry* entry = attributes->next(at);) {
    auto* key = try_as<Str>(entry->key);
    if (key == nullptr || key->length() == 0) continue;
    if (text.length() != 0) text.add(", ");
    text.add(key);
    text.add("=");
    text.add(TRY(repr(vm, entry->value)));
  }
  return message(vm, "{}({})", name, text.finish());
}

template <CompareOp kOp>
Result<Value> namespace_compare(Vm& vm, Namespace& self, Value other) {
  if (!is<Namespace>(other)) return kNotImplemented;
  return compare(vm, kOp, self.dict, as<Namespace>(other)->dict);
}

Tuple* namespace_reduce(Vm& vm, Namespace& self) {
  return Tuple::of(vm, {self.type(), empty_tuple, self.dict});
}

constexpr Member kMembers[] = {
    constructor<namespace_new>(),
    method<namespace_init>("__init__"),
    method<namespace_repr>("__repr__"),
    method<namespace_compare<CompareOp::Eq>>("__eq__"),
    method<namespace_compare<CompareOp::Ne>>("__ne__"),
    method<namespace_reduce>("__reduce__"),
    field<&Namespace::dict>("__dict__"),
};

}  // namespace

Type Namespace::klass{{
    .name = "types.SimpleNamespace",
    .layout = layout_of<Namespace>(),
    .flags = kSubclassable | kUnhashable,
    .members = kMembers,
    .doc = "An object whose attributes are the keyword arguments that made it.",
}};

Namespace* Namespace::of(Vm& vm, Dict* attributes) {
  auto* self = make<Namespace>(vm);
  self->dict = attributes;
  return self;
}

}  // namespace stockade::py
