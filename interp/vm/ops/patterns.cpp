// What `match` statements ask of their subject.
#include "interp/objects/attributes.h"
#include "interp/objects/call.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/set.h"
#include "interp/vm/ops/handlers.h"

namespace stockade::py {
namespace {

// The names that a class pattern's positional parts stand for; None if they stand for the subject.
Result<Value> positional_names(Vm& vm, Type& type, size_t given) {
  Value names = is_exact<Type>(type) ? type.lookup(vm, "__match_args__"_s) : Value();
  if (!names || !is_exact<Tuple>(names)) names = TRY(find_attribute(vm, type, "__match_args__"_s));
  if (names && !is_exact<Tuple>(names)) {
    return raise(vm, exc::TypeError, "{}.__match_args__ must be a tuple (got {})", type,
                 type_of(names));
  }
  size_t allowed = names ? as<Tuple>(names)->size() : type.has(kMatchesSelf) ? 1 : 0;
  if (given > allowed) {
    return raise(vm, exc::TypeError, "{}() accepts {} positional sub-pattern{} ({} given)", type,
                 allowed, allowed == 1 ? "" : "s", given);
  }
  return names.value_or(kNone);
}

}  // namespace

HANDLER(op_MatchSequence) {
  PRODUCE_AND_NEXT(Value::boolean(type_of(frame[pc->b]).has(kSequence)));
}
HANDLER(op_MatchMapping) { PRODUCE_AND_NEXT(Value::boolean(type_of(frame[pc->b]).has(kMapping))); }
PRODUCER(op_GetLength) { return make_int(vm, static_cast<int64_t>(TRY(length(vm, frame[pc->b])))); }

PRODUCER(op_MatchKeys) {
  Value subject = frame[pc->b];
  Tuple* keys = as<Tuple>(frame[pc->c]);
  Tuple* values = Tuple::blank(vm, keys->size());
  auto* seen = make<Set>(vm);
  // Through get(), so that a defaultdict gains no keys.
  Value absent = is_exact<Dict>(subject) ? Value() : make<Instance>(vm, object_type);
  for (size_t i = 0; i < keys->size(); ++i) {
    Value key = keys->at(i);
    TRY(seen->add(vm, key));
    if (seen->size() <= i)
      return raise(vm, exc::ValueError, "mapping pattern checks duplicate key ({})",
                   TRY(repr(vm, key)));
    Value value = TRY(absent ? call_method(vm, subject, "get"_s, {key, absent})
                             : as<Dict>(subject)->get(vm, key));
    if (value == absent) return kNone;
    values->at(i) = value;
  }
  return values;
}

PRODUCER(op_CopyWithoutKeys) {
  auto* rest = make<Dict>(vm);
  TRY(rest->merge(vm, frame[pc->b]));
  for (Value key : as<Tuple>(frame[pc->c])->items()) TRY(rest->remove(vm, key));
  return rest;
}

PRODUCER(op_MatchClass) {
  Value subject = frame[pc->b];
  auto* type = try_as<Type>(frame[pc->c]);
  if (type == nullptr) return raise(vm, exc::TypeError, "called match pattern must be a type");
  if (!TRY(is_instance(vm, subject, type))) return kNone;
  size_t positional = frame.instruction(pc).y;
  Tuple* keywords = as<Tuple>(pc->constant);
  Value names = positional != 0 ? TRY(positional_names(vm, *type, positional)) : kNone;
  auto name_at = [&](size_t i) {
    return i >= positional   ? keywords->at(i - positional)
           : names.is_none() ? kNone
                             : as<Tuple>(names)->at(i);
  };
  Tuple* found = Tuple::blank(vm, positional + keywords->size());
  for (size_t i = 0; i < found->size(); ++i) {
    vm.poll();
    if (i < positional && names.is_none()) {
      found->at(i) = subject;
      continue;
    }
    auto* name = try_exact<Str>(name_at(i));
    if (name == nullptr) {
      return raise(vm, exc::TypeError, "__match_args__ elements must be strings (got {})",
                   type_of(name_at(i)));
    }
    for (size_t earlier = 0; earlier < i && earlier < positional && !names.is_none(); ++earlier) {
      if (!name->equals(*as<Str>(name_at(earlier)))) continue;
      return raise(vm, exc::TypeError, "{}() got multiple sub-patterns for attribute {}", type,
                   TRY(repr(vm, name)));
    }
    found->at(i) = TRY(find_attribute(vm, subject, name));
    if (!found->at(i)) return kNone;
  }
  return found;
}

}  // namespace stockade::py
