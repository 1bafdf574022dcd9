// Ruleset: which files a confined program may use.
//
// It starts with the system's programs, libraries and public settings. On a kernel that can, it
// also bars TCP and signals to outsiders, behind the system-call filter that does so everywhere.
#pragma once

#include <cstdint>
#include <string>

#include "sandbox/vfs/descriptor.h"

namespace stockade::sandbox {

class Ruleset {
 public:
  explicit Ruleset(int version);

  // A file, or a folder and all below it. These throw std::system_error.
  void allow_reading(const std::string& path);
  void allow_writing(const std::string& path);
  // Binds this process and its descendants for good.
  void enforce() const;

 private:
  void allow_system_files();
  // False, with errno set, if there is no such file to allow.
  bool allow(const std::string& path, uint64_t rights);

  uint64_t known_rights_;
  Descriptor rules_;
};

}  // namespace stockade::sandbox
