// Saving classes and functions by name, and other objects as their __reduce__ describes them.
#include "interp/modules/pickle/saver.h"
#include "interp/objects/attributes.h"
#include "interp/objects/function.h"

namespace stockade::py::pickle {
namespace {

Result<Value> find_module_name(Vm& vm, Value object, Str* path) {
  Value declared = TRY(find_attribute(vm, object, "__module__"_s));
  if (declared && !declared.is_none()) return declared;
  Dict* modules = vm.jail->modules->copy(vm);
  for (size_t at = 0; const DictEntry* entry = modules->next(at);) {
    Str* name = try_as<Str>(entry->key);
    if (name == nullptr || name->equals("__main__") || name->equals("__mp_main__")) continue;
    if (TRY(locate(vm, entry->value, path)).object == object) return name;
  }
  return "__main__"_s;
}

}  // namespace

Status Saver::save_other(Value object) {
  Value reduced = reducer_override_ ? TRY(call(vm_, reducer_override_, {object})) : kNotImplemented;
  if (reduced == kNotImplemented) {
    if (&type_of(object) == &Type::klass) return save_class(object);
    if (is<Function>(object)) return save_global(object, nullptr);
    reduced = TRY(reduce(object));
    if (!reduced) return save_global(object, nullptr);
  }
  if (Str* name = try_as<Str>(reduced)) return save_global(object, name);
  if (Tuple* parts = try_as<Tuple>(reduced)) return save_reduction(parts->items(), object);
  return raise(vm_, pickling_error, "__reduce__ must return a string or tuple");
}

// The empty Value for a class that has no reducer.
Result<Value> Saver::reduce(Value object) {
  Type& type = type_of(object);
  Value reducer;
  if (pickler_.dispatch_table) {
    Result<Value> found = get_item(vm_, pickler_.dispatch_table, type);
    if (found.failed() && catch_raised(vm_, exc::KeyError) == nullptr) return Raised{};
    if (!found.failed()) reducer = found.take();
  } else {
    if (library_reducers_ == nullptr)
      library_reducers_ = TRY(library_table(vm_, "copyreg"_s, "dispatch_table"_s));
    reducer = TRY(library_reducers_->get(vm_, type));
  }
  if (reducer) return call(vm_, reducer, {object});
  if (type.is_subtype_of(Type::klass)) return Value();
  if (Value method = TRY(find_attribute(vm_, object, "__reduce_ex__"_s)))
    return call(vm_, method, {Value::small(protocol_)});
  if (Value method = TRY(find_attribute(vm_, object, "__reduce__"_s))) return call(vm_, method);
  return raise(vm_, pickling_error, "can't pickle '{}' object: {}", type, TRY(repr(vm_, object)));
}

Status Saver::save_class(Value type) {
  for (Value singleton : Values{kNone, kEllipsis, kNotImplemented}) {
    if (type == type_of(singleton)) return save_call(Type::klass, {singleton}, type);
  }
  return save_global(type, nullptr);
}

Status Saver::save_global(Value object, Str* name) {
  if (name == nullptr) {
    Value found = TRY(find_attribute(vm_, object, "__qualname__"_s));
    name = TRY(str(vm_, found ? found : TRY(get_attribute(vm_, object, "__name__"_s))));
  }
  TRY(locate(vm_, {}, name));
  Value module_name = TRY(find_module_name(vm_, object, name));
  auto refuse = [&](const char* reason, const auto&... parts) -> Status {
    return raise(vm_, pickling_error, "Can't pickle {}: {}", TRY(repr(vm_, object)),
                 message(vm_, reason, parts...));
  };
  GlobalName global{try_as<Str>(module_name), name};
  Result<Value> module = global.module != nullptr ? import_module(vm_, global.module) : Value();
  if (module.failed() && catch_raised(vm_, exc::Exception) == nullptr) return Raised{};
  if (module.failed() || !module.take())
    return refuse("import of module {} failed", TRY(repr(vm_, module_name)));
  Located found = TRY(locate(vm_, module.take(), name));
  if (!found.object) return refuse("attribute lookup {} on {} failed", name, global.module);
  if (found.object != object)
    return refuse("it's not the same object as {}.{}", global.module, name);

  if (protocol_ >= 2 && TRY(save_extension(global))) return {};
  if (protocol_ >= 4) {
    TRY(save_then({global.module, name}, Op::StackGlobal));
  } else if (found.parent != module.take()) {
    TRY(save_call(TRY(builtin_named(vm_, "getattr"_s)), {found.parent, found.last_name}));
  } else {
    TRY(save_global_as_text({global.module, found.last_name}));
  }
  remember(object);
  return {};
}

// False if copyreg has no code for it.
Result<bool> Saver::save_extension(GlobalName global) {
  Dict* codes = TRY(library_table(vm_, "copyreg"_s, "_extension_registry"_s));
  Value found = TRY(codes->get(vm_, make_pair(vm_, global.module, global.name)));
  if (!found) return false;
  auto code = static_cast<uint64_t>(TRY(to_int64_argument(vm_, found)));
  if (code == 0 || code > INT32_MAX)
    return raise(vm_, pickling_error, "extension code {} is out of range", code);
  if (code <= UINT8_MAX) {
    out_.put(Op::Ext1, code, 1);
  } else if (code <= UINT16_MAX) {
    out_.put(Op::Ext2, code, 2);
  } else {
    out_.put(Op::Ext4, code, 4);
  }
  return true;
}

Status Saver::save_global_as_text(GlobalName global) {
  if (protocol_ < 3 && pickler_.fix_imports) global = TRY(rename_for(vm_, Era::Python2, global));
  auto put_identifier = [&](const char* sort, Str* text) -> Status {
    if (protocol_ < 3 && !text->is_ascii())
      return raise(vm_, pickling_error, "can't pickle {} identifier '{}' using pickle protocol {}",
                   sort, text, protocol_);
    out_.put_line(TRY(text->utf8(vm_)));
    return {};
  };
  out_.put(Op::Global);
  TRY(put_identifier("module", global.module));
  return put_identifier("global", global.name);
}

Status Saver::save_then(Values operands, Op op) {
  for (Value operand : operands) TRY(save(operand));
  out_.put(op);
  return {};
}

Status Saver::save_call(Value callable, Values arguments, Value object) {
  return save_reduction({callable, Tuple::of(vm_, arguments)}, object);
}

// `object` may be empty.
Status Saver::save_reduction(Values parts, Value object) {
  if (parts.size() < 2 || parts.size() > 6)
    return raise(vm_, pickling_error,
                 "tuple returned by __reduce__ must contain 2 through 6 elements");
  auto part = [&](size_t index) {
    return index < parts.size() && !parts[index].is_none() ? parts[index] : Value();
  };
  Value state = part(2);
  Value items = part(3);
  Value pairs = part(4);
  Value state_setter = part(5);
  auto refuse = [&](const char* which, const char* wanted, Value got) {
    return raise(vm_, pickling_error,
                 "{} element of the tuple returned by __reduce__ must be {}, not {}", which, wanted,
                 type_of(got));
  };
  if (!is_callable(parts[0]))
    return raise(vm_, pickling_error,
                 "first item of the tuple returned by __reduce__ must be callable");
  if (!is<Tuple>(parts[1]))
    return raise(vm_, pickling_error,
                 "second item of the tuple returned by __reduce__ must be a tuple");
  if (items && !is_iterator(items)) return refuse("fourth", "an iterator", items);
  if (pairs && !is_iterator(pairs)) return refuse("fifth", "an iterator", pairs);
  if (state_setter && !is_callable(state_setter))
    return refuse("sixth", "a function", state_setter);

  TRY(save_creation(parts[0], *as<Tuple>(parts[1]), object));
  if (object && is_remembered(object)) out_.put(Op::Pop);  // it was among its own arguments
  if (object && !recall(object)) remember(object);
  if (items) TRY(save_appends(items));
  if (pairs) TRY(save_set_items(pairs));
  if (!state) return {};
  if (!state_setter) return save_then({state}, Op::Build);
  TRY(save_then({state_setter, object, state}, Op::Tuple2));
  out_.put(Op::Reduce);
  out_.put(Op::Pop);
  return {};
}

Status Saver::save_creation(Value callable, Tuple& arguments, Value object) {
  Value found = protocol_ >= 2 ? TRY(find_attribute(vm_, callable, "__name__"_s)) : Value();
  if (Str* name = found ? try_as<Str>(found) : nullptr) {
    if (name->equals("__newobj__")) return save_new(arguments.items(), object);
    if (name->equals("__newobj_ex__")) return save_new_with_keywords(arguments.items());
  }
  return save_then({callable, arguments}, Op::Reduce);
}

Status Saver::save_new(Values arguments, Value object) {
  if (arguments.empty()) return raise(vm_, pickling_error, "__newobj__ arglist is empty");
  if (!is<Type>(arguments[0]))
    return raise(vm_, pickling_error, "args[0] from __newobj__ args is not a type");
  if (object &&
      TRY(find_attribute(vm_, object, "__class__"_s)).value_or(type_of(object)) != arguments[0])
    return raise(vm_, pickling_error, "args[0] from __newobj__ args has the wrong class");
  return save_then({arguments[0], Tuple::of(vm_, arguments.from(1))}, Op::NewObj);
}

Status Saver::save_new_with_keywords(Values arguments) {
  if (arguments.size() != 3) {
    return raise(vm_, pickling_error,
                 "length of the NEWOBJ_EX argument tuple must be exactly 3, not {}",
                 arguments.size());
  }
  auto refuse = [&](const char* which, const char* wanted, Value got) {
    return raise(vm_, pickling_error, "{} item from NEWOBJ_EX argument tuple must be a {}, not {}",
                 which, wanted, type_of(got));
  };
  if (!is<Type>(arguments[0])) return refuse("first", "class", arguments[0]);
  if (!is<Tuple>(arguments[1])) return refuse("second", "tuple", arguments[1]);
  if (!is<Dict>(arguments[2])) return refuse("third", "dict", arguments[2]);
  if (protocol_ >= 4) return save_then(arguments, Op::NewObjEx);

  Value constructor = TRY(get_attribute(vm_, arguments[0], "__new__"_s));
  Tuple* positional = prepend(
      vm_, constructor, prepend(vm_, arguments[0], as<Tuple>(arguments[1])->items())->items());
  Value partial = TRY(import_from(vm_, "functools"_s, "partial"_s));
  Value bound = TRY(call_with_dict(vm_, partial, positional->items(), as<Dict>(arguments[2])));
  return save_then({bound, empty_tuple}, Op::Reduce);
}

}  // namespace stockade::py::pickle
