// Making and filling the objects of a pickle.
#include "interp/modules/pickle/loader.h"
#include "interp/objects/attributes.h"
#include "interp/objects/binary/memory_view.h"
#include "interp/objects/classes/instance_dict.h"
#include "interp/objects/containers/set.h"

namespace stockade::py::pickle {
namespace {

Status call_with_each(Vm& vm, Value object, Str* name, Values items) {
  Value method = TRY(get_attribute(vm, object, name));
  for (Value item : items) {
    vm.poll();
    TRY(call(vm, method, {item}));
  }
  return {};
}

Status update_attributes(Vm& vm, Value object, Value state) {
  Dict* attributes = try_as<Dict>(state);
  if (attributes == nullptr) return raise(vm, unpickling_error, "state is not a dictionary");
  Value target = TRY(get_attribute(vm, object, "__dict__"_s));
  for (size_t at = 0; const DictEntry* entry = attributes->next(at); vm.poll()) {
    Str* name = try_exact<Str>(entry->key);
    TRY(set_item(vm, target, name != nullptr ? intern(vm, name) : entry->key, entry->value));
  }
  return {};
}

Status update_slots(Vm& vm, Value object, Value state) {
  Dict* slots = try_as<Dict>(state);
  if (slots == nullptr) return raise(vm, unpickling_error, "slot state is not a dictionary");
  for (size_t at = 0; const DictEntry* entry = slots->next(at); vm.poll())
    TRY(set_attribute(vm, object, TRY(attribute_name(vm, entry->key)), entry->value));
  return {};
}

}  // namespace

Status append_items(Vm& vm, Value list, Values items) {
  if (List* exact = try_exact<List>(list)) {
    exact->items.append(vm, items);
    return {};
  }
  Value extend = TRY(find_attribute(vm, list, "extend"_s));
  if (!extend) return call_with_each(vm, list, "append"_s, items);
  TRY(call(vm, extend, {List::of(vm, items)}));
  return {};
}

Status set_items(Vm& vm, Value dict, Values keys_and_values) {
  if (keys_and_values.size() % 2 != 0)
    return raise(vm, unpickling_error, "odd number of items for SETITEMS");
  Dict* exact = try_exact<Dict>(dict);
  if (exact != nullptr) exact->reserve(vm, exact->size() + keys_and_values.size() / 2);
  for (Values rest = keys_and_values; !rest.empty(); rest = rest.from(2)) {
    vm.poll();
    TRY(exact != nullptr ? exact->set(vm, rest[0], rest[1]) : set_item(vm, dict, rest[0], rest[1]));
  }
  return {};
}

Status add_items(Vm& vm, Value set, Values items) {
  if (Set* exact = try_exact<Set>(set)) return exact->update(vm, Tuple::of(vm, items));
  return call_with_each(vm, set, "add"_s, items);
}

Status set_state(Vm& vm, Value object, Value state) {
  if (Value setter = TRY(find_attribute(vm, object, "__setstate__"_s))) {
    TRY(call(vm, setter, {state}));
    return {};
  }
  Tuple* pair = try_as<Tuple>(state);
  bool has_slots = pair != nullptr && pair->size() == 2;
  Value attributes = has_slots ? pair->at(0) : state;
  if (!attributes.is_none()) TRY(update_attributes(vm, object, attributes));
  return has_slots ? update_slots(vm, object, pair->at(1)) : Status();
}

Result<Value> instantiate(Vm& vm, Value type, Values arguments) {
  if (arguments.empty() && is<Type>(type) && !TRY(find_attribute(vm, type, "__getinitargs__"_s)))
    return call_method(vm, type, "__new__"_s, {type});
  return call(vm, type, arguments);
}

Result<Value> new_object(Vm& vm, Values operands) {
  bool has_keywords = operands.size() == 3;
  auto refuse = [&](const char* which, const char* wanted, Value got) {
    return raise(vm, unpickling_error, "{} {} argument must be a {}, not {}",
                 has_keywords ? "NEWOBJ_EX" : "NEWOBJ", which, wanted, type_of(got));
  };
  if (!is<Type>(operands[0])) return refuse("class", "type", operands[0]);
  if (!is<Tuple>(operands[1])) return refuse("args", "tuple", operands[1]);
  if (has_keywords && !is<Dict>(operands[2])) return refuse("kwargs", "dict", operands[2]);
  Value constructor = TRY(get_attribute(vm, operands[0], "__new__"_s));
  Args arguments = TRY(flatten_arguments(vm, as<Tuple>(operands[1])->items(),
                                         has_keywords ? as<Dict>(operands[2]) : nullptr));
  return call_prepending(vm, constructor, operands[0], arguments);
}

Result<Value> read_only(Vm& vm, Value buffer) {
  MemoryView* view = TRY(MemoryView::of(vm, buffer));
  if (std::exchange(view->writable, false)) return view;
  view->release();
  return buffer;
}

}  // namespace stockade::py::pickle
