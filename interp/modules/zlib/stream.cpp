// Running a zlib stream, and the parts of `zlib` that need none: checksums and constants.
#include "interp/modules/zlib/stream.h"

#include <algorithm>

#include "interp/objects/module.h"
#include "interp/objects/numbers/arithmetic.h"

namespace stockade::py {
namespace {

constexpr size_t kLeastRoom = 1 << 10;
constexpr size_t kOutputPiece = 256 << 10;

template <uLong (*kExtend)(uLong, const Bytef*, z_size_t), int kStart>
Result<uint32_t> checksum(Vm& vm, Buffer data, Optional<Value> start) {
  constexpr size_t kPiece = 256 << 10;
  Value number = TRY(index(vm, start.value_or(Value::small(kStart))));
  uLong sum = TRY(int_binary(vm, BinaryOp::And, number, Value::small(UINT32_MAX))).as_small();
  for (size_t at = 0; at < data.size(); at += kPiece) {
    vm.poll();
    sum = kExtend(sum, &data.bytes[at], std::min(kPiece, data.size() - at));
  }
  return static_cast<uint32_t>(sum);
}

Status initialize(Vm& vm, Module& module) {
#define CONSTANT(name) {#name, name}
  constexpr std::pair<const char*, int> kConstants[] = {CONSTANT(MAX_WBITS),
                                                        {"DEFLATED", Z_DEFLATED},
                                                        {"DEF_MEM_LEVEL", 8},
                                                        {"DEF_BUF_SIZE", 16384},
                                                        CONSTANT(Z_NO_COMPRESSION),
                                                        CONSTANT(Z_BEST_SPEED),
                                                        CONSTANT(Z_BEST_COMPRESSION),
                                                        CONSTANT(Z_DEFAULT_COMPRESSION),
                                                        CONSTANT(Z_FILTERED),
                                                        CONSTANT(Z_HUFFMAN_ONLY),
                                                        CONSTANT(Z_RLE),
                                                        CONSTANT(Z_FIXED),
                                                        CONSTANT(Z_DEFAULT_STRATEGY),
                                                        CONSTANT(Z_NO_FLUSH),
                                                        CONSTANT(Z_PARTIAL_FLUSH),
                                                        CONSTANT(Z_SYNC_FLUSH),
                                                        CONSTANT(Z_FULL_FLUSH),
                                                        CONSTANT(Z_FINISH),
                                                        CONSTANT(Z_BLOCK),
                                                        CONSTANT(Z_TREES)};
#undef CONSTANT
  for (auto [name, value] : kConstants) module.add(vm, name, Value::small(value));
  module.add(vm, "ZLIB_VERSION", Str::from(vm, ZLIB_VERSION));
  module.add(vm, "ZLIB_RUNTIME_VERSION", Str::from(vm, zlibVersion()));
  module.add(vm, "__version__", "1.0"_s);
  module.add(vm, zlib_error);
  return {};
}

constexpr Member kFunctions[] = {
    function<checksum<crc32_z, 0>>("crc32"),
    function<checksum<adler32_z, 1>>("adler32"),
};

const NativeModule kModule{"zlib", kFunctions, initialize};

}  // namespace

Type zlib_error{{.name = "zlib.error", .base = &exc::Exception, .flags = kSubclassable}};

void ZlibStream::connect() {
  z.opaque = this;
  z.zalloc = [](void* opaque, uInt count, uInt size) {
    auto* stream = static_cast<ZlibStream*>(opaque);
    return stream->memory.allocate(*stream->shield, size_t{count} * size);
  };
  z.zfree = [](void* opaque, void* block) {
    static_cast<ZlibStream*>(opaque)->memory.release(block);
  };
}

int ZlibStream::run(Vm& vm, Pace pace, ByteView& input, int flush, Vector<uint8_t>& output,
                    size_t most) {
  if (!is_open) return Z_STREAM_ERROR;
  while (true) {
    vm.poll();
    size_t used = output.size();
    output.reserve(vm, std::min(most, used + std::clamp(input.size(), kLeastRoom, kOutputPiece)));
    size_t room = std::min({output.capacity() - used, most - used, kOutputPiece});
    size_t given = std::min(input.size(), pace.input_piece);
    z.next_in = input.data();
    z.avail_in = given;
    z.next_out = output.end();
    z.avail_out = room;
    int status =
        call(vm, [&] { return pace.step(&z, given == input.size() ? flush : Z_NO_FLUSH); });
    input = input.from(given - z.avail_in);
    output.resize(vm, used + room - z.avail_out);
    z.next_in = z.next_out = nullptr;
    bool has_more = z.avail_out == 0 || (z.avail_in == 0 && !input.empty());
    if ((status != Z_OK && status != Z_BUF_ERROR) || !has_more || output.size() == most) {
      return status;
    }
  }
}

Raised ZlibStream::fail(Vm& vm, int status, const char* doing) const {
  const char* reason = is_open ? z.msg : nullptr;
  if (reason == nullptr && status == Z_BUF_ERROR) reason = "incomplete or truncated stream";
  if (reason == nullptr && status == Z_STREAM_ERROR) reason = "inconsistent stream state";
  if (reason == nullptr && status == Z_DATA_ERROR) reason = "invalid input data";
  if (reason == nullptr) return raise(vm, zlib_error, "Error {} {}", status, doing);
  return raise(vm, zlib_error, "Error {} {}: {}", status, doing, reason);
}

}  // namespace stockade::py
