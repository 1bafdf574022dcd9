// The views of a dict, and their iterators.
#pragma once

#include "interp/objects/containers/dict.h"

namespace stockade::py {

enum class DictPart : uint8_t { Keys, Values, Items };
enum class Direction : uint8_t { Forward, Backward };

struct DictView : Object {
  static Type keys_klass, values_klass, items_klass;

  Dict* mapping;
  DictPart part;

  // `type` is the class for `part`, or a subclass of it.
  static DictView* of(Vm& vm, Type& type, Dict& mapping, DictPart part);
};
template <>
bool has_layout<DictView>(Value value);

// Its `count` is the size that the dict must keep.
struct DictIterator : Object {
  static Type klasses[2][3];  // by Direction and DictPart

  Dict* mapping;  // null once it is exhausted
  size_t position;
  size_t remaining;

  // The next entry, or null at the end.
  template <Direction kDirection>
  Result<const DictEntry*> advance(Vm& vm) {
    if (mapping == nullptr) return nullptr;
    if (mapping->count != count) [[unlikely]]
      return raise_changed(vm);
    const DictEntry* entry =
        kDirection == Direction::Forward ? mapping->next(position) : previous();
    if (entry == nullptr) {
      mapping = nullptr;
    } else if (remaining-- == 0) [[unlikely]] {
      return raise_changed(vm);
    }
    return entry;
  }

  void start(Dict& dict, Direction direction);
  static DictIterator* of(Vm& vm, Dict& dict, DictPart part, Direction direction);

 private:
  const DictEntry* previous();
  [[gnu::cold]] Raised raise_changed(Vm& vm);
};

template <>
bool has_layout<DictIterator>(Value value);

// The key, the value or a new pair of both.
Value part_of(Vm& vm, const DictEntry& entry, DictPart part);

}  // namespace stockade::py
