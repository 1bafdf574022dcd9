// `_abc`: the registry and caches of abstract base classes.
#include "interp/objects/attributes.h"
#include "interp/objects/classes/descriptors.h"
#include "interp/objects/classes/weak_reference.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/set.h"
#include "interp/objects/module.h"
#include "interp/objects/ownership.h"

namespace stockade::py {
namespace {

struct Registrations {
  int64_t count;  // a negative answer holds only until the next
};

// A set of classes that keeps none of them alive.
class ClassSet {
 public:
  Result<bool> contains(Vm& vm, Value type) const {
    WeakLink* first = references_ != nullptr ? first_weak_reference(vm, type) : nullptr;
    return first != nullptr && is_exact<WeakReference>(first) &&
           TRY(references_->contains(vm, first));
  }

  Status add(Vm& vm, Value type) {
    if (references_ == nullptr || references_->size() > 2 * size_when_pruned_ + 8) {
      Set* live = TRY(copy(vm));
      references_ = live;
      size_when_pruned_ = live->size();
    }
    return references_->add(vm, TRY(make_weak_link(vm, WeakReference::klass, type, {})));
  }

  // The weak references that are still alive.
  Result<Set*> copy(Vm& vm) const {
    auto* live = make<Set>(vm);
    Set* source = references_;
    for (size_t at = 0; Value reference = source != nullptr ? source->next(at) : Value();
         vm.poll()) {
      if (as<WeakReference>(reference)->target.get() != nullptr) TRY(live->add(vm, reference));
    }
    return live;
  }

 private:
  Set* references_ = nullptr;
  size_t size_when_pruned_ = 0;
};

// A class's `_abc_impl`.
struct AbstractData : Object {
  static Type klass;

  ClassSet registered;
  ClassSet subclasses;
  ClassSet others;
  int64_t others_version;
};
Type AbstractData::klass{{.name = "_abc._abc_data", .layout = layout_of<AbstractData>()}};

Result<AbstractData*> data_of(Vm& vm, Value type) {
  auto* data = try_as<AbstractData>(TRY(get_attribute(vm, type, "_abc_impl"_s)));
  if (data == nullptr) return raise(vm, exc::TypeError, "_abc_impl is set to a wrong type");
  return data;
}

int64_t cache_token(Vm& vm) { return vm.state<Registrations>().count; }

Result<Value> abstract_names(Vm& vm, Type& type) {
  auto* names = make<List>(vm);
  Dict* own = type.attributes->copy(vm);
  for (size_t at = 0; const DictEntry* entry = own->next(at); vm.poll()) {
    if (TRY(is_abstract(vm, entry->value))) names->append(vm, entry->key);
  }
  for (Value base : type.bases->items()) {
    Value inherited = as<Type>(base)->has(kHeapType)
                          ? TRY(find_attribute(vm, base, "__abstractmethods__"_s))
                          : Value();
    Iteration each = TRY(iterate(vm, inherited.value_or(empty_tuple)));
    while (Value name = TRY(each.next(vm))) {
      if (is<Str>(name) && TRY(is_abstract(vm, TRY(find_attribute(vm, type, as<Str>(name))))))
        names->append(vm, name);
    }
  }
  return call(vm, Set::frozen_klass, {names});
}

// Makes `match` take a class and its subclasses for sequences or for mappings.
Status set_pattern_kind(Vm& vm, Type& type, uint32_t kind) {
  ENTER_RECURSION(vm, " in register()");
  if (!type.has(kHeapType) || (type.type_flags & (kSequence | kMapping)) == kind) return {};
  type.type_flags = (type.type_flags & ~(kSequence | kMapping)) | kind;
  for (Value subclass : subclasses_of(vm, type)->items)
    TRY(set_pattern_kind(vm, *as<Type>(subclass), kind));
  return {};
}

Status abc_init(Vm& vm, Type& type) {
  TRY(set_attribute(vm, type, "__abstractmethods__"_s, TRY(abstract_names(vm, type))));
  auto* data = make<AbstractData>(vm);
  data->others_version = cache_token(vm);
  TRY(set_attribute(vm, type, "_abc_impl"_s, data));
  Value flags = type.attributes->get_name(vm, "__abc_tpflags__"_s);
  if (!flags || !type.has(kHeapType)) return {};
  type.remove(vm, "__abc_tpflags__"_s);
  int64_t bits = flags.is_small() ? flags.as_small() : 0;
  uint32_t kind = ((bits & 1 << 5) != 0 ? kSequence : 0U) | ((bits & 1 << 6) != 0 ? kMapping : 0U);
  if (kind == (kSequence | kMapping))
    return raise(vm, exc::TypeError,
                 "__abc_tpflags__ cannot be both Py_TPFLAGS_SEQUENCE and Py_TPFLAGS_MAPPING");
  return kind != 0 ? set_pattern_kind(vm, type, kind) : Status();
}

Result<Value> abc_register(Vm& vm, Type& type, Value subclass) {
  if (!is<Type>(subclass)) return raise(vm, exc::TypeError, "Can only register classes");
  if (TRY(is_subclass(vm, subclass, type))) return subclass;
  if (TRY(is_subclass(vm, type, subclass)))
    return raise(vm, exc::RuntimeError, "Refusing to create an inheritance cycle");
  TRY(TRY(data_of(vm, type))->registered.add(vm, subclass));
  ++vm.state<Registrations>().count;
  if (uint32_t kind = type.type_flags & (kSequence | kMapping))
    TRY(set_pattern_kind(vm, *as<Type>(subclass), kind));
  return subclass;
}

Result<bool> decide_subclass(Vm& vm, Value type, AbstractData& data, Type& candidate) {
  Value verdict = TRY(call_method(vm, type, "__subclasshook__"_s, {candidate}));
  if (verdict.is_bool()) return verdict == kTrue;
  if (verdict != kNotImplemented)
    return raise(vm, exc::AssertionError,
                 "__subclasshook__ must return either False, True, or NotImplemented");
  if (is<Type>(type) && candidate.is_subtype_of(*as<Type>(type))) return true;

  Set* registered = TRY(data.registered.copy(vm));
  for (size_t at = 0; Value reference = registered->next(at); vm.poll()) {
    Object* other = as<WeakReference>(reference)->target.get();
    if (other != nullptr && TRY(is_subclass(vm, candidate, other))) return true;
  }
  auto* subclasses = try_as<List>(TRY(call_method(vm, type, "__subclasses__"_s)));
  if (subclasses == nullptr)
    return raise(vm, exc::TypeError, "__subclasses__() must return a list");
  for (size_t i = 0; i < subclasses->size(); ++i) {
    vm.poll();
    if (TRY(is_subclass(vm, candidate, subclasses->items[i]))) return true;
  }
  return false;
}

Result<bool> abc_subclasscheck(Vm& vm, Value type, Value candidate) {
  if (!is<Type>(candidate)) return raise(vm, exc::TypeError, "issubclass() arg 1 must be a class");
  AbstractData& data = *TRY(data_of(vm, type));
  if (TRY(data.subclasses.contains(vm, candidate))) return true;
  if (data.others_version != cache_token(vm)) data.others = {};
  data.others_version = cache_token(vm);
  if (TRY(data.others.contains(vm, candidate))) return false;
  bool answer = TRY(decide_subclass(vm, type, data, *as<Type>(candidate)));
  TRY((answer ? data.subclasses : data.others).add(vm, candidate));
  return answer;
}

Result<Value> abc_instancecheck(Vm& vm, Value type, Value instance) {
  AbstractData& data = *TRY(data_of(vm, type));
  Value claimed =
      is_guard(instance) ? type_of(instance) : TRY(get_attribute(vm, instance, "__class__"_s));
  if (TRY(data.subclasses.contains(vm, claimed))) return kTrue;
  bool is_honest = claimed == type_of(instance);
  if (is_honest && data.others_version == cache_token(vm) && TRY(data.others.contains(vm, claimed)))
    return kFalse;
  Value answer = TRY(call_method(vm, type, "__subclasscheck__"_s, {claimed}));
  if (is_honest || TRY(is_true(vm, answer))) return answer;
  return call_method(vm, type, "__subclasscheck__"_s, {type_of(instance)});
}

Result<Tuple*> abc_dump(Vm& vm, Value type) {
  AbstractData& data = *TRY(data_of(vm, type));
  return Tuple::of(vm, {TRY(data.registered.copy(vm)), TRY(data.subclasses.copy(vm)),
                        TRY(data.others.copy(vm)), make_int(vm, data.others_version)});
}

Status abc_reset_registry(Vm& vm, Value type) {
  TRY(data_of(vm, type))->registered = {};
  return {};
}

Status abc_reset_caches(Vm& vm, Value type) {
  AbstractData& data = *TRY(data_of(vm, type));
  data.subclasses = data.others = {};
  return {};
}

constexpr Member kFunctions[] = {
    function<cache_token>("get_cache_token"),
    function<abc_init>("_abc_init"),
    function<abc_register>("_abc_register"),
    function<abc_instancecheck>("_abc_instancecheck"),
    function<abc_subclasscheck>("_abc_subclasscheck"),
    function<abc_dump>("_get_dump"),
    function<abc_reset_registry>("_reset_registry"),
    function<abc_reset_caches>("_reset_caches"),
};

const NativeModule kModule{"_abc", kFunctions};

}  // namespace
}  // namespace stockade::py
