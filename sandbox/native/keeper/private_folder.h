// PrivateFolder: a temporary folder for one run, which goes away with all that is in it.
#pragma once

#include <string>

namespace stockade::sandbox {

class PrivateFolder {
 public:
  // Throws std::system_error.
  explicit PrivateFolder(const std::string& parent);
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;
  // The program must have ended.
  ~PrivateFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace stockade::sandbox
