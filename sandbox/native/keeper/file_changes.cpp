// Each call is a way to name a file, and a change.
#include "sandbox/native/keeper/file_changes.h"

#include <fcntl.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "sandbox/native/keeper/proc_files.h"

namespace stockade::sandbox {
namespace {

// As the *at calls name one. With no path it is `folder` itself.
struct FileName {
  int folder = AT_FDCWD;
  uint64_t path_address = 0;
  int flags = 0;
};

enum class Change : uint8_t { kMode, kOwner, kTimes, kLength };

struct Request {
  FileName name;
  Change change;
  size_t first_value;  // the index of the argument
};

std::optional<Request> request_of(const SystemCall& call) {
  const FileName by_descriptor{.folder = call.integer(0)};
  const FileName by_path{.path_address = call.arguments[0]};
  const auto in_folder = [&](int flags) {
    return FileName{call.integer(0), call.arguments[1], flags};
  };
  switch (call.number) {
#ifdef SYS_chmod
    case SYS_chmod:
      return Request{by_path, Change::kMode, 1};
    case SYS_chown:
      return Request{by_path, Change::kOwner, 1};
    case SYS_lchown:
      return Request{{AT_FDCWD, call.arguments[0], AT_SYMLINK_NOFOLLOW}, Change::kOwner, 1};
#endif
    case SYS_fchmod:
      return Request{by_descriptor, Change::kMode, 1};
    case SYS_fchmodat:
      return Request{in_folder(0), Change::kMode, 2};
    case SYS_fchown:
      return Request{by_descriptor, Change::kOwner, 1};
    case SYS_fchownat:
      return Request{in_folder(call.integer(4)), Change::kOwner, 2};
    case SYS_utimensat:
      return Request{in_folder(call.integer(3)), Change::kTimes, 2};
    case SYS_truncate:
      return Request{by_path, Change::kLength, 1};
    default:
      return std::nullopt;
  }
}

// A path that means to the keeper what `name` means to the task.
Result<std::string> translate(pid_t task, const FileName& name) {
  std::string folder =
      proc_path(task, name.folder == AT_FDCWD ? "cwd" : "fd/" + std::to_string(name.folder));
  if (name.path_address == 0) {
    if (name.folder == AT_FDCWD) return fail(EFAULT);
    return folder;
  }
  const std::string path = OR_RETURN(read_path(task, name.path_address));
  if (path.empty()) {
    if ((name.flags & AT_EMPTY_PATH) == 0) return fail(ENOENT);
    return folder;
  }
  constexpr std::string_view kSelf = "/proc/self/";
  if (path.starts_with(kSelf)) return proc_path(task, path.substr(kSelf.size()));
  return path.starts_with('/') ? path : folder + "/" + path;
}

bool lies_within(const Descriptor& file, const std::vector<std::string>& folders) {
  std::error_code too_long;
  const std::string path = std::filesystem::read_symlink(path_through(file), too_long);
  return !too_long && std::ranges::any_of(folders, [&](const std::string& folder) {
    return folder == "/" || path == folder || path.starts_with(folder + "/");
  });
}

Result<> change_times(pid_t task, const std::string& path, uint64_t address) {
  if (address == 0) return succeeded(utimensat(AT_FDCWD, path.c_str(), nullptr, 0));
  timespec times[2];
  std::memcpy(times, OR_RETURN(read_memory(task, address, sizeof times)).data(), sizeof times);
  return succeeded(utimensat(AT_FDCWD, path.c_str(), times, 0));
}

Result<> carry_out(pid_t task, const SystemCall& call, const Request& request,
                   const std::vector<std::string>& writable, FileBudget& budget) {
  const std::string named = OR_RETURN(translate(task, request.name));
  const int following = (request.name.flags & AT_SYMLINK_NOFOLLOW) != 0 ? O_NOFOLLOW : 0;
  const Descriptor file(OR_RETURN(checked(open(named.c_str(), O_PATH | O_CLOEXEC | following))));
  if (!lies_within(file, writable)) return fail(EACCES);
  struct stat status;
  OR_RETURN(succeeded(fstat(file.get(), &status)));

  const std::string path = path_through(file);
  const uint64_t value = call.arguments.at(request.first_value);
  switch (request.change) {
    case Change::kMode:
      if (!S_ISDIR(status.st_mode) && (value & (S_ISUID | S_ISGID)) != 0) return fail(EPERM);
      return succeeded(chmod(path.c_str(), value));
    case Change::kOwner:
      return succeeded(chown(path.c_str(), value, call.arguments.at(request.first_value + 1)));
    case Change::kTimes:
      return change_times(task, path, value);
    case Change::kLength:
      break;
  }
  const auto length = static_cast<off_t>(value);
  budget.follow(path);
  if (length > status.st_size && !budget.has_room_for(length - status.st_size)) return fail(ENOSPC);
  return succeeded(truncate(path.c_str(), length));
}

}  // namespace

std::optional<Result<>> change_file(pid_t task, const SystemCall& call,
                                    const std::vector<std::string>& writable, FileBudget& budget) {
  const std::optional<Request> request = request_of(call);
  if (!request) return std::nullopt;
  return carry_out(task, call, *request, writable, budget);
}

}  // namespace stockade::sandbox
