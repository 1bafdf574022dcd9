// File systems that keep what is written in the controller's memory.
//
// The quota is charged for what is held, so removing or shortening a file gives space back.
#pragma once

#include <memory>

#include "sandbox/vfs/file_system.h"
#include "sandbox/vfs/quota.h"

namespace stockade::sandbox {

// An empty folder.
std::shared_ptr<FileSystem> memory_file_system(std::shared_ptr<Quota> quota);

// A writable view of `lower`, which is never changed. A file is copied, and charged, when it is
// first written. Throws std::system_error if the root of `lower` cannot be read.
std::shared_ptr<FileSystem> overlay_file_system(std::shared_ptr<FileSystem> lower,
                                                std::shared_ptr<Quota> quota);

// The time for a file that changes now.
int64_t file_time_now();

}  // namespace stockade::sandbox
