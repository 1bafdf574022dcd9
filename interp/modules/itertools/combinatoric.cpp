// itertools.product, combinations, combinations_with_replacement and permutations.
//
// Each keeps the indices of the tuple that it gave last, and steps them like an odometer.
#include "interp/modules/itertools/support.h"

namespace stockade::py {
namespace {

enum class Stage : uint8_t { Finished, Fresh, Running };

struct Odometer : Object {
  Tuple* pool;  // for a product, a tuple of pools
  size_t width;
  Span<size_t> indices;  // empty if it never had anything to give
  Stage stage;

  Value item(size_t place) const { return pool->at(indices[place]); }
  // The rightmost place that is below its highest index, or `width`.
  template <class Highest>
  size_t place_to_step(Highest highest) const {
    for (size_t place = width; place-- != 0;) {
      if (indices[place] < highest(place)) return place;
    }
    return width;
  }
};

struct Product : Odometer {
  static Type klass;

  Tuple& pool_at(size_t place) const { return *as<Tuple>(pool->at(place)); }
  Value item(size_t place) const { return pool_at(place).at(indices[place]); }
  size_t highest(size_t place) const { return pool_at(place).size() - 1; }
  bool step(Vm&) {
    size_t place = place_to_step([this](size_t at) { return highest(at); });
    if (place == width) return false;
    ++indices[place];
    for (size_t& later : indices.from(place + 1)) later = 0;
    return true;
  }
};

// Each index is at least kGap more than the one before.
template <size_t kGap>
struct Choices : Odometer {
  static Type klass;

  size_t highest(size_t place) const { return pool->size() - 1 - (width - 1 - place) * kGap; }
  bool step(Vm&) {
    size_t place = place_to_step([this](size_t at) { return highest(at); });
    if (place == width) return false;
    ++indices[place];
    while (++place < width) indices[place] = indices[place - 1] + kGap;
    return true;
  }
};
using Combinations = Choices<1>;
using CombinationsWithReplacement = Choices<0>;

// `indices` has the whole pool's, the unused ones last.
struct Permutations : Odometer {
  static Type klass;

  Span<size_t> turns;  // how many values each place has yet to take, its present one included

  size_t highest(size_t) const { return pool->size() - 1; }
  bool step(Vm& vm) {
    size_t size = indices.size();
    for (size_t place = width; place-- != 0;) {
      if (--turns[place] != 0) {
        std::swap(indices[place], indices[size - turns[place]]);
        return true;
      }
      for (size_t at = place + 1; at < size; ++at) std::swap(indices[at - 1], indices[at]);
      turns[place] = size - place;
      vm.poll();
    }
    return false;
  }
};

template <class T>
Result<Value> odometer_next(Vm& vm, T& self) {
  if (self.stage == Stage::Finished) return Value();
  Tuple* row = Tuple::blank(vm, self.width);
  self.stage = self.stage == Stage::Fresh || self.step(vm) ? Stage::Running : Stage::Finished;
  if (self.stage == Stage::Finished) return Value();
  for (size_t place = 0; place < self.width; ++place) {
    vm.poll_at(place);
    row->at(place) = self.item(place);
  }
  return row;
}

// Finished at once if `possible` is false. Otherwise its `count` indices are 0, gap, 2 * gap...
template <class T>
T* make_odometer(Vm& vm, Type& cls, Tuple* pool, size_t width, bool possible, size_t count,
                 size_t gap) {
  Span<size_t> indices = possible ? allocate_array<size_t>(vm, count) : Span<size_t>();
  for (size_t i = 0; i < indices.size(); ++i) {
    vm.poll_at(i);
    indices[i] = i * gap;
  }
  auto* self = make<T>(vm, cls);
  self->pool = pool;
  self->width = width;
  self->indices = indices;
  self->stage = possible ? Stage::Fresh : Stage::Finished;
  return self;
}

Result<Product*> product_new(Vm& vm, Type& cls, Args args) {
  Value option[] = {kOne};
  TRY(bind_keywords(vm, "product", args, {"repeat"_s}, option));
  int64_t repeat = TRY(to_index(vm, option[0], &exc::OverflowError));
  if (repeat < 0) return raise(vm, exc::ValueError, "repeat argument cannot be negative");
  size_t width = saturating_multiply(args.count, static_cast<size_t>(repeat));
  if (width > INT64_MAX / sizeof(size_t))
    return raise(vm, exc::OverflowError, "repeat argument too large");
  Tuple* pools = Tuple::blank(vm, width);
  bool possible = true;
  for (size_t i = 0; i < width; ++i) {
    vm.poll();
    pools->at(i) = i < args.count ? TRY(to_tuple(vm, args[i])) : pools->at(i - args.count);
    possible = possible && as<Tuple>(pools->at(i))->size() != 0;
  }
  return make_odometer<Product>(vm, cls, pools, width, possible, width, 0);
}

Result<size_t> checked_width(Vm& vm, int64_t width) {
  if (width < 0) return raise(vm, exc::ValueError, "r must be non-negative");
  return static_cast<size_t>(width);
}

template <size_t kGap>
Result<Choices<kGap>*> choices_new(Vm& vm, Type& cls, Value iterable, int64_t length) {
  Tuple* pool = TRY(to_tuple(vm, iterable));
  size_t width = TRY(checked_width(vm, length));
  bool possible = width == 0 || (width - 1) * kGap < pool->size();
  return make_odometer<Choices<kGap>>(vm, cls, pool, width, possible, width, kGap);
}

Result<Permutations*> permutations_new(Vm& vm, Type& cls, Value iterable, OrNone<Value> length) {
  Tuple* pool = TRY(to_tuple(vm, iterable));
  size_t size = pool->size();
  size_t width = size;
  if (length.given) {
    if (!is_int(length.value)) return raise(vm, exc::TypeError, "Expected int as r");
    width = TRY(checked_width(vm, TRY(to_index(vm, length.value, &exc::OverflowError))));
  }
  Span<size_t> turns = allocate_array<size_t>(vm, width <= size ? width : 0);
  for (size_t i = 0; i < turns.size(); ++i) turns[i] = size - i;
  auto* self = make_odometer<Permutations>(vm, cls, pool, width, width <= size, size, 1);
  self->turns = turns;
  return self;
}

Tuple* pack(Vm& vm, Span<size_t> numbers) {
  Tuple* packed = Tuple::blank(vm, numbers.size());
  for (size_t i = 0; i < numbers.size(); ++i) {
    vm.poll_at(i);
    packed->at(i) = size_value(vm, numbers[i]);
  }
  return packed;
}

// Each number is clamped to what its place allows.
template <class Highest>
Status unpack(Vm& vm, Value packed, Span<size_t> numbers, int64_t lowest, Highest highest) {
  if (!is<Tuple>(packed) || as<Tuple>(packed)->size() != numbers.size())
    return raise(vm, exc::ValueError, "invalid arguments");
  for (size_t i = 0; i < numbers.size(); ++i) {
    vm.poll();
    int64_t given = TRY(to_index(vm, as<Tuple>(packed)->at(i), nullptr));
    auto number = static_cast<size_t>(given < lowest ? lowest : given);
    numbers[i] = number < highest(i) ? number : highest(i);
  }
  return {};
}

template <class T>
Tuple* odometer_reduce(Vm& vm, T& self) {
  constexpr bool kIsProduct = std::is_same_v<T, Product>;
  if (self.stage == Stage::Finished)
    return reduction(vm, self.type(), {empty_tuple, kIsProduct ? Value(empty_tuple) : kOne});
  Tuple* arguments = kIsProduct ? self.pool : make_pair(vm, self.pool, size_value(vm, self.width));
  if (self.stage == Stage::Fresh) return make_pair(vm, self.type(), arguments);
  Tuple* state = pack(vm, self.indices);
  if constexpr (std::is_same_v<T, Permutations>) state = make_pair(vm, state, pack(vm, self.turns));
  return Tuple::of(vm, {self.type(), arguments, state});
}

template <class T>
Status odometer_set_state(Vm& vm, T& self, Value state) {
  if (self.stage == Stage::Finished) return {};
  if constexpr (std::is_same_v<T, Permutations>) {
    Values parts = TRY(unpack_state(vm, state, 2, 2));
    TRY(unpack(vm, parts[1], self.turns, 1, [&](size_t at) { return self.pool->size() - at; }));
    state = parts[0];
  }
  TRY(unpack(vm, state, self.indices, 0, [&](size_t at) { return self.highest(at); }));
  self.stage = Stage::Running;
  return {};
}

template <class T>
size_t odometer_sizeof(Vm&, T& self) {
  return size_with(self, self.indices.size() * sizeof(size_t));
}

template <class T, auto kNew, const char* const& kParameters>
constexpr Member kMembers[4] = {
    constructor<kNew>(kParameters),
    method<odometer_reduce<T>>("__reduce__"),
    method<odometer_set_state<T>>("__setstate__"),
    method<odometer_sizeof<T>>("__sizeof__"),
};

constexpr const char* kVariadic = nullptr;
constexpr const char* kPoolAndWidth = "iterable, r";

Type Product::klass = iterator_type<Product, odometer_next<Product>>(
    "itertools.product", kMembers<Product, product_new, kVariadic>,
    "Every tuple of one item from each iterable.");

template <size_t kGap>
Type Choices<kGap>::klass = iterator_type<Choices, odometer_next<Choices>>(
    kGap == 0 ? "itertools.combinations_with_replacement" : "itertools.combinations",
    kMembers<Choices, choices_new<kGap>, kPoolAndWidth>,
    "Every choice of r items, each in the iterable's order.");

Type Permutations::klass = iterator_type<Permutations, odometer_next<Permutations>>(
    "itertools.permutations", kMembers<Permutations, permutations_new, kPoolAndWidth>,
    "Every arrangement of r of the items, or of all of them.");

const NativeModule kModule{"itertools",
                           {},
                           add_types<Product::klass, Combinations::klass,
                                     CombinationsWithReplacement::klass, Permutations::klass>};

}  // namespace
}  // namespace stockade::py
