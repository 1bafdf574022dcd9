// Input: the bytes of a pickle, from memory or from a file, which is left just after the pickle.
#pragma once

#include "interp/modules/pickle/format.h"

namespace stockade::py::pickle {

struct FileMethods {
  Value read;
  Value readline;
  Value peek;  // may be empty
};

class Input {
 public:
  Input(Vm& vm, ByteView bytes) : vm_(vm), rest_(bytes) {}
  Input(Vm& vm, FileMethods file) : vm_(vm), file_(file) {}

  // Whether the next `size` bytes could be brought into memory.
  Result<bool> has(size_t size) { return size <= rest_.size() ? true : fetch(size); }
  Status require(size_t size) { return TRY(has(size)) ? Status() : truncated(); }
  Result<ByteView> take(size_t size) {
    TRY(require(size));
    return take_present(size);
  }
  // Unsigned, and little-endian.
  template <size_t kSize>
  Result<uint64_t> take_number() {
    uint64_t number = 0;
    __builtin_memcpy(&number, TRY(take(kSize)).data(), kSize);
    return number;
  }
  // Without its newline.
  Result<ByteView> take_line();
  // Moves the file past what has been taken.
  Status catch_up();

  [[gnu::cold]] Raised truncated();

 private:
  ByteView take_present(size_t size) { return std::exchange(rest_, rest_.from(size)).first(size); }
  Result<bool> fetch(size_t size);
  Status fill(Value method, Values arguments);

  Vm& vm_;
  FileMethods file_{};
  ByteView rest_;
  size_t peeked_ = 0;  // how many bytes, up to the end of `rest_`, the file has yet to pass
};

}  // namespace stockade::py::pickle
