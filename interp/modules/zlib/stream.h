// ZlibStream: a z_stream on the jail's heap, which is run in pieces between polls.
#pragma once

#define ZLIB_CONST
#include <zlib.h>

#include "interp/modules/foreign.h"
#include "interp/objects/native.h"

namespace stockade::py {

extern Type zlib_error;

// zlib keeps its address, so it lives in an object and is never copied.
struct ZlibStream {
  z_stream z;
  ForeignMemory memory;
  Shield* shield;  // during call()
  bool is_open;

  // Gives the status of `work`, a call to zlib that may allocate.
  template <class Work>
  int call(Vm& vm, Work work) {
    Shield guard(vm);
    shield = &guard;
    connect();
    int status = work();
    shield = nullptr;
    guard.rethrow();
    return status;
  }

  struct Pace {
    int (*step)(z_streamp, int flush);  // inflate or deflate
    size_t input_piece;                 // as much as takes about a millisecond at worst
  };
  // Consumes `input` from its front and adds to `output`, until zlib can do no more or `output`
  // holds `most` bytes. `flush` goes with the last of the input. Gives zlib's last status.
  int run(Vm& vm, Pace pace, ByteView& input, int flush, Vector<uint8_t>& output,
          size_t most = SIZE_MAX);

  void close() {
    is_open = false;
    memory = {};
  }
  // "Error -3 while decompressing data: ...", for `doing` = "while decompressing data".
  Raised fail(Vm& vm, int status, const char* doing) const;

 private:
  void connect();
};

// zlib sums a whole dictionary in one call, so its size is bounded. Only the last 32 KiB are used.
inline Result<ByteView> checked_dictionary(Vm& vm, Buffer dictionary) {
  constexpr size_t kLargest = 1 << 20;
  if (dictionary.size() <= kLargest) return ByteView(dictionary.bytes);
  return raise(vm, exc::OverflowError, "zdict is longer than {} bytes", kLargest);
}

// The copy() of a compressor or decompressor, whose `stream` zlib's `duplicate` can copy.
template <class T>
Result<T*> copy_with_stream(Vm& vm, T& self, int (*duplicate)(z_streamp, z_streamp)) {
  if (!self.stream.is_open) return raise(vm, exc::ValueError, "Inconsistent stream state");
  T* copy = make<T>(vm);
  *copy = self;
  copy->owner = vm.jail_id;
  copy->stream.memory = {};
  // zlib allocates for the copy through the original's `opaque`.
  int status = copy->stream.call(vm, [&] {
    self.stream.z.opaque = &copy->stream;
    return duplicate(&copy->stream.z, &self.stream.z);
  });
  if (status != Z_OK) return self.stream.fail(vm, status, "while copying a stream");
  return copy;
}

}  // namespace stockade::py
