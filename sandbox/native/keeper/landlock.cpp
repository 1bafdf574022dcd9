// The constants that are newer than Linux 5.15's headers are spelled out here.
#include "sandbox/native/keeper/landlock.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <linux/landlock.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <filesystem>

namespace stockade::sandbox {
namespace {

constexpr uint64_t kFirstRights = (1 << 13) - 1;
constexpr uint64_t kMoveBetweenFolders = 1 << 13;  // version 2; before it, always refused
constexpr uint64_t kTruncate = 1 << 14;            // version 3
constexpr uint64_t kBindAndConnect = 0b11;         // version 4
constexpr uint64_t kSocketsAndSignals = 0b11;      // version 6

constexpr uint64_t kRead =
    LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
constexpr uint64_t kWrite = ~(LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK);
constexpr uint64_t kRightsOfAFile = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE |
                                    LANDLOCK_ACCESS_FS_WRITE_FILE | kTruncate;

// /proc/self is resolved now, so it serves the first process only.
constexpr const char* kSystemPaths[] = {"/usr",
                                        "/bin",
                                        "/sbin",
                                        "/lib",
                                        "/lib32",
                                        "/lib64",
                                        "/etc/ssl/certs",
                                        "/etc/ssl/openssl.cnf",
                                        "/dev/zero",
                                        "/dev/random",
                                        "/dev/urandom",
                                        "/proc/self",
                                        "/proc/cpuinfo",
                                        "/proc/meminfo",
                                        "/proc/stat",
                                        "/proc/filesystems",
                                        "/proc/sys/vm",
                                        "/sys/devices/system/cpu",
                                        "/sys/kernel/mm/transparent_hugepage"};

// Not all of /etc, whose secrets belong to root: a program that root starts could read them.
constexpr const char* kPublicSettings[] = {
    "ld.so.*",      "passwd",     "group",          "nsswitch.conf", "localtime", "timezone",
    "locale.alias", "os-release", "debian_version", "mime.types",    "magic",     "terminfo",
    "fonts",        "gitconfig",  "gitattributes",  "python3*",      "perl",      "java-*",
    "mono",         "R",          "matplotlibrc"};

struct RulesetAttributes {
  uint64_t file_rights;
  uint64_t network_rights;
  uint64_t scopes;
};

}  // namespace

Ruleset::Ruleset(int version)
    : known_rights_(kFirstRights | (version >= 2 ? kMoveBetweenFolders : 0) |
                    (version >= 3 ? kTruncate : 0)) {
  const RulesetAttributes attributes{.file_rights = known_rights_,
                                     .network_rights = version >= 4 ? kBindAndConnect : 0,
                                     .scopes = version >= 6 ? kSocketsAndSignals : 0};
  rules_ = Descriptor(static_cast<int>(
      or_throw(syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0),
               "cannot make a Landlock ruleset")));
  allow_system_files();
}

void Ruleset::allow_system_files() {
  for (const char* path : kSystemPaths) allow(path, kRead);
  std::error_code unlisted;
  for (const auto& entry : std::filesystem::directory_iterator("/etc", unlisted)) {
    const std::string name = entry.path().filename();
    for (const char* pattern : kPublicSettings) {
      if (fnmatch(pattern, name.c_str(), 0) == 0) allow(entry.path(), kRead);
    }
  }
  allow("/dev/null", kWrite);
  struct stat input;
  if (fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode)) {
    allow("/proc/self/fd/0", LANDLOCK_ACCESS_FS_READ_FILE);  // for those who open /dev/stdin
  }
}

void Ruleset::allow_reading(const std::string& path) {
  or_throw(allow(path, kRead) ? 0 : -1, "cannot allow reading '" + path + "'");
}

void Ruleset::allow_writing(const std::string& path) {
  or_throw(allow(path, kWrite) ? 0 : -1, "cannot allow writing '" + path + "'");
}

bool Ruleset::allow(const std::string& path, uint64_t rights) {
  const Descriptor file(open(path.c_str(), O_PATH | O_CLOEXEC));
  struct stat status;
  if (!file || fstat(file.get(), &status) != 0) return false;
  if (!S_ISDIR(status.st_mode)) rights &= kRightsOfAFile;
  const landlock_path_beneath_attr rule{.allowed_access = rights & known_rights_,
                                        .parent_fd = file.get()};
  return syscall(SYS_landlock_add_rule, rules_.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
}

void Ruleset::enforce() const {
  or_throw(syscall(SYS_landlock_restrict_self, rules_.get(), 0), "cannot enforce Landlock's rules");
}

}  // namespace stockade::sandbox
