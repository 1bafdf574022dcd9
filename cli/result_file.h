// ResultFile: a file that is written after a native program has run, which may have had the right
// to put a link or a forgery in its place. So it is opened first, and never again by its path.
#pragma once

#include <sys/stat.h>

#include <string>
#include <string_view>

#include "sandbox/vfs/descriptor.h"

namespace stockade::cli {

// Both functions throw std::system_error.
class ResultFile {
 public:
  ResultFile(const std::string& option, const std::string& path);

  void write(std::string_view text);

 private:
  bool is_in_place() const;

  std::string complaint_;
  std::string name_;
  sandbox::Descriptor folder_;
  sandbox::Descriptor file_;
  struct stat entry_{};
};

}  // namespace stockade::cli
