#include "interp/objects/classes/slots.h"

#include "interp/objects/classes/instance_dict.h"
#include "interp/objects/classes/weak_reference.h"
#include "interp/objects/containers/dict.h"

namespace stockade::py {
namespace {

constexpr size_t kLargestInstance = size_t{1} << 30;

Value first_reference(Vm& vm, Value self) {
  return Value(first_weak_reference(vm, self)).value_or(kNone);
}
constexpr Member kWeakMember = property<first_reference>("__weakref__");

struct Storage {
  List* slots;
  bool dict = false;
  bool weak = false;
};

// A class's attributes stand in for its __dict__.
bool provides_dict(const Type& type) {
  return has_instance_dict(type) || type.instance_kind == Kind::Type;
}
bool may_add_weak(const Type& base) { return !base.has(kWeakReferable | kVariableSize); }

Str* mangle(Vm& vm, Str& class_name, Str& name) {
  size_t length = name.length();
  bool is_private = length > 2 && name.at(0) == '_' && name.at(1) == '_' &&
                    !(name.at(length - 1) == '_' && name.at(length - 2) == '_');
  size_t start = 0;
  for (; start < class_name.length() && class_name.at(start) == '_'; ++start) vm.poll_at(start);
  if (!is_private || start == class_name.length()) return name.exact(vm);
  return message(vm, "_{}{}", class_name.substring(vm, start, class_name.length()), name);
}

Status add_declared(Vm& vm, Type& type, Value item, Storage& storage) {
  auto* name = try_as<Str>(item);
  if (name == nullptr)
    return raise(vm, exc::TypeError, "__slots__ items must be strings, not '{}'", type_of(item));
  if (TRY(call_method(vm, name->exact(vm), "isidentifier"_s)) != kTrue)
    return raise(vm, exc::TypeError, "__slots__ must be identifiers");
  if (name->equals("__dict__")) {
    if (storage.dict || provides_dict(*type.base))
      return raise(vm, exc::TypeError, "__dict__ slot disallowed: we already got one");
    storage.dict = true;
  } else if (name->equals("__weakref__")) {
    if (storage.weak || !may_add_weak(*type.base)) {
      return raise(vm, exc::TypeError,
                   "__weakref__ slot disallowed: either we already got one, or __itemsize__ != 0");
    }
    storage.weak = true;
  } else {
    name = intern(vm, mangle(vm, *type.name, *name));
    if (type.attributes->get_name(vm, name) && name != "__qualname__"_s &&
        name != "__classcell__"_s) {
      return raise(vm, exc::ValueError, "{} in __slots__ conflicts with class variable",
                   TRY(repr(vm, name)));
    }
    storage.slots->append(vm, name);
  }
  return {};
}

Result<Storage> declared_storage(Vm& vm, Type& type, Value declared) {
  Tuple* names = is<Str>(declared) ? Tuple::of(vm, {declared}) : TRY(to_tuple(vm, declared));
  if (names->size() != 0 && (type.has(kVariableSize) || type.instance_kind == Kind::Type))
    return raise(vm, exc::TypeError, "nonempty __slots__ not supported for subtype of '{}'",
                 type.base);
  Storage storage{make<List>(vm)};
  for (Value item : names->items()) {
    vm.poll();
    TRY(add_declared(vm, type, item, storage));
  }
  TRY(storage.slots->sort(vm));
  for (Value base : type.bases->items()) {
    storage.dict = storage.dict || provides_dict(*as<Type>(base));
    storage.weak = storage.weak || as<Type>(base)->has(kWeakReferable);
  }
  return storage;
}

uint32_t append_word(Type& type) {
  uint32_t offset = (type.instance_size + 7) & ~uint32_t{7};
  type.instance_size = offset + sizeof(Value);
  return offset;
}

void add_unless_defined(Vm& vm, Type& type, Str* name, Value descriptor) {
  if (!type.attributes->get_name(vm, name)) type.attributes->set_name(vm, name, descriptor);
}

void add_dict(Vm& vm, Type& type) {
  if (type.instance_kind == Kind::Instance) {
    type.type_flags |= kShapedAttributes;
  } else {
    type.dict_offset =
        type.has(kVariableSize) ? Type::kDictInLastWord : static_cast<int32_t>(append_word(type));
  }
  add_unless_defined(vm, type, "__dict__"_s, Native::of(vm, kDictMember, &type));
}

// The descriptor.

SlotDescriptor* make_slot(Vm& vm, Type& type, Str* name, size_t offset) {
  auto* slot = make<SlotDescriptor>(vm);
  slot->declarer = &type;
  slot->name = name;
  slot->offset = static_cast<uint32_t>(offset);
  return slot;
}

Result<Value*> slot_in(Vm& vm, SlotDescriptor& self, Value instance) {
  if (!type_of(instance).is_subtype_of(*self.declarer)) {
    return raise(vm, exc::TypeError,
                 "descriptor '{}' for '{}' objects doesn't apply to a '{}' object", self.name,
                 self.declarer, type_of(instance));
  }
  CHECK(self.offset + sizeof(Value) <= type_of(instance).instance_size);
  return reinterpret_cast<Value*>(reinterpret_cast<std::byte*>(instance.as_object()) + self.offset);
}

Result<Value> slot_get(Vm& vm, SlotDescriptor& self, Value instance, Optional<Value>) {
  if (instance.is_none()) return self;
  if (Value value = *TRY(slot_in(vm, self, instance))) return value;
  return raise_no_attribute(vm, instance, self.name);
}

Result<Value*> writable_slot_in(Vm& vm, SlotDescriptor& self, Value instance) {
  if (self.flags == kReadOnlySlot) return raise(vm, exc::AttributeError, "readonly attribute");
  return slot_in(vm, self, instance);
}

Status slot_set(Vm& vm, SlotDescriptor& self, Value instance, Value value) {
  *TRY(writable_slot_in(vm, self, instance)) = value;
  return {};
}

Status slot_delete(Vm& vm, SlotDescriptor& self, Value instance) {
  Value* slot = TRY(writable_slot_in(vm, self, instance));
  if (!*slot) return raise(vm, exc::AttributeError, "{}", self.name);
  *slot = {};
  return {};
}

Str* slot_repr(Vm& vm, SlotDescriptor& self) {
  return message(vm, "<member '{}' of '{}' objects>", self.name, self.declarer);
}

Str* slot_qualified_name(Vm& vm, SlotDescriptor& self) {
  return message(vm, "{}.{}", self.declarer->qualified_name, self.name);
}

Tuple* slot_reduce(Vm& vm, SlotDescriptor& self) {
  Value getattr = vm.jail->builtins->get_name(vm, "getattr"_s).value_or(kNone);
  return Tuple::of(vm, {getattr, Tuple::of(vm, {self.declarer, self.name})});
}

constexpr Member kMembers[] = {
    method<slot_get>("__get__"),
    method<slot_set>("__set__"),
    method<slot_delete>("__delete__"),
    method<slot_repr>("__repr__"),
    method<slot_reduce>("__reduce__"),
    field<&SlotDescriptor::name>("__name__"),
    field<&SlotDescriptor::declarer>("__objclass__"),
    property<slot_qualified_name>("__qualname__"),
};

}  // namespace

Type SlotDescriptor::klass{{
    .name = "member_descriptor",
    .layout = layout_of<SlotDescriptor>(),
    .members = kMembers,
}};

void add_read_only_slot(Vm& vm, Type& type, Str* name, size_t offset) {
  SlotDescriptor* slot = make_slot(vm, type, name, offset);
  slot->flags = kReadOnlySlot;
  type.attributes->set_name(vm, name, slot);
}

Status lay_out_instances(Vm& vm, Type& type) {
  Storage storage{nullptr, true, true};
  if (Value declared = type.attributes->get_name(vm, "__slots__"_s)) {
    storage = TRY(declared_storage(vm, type, declared));
    if (storage.slots->size() > (kLargestInstance - type.instance_size) / sizeof(Value))
      return raise(vm, exc::OverflowError, "too many __slots__");
    type.slot_names = Tuple::of(vm, storage.slots->items.view());
    for (Value name : type.slot_names->items()) {
      vm.poll();
      add_unless_defined(vm, type, as<Str>(name),
                         make_slot(vm, type, as<Str>(name), append_word(type)));
    }
  }
  if (storage.dict && !provides_dict(type)) add_dict(vm, type);
  if (storage.weak && may_add_weak(type)) {
    type.type_flags |= kWeakReferable;
    add_unless_defined(vm, type, "__weakref__"_s, Native::of(vm, kWeakMember, &type));
  }
  return {};
}

}  // namespace stockade::py
