// Files are held by O_PATH descriptors, which neither count as writers nor disturb locks.
#include "sandbox/native/keeper/file_budget.h"

#include <fcntl.h>
#include <sys/resource.h>

#include "sandbox/native/keeper/proc_files.h"

namespace stockade::sandbox {
namespace {

constexpr size_t kFewFiles = 32;
constexpr uint64_t kFreeNames = 1024;
constexpr uint64_t kBytesPerName = 1024;

}  // namespace

FileBudget::FileBudget(uint64_t limit, const Tasks& tasks)
    : limit_(limit), tasks_(tasks), most_followed_(kFewFiles) {
  rlimit open_files{};
  getrlimit(RLIMIT_NOFILE, &open_files);
  open_files.rlim_cur = open_files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &open_files);
}

void FileBudget::follow(const std::string& path) {
  if (limit_ == 0) return;
  Descriptor file(open(path.c_str(), O_PATH | O_CLOEXEC));
  struct stat status;
  if (!file || fstat(file.get(), &status) != 0) {
    if (errno != ENOENT && errno != ESRCH) has_lost_track_ = true;
  } else if (S_ISREG(status.st_mode)) {
    const Identity identity(status.st_dev, status.st_ino);
    const bool is_new = followed_.try_emplace(identity, std::move(file), status.st_size).second;
    if (is_new && status.st_size == 0) count_name();
    if (followed_.size() > most_followed_) let_go_of_the_closed();
  }
  refresh();
}

void FileBudget::refresh() {
  add_up_growth();
  if (has_room_for(0)) return;
  const rlimit nothing{};
  for (const pid_t process : tasks_.processes()) prlimit(process, RLIMIT_FSIZE, &nothing, nullptr);
}

bool FileBudget::has_room_for(uint64_t bytes) const {
  return limit_ == 0 || (!has_lost_track_ && bytes_ <= limit_ && bytes <= limit_ - bytes_);
}

bool FileBudget::has_room_for_name() const {
  return limit_ == 0 || names_ < kFreeNames + limit_ / kBytesPerName;
}

void FileBudget::add_up_growth() {
  for (auto& [_, followed] : followed_) {
    struct stat status;
    if (fstat(followed.file.get(), &status) != 0) continue;
    bytes_ += std::max<off_t>(status.st_size - followed.size, 0);
    followed.size = status.st_size;
  }
}

void FileBudget::let_go_of_the_closed() {
  std::set<Identity> open_files;
  for (const auto& [id, _] : tasks_.living()) {
    for (const int number : numbered_entries(proc_path(id, "fd"))) {
      struct stat status;
      if (stat(proc_path(id, "fd/" + std::to_string(number)).c_str(), &status) == 0) {
        open_files.emplace(status.st_dev, status.st_ino);
      }
    }
  }
  add_up_growth();
  std::erase_if(followed_, [&](const auto& entry) { return !open_files.contains(entry.first); });
  most_followed_ = kFewFiles + 2 * followed_.size();
}

}  // namespace stockade::sandbox
