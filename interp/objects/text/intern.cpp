// Hashing and interning of text. Names are looked up in the shared table, then in the jail's own.
#include <sys/auxv.h>

#include "interp/objects/lifetime.h"
#include "interp/objects/shared.h"
#include "interp/objects/text/str.h"

namespace stockade::py {

Str latin1_strs[256];
Str empty_str;

namespace {

template <class T>
uint64_t load(const char* at) {
  T word;
  __builtin_memcpy(&word, at, sizeof word);
  return word;
}

uint64_t fold(uint64_t a, uint64_t b) {
  __uint128_t product = static_cast<__uint128_t>(a) * b;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

uint64_t hash_keys[2];

// Open addressing. The collector does not see the slots, and dead names leave a marker behind.
struct NameTable {
  static inline Str* const kRemoved = reinterpret_cast<Str*>(alignof(Str));

  Span<Str*> slots;
  size_t filled;

  // The slot that holds the text, or the free one where it would go.
  template <class Matches>
  Str*& probe(int64_t hash, Matches matches) const {
    size_t mask = slots.size() - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
      Str*& slot = slots[at];
      if (slot == nullptr || (slot != kRemoved && slot->cached_hash == hash && matches(*slot))) {
        return slot;
      }
    }
  }
  template <class Matches>
  Str* find(int64_t hash, Matches matches) const {
    return slots.empty() ? nullptr : probe(hash, matches);
  }
  void place(Str* name) {
    probe(name->cached_hash, [](Str&) { return false; }) = name;
    ++filled;
  }
  void resize(Vm& vm, size_t capacity) {
    NameTable larger{allocate_common<Str*>(vm, capacity), 0};
    for (Str* name : slots) {
      if (name != nullptr && name != kRemoved) larger.place(name);
    }
    *this = larger;
  }
  void add(Vm& vm, Str* name) {
    if (2 * filled >= slots.size()) {
      size_t live = 0;
      for (Str* slot : slots) live += slot != nullptr && slot != kRemoved ? 1 : 0;
      size_t capacity = 32;
      while (capacity < 3 * live) capacity *= 2;
      resize(vm, capacity);
    }
    name->flags |= Str::kInterned;
    place(name);
  }
};

NameTable shared_names;
StaticName* static_names = nullptr;

template <class Matches>
Str* find_name(Vm& vm, int64_t hash, Matches matches) {
  Str* shared = shared_names.find(hash, matches);
  return shared != nullptr ? shared : vm.root_state<NameTable>().find(hash, matches);
}

const CollectionHook kForgetDeadNames(CollectionHook::Stage::AfterFinalizers,
                                      [](Vm& vm, Marker& marker) {
                                        auto* table = vm.existing_state<NameTable>();
                                        if (table == nullptr) return;
                                        for (Str*& name : table->slots) {
                                          if (name != nullptr && !marker.is_marked(name))
                                            name = NameTable::kRemoved;
                                        }
                                      });

void fill_shared_str(Str& str, std::string_view text, bool is_ascii) {
  str.shape = &Str::klass.root;
  str.kind = Kind::Str;
  str.flags = is_ascii ? Str::kAscii : 0;
  str.count = static_cast<uint32_t>(text.size());
  str.data = const_cast<char*>(text.data());
}

}  // namespace

int64_t hash_bytes(Vm& vm, std::string_view bytes) {
  const char* at = bytes.data();
  size_t left = bytes.size();
  uint64_t state = hash_keys[0] + left * 0x9E3779B97F4A7C15;
  for (size_t step = 0; left > 16; at += 16, left -= 16) {
    state = fold(load<uint64_t>(at) ^ hash_keys[1], load<uint64_t>(at + 8) ^ state);
    vm.poll_at(step++);
  }
  uint64_t head = 0;
  uint64_t tail = 0;
  if (left >= 8) {
    head = load<uint64_t>(at);
    tail = load<uint64_t>(at + left - 8);
  } else if (left >= 4) {
    head = load<uint32_t>(at);
    tail = load<uint32_t>(at + left - 4);
  } else if (left > 0) {
    head = load<uint8_t>(at) << 8 | load<uint8_t>(at + left / 2);
    tail = load<uint8_t>(at + left - 1);
  }
  uint64_t mixed = fold(fold(head ^ hash_keys[1], tail ^ state), 0xD6E8FEB86659FD93);
  // 63 bits, so that hash() gives a small int.
  int64_t hash = static_cast<int64_t>(mixed) >> 1;
  return hash == 0 || hash == -1 ? 1 : hash;
}

int64_t Str::compute_hash(Vm& vm) {
  int64_t hash = hash_bytes(vm, raw());
  if (!is_shared() || vm.jail_id == 0) cached_hash = hash;
  return hash;
}

Str* intern_slowly(Vm& vm, Str* text) {
  int64_t hash = text->hash(vm);
  if (Str* known = find_name(vm, hash, [&](Str& name) { return name.equals(*text); })) return known;
  if (!is_exact<Str>(text) || text->owner != vm.jail_id) {
    Str* original = text;
    text = Str::blank(vm, text->length(), text->is_ascii() ? 0x7F : 0xFF << 8 * text->shift());
    copy_bytes(vm, text->data, original->data, original->raw().size());
    text->cached_hash = hash;
  }
  vm.root_state<NameTable>().add(vm, text);
  return text;
}

Str* intern(Vm& vm, std::string_view utf8) {
  Str* known = find_name(vm, hash_bytes(vm, utf8), [&](Str& name) { return name.equals(utf8); });
  return known != nullptr ? known : intern(vm, Str::from(vm, utf8));
}

StaticName::StaticName(std::string_view ascii) : str{}, next(static_names) {
  fill_shared_str(str, ascii, true);
  static_names = this;
}

void intern_static_names(Vm& vm) {
  // The kernel's bytes also seed the stack canary, so the keys must not give them away.
  const auto* random = reinterpret_cast<const char*>(getauxval(AT_RANDOM));
  uint64_t seed = fold(load<uint64_t>(random), load<uint64_t>(random + 8) | 1);
  hash_keys[0] = fold(seed, 0xA24BAED4963EE407);
  hash_keys[1] = fold(seed, 0x9FB21C651E98DF25);

  NameTable& table = vm.root_state<NameTable>();
  table.resize(vm, 8192);
  auto add = [&](Str& name) {
    name.compute_hash(vm);
    table.add(vm, &name);
  };
  static char characters[256];
  for (size_t code = 0; code < 256; ++code) {
    characters[code] = static_cast<char>(code);
    fill_shared_str(latin1_strs[code], {&characters[code], 1}, code < 128);
    add(latin1_strs[code]);
  }
  fill_shared_str(empty_str, {characters, characters}, true);
  add(empty_str);
  for (StaticName* name = static_names; name != nullptr; name = name->next) add(name->str);
}

void share_interned_names(Vm& vm) { shared_names = vm.root_state<NameTable>(); }

}  // namespace stockade::py
