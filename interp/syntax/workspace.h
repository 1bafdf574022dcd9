// Workspace: what the parser and the compiler need from whoever runs them.
//
// They take all their memory here, so that a jail pays for it, and free none of it. Each call may
// throw to end the work (no memory, no time, no stack), so they hold nothing that needs a
// destructor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace stockade::py {

// Lines count from 1; columns are UTF-8 offsets from 0, as in Python's `ast`.
struct SourceRange {
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t end_line = 0;
  uint32_t end_column = 0;
};

class Workspace {
 public:
  enum class Warning : uint8_t { Syntax, Deprecation };

  // Zeroed and aligned for any type.
  virtual void* allocate(size_t bytes) = 0;
  // Called at least once a millisecond.
  virtual void poll() = 0;
  // Called by every recursive function. Throws when the native stack is nearly spent.
  virtual void check_stack() = 0;
  // False if the warning is to be a SyntaxError.
  virtual bool warn(Warning kind, std::string_view message, SourceRange where) = 0;

 protected:
  ~Workspace() = default;
};

}  // namespace stockade::py
