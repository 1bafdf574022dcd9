// Output: the bytes of a pickle on their way to a file or a bytes object, cut into frames.
#pragma once

#include "interp/modules/pickle/format.h"

namespace stockade::py::pickle {

class Output {
 public:
  // `write` is a file's method, or empty to keep everything.
  Output(Vm& vm, Value write) : vm_(vm), write_(write) {}

  // The opcode, then the low `size` bytes of its operand.
  void put(Op op, uint64_t operand = 0, size_t size = 0) {
    if (!is_framed_ && wants_frames_) [[unlikely]]
      open_frame();
    bytes_.reserve(vm_, bytes_.size() + kLongestHeader);
    uint8_t* end = bytes_.end();
    end[0] = static_cast<uint8_t>(op);
    __builtin_memcpy(end + 1, &operand, sizeof operand);
    bytes_.resize(vm_, bytes_.size() + 1 + size);
  }
  // More of the last opcode's operand.
  void put_bytes(ByteView bytes) { bytes_.append(vm_, bytes); }
  void put_line(std::string_view text);
  // The opcode, a length of `size` bytes and the data. Long data lies outside any frame, and goes
  // straight to the file, as `owner` if that is not empty.
  Status put_counted(Op op, size_t size, ByteView data, Value owner = {});

  void start_framing() { wants_frames_ = true; }
  // Called between objects.
  Status end_frame_if_full() {
    return is_framed_ && bytes_.size() - frame_start_ >= kFrameTarget + kLongestHeader ? flush()
                                                                                       : Status();
  }
  // Ends the frame, and empties the buffer into the file if there is one.
  Status flush();
  Bytes* contents() const { return Bytes::of(vm_, bytes_.view()); }

 private:
  static constexpr size_t kLongestHeader = 9;
  static constexpr size_t kFrameTarget = size_t{64} * 1024;

  void open_frame();
  void close_frame();

  Vm& vm_;
  Value write_;
  Vector<uint8_t> bytes_;
  size_t frame_start_ = 0;
  bool wants_frames_ = false;
  bool is_framed_ = false;
};

}  // namespace stockade::py::pickle
