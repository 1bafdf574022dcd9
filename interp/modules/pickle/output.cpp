#include "interp/modules/pickle/output.h"

#include "interp/objects/text/chars.h"

namespace stockade::py::pickle {

void Output::put_line(std::string_view text) {
  put_bytes(bytes_in(text));
  bytes_.push(vm_, '\n');
}

Status Output::put_counted(Op op, size_t size, ByteView data, Value owner) {
  if (data.size() < kFrameTarget) {
    put(op, data.size(), size);
    put_bytes(data);
    return {};
  }
  close_frame();
  bool wanted_frames = std::exchange(wants_frames_, false);
  put(op, data.size(), size);
  wants_frames_ = wanted_frames;
  if (!write_) {
    put_bytes(data);
    return {};
  }
  TRY(flush());
  TRY(call(vm_, write_, {owner ? owner : Bytes::of(vm_, data)}));
  return {};
}

Status Output::flush() {
  close_frame();
  if (!write_) return {};
  TRY(call(vm_, write_, {contents()}));
  bytes_.truncate(0);
  return {};
}

void Output::open_frame() {
  frame_start_ = bytes_.size();
  bytes_.resize(vm_, frame_start_ + kLongestHeader);
  is_framed_ = true;
}

void Output::close_frame() {
  constexpr size_t kShortestFrame = 4;
  if (!std::exchange(is_framed_, false)) return;
  Span<uint8_t> frame = bytes_.view().from(frame_start_);
  Span<uint8_t> body = frame.from(kLongestHeader);
  uint64_t size = body.size();
  if (size >= kShortestFrame) {
    frame[0] = static_cast<uint8_t>(Op::Frame);
    __builtin_memcpy(&frame[1], &size, sizeof size);
  } else {
    __builtin_memmove(frame.data(), body.data(), size);
    bytes_.truncate(frame_start_ + size);
  }
}

}  // namespace stockade::py::pickle
