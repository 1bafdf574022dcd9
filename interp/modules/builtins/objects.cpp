// The builtins that work on any object, and the constants and the basic classes.
#include "interp/objects/binary/memory_view.h"
#include "interp/objects/classes/class_creation.h"
#include "interp/objects/classes/instance_dict.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/module.h"
#include "interp/objects/numbers/complex.h"
#include "interp/vm/introspection.h"

namespace stockade::py {
namespace {

Result<Value> builtin_getattr(Vm& vm, Value object, Value name, Optional<Value> fallback) {
  Str* text = TRY(attribute_name(vm, name));
  if (!fallback.given) return get_attribute(vm, object, text);
  return TRY(find_attribute(vm, object, text)).value_or(fallback.value);
}

Result<bool> builtin_hasattr(Vm& vm, Value object, Value name) {
  return static_cast<bool>(TRY(find_attribute(vm, object, TRY(attribute_name(vm, name)))));
}

Status builtin_setattr(Vm& vm, Value object, Value name, Value value) {
  return set_attribute(vm, object, TRY(attribute_name(vm, name)), value);
}
Status builtin_delattr(Vm& vm, Value object, Value name) {
  return builtin_setattr(vm, object, name, {});
}

bool builtin_callable(Vm&, Value object) { return is_callable(object); }

Result<Value> builtin_abs(Vm& vm, Value number) {
  if (number.is_small())
    return make_int(vm, number.as_small() < 0 ? -number.as_small() : number.as_small());
  if (number.is_tagged_float()) return make_float(vm, __builtin_fabs(number.as_tagged_float()));
  if (Value method = type_of(number).special(Special::Abs))
    return call_unbound(vm, method, {number});
  return raise(vm, exc::TypeError, "bad operand type for abs(): '{}'", type_of(number));
}

Result<Value> builtin_divmod(Vm& vm, Value left, Value right) {
  return binary(vm, BinaryOp::DivMod, left, right);
}

Result<List*> builtin_dir(Vm& vm, Optional<Value> object) {
  Value found = TRY(object.given ? call_special(vm, "__dir__"_s, {object.value})
                                 : call_method(vm, TRY(current_locals(vm)), "keys"_s));
  if (!found) return raise(vm, exc::TypeError, "object does not provide __dir__");
  List* names = TRY(to_list(vm, found));
  TRY(names->sort(vm));
  return names;
}

Result<Value> builtin_vars(Vm& vm, Optional<Value> object) {
  if (!object.given) return current_locals(vm);
  if (Value attributes = TRY(find_attribute(vm, object.value, "__dict__"_s))) return attributes;
  return raise(vm, exc::TypeError, "vars() argument must have __dict__ attribute");
}

Result<Value> builtin_aiter(Vm& vm, Value iterable) {
  Value method = type_of(iterable).special(Special::AIter);
  if (!method)
    return raise(vm, exc::TypeError, "'{}' object is not an async iterable", type_of(iterable));
  Value iterator = TRY(call_unbound(vm, method, {iterable}));
  if (type_of(iterator).special(Special::ANext)) return iterator;
  return raise(vm, exc::TypeError, "aiter() returned not an async iterator of type '{}'",
               type_of(iterator));
}

// What anext(iterator, default) gives: an awaitable that turns StopAsyncIteration into the default.
struct NextOrDefault : Object {
  static Type klass;

  Value awaitable;
  Value fallback;
  Value steps;  // the iterator that awaiting `awaitable` runs; empty until the first step
};

Result<Value> steps_of(Vm& vm, Value awaitable) {
  Value method = type_of(awaitable).special(Special::Await);
  if (!method) {
    if (type_of(awaitable).instance_kind == Kind::Generator && is_iterator(awaitable))
      return awaitable;  // from types.coroutine
    return raise(vm, exc::TypeError, "object {} can't be used in 'await' expression",
                 type_of(awaitable));
  }
  Value steps = TRY(call_unbound(vm, method, {awaitable}));
  if (is_iterator(steps)) return steps;
  return raise(vm, exc::TypeError, "__await__() returned non-iterator of type '{}'",
               type_of(steps));
}

template <NameText kMethod>
Result<Value> step(Vm& vm, NextOrDefault& self, Values args) {
  ENTER_RECURSION(vm, " in anext()");
  if (!self.steps) self.steps = TRY(steps_of(vm, self.awaitable));
  Result<Value> result = call_method(vm, self.steps, &static_name<kMethod>.str, args);
  if (result.failed() && catch_raised(vm, exc::StopAsyncIteration) != nullptr)
    return raise_stop_iteration(vm, self.fallback);
  return result;
}

Value itself(Vm&, NextOrDefault& self) { return self; }

constexpr Member kNextOrDefaultMembers[] = {
    method<itself>("__await__"),          method<itself>("__iter__"),
    method<step<"__next__">>("__next__"), method<step<"send">>("send"),
    method<step<"throw">>("throw"),       method<step<"close">>("close"),
};

Type NextOrDefault::klass{{.name = "anext_awaitable",
                           .layout = layout_of<NextOrDefault>(),
                           .members = kNextOrDefaultMembers}};

Result<Value> builtin_anext(Vm& vm, Value iterator, Optional<Value> fallback) {
  Value method = type_of(iterator).special(Special::ANext);
  if (!method)
    return raise(vm, exc::TypeError, "'{}' object is not an async iterator", type_of(iterator));
  Value awaitable = TRY(call_unbound(vm, method, {iterator}));
  if (!fallback.given) return awaitable;
  auto* wrapper = make<NextOrDefault>(vm);
  wrapper->awaitable = awaitable;
  wrapper->fallback = fallback.value;
  return wrapper;
}

Result<Value> builtin_breakpoint(Vm& vm, Args args) {
  Value hook = TRY(sys_attribute(vm, "breakpointhook"_s));
  if (!hook) return raise(vm, exc::RuntimeError, "lost sys.breakpointhook");
  ENTER_RECURSION(vm, " while calling a Python object");
  return call_with(vm, hook, args);
}

constexpr Member kFunctions[] = {
    function<build_class>("__build_class__"),
    function<is_instance>("isinstance"),
    function<is_subclass>("issubclass"),
    function<builtin_getattr>("getattr"),
    function<builtin_hasattr>("hasattr"),
    function<builtin_setattr>("setattr"),
    function<builtin_delattr>("delattr"),
    function<builtin_callable>("callable"),
    function<hash>("hash"),
    function<identity>("id"),
    function<repr>("repr"),
    function<builtin_abs>("abs"),
    function<builtin_divmod>("divmod"),
    function<builtin_dir>("dir"),
    function<builtin_vars>("vars"),
    function<current_locals>("locals"),
    function<current_globals>("globals"),
    function<builtin_aiter>("aiter"),
    function<builtin_anext>("anext"),
    function<builtin_breakpoint>("breakpoint"),
};

Status initialize(Vm& vm, Module& module) {
  module.add(vm, "None", kNone);
  module.add(vm, "True", kTrue);
  module.add(vm, "False", kFalse);
  module.add(vm, "Ellipsis", kEllipsis);
  module.add(vm, "NotImplemented", kNotImplemented);
  module.add(vm, "__debug__", kTrue);
  for (Type* type : {&object_type, &Type::klass, &super_type, &Property::klass, &ClassMethod::klass,
                     &StaticMethod::klass, &int_type, &bool_type, &float_type, &Complex::klass,
                     &Str::klass, &Bytes::klass, &ByteArray::klass, &MemoryView::klass})
    module.add(vm, *type);
#define STOCKADE_ADD(name) module.add(vm, exc::name);
  STOCKADE_EXCEPTIONS(STOCKADE_ADD)
#undef STOCKADE_ADD
  module.add(vm, "IOError", exc::OSError);
  module.add(vm, "EnvironmentError", exc::OSError);
  return {};
}

const NativeModule kPart{"builtins", kFunctions, initialize};

}  // namespace
}  // namespace stockade::py
