// FrameObject: what a program sees of a Frame. It is made on demand, and outlives the frame.
#pragma once

#include "interp/vm/frame.h"

namespace stockade::py {

struct FrameObject : Object {
  static Type klass;

  Frame* frame;       // the real one, until that ends; then `copy`
  FrameObject* back;  // once it has ended
  Dict* locals;       // what locals() gave last
  Value trace;
  bool skips_lines;  // not f_trace_lines
  bool traces_opcodes;
  bool was_announced;  // to the tracer, by a "call" that has had no "return"
  uint32_t traced_index;
  uint32_t traced_line;
  uint32_t line_override;  // for f_lineno during a "call"
  bool keeps_caller;       // whether f_back is to work after the frame has ended
  Frame copy;              // its variables follow

  bool has_ended() const { return frame == &copy; }
};

FrameObject* object_of(Vm& vm, Frame& frame);
// For a frame with kHasObject that is ending. Never fails.
void detach_frame_object(Vm& vm, Frame& frame);

}  // namespace stockade::py
