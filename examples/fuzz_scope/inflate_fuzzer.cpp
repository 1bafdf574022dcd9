// Fuzzes a decompressor built on zlib, with an InputScope for each input. A bomb meets the memory
// or CPU limit instead of ending the fuzzer, and every allocation is made to fail in turn.
//
//   cmake --preset sanitize && ninja -C build/sanitize inflate_fuzzer
//   build/sanitize/bin/inflate_fuzzer
#define ZLIB_CONST
#include <zlib.h>

#include <cstddef>
#include <cstdint>

#include "base/check.h"
#include "limits/input_scope.h"

namespace {

using stockade::Arena;
using stockade::InputScope;

void decompress(InputScope& scope, const uint8_t* data, size_t size) {
  constexpr uInt kStep = 256 << 10;
  Arena& arena = scope.arena();
  z_stream stream{.next_in = data, .avail_in = static_cast<uInt>(size), .opaque = &arena};
  stream.zalloc = [](void* opaque, uInt count, uInt each) {
    return static_cast<Arena*>(opaque)->try_allocate(size_t{count} * each);
  };
  stream.zfree = [](void* opaque, void* block) { static_cast<Arena*>(opaque)->free(block); };
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) return;

  Bytef* output = nullptr;
  do {
    void* longer = arena.try_reallocate(output, stream.total_out + kStep);
    if (longer == nullptr) break;
    output = static_cast<Bytef*>(longer);
    stream.next_out = output + stream.total_out;
    stream.avail_out = kStep;
  } while (inflate(&stream, Z_NO_FLUSH) == Z_OK && !scope.is_out_of_time());
  arena.free(output);
  inflateEnd(&stream);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  for (uint64_t nth = 1;; ++nth) {
    InputScope scope(
        {.memory = 4 << 20, .cpu = 50 * stockade::kMillisecond, .fail_allocation = nth});
    decompress(scope, data, size);
    CHECK(scope.bytes_in_use() == 0);                  // no path leaks
    if (scope.arena().is_failure_pending()) return 0;  // it made fewer allocations than that
  }
}
