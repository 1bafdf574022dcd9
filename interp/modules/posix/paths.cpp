// The functions of `posix` that act on a path.
#include <ctime>

#include "interp/modules/io/buffered.h"
#include "interp/modules/posix/arguments.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

constexpr int64_t kSecond = 1'000'000'000;

template <class Operation>
Status perform(Vm& vm, Operation operation, Value name, Value second_name = {}) {
  flush_written_files(vm);
  TRY(checked(vm, until_done(vm, operation), name, second_name));
  return {};
}

bool posix_access(Vm& vm, FilePath path, int mode, NoDirectory, Optional<bool>, Optional<bool>) {
  return until_done(vm, [&] { return vm.host->access(path.bytes, mode); }) >= 0;
}

Status posix_mkdir(Vm& vm, FilePath path, Optional<int> given, NoDirectory) {
  uint32_t mode = static_cast<uint32_t>(given.value_or(0777)) & ~vm.state<CreationMask>().get();
  return perform(vm, [&] { return vm.host->mkdir(path.bytes, mode); }, path.name);
}

Status posix_rmdir(Vm& vm, FilePath path, NoDirectory) {
  return perform(vm, [&] { return vm.host->rmdir(path.bytes); }, path.name);
}

Status posix_unlink(Vm& vm, FilePath path, NoDirectory) {
  close_abandoned_files(vm);  // so that its space is freed
  return perform(vm, [&] { return vm.host->unlink(path.bytes); }, path.name);
}

Status posix_chdir(Vm& vm, FilePath path) {
  return perform(vm, [&] { return vm.host->chdir(path.bytes); }, path.name);
}

Status posix_rename(Vm& vm, FilePath from, FilePath to, NoDirectory, NoDirectory) {
  return perform(vm, [&] { return vm.host->rename(from.bytes, to.bytes); }, from.name, to.name);
}

Status posix_symlink(Vm& vm, FilePath target, FilePath link, Optional<bool>, NoDirectory) {
  return perform(
      vm, [&] { return vm.host->symlink(target.bytes, link.bytes); }, target.name, link.name);
}

Status check_follows(Vm& vm, Optional<bool> follows_link, const char* function) {
  if (follows_link.value_or(true)) return {};
  return raise(vm, exc::NotImplementedError, "{}: follow_symlinks unavailable on this platform",
               function);
}

Status posix_chmod(Vm& vm, FilePath path, int mode, NoDirectory, Optional<bool> follows_link) {
  TRY(check_follows(vm, follows_link, "chmod"));
  return perform(
      vm, [&] { return vm.host->chmod(path.bytes, static_cast<uint32_t>(mode)); }, path.name);
}

Result<int64_t> nanoseconds_in(Vm& vm, Value time, bool is_seconds) {
  if (!is_seconds) return to_index(vm, time, &exc::OverflowError);
  double seconds = TRY(to_double(vm, time));
  if (!(seconds > -9e9 && seconds < 9e9))
    return raise(vm, exc::OverflowError, "timestamp out of range for platform time_t");
  double whole = __builtin_floor(seconds);
  return static_cast<int64_t>(whole) * kSecond + static_cast<int64_t>((seconds - whole) * 1e9);
}

Status posix_utime(Vm& vm, FilePath path, OrNone<Value> seconds, Optional<Value> nanoseconds,
                   NoDirectory, Optional<bool> follows_link) {
  TRY(check_follows(vm, follows_link, "utime"));
  if (seconds.given && nanoseconds.given)
    return raise(vm, exc::ValueError, "utime: you may specify either 'times' or 'ns' but not both");
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  int64_t accessed = now.tv_sec * kSecond + now.tv_nsec;
  int64_t modified = accessed;
  if (Value given = seconds.value_or(nanoseconds.value)) {
    auto* pair = try_as<Tuple>(given);
    if (pair == nullptr || pair->size() != 2) {
      return raise(vm, exc::TypeError,
                   seconds.given ? "utime: 'times' must be either a tuple of two ints or None"
                                 : "utime: 'ns' must be a tuple of two ints");
    }
    accessed = TRY(nanoseconds_in(vm, pair->at(0), seconds.given));
    modified = TRY(nanoseconds_in(vm, pair->at(1), seconds.given));
  }
  return perform(vm, [&] { return vm.host->utime(path.bytes, accessed, modified); }, path.name);
}

// `operation` fills a buffer with a path. `name` is for errors, and may be empty.
template <class Operation>
Result<Value> fetch_path(Vm& vm, Operation operation, Value like, Value name = {}) {
  char text[Host::kLongestPath];
  Span<uint8_t> room(reinterpret_cast<uint8_t*>(text), sizeof text);
  int64_t size = TRY(checked(vm, until_done(vm, [&] { return operation(room); }), name));
  return name_like(vm, like, {text, room.first(static_cast<size_t>(size)).size()});
}

Result<Value> posix_readlink(Vm& vm, FilePath path, NoDirectory) {
  return fetch_path(
      vm, [&](Span<uint8_t> room) { return vm.host->readlink(path.bytes, room); }, path.name,
      path.name);
}

template <bool kAsBytes>
Result<Value> posix_getcwd(Vm& vm) {
  return fetch_path(
      vm, [&](Span<uint8_t> room) { return vm.host->getcwd(room); },
      kAsBytes ? Bytes::blank(vm, 0) : kNone);
}

uint32_t posix_umask(Vm& vm, int mask) {
  uint32_t previous = vm.state<CreationMask>().get();
  vm.state<CreationMask>().set(static_cast<uint32_t>(mask));
  return previous;
}

constexpr Member kFunctions[] = {
    function<posix_access>("access", "path, mode, *, dir_fd, effective_ids, follow_symlinks"),
    function<posix_mkdir>("mkdir", "path, mode, *, dir_fd"),
    function<posix_rmdir>("rmdir", "path, *, dir_fd"),
    function<posix_unlink>("unlink", "path, *, dir_fd"),
    function<posix_unlink>("remove", "path, *, dir_fd"),
    function<posix_chdir>("chdir", "path"),
    function<posix_rename>("rename", "src, dst, *, src_dir_fd, dst_dir_fd"),
    function<posix_rename>("replace", "src, dst, *, src_dir_fd, dst_dir_fd"),
    function<posix_symlink>("symlink", "src, dst, target_is_directory, *, dir_fd"),
    function<posix_chmod>("chmod", "path, mode, *, dir_fd, follow_symlinks"),
    function<posix_utime>("utime", "path, times, *, ns, dir_fd, follow_symlinks"),
    function<posix_readlink>("readlink", "path, *, dir_fd"),
    function<posix_getcwd<false>>("getcwd"),
    function<posix_getcwd<true>>("getcwdb"),
    function<posix_umask>("umask"),
    function<file_system_path>("fspath", "path"),
};

const NativeModule kPart{"posix", kFunctions};

}  // namespace
}  // namespace stockade::py
