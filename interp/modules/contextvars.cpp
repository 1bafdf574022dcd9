// _contextvars. Copies of a context share one Dict until either sets a variable.
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/dict_iterator.h"
#include "interp/objects/containers/dict_methods.h"

namespace stockade::py {
namespace {

struct Context : Object {
  static Type klass;

  Dict* values;  // by Variable
  bool shares_values;
  bool entered;

  Dict* share() {
    shares_values = true;
    return values;
  }
  Dict* own_values(Vm& vm) {
    if (shares_values) values = values->copy(vm);
    shares_values = false;
    return values;
  }
};

struct Variable : Object {
  static Type klass;

  Str* name;
  Value fallback;  // empty if there is none
};

struct Token : Object {
  static Type klass, missing_klass;

  Context* context;
  Variable* variable;
  Value old_value;  // empty if there was none
  bool used;
};

struct Running {
  Context* context;
};

Context* make_context(Vm& vm, Dict* values) {
  auto* context = make<Context>(vm);
  context->values = values;
  context->shares_values = true;
  return context;
}

Context& current(Vm& vm) {
  Context*& context = vm.state<Running>().context;
  if (context == nullptr) context = make_context(vm, make<Dict>(vm));
  return *context;
}

class Entered {
 public:
  Entered(Vm& vm, Context& context)
      : running_(vm.state<Running>()), outer_(std::exchange(running_.context, &context)) {
    context.entered = true;
  }
  Entered(const Entered&) = delete;
  ~Entered() { std::exchange(running_.context, outer_)->entered = false; }

 private:
  Running& running_;
  Context* outer_;
};

Result<Context*> context_new(Vm& vm, Type&, Args args) {
  if (!args.all().empty())
    return raise(vm, exc::TypeError, "Context() does not accept any arguments");
  return make_context(vm, make<Dict>(vm));
}

Context* context_copy(Vm& vm, Context& self) { return make_context(vm, self.share()); }
Context* copy_context(Vm& vm) { return context_copy(vm, current(vm)); }

Result<Value> context_run(Vm& vm, Context& self, Args args) {
  if (args.count == 0)
    return raise(vm, exc::TypeError, "run() missing 1 required positional argument");
  if (self.entered) {
    return raise(vm, exc::RuntimeError, "cannot enter context: {} is already entered",
                 TRY(repr(vm, self)));
  }
  Entered entered(vm, self);
  return call_with(vm, args[0], args.after(1));
}

Result<Value> value_in(Vm& vm, Context& context, Value key) {
  if (is<Variable>(key)) return context.values->get(vm, key);
  return raise(vm, exc::TypeError, "a ContextVar key was expected, got {}", TRY(repr(vm, key)));
}

Result<Value> context_get_item(Vm& vm, Context& self, Value key) {
  if (Value value = TRY(value_in(vm, self, key))) return value;
  return raise_key_error(vm, key);
}

Result<Value> context_get(Vm& vm, Context& self, Value key, Optional<Value> fallback) {
  return TRY(value_in(vm, self, key)).value_or(fallback.value_or(kNone));
}

Result<bool> context_contains(Vm& vm, Context& self, Value key) {
  return static_cast<bool>(TRY(value_in(vm, self, key)));
}

size_t context_length(Vm&, Context& self) { return self.values->size(); }

DictIterator* context_iter(Vm& vm, Context& self) {
  return DictIterator::of(vm, *self.share(), DictPart::Keys, Direction::Forward);
}

template <Type& kType, DictPart kPart>
DictView* context_view(Vm& vm, Context& self) {
  return DictView::of(vm, kType, *self.share(), kPart);
}

Result<Value> context_equals(Vm& vm, Context& self, Value other) {
  if (!is<Context>(other)) return kNotImplemented;
  return Value::boolean(TRY(dicts_equal(vm, *self.share(), *as<Context>(other)->share())));
}

constexpr Member kContextMembers[] = {
    constructor<context_new>(),
    method<context_get_item>("__getitem__"),
    method<context_contains>("__contains__"),
    method<context_length>("__len__"),
    method<context_iter>("__iter__"),
    method<context_equals>("__eq__"),
    method<context_get>("get"),
    method<context_view<DictView::keys_klass, DictPart::Keys>>("keys"),
    method<context_view<DictView::values_klass, DictPart::Values>>("values"),
    method<context_view<DictView::items_klass, DictPart::Items>>("items"),
    method<context_copy>("copy"),
    method<context_run>("run"),
};

Type Context::klass{{
    .name = "_contextvars.Context",
    .layout = layout_of<Context>(),
    .flags = kWeakReferable | kUnhashable,
    .members = kContextMembers,
    .doc = "A mapping from context variables to their values.",
}};

Result<Variable*> variable_new(Vm& vm, Type&, Args args) {
  if (args.count != 1) {
    return raise(vm, exc::TypeError, "ContextVar() takes exactly 1 positional argument ({} given)",
                 args.count);
  }
  if (!is<Str>(args[0])) return raise(vm, exc::TypeError, "context variable name must be a str");
  TRY(hash(vm, args[0]));
  auto* self = make<Variable>(vm);
  self->name = as<Str>(args[0]);
  TRY(bind_keywords(vm, "ContextVar", args, {"default"_s}, {&self->fallback, 1}));
  return self;
}

Result<Value> variable_get(Vm& vm, Variable& self, Optional<Value> fallback) {
  Value value = TRY(current(vm).values->get(vm, self)).value_or(fallback.value_or(self.fallback));
  if (!value) return raise_with(vm, exc::LookupError, {self});
  return value;
}

Result<Token*> variable_set(Vm& vm, Variable& self, Value value) {
  auto* token = make<Token>(vm);
  token->context = &current(vm);
  token->variable = &self;
  token->old_value = TRY(token->context->values->get(vm, self));
  TRY(token->context->own_values(vm)->set(vm, self, value));
  return token;
}

Status variable_reset(Vm& vm, Variable& self, Value argument) {
  auto refuse = [&](Type& error, const char* pattern) -> Status {
    return raise(vm, error, pattern, TRY(repr(vm, argument)));
  };
  Token* token = try_as<Token>(argument);
  if (token == nullptr) return refuse(exc::TypeError, "expected an instance of Token, got {}");
  if (token->used) return refuse(exc::RuntimeError, "{} has already been used once");
  if (token->variable != &self)
    return refuse(exc::ValueError, "{} was created by a different ContextVar");
  if (token->context != &current(vm))
    return refuse(exc::ValueError, "{} was created in a different Context");
  Dict* values = token->context->own_values(vm);
  if (token->old_value) {
    TRY(values->set(vm, self, token->old_value));
  } else if (!TRY(values->remove(vm, self))) {
    return raise_with(vm, exc::LookupError, {self});
  }
  token->used = true;
  return {};
}

Result<Str*> variable_repr(Vm& vm, Variable& self) {
  Str* fallback = self.fallback ? message(vm, " default={}", TRY(repr(vm, self.fallback))) : ""_s;
  return message(vm, "<ContextVar name={}{} at {}>", TRY(repr(vm, self.name)), fallback,
                 Address{self});
}

constexpr Member kVariableMembers[] = {
    constructor<variable_new>(), method<variable_repr>("__repr__"), field<&Variable::name>("name"),
    method<variable_get>("get"), method<variable_set>("set"),       method<variable_reset>("reset"),
};

Type Variable::klass{{
    .name = "_contextvars.ContextVar",
    .layout = layout_of<Variable>(),
    .flags = kGeneric,
    .members = kVariableMembers,
    .doc = "A variable that has a value of its own in each context.",
}};

constinit Object missing{.shape = &Token::missing_klass.root};

Str* missing_repr(Vm&, Value) { return "<Token.MISSING>"_s; }
constexpr Member kMissingMembers[] = {method<missing_repr>("__repr__")};

Type Token::missing_klass{{
    .name = "Token.MISSING",
    .layout = layout_of<Object>(),
    .members = kMissingMembers,
}};

Status token_new(Vm& vm, Type&, Args) {
  return raise(vm, exc::RuntimeError, "Tokens can only be created by ContextVars");
}

Value token_old_value(Vm&, Token& self) { return self.old_value.value_or(missing); }

Result<Str*> token_repr(Vm& vm, Token& self) {
  return message(vm, "<Token{} var={} at {}>", self.used ? " used" : "",
                 TRY(repr(vm, self.variable)), Address{self});
}

constexpr Member kTokenMembers[] = {
    constructor<token_new>(),
    method<token_repr>("__repr__"),
    field<&Token::variable>("var"),
    property<token_old_value>("old_value"),
};

Type Token::klass{{
    .name = "_contextvars.Token",
    .layout = layout_of<Token>(),
    .flags = kUnhashable | kGeneric,
    .members = kTokenMembers,
    .doc = "What ContextVar.set() returns, and ContextVar.reset() takes to undo it.",
    .complete = [](Vm& vm, Type& type) { type.attributes->set_name(vm, "MISSING"_s, missing); },
}};

constexpr Member kFunctions[] = {function<copy_context>("copy_context")};

const NativeModule kModule{"_contextvars", kFunctions,
                           add_types<Context::klass, Variable::klass, Token::klass>};

}  // namespace
}  // namespace stockade::py
