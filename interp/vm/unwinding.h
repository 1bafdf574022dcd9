// The errors that arrive as C++ exceptions: no memory, Ctrl-C and spent limits.
#pragma once

#include "interp/objects/errors.h"

namespace stockade::py {

// While one exists, allocations may pass the memory limit by a small reserve.
class ReserveScope {
 public:
  explicit ReserveScope(Vm& vm) : heap_(vm.heap) { heap_.open_reserve(); }
  ReserveScope(const ReserveScope&) = delete;
  ~ReserveScope() { heap_.close_reserve(); }

 private:
  Heap& heap_;
};

// Makes MemoryError, or else KeyboardInterrupt, pending. Never throws.
void raise_from_native_throw(Vm& vm, bool out_of_memory);
// Calls work() outside any bytecode, with those two errors as a failed Status.
template <class Work>
Status catch_native_throws(Vm& vm, Work work) {
  try {
    return work();
  } catch (const OutOfMemory&) {
    raise_from_native_throw(vm, true);
  } catch (const Interrupted&) {
    raise_from_native_throw(vm, false);
  }
  return Raised{};
}
// Whether the memory limit raised this, and not the program.
bool is_refusal(const Exception& exception);
// For one that came from a nested jail's own limit.
void disown_refusal(Exception& exception);
// Gives the spare exception back to the root if the jail that used it last has ended.
void reclaim_last_resort(Vm& vm);

// Pops the frames of the innermost run() for a spent limit, running none of their code.
void abandon_frames(Vm& vm);
bool is_abandoning_frames(const Vm& vm);
// A new `type` with the abandoned frames as its traceback. Never throws.
Exception* take_limit_error(Vm& vm, Type& type);

// Sets aside what raising these errors needs when even the reserve is spent.
void prepare_unwinding(Vm& vm);

}  // namespace stockade::py
