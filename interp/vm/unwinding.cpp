// Taking an exception to its handler, and recording the frames that it passes.
#include "interp/vm/unwinding.h"

#include "interp/vm/frame_object.h"
#include "interp/vm/generator.h"
#include "interp/vm/ops/handlers.h"
#include "interp/vm/tracing.h"

namespace stockade::py {
namespace {

// Of Exception::flags.
constexpr uint8_t kRefusal = 0x80;
// A limit must fire on time, however deep the stack is.
constexpr size_t kMostForcedEntries = 1200;

struct Unwinding {
  Exception* last_resort;
  Exception* limit_error;
  size_t forced_entries;
  uint64_t collections_before;  // the first of those
  bool is_abandoning;

  // There was no room for its traceback. Trying again would cost a collection for each frame.
  Exception* untraceable;
};

Exception* bare_exception(Vm& vm, Type& type) {
  auto* exception = make<Exception>(vm, type);
  exception->args = &empty_tuple;
  return exception;
}

Exception* exception_from_reserve(Vm& vm, Type& type) {
  try {
    ReserveScope reserve(vm);
    return bare_exception(vm, type);
  } catch (const OutOfMemory&) {
    Exception* spare = vm.root_state<Unwinding>().last_resort;
    spare->shape = &type.root;
    spare->owner = vm.jail_id;
    spare->args = &empty_tuple;
    spare->dict = nullptr;
    spare->traceback = nullptr;
    spare->context = spare->cause = nullptr;
    return spare;
  }
}

void add_entry(Vm& vm, Exception& exception, Frame& frame) {
  FrameObject* object = object_of(vm, frame);
  auto* entry = make<Traceback>(vm);
  entry->next = exception.traceback;
  entry->frame = object;
  entry->offset = static_cast<int32_t>(2 * frame.index_of(frame.pc));
  entry->line = -1;
  exception.traceback = entry;
}

// `is_forced` is for the error of a limit, whose entries are few and come from the reserve.
[[gnu::noinline]] void record_frame(Vm& vm, Exception& exception, Frame& frame, bool is_forced) {
  Unwinding& state = vm.root_state<Unwinding>();
  if (is_forced && state.forced_entries++ == 0)
    state.collections_before = vm.heap.collection_count();
  if (is_forced &&
      (state.forced_entries > kMostForcedEntries ||
       (is_refusal(exception) && vm.heap.collection_count() > state.collections_before + 1))) {
    state.untraceable = &exception;
  }
  try {
    if (state.untraceable != &exception) {
      if (!is_forced) return add_entry(vm, exception, frame);
      ReserveScope reserve(vm);
      add_entry(vm, exception, frame);
    }
  } catch (const OutOfMemory&) {
    state.untraceable = &exception;
  }
  if ((frame.exit & Frame::kHasObject) != 0) frame.object->keeps_caller = false;
}

const HandlerImage* handler_for(const CodeImage& image, size_t index) {
  Span<const HandlerImage> handlers = image.handlers.view();
  while (!handlers.empty()) {
    size_t middle = handlers.size() / 2;
    if (index < handlers[middle].start) {
      handlers = handlers.first(middle);
    } else if (index >= handlers[middle].end) {
      handlers = handlers.from(middle + 1);
    } else {
      return &handlers[middle];
    }
  }
  return nullptr;
}

// A frame that ends in a handler's clean-up, which has no line, shows where the exception arose.
void rewind_from_cleanup(Vm& vm, Frame& frame) {
  Span<const PositionImage> positions = frame.image().positions.view();
  const Traceback* entry = vm.raised->traceback;
  if (positions[frame.index_of(frame.pc)].line == 0 && (frame.exit & Frame::kHasObject) != 0 &&
      entry != nullptr && entry->frame == frame.object && entry->instruction() < positions.size()) {
    frame.pc = frame.executable->steps + entry->instruction();
  }
}

void pop_any_frame(Vm& vm, Frame& frame) {
  if ((frame.exit & Frame::kInGenerator) == 0) return pop_frame(vm, frame);
  finish_generator(vm, Generator::of(frame));
}

// Its class is settled by whoever takes it.
Exception& limit_error(Vm& vm) {
  Unwinding& state = vm.root_state<Unwinding>();
  if (state.limit_error == nullptr) state.limit_error = exception_from_reserve(vm, exc::LimitError);
  return *state.limit_error;
}

}  // namespace

HANDLER(unwind) {
  frame.pc = pc;
  CHECK(vm.raised != nullptr);
  record_frame(vm, *vm.raised, frame, is_refusal(*vm.raised));
  if (vm.jail->is_traced && !is_refusal(*vm.raised)) [[unlikely]]
    trace_exception(vm, frame);
  CONTINUE_IN(unwind_again);
}

HANDLER(unwind_again) {
  frame.pc = pc;
  if (const HandlerImage* handler = handler_for(frame.image(), frame.index_of(pc))) {
    Unwinding& state = *vm.existing_root_state<Unwinding>();
    state.untraceable = nullptr;
    state.forced_entries = 0;
    frame[handler->exception_register] = take_raised(vm);
    Step* target = frame.executable->steps + handler->target;
    // After a limit, no `except` or `finally` may run.
    if ((vm.interrupt.pending() & (Interrupt::kLimits | Interrupt::kAlarm)) != 0) [[unlikely]]
      vm.poll();
    GO_IN(frame, target);
  }
  if (vm.jail->is_traced) [[unlikely]]
    trace_unwound_frame(vm, frame);
  rewind_from_cleanup(vm, frame);
  uint32_t exit = frame.exit;
  if ((exit & Frame::kInGenerator) != 0) replace_stop_iteration(vm, Generator::of(frame));
  if ((vm.interrupt.pending() & (Interrupt::kLimits | Interrupt::kAlarm)) != 0) [[unlikely]]
    vm.poll();
  pop_any_frame(vm, frame);
  if ((exit & Frame::kToNative) != 0) return Raised{};
  CONTINUE_AT(unwind, *vm.frame, vm.frame->pc);
}

void raise_from_native_throw(Vm& vm, bool out_of_memory) {
  vm.raised = nullptr;
  Exception* exception =
      exception_from_reserve(vm, out_of_memory ? exc::MemoryError : exc::KeyboardInterrupt);
  if (out_of_memory) exception->flags |= kRefusal;
  static_cast<void>(raise(vm, exception));
}

bool is_refusal(const Exception& exception) { return (exception.flags & kRefusal) != 0; }

void abandon_frames(Vm& vm) {
  vm.raised = nullptr;
  Unwinding& state = vm.root_state<Unwinding>();
  state.is_abandoning = true;
  // A collection now would make the error late.
  bool was_automatic = vm.heap.is_automatic();
  vm.heap.set_automatic(false);
  Exception& error = limit_error(vm);
  for (bool is_last = false; !is_last;) {
    Frame& frame = *vm.frame;
    is_last = (frame.exit & Frame::kToNative) != 0;
    record_frame(vm, error, frame, true);
    pop_any_frame(vm, frame);
  }
  vm.heap.set_automatic(was_automatic);
}

bool is_abandoning_frames(const Vm& vm) {
  return vm.existing_root_state<Unwinding>()->is_abandoning;
}

Exception* take_limit_error(Vm& vm, Type& type) {
  vm.root_state<Unwinding>().is_abandoning = true;
  Traceback* traceback = limit_error(vm).traceback;
  Exception* error = exception_from_reserve(vm, type);
  error->traceback = traceback;
  Unwinding& state = vm.root_state<Unwinding>();
  state = {.last_resort = state.last_resort};
  return error;
}

void disown_refusal(Exception& exception) { exception.flags &= ~kRefusal; }

void reclaim_last_resort(Vm& vm) {
  Exception& spare = *vm.existing_root_state<Unwinding>()->last_resort;
  if (vm.jails[spare.owner] == nullptr) spare.owner = vm.root->id;
}

void prepare_unwinding(Vm& vm) {
  vm.root_state<Unwinding>().last_resort = bare_exception(vm, exc::MemoryError);
}

}  // namespace stockade::py
