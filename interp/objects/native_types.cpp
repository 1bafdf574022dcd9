// Completing the native types, from their TypeSpecs, as the process starts.
#include "interp/objects/attributes.h"
#include "interp/objects/classes/generic_alias.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/native.h"
#include "interp/objects/resolution.h"
#include "interp/objects/shared.h"

namespace stockade::py {
namespace {

constexpr size_t kMostNativeTypes = 512;
// Raw, so that no constructor clears it after the first types have registered.
alignas(NativeTypeEntry) std::byte registry[kMostNativeTypes * sizeof(NativeTypeEntry)];
size_t registered = 0;

// The receiver of a method that any type may be given.
struct Receiver {
  Value value;
};

}  // namespace

template <>
struct Convert<Receiver> : ConvertByValue<Receiver> {
  static Result<Receiver> from(Vm& vm, Value value, ArgumentSite site) {
    const Type& declarer = *site.args.callee->declarer;
    if (type_of(value).has_layout(*declarer.layout) && value.is_object()) return Receiver{value};
    return raise_wrong_type(vm, site, declarer.native_name, value);
  }
};

namespace {

Value iterator_self(Vm&, Receiver self) { return self.value; }

Result<Value> iterator_next(Vm& vm, Receiver self, Args rest) {
  if (!rest.all().empty()) {
    return raise(vm, exc::TypeError, "expected 0 arguments, got {}", rest.all().size());
  }
  Value item = TRY(rest.callee->declarer->next(vm, *self.value.as_object()));
  if (!item) return raise_stop_iteration(vm, kNone);
  return item;
}

constexpr Member kIteratorMembers[] = {
    method<iterator_self>("__iter__"),
    method<iterator_next>("__next__"),
};
constexpr Member kGenericMembers[] = {class_method<make_generic_alias>("__class_getitem__")};

void define(Vm& vm, Type& type, Str* name, Value value) {
  type.attributes->set_name(vm, name, value);
  if (size_t index = special_index(name); index < kSpecialCount) type.specials[index] = value;
}

Value static_method(Vm& vm, Value function) {
  auto* wrapper = make<StaticMethod>(vm);
  wrapper->function = function;
  return wrapper;
}

void define_all(Vm& vm, Type& type, Span<const Member> members) {
  for (const Member& member : members) {
    Native* native = Native::of(vm, member, &type);
    bool is_static = member.role == Member::Role::Function;
    define(vm, type, native->name, is_static ? static_method(vm, native) : native);
  }
}

void inherit(Type& type, const Type& base) {
  type.type_flags |= base.type_flags & kInheritedFlags;
  if (type.layout == nullptr) {
    type.layout = base.layout;
    type.instance_size = base.instance_size;
  }
  if (type.instance_kind == Kind::Other && (&base != &object_type || type.layout != &type)) {
    type.instance_kind = base.instance_kind;
  }
  if (type.dict_offset == 0) type.dict_offset = base.dict_offset;
  if (type.next == nullptr) type.next = base.next;
  if (type.buffer == nullptr) type.buffer = base.buffer;
  for (size_t index = 0; index < kSpecialCount; ++index)
    type.specials[index] = base.specials[index];
}

void complete(Vm& vm, NativeTypeEntry& entry) {
  Type& type = *entry.type;
  const TypeSpec& spec = entry.spec;
  if (type.mro != nullptr) return;
  Values inherited;
  if (type.base != nullptr) {
    if (type.base->mro == nullptr) complete(vm, native_types()[type.base->count]);
    inherit(type, *type.base);
    inherited = type.base->mro->items();
  }
  type.bases = Tuple::of(vm, inherited.first(inherited.empty() ? 0 : 1));
  type.mro = Tuple::blank(vm, inherited.size() + 1);
  type.mro->at(0) = type;
  for (size_t i = 0; i < inherited.size(); ++i) type.mro->at(i + 1) = inherited[i];
  type.root.id = next_shape_id(vm);

  std::string_view full_name = spec.name;
  type.name = type.qualified_name = intern(vm, full_name.substr(full_name.rfind('.') + 1));
  type.attributes = make<Dict>(vm);
  type.attributes->reserve(vm, spec.members.size() + spec.more_members.size() + 4);
  if (spec.next != nullptr) define_all(vm, type, kIteratorMembers);
  if (type.has(kGeneric)) define_all(vm, type, kGenericMembers);
  define_all(vm, type, spec.more_members);
  define_all(vm, type, spec.members);
  if (type.has(kUnhashable)) define(vm, type, "__hash__"_s, kNone);
  if (type.attributes->find_name(vm, "__doc__"_s) == nullptr) {
    define(vm, type, "__doc__"_s, spec.doc != nullptr ? Str::from(vm, spec.doc) : kNone);
  }
  refresh_access_flags(type);
}

}  // namespace

Type::Type(const TypeSpec& spec) {
  CHECK(registered < kMostNativeTypes);
  shape = &klass.root;
  kind = Kind::Type;
  count = static_cast<uint32_t>(registered++);
  native_types()[count] = {this, spec};

  root.type = this;
  type_flags = spec.flags;
  native_name = spec.name;
  next = spec.next;
  buffer = spec.buffer;
  base = spec.base != nullptr || this == &object_type ? spec.base : &object_type;
  if (spec.layout.size != 0) {
    layout = this;
    instance_size = spec.layout.size;
    instance_kind = spec.layout.kind;
    dict_offset = spec.layout.dict_offset;
  }
}

Span<NativeTypeEntry> native_types() {
  return {reinterpret_cast<NativeTypeEntry*>(registry), registered};
}

void complete_native_types(Vm& vm) {
  for (NativeTypeEntry& entry : native_types()) complete(vm, entry);
  for (NativeTypeEntry& entry : native_types()) {
    if (entry.spec.complete == nullptr) continue;
    entry.spec.complete(vm, *entry.type);
    forget_resolutions(vm);
  }
}

}  // namespace stockade::py
