// Calling the Host on a program's behalf: paths, waiting and errors.
#pragma once

#include "interp/host/host.h"
#include "interp/objects/native.h"

namespace stockade::py {

// Repeats `operation`, which gives a Host result, until it is not interrupted. Polls.
template <class Operation>
int64_t until_done(Vm& vm, Operation operation) {
  for (;;) {
    vm.poll();
    if (int64_t result = operation(); result != -EINTR) return result;
  }
}

// A Host result, or its OSError.
inline Result<int64_t> checked(Vm& vm, int64_t result, Value filename = {}, Value filename2 = {}) {
  if (result >= 0) return result;
  return raise_os_error(vm, static_cast<int>(-result), filename, filename2);
}

// os.fspath(): a str or bytes.
Result<Value> file_system_path(Vm& vm, Value path);
// File names are UTF-8, with surrogates for other bytes.
Result<Str*> decode_file_name(Vm& vm, std::string_view name);

struct FilePath {
  Value name;  // a str or bytes
  std::string_view bytes;

  static Result<FilePath> of(Vm& vm, Value path);
};

// vm.state<CreationMask>(): os.umask().
struct CreationMask {
  uint32_t changed_bits;  // from the usual mask, which all zeros stands for

  static constexpr uint32_t kUsual = 022;
  uint32_t get() const { return kUsual ^ changed_bits; }
  void set(uint32_t mask) { changed_bits = kUsual ^ (mask & 0777); }
};

// Host::open, after making every earlier write visible. Short of descriptors, it closes the files
// that the program has dropped.
Result<int64_t> open_descriptor(Vm& vm, FilePath path, int flags, uint32_t mode);
// One Host call each, of a size that returns promptly. They give -errno as the Host does.
int64_t read_descriptor(Vm& vm, int fd, Span<uint8_t> into);
int64_t write_descriptor(Vm& vm, int fd, ByteView bytes);

}  // namespace stockade::py
