#include "interp/modules/io/host_calls.h"

#include "interp/modules/io/buffered.h"
#include "interp/objects/lifetime.h"
#include "interp/objects/text/chars.h"
#include "interp/objects/text/codecs/codecs.h"

namespace stockade::py {
namespace {

template <class T>
Span<T> one_transfer(Span<T> bytes) {
  constexpr size_t kLargest = 512 << 10;
  return bytes.size() > kLargest ? bytes.first(kLargest) : bytes;
}

}  // namespace

Result<Value> file_system_path(Vm& vm, Value path) {
  if (is<Str>(path) || is<Bytes>(path)) return path;
  Value given = TRY(call_special(vm, "__fspath__"_s, {path}));
  if (!given)
    return raise(vm, exc::TypeError, "expected str, bytes or os.PathLike object, not {}",
                 type_of(path).name);
  if (is<Str>(given) || is<Bytes>(given)) return given;
  return raise(vm, exc::TypeError, "expected {}.__fspath__() to return str or bytes, not {}",
               type_of(path).name, type_of(given).name);
}

Result<Str*> decode_file_name(Vm& vm, std::string_view name) {
  return decode(vm, bytes_in(name), nullptr, "surrogateescape"_s);
}

Result<FilePath> FilePath::of(Vm& vm, Value path) {
  Value name = TRY(file_system_path(vm, path));
  Bytes* bytes = is<Bytes>(name) ? as<Bytes>(name)
                                 : TRY(encode(vm, *as<Str>(name), nullptr, "surrogateescape"_s));
  if (bytes->size() > Host::kLongestPath) return raise_os_error(vm, ENAMETOOLONG, name);
  if (bytes->text().contains('\0')) return raise(vm, exc::ValueError, "embedded null byte");
  return FilePath{name, bytes->text()};
}

Result<int64_t> open_descriptor(Vm& vm, FilePath path, int flags, uint32_t mode) {
  auto attempt = [&] {
    flush_written_files(vm);
    close_abandoned_files(vm);
    return vm.host->open(path.bytes, flags, mode & ~vm.state<CreationMask>().get());
  };
  int64_t fd = until_done(vm, attempt);
  if (fd == -EMFILE || fd == -ENFILE) {
    vm.heap.collect();
    run_pending_finalizers(vm);
    fd = until_done(vm, attempt);
  }
  return checked(vm, fd, path.name);
}

int64_t read_descriptor(Vm& vm, int fd, Span<uint8_t> into) {
  flush_written_files(vm);
  if (fd == 0) flush_standard_streams(vm);
  return until_done(vm, [&] { return vm.host->read(fd, one_transfer(into)); });
}

int64_t write_descriptor(Vm& vm, int fd, ByteView bytes) {
  return until_done(vm, [&] { return vm.host->write(fd, one_transfer(bytes)); });
}

}  // namespace stockade::py
