#include "interp/objects/classes/type_parameters.h"

#include "interp/objects/attributes.h"
#include "interp/objects/native.h"

namespace stockade::py {
namespace {

// items.size() if it is absent.
size_t position_of(Vm& vm, Values items, Value wanted) {
  vm.poll();
  size_t at = 0;
  while (at < items.size() && items[at] != wanted) ++at;
  return at;
}

// Empty unless it has a tuple of them.
Result<Values> own_parameters(Vm& vm, Value argument) {
  Value found = TRY(find_attribute(vm, argument, "__parameters__"_s));
  return found && is<Tuple>(found) ? Values(as<Tuple>(found)->items()) : Values();
}

Tuple* as_tuple(Vm& vm, Value item) {
  return is<Tuple>(item) ? as<Tuple>(item) : Tuple::of(vm, {item});
}

// Spreads each *tuple[X, Y] of fixed length.
Result<Tuple*> spread(Vm& vm, Value item) {
  Vector<Value> all;
  for (Value given : as_tuple(vm, item)->items()) {
    vm.poll();
    Value inner = is<Type>(given)
                      ? Value()
                      : TRY(find_attribute(vm, given, "__typing_unpacked_tuple_args__"_s));
    auto* parts = try_as<Tuple>(inner.value_or(kNone));
    bool is_fixed = parts != nullptr && (parts->size() == 0 || parts->items().back() != kEllipsis);
    all.append(vm, is_fixed ? Values(parts->items()) : Values(&given, 1));
  }
  return Tuple::of(vm, all.view());
}

// Subscripts an argument that is itself generic.
Result<Value> substitute_within(Vm& vm, Value argument, Values parameters, Values given) {
  Values inner = TRY(own_parameters(vm, argument));
  if (inner.empty()) return argument;
  Vector<Value> replacements;
  for (Value parameter : inner) {
    size_t at = position_of(vm, parameters, parameter);
    Value replacement = at < parameters.size() ? given[at] : parameter;
    bool is_variadic = at < parameters.size() && type_of(parameter).special(Special::Iter);
    if (is_variadic && is<Tuple>(replacement)) {
      replacements.append(vm, as<Tuple>(replacement)->items());
    } else {
      replacements.push(vm, replacement);
    }
  }
  return get_item(vm, argument, Tuple::of(vm, replacements.view()));
}

}  // namespace

Result<Tuple*> type_parameters_in(Vm& vm, Tuple& arguments) {
  ENTER_RECURSION(vm, " in __parameters__");
  Vector<Value> found;
  for (Value argument : arguments.items()) {
    if (is<Type>(argument)) continue;
    bool is_variable = static_cast<bool>(TRY(find_attribute(vm, argument, "__typing_subst__"_s)));
    for (Value parameter : is_variable ? Values(&argument, 1) : TRY(own_parameters(vm, argument))) {
      if (position_of(vm, found.view(), parameter) == found.size()) found.push(vm, parameter);
    }
  }
  return Tuple::of(vm, found.view());
}

Result<Tuple*> substitute_parameters(Vm& vm, Value generic, Tuple& arguments, Tuple& parameters,
                                     Value item) {
  ENTER_RECURSION(vm, " in a generic alias");
  if (parameters.size() == 0)
    return raise(vm, exc::TypeError, "{} is not a generic class", TRY(repr(vm, generic)));
  Tuple* given = TRY(spread(vm, item));
  for (Value parameter : parameters.items()) {
    if (Value prepare = TRY(find_attribute(vm, parameter, "__typing_prepare_subst__"_s));
        prepare && !prepare.is_none())
      given = as_tuple(vm, TRY(call(vm, prepare, {generic, given})));
  }
  if (given->size() != parameters.size()) {
    return raise(vm, exc::TypeError, "Too {} arguments for {}; actual {}, expected {}",
                 given->size() > parameters.size() ? "many" : "few", TRY(repr(vm, generic)),
                 given->size(), parameters.size());
  }

  Vector<Value> result;
  for (Value argument : arguments.items()) {
    bool spreads = false;
    if (!is<Type>(argument)) {
      Value mark = TRY(find_attribute(vm, argument, "__typing_is_unpacked_typevartuple__"_s));
      spreads = mark && TRY(is_true(vm, mark));
      Value substitute = TRY(find_attribute(vm, argument, "__typing_subst__"_s));
      size_t at = position_of(vm, parameters.items(), argument);
      argument = TRY(substitute && at < given->size()
                         ? call(vm, substitute, {given->at(at)})
                         : substitute_within(vm, argument, parameters.items(), given->items()));
    }
    result.append(vm, spreads ? Values(as_tuple(vm, argument)->items()) : Values(&argument, 1));
  }
  return Tuple::of(vm, result.view());
}

Result<Str*> describe_type_argument(Vm& vm, Value argument) {
  if (argument == kEllipsis) return "..."_s;
  if (TRY(find_attribute(vm, argument, "__origin__"_s)) &&
      TRY(find_attribute(vm, argument, "__args__"_s)))
    return repr(vm, argument);
  Value name = TRY(find_attribute(vm, argument, "__qualname__"_s));
  Value module = name ? TRY(find_attribute(vm, argument, "__module__"_s)) : Value();
  if (!module || module.is_none()) return repr(vm, argument);
  if (is<Str>(module) && as<Str>(module)->equals("builtins")) return str(vm, name);
  return message(vm, "{}.{}", TRY(str(vm, module)), TRY(str(vm, name)));
}

}  // namespace stockade::py
