// Positions, access modes and descriptor numbers.
#include "sandbox/vfs/open_file.h"

#include <fcntl.h>

#include <algorithm>

namespace stockade::sandbox {
namespace {

// Far enough from the largest integer that adding a transfer to an offset cannot overflow.
constexpr int64_t kLargestOffset = INT64_MAX / 2;

}  // namespace

Result<size_t> OpenFile::read(Span<char> into) {
  if ((flags_ & O_ACCMODE) == O_WRONLY) return fail(EBADF);
  const size_t count = OR_RETURN(file_->read(position_, into));
  position_ += static_cast<int64_t>(count);
  return count;
}

Result<size_t> OpenFile::write(std::string_view bytes) {
  if ((flags_ & O_ACCMODE) == O_RDONLY) return fail(EBADF);
  if (bytes.empty()) return 0;
  if ((flags_ & O_APPEND) != 0) OR_RETURN(seek(0, SEEK_END));
  if (position_ > kLargestOffset) return fail(EFBIG);
  const size_t count = OR_RETURN(file_->write(position_, bytes));
  position_ += static_cast<int64_t>(count);
  return count;
}

Result<int64_t> OpenFile::seek(int64_t offset, int64_t whence) {
  if (file_->is_stream()) return fail(ESPIPE);
  int64_t base = 0;
  if (whence == SEEK_CUR) {
    base = position_;
  } else if (whence == SEEK_END) {
    const FileStatus status = OR_RETURN(file_->stat());
    base = status.size;
  } else if (whence != SEEK_SET) {
    return fail(EINVAL);
  }
  if (offset < -base || offset > kLargestOffset - base) return fail(EINVAL);
  return position_ = base + offset;
}

Result<> OpenFile::truncate(int64_t size) {
  if ((flags_ & O_ACCMODE) == O_RDONLY || file_->is_stream() || size < 0) return fail(EINVAL);
  if (size > kLargestOffset) return fail(EFBIG);
  return file_->truncate(size);
}

Result<int64_t> DescriptorTable::lowest_free() const {
  const int64_t number = std::ranges::find(files_, nullptr) - files_.begin();
  if (number >= kCapacity) return fail(EMFILE);
  return number;
}

Result<int64_t> DescriptorTable::put(int64_t number, std::shared_ptr<OpenFile> file) {
  if (number < 0 || number >= kCapacity) return fail(EBADF);
  if (number >= std::ssize(files_)) files_.resize(number + 1);
  files_[number] = std::move(file);
  return number;
}

Result<std::shared_ptr<OpenFile>> DescriptorTable::find(int64_t number) const {
  if (number < 0 || number >= std::ssize(files_) || !files_[number]) return fail(EBADF);
  return files_[number];
}

Result<> DescriptorTable::close(int64_t number) {
  OR_RETURN(find(number));
  files_[number].reset();
  return {};
}

}  // namespace stockade::sandbox
