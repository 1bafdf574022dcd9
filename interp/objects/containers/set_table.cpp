// How a Set stores and finds its keys.
//
// Programs print sets of numbers, so the order must be CPython's. That fixes the sequence of
// probes, which free entry a new key takes, and when and how far the table grows.
#include <bit>

#include "interp/objects/containers/comparison.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/set.h"

namespace stockade::py {
namespace {

constexpr size_t kLeastMask = 7;
constexpr size_t kNeighbours = 9;  // tried after each jump, if the table has that many more
constexpr SetEntry kRemoved{.hash = -1};

bool is_unused(const SetEntry& entry) { return !entry.key && entry.hash == 0; }
bool is_crowded(size_t filled, size_t mask) { return filled * 5 >= (mask | kLeastMask) * 3; }

// The first entry along the probes for `hash` that `stop` is true of.
template <class Stop>
[[gnu::always_inline]] inline SetEntry* probe(Vm& vm, SetEntry* table, size_t mask, int64_t hash,
                                              Stop stop) {
  auto unused_bits = static_cast<size_t>(hash);
  for (size_t at = unused_bits & mask;; vm.poll()) {
    SetEntry* last = table + at + (at + kNeighbours <= mask ? kNeighbours : 0);
    for (SetEntry* entry = table + at; entry <= last; ++entry) {
      if (stop(*entry)) return entry;
    }
    unused_bits >>= 5;
    at = (at * 5 + 1 + unused_bits) & mask;
  }
}

// The entry that has the key, or else the one that should get it. Null if there is no table.
[[gnu::noinline]] Result<SetEntry*> find_by_comparing(Vm& vm, Set& set, SetEntry wanted) {
  while (SetEntry* table = set.table) {
    Result<bool> same = false;
    bool changed = false;
    SetEntry* removed = nullptr;
    SetEntry* found = probe(vm, table, set.mask, wanted.hash, [&](SetEntry& entry) {
      if (is_unused(entry)) return true;
      if (!entry.key) removed = &entry;
      if (entry.hash != wanted.hash) return false;
      Value candidate = entry.key;
      same = equal(vm, candidate, wanted.key);
      changed = set.table != table || entry.key != candidate;
      return same.failed() || same.take() || changed;
    });
    TRY(same);
    if (!changed) return !found->key && removed != nullptr && !removed->key ? removed : found;
    vm.poll();
  }
  return nullptr;
}

// The same, but unless kForAdding, a missing key gives any entry that has none.
template <bool kForAdding>
[[gnu::always_inline]] inline Result<SetEntry*> find(Vm& vm, Set& set, SetEntry wanted) {
  if (set.table == nullptr) return nullptr;
  SetEntry* removed = nullptr;
  SetEntry* found = probe(vm, set.table, set.mask, wanted.hash, [&](SetEntry& entry) {
    if (kForAdding && entry.hash == kRemoved.hash) removed = &entry;
    return entry.hash == wanted.hash || is_unused(entry);
  });
  if (!found->key) return removed != nullptr ? removed : found;
  if (found->key == wanted.key || plainly_equal(found->key, wanted.key)) return found;
  return find_by_comparing(vm, set, wanted);
}

// Gives `set` a new table with the keys of `source`. Unwinding changes nothing.
[[gnu::noinline]] void rebuild(Vm& vm, Set& set, const Set& source, size_t mask,
                               bool keep_places = false) {
  if (mask > UINT32_MAX) throw OutOfMemory{};
  SetEntry* table = allocate_array<SetEntry>(vm, mask + 1).data();
  if (keep_places) {
    copy_bytes(vm, table, source.table, (mask + 1) * sizeof(SetEntry));
  } else if (source.count != 0) {
    for (size_t i = 0; i <= source.mask; ++i) {
      vm.poll_at(i);
      SetEntry entry = source.table[i];
      if (entry.key)
        *probe(vm, table, mask, entry.hash, [](SetEntry& place) { return !place.key; }) = entry;
    }
  }
  set.table = table;
  set.mask = mask;
  set.filled = set.count = source.count;
}

// Of the smallest table with more than `size` entries.
size_t mask_for(size_t size) { return (std::bit_ceil(size + 1) - 1) | kLeastMask; }

void regrow(Vm& vm, Set& set) {
  rebuild(vm, set, set, mask_for(set.size() * (set.size() > 50000 ? 2 : 4)));
}

// The order after growing depends on where the key was before, so it goes in first.
[[gnu::noinline]] void add_and_grow(Vm& vm, Set& set, SetEntry& place, SetEntry entry) {
  place = entry;
  ++set.count;
  try {
    regrow(vm, set);
  } catch (...) {
    place = {};
    --set.count;
    throw;
  }
}

[[gnu::noinline]] Result<bool> search_for(Vm& vm, Set& set, SetEntry wanted) {
  SetEntry* found = TRY(find<false>(vm, set, wanted));
  return found != nullptr && found->key;
}

[[gnu::noinline]] Status search_and_add(Vm& vm, Set& set, SetEntry entry) {
  SetEntry* place = TRY(find<true>(vm, set, entry));
  if (place == nullptr) {
    set.table = allocate_array<SetEntry>(vm, kLeastMask + 1).data();
    set.mask = kLeastMask;
    place = &set.table[static_cast<size_t>(entry.hash) & kLeastMask];
  }
  if (place->key) return {};
  if (is_unused(*place)) {
    if (is_crowded(set.filled + 1, set.mask)) {
      add_and_grow(vm, set, *place, entry);
      return {};
    }
    ++set.filled;
  }
  *place = entry;
  ++set.count;
  return {};
}

// The mask that `set` should have before it is given `more` keys.
size_t mask_with_room(const Set& set, size_t more) {
  if (!is_crowded(set.filled + more, set.mask)) return set.mask | kLeastMask;
  return mask_for((set.size() + more) * 2);
}

void make_room(Vm& vm, Set& set, size_t more) {
  if (is_crowded(set.filled + more, set.mask)) rebuild(vm, set, set, mask_with_room(set, more));
}

[[gnu::noinline]] Status merge(Vm& vm, Set& set, Set& other) {
  if (&set == &other || other.size() == 0) return {};
  if (set.filled != 0) make_room(vm, set, other.size());
  if (set.filled == 0) {
    size_t mask = mask_with_room(set, other.size());
    rebuild(vm, set, other, mask, mask == other.mask && other.filled == other.size());
    return {};
  }
  size_t at = 0;
  for (SetEntry entry; (entry = other.next_entry(at)).key; vm.poll()) TRY(set.add(vm, entry));
  return {};
}

}  // namespace

Value Set::next(size_t& position) const { return next_entry(position).key; }

// Most searches end at the first entry, so these two look there before they call anything.
Result<bool> Set::contains(Vm& vm, SetEntry wanted) {
  if (count == 0) return false;
  const SetEntry& home = table[static_cast<size_t>(wanted.hash) & mask];
  if (home.key == wanted.key) return true;
  if (is_unused(home)) return false;
  return search_for(vm, *this, wanted);
}

Status Set::add(Vm& vm, SetEntry entry) {
  if (table == nullptr) return search_and_add(vm, *this, entry);
  SetEntry& home = table[static_cast<size_t>(entry.hash) & mask];
  if (home.key == entry.key) return {};
  if (!is_unused(home) || is_crowded(filled + 1, mask)) return search_and_add(vm, *this, entry);
  home = entry;
  ++filled;
  ++count;
  return {};
}

Result<bool> Set::discard(Vm& vm, SetEntry wanted) {
  SetEntry* found = TRY(find<false>(vm, *this, wanted));
  if (found == nullptr || !found->key) return false;
  *found = kRemoved;
  --count;
  return true;
}

Result<bool> Set::contains(Vm& vm, Value key) {
  return contains(vm, SetEntry{key, TRY(hash_key(vm, key))});
}

Status Set::add(Vm& vm, Value key) { return add(vm, SetEntry{key, TRY(hash_key(vm, key))}); }

Result<bool> Set::discard(Vm& vm, Value key) {
  return discard(vm, SetEntry{key, TRY(hash_key(vm, key))});
}

[[gnu::flatten]] Status Set::update(Vm& vm, Value iterable) {
  if (Set* other = try_as<Set>(iterable)) return merge(vm, *this, *other);
  if (Dict* dict = try_exact<Dict>(iterable)) {
    make_room(vm, *this, dict->size());
    for (size_t at = 0; const DictEntry* entry = dict->next(at); vm.poll())
      TRY(add(vm, SetEntry{entry->key, entry->hash}));
    return {};
  }
  Iteration each = TRY(iterate(vm, iterable));
  while (Value key = TRY(each.next(vm))) TRY(add(vm, key));
  return {};
}

Value Set::pop() {
  if (count == 0) return {};
  size_t at = finger & mask;
  while (!table[at].key) at = (at + 1) & mask;
  finger = at + 1;
  --count;
  Value key = table[at].key;
  table[at] = kRemoved;
  return key;
}

void Set::clear() {
  table = nullptr;
  mask = filled = count = 0;
}

void Set::tidy(Vm& vm) {
  if (filled - count > mask / 4) regrow(vm, *this);
}

}  // namespace stockade::py
