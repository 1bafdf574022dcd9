// Asks the kernel and looks in folders.
#include "sandbox/native/prerequisites.h"

#include <linux/landlock.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <filesystem>

#include "sandbox/vfs/descriptor.h"

namespace stockade::sandbox {
namespace {

// Lets tests run as on an older kernel. It can only lower the version, and 0 is no Landlock.
constexpr char kVersionCapVariable[] = "STOCKADE_TEST_LANDLOCK_VERSION";

std::string why_no_landlock(int error) {
  if (error == ENOSYS) {
    return "Landlock is missing: it needs Linux 5.13 or later with CONFIG_SECURITY_LANDLOCK, and a "
           "container that lets its system calls through";
  }
  if (error == EOPNOTSUPP) return "Landlock is turned off: add it to the kernel's lsm= option";
  return "Landlock is blocked, perhaps by a container's seccomp profile: " +
         std::generic_category().message(error);
}

// Zero, or the errno that exec would give.
int obstacle_to_running(const std::string& path) {
  struct stat status;
  if (stat(path.c_str(), &status) != 0 || access(path.c_str(), X_OK) != 0) return errno;
  return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

}  // namespace

int landlock_version() {
  auto version = static_cast<int>(
      syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION));
  const int error = version < 0 ? errno : ENOSYS;
  if (const char* cap = std::getenv(kVersionCapVariable)) version = std::min(version, *cap - '0');
  if (version < 1) throw std::runtime_error("cannot confine a program: " + why_no_landlock(error));
  return version;
}

std::string find_malloc_library(const std::string& program_folder) {
  const std::string name = "libstockade-malloc.so";
  for (const char* place : {"/", "/../lib/"}) {
    std::error_code missing;
    const auto path = std::filesystem::canonical((program_folder + place).append(name), missing);
    if (!missing) return path;
  }
  throw std::runtime_error("cannot find " + name + " in '" + program_folder + "' or its ../lib");
}

std::string find_program(const std::string& name, std::string_view search_path) {
  const std::string what = "cannot run '" + name + "'";
  if (name.contains('/')) {
    const int error = obstacle_to_running(name);
    if (error != 0) throw std::system_error(error, std::generic_category(), what);
    return std::filesystem::absolute(name);
  }
  for (size_t start = 0; start <= search_path.size();) {
    const size_t end = std::min(search_path.find(':', start), search_path.size());
    const auto path = std::filesystem::path(search_path.substr(start, end - start)) / name;
    if (obstacle_to_running(path) == 0) return std::filesystem::absolute(path);
    start = end + 1;
  }
  throw std::runtime_error(what + ": it is not in PATH");
}

}  // namespace stockade::sandbox
