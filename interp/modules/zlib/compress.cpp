// zlib.compress() and zlib.compressobj().
#include "interp/modules/zlib/stream.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

constexpr int kDefaultMemoryLevel = 8;

struct Compressor : Object {
  static Type klass;

  ZlibStream stream;
  int level;

  // False for a bad option.
  bool open(Vm& vm, int method, int window_bits, int memory_level, int strategy) {
    stream.is_open = Z_OK == stream.call(vm, [&] {
      return deflateInit2(&stream.z, level, method, window_bits, memory_level, strategy);
    });
    return stream.is_open;
  }

  Result<Bytes*> run(Vm& vm, ByteView input, int flush, const char* doing) {
    size_t piece = level == 0 ? 1 << 20 : level > 6 ? 256 : 2048;
    Vector<uint8_t> output;
    int status = stream.run(vm, {deflate, piece}, input, flush, output);
    if (status == Z_STREAM_ERROR) return stream.fail(vm, status, doing);
    if (status == Z_STREAM_END) stream.close();
    return Bytes::of(vm, output.view());
  }
};

Result<Bytes*> compress_more(Vm& vm, Compressor& self, Buffer data) {
  return self.run(vm, data.bytes, Z_NO_FLUSH, "while compressing data");
}

Result<Bytes*> flush(Vm& vm, Compressor& self, Optional<int> mode) {
  if (mode.value_or(Z_FINISH) == Z_NO_FLUSH) return Bytes::blank(vm, 0);
  return self.run(vm, {}, mode.value_or(Z_FINISH), "while flushing");
}

Result<Compressor*> copy(Vm& vm, Compressor& self) {
  return copy_with_stream(vm, self, deflateCopy);
}
Result<Compressor*> deep_copy(Vm& vm, Compressor& self, Value) { return copy(vm, self); }

constexpr Member kMembers[] = {
    method<compress_more>("compress"),
    method<flush>("flush"),
    method<copy>("copy"),
    method<copy>("__copy__"),
    method<deep_copy>("__deepcopy__"),
};

Type Compressor::klass{
    {.name = "zlib.Compress", .layout = layout_of<Compressor>(), .members = kMembers}};

Result<Compressor*> make_compressor(Vm& vm, Optional<int> level, Optional<int> method,
                                    Optional<int> window_bits, Optional<int> memory_level,
                                    Optional<int> strategy, Optional<Buffer> dictionary) {
  auto* self = make<Compressor>(vm);
  self->level = level.value_or(Z_DEFAULT_COMPRESSION);
  if (!self->open(vm, method.value_or(Z_DEFLATED), window_bits.value_or(MAX_WBITS),
                  memory_level.value_or(kDefaultMemoryLevel),
                  strategy.value_or(Z_DEFAULT_STRATEGY))) {
    return raise(vm, exc::ValueError, "Invalid initialization option");
  }
  if (!dictionary.given) return self;
  ByteView words = TRY(checked_dictionary(vm, dictionary.value));
  if (!words.empty() && deflateSetDictionary(&self->stream.z, words.data(), words.size()) != Z_OK)
    return raise(vm, exc::ValueError, "Invalid dictionary");
  return self;
}

Result<Bytes*> compress_all(Vm& vm, Buffer data, Optional<int> level, Optional<int> window_bits) {
  auto* self = make<Compressor>(vm);
  self->level = level.value_or(Z_DEFAULT_COMPRESSION);
  if (!self->open(vm, Z_DEFLATED, window_bits.value_or(MAX_WBITS), kDefaultMemoryLevel,
                  Z_DEFAULT_STRATEGY)) {
    return raise(vm, zlib_error, "Bad compression level");
  }
  return self->run(vm, data.bytes, Z_FINISH, "while compressing data");
}

constexpr Member kFunctions[] = {
    function<compress_all>("compress", "data, /, level, wbits"),
    function<make_compressor>("compressobj", "level, method, wbits, memLevel, strategy, zdict"),
};

const NativeModule kModule{"zlib", kFunctions};

}  // namespace
}  // namespace stockade::py
