// List. Python code can change one at any call, so loops that call out index it afresh each step.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

struct List : Object {
  static constexpr Kind kKind = Kind::List;
  static Type klass;

  Vector<Value> items;

  size_t size() const { return items.size(); }
  void append(Vm& vm, Value item) { items.push(vm, item); }
  Status extend(Vm& vm, Value iterable);
  // `key` may be None.
  Status sort(Vm& vm, Value key = kNone, bool reverse = false);

  static List* of(Vm& vm, Values items);
};

// list(iterable): always a new one.
Result<List*> to_list(Vm& vm, Value iterable);

struct ListIterator : Object {
  static constexpr Kind kKind = Kind::ListIterator;
  static Type klass;

  List* list;  // null once it is exhausted
  size_t index;
};

}  // namespace stockade::py
