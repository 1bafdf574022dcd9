#include "interp/objects/containers/set_algebra.h"

#include <utility>

#include "interp/objects/containers/comparison.h"
#include "interp/objects/containers/dict.h"

namespace stockade::py {
namespace {

// Calls `visit` with each key of `keys` and its hash, while it gives true. Tells if it always did.
template <class Visit>
Result<bool> for_each_key(Vm& vm, Value keys, Visit visit) {
  if (Set* set = try_as<Set>(keys)) {
    size_t at = 0;
    for (SetEntry entry; (entry = set->next_entry(at)).key; vm.poll()) {
      if (!TRY(visit(entry))) return false;
    }
  } else if (Dict* dict = try_exact<Dict>(keys)) {
    for (size_t at = 0; const DictEntry* entry = dict->next(at); vm.poll()) {
      if (!TRY(visit(SetEntry{entry->key, entry->hash}))) return false;
    }
  } else {
    Iteration each = TRY(iterate(vm, keys));
    while (Value key = TRY(each.next(vm))) {
      if (!TRY(visit(SetEntry{key, TRY(hash_key(vm, key))}))) return false;
    }
  }
  return true;
}

Result<bool> all_keys_in(Vm& vm, Value keys, Set& set) {
  return for_each_key(vm, keys, [&](SetEntry entry) { return set.contains(vm, entry); });
}

Set* empty_like(Vm& vm, const Set& set) {
  return set.type().layout == &Set::klass ? make<Set>(vm) : make<Set>(vm, Set::frozen_klass);
}

Result<Set*> filled_like(Vm& vm, const Set& set, Value keys) {
  Set* result = empty_like(vm, set);
  TRY(result->update(vm, keys));
  return result;
}

}  // namespace

Status add_all(Vm& vm, Set& set, Value other) { return set.update(vm, other); }

Status keep_common(Vm& vm, Set& set, Value other) {
  Set* common = TRY(intersection(vm, set, other));
  std::swap(set.table, common->table);
  std::swap(set.mask, common->mask);
  std::swap(set.filled, common->filled);
  std::swap(set.count, common->count);
  return {};
}

Status discard_all(Vm& vm, Set& set, Value other) {
  if (other == set) {
    set.clear();
    return {};
  }
  if (is<Set>(other) && as<Set>(other)->size() / 8 > set.size())
    other = TRY(intersection(vm, set, other));
  TRY(for_each_key(vm, other, [&](SetEntry entry) -> Result<bool> {
    TRY(set.discard(vm, entry));
    return true;
  }));
  set.tidy(vm);
  return {};
}

Status toggle_all(Vm& vm, Set& set, Value other) {
  if (other == set) {
    set.clear();
    return {};
  }
  if (!is<Set>(other) && !is_exact<Dict>(other)) other = TRY(filled_like(vm, set, other));
  TRY(for_each_key(vm, other, [&](SetEntry entry) -> Result<bool> {
    if (!TRY(set.discard(vm, entry))) TRY(set.add(vm, entry));
    return true;
  }));
  return {};
}

Result<Set*> copy_of(Vm& vm, Set& set) { return filled_like(vm, set, set); }

Result<Set*> union_of(Vm& vm, Set& set, Value other) {
  Set* result = TRY(copy_of(vm, set));
  if (other != set) TRY(result->update(vm, other));
  return result;
}

Result<Set*> intersection(Vm& vm, Set& set, Value other) {
  if (other == set) return copy_of(vm, set);
  Set* result = empty_like(vm, set);
  Set* searched = &set;
  if (is<Set>(other) && as<Set>(other)->size() > set.size()) {
    searched = as<Set>(other);
    other = set;
  }
  TRY(for_each_key(vm, other, [&](SetEntry entry) -> Result<bool> {
    if (!TRY(searched->contains(vm, entry))) return true;
    TRY(result->add(vm, entry));
    return result->size() < searched->size();
  }));
  return result;
}

Result<Set*> difference(Vm& vm, Set& set, Value other) {
  Dict* dict = try_exact<Dict>(other);
  if ((dict == nullptr && !is<Set>(other)) || set.size() / 4 > other.as_object()->count) {
    Set* result = TRY(copy_of(vm, set));
    TRY(discard_all(vm, *result, other));
    return result;
  }
  Set* result = empty_like(vm, set);
  TRY(for_each_key(vm, set, [&](SetEntry entry) -> Result<bool> {
    bool shared = dict != nullptr ? TRY(dict->find(vm, entry.key, entry.hash)) != nullptr
                                  : TRY(as<Set>(other)->contains(vm, entry));
    if (!shared) TRY(result->add(vm, entry));
    return true;
  }));
  return result;
}

Result<Set*> symmetric_difference(Vm& vm, Set& set, Value other) {
  Set* result = TRY(filled_like(vm, set, other));
  TRY(toggle_all(vm, *result, set));
  return result;
}

Result<bool> is_subset(Vm& vm, Set& set, Value other) {
  Set* larger = is<Set>(other) ? as<Set>(other) : TRY(filled_like(vm, set, other));
  return set.size() <= larger->size() && TRY(all_keys_in(vm, set, *larger));
}

Result<bool> is_superset(Vm& vm, Set& set, Value other) {
  if (is<Set>(other) && as<Set>(other)->size() > set.size()) return false;
  return all_keys_in(vm, other, set);
}

Result<bool> is_disjoint(Vm& vm, Set& set, Value other) {
  if (is<Set>(other) && as<Set>(other)->size() > set.size())
    return is_disjoint(vm, *as<Set>(other), set);
  return for_each_key(
      vm, other, [&](SetEntry entry) -> Result<bool> { return !TRY(set.contains(vm, entry)); });
}

}  // namespace stockade::py
