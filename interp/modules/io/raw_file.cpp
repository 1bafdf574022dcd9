#include "interp/modules/io/raw_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "interp/modules/io/buffered.h"
#include "interp/modules/io/host_calls.h"
#include "interp/objects/attributes.h"

namespace stockade::py {
namespace {

struct AbandonedFiles {
  RawFile* first;
};

Status check_open(Vm& vm, RawFile& self) {
  if (self.is_open) return {};
  return raise(vm, exc::ValueError, "I/O operation on closed file");
}

Status check_able(Vm& vm, RawFile& self, bool is_able, const char* action) {
  TRY(check_open(vm, self));
  if (is_able) return {};
  return raise(vm, *TRY(unsupported_operation(vm)), "File not open for {}", action);
}

int64_t release(Vm& vm, RawFile& self) {
  bool was_open = self.is_open;
  self.is_open = false;
  return was_open && self.owns_descriptor ? vm.host->close(self.fd) : 0;
}

// Sets what the file can do, and gives the flags to open it with.
Result<int> apply_mode(Vm& vm, RawFile& self, Str& mode) {
  int kinds = 0;
  int pluses = 0;
  char32_t kind = 0;
  for (size_t i = 0; i < mode.length() && kinds < 2 && pluses < 2; ++i) {
    vm.poll_at(i);
    char32_t letter = mode.at(i);
    if (letter == 'r' || letter == 'w' || letter == 'x' || letter == 'a') {
      kind = letter;
      ++kinds;
    } else if (letter == '+') {
      ++pluses;
    } else if (letter != 'b') {
      return raise(vm, exc::ValueError, "invalid mode: {}", mode);
    }
  }
  if (kinds != 1 || pluses > 1) {
    return raise(vm, exc::ValueError,
                 "Must have exactly one of create/read/write/append mode and at most one plus");
  }
  self.readable = kind == 'r' || pluses != 0;
  self.writable = kind != 'r' || pluses != 0;
  self.appends = kind == 'a';
  self.creates = kind == 'x';
  return (pluses != 0 ? O_RDWR : (self.readable ? O_RDONLY : O_WRONLY)) |
         (kind != 'r' ? O_CREAT : 0) | (kind == 'w' ? O_TRUNC : 0) | (self.appends ? O_APPEND : 0) |
         (self.creates ? O_EXCL : 0);
}

Result<int64_t> open_through(Vm& vm, Value opener, Value file, int flags) {
  Value fd = TRY(call(vm, opener, {file, Value::small(flags | O_CLOEXEC)}));
  if (!fd.is_small() || fd.as_small() > INT32_MAX)
    return raise(vm, exc::TypeError, "expected integer from opener");
  if (fd.as_small() < 0) return raise(vm, exc::ValueError, "opener returned {}", fd.as_small());
  return fd.as_small();
}

// How much of a regular file is left; 0 for anything else.
size_t bytes_left(Vm& vm, int fd) {
  flush_written_files(vm);
  FileStatus status;
  if (vm.host->fstat(fd, status) < 0 || !S_ISREG(status.mode)) return 0;
  int64_t position = vm.host->seek(fd, 0, SEEK_CUR);
  return position >= 0 && status.size > position ? static_cast<size_t>(status.size - position) : 0;
}

Result<size_t> read_once(Vm& vm, int fd, Span<uint8_t> into) {
  return static_cast<size_t>(TRY(checked(vm, read_descriptor(vm, fd, into))));
}

// Stops short of `count` only at the end of the file.
Status read_exactly(Vm& vm, int fd, BytesCollector& all, size_t count) {
  while (count != 0) {
    size_t got = TRY(read_once(vm, fd, all.room(count).first(count)));
    all.advance(got);
    count = got != 0 ? count - got : 0;
  }
  return {};
}

Result<size_t> raw_file_readinto(Vm& vm, RawFile& self, WritableBytes into) {
  TRY(check_able(vm, self, self.readable, "reading"));
  return read_once(vm, self.fd, into.bytes);
}

Result<Bytes*> raw_file_readall(Vm& vm, RawFile& self) {
  BytesCollector all(vm);
  TRY(read_to_end(vm, self, all));
  return all.finish();
}

Result<Bytes*> raw_file_read(Vm& vm, RawFile& self, ReadLimit limit) {
  TRY(check_able(vm, self, self.readable, "reading"));
  return limit.is_set() ? read_available(vm, self.fd, limit.most) : raw_file_readall(vm, self);
}

Result<size_t> raw_file_write(Vm& vm, RawFile& self, Buffer data) {
  TRY(check_able(vm, self, self.writable, "writing"));
  return write_all(vm, self.fd, data.bytes);
}

Result<int64_t> raw_file_seek(Vm& vm, RawFile& self, int64_t offset, Optional<int> whence) {
  TRY(check_open(vm, self));
  if (whence.value == SEEK_END) flush_written_files(vm);
  return checked(vm, vm.host->seek(self.fd, offset, whence.value));
}

Result<int64_t> raw_file_tell(Vm& vm, RawFile& self) {
  return raw_file_seek(vm, self, 0, {SEEK_CUR, true});
}

Result<int64_t> raw_file_truncate(Vm& vm, RawFile& self, OrNone<int64_t> given) {
  TRY(check_able(vm, self, self.writable, "writing"));
  int64_t size = given.given ? given.value : TRY(raw_file_tell(vm, self));
  TRY(checked(vm, vm.host->truncate(self.fd, size)));
  return size;
}

template <auto kField>
Result<Value> field_if_open(Vm& vm, RawFile& self) {
  TRY(check_open(vm, self));
  return to_result(vm, self.*kField);
}

Result<bool> raw_file_seekable(Vm& vm, RawFile& self) {
  TRY(check_open(vm, self));
  return vm.host->seek(self.fd, 0, SEEK_CUR) >= 0;
}

Result<bool> raw_file_isatty(Vm& vm, RawFile& self) {
  TRY(check_open(vm, self));
  return vm.host->isatty(self.fd);
}

bool raw_file_closed(Vm&, RawFile& self) { return !self.is_open; }

Str* raw_file_mode(Vm&, RawFile& self) {
  if (self.creates) return self.readable ? "xb+"_s : "xb"_s;
  if (self.appends) return self.readable ? "ab+"_s : "ab"_s;
  if (self.readable) return self.writable ? "rb+"_s : "rb"_s;
  return "wb"_s;
}

Result<Value> raw_file_name(Vm& vm, RawFile& self) {
  if (self.name) return self.name;
  return raise_no_attribute(vm, self, "name"_s);
}

Result<Str*> raw_file_repr(Vm& vm, RawFile& self) {
  if (!self.is_open) return "<_io.FileIO [closed]>"_s;
  Str* name = TRY(describe_attribute(vm, self, "name"_s));
  return message(vm, "<_io.FileIO{} mode='{}' closefd={}>",
                 name->length() != 0 ? name : message(vm, " fd={}", self.fd),
                 raw_file_mode(vm, self), self.owns_descriptor ? "True" : "False");
}

Status raw_file_finalize(Vm& vm, RawFile& self) {
  if (!is_exact<RawFile>(self)) return stream_finalize(vm, self);
  if (!self.is_open || self.next_abandoned != nullptr) return {};
  auto& abandoned = vm.state<AbandonedFiles>();
  self.next_abandoned =
      abandoned.first != nullptr ? abandoned.first : &self;  // the last, to itself
  abandoned.first = &self;
  return {};
}

constexpr Member kMembers[] = {
    constructor<blank_stream<RawFile>>(),
    method<raw_file_init>("__init__", "file, mode, closefd, opener"),
    method<raw_file_read>("read"),
    method<raw_file_readall>("readall"),
    method<raw_file_readinto>("readinto"),
    method<raw_file_write>("write"),
    method<raw_file_seek>("seek"),
    method<raw_file_tell>("tell"),
    method<raw_file_truncate>("truncate"),
    method<raw_file_close>("close"),
    method<raw_file_seekable>("seekable"),
    method<field_if_open<&RawFile::readable>>("readable"),
    method<field_if_open<&RawFile::writable>>("writable"),
    method<field_if_open<&RawFile::fd>>("fileno"),
    method<raw_file_isatty>("isatty"),
    method<raw_file_repr>("__repr__"),
    method<raw_file_finalize>("__del__"),
    method<refuse_pickling>("__getstate__"),
    property<raw_file_closed>("closed"),
    property<raw_file_mode>("mode"),
    property<raw_file_name, binding::write_field<&RawFile::name>>("name"),
    field<&RawFile::owns_descriptor>("closefd"),
};

}  // namespace

Type RawFile::klass{{
    .name = "_io.FileIO",
    .layout = layout_of<RawFile>(),
    .base = &Stream::raw_klass,
    .flags = kSubclassable,
    .members = kMembers,
    .doc = "A file, with no buffer.",
}};

RawFile* RawFile::standard(Vm& vm, int fd, Str* name) {
  auto* file = make<RawFile>(vm);
  file->fd = fd;
  file->is_open = file->is_standard = true;
  file->readable = fd == 0;
  file->writable = fd != 0;
  file->name = name;
  return file;
}

Status raw_file_init(Vm& vm, RawFile& self, Value file, Optional<Str*> mode, Optional<bool> closes,
                     OrNone<Value> opener) {
  release(vm, self);
  int flags = TRY(apply_mode(vm, self, *mode.value_or("r"_s)));
  bool is_descriptor = has_index(file);
  int64_t fd = 0;
  if (is_descriptor) {
    fd = TRY(to_index(vm, file, nullptr));
    if (fd < 0) return raise(vm, exc::ValueError, "negative file descriptor");
    if (fd > INT32_MAX) TRY(file_system_path(vm, file));
  } else {
    FilePath path = TRY(FilePath::of(vm, file));
    if (!closes.value_or(true))
      return raise(vm, exc::ValueError, "Cannot use closefd=False with file name");
    fd = TRY(opener.given ? open_through(vm, opener.value, file, flags)
                          : open_descriptor(vm, path, flags, 0666));
  }

  self.fd = static_cast<int>(fd);
  FileStatus status;
  if (int64_t result = vm.host->fstat(self.fd, status);
      result == -EBADF || result == Host::kOutsideJail)
    return raise_os_error(vm, static_cast<int>(-result));
  if (S_ISDIR(status.mode)) {
    if (!is_descriptor) vm.host->close(self.fd);
    return raise_os_error(vm, EISDIR, file);
  }
  self.is_open = true;
  self.is_closed = false;
  self.owns_descriptor = closes.value_or(true);
  self.name = file;
  if (self.appends) vm.host->seek(self.fd, 0, SEEK_END);
  return {};
}

Status raw_file_close(Vm& vm, RawFile& self) {
  bool may_flush = !self.is_closed && !is_exact<RawFile>(self);
  Result<Value> flushed = may_flush ? call_method(vm, self, "flush"_s) : kNone;
  self.is_closed = true;
  int64_t result = release(vm, self);
  TRY(flushed);
  TRY(checked(vm, result));
  return {};
}

Status read_to_end(Vm& vm, RawFile& self, BytesCollector& all) {
  TRY(check_able(vm, self, self.readable, "reading"));
  TRY(read_exactly(vm, self.fd, all, bytes_left(vm, self.fd)));
  // Usually nothing is left, so look before growing.
  uint8_t probe[256];
  size_t got = TRY(read_once(vm, self.fd, probe));
  all.add({probe, got});
  while (got != 0) {
    got = TRY(read_once(vm, self.fd, all.room(kDefaultBufferSize)));
    all.advance(got);
  }
  return {};
}

Result<Bytes*> read_available(Vm& vm, int fd, size_t most) {
  BytesCollector all(vm);
  if (size_t left = most > Host::kPreferredTransfer ? bytes_left(vm, fd) : 0) {
    TRY(read_exactly(vm, fd, all, smaller(most, left)));
  } else {
    all.advance(TRY(read_once(vm, fd, all.room(smaller(most, Host::kPreferredTransfer)))));
  }
  return all.finish();
}

Result<size_t> write_all(Vm& vm, int fd, ByteView bytes) {
  for (ByteView rest = bytes; !rest.empty();) {
    int64_t written = write_descriptor(vm, fd, rest);
    if (written < 0 && rest.size() < bytes.size()) return bytes.size() - rest.size();
    rest = rest.from(static_cast<size_t>(TRY(checked(vm, written))));
  }
  return bytes.size();
}

void close_abandoned_files(Vm& vm) {
  auto* abandoned = vm.existing_state<AbandonedFiles>();
  while (RawFile* file = abandoned != nullptr ? abandoned->first : nullptr) {
    abandoned->first = file->next_abandoned != file ? file->next_abandoned : nullptr;
    file->next_abandoned = nullptr;
    release(vm, *file);
  }
}

}  // namespace stockade::py
