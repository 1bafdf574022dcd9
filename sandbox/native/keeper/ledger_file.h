// LedgerFile: the budget that the drop-in malloc shares across the tree, seen from outside.
//
// The program can rewrite or shorten the file, so it is read and never mapped, and its figures
// only ever serve as hints.
#pragma once

#include <cstdint>
#include <string>

#include "sandbox/vfs/descriptor.h"

namespace stockade::sandbox {

class LedgerFile {
 public:
  struct Figures {
    uint64_t peak = 0;  // never more than the limit
    uint64_t refusals = 0;
  };

  // Throws std::system_error.
  LedgerFile(std::string path, uint64_t limit);

  const std::string& path() const { return path_; }
  Figures read() const;

 private:
  std::string path_;
  uint64_t limit_;
  Descriptor file_;
};

}  // namespace stockade::sandbox
