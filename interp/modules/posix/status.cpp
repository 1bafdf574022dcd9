// stat() and its result.
#include "interp/modules/io/buffered.h"
#include "interp/modules/posix/arguments.h"
#include "interp/objects/containers/struct_sequence.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

constexpr int kOwner = 1000;
constexpr int64_t kSecond = 1'000'000'000;
constexpr size_t kFirstWholeTime = 7;

constexpr const char* kFields[] = {
    "st_mode",     "st_ino",      "st_dev",     "st_nlink",  "st_uid",   "st_gid",   "st_size",
    nullptr,       nullptr,       nullptr,      "st_atime",  "st_mtime", "st_ctime", "st_atime_ns",
    "st_mtime_ns", "st_ctime_ns", "st_blksize", "st_blocks", "st_rdev"};

void fill_times(Span<Value> fields) {
  for (size_t i = kFirstWholeTime; i < kFirstWholeTime + 3; ++i) {
    if (fields[i + 3].is_none()) fields[i + 3] = fields[i];
  }
}

StructSequenceType stat_result{
    {.name = "os.stat_result", .fields = kFields, .hidden = 9, .fill_defaults = fill_times}};

Value describe(Vm& vm, const FileStatus& status) {
  auto number = [&](auto value) { return make_wide_int(vm, value); };
  auto whole = [&](int64_t ns) { return number(ns / kSecond - (ns % kSecond < 0 ? 1 : 0)); };
  auto exact = [&](int64_t ns) {
    int64_t seconds = ns / kSecond;
    return make_float(vm, static_cast<double>(seconds) + static_cast<double>(ns % kSecond) * 1e-9);
  };
  int64_t accessed = status.accessed_ns;
  int64_t modified = status.modified_ns;
  int64_t changed = status.changed_ns;
  return stat_result.make(
      vm, {number(status.mode), number(status.inode), number(status.device), number(status.links),
           number(kOwner), number(kOwner), number(status.size), whole(accessed), whole(modified),
           whole(changed), exact(accessed), exact(modified), exact(changed), number(accessed),
           number(modified), number(changed), number(Host::kPreferredTransfer),
           number(status.size / 512 + (status.size % 512 != 0 ? 1 : 0)), number(0)});
}

Result<Value> posix_stat(Vm& vm, Value path, NoDirectory, Optional<bool> follows_link) {
  if (has_index(path)) {
    int64_t fd = TRY(to_index(vm, path, nullptr));
    return stat_of_descriptor(vm, fd >= 0 && fd <= INT32_MAX ? static_cast<int>(fd) : -1);
  }
  if (!is<Str>(path) && !is<Bytes>(path) && !type_of(path).lookup(vm, "__fspath__"_s))
    return raise(vm, exc::TypeError,
                 "stat: path should be string, bytes, os.PathLike or integer, not {}",
                 type_of(path));
  return stat_of_path(vm, TRY(FilePath::of(vm, path)), follows_link.value_or(true));
}

Result<Value> posix_lstat(Vm& vm, FilePath path, NoDirectory) {
  return stat_of_path(vm, path, false);
}

int owner(Vm&) { return kOwner; }

Status initialize(Vm& vm, Module& module) {
  module.add(vm, stat_result);
  return {};
}

constexpr Member kFunctions[] = {
    function<posix_stat>("stat", "path, *, dir_fd, follow_symlinks"),
    function<posix_lstat>("lstat", "path, *, dir_fd"),
    function<stat_of_descriptor>("fstat", "fd"),
    function<owner>("getuid"),
    function<owner>("geteuid"),
    function<owner>("getgid"),
    function<owner>("getegid"),
};

const NativeModule kPart{"posix", kFunctions, initialize};

}  // namespace

Result<Value> stat_of_path(Vm& vm, FilePath path, bool follows_link) {
  flush_written_files(vm);
  FileStatus status;
  TRY(checked(vm, until_done(vm, [&] { return vm.host->stat(path.bytes, follows_link, status); }),
              path.name));
  return describe(vm, status);
}

Result<Value> stat_of_descriptor(Vm& vm, int fd) {
  flush_written_files(vm);
  FileStatus status;
  TRY(checked(vm, until_done(vm, [&] { return vm.host->fstat(fd, status); })));
  return describe(vm, status);
}

}  // namespace stockade::py
