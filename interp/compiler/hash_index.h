// HashIndex: finds the items of an append-only array by their hashes. The array is the caller's.
#pragma once

#include <cstdint>
#include <string_view>

#include "interp/syntax/array.h"

namespace stockade::py::compiler {

inline uint64_t mix_hash(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15;
  return hash ^ (hash >> 32);
}

// Takes bounded time: long text is known by its ends and its length.
inline uint64_t hash_text(std::string_view text) {
  constexpr size_t kEnd = 256;
  std::hash<std::string_view> hash;
  if (text.size() <= 2 * kEnd) return hash(text);
  return mix_hash(hash(text.substr(0, kEnd)) + text.size(), hash(text.substr(text.size() - kEnd)));
}

class HashIndex {
 public:
  static constexpr uint32_t kAbsent = UINT32_MAX;

  explicit HashIndex(Workspace& workspace)
      : workspace_(workspace), buckets_(workspace), links_(workspace) {}

  // The index for which matches(index) holds, or kAbsent.
  template <class Matches>
  uint32_t find(uint64_t hash, Matches&& matches) const {
    if (buckets_.empty()) return kAbsent;
    for (uint32_t entry = bucket(hash); entry != 0; entry = links_[entry - 1].next) {
      if (links_[entry - 1].hash == static_cast<uint32_t>(hash) && matches(entry - 1)) {
        return entry - 1;
      }
      workspace_.poll();  // a program can choose names that collide
    }
    return kAbsent;
  }

  // Records the hash of the array's next item, and returns its index.
  uint32_t append(uint64_t hash) {
    auto index = static_cast<uint32_t>(links_.size());
    if (index == buckets_.size()) grow();
    links_.push({.hash = static_cast<uint32_t>(hash)});
    link(index);
    return index;
  }

  void clear() {
    buckets_.clear();
    links_.clear();
  }

 private:
  struct Link {
    uint32_t hash;
    uint32_t next;  // like a bucket: an index plus one, or 0
  };

  uint32_t& bucket(uint64_t hash) const { return buckets_[hash & (buckets_.size() - 1)]; }
  void link(uint32_t index) {
    links_[index].next = bucket(links_[index].hash);
    bucket(links_[index].hash) = index + 1;
  }
  void grow() {
    buckets_.clear();
    buckets_.resize(links_.empty() ? 8 : 2 * links_.size());
    for (uint32_t index = 0; index < links_.size(); ++index) {
      workspace_.poll();
      link(index);
    }
  }

  Workspace& workspace_;
  Array<uint32_t> buckets_;
  Array<Link> links_;
};

// A map from text to T that keeps the order of insertion.
template <class T>
class TextMap {
 public:
  struct Entry {
    std::string_view key;
    T value;
  };

  explicit TextMap(Workspace& workspace) : index_(workspace), entries_(workspace) {}

  // Pointers and references to values last until the next insertion.
  T* find(std::string_view key) const {
    uint32_t found =
        index_.find(hash_text(key), [&](uint32_t i) { return entries_[i].key == key; });
    return found == HashIndex::kAbsent ? nullptr : &entries_[found].value;
  }
  T& operator[](std::string_view key) {
    if (T* value = find(key)) return *value;
    index_.append(hash_text(key));
    return entries_.push({key, T{}}).value;
  }
  Span<Entry> entries() const { return entries_.span(); }

 private:
  HashIndex index_;
  Array<Entry> entries_;
};

}  // namespace stockade::py::compiler
