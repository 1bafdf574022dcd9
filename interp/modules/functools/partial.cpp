// functools.partial
#include "interp/objects/classes/instance_dict.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/saved_call.h"
#include "interp/objects/containers/sequence.h"
#include "interp/objects/ownership.h"

namespace stockade::py {
namespace {

struct Partial : Object {
  static Type klass;

  Value function;
  Tuple* positional;
  Dict* keywords;  // never null, and a program can change it
  Dict* dict;
};

// The saved arguments followed by `args`, whose keywords win.
SavedCall extended(Vm& vm, const Partial& partial, const Args& args) {
  Tuple* positional = Tuple::blank(vm, partial.positional->size() + args.count);
  copy_items(vm, positional->items(), partial.positional->items());
  copy_items(vm, positional->items().from(partial.positional->size()), args.positional());
  Dict* keywords = partial.keywords->copy(vm);
  for (size_t i = 0; i < args.keyword_count(); ++i) {
    vm.poll();
    keywords->set_name(vm, as<Str>(args.keywords->at(i)), args.keyword_values()[i]);
  }
  return {positional, keywords};
}

Result<Value> partial_call(Vm& vm, Partial& self, Args args) {
  ENTER_RECURSION(vm, " while calling a Python object");
  constexpr size_t kMostOnStack = 8;
  Values saved = self.positional->items();
  if (self.keywords->size() != 0 || saved.size() + args.all().size() > kMostOnStack) {
    SavedCall all = extended(vm, self, args);
    return call_with_dict(vm, self.function, all.positional->items(), all.keywords);
  }
  Value all[kMostOnStack];
  size_t count = 0;
  for (Value value : saved) all[count++] = value;
  for (Value value : args.all()) all[count++] = value;
  return call_with(vm, self.function, {all, saved.size() + args.count, args.keywords});
}

// Whether calling `callable` is just calling its function, with nothing else to observe.
bool can_flatten(Value callable) {
  return is<Partial>(callable) && as<Partial>(callable)->dict == nullptr &&
         type_of(callable).special(Special::Call) == Partial::klass.special(Special::Call);
}

Result<Partial*> partial_new(Vm& vm, Type& cls, Args args) {
  if (args.count == 0)
    return raise(vm, exc::TypeError, "type 'partial' takes at least one argument");
  if (!is_callable(args[0]))
    return raise(vm, exc::TypeError, "the first argument must be callable");
  Partial* inner =
      can_flatten(args[0]) && !is_foreign(vm, args[0]) ? as<Partial>(args[0]) : nullptr;
  SavedCall saved =
      inner != nullptr ? extended(vm, *inner, args.after(1)) : SavedCall::of(vm, args.after(1));
  if (saved.keywords == nullptr) saved.keywords = make<Dict>(vm);
  auto* self = make<Partial>(vm, cls);
  self->function = inner != nullptr ? inner->function : args[0];
  self->positional = saved.positional;
  self->keywords = saved.keywords;
  return self;
}

Result<Str*> partial_repr(Vm& vm, Partial& self) {
  ReprScope scope(vm, self);
  if (scope.is_cycle()) return "..."_s;
  SavedCall shown{prepend(vm, self.function, self.positional->items()), self.keywords};
  return message(vm, "{}({})", self.type(), TRY(shown.text(vm)));
}

Tuple* partial_reduce(Vm& vm, Partial& self) {
  Value attributes = Value(self.dict).value_or(kNone);
  return reduction(vm, self.type(), {self.function},
                   Tuple::of(vm, {self.function, self.positional, self.keywords, attributes}));
}

bool is_dict_or_none(Value value) { return value.is_none() || is<Dict>(value); }

Status partial_set_state(Vm& vm, Partial& self, Value state) {
  Values parts = is<Tuple>(state) ? as<Tuple>(state)->items() : Values();
  if (parts.size() != 4 || !is_callable(parts[0]) || !is<Tuple>(parts[1]) ||
      !is_dict_or_none(parts[2]) || !is_dict_or_none(parts[3]))
    return raise(vm, exc::TypeError, "invalid partial state");
  Tuple* positional = TRY(to_tuple(vm, parts[1]));
  Dict* keywords = parts[2].is_none() ? make<Dict>(vm) : as<Dict>(parts[2]);
  self.keywords = is_exact<Dict>(keywords) ? keywords : keywords->copy(vm);
  self.function = parts[0];
  self.positional = positional;
  self.dict = try_as<Dict>(parts[3]);
  return {};
}

Status partial_set_dict(Vm& vm, Partial& self, Optional<Value> value) {
  if (!value.given) return raise(vm, exc::TypeError, "cannot delete __dict__");
  return set_dict_attribute(vm, self, value);
}

constexpr Member kMembers[] = {
    constructor<partial_new>(),
    method<partial_call>("__call__"),
    method<partial_repr>("__repr__"),
    method<partial_reduce>("__reduce__"),
    method<partial_set_state>("__setstate__"),
    property<get_dict_attribute, partial_set_dict>("__dict__"),
    field<&Partial::function>("func"),
    field<&Partial::positional>("args"),
    field<&Partial::keywords>("keywords"),
};

Type Partial::klass{{
    .name = "functools.partial",
    .layout = layout_of<Partial>(),
    .flags = kSubclassable | kWeakReferable | kGeneric,
    .members = kMembers,
    .doc = "A function with some of its arguments already given.",
}};

const NativeModule kModule{"_functools", {}, add_types<Partial::klass>};

}  // namespace
}  // namespace stockade::py
