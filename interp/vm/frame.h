// Frames. They lie on a stack of chunks in the arena, or inside a generator.
//
// Invariant: whenever the collector can run, each frame's pc is the step that it is in. The
// collector clears the temporaries that are dead there, so a handler saves pc before it allocates
// or calls, and writes its result last. Temporaries are otherwise never cleared; variables start
// empty.
#pragma once

#include "interp/vm/step.h"

namespace stockade::py {

struct FrameObject;

struct Frame {
  // Where a result goes. With no bit set: to register a of the caller's step.
  enum Exit : uint32_t {
    kToNative = 1,      // run() returns it
    kConstructs = 2,    // it is __init__'s, and `instance` takes its place
    kToLoop = 4,        // a generator that ForNext resumed
    kToDelegator = 8,   // a generator that YieldFrom resumed
    kInGenerator = 16,  // from here on: what else leaving involves
    kHasObject = 32,
    kStartsChunk = 64,
    kOpenLocals = 128,  // its namespace was given to it by jail.execute()
  };

  Frame* caller;
  Step* pc;
  Executable* executable;  // the owner of its code is the jail that the frame runs in
  Function* function;
  uint32_t exit;
  FrameObject* object;  // only with kHasObject
  Object* instance;     // only with kConstructs

  Value* registers() { return reinterpret_cast<Value*>(this + 1); }
  Value& operator[](size_t index) { return registers()[index]; }
  // One more register, for what is sent to a generator.
  Value& scratch() { return registers()[image().register_count]; }
  const CodeImage& image() const { return *executable->image; }
  size_t index_of(const Step* step) const { return step - executable->steps; }
  const Instruction& instruction(const Step* step) const {
    return image().instructions[index_of(step)];
  }
};

// Frames have this many registers to spare, so that variables can be cleared in blocks.
inline constexpr size_t kClearedAtOnce = 4;

[[gnu::always_inline]] inline void clear_variables(Frame& frame, size_t from, size_t count) {
  do {
    __builtin_memset(static_cast<void*>(frame.registers() + from), 0,
                     kClearedAtOnce * sizeof(Value));
    from += kClearedAtOnce;
    asm("" : "+r"(from));  // or the loop becomes a call of memset
  } while (from < count);
}

inline bool has_room_for(const Vm& vm, const Executable& executable) {
  return static_cast<size_t>(vm.stack_end - vm.stack_top) > executable.frame_bytes &&
         vm.depth_left > 0;
}

// Makes the frame at the top of the stack the running one. Its variables are already set.
[[gnu::always_inline]] inline void activate(Vm& vm, Frame& frame, Frame* caller, Function& function,
                                            Executable& executable, uint32_t exit) {
  frame.caller = caller;
  frame.executable = &executable;
  frame.function = &function;
  frame.exit = exit;
  vm.stack_top = reinterpret_cast<std::byte*>(&frame) + executable.frame_bytes;
  vm.frame = &frame;
  --vm.depth_left;
}

// A frame with its arguments bound, now the running one, at its first step. Runs no Python code.
Result<Frame*> push_frame(Vm& vm, Function& function, const Args& args);
// For any frame on the stack. Never fails.
void pop_frame(Vm& vm, Frame& frame);
// Room for a frame at the top of the stack, and kStartsChunk if that took a new chunk.
struct Reservation {
  Frame* frame;
  uint32_t exit;
};
Reservation reserve_frame(Vm& vm, size_t bytes);
void cancel(Vm& vm, Reservation reservation);

// Runs vm.frame, which has kToNative, starting with `first` at its pc.
Result<Value> run(Vm& vm, Handler first);

void clear_dead_registers(Frame& frame);
void mark_frames(Vm& vm, Marker& marker);

}  // namespace stockade::py
