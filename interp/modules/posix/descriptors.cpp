// The functions of `posix` that act on a descriptor.
#include <fcntl.h>
#include <unistd.h>

#include "interp/modules/io/buffered.h"
#include "interp/modules/posix/arguments.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

Result<int64_t> posix_open(Vm& vm, FilePath path, int flags, Optional<int> mode, NoDirectory) {
  return open_descriptor(vm, path, flags, static_cast<uint32_t>(mode.value_or(0777)));
}

Status posix_close(Vm& vm, int fd) {
  flush_written_files(vm);
  if (fd <= STDERR_FILENO) flush_standard_streams(vm);
  TRY(checked(vm, vm.host->close(fd)));
  return {};
}

Result<Bytes*> posix_read(Vm& vm, int fd, int64_t count) {
  if (count < 0) return raise_os_error(vm, EINVAL);
  return read_available(vm, fd, static_cast<size_t>(count));
}

Result<size_t> posix_write(Vm& vm, int fd, Buffer data) {
  flush_written_files(vm);
  return write_all(vm, fd, data.bytes);
}

Result<int64_t> posix_lseek(Vm& vm, int fd, int64_t offset, int whence) {
  flush_written_files(vm);
  return checked(vm, vm.host->seek(fd, offset, whence));
}

Status posix_ftruncate(Vm& vm, int fd, int64_t size) {
  flush_written_files(vm);
  TRY(checked(vm, vm.host->truncate(fd, size)));
  return {};
}

Status posix_truncate(Vm& vm, FilePath path, int64_t size) {
  auto fd = static_cast<int>(TRY(open_descriptor(vm, path, O_WRONLY, 0)));
  int64_t result = vm.host->truncate(fd, size);
  vm.host->close(fd);
  TRY(checked(vm, result, path.name));
  return {};
}

Result<int64_t> posix_dup(Vm& vm, int fd) { return checked(vm, vm.host->dup(fd, -1)); }

Result<int64_t> posix_dup2(Vm& vm, int fd, int target, Optional<bool>) {
  flush_written_files(vm);
  return checked(vm, target < 0 ? -EBADF : vm.host->dup(fd, target));
}

bool posix_isatty(Vm& vm, int fd) { return vm.host->isatty(fd); }

// What the Host has taken is as lasting as it will be.
Status posix_fsync(Vm& vm, Value file) {
  Value fd = is_int(file) ? file : TRY(call_method(vm, file, "fileno"_s));
  TRY(stat_of_descriptor(vm, fd.is_small() ? static_cast<int>(fd.as_small()) : -1));
  return {};
}

// There is no child to inherit a descriptor, and every descriptor waits.
template <bool kAnswer>
Result<bool> answer_if_open(Vm& vm, int fd) {
  TRY(stat_of_descriptor(vm, fd));
  return kAnswer;
}

Status posix_set_inheritable(Vm& vm, int fd, bool) {
  TRY(stat_of_descriptor(vm, fd));
  return {};
}

Result<Value> posix_device_encoding(Vm& vm, int fd) {
  return vm.host->isatty(fd) ? "utf-8"_s : kNone;
}

Status initialize(Vm& vm, Module& module) {
#define ADD(name) module.add(vm, #name, Value::small(name))
  ADD(F_OK), ADD(R_OK), ADD(W_OK), ADD(X_OK);
  ADD(O_RDONLY), ADD(O_WRONLY), ADD(O_RDWR), ADD(O_ACCMODE), ADD(O_CREAT), ADD(O_EXCL),
      ADD(O_TRUNC);
  ADD(O_APPEND), ADD(O_DIRECTORY), ADD(O_NOFOLLOW), ADD(O_CLOEXEC), ADD(O_NONBLOCK), ADD(O_NOCTTY),
      ADD(O_SYNC);
#undef ADD
  return {};
}

constexpr Member kFunctions[] = {
    function<posix_open>("open", "path, flags, mode, *, dir_fd"),
    function<posix_close>("close", "fd"),
    function<posix_read>("read"),
    function<posix_write>("write"),
    function<posix_lseek>("lseek"),
    function<posix_ftruncate>("ftruncate"),
    function<posix_truncate>("truncate", "path, length"),
    function<posix_dup>("dup"),
    function<posix_dup2>("dup2", "fd, fd2, inheritable"),
    function<posix_isatty>("isatty"),
    function<posix_fsync>("fsync", "fd"),
    function<posix_fsync>("fdatasync", "fd"),
    function<answer_if_open<false>>("get_inheritable"),
    function<answer_if_open<true>>("get_blocking"),
    function<posix_set_inheritable>("set_inheritable"),
    function<posix_device_encoding>("device_encoding", "fd"),
};

const NativeModule kPart{"posix", kFunctions, initialize};

}  // namespace
}  // namespace stockade::py
