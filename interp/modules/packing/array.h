// NumberArray: array.array, a growable run of items of one C type.
#pragma once

#include "interp/objects/binary/item_format.h"
#include "interp/objects/native.h"

namespace stockade::py {

struct NumberArray : Object {
  static Type klass;

  ItemFormat item;  // never changes
  Vector<uint8_t> bytes;
  Exports exports;

  // Sizes are powers of two.
  size_t size() const { return bytes.size() >> __builtin_ctz(item.size); }
  char type_code() const { return *item.letter; }
  Span<uint8_t> items(size_t start, size_t count) const {
    return bytes.view().window(start * item.size, count * item.size);
  }

  Result<Value> get(Vm& vm, size_t index) const;
  // The bits of `value` as an item. This may run Python code.
  Result<uint64_t> encode(Vm& vm, Value value) const;
  // Puts whole items in place of `count` others. `added` is not part of this array.
  Status splice(Vm& vm, size_t start, size_t count, ByteView added);
  Status append(Vm& vm, Value value);
  Status extend(Vm& vm, Value iterable);

  static NumberArray* empty(Vm& vm, Type& cls, const ItemFormat& item);
};

// The methods that treat it as a sequence. array.cpp has those that convert it.
Span<const Member> array_sequence_members();

}  // namespace stockade::py
