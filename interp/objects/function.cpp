// The types `function` and `cell`.
#include "interp/objects/function.h"

#include "interp/objects/classes/instance_dict.h"
#include "interp/objects/classes/mapping_proxy.h"
#include "interp/objects/classes/slots.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

Result<Tuple*> checked_closure(Vm& vm, Code& code, Value closure) {
  size_t wanted = code.image->free_count;
  if (closure.is_none() && wanted == 0) return nullptr;
  if (!is<Tuple>(closure)) {
    return raise(vm, exc::TypeError,
                 closure.is_none() ? "arg 5 (closure) must be tuple"
                                   : "arg 5 (closure) must be None or tuple");
  }
  auto* cells = as<Tuple>(closure);
  if (cells->size() != wanted) {
    return raise(vm, exc::ValueError, "{} requires closure of length {}, not {}", code.name, wanted,
                 cells->size());
  }
  for (Value cell : cells->items()) {
    if (!is<Cell>(cell))
      return raise(vm, exc::TypeError, "arg 5 (closure) expected cell, found {}", type_of(cell));
  }
  return wanted != 0 ? cells : nullptr;
}

Result<Value> function_new(Vm& vm, Type&, Code& code, Dict& globals, OrNone<Value> name,
                           OrNone<Value> defaults, Optional<Value> closure) {
  if (name.given && !is<Str>(name.value))
    return raise(vm, exc::TypeError, "arg 3 (name) must be None or string");
  if (defaults.given && !is<Tuple>(defaults.value)) {
    return raise(vm, exc::TypeError, "arg 4 (defaults) must be None or tuple");
  }
  Tuple* cells = TRY(checked_closure(vm, code, closure.value_or(kNone)));
  Function* function = Function::of(vm, code, globals);
  function->name = name.value;
  function->defaults = defaults.given ? as<Tuple>(defaults.value) : nullptr;
  function->closure = cells;
  return function;
}

Result<Value> function_call(Vm& vm, Function& self, Args args) {
  return call_function(vm, self, args);
}

Value function_get(Vm& vm, Function& self, Value instance, Optional<Value>) {
  return instance.is_none() ? Value(self) : BoundMethod::of(vm, self, instance);
}

Str* function_repr(Vm& vm, Function& self) {
  return message(vm, "<function {} at {}>", self.display_name(), Address{self});
}

Value get_name(Vm&, Function& self) { return self.name.value_or(self.code->name); }
Value get_qualified_name(Vm&, Function& self) { return self.display_name(); }

template <Value Function::* kField>
Status set_text(Vm& vm, Function& self, Optional<Value> value) {
  if (!value.given || !is<Str>(value.value)) {
    return raise(vm, exc::TypeError, "{} must be set to a string object",
                 kField == &Function::name ? "__name__" : "__qualname__");
  }
  self.*kField = value.value;
  return {};
}

Result<Value> get_doc(Vm& vm, Function& self) {
  if (self.doc) return self.doc;
  if (self.code->image->constants.size == 0 || (self.code->image->flags & kCodeOptimized) == 0)
    return kNone;
  Value first = TRY(self.code->constant(vm, 0));
  return is<Str>(first) ? first : kNone;
}

Value get_module(Vm& vm, Function& self) {
  if (!self.module) {
    bool may_look = is_visible(*self.globals) || (self.flags & Function::kOpenGlobals) != 0;
    self.module = may_look ? self.globals->get_name(vm, "__name__"_s).value_or(kNone) : kNone;
  }
  return self.module;
}

template <Value Function::* kField>
void set_anything(Vm&, Function& self, Optional<Value> value) {
  self.*kField = value.value_or(kNone);
}

template <class T>
Status set_container(Vm& vm, T*& field, OrNone<Value> value, const char* name) {
  if (value.given && !is<T>(value.value)) {
    return raise(vm, exc::TypeError, "{} must be set to a {} object", name, T::klass);
  }
  field = value.given ? as<T>(value.value) : nullptr;
  return {};
}
Status set_defaults(Vm& vm, Function& self, OrNone<Value> value) {
  return set_container(vm, self.defaults, value, "__defaults__");
}
Status set_keyword_defaults(Vm& vm, Function& self, OrNone<Value> value) {
  return set_container(vm, self.keyword_defaults, value, "__kwdefaults__");
}
Status set_annotations(Vm& vm, Function& self, OrNone<Value> value) {
  return set_container(vm, self.annotations, value, "__annotations__");
}
Dict* get_annotations(Vm& vm, Function& self) {
  if (self.annotations == nullptr) self.annotations = make<Dict>(vm);
  return self.annotations;
}

Status set_code(Vm& vm, Function& self, Optional<Value> value) {
  auto* code = value.given ? try_as<Code>(value.value) : nullptr;
  if (code == nullptr) return raise(vm, exc::TypeError, "__code__ must be set to a code object");
  size_t cells = self.code->image->free_count;
  if (code->image->free_count != cells) {
    return raise(vm, exc::ValueError, "{}() requires a code object with {} free vars, not {}",
                 as<Str>(get_name(vm, self)), cells, code->image->free_count);
  }
  // What came from the old code stays.
  self.doc = TRY(get_doc(vm, self));
  self.name = get_name(vm, self);
  self.qualified_name = self.display_name();
  self.code = code;
  self.executable = nullptr;
  return {};
}

Dict* get_builtins(Vm& vm, Function& self) { return builtins_for(vm, *self.globals); }

// `types` takes MemberDescriptorType, the class of __slots__' descriptors, from this attribute.
void add_globals_slot(Vm& vm, Type& type) {
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Winvalid-offsetof"
  add_read_only_slot(vm, type, "__globals__"_s, __builtin_offsetof(Function, globals));
#pragma clang diagnostic pop
}

constexpr Member kFunctionMembers[] = {
    constructor<function_new>("code, globals, name, argdefs, closure"),
    method<function_call>("__call__"),
    method<function_get>("__get__"),
    method<function_repr>("__repr__"),
    property<get_name, set_text<&Function::name>>("__name__"),
    property<get_qualified_name, set_text<&Function::qualified_name>>("__qualname__"),
    property<get_doc, set_anything<&Function::doc>>("__doc__"),
    property<get_module, set_anything<&Function::module>>("__module__"),
    property<binding::read_field<&Function::defaults>, set_defaults>("__defaults__"),
    property<binding::read_field<&Function::keyword_defaults>, set_keyword_defaults>(
        "__kwdefaults__"),
    property<binding::read_field<&Function::code>, set_code>("__code__"),
    property<get_annotations, set_annotations>("__annotations__"),
    property<get_builtins>("__builtins__"),
    field<&Function::closure>("__closure__"),
    kDictMember,
};

Cell* cell_new(Vm& vm, Type&, Optional<Value> contents) {
  auto* cell = make<Cell>(vm);
  cell->contents = contents.value;
  return cell;
}

Result<Value> cell_contents(Vm& vm, Cell& self) {
  if (!self.contents) return raise(vm, exc::ValueError, "Cell is empty");
  return self.contents;
}

Str* cell_repr(Vm& vm, Cell& self) {
  if (!self.contents) return message(vm, "<cell at {}: empty>", Address{self});
  return message(vm, "<cell at {}: {} object at {}>", Address{self}, type_of(self.contents),
                 Address{self.contents});
}

template <CompareOp kOp>
Result<Value> cell_compare(Vm& vm, Cell& self, Value other) {
  if (!is<Cell>(other)) return kNotImplemented;
  Value theirs = as<Cell>(other)->contents;
  if (self.contents && theirs) return compare(vm, kOp, self.contents, theirs);
  return Value::boolean(holds(kOp, static_cast<bool>(self.contents), static_cast<bool>(theirs)));
}

constexpr Member kCellMembers[] = {
    constructor<cell_new>(),
    property<cell_contents, binding::write_field<&Cell::contents>>("cell_contents"),
    method<cell_repr>("__repr__"),
    STOCKADE_COMPARISONS(cell_compare),
};

}  // namespace

Type Function::klass{{
    .name = "function",
    .layout = layout_of<Function>(),
    .flags = kWeakReferable,
    .members = kFunctionMembers,
    .complete = add_globals_slot,
}};

Type Cell::klass{{
    .name = "cell",
    .layout = layout_of<Cell>(),
    .flags = kUnhashable,
    .members = kCellMembers,
}};

Function* Function::of(Vm& vm, Code& code, Dict& globals) {
  auto* function = make<Function>(vm);
  function->code = &code;
  function->globals = &globals;
  return function;
}

Str* Function::display_name() const {
  return qualified_name ? as<Str>(qualified_name) : code->qualified_name;
}

Dict* builtins_for(Vm& vm, Dict& globals) {
  Value named = is_visible(globals) ? globals.get_name(vm, "__builtins__"_s) : Value();
  if (!named) return vm.jail->builtins;
  if (auto* module = try_as<Module>(named)) return module->dict;
  if (auto* proxy = try_as<MappingProxy>(named); proxy != nullptr && is<Dict>(proxy->mapping)) {
    return as<Dict>(proxy->mapping)->copy(vm);
  }
  return is<Dict>(named) ? as<Dict>(named) : make<Dict>(vm);
}

}  // namespace stockade::py
