#include "interp/objects/containers/support.h"

#include "interp/objects/containers/dict.h"

namespace stockade::py {

Status check_count(Vm& vm, MessagePart name, size_t count, size_t least, size_t most) {
  if (count >= least && count <= most) return {};
  size_t bound = count < least ? least : most;
  const char* side = count < least ? "at least " : "at most ";
  return raise(vm, exc::TypeError, "{} expected {}{} argument{}, got {}", name,
               least == most ? "" : side, bound, bound == 1 ? "" : "s", count);
}

Status check_new_arguments(Vm& vm, Type& native, Type& cls, const Args& args, size_t least,
                           size_t most) {
  if (args.keywords != nullptr && cls.special(Special::Init) == native.special(Special::Init))
    return raise(vm, exc::TypeError, "{}() takes no keyword arguments", native.name);
  return check_count(vm, native.name, args.count, least, most);
}

Status bind_keywords(Vm& vm, const char* function, const Args& args, Span<Str* const> names,
                     Span<Value> slots) {
  for (size_t given = 0; given < args.keyword_count(); ++given) {
    Str* keyword = as<Str>(args.keywords->at(given));
    size_t slot = 0;
    while (slot < names.size() && !names[slot]->equals(*keyword)) ++slot;
    if (slot == names.size()) {
      return raise(vm, exc::TypeError, "'{}' is an invalid keyword argument for {}()", keyword,
                   function);
    }
    slots[slot] = args.keyword_values()[given];
  }
  return {};
}

Raised raise_key_error(Vm& vm, Value key) { return raise_with(vm, exc::KeyError, {key}); }

Result<Tuple*> iterators_of(Vm& vm, Values iterables) {
  Tuple* iterators = Tuple::blank(vm, iterables.size());
  for (size_t i = 0; i < iterables.size(); ++i) {
    vm.poll();
    iterators->at(i) = TRY(get_iterator(vm, iterables[i]));
  }
  return iterators;
}

Tuple* prepend(Vm& vm, Value first, Values rest) {
  Tuple* all = Tuple::blank(vm, rest.size() + 1);
  all->at(0) = first;
  copy_bytes(vm, all->items().data() + 1, rest.data(), rest.size() * sizeof(Value));
  return all;
}

Tuple* reduction(Vm& vm, Value callable, Values arguments, Value state) {
  Tuple* packed = Tuple::of(vm, arguments);
  return state ? Tuple::of(vm, {callable, packed, state}) : make_pair(vm, callable, packed);
}

Result<Value> builtin_named(Vm& vm, Str* name) {
  if (Value found = TRY(vm.jail->builtins->get(vm, name))) return found;
  return raise_with(vm, exc::AttributeError, {name});
}

}  // namespace stockade::py
