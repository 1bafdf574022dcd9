// How a Dict stores and finds its entries.
//
// Entries lie in insertion order. A few are searched one by one; more get an index, whose slots
// each hold an entry's number plus one in the bits of the mask, and some bits of its hash above
// them. A search starts at the low bits of the hash, so that consecutive ints are neighbours, and
// goes on in strides that depend on all of the hash, so that patterned ints part at the second
// step.
//
// Invariant: the slots in use, plus capacity - used, are fewer than all the slots.
#include <algorithm>
#include <bit>

#include "interp/objects/containers/comparison.h"
#include "interp/objects/containers/dict.h"

namespace stockade::py {
namespace {

constexpr size_t kMostUnindexed = 8;
constexpr size_t kLarge = 1 << 16;
constexpr size_t kMostEntries = size_t{1} << 31;
constexpr uint32_t kUnusedSlot = 0;
constexpr uint32_t kRemovedSlot = UINT32_MAX;
constexpr DictEntry kRemovedEntry{.hash = -1};  // which is the hash of nothing

class Probe {
 public:
  Probe(const Dict& dict, int64_t hash)
      : slots_(dict.indices), mask_(dict.index_mask), at_(static_cast<uint32_t>(hash) & mask_) {
    unsigned __int128 product =
        static_cast<unsigned __int128>(static_cast<uint64_t>(hash)) * uint64_t{0x9E3779B97F4A7C15};
    mixed_ = static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
  }

  uint32_t& slot() const { return slots_[at_]; }
  void advance() { at_ = (at_ + (static_cast<uint32_t>(mixed_ >> 16) | 1)) & mask_; }
  uint32_t slot_for(size_t entry) const { return tag() | static_cast<uint32_t>(entry + 1); }
  // Past all the entries unless the slot may be for this hash.
  uint32_t entry() const { return (slot() ^ tag()) - 1; }

 private:
  uint32_t tag() const { return static_cast<uint32_t>(mixed_ >> 32) & ~mask_; }

  uint32_t* slots_;
  uint32_t mask_;
  uint32_t at_;
  uint64_t mixed_;
};

// The first entry with this hash that `accept` is true of. It must be true if it changes the table.
template <class Accept>
[[gnu::always_inline]] inline DictEntry* search(Vm& vm, const Dict& dict, int64_t hash,
                                                Accept accept) {
  if (dict.indices == nullptr) {
    for (size_t i = dict.first; i < dict.used; ++i) {
      DictEntry* entry = &dict.entries[i];
      if (entry->hash == hash && accept(*entry)) return entry;
    }
    return nullptr;
  }
  Probe probe(dict, hash);
  for (size_t step = 0; probe.slot() != kUnusedSlot; probe.advance(), vm.poll_at(step++)) {
    if (probe.entry() >= dict.used) continue;
    DictEntry* entry = &dict.entries[probe.entry()];
    if (entry->hash == hash && accept(*entry)) return entry;
  }
  return nullptr;
}

[[gnu::noinline]] Result<DictEntry*> find_by_comparing(Vm& vm, Dict& dict, Value key,
                                                       int64_t hash) {
  for (;;) {
    Result<bool> same = false;
    bool changed = false;
    DictEntry* found = search(vm, dict, hash, [&](const DictEntry& entry) {
      const DictEntry* entries = dict.entries;
      Value candidate = entry.key;
      vm.poll();
      same = equal(vm, candidate, key);
      changed = dict.entries != entries || entry.key != candidate;
      return same.failed() || same.take() || changed;
    });
    TRY(same);
    if (!changed) return found;
  }
}

[[gnu::always_inline]] inline Result<DictEntry*> find_entry(Vm& vm, Dict& dict, Value key,
                                                            int64_t hash) {
  DictEntry* entry = search(vm, dict, hash, [](const DictEntry&) { return true; });
  if (entry == nullptr || entry->key == key || plainly_equal(entry->key, key)) [[likely]]
    return entry;
  return find_by_comparing(vm, dict, key, hash);
}

DictEntry* find_named(Vm& vm, const Dict& dict, Str* name) {
  return search(vm, dict, name->hash(vm), [name](const DictEntry& entry) {
    return entry.key == name || (is<Str>(entry.key) && as<Str>(entry.key)->equals(*name));
  });
}

size_t number_of(const Dict& dict, const DictEntry& entry) {
  auto number = static_cast<size_t>(&entry - dict.entries);
  CHECK(number < dict.used && entry.key);
  return number;
}

// Stops at the slot of an entry that is in the index.
Probe probe_to(Vm& vm, const Dict& dict, const DictEntry& entry) {
  Probe probe(dict, entry.hash);
  uint32_t wanted = probe.slot_for(number_of(dict, entry));
  for (size_t step = 0; probe.slot() != wanted; probe.advance()) {
    CHECK(probe.slot() != kUnusedSlot);
    vm.poll_at(step++);
  }
  return probe;
}

// There must be room. `steps` counts towards the next poll.
[[gnu::always_inline]] inline void place(Vm& vm, Dict& dict, DictEntry entry, size_t& steps) {
  if (dict.indices != nullptr) {
    Probe probe(dict, entry.hash);
    for (; probe.slot() != kUnusedSlot && probe.slot() != kRemovedSlot; probe.advance())
      vm.poll_at(steps++);
    probe.slot() = probe.slot_for(dict.used);
  }
  dict.entries[dict.used++] = entry;
  ++dict.count;
}

void keys_changed(Vm& vm, const Dict& dict) {
  if ((dict.flags & Dict::kWatched) != 0) [[unlikely]]
    vm.invalidate_global_caches();
}

void take_table(Vm& vm, Dict& dict, Dict table) {
  static_cast<Object&>(table) = {dict.shape, dict.kind, dict.flags, dict.owner, table.count};
  dict = table;
  keys_changed(vm, dict);
}

// A sparse index saves probes. Small dicts are too many to afford one, and a large one would
// fall out of the cache.
size_t slots_for(size_t capacity) {
  bool sparse = capacity >= 64 && capacity < 4096;
  return std::bit_ceil(sparse ? capacity * 3 : capacity + capacity * 2 / 3);
}

// Gives `dict` a new table with the entries of `source`, after a gap. Unwinding changes nothing.
void rebuild(Vm& vm, Dict& dict, const Dict& source, size_t capacity, size_t gap = 0) {
  if (capacity > kMostEntries) throw OutOfMemory{};
  Dict table{};
  table.entries = allocate_array<DictEntry>(vm, capacity).data();
  table.capacity = static_cast<uint32_t>(capacity);
  table.first = table.used = static_cast<uint32_t>(gap);
  if (capacity > kMostUnindexed) {
    size_t slots = slots_for(capacity);
    table.indices = allocate_array<uint32_t>(vm, slots).data();
    table.index_mask = static_cast<uint32_t>(slots - 1);
  }
  size_t steps = 0;
  for (size_t i = source.first; i < source.used; ++i) {
    vm.poll_at(steps++);
    if (source.entries[i].key) place(vm, table, source.entries[i], steps);
  }
  take_table(vm, dict, table);
}

[[gnu::noinline]] void grow(Vm& vm, Dict& dict) {
  size_t size = dict.size();
  if (size < kMostUnindexed - 1) return rebuild(vm, dict, dict, size < 3 ? 4 : kMostUnindexed);
  try {
    rebuild(vm, dict, dict, size + (size < kLarge ? size : size / 2));
  } catch (const OutOfMemory&) {
    rebuild(vm, dict, dict, size + size / 8 + 1);
  }
}

void vacate(Vm& vm, Dict& dict, DictEntry& entry) {
  entry = kRemovedEntry;
  while (dict.first < dict.used && !dict.entries[dict.first].key) ++dict.first;
  keys_changed(vm, dict);
}

// Makes room with `make_room`, which keeps the order, and finds the entry again.
template <class MakeRoom>
DictEntry& follow(Vm& vm, Dict& dict, DictEntry entry, MakeRoom make_room) {
  make_room();
  DictEntry* moved =
      search(vm, dict, entry.hash, [&](const DictEntry& other) { return other.key == entry.key; });
  CHECK(moved != nullptr);
  return *moved;
}

// `to` is the free entry just before `first`, or the one at `used`.
void move_entry(Vm& vm, Dict& dict, DictEntry& entry, uint32_t to) {
  if (dict.indices != nullptr) {
    Probe probe = probe_to(vm, dict, entry);
    probe.slot() = probe.slot_for(to);
  }
  dict.entries[to] = entry;
  if (to == dict.used) {
    ++dict.used;
  } else {
    dict.first = to;
  }
  vacate(vm, dict, entry);
}

}  // namespace

Result<DictEntry*> Dict::find(Vm& vm, Value key, int64_t hash) {
  return find_entry(vm, *this, key, hash);
}

Result<Value> Dict::get(Vm& vm, Value key) {
  int64_t hash = TRY(hash_key(vm, key));
  DictEntry* entry = TRY(find_entry(vm, *this, key, hash));
  return entry != nullptr ? entry->value : Value();
}

[[gnu::flatten]] Status Dict::set(Vm& vm, Value key, Value value) {
  return set(vm, key, TRY(hash_key(vm, key)), value);
}

Status Dict::set(Vm& vm, Value key, int64_t hash, Value value) {
  if (DictEntry* entry = TRY(find_entry(vm, *this, key, hash))) {
    entry->value = value;
  } else {
    append(vm, key, hash, value);
  }
  return {};
}

Result<Value> Dict::remove(Vm& vm, Value key) {
  DictEntry* entry = TRY(find(vm, key, TRY(hash_key(vm, key))));
  return entry != nullptr ? erase(vm, *entry).value : Value();
}

Value* Dict::find_name(Vm& vm, Str* name) {
  DictEntry* entry = find_named(vm, *this, name);
  return entry != nullptr ? &entry->value : nullptr;
}

void Dict::set_name(Vm& vm, Str* name, Value value) {
  if (Value* found = find_name(vm, name)) {
    *found = value;
  } else {
    append(vm, name, name->hash(vm), value);
  }
}

Value Dict::remove_name(Vm& vm, Str* name) {
  DictEntry* entry = find_named(vm, *this, name);
  return entry != nullptr ? erase(vm, *entry).value : Value();
}

void Dict::append(Vm& vm, Value key, int64_t hash, Value value) {
  if (used == capacity) [[unlikely]]
    grow(vm, *this);
  size_t steps = 0;
  place(vm, *this, {key, value, hash}, steps);
  keys_changed(vm, *this);
}

DictEntry Dict::erase(Vm& vm, DictEntry& entry) {
  if (indices != nullptr) probe_to(vm, *this, entry).slot() = kRemovedSlot;
  DictEntry erased = entry;
  --count;
  vacate(vm, *this, entry);
  return erased;
}

DictEntry Dict::erase_newest(Vm& vm) {
  CHECK(count != 0);
  uint32_t newest = used - 1;
  while (!entries[newest].key) --newest;
  DictEntry erased = erase(vm, entries[newest]);
  if (indices != nullptr) capacity -= used - newest;  // their slots stay in use
  used = newest;
  if (first > used) first = used;
  return erased;
}

void Dict::move_to_back(Vm& vm, DictEntry& entry) {
  if (number_of(*this, entry) + 1 == used) return;
  DictEntry& found = used < capacity ? entry : follow(vm, *this, entry, [&] { grow(vm, *this); });
  move_entry(vm, *this, found, used);
}

void Dict::move_to_front(Vm& vm, DictEntry& entry) {
  if (number_of(*this, entry) == first) return;
  auto open_gap = [&] { rebuild(vm, *this, *this, size() * 2, size() / 2); };
  DictEntry& found = first != 0 ? entry : follow(vm, *this, entry, open_gap);
  move_entry(vm, *this, found, first - 1);
}

void Dict::reserve(Vm& vm, size_t size) {
  if (size <= count || size - count <= capacity - used) return;
  size_t amortized = this->size() + this->size() / 2;
  rebuild(vm, *this, *this, size > amortized ? size : amortized);
}

void Dict::clear(Vm& vm) { take_table(vm, *this, {}); }

void Dict::assign(Vm& vm, const Dict& other) {
  if (other.count == 0) return clear(vm);
  if (other.count == other.used && other.count <= kMostUnindexed) {
    Dict table{};
    table.entries = allocate_array<DictEntry>(vm, other.count).data();
    table.count = table.used = table.capacity = other.count;
    copy_bytes(vm, table.entries, other.entries, other.count * sizeof(DictEntry));
    return take_table(vm, *this, table);
  }
  if (other.indices == nullptr || other.count != other.used || other.count < other.capacity / 2)
    return rebuild(vm, *this, other, other.count);
  Dict table = other;
  size_t slots = size_t{other.index_mask} + 1;
  table.capacity = std::min(other.capacity, other.used + other.used / 8);
  table.entries = allocate_array<DictEntry>(vm, table.capacity).data();
  table.indices = allocate_array<uint32_t>(vm, slots).data();
  copy_bytes(vm, table.entries, other.entries, other.used * sizeof(DictEntry));
  copy_bytes(vm, table.indices, other.indices, slots * sizeof(uint32_t));
  take_table(vm, *this, table);
}

Dict* Dict::copy(Vm& vm) {
  auto* twin = make<Dict>(vm);
  twin->assign(vm, *this);
  return twin;
}

}  // namespace stockade::py
