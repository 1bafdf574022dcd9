// list.sort. Plain numbers are sorted where they lie. Otherwise each key gets a rank, a number that
// orders it as far as one word can, and keys themselves are compared only where ranks tie.
#include <bit>

#include "interp/objects/containers/radix_sort.h"
#include "interp/objects/containers/sequence.h"

namespace stockade::py {
namespace {

struct Ranked {
  uint64_t rank;
  size_t index;
};

enum class KeyType : uint8_t { Other, Int, Float, Latin1 };

constexpr uint64_t kSignBit = uint64_t{1} << 63;

[[gnu::always_inline]] inline KeyType key_type(Value key) {
  if (key.is_small()) return KeyType::Int;
  if (key.is_tagged_float())
    return __builtin_isnan(key.as_tagged_float()) ? KeyType::Other : KeyType::Float;
  return is_exact<Str>(key) && as<Str>(key)->shift() == 0 ? KeyType::Latin1 : KeyType::Other;
}

[[gnu::always_inline]] inline uint64_t rank_of(Value key, KeyType type) {
  switch (type) {
    case KeyType::Int:
      return key.bits() ^ kSignBit;
    case KeyType::Float: {
      auto bits = __builtin_bit_cast(uint64_t, key.as_tagged_float() + 0.0);  // -0.0 becomes 0.0
      return (bits & kSignBit) != 0 ? ~bits : bits ^ kSignBit;
    }
    case KeyType::Latin1: {
      std::string_view text = as<Str>(key)->raw();
      uint64_t prefix = 0;
      if (text.size() >= sizeof prefix) {
        __builtin_memcpy(&prefix, text.data(), sizeof prefix);
        return std::byteswap(prefix);
      }
      for (size_t i = 0; i < text.size(); ++i)
        prefix |= uint64_t{static_cast<uint8_t>(text[i])} << (56 - 8 * i);
      return prefix;
    }
    case KeyType::Other:
      break;
  }
  return 0;
}

// One part of every key: the key itself, or the item at one position of tuples.
struct Column {
  static constexpr size_t kWholeKey = SIZE_MAX;

  size_t position;
  KeyType type;                  // that all its values have
  uint64_t lowest = UINT64_MAX;  // of their ranks
  uint64_t highest = 0;

  Column(Vm& vm, Values keys, size_t position) : position(position), type(key_type(of(keys[0]))) {
    for (size_t i = 0; i < keys.size() && type != KeyType::Other; ++i) {
      vm.poll_at(i);
      Value part = of(keys[i]);
      if (key_type(part) != type) type = KeyType::Other;
      uint64_t rank = rank_of(part, type);
      lowest = rank < lowest ? rank : lowest;
      highest = rank > highest ? rank : highest;
    }
  }

  Value of(Value key) const {
    if (position == kWholeKey) return key;
    Tuple* tuple = try_exact<Tuple>(key);
    return tuple != nullptr && position < tuple->size() ? tuple->at(position) : kNone;
  }
  // Whether equal ranks mean equal values.
  bool is_exact() const { return type == KeyType::Int || type == KeyType::Float; }
};

// Packs as many leading columns as fit into the ranks, each in the bits that its spread needs.
void add_ranks(Vm& vm, Span<Ranked> order, Values keys, Column column) {
  constexpr size_t kMostColumns = 4;
  for (int free_bits = 64; column.type != KeyType::Other;) {
    int width = std::bit_width(column.highest - column.lowest);
    int dropped = width > free_bits ? width - free_bits : 0;
    free_bits -= width - dropped;
    for (size_t i = 0; width != 0 && i < order.size(); ++i) {
      vm.poll_at(i);
      uint64_t rank = rank_of(column.of(keys[order[i].index]), column.type) - column.lowest;
      order[i].rank |= rank >> dropped << free_bits;
    }
    if (!column.is_exact() || free_bits == 0 || column.position >= kMostColumns - 1) return;
    column = Column(vm, keys, column.position + 1);
  }
}

template <KeyType kType>
bool sort_if_all(Vm& vm, Span<Value> items, bool reverse) {
  for (size_t i = 0; i < items.size(); vm.poll_at(i++)) {
    if (key_type(items[i]) != kType) return false;
  }
  if (reverse) reverse_items(items);
  radix_sort(vm, items, [](Value item) { return rank_of(item, kType); });
  if (reverse) reverse_items(items);
  return true;
}

// Sorts each stretch of equal ranks by the keys themselves.
Status break_ties(Vm& vm, Span<Ranked> order, Values keys) {
  auto by_key = [&vm, keys](Ranked a, Ranked b) {
    return is_less(vm, keys[a.index], keys[b.index]);
  };
  size_t start = 0;
  for (size_t end = 1; end <= order.size(); vm.poll_at(end++)) {
    if (end < order.size() && order[end].rank == order[start].rank) continue;
    if (end - start > 1) TRY(merge_sort(vm, order.window(start, end - start), by_key));
    start = end;
  }
  return {};
}

// A stable descending sort is an ascending one of the reversed items, reversed.
Status sort_by_keys(Vm& vm, Span<Value> items, Values keys, bool reverse) {
  if (keys.data() == items.data() && (sort_if_all<KeyType::Int>(vm, items, reverse) ||
                                      sort_if_all<KeyType::Float>(vm, items, reverse))) {
    return {};
  }
  Column leading(vm, keys, is_exact<Tuple>(keys[0]) ? 0 : Column::kWholeKey);
  Span<Ranked> order = allocate_array<Ranked>(vm, items.size(), Contents::Data);
  auto place = [&](size_t i) -> Ranked& { return order[reverse ? order.size() - 1 - i : i]; };
  for (size_t i = 0; i < order.size(); ++i) {
    vm.poll_at(i);
    place(i).index = i;
  }
  add_ranks(vm, order, keys, leading);
  radix_sort(vm, order, [](Ranked item) { return item.rank; });
  if (leading.position != Column::kWholeKey || !leading.is_exact())
    TRY(break_ties(vm, order, keys));
  for (size_t i = 0; i < order.size(); ++i) {
    vm.poll_at(i);
    order[i].rank = items[order[i].index].bits();
  }
  for (size_t i = 0; i < order.size(); ++i) items[i] = Value::from_bits(place(i).rank);
  return {};
}

// Takes a list's items away, so that it looks empty to callbacks, and always gives them back.
class BorrowedItems {
 public:
  explicit BorrowedItems(List& list) : list_(list), items_(list.items) {
    list.items.adopt({&untouched_, 0}, 0);
  }
  BorrowedItems(const BorrowedItems&) = delete;
  ~BorrowedItems() { list_.items = items_; }

  Span<Value> view() const { return items_.view(); }
  bool list_was_changed() const { return list_.items.data() != &untouched_; }

 private:
  List& list_;
  Vector<Value> items_;
  Value untouched_;
};

}  // namespace

Status List::sort(Vm& vm, Value key, bool reverse) {
  if (size() == 0) return {};
  BorrowedItems borrowed(*this);
  Span<Value> values = borrowed.view();
  Span<Value> keys = values;
  if (!key.is_none()) {
    keys = allocate_array<Value>(vm, values.size());
    for (size_t i = 0; i < values.size(); ++i) {
      vm.poll();
      keys[i] = TRY(call(vm, key, {values[i]}));
    }
  }
  if (values.size() > 1) TRY(sort_by_keys(vm, values, keys, reverse));
  if (borrowed.list_was_changed()) return raise(vm, exc::ValueError, "list modified during sort");
  return {};
}

}  // namespace stockade::py
