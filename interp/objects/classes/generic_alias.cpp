#include "interp/objects/classes/generic_alias.h"

#include "interp/objects/classes/instance_dict.h"
#include "interp/objects/classes/type_parameters.h"
#include "interp/objects/module.h"
#include "interp/objects/text/str_builder.h"

namespace stockade::py {
namespace {

// The attributes that are the alias's own. It passes all others on to its origin.
constexpr std::string_view kOwnAttributes[] = {
    "__class__",
    "__origin__",
    "__args__",
    "__unpacked__",
    "__parameters__",
    "__mro_entries__",
    "__reduce_ex__",
    "__reduce__",
    "__copy__",
    "__deepcopy__",
    "__typing_unpacked_tuple_args__",
};

GenericAlias* alias_new(Vm& vm, Type& type, Value origin, Value arguments) {
  Tuple* all = is<Tuple>(arguments) ? as<Tuple>(arguments) : Tuple::of(vm, {arguments});
  auto* alias = make<GenericAlias>(vm, type);
  alias->origin = origin;
  alias->arguments = all;
  return alias;
}

GenericAlias* with_arguments(Vm& vm, GenericAlias& self, Tuple* arguments, bool starred) {
  GenericAlias* alias = alias_new(vm, GenericAlias::klass, self.origin, arguments);
  alias->starred = starred;
  return alias;
}

Result<Str*> alias_repr(Vm& vm, GenericAlias& self) {
  StrBuilder text(vm);
  if (self.arguments->size() == 0) text.add("()");
  for (size_t i = 0; i < self.arguments->size(); ++i) {
    if (i != 0) text.add(", ");
    text.add(TRY(describe_type_argument(vm, self.arguments->at(i))));
  }
  return message(vm, "{}{}[{}]", self.starred ? "*" : "",
                 TRY(describe_type_argument(vm, self.origin)), text.finish());
}

Result<Tuple*> alias_parameters(Vm& vm, GenericAlias& self) {
  if (self.parameters == nullptr) self.parameters = TRY(type_parameters_in(vm, *self.arguments));
  return self.parameters;
}

Result<Value> alias_getitem(Vm& vm, GenericAlias& self, Value item) {
  Tuple* parameters = TRY(alias_parameters(vm, self));
  return with_arguments(vm, self,
                        TRY(substitute_parameters(vm, self, *self.arguments, *parameters, item)),
                        self.starred);
}

Result<int64_t> alias_hash(Vm& vm, GenericAlias& self) {
  ENTER_RECURSION(vm, " while hashing");
  return TRY(hash(vm, self.origin)) ^ TRY(hash(vm, self.arguments));
}

Result<Value> alias_equal(Vm& vm, GenericAlias& self, Value other_value) {
  auto* other = try_as<GenericAlias>(other_value);
  if (other == nullptr) return kNotImplemented;
  if (self.starred != other->starred || !TRY(equal(vm, self.origin, other->origin))) return kFalse;
  return compare(vm, CompareOp::Eq, self.arguments, other->arguments);
}

Result<Value> alias_call(Vm& vm, GenericAlias& self, Args args) {
  ENTER_RECURSION(vm, " while calling a Python object");
  Value made = TRY(call_with(vm, self.origin, args));
  if (set_attribute(vm, made, "__orig_class__"_s, self).failed() &&
      catch_raised(vm, exc::AttributeError) == nullptr &&
      catch_raised(vm, exc::TypeError) == nullptr)
    return Raised{};
  return made;
}

Result<Value> alias_getattribute(Vm& vm, GenericAlias& self, Value name_value) {
  ENTER_RECURSION(vm, " in a generic alias");
  Str* name = TRY(attribute_name(vm, name_value));
  for (std::string_view own : kOwnAttributes) {
    if (!name->equals(own)) continue;
    if (Value found = TRY(generic_find_attribute(vm, self, name))) return found;
    return raise_no_attribute(vm, self, name);
  }
  return get_attribute(vm, self.origin, name);
}

Result<List*> alias_dir(Vm& vm, GenericAlias& self) {
  ENTER_RECURSION(vm, " in dir()");
  List* names = TRY(to_list(vm, TRY(call_special(vm, "__dir__"_s, {self.origin})).value_or(kNone)));
  for (std::string_view own : kOwnAttributes) {
    if (!TRY(contains(vm, names, intern(vm, own)))) names->append(vm, intern(vm, own));
  }
  return names;
}

// Yields the alias once, with a star.
struct AliasIterator : Object {
  static Type klass;

  GenericAlias* alias;  // null once it is exhausted
};

Result<Value> iterator_next(Vm& vm, AliasIterator& self) {
  if (self.alias == nullptr) return Value();
  Value starred = with_arguments(vm, *self.alias, self.alias->arguments, true);
  self.alias = nullptr;
  return starred;
}

Result<Tuple*> iterator_reduce(Vm& vm, AliasIterator& self) {
  Value iter = TRY(import_from(vm, "builtins"_s, "iter"_s));
  return Tuple::of(vm, {iter, Tuple::of(vm, {Value(self.alias).value_or(empty_tuple)})});
}

constexpr Member kIteratorMembers[] = {method<iterator_reduce>("__reduce__")};
Type AliasIterator::klass{{
    .name = "generic_alias_iterator",
    .layout = layout_of<AliasIterator>(),
    .members = kIteratorMembers,
    .next = next_of<AliasIterator, iterator_next>,
}};

AliasIterator* alias_iter(Vm& vm, GenericAlias& self) {
  auto* iterator = make<AliasIterator>(vm);
  iterator->alias = &self;
  return iterator;
}

Result<Tuple*> alias_reduce(Vm& vm, GenericAlias& self) {
  if (!self.starred)
    return Tuple::of(vm, {self.type(), Tuple::of(vm, {self.origin, self.arguments})});
  return Tuple::of(
      vm, {TRY(import_from(vm, "builtins"_s, "next"_s)),
           Tuple::of(vm, {alias_iter(vm, *with_arguments(vm, self, self.arguments, false))})});
}

Tuple* alias_mro_entries(Vm& vm, GenericAlias& self, Value) { return Tuple::of(vm, {self.origin}); }

Tuple* unpacked_tuple_arguments(Vm&, GenericAlias& self) {
  return self.starred && self.origin == Tuple::klass ? self.arguments : nullptr;
}

template <NameText kFunction>
Result<Value> refuse_check(Vm& vm, GenericAlias&, Value) {
  return raise(vm, exc::TypeError, "{}() argument 2 cannot be a parameterized generic",
               static_cast<const char*>(kFunction.characters));
}

Result<Value> alias_or(Vm& vm, GenericAlias& self, Value other) {
  return make_union(vm, self, other);
}
Result<Value> alias_ror(Vm& vm, GenericAlias& self, Value other) {
  return make_union(vm, other, self);
}

constexpr Member kMembers[] = {
    constructor<alias_new>(),
    method<alias_repr>("__repr__"),
    method<alias_getitem>("__getitem__"),
    method<alias_hash>("__hash__"),
    method<alias_equal>("__eq__"),
    method<alias_call>("__call__"),
    method<alias_getattribute>("__getattribute__"),
    method<alias_dir>("__dir__"),
    method<alias_iter>("__iter__"),
    method<alias_reduce>("__reduce__"),
    method<alias_mro_entries>("__mro_entries__"),
    method<refuse_check<"isinstance">>("__instancecheck__"),
    method<refuse_check<"issubclass">>("__subclasscheck__"),
    method<alias_or>("__or__"),
    method<alias_ror>("__ror__"),
    field<&GenericAlias::origin>("__origin__"),
    field<&GenericAlias::arguments>("__args__"),
    field<&GenericAlias::starred>("__unpacked__"),
    property<alias_parameters>("__parameters__"),
    property<unpacked_tuple_arguments>("__typing_unpacked_tuple_args__"),
};

}  // namespace

Type GenericAlias::klass{{
    .name = "types.GenericAlias",
    .layout = layout_of<GenericAlias>(),
    .flags = kSubclassable | kWeakReferable,
    .members = kMembers,
    .doc = "A class with type arguments, such as list[int].",
}};

Result<Value> make_generic_alias(Vm& vm, Type& origin, Value arguments) {
  return alias_new(vm, GenericAlias::klass, origin, arguments);
}

}  // namespace stockade::py
