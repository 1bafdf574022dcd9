// If something else has taken the file's name, that is removed and a new file is made.
#include "cli/result_file.h"

#include <fcntl.h>

#include <filesystem>

namespace stockade::cli {
namespace {

using sandbox::Descriptor;
using sandbox::or_throw;

constexpr int kFlags = O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC;

}  // namespace

ResultFile::ResultFile(const std::string& option, const std::string& path)
    : complaint_(option + ": cannot write '" + path + "'"),
      name_(std::filesystem::path(path).filename()),
      file_(or_throw(open(path.c_str(), kFlags, 0666), complaint_)) {
  const std::string folder = std::filesystem::absolute(path).parent_path();
  folder_ = Descriptor(or_throw(open(folder.c_str(), O_PATH | O_CLOEXEC), complaint_));
  or_throw(fstatat(folder_.get(), name_.c_str(), &entry_, AT_SYMLINK_NOFOLLOW), complaint_);
}

bool ResultFile::is_in_place() const {
  struct stat now;
  return fstatat(folder_.get(), name_.c_str(), &now, AT_SYMLINK_NOFOLLOW) == 0 &&
         now.st_ino == entry_.st_ino && now.st_mode == entry_.st_mode;
}

void ResultFile::write(std::string_view text) {
  if (!is_in_place()) {
    unlinkat(folder_.get(), name_.c_str(), 0);
    file_ = Descriptor(
        or_throw(openat(folder_.get(), name_.c_str(), kFlags | O_EXCL, 0666), complaint_));
  }
  if (S_ISREG(entry_.st_mode)) or_throw(ftruncate(file_.get(), 0), complaint_);
  while (!text.empty()) {
    text.remove_prefix(or_throw(::write(file_.get(), text.data(), text.size()), complaint_));
  }
}

}  // namespace stockade::cli
