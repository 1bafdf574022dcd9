// OpenFile: a file with its access mode and position. DescriptorTable: a worker's numbers for them.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "sandbox/vfs/file_system.h"

namespace stockade::sandbox {

class OpenFile {
 public:
  // `flags` are those of open(2).
  OpenFile(std::shared_ptr<File> file, int flags) : file_(std::move(file)), flags_(flags) {}

  File& file() const { return *file_; }

  Result<size_t> read(Span<char> into);
  Result<size_t> write(std::string_view bytes);
  Result<int64_t> seek(int64_t offset, int64_t whence);
  Result<> truncate(int64_t size);

 private:
  std::shared_ptr<File> file_;
  int flags_;
  int64_t position_ = 0;
};

// The worker chooses the numbers that it asks about, so a bad one is an error and never a fault.
class DescriptorTable {
 public:
  static constexpr int64_t kCapacity = 256;

  Result<int64_t> lowest_free() const;
  Result<int64_t> put(int64_t number, std::shared_ptr<OpenFile> file);
  Result<std::shared_ptr<OpenFile>> find(int64_t number) const;
  Result<> close(int64_t number);

 private:
  std::vector<std::shared_ptr<OpenFile>> files_;
};

}  // namespace stockade::sandbox
