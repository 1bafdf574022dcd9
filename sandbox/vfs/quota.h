// Quota: what a program may still write to files, across all mounts.
//
// Names are counted apart from bytes, so that empty files cannot exhaust the controller's memory or
// the host's inodes, while a limit of N bytes still admits a file of exactly N.
#pragma once

#include <cstdint>

#include "sandbox/vfs/result.h"

namespace stockade::sandbox {

class Quota {
 public:
  // Zero is no limit.
  explicit Quota(uint64_t bytes)
      : bytes_left_(bytes == 0 ? kEndless : bytes),
        names_left_(bytes == 0 ? kEndless : kFreeNames + bytes / kBytesPerName) {}

  uint64_t bytes_left() const { return bytes_left_; }

  // A refused charge changes nothing.
  Result<> charge(uint64_t bytes, uint64_t names = 0) {
    if (bytes > bytes_left_ || names > names_left_) return fail(ENOSPC);
    bytes_left_ -= bytes;
    names_left_ -= names;
    return {};
  }
  void refund(uint64_t bytes, uint64_t names = 0) {
    bytes_left_ += bytes;
    names_left_ += names;
  }

 private:
  static constexpr uint64_t kEndless = INT64_MAX;
  static constexpr uint64_t kFreeNames = 1024;
  static constexpr uint64_t kBytesPerName = 2048;

  uint64_t bytes_left_;
  uint64_t names_left_;
};

}  // namespace stockade::sandbox
