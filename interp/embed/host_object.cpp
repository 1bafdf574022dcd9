// What a program can do to an object of the host's: each operation is a question for the port.
// The module `_host` gives `_embedding` the rest of the port.
#include "interp/embed/values.h"
#include "interp/modules/sys/startup.h"
#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/slice.h"
#include "interp/objects/module.h"
#include "interp/objects/ownership.h"
#include "interp/objects/shared.h"

namespace stockade::py {
namespace {

struct HostErrorTypes {
  Dict* by_name;
};

Result<Port*> open_port(Vm& vm) {
  if (vm.is_nested()) return raise_outside(vm);
  Crossing& crossing = Crossing::of(vm);
  if (crossing.port == nullptr || crossing.is_encoding) {
    return raise(vm, exc::RuntimeError,
                 "the host cannot be reached while a value is leaving the jail");
  }
  vm.poll();
  crossing.release_dead_host_objects();
  return crossing.port;
}

// The builtin class of that name, if it is an ordinary error that takes just a message.
Type* builtin_error(Vm& vm, Str* name) {
  Value found = shared_runtime.builtins->get_name(vm, name);
  Type* type = found ? try_as<Type>(found) : nullptr;
  if (type == nullptr || !type->is_subtype_of(exc::Exception)) return nullptr;
  if (type != &exc::UnicodeError && type->is_subtype_of(exc::UnicodeError)) return nullptr;
  return type->is_subtype_of(exc::BaseExceptionGroup) ? nullptr : type;
}

Result<Value> error_type(Vm& vm, Str* name, Str* base_name) {
  if (Type* builtin = builtin_error(vm, name)) return builtin;
  Dict*& made = vm.state<HostErrorTypes>().by_name;
  if (made == nullptr) made = make<Dict>(vm);
  Str* key = message(vm, "{} {}", name, base_name);
  if (Value known = made->get_name(vm, key)) return known;
  Type* base = builtin_error(vm, base_name);
  if (base == nullptr)
    base = name->raw().starts_with("Unicode") ? &exc::UnicodeError : &exc::Exception;
  auto* attributes = make<Dict>(vm);
  attributes->set_name(vm, "__module__"_s, "builtins"_s);
  Value type = TRY(call(vm, Type::klass, {name, Tuple::of(vm, {base}), attributes}));
  made->set_name(vm, key, type);
  return type;
}

// `fields` is what Answer::error() encodes.
Result<Value> make_host_error(Vm& vm, Value fields) {
  auto* parts = try_exact<Tuple>(fields);
  if (parts == nullptr || parts->size() != 3 || !is<Str>(parts->at(0)) || !is<Str>(parts->at(2))) {
    return raise(vm, exc::SystemError, "the host sent a malformed error");
  }
  Value type = TRY(error_type(vm, as<Str>(parts->at(0)), as<Str>(parts->at(2))));
  return parts->at(1) == ""_s ? call(vm, type) : call(vm, type, {parts->at(1)});
}

Result<Value> value_of(Vm& vm, const Answer& answer) {
  Value value = TRY(decode_value(vm, answer.encoded));
  if (answer.kind == Answer::Kind::kValue) return value;
  return raise(vm, as<Exception>(TRY(make_host_error(vm, value))));
}

Result<Value> call_helper(Vm& vm, Str* name, Values args) {
  return call(vm, TRY(import_from(vm, "_embedding"_s, name)), args);
}

Result<Value> ask(Vm& vm, HostObject& self, Action action, Values operands = {}, Value first = {}) {
  Port& port = *TRY(open_port(vm));
  // What the program has printed comes before whatever the host does now.
  flush_open_files(vm);
  HostReply reply = port.ask(action, self.id, TRY(encode_operands(vm, first, operands)));
  Crossing::of(vm).take_back_all(reply.released);
  vm.poll();
  if (reply.answer.kind != Answer::Kind::kPending) return value_of(vm, reply.answer);
  return call_helper(vm, "answer"_s, {make_int(vm, static_cast<int64_t>(reply.ticket))});
}

Result<Value> start_call(Vm& vm, HostObject& self, Args args) {
  return ask(vm, self, Action::kCall, args.positional(),
             args.keywords != nullptr ? Value(args.keyword_dict(vm)) : kNone);
}

Result<Value> host_call(Vm& vm, HostObject& self, Args args) {
  if ((self.traits & wire::Reference::kAsync) == 0) return start_call(vm, self, args);
  return call_helper(vm, "call_later"_s,
                     {self, Tuple::of(vm, args.positional()), args.keyword_dict(vm)});
}

template <Action kAction>
Result<Value> forward_0(Vm& vm, HostObject& self) {
  return ask(vm, self, kAction);
}
template <Action kAction>
Result<Value> forward_1(Vm& vm, HostObject& self, Value operand) {
  return ask(vm, self, kAction, {operand});
}
template <Action kAction>
Result<Value> forward_2(Vm& vm, HostObject& self, Value first, Value second) {
  return ask(vm, self, kAction, {first, second});
}

// The library probes objects for special names, and takes only AttributeError for a no.
Result<Value> host_attribute(Vm& vm, HostObject& self, Str& name) {
  if (name.raw().starts_with("__") && name.raw().ends_with("__"))
    return raise_no_attribute(vm, self, &name);
  return ask(vm, self, Action::kGetAttribute, {name});
}

Result<Value> host_item(Vm& vm, HostObject& self, Value key) {
  if (auto* slice = try_as<Slice>(key))
    return ask(vm, self, Action::kGetSlice, {slice->start, slice->stop, slice->step});
  return ask(vm, self, Action::kGetItem, {key});
}

template <CompareOp kOp>
Result<Value> host_compare(Vm& vm, HostObject& self, Value other) {
  return ask(vm, self, Action::kCompare, {Value::small(static_cast<int64_t>(kOp)), other});
}

// A function answers these by itself, so that one that allows only calls is as usable as any other.
Str* function_name(Vm&, HostObject& self) { return self.name; }
Str* function_repr(Vm& vm, HostObject& self) {
  return message(vm, "<host function {}>", self.name);
}
bool function_truth(Vm&, HostObject&) { return true; }
int64_t function_hash(Vm&, HostObject& self) {
  return static_cast<int64_t>(self.id % kHashModulus);
}
template <bool kWhenSame>
Value function_equality(Vm&, HostObject& self, Value other) {
  if (!is<HostObject>(other)) return kNotImplemented;
  return Value::boolean((as<HostObject>(other)->id == self.id) == kWhenSame);
}

constexpr Member kObjectMembers[] = {
    method<host_attribute>("__getattr__"),
    method<forward_2<Action::kSetAttribute>>("__setattr__"),
    method<forward_1<Action::kDeleteAttribute>>("__delattr__"),
    method<host_item>("__getitem__"),
    method<forward_2<Action::kSetItem>>("__setitem__"),
    method<forward_1<Action::kDeleteItem>>("__delitem__"),
    method<forward_1<Action::kContains>>("__contains__"),
    method<forward_0<Action::kLength>>("__len__"),
    method<forward_0<Action::kIterate>>("__iter__"),
    method<forward_0<Action::kNext>>("__next__"),
    method<forward_0<Action::kTruth>>("__bool__"),
    method<forward_0<Action::kHash>>("__hash__"),
    method<forward_0<Action::kRepr>>("__repr__"),
    method<forward_0<Action::kStr>>("__str__"),
    STOCKADE_COMPARISONS(host_compare),
};

constexpr Member kFunctionMembers[] = {
    method<host_call>("__call__"),
    property<function_name>("__name__"),
    method<function_repr>("__repr__"),
    method<function_repr>("__str__"),
    method<function_truth>("__bool__"),
    method<function_hash>("__hash__"),
    method<function_equality<true>>("__eq__"),
    method<function_equality<false>>("__ne__"),
};

// None, or (ticket, value, error) for a pending answer that has come.
Result<Value> await_answer(Vm& vm, OrNone<double> seconds) {
  constexpr double kLongestWait = 86400;
  Port& port = *TRY(open_port(vm));
  flush_open_files(vm);
  double wait = seconds.value_or(kLongestWait);
  wait = wait > 0 ? (wait < kLongestWait ? wait : kLongestWait) : 0;
  HostReply reply = port.await(Duration(static_cast<int64_t>(wait * 1e9)));
  vm.poll();
  if (reply.ticket == 0) return kNone;
  Value ticket = make_int(vm, static_cast<int64_t>(reply.ticket));
  Result<Value> value = value_of(vm, reply.answer);
  if (value.failed()) return Tuple::of(vm, {ticket, kNone, take_raised(vm)});
  return Tuple::of(vm, {ticket, value.take(), kNone});
}

Status abandon_answer(Vm& vm, int64_t ticket) {
  TRY(open_port(vm))->abandon(ticket);
  return {};
}

constexpr Member kFunctions[] = {
    function<start_call>("start_call"),
    function<await_answer>("await_answer"),
    function<abandon_answer>("abandon_answer"),
};
const NativeModule kModule("_host", kFunctions);

}  // namespace

Type HostObject::klass{{
    .name = "host_object",
    .layout = layout_of<HostObject>(),
    .members = kObjectMembers,
    .doc = "An object of the host's. The host decides what may be done to it.",
}};

Type HostObject::function_klass{{
    .name = "host_function",
    .base = &HostObject::klass,
    .members = kFunctionMembers,
    .doc = "A callable object of the host's.",
}};

}  // namespace stockade::py
