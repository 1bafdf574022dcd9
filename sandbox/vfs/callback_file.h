// Single files that the host's own code makes.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "sandbox/vfs/file_system.h"
#include "sandbox/vfs/quota.h"

namespace stockade::sandbox {

struct FileCallbacks {
  // The whole content, asked for at each open for reading. Without it the file is empty.
  std::function<Result<std::string>()> read;
  // Gets each piece that the program writes, in order. Without it the file is read-only.
  std::function<Result<>(std::string_view)> write;
};

// One file to mount. What is written counts against `quota`, if there is one.
std::shared_ptr<FileSystem> callback_file(FileCallbacks callbacks,
                                          std::shared_ptr<Quota> quota = nullptr);

}  // namespace stockade::sandbox
