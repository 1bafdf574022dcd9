// HostFileSystem: a real folder or file of the host.
//
// Every path is opened beneath the root's descriptor with symbolic links forbidden, so nothing that
// changes on the host during the run can lead outside. Only regular files are ever opened for
// input or output. A program cannot make or move a link, nor make anything executable or set-id.
#pragma once

#include <memory>
#include <string>

#include "sandbox/vfs/file_system.h"
#include "sandbox/vfs/quota.h"

namespace stockade::sandbox {

// Read-only without a quota. Each byte written is charged for good, overwritten ones included.
// Throws std::system_error if `path` is not a folder or a regular file.
std::shared_ptr<FileSystem> host_file_system(const std::string& path,
                                             std::shared_ptr<Quota> quota = nullptr);

}  // namespace stockade::sandbox
