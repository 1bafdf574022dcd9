// What any object can be asked: its truth, hash, identity, text, index and classes.
#include "interp/objects/attributes.h"
#include "interp/objects/classes/generic_alias.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/native.h"
#include "interp/objects/ownership.h"
#include "interp/objects/shared.h"

namespace stockade::py {
namespace {

struct ActiveReprs {
  ReprScope* innermost;
};

// Ids look like addresses, 16 apart, in one range for each place that an object can be.
constexpr uint64_t kFirstJailId = 0x7f0000000000;
constexpr uint64_t kFirstSharedId = 0x6f0000000000;
constexpr uint64_t kStaticId = 0x550000000000;

uint64_t object_id(Vm& vm, const Object* object) {
  if (!object->is_shared()) return kFirstJailId + 16 * vm.heap.identity_of(object);
  if (!shared_runtime.heap->cell_of(object).empty()) {
    return kFirstSharedId + 16 * shared_runtime.heap->identity_of(object);
  }
  return kStaticId +
         2 * (reinterpret_cast<uintptr_t>(object) - reinterpret_cast<uintptr_t>(&object_type));
}

Result<Str*> text_from(Vm& vm, Value value, Special which, const char* name, const char* where) {
  ENTER_RECURSION(vm, where);
  Value method = type_of(value).special(which).value_or(object_type.special(which));
  Value result = TRY(call_unbound(vm, method, {value}));
  if (is<Str>(result)) return as<Str>(result);
  return raise(vm, exc::TypeError, "{} returned non-string (type {})", name, type_of(result));
}

// The __bases__ of anything that acts as a class; null if it has none.
Result<Tuple*> bases_of(Vm& vm, Value type) {
  Value bases = TRY(find_attribute(vm, type, "__bases__"_s));
  return bases ? try_as<Tuple>(bases) : nullptr;
}

Status require_class(Vm& vm, Value type, const char* complaint) {
  if (is<Type>(type) || TRY(bases_of(vm, type)) != nullptr) return {};
  return raise(vm, exc::TypeError, complaint);
}

Result<bool> derives_by_bases(Vm& vm, Value type, Value base) {
  if (type == base) return true;
  ENTER_RECURSION(vm, " in __issubclass__");
  Tuple* bases = TRY(bases_of(vm, type));
  for (Value direct : bases != nullptr ? bases->items() : Span<Value>()) {
    if (TRY(derives_by_bases(vm, direct, base))) return true;
  }
  return false;
}

using ClassCheck = Result<bool> (*)(Vm&, Value, Value);

// Takes tuples and unions apart, and asks a metaclass's `hook` before falling back on `plainly`.
Result<bool> check_classes(Vm& vm, Value subject, Value classes, Str* hook, ClassCheck whole,
                           ClassCheck plainly) {
  if (is_exact<Type>(classes)) return plainly(vm, subject, classes);
  ENTER_RECURSION(
      vm, hook == "__instancecheck__"_s ? " in __instancecheck__" : " in __subclasscheck__");
  if (auto* either = try_as<UnionType>(classes)) classes = either->arguments;
  if (auto* tuple = try_as<Tuple>(classes)) {
    for (Value member : tuple->items()) {
      vm.poll();
      if (TRY(whole(vm, subject, member))) return true;
    }
    return false;
  }
  Value answer = TRY(call_special(vm, hook, {classes, subject}));
  return answer ? is_true(vm, answer) : plainly(vm, subject, classes);
}

}  // namespace

Result<bool> is_true_slowly(Vm& vm, Value value) {
  if (value.is_small()) return value != Value::small(0);
  if (value.is_none()) return false;
  if (value.is_tagged_float()) return value.as_tagged_float() != 0;
  const Type& type = type_of(value);
  if (!type.has(kHeapType)) {
    switch (type.instance_kind) {
      case Kind::List:
        return as<List>(value)->size() != 0;
      case Kind::Int:
        if (!value.is_object()) return value == kTrue;
        [[fallthrough]];
      case Kind::Str:
      case Kind::Bytes:
      case Kind::Tuple:
      case Kind::Dict:
      case Kind::Set:
        if (type.base == &object_type) return value.as_object()->count != 0;
        break;
      default:
        break;
    }
  }
  if (Value method = type.special(Special::Bool)) {
    Value result = TRY(call_unbound(vm, method, {value}));
    if (result.is_bool()) return result == kTrue;
    return raise(vm, exc::TypeError, "__bool__ should return bool, returned {}", type_of(result));
  }
  return !type.special(Special::Len) || TRY(length(vm, value)) != 0;
}

Value identity(Vm& vm, Value value) {
  if (value.is_object())
    return Value::small(static_cast<int64_t>(object_id(vm, value.as_object())));
  return make_wide_int(vm, static_cast<__int128>(value.bits()) << 4 | 8);
}

int64_t identity_hash(Vm& vm, Value value) {
  return static_cast<int64_t>(value.is_object() ? object_id(vm, value.as_object()) >> 4
                                                : value.bits() >> 2);
}

Result<int64_t> hash_slowly(Vm& vm, Value value) {
  if (auto* tuple = try_exact<Tuple>(value)) return tuple_hash(vm, *tuple);
  if (value.is_tagged_float()) return float_hash(value.as_tagged_float());
  if (value.is_bool()) return value == kTrue ? 1 : 0;
  Value method = type_of(value).special(Special::Hash);
  if (is_object_default(method, Special::Hash)) return identity_hash(vm, value);
  if (!method || method.is_none())
    return raise(vm, exc::TypeError, "unhashable type: '{}'", type_of(value));
  Value result = TRY(call_unbound(vm, method, {value}));
  if (!is_int(result)) return raise(vm, exc::TypeError, "__hash__ method should return an integer");
  int64_t number = 0;
  if (!int_to_int64(result, number)) return int_hash(vm, result);
  return number == -1 ? -2 : number;
}

Result<Str*> repr(Vm& vm, Value value) {
  if (value.is_small()) return int_to_str(vm, value);
  return text_from(vm, value, Special::Repr, "__repr__", " while getting the repr of an object");
}

Result<Str*> str(Vm& vm, Value value) {
  if (is_exact<Str>(value)) return as<Str>(value);
  if (value.is_small()) return int_to_str(vm, value);
  if (value.is_tagged_float()) return float_repr(vm, value.as_tagged_float());
  return text_from(vm, value, Special::Str, "__str__", " while getting the str of an object");
}

ReprScope::ReprScope(Vm& vm, const Object& container)
    : vm_(vm), container_(&container), outer_(vm.state<ActiveReprs>().innermost) {
  for (const ReprScope* scope = outer_; scope != nullptr && !is_cycle_; scope = scope->outer_) {
    is_cycle_ = scope->container_ == container_;
  }
  vm.state<ActiveReprs>().innermost = this;
}

ReprScope::~ReprScope() { vm_.existing_state<ActiveReprs>()->innermost = outer_; }

Result<Value> index(Vm& vm, Value value) {
  if (value.is_small()) return value;
  if (is_int(value)) return exact_int(vm, value);
  Value method = type_of(value).special(Special::Index);
  if (!method)
    return raise(vm, exc::TypeError, "'{}' object cannot be interpreted as an integer",
                 type_of(value));
  Value result = TRY(call_unbound(vm, method, {value}));
  if (!is_int(result))
    return raise(vm, exc::TypeError, "__index__ returned non-int (type {})", type_of(result));
  if (!is_exact_int(result)) {
    TRY(warn(
        vm, exc::DeprecationWarning,
        message(vm,
                "__index__ returned non-int (type {}).  The ability to return an instance of a "
                "strict subclass of int is deprecated, and may be removed in a future version "
                "of Python.",
                type_of(result))));
  }
  return exact_int(vm, result);
}

Result<int64_t> to_index_slowly(Vm& vm, Value value, Type* overflow) {
  Value integer = TRY(index(vm, value));
  int64_t number = 0;
  if (int_to_int64(integer, number)) return number;
  if (overflow == nullptr) return int_sign(integer) < 0 ? INT64_MIN : INT64_MAX;
  return raise(vm, *overflow, "cannot fit '{}' into an index-sized integer", type_of(value));
}

Result<bool> is_instance_plainly(Vm& vm, Value object, Value classes) {
  Type& actual = type_of(object);
  auto* type = try_as<Type>(classes);
  if (type != nullptr) {
    if (actual.is_subtype_of(*type)) return true;
    if (actual.has(kOwnGetAttribute) && is_guard(object)) return false;
    // Only a program's class, or a proxy, can claim to be of another.
    if (!actual.has(kOwnGetAttribute) &&
        (!actual.has(kHeapType) ||
         actual.lookup(vm, "__class__"_s) == shared_runtime.class_attribute)) {
      return false;
    }
  }
  TRY(require_class(vm, classes,
                    "isinstance() arg 2 must be a type, a tuple of types, or a union"));
  Value claimed = TRY(find_attribute(vm, object, "__class__"_s));
  if (!claimed) return false;
  if (type == nullptr) return derives_by_bases(vm, claimed, classes);
  return is<Type>(claimed) && as<Type>(claimed)->is_subtype_of(*type);
}

Result<bool> is_subclass_plainly(Vm& vm, Value type, Value base) {
  if (is<Type>(type) && is<Type>(base)) return as<Type>(type)->is_subtype_of(*as<Type>(base));
  TRY(require_class(vm, type, "issubclass() arg 1 must be a class"));
  TRY(require_class(vm, base,
                    "issubclass() arg 2 must be a class, a tuple of classes, or a union"));
  return derives_by_bases(vm, type, base);
}

Result<bool> is_instance(Vm& vm, Value object, Value classes) {
  if (Value(type_of(object)) == classes) return true;
  return check_classes(vm, object, classes, "__instancecheck__"_s, is_instance,
                       is_instance_plainly);
}

Result<bool> is_subclass(Vm& vm, Value type, Value classes) {
  if (type == classes && is_exact<Type>(classes)) return true;
  return check_classes(vm, type, classes, "__subclasscheck__"_s, is_subclass, is_subclass_plainly);
}

}  // namespace stockade::py
