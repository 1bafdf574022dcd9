// The types `generator`, `coroutine` and `async_generator`, as programs see them.
#include "interp/vm/frame_object.h"
#include "interp/vm/generator.h"

namespace stockade::py {
namespace {

using State = Generator::State;

// What coroutine.__await__() gives.
struct CoroutineWrapper : Object {
  static Type klass;
  Generator* coroutine;
};

// The receiver of send, throw and close.
struct Driven {
  Generator* generator;
};

}  // namespace

template <>
struct Convert<Driven> : ConvertByValue<Driven> {
  static Result<Driven> from(Vm& vm, Value value, ArgumentSite site) {
    if (&type_of(value) != site.args.callee->declarer)
      return raise_wrong_type(vm, site, "generator", value);
    auto* wrapper = try_as<CoroutineWrapper>(value);
    return Driven{wrapper != nullptr ? wrapper->coroutine : as<Generator>(value)};
  }
};

namespace {

Result<Value> generator_item(Vm& vm, Generator& self) {
  Outcome outcome = TRY(send_into_generator(vm, self, kNone));
  return outcome.returned ? Value() : outcome.value;
}

Result<Value> driven_send(Vm& vm, Driven self, Value sent) {
  return yielded_or_stop(vm, send_into_generator(vm, *self.generator, sent));
}
Result<Value> driven_next(Vm& vm, Driven self) { return driven_send(vm, self, kNone); }
Result<Value> driven_throw(Vm& vm, Driven self, Value thrown, Optional<Value> value,
                           Optional<Value> traceback) {
  Value arguments[] = {thrown, value.value, traceback.value};
  size_t count = traceback.given ? 3 : value.given ? 2 : 1;
  return yielded_or_stop(vm, throw_into_generator(vm, *self.generator, Values(arguments, count)));
}
Status driven_close(Vm& vm, Driven self) { return close_generator(vm, *self.generator); }

CoroutineWrapper* coroutine_await(Vm& vm, Driven self) {
  auto* wrapper = make<CoroutineWrapper>(vm);
  wrapper->coroutine = self.generator;
  return wrapper;
}
CoroutineWrapper* wrapper_iter(Vm&, CoroutineWrapper& self) { return &self; }

Value get_name(Vm&, Generator& self) { return self.name.value_or(self.code().name); }
Value get_qualified_name(Vm&, Generator& self) {
  return self.qualified_name.value_or(self.code().qualified_name);
}

template <Value Generator::* kField>
Status set_text(Vm& vm, Generator& self, Optional<Value> value) {
  if (!value.given || !is<Str>(value.value)) {
    return raise(vm, exc::TypeError, "{} must be set to a string object",
                 kField == &Generator::name ? "__name__" : "__qualname__");
  }
  self.*kField = value.value;
  return {};
}

Str* generator_repr(Vm& vm, Generator& self) {
  return message(vm, "<{} object {} at {}>", self.type(), as<Str>(get_qualified_name(vm, self)),
                 Address{self});
}

FrameObject* get_frame(Vm& vm, Generator& self) {
  return self.state == State::Done ? nullptr : object_of(vm, self.frame);
}
Code* get_code(Vm&, Generator& self) { return &self.code(); }
Value get_delegate(Vm&, Generator& self) { return self.delegate(); }

bool is_running(Vm&, Generator& self) { return self.state == State::Running; }
bool is_suspended(Vm&, Generator& self) {
  return self.state == State::Suspended || self.state == State::Delegating;
}

#define STOCKADE_DRIVING_MEMBERS \
  method<driven_send>("send"), method<driven_throw>("throw"), method<driven_close>("close")

constexpr Member kCommonMembers[] = {
    property<get_name, set_text<&Generator::name>>("__name__"),
    property<get_qualified_name, set_text<&Generator::qualified_name>>("__qualname__"),
    method<generator_repr>("__repr__"),
    method<finalize_generator>("__del__"),
};
constexpr Member kGeneratorMembers[] = {
    STOCKADE_DRIVING_MEMBERS,
    method<driven_next>("__next__"),
    property<get_frame>("gi_frame"),
    property<get_code>("gi_code"),
    property<is_running>("gi_running"),
    property<is_suspended>("gi_suspended"),
    property<get_delegate>("gi_yieldfrom"),
};
constexpr Member kCoroutineMembers[] = {
    STOCKADE_DRIVING_MEMBERS,           method<coroutine_await>("__await__"),
    property<get_frame>("cr_frame"),    property<get_code>("cr_code"),
    property<is_running>("cr_running"), property<is_suspended>("cr_suspended"),
    property<get_delegate>("cr_await"), field<&Generator::origin>("cr_origin"),
};
constexpr Member kAsyncMembers[] = {
    method<async_generator_iter>("__aiter__"),
    method<async_generator_next>("__anext__"),
    method<async_generator_send>("asend"),
    method<async_generator_throw>("athrow"),
    method<async_generator_close>("aclose"),
    property<get_frame>("ag_frame"),
    property<get_code>("ag_code"),
    property<get_delegate>("ag_await"),
    field<&Generator::is_awaited>("ag_running"),
};
constexpr Member kWrapperMembers[] = {
    STOCKADE_DRIVING_MEMBERS,
    method<driven_next>("__next__"),
    method<wrapper_iter>("__iter__"),
};

constexpr TypeSpec spec_for(const char* name, Span<const Member> members, uint32_t flags,
                            NextFunction next = nullptr) {
  return {.name = name,
          .layout = layout_of<Generator>(),
          .flags = kWeakReferable | flags,
          .members = members,
          .more_members = kCommonMembers,
          .next = next};
}

Type CoroutineWrapper::klass{{
    .name = "coroutine_wrapper",
    .layout = layout_of<CoroutineWrapper>(),
    .members = kWrapperMembers,
}};

}  // namespace

Type Generator::klass{
    spec_for("generator", kGeneratorMembers, 0, next_of<Generator, generator_item>)};
Type Generator::coroutine_klass{spec_for("coroutine", kCoroutineMembers, 0)};
Type Generator::async_klass{spec_for("async_generator", kAsyncMembers, kGeneric)};

}  // namespace stockade::py
