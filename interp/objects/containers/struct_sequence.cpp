#include "interp/objects/containers/struct_sequence.h"

#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/sequence.h"

namespace stockade::py {
namespace {

// Written only as the process starts.
constinit StructSequenceType* first_registered = nullptr;

Result<StructSequenceType*> struct_sequence_type(Vm& vm, const Type& type) {
  for (StructSequenceType* known = first_registered; known != nullptr;
       known = known->next_registered) {
    if (known == &type) return known;
  }
  return raise(vm, exc::TypeError, "'{}' is not a struct sequence", type);
}

size_t item_count(const StructSequenceSpec& spec) { return spec.fields.size() - spec.hidden; }

// The descriptor of one field, whose index is `count`.
struct Field : Object {
  static Type klass;

  StructSequenceType* declarer;
  Str* name;
};

Result<Value> field_get(Vm& vm, Field& self, Value instance, Optional<Value>) {
  if (instance.is_none()) return self;
  if (&type_of(instance) == self.declarer)
    return self.declarer->fields_of(*as<Tuple>(instance))[self.count];
  return raise(vm, exc::TypeError,
               "descriptor '{}' for '{}' objects doesn't apply to a '{}' object", self.name,
               self.declarer, type_of(instance));
}

Status field_refuse(Vm& vm, Field&, Values) {
  return raise(vm, exc::AttributeError, "readonly attribute");
}

Str* field_repr(Vm& vm, Field& self) {
  return message(vm, "<member '{}' of '{}' objects>", self.name, self.declarer);
}

constexpr Member kFieldMembers[] = {
    method<field_get>("__get__"),       method<field_refuse>("__set__"),
    method<field_refuse>("__delete__"), method<field_repr>("__repr__"),
    field<&Field::name>("__name__"),    field<&Field::declarer>("__objclass__"),
};

Type Field::klass{{
    .name = "member_descriptor",
    .layout = layout_of<Field>(),
    .members = kFieldMembers,
}};

Status check_length(Vm& vm, const StructSequenceType& type, size_t given) {
  size_t least = item_count(type.spec);
  size_t most = type.spec.fields.size();
  if (given >= least && given <= most) return {};
  const char* side = given < least ? "an at least" : "an at most";
  return raise(vm, exc::TypeError, "{}() takes {} {}-sequence ({}-sequence given)", type,
               least == most ? "a" : side, given < least ? least : most, given);
}

Result<Tuple*> struct_new(Vm& vm, Type& cls, Value sequence, OrNone<Value> named) {
  StructSequenceType& type = *TRY(struct_sequence_type(vm, cls));
  if (!type.spec.constructible)
    return raise(vm, exc::TypeError, "cannot create '{}' instances", cls);
  if (!is_iterable(sequence)) return raise(vm, exc::TypeError, "constructor requires a sequence");
  List* values = TRY(to_list(vm, sequence));
  if (named.given && !is<Dict>(named.value))
    return raise(vm, exc::TypeError, "{}() takes a dict as second arg, if any", cls);
  TRY(check_length(vm, type, values->size()));
  for (const char* name : type.spec.fields.from(values->size())) {
    Value value = named.given ? as<Dict>(named.value)->get_name(vm, intern(vm, name)) : Value();
    values->append(vm, value.value_or(kNone));
  }
  if (type.spec.fill_defaults != nullptr) type.spec.fill_defaults(values->items.view());
  return type.make(vm, values->items.view());
}

// As in CPython, an item that has no name is shown under the next name that there is.
Result<Str*> struct_repr(Vm& vm, Tuple& self) {
  StructSequenceType& type = *TRY(struct_sequence_type(vm, self.type()));
  StrBuilder text(vm);
  size_t shown = 0;
  for (const char* name : type.spec.fields) {
    if (name == nullptr || shown == self.size()) continue;
    text.add(message(vm, shown == 0 ? "{}={}" : ", {}={}", name, TRY(repr(vm, self.at(shown)))));
    ++shown;
  }
  return message(vm, "{}({})", type, text.finish());
}

Result<Tuple*> struct_reduce(Vm& vm, Tuple& self) {
  StructSequenceType& type = *TRY(struct_sequence_type(vm, self.type()));
  auto* hidden = make<Dict>(vm);
  for (size_t i = self.size(); i < type.spec.fields.size(); ++i)
    hidden->set_name(vm, intern(vm, type.spec.fields[i]), type.fields_of(self)[i]);
  return reduction(vm, type, {Tuple::of(vm, self.items()), hidden});
}

constexpr Member kMembers[] = {
    constructor<struct_new>("sequence, dict"),
    method<struct_repr>("__repr__"),
    method<struct_reduce>("__reduce__"),
};

void add_fields(Vm& vm, Type& completed) {
  auto& type = static_cast<StructSequenceType&>(completed);
  const StructSequenceSpec& spec = type.spec;
  Vector<Value> matched;
  for (size_t i = 0; i < spec.fields.size(); ++i) {
    if (spec.fields[i] == nullptr) continue;
    auto* descriptor = make<Field>(vm);
    descriptor->count = static_cast<uint32_t>(i);
    descriptor->declarer = &type;
    descriptor->name = intern(vm, spec.fields[i]);
    type.attributes->set_name(vm, descriptor->name, descriptor);
    if (i < item_count(spec)) matched.push(vm, descriptor->name);
  }
  auto add_count = [&](Str* name, size_t count) {
    type.attributes->set_name(vm, name, Value::small(static_cast<int64_t>(count)));
  };
  add_count("n_sequence_fields"_s, item_count(spec));
  add_count("n_fields"_s, spec.fields.size());
  add_count("n_unnamed_fields"_s, item_count(spec) - matched.size());
  type.attributes->set_name(vm, "__match_args__"_s, Tuple::of(vm, matched.view()));
}

}  // namespace

StructSequenceType::StructSequenceType(const StructSequenceSpec& spec)
    : Type({
          .name = spec.name,
          .base = &Tuple::klass,
          .members = kMembers,
          .doc = spec.doc,
          .complete = add_fields,
      }),
      spec(spec),
      next_registered(std::exchange(first_registered, this)) {}

Tuple* StructSequenceType::make(Vm& vm, Values values) {
  CHECK(values.size() == spec.fields.size());
  auto* instance = py::make<Tuple>(vm, *this, values.size() * sizeof(Value));
  instance->count = static_cast<uint32_t>(item_count(spec));
  copy_items(vm, fields_of(*instance), values);
  return instance;
}

Span<Value> StructSequenceType::fields_of(Tuple& instance) const {
  CHECK(&instance.type() == this);
  return {instance.items().data(), spec.fields.size()};
}

}  // namespace stockade::py
