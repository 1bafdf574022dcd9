// Dict: an insertion-ordered hash table. Its size is `count`.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

struct DictEntry {
  Value key;  // empty once removed
  Value value;
  int64_t hash;
};

struct Dict : Object {
  static constexpr Kind kKind = Kind::Dict;
  // Caches point at a watched dict's values: it calls Vm::invalidate_global_caches() whenever a key
  // is added or removed or its entries move. Copies are not watched.
  enum Flags : uint8_t { kWatched = 1 };
  static Type klass;

  DictEntry* entries;
  uint32_t used;  // entries, removed ones included
  uint32_t capacity;
  uint32_t* indices;  // null while the dict is small enough to search entry by entry
  uint32_t index_mask;
  uint32_t first;  // the oldest entry that is not removed, or `used`

  size_t size() const { return count; }
  // For `for (size_t at = 0; const DictEntry* entry = dict.next(at);)`. Safe if the dict changes.
  const DictEntry* next(size_t& position) const {
    if (position < first) position = first;
    while (position < used) {
      const DictEntry* entry = &entries[position++];
      if (entry->key) return entry;
    }
    return nullptr;
  }

  // These hash and compare keys, so they may run Python code. A missing key gives the empty Value.
  Result<Value> get(Vm& vm, Value key);
  Status set(Vm& vm, Value key, Value value);
  Result<Value> remove(Vm& vm, Value key);
  // dict.update(mapping), for what has keys().
  Status merge(Vm& vm, Value mapping);

  // For names. These compare with str keys by their text, skip others, and run no Python code.
  Value* find_name(Vm& vm, Str* name);
  Value get_name(Vm& vm, Str* name) {
    Value* found = find_name(vm, name);
    return found != nullptr ? *found : Value();
  }
  void set_name(Vm& vm, Str* name, Value value);
  Value remove_name(Vm& vm, Str* name);

  // By entry, for callers that know the hash. An entry is valid until the dict next changes.
  Result<DictEntry*> find(Vm& vm, Value key, int64_t hash);  // null if it is missing
  Status set(Vm& vm, Value key, int64_t hash, Value value);
  void append(Vm& vm, Value key, int64_t hash, Value value);  // a key that is missing
  DictEntry erase(Vm& vm, DictEntry& entry);
  DictEntry erase_newest(Vm& vm);  // of a dict that is not empty
  void move_to_back(Vm& vm, DictEntry& entry);
  void move_to_front(Vm& vm, DictEntry& entry);

  void reserve(Vm& vm, size_t size);
  void clear(Vm& vm);
  Dict* copy(Vm& vm);
  // Replaces the items with those of `other`.
  void assign(Vm& vm, const Dict& other);
};

// dict[key], with __missing__ and KeyError.
Result<Value> dict_subscript(Vm& vm, Dict& dict, Value key);
// dict.update(source), for a mapping or an iterable of pairs.
Status dict_update(Vm& vm, Dict& dict, Value source);

}  // namespace stockade::py
