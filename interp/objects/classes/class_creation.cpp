#include "interp/objects/classes/class_creation.h"

#include "interp/objects/attributes.h"
#include "interp/objects/classes/hierarchy.h"
#include "interp/objects/classes/slots.h"
#include "interp/objects/classes/super.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/function.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

// What a class body defined. Only strs can name attributes.
Result<Dict*> copy_namespace(Vm& vm, Dict& given) {
  Dict* source = &given;
  if (!is_exact<Dict>(given)) {
    source = make<Dict>(vm);
    TRY(source->merge(vm, given));
  }
  auto* attributes = make<Dict>(vm);
  attributes->reserve(vm, source->size() + 3);
  for (size_t at = 0; const DictEntry* entry = source->next(at);) {
    vm.poll();
    if (auto* name = try_as<Str>(entry->key))
      attributes->set_name(vm, intern(vm, name->exact(vm)), entry->value);
  }
  return attributes;
}

template <class Wrapper>
void wrap_if_function(Vm& vm, Dict& attributes, Str* name) {
  Value function = attributes.get_name(vm, name);
  if (!function || !is<Function>(function)) return;
  auto* wrapper = make<Wrapper>(vm);
  wrapper->function = function;
  attributes.set_name(vm, name, wrapper);
}

// Moves out the entries that are no attributes. Gives the __class__ cell, or null.
Result<Cell*> take_special_entries(Vm& vm, Type& type) {
  if (Value name = type.attributes->remove_name(vm, "__qualname__"_s)) {
    if (!is<Str>(name))
      return raise(vm, exc::TypeError, "type __qualname__ must be a str, not {}", type_of(name));
    type.qualified_name = as<Str>(name);
  }
  Value cell = type.attributes->remove_name(vm, "__classcell__"_s);
  if (cell && !is<Cell>(cell)) {
    return raise(vm, exc::TypeError, "__classcell__ must be a nonlocal cell, not {}",
                 TRY(repr(vm, type_of(cell))));
  }
  return cell ? as<Cell>(cell) : nullptr;
}

void add_module_name(Vm& vm, Dict& attributes) {
  Dict* globals = current_globals(vm);
  if (globals == nullptr || attributes.get_name(vm, "__module__"_s)) return;
  if (Value module = globals->get_name(vm, "__name__"_s))
    attributes.set_name(vm, "__module__"_s, module);
}

Status add_implicit_entries(Vm& vm, Dict& attributes) {
  wrap_if_function<StaticMethod>(vm, attributes, "__new__"_s);
  wrap_if_function<ClassMethod>(vm, attributes, "__init_subclass__"_s);
  wrap_if_function<ClassMethod>(vm, attributes, "__class_getitem__"_s);
  Value doc = attributes.get_name(vm, "__doc__"_s);
  if (!doc) attributes.set_name(vm, "__doc__"_s, kNone);
  if (doc && is<Str>(doc)) TRY(as<Str>(doc)->utf8(vm));
  if (attributes.get_name(vm, "__eq__"_s) && !attributes.get_name(vm, "__hash__"_s))
    attributes.set_name(vm, "__hash__"_s, kNone);
  return {};
}

void inherit_pattern_kind(Type& type) {
  constexpr uint32_t kEither = kSequence | kMapping;
  type.type_flags &= ~kEither;
  for (Value ancestor : type.mro->items()) {
    if (!type.has(kEither)) type.type_flags |= as<Type>(ancestor)->type_flags & kEither;
  }
}

Status tell_descriptors_their_names(Vm& vm, Type& type) {
  Dict* attributes = type.attributes->copy(vm);
  for (size_t at = 0; const DictEntry* entry = attributes->next(at);) {
    vm.poll();
    if (!call_special(vm, "__set_name__"_s, {entry->value, type, entry->key}).failed()) continue;
    Exception* cause = take_raised(vm);
    Str* name = TRY(repr(vm, entry->key));
    return caused_by(
        vm,
        raise(vm, exc::RuntimeError, "Error calling __set_name__ on '{}' instance {} in '{}'",
              type_of(entry->value), name, type),
        cause);
  }
  return {};
}

Status tell_base(Vm& vm, Type& type, const Args& args) {
  if (!type.inherits_from(type))
    return raise(vm, exc::TypeError, "mro() left out the class itself");
  Value hook = lookup_after(vm, type, type, "__init_subclass__"_s);
  if (!hook) return {};  // a custom MRO has put the class last
  TRY(call_with(vm, TRY(bind(vm, hook, {}, type)), args.after(args.count)));
  return {};
}

Result<Value> make_class(Vm& vm, Type& metatype, Tuple& bases, const Args& args) {
  Type& base = *TRY(choose_layout_base(vm, bases));
  TRY(check_class_name(vm, *as<Str>(args[0])));
  Dict* attributes = TRY(copy_namespace(vm, *as<Dict>(args[2])));
  Type& type = *make_heap_type(vm, metatype, base);
  type.name = type.qualified_name = as<Str>(args[0]);
  type.bases = &bases;
  type.attributes = attributes;
  type.type_flags |= kSubclassable;
  add_module_name(vm, *attributes);
  Cell* cell = TRY(take_special_entries(vm, type));
  TRY(lay_out_instances(vm, type));
  TRY(add_implicit_entries(vm, *attributes));

  // From here on the program can see the class, and its layout is final.
  if (cell != nullptr) cell->contents = type;
  TRY(update_mro(vm, type));
  inherit_pattern_kind(type);
  if (type.bases == &bases) {
    for (Value parent : bases.items()) add_subclass(vm, *as<Type>(parent), type);
  }
  type.changed(vm);
  TRY(tell_descriptors_their_names(vm, type));
  TRY(tell_base(vm, type, args));
  return type;
}

template <class T>
Status check_argument(Vm& vm, const Args& args, size_t position) {
  if (is<T>(args[position])) return {};
  return raise(vm, exc::TypeError, "type.__new__() argument {} must be {}, not {}", position + 1,
               T::klass, type_of(args[position]));
}

// Applies __mro_entries__. Gives `written` itself if nothing has it.
Result<Tuple*> resolve_bases(Vm& vm, Tuple* written) {
  Vector<Value> bases;
  bool changed = false;
  for (Value base : written->items()) {
    vm.poll();
    Value hook = is<Type>(base) ? Value() : TRY(find_attribute(vm, base, "__mro_entries__"_s));
    if (!hook) {
      bases.push(vm, base);
      continue;
    }
    auto* entries = try_as<Tuple>(TRY(call(vm, hook, {written})));
    if (entries == nullptr) return raise(vm, exc::TypeError, "__mro_entries__ must return a tuple");
    bases.append(vm, entries->items());
    changed = true;
  }
  return changed ? Tuple::of(vm, bases.view()) : written;
}

Result<Value> prepare_namespace(Vm& vm, Value metaclass, Value name, Tuple* bases, Dict* keywords) {
  Value prepare =
      metaclass == Type::klass ? Value() : TRY(find_attribute(vm, metaclass, "__prepare__"_s));
  if (!prepare) return make<Dict>(vm);
  Value names = TRY(call_with_dict(vm, prepare, {name, bases}, keywords));
  if (type_of(names).special(Special::GetItem)) return names;
  return raise(vm, exc::TypeError, "{}.__prepare__() must return a mapping, not {}",
               is<Type>(metaclass) ? MessagePart(as<Type>(metaclass)) : MessagePart("<metaclass>"),
               type_of(names));
}

Status check_class_cell(Vm& vm, Cell& cell, Value name, Value made) {
  Value contents = cell.contents;
  if (contents == made) return {};
  if (!contents) {
    return raise(
        vm, exc::RuntimeError,
        "__class__ not set defining {} as {}. Was __classcell__ propagated to type.__new__?",
        TRY(repr(vm, name)), TRY(repr(vm, made)));
  }
  return raise(vm, exc::TypeError, "__class__ set to {} defining {} as {}", TRY(repr(vm, contents)),
               TRY(repr(vm, name)), TRY(repr(vm, made)));
}

}  // namespace

Status check_class_name(Vm& vm, Str& name) {
  if (TRY(name.utf8(vm)).contains('\0'))
    return raise(vm, exc::ValueError, "type name must not contain null characters");
  return {};
}

Result<Value> type_new(Vm& vm, Type& metatype, Args args) {
  if (args.count != 3) {
    if (&metatype == &Type::klass)
      return raise(vm, exc::TypeError, "type() takes 1 or 3 arguments");
    return raise(vm, exc::TypeError, "type.__new__() takes exactly 3 arguments ({} given)",
                 args.count);
  }
  TRY(check_argument<Str>(vm, args, 0));
  TRY(check_argument<Tuple>(vm, args, 1));
  TRY(check_argument<Dict>(vm, args, 2));
  Tuple* bases = as<Tuple>(args[1]);
  if (bases->size() == 0) bases = Tuple::of(vm, {object_type});
  for (Value base : bases->items()) {
    if (!is<Type>(base) && TRY(find_attribute(vm, base, "__mro_entries__"_s))) {
      return raise(vm, exc::TypeError,
                   "type() doesn't support MRO entry resolution; use types.new_class()");
    }
  }
  Type& winner = *TRY(choose_metaclass(vm, metatype, *bases));
  if (&winner != &metatype && winner.special(Special::New) != Type::klass.special(Special::New))
    return call_prepending(vm, TRY(get_attribute(vm, winner, "__new__"_s)), winner, args);
  if (winner.instance_kind != Kind::Type) return raise(vm, exc::TypeError, "bases must be types");
  return make_class(vm, winner, *bases, args);
}

Result<Value> build_class(Vm& vm, Args args) {
  if (args.count < 2) return raise(vm, exc::TypeError, "__build_class__: not enough arguments");
  auto* body = try_as<Function>(args[0]);
  Value name = args[1];
  if (body == nullptr) return raise(vm, exc::TypeError, "__build_class__: func must be a function");
  if (!is<Str>(name)) return raise(vm, exc::TypeError, "__build_class__: name is not a string");
  Tuple* written = Tuple::of(vm, args.positional().from(2));
  Dict* keywords = args.keywords != nullptr ? args.keyword_dict(vm) : nullptr;
  Tuple* bases = TRY(resolve_bases(vm, written));

  Value metaclass = keywords != nullptr ? keywords->remove_name(vm, "metaclass"_s) : Value();
  if (!metaclass) metaclass = bases->size() != 0 ? type_of(bases->at(0)) : Type::klass;
  if (is<Type>(metaclass)) metaclass = TRY(choose_metaclass(vm, *as<Type>(metaclass), *bases));
  Value names = TRY(prepare_namespace(vm, metaclass, name, bases, keywords));
  Value cell = TRY(run_code(vm, *body->code, *body->globals, names, body->closure));
  if (bases != written) TRY(set_item(vm, names, "__orig_bases__"_s, written));
  Value made = TRY(call_with_dict(vm, metaclass, {name, bases, names}, keywords));
  if (is<Type>(made) && is<Cell>(cell)) TRY(check_class_cell(vm, *as<Cell>(cell), name, made));
  return made;
}

}  // namespace stockade::py
