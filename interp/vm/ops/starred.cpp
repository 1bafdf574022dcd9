#include "interp/vm/ops/starred.h"

#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/native.h"

namespace stockade::py {
namespace {

// "module.function()"
Result<Str*> describe(Vm& vm, Value callee) {
  Value name = TRY(find_attribute(vm, callee, "__qualname__"_s));
  if (!name) return str(vm, callee);
  Value module = TRY(find_attribute(vm, callee, "__module__"_s));
  if (!module || module.is_none() || TRY(equal(vm, module, "builtins"_s)))
    return message(vm, "{}()", TRY(str(vm, name)));
  return message(vm, "{}.{}()", TRY(str(vm, module)), TRY(str(vm, name)));
}

Status add_keyword(Vm& vm, Dict& keywords, Value key, Value value, Value callee) {
  size_t before = keywords.size();
  TRY(keywords.set(vm, key, value));
  if (keywords.size() != before) return {};
  return raise(vm, exc::TypeError, "{} got multiple values for keyword argument '{}'",
               TRY(describe(vm, callee)), TRY(str(vm, key)));
}

}  // namespace

Status merge_keywords(Vm& vm, Dict& keywords, Value mapping, Value callee) {
  if (is<Dict>(mapping) &&
      type_of(mapping).special(Special::Iter) == Dict::klass.special(Special::Iter)) {
    for (size_t at = 0; const DictEntry* entry = as<Dict>(mapping)->next(at);) {
      vm.poll();
      TRY(add_keyword(vm, keywords, entry->key, entry->value, callee));
    }
    return {};
  }
  Value keys = TRY(find_attribute(vm, mapping, "keys"_s));
  if (!keys) {
    return raise(vm, exc::TypeError, "{} argument after ** must be a mapping, not {}",
                 TRY(describe(vm, callee)), type_of(mapping));
  }
  Iteration names = TRY(iterate(vm, TRY(call(vm, keys))));
  while (Value key = TRY(names.next(vm)))
    TRY(add_keyword(vm, keywords, key, TRY(get_item(vm, mapping, key)), callee));
  return {};
}

Result<Tuple*> starred_arguments(Vm& vm, Value iterable, Value callee) {
  if (auto* tuple = try_exact<Tuple>(iterable)) return tuple;
  if (is_iterable(iterable)) return to_tuple(vm, iterable);
  return raise(vm, exc::TypeError, "{} argument after * must be an iterable, not {}",
               TRY(describe(vm, callee)), type_of(iterable));
}

}  // namespace stockade::py
