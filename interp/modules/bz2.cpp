// `_bz2`, on libbz2.
//
// The library sorts a whole block in one call that cannot be stopped, so we end blocks early.
#include <bzlib.h>

#include <algorithm>

#include "interp/modules/foreign.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

constexpr size_t kBlock = 64 << 10;
constexpr size_t kPiece = 4 << 10;

struct Stream : Object {
  bz_stream bz;
  ForeignMemory memory;
  Shield* shield;  // during call()
  bool has_ended;
  // Set during an operation, and left set if an error or a limit cut it short: libbz2 cannot go on.
  bool is_broken;

  // Gives the status of `work`, a call to libbz2 that may allocate.
  template <class Work>
  int call(Vm& vm, Work work) {
    Shield guard(vm);
    shield = &guard;
    bz.opaque = this;
    bz.bzalloc = [](void* opaque, int count, int size) {
      auto* stream = static_cast<Stream*>(opaque);
      return stream->memory.allocate(*stream->shield, size_t(count) * size_t(size));
    };
    bz.bzfree = [](void* opaque, void* block) {
      static_cast<Stream*>(opaque)->memory.release(block);
    };
    int status = work();
    shield = nullptr;
    guard.rethrow();
    return status;
  }

  // One call of `work`, which consumes from the front of `input` and adds at most `room` bytes.
  template <class Work>
  int step(Vm& vm, Work work, ByteView& input, Vector<uint8_t>& output, size_t room) {
    vm.poll();
    size_t used = output.size();
    size_t given = std::min(input.size(), kPiece);
    output.reserve(vm, used + room);
    bz.next_in = const_cast<char*>(reinterpret_cast<const char*>(input.data()));
    bz.avail_in = given;
    bz.next_out = reinterpret_cast<char*>(output.end());
    bz.avail_out = room;
    int status = call(vm, work);
    input = input.from(given - bz.avail_in);
    output.resize(vm, used + room - bz.avail_out);
    bz.next_in = bz.next_out = nullptr;
    return status;
  }

  Status begin(Vm& vm) {
    if (is_broken) return raise(vm, exc::ValueError, "the stream is unusable after an error");
    is_broken = true;
    return {};
  }

  void end() {
    has_ended = true;
    memory = {};
  }
};

struct Compressor : Stream {
  static Type klass;
  size_t in_block;

  int run(Vm& vm, int action, ByteView& input, Vector<uint8_t>& output) {
    return step(vm, [&] { return BZ2_bzCompress(&bz, action); }, input, output, kPiece);
  }
  void drain(Vm& vm, int action, Vector<uint8_t>& output) {
    ByteView nothing;
    int status = BZ_FLUSH_OK;
    while (status == BZ_FLUSH_OK || status == BZ_FINISH_OK)
      status = run(vm, action, nothing, output);
    CHECK(status >= 0);
    in_block = 0;
  }
};

Result<Compressor*> make_compressor(Vm& vm, Type&, Optional<int> level) {
  auto* self = make<Compressor>(vm);
  if (self->call(vm, [&] { return BZ2_bzCompressInit(&self->bz, level.value_or(9), 0, 0); }) !=
      BZ_OK)
    return raise(vm, exc::ValueError, "compresslevel must be between 1 and 9");
  return self;
}

Result<Bytes*> compress(Vm& vm, Compressor& self, Buffer data) {
  if (self.has_ended) return raise(vm, exc::ValueError, "Compressor has been flushed");
  TRY(self.begin(vm));
  Vector<uint8_t> output;
  for (ByteView input = data.bytes; !input.empty();) {
    if (self.in_block >= kBlock) self.drain(vm, BZ_FLUSH, output);
    size_t before = input.size();
    CHECK(self.run(vm, BZ_RUN, input, output) == BZ_RUN_OK);
    self.in_block += before - input.size();
  }
  self.is_broken = false;
  return Bytes::of(vm, output.view());
}

Result<Bytes*> flush(Vm& vm, Compressor& self) {
  if (self.has_ended) return raise(vm, exc::ValueError, "Repeated call to flush()");
  TRY(self.begin(vm));
  Vector<uint8_t> output;
  self.drain(vm, BZ_FINISH, output);
  self.end();
  return Bytes::of(vm, output.view());
}

struct Decompressor : Stream {
  static Type klass;
  Vector<uint8_t> held;  // input, of which the first `consumed` bytes are done with
  size_t consumed;
  bool needs_input;
};

Decompressor* make_decompressor(Vm& vm, Type&) {
  auto* self = make<Decompressor>(vm);
  self->needs_input = true;
  CHECK(self->call(vm, [&] { return BZ2_bzDecompressInit(&self->bz, 0, 0); }) == BZ_OK);
  return self;
}

Result<Bytes*> decompress(Vm& vm, Decompressor& self, Buffer data, Optional<int64_t> max_length) {
  if (self.has_ended) return raise(vm, exc::EOFError, "End of stream already reached");
  TRY(self.begin(vm));
  if (self.consumed == self.held.size()) {
    self.held.reset();
    self.consumed = 0;
  }
  self.held.append(vm, data.bytes);
  ByteView input = self.held.view().from(self.consumed);
  size_t most = max_length.value_or(-1) < 0 ? SIZE_MAX : max_length.value;
  Vector<uint8_t> output;
  int status = BZ_OK;
  do {
    status = self.step(
        vm, [&] { return BZ2_bzDecompress(&self.bz); }, input, output,
        std::min(kBlock, most - output.size()));
  } while (status == BZ_OK && output.size() < most && (!input.empty() || self.bz.avail_out == 0));
  self.needs_input = false;
  if (status < 0) return raise(vm, exc::OSError, "Invalid data stream");
  if (status == BZ_STREAM_END) self.end();
  self.consumed = self.held.size() - input.size();
  self.needs_input = !self.has_ended && input.empty() && output.size() < most;
  self.is_broken = false;
  return Bytes::of(vm, output.view());
}

Bytes* unused_data(Vm& vm, Decompressor& self) {
  return Bytes::of(vm, self.held.view().from(self.has_ended ? self.consumed : self.held.size()));
}

bool eof(Vm&, Decompressor& self) { return self.has_ended; }

constexpr Member kCompressorMembers[] = {
    constructor<make_compressor>(),
    method<compress>("compress"),
    method<flush>("flush"),
};
constexpr Member kDecompressorMembers[] = {
    constructor<make_decompressor>(),
    method<decompress>("decompress", "data, max_length"),
    property<eof>("eof"),
    property<unused_data>("unused_data"),
    field<&Decompressor::needs_input>("needs_input"),
};

Type Compressor::klass{{.name = "_bz2.BZ2Compressor",
                        .layout = layout_of<Compressor>(),
                        .members = kCompressorMembers}};
Type Decompressor::klass{{.name = "_bz2.BZ2Decompressor",
                          .layout = layout_of<Decompressor>(),
                          .members = kDecompressorMembers}};

Status initialize(Vm& vm, Module& module) {
  module.add(vm, Compressor::klass);
  module.add(vm, Decompressor::klass);
  return {};
}

const NativeModule kModule{"_bz2", {}, initialize};

}  // namespace
}  // namespace stockade::py
