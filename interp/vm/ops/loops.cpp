// `for` loops. ForNext specialises on its iterator, and takes over an Unpack of two that follows
// it.
#include "interp/objects/containers/adapters.h"
#include "interp/objects/containers/dict_iterator.h"
#include "interp/objects/containers/range.h"
#include "interp/vm/generator.h"
#include "interp/vm/ops/handlers.h"

namespace stockade::py {
namespace {

#define LOOP_WITH(...)            \
  do {                            \
    frame[pc->a] = (__VA_ARGS__); \
    JUMP();                       \
  } while (false)

// For a step that find_pair() has accepted.
#define LOOP_WITH_PAIR(first, second)      \
  do {                                     \
    Value second_ = (second);              \
    frame[pc->arguments[0]] = (first);     \
    frame[pc->arguments[1]] = second_;     \
    POLL_AND_GO_IN(frame, pc->target + 1); \
  } while (false)

// Each gives the empty Value at the end.
[[gnu::always_inline]] inline Value advance(RangeIterator& range) {
  if (range.remaining == 0) [[unlikely]]
    return {};
  --range.remaining;
  int64_t item = range.next;
  range.next =
      static_cast<int64_t>(static_cast<uint64_t>(item) + static_cast<uint64_t>(range.step));
  return Value::small(item);
}

[[gnu::always_inline]] inline Value advance(ListIterator& iterator) {
  List* list = iterator.list;
  if (list != nullptr && iterator.index < list->size()) [[likely]]
    return list->items[iterator.index++];
  iterator.list = nullptr;
  return {};
}

[[gnu::always_inline]] inline Value advance(TupleIterator& iterator) {
  Tuple* tuple = iterator.tuple;
  if (tuple != nullptr && iterator.index < tuple->size()) [[likely]]
    return tuple->at(iterator.index++);
  iterator.tuple = nullptr;
  return {};
}

[[gnu::always_inline]] inline Result<Value> next_quickly(Vm& vm, Value iterator) {
  if (auto* list = own_exact<ListIterator>(vm, iterator)) return advance(*list);
  return next(vm, iterator);
}

HANDLER(next_any) {
  frame.pc = pc;
  if (Value item = ATTEMPT(next(vm, frame[pc->b]))) LOOP_WITH(item);
  NEXT();
}

// The step's spare word has the iterator's shape.
HANDLER(next_native) {
  Value iterator = frame[pc->b];
  if (!iterator.is_object() || iterator.as_object()->shape != pc->shape ||
      iterator.as_object()->owner != vm.jail_id) [[unlikely]] {
    CONTINUE_IN(op_ForNext);
  }
  frame.pc = pc;
  Result<Value> item = pc->shape->type->next(vm, *iterator.as_object());
  if (item.failed()) [[unlikely]]
    item = end_on_stop_iteration(vm);
  if (Value value = ATTEMPT(item)) [[likely]]
    LOOP_WITH(value);
  NEXT();
}

template <class Iterator>
HANDLER(next_of_sequence) {
  auto* iterator = own_exact<Iterator>(vm, frame[pc->b]);
  if (iterator == nullptr) [[unlikely]]
    CONTINUE_IN(op_ForNext);
  if (Value item = advance(*iterator)) [[likely]]
    LOOP_WITH(item);
  NEXT();
}

HANDLER(next_of_generator) {
  auto* generator = own_exact<Generator>(vm, frame[pc->b]);
  if (generator == nullptr) [[unlikely]]
    CONTINUE_IN(op_ForNext);
  Generator::State state = generator->state;
  if (state > Generator::State::Delegating || vm.depth_left <= 0) [[unlikely]]
    CONTINUE_IN(next_any);
  frame.pc = pc;
  enter_generator(vm, *generator, &frame, Frame::kToLoop);
  Frame& inner = generator->frame;
  if (state == Generator::State::Delegating) CONTINUE_AT(op_YieldFrom, inner, inner.pc);
  inner[inner.pc->a] = kNone;
  GO_IN(inner, inner.pc + 1);
}

Type& dict_items_iterator_type() {
  return DictIterator::klasses[static_cast<size_t>(Direction::Forward)]
                              [static_cast<size_t>(DictPart::Items)];
}

HANDLER(next_dict_pair) {
  Value iterator = frame[pc->b];
  if (!is_own<DictIterator>(vm, iterator, dict_items_iterator_type())) [[unlikely]]
    CONTINUE_IN(op_ForNext);
  frame.pc = pc;
  const DictEntry* entry =
      ATTEMPT(static_cast<DictIterator*>(iterator.as_object())->advance<Direction::Forward>(vm));
  if (entry != nullptr) [[likely]]
    LOOP_WITH_PAIR(entry->key, entry->value);
  NEXT();
}

HANDLER(next_numbered_pair) {
  auto* numbered = own_exact<Enumerate>(vm, frame[pc->b]);
  if (numbered == nullptr) [[unlikely]]
    CONTINUE_IN(op_ForNext);
  frame.pc = pc;
  Value item = ATTEMPT(next_quickly(vm, numbered->iterator));
  if (!item) [[unlikely]]
    NEXT();
  Value number = numbered->number;
  numbered->number = number.is_small()
                         ? make_int(vm, number.as_small() + 1)
                         : ATTEMPT(int_binary(vm, BinaryOp::Add, number, Value::small(1)));
  LOOP_WITH_PAIR(number, item);
}

bool zips_two(const Zip* zip) {
  return zip != nullptr && !zip->strict && zip->iterators->size() == 2;
}

HANDLER(next_zipped_pair) {
  auto* zip = own_exact<Zip>(vm, frame[pc->b]);
  if (!zips_two(zip)) [[unlikely]]
    CONTINUE_IN(op_ForNext);
  frame.pc = pc;
  Value first = ATTEMPT(next_quickly(vm, zip->iterators->at(0)));
  if (!first) [[unlikely]]
    NEXT();
  if (Value second = ATTEMPT(next_quickly(vm, zip->iterators->at(1)))) [[likely]]
    LOOP_WITH_PAIR(first, second);
  NEXT();
}

// Whether the item is only there to be unpacked into two registers, which it then notes in the
// step.
bool find_pair(Frame& frame, Step* pc) {
  const CodeImage& image = frame.image();
  const Instruction& use = frame.instruction(pc->target);
  size_t temporary = size_t{pc->a} - image.variables.size;
  if (frame.executable->untraced != nullptr || use.op != Op::Unpack || use.c != 2 ||
      use.b != pc->a || temporary >= 32)
    return false;
  pc->arguments[0] = image.register_lists[use.x];
  pc->arguments[1] = image.register_lists[use.x + 1];
  return pc->arguments[0] == pc->a || pc->arguments[1] == pc->a ||
         (image.live_temporaries[frame.index_of(pc->target) + 1] >> temporary & 1) == 0;
}

}  // namespace

HANDLER(op_GetIter) {
  frame.pc = pc;
  if (auto* list = own_exact<List>(vm, frame[pc->b])) {
    auto* iterator = make<ListIterator>(vm);
    iterator->list = list;
    PRODUCE_AND_NEXT(iterator);
  }
  PRODUCE_AND_NEXT(ATTEMPT(get_iterator(vm, frame[pc->b])));
}

HANDLER(op_ForNext) {
  Value iterator = frame[pc->b];
  if (!iterator.is_object() || iterator.as_object()->owner != vm.jail_id) CONTINUE_IN(next_any);
  Type& type = iterator.as_object()->type();
  if (&type == &RangeIterator::klass) BECOME(next_of_sequence<RangeIterator>);
  if (&type == &ListIterator::klass) BECOME(next_of_sequence<ListIterator>);
  if (&type == &TupleIterator::klass) BECOME(next_of_sequence<TupleIterator>);
  if (&type == &Generator::klass) BECOME(next_of_generator);
  if (!type.is_shared() || type.next == nullptr) CONTINUE_IN(next_any);
  if (&type == &dict_items_iterator_type() && find_pair(frame, pc)) BECOME(next_dict_pair);
  if (&type == &Enumerate::klass && find_pair(frame, pc)) BECOME(next_numbered_pair);
  if (zips_two(own_exact<Zip>(vm, iterator)) && find_pair(frame, pc)) BECOME(next_zipped_pair);
  pc->shape = &type.root;
  BECOME(next_native);
}

}  // namespace stockade::py
