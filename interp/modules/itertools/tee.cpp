// itertools.tee. The copies walk one chain of blocks, which the collector frees behind the last.
#include "interp/modules/itertools/support.h"
#include "interp/objects/attributes.h"

namespace stockade::py {
namespace {

// `count` of its items have been read.
struct Block : Object {
  static Type klass;
  static constexpr size_t kCapacity = 57;  // as in CPython's pickles

  Value iterator;
  Block* following;
  bool is_reading;
  Value items[kCapacity];
};

Block* make_block(Vm& vm, Value iterator) {
  auto* block = make<Block>(vm);
  block->iterator = iterator;
  return block;
}

Result<Block*> block_new(Vm& vm, Type&, Value iterator, List& items, Value following) {
  if (items.size() > Block::kCapacity ||
      (!following.is_none() && (items.size() != Block::kCapacity || !is<Block>(following))))
    return raise(vm, exc::ValueError, "Invalid arguments");
  Block* self = make_block(vm, iterator);
  self->following = try_as<Block>(following);
  for (Value item : items.items) self->items[self->count++] = item;
  return self;
}

Tuple* block_reduce(Vm& vm, Block& self) {
  List* items = List::of(vm, {self.items, self.count});
  return reduction(vm, self.type(), {self.iterator, items, Value(self.following).value_or(kNone)});
}

constexpr Member kBlockMembers[] = {constructor<block_new>(), method<block_reduce>("__reduce__")};

Type Block::klass{{
    .name = "itertools._tee_dataobject",
    .layout = layout_of<Block>(),
    .members = kBlockMembers,
}};

class Reading {
 public:
  explicit Reading(Block& block) : block_(block) { block.is_reading = true; }
  Reading(const Reading&) = delete;
  ~Reading() { block_.is_reading = false; }

 private:
  Block& block_;
};

struct Tee : Object {
  static Type klass;

  Block* block;
  size_t index;
};

Tee* tee_copy(Vm& vm, Tee& self) {
  auto* copy = make<Tee>(vm);
  copy->block = self.block;
  copy->index = self.index;
  return copy;
}

Result<Tee*> tee_new(Vm& vm, Type&, Value iterable) {
  Value iterator = TRY(get_iterator(vm, iterable));
  if (Tee* other = try_as<Tee>(iterator)) return tee_copy(vm, *other);
  auto* self = make<Tee>(vm);
  self->block = make_block(vm, iterator);
  return self;
}

Result<Value> tee_next(Vm& vm, Tee& self) {
  if (self.index == Block::kCapacity) {
    if (self.block->following == nullptr)
      self.block->following = make_block(vm, self.block->iterator);
    self.block = self.block->following;
    self.index = 0;
  }
  Block& block = *self.block;
  size_t index = self.index;
  if (index == block.count) {
    if (block.is_reading) return raise(vm, exc::RuntimeError, "cannot re-enter the tee iterator");
    Reading reading(block);
    Value item = TRY(next(vm, block.iterator));
    if (!item) return item;
    block.items[block.count++] = item;
  }
  self.block = &block;  // the call may have set the state
  self.index = index + 1;
  return block.items[index];
}

Tuple* tee_reduce(Vm& vm, Tee& self) {
  return reduction(vm, self.type(), {empty_tuple},
                   make_pair(vm, self.block, size_value(vm, self.index)));
}

Status tee_set_state(Vm& vm, Tee& self, Value state) {
  Values parts = TRY(unpack_state(vm, state, 2, 2));
  Block* block = try_as<Block>(parts[0]);
  if (block == nullptr)
    return raise(vm, exc::TypeError, "argument 1 must be {}, not {}", Block::klass,
                 type_of(parts[0]));
  auto index = static_cast<size_t>(TRY(to_index(vm, parts[1], nullptr)));
  if (index > block->count) return raise(vm, exc::ValueError, "Index out of range");
  self.block = block;
  self.index = index;
  return {};
}

constexpr Member kMembers[] = {
    constructor<tee_new>(),
    method<tee_copy>("__copy__"),
    method<tee_reduce>("__reduce__"),
    method<tee_set_state>("__setstate__"),
};

Type Tee::klass = iterator_type<Tee, tee_next>("itertools._tee", kMembers,
                                               "An iterator that can be copied.", kWeakReferable);

Result<Tuple*> tee(Vm& vm, Value iterable, Optional<int64_t> count) {
  if (count.value < 0) return raise(vm, exc::ValueError, "n must be >= 0");
  Tuple* copies = Tuple::blank(vm, static_cast<size_t>(count.value_or(2)));
  if (copies->size() == 0) return copies;
  Value first = TRY(get_iterator(vm, iterable));
  if (!TRY(find_attribute(vm, first, "__copy__"_s))) first = TRY(tee_new(vm, Tee::klass, first));
  copies->at(0) = first;
  for (Value& copy : copies->items().from(1)) {
    vm.poll();
    copy = TRY(call_method(vm, first, "__copy__"_s));
  }
  return copies;
}

constexpr Member kFunctions[] = {
    function<tee>("tee").documented("A tuple of n independent iterators over the iterable."),
};

const NativeModule kModule{"itertools", kFunctions, add_types<Tee::klass, Block::klass>};

}  // namespace
}  // namespace stockade::py
