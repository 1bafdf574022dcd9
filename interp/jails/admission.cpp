// What goes in through a guard: scalars, usable guards, the jail's own objects, and copies of its
// containers, checked at every depth.
#include "interp/jails/guard.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/set.h"
#include "interp/objects/containers/slice.h"
#include "interp/objects/native.h"

namespace stockade::py {
namespace {

class Admission {
 public:
  Admission(Vm& vm, Jail& receiver) : vm_(vm), receiver_(receiver) {}

  Result<Value> admit(Value value) {
    if (is_open_to_all(value)) return value;
    Object& object = *value.as_object();
    if (auto* guard = try_as<Guard>(value))
      return may_use(vm_, *guard) ? Result<Value>(value) : raise_outside(vm_);
    if (!owns(vm_, *vm_.jail, object)) return raise_outside(vm_);
    if (object.kind != Kind::List && object.kind != Kind::Tuple && object.kind != Kind::Dict &&
        object.kind != Kind::Set && object.kind != Kind::Slice && object.kind != Kind::ByteArray) {
      return value;
    }
    ENTER_RECURSION(vm_, " while passing a value through a guard");
    if (copies_ == nullptr) copies_ = make<Dict>(vm_);
    if (Value known = TRY(copies_->get(vm_, identity(vm_, value)))) {
      TRY(pay_for_walking(value));
      return known;
    }
    return copy(value);
  }

 private:
  // A tuple that shares its parts can take far longer to hash than to copy, and the receiver is
  // never stopped. So the jail first spends that time itself.
  Status pay_for_walking(Value value) {
    auto* tuple = try_as<Tuple>(value);
    if (tuple == nullptr) return {};
    ENTER_RECURSION(vm_, " while passing a value through a guard");
    for (Value item : tuple->items()) TRY(pay_for_walking(item));
    return {};
  }

  template <class Make>
  auto as_receiver(Make make) {
    OnBehalfOf receiver(vm_, receiver_.id);
    return make();
  }

  // Sharing and cycles are kept, so a copy is no larger than its original.
  Result<Value> remember(Value original, Value copy) {
    TRY(copies_->set(vm_, identity(vm_, original), copy));
    originals_.push(vm_, original);
    return copy;
  }

  Result<Value> copy(Value value) {
    if (auto* bytes = try_as<ByteArray>(value)) {
      return remember(value, as_receiver([&] { return ByteArray::of(vm_, bytes->bytes.view()); }));
    }
    // These two exist before their parts, which may lead back to them.
    List* list = is<List>(value) ? as_receiver([&] { return make<List>(vm_); }) : nullptr;
    Dict* dict = is<Dict>(value) ? as_receiver([&] { return make<Dict>(vm_); }) : nullptr;
    if (list != nullptr || dict != nullptr)
      TRY(remember(value, list != nullptr ? Value(list) : dict));
    Values parts = TRY(admitted_parts(value)).view();
    if (list != nullptr) {
      as_receiver([&] { list->items.append(vm_, parts); });
      return list;
    }
    if (is<Tuple>(value))
      return remember(value, as_receiver([&] { return Tuple::of(vm_, parts); }));
    if (is<Slice>(value))
      return remember(value,
                      as_receiver([&] { return Slice::of(vm_, parts[0], parts[1], parts[2]); }));
    // The rest run the hashes of their keys.
    Type& type = type_of(value).is_subtype_of(Set::frozen_klass) ? Set::frozen_klass : Set::klass;
    return remember(value, TRY(serve(vm_, receiver_, [&]() -> Result<Value> {
                      if (dict == nullptr) return call(vm_, type, {Tuple::of(vm_, parts)});
                      for (size_t i = 0; i < parts.size(); i += 2, vm_.poll())
                        TRY(dict->set(vm_, parts[i], parts[i + 1]));
                      return dict;
                    })));
  }

  Result<Vector<Value>> admitted_parts(Value value) {
    Vector<Value> parts;
    if (auto* list = try_as<List>(value)) parts.append(vm_, list->items.view());
    if (auto* dict = try_as<Dict>(value)) {
      for (size_t at = 0; const DictEntry* entry = dict->next(at); vm_.poll())
        parts.append(vm_, {entry->key, entry->value});
    }
    if (auto* tuple = try_as<Tuple>(value)) parts.append(vm_, tuple->items());
    if (auto* slice = try_as<Slice>(value))
      parts.append(vm_, {slice->start, slice->stop, slice->step});

    if (auto* set = try_as<Set>(value)) {
      for (size_t at = 0; Value key = set->next(at); vm_.poll()) parts.push(vm_, key);
    }
    for (Value& part : parts) {
      vm_.poll();
      part = TRY(admit(part));
    }
    return parts;
  }

  Vm& vm_;
  Jail& receiver_;
  Vector<Value> originals_;  // kept, so that no other object gets their identity
  Dict* copies_ = nullptr;   // by the identity of the original
};

}  // namespace

bool is_open_to_all(Value value) {
  if (is_scalar(value) || value == empty_tuple) return true;
  if (!value.as_object()->is_shared() || !has_layout<Type>(value)) return false;
  Kind kind = as<Type>(value)->instance_kind;
  return (kind >= Kind::Int && kind <= Kind::Range) || kind == Kind::Exception;
}

Result<Value> admit(Vm& vm, Value value, Jail& receiver) {
  return Admission(vm, receiver).admit(value);
}

}  // namespace stockade::py
