// What the drop-in needs from the system, by routes that lead neither to malloc nor to our mmap.
#pragma once

#include <sys/syscall.h>
#include <sys/types.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstddef>
#include <string_view>

#define STOCKADE_EXPORT [[gnu::visibility("default")]]

namespace stockade {

inline void* as_mapping(long result) { return reinterpret_cast<void*>(result); }

inline void* system_mmap(void* address, size_t bytes, int protection, int flags, int file,
                         off_t offset) {
  return as_mapping(
      syscall(SYS_mmap, address, bytes, long{protection}, long{flags}, long{file}, offset));
}

inline void warn(std::string_view message) {
  auto piece = [](std::string_view text) {
    return iovec{const_cast<char*>(text.data()), text.size()};
  };
  iovec pieces[] = {piece("stockade: "), piece(message), piece("\n")};
  [[maybe_unused]] ssize_t written = writev(STDERR_FILENO, pieces, 3);
}

[[noreturn]] inline void refuse_to_start(std::string_view message) {
  warn(message);
  _exit(125);
}

}  // namespace stockade
