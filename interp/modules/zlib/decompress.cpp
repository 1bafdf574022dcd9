// zlib.decompress() and zlib.decompressobj().
#include "interp/modules/zlib/stream.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

constexpr ZlibStream::Pace kPace = {inflate, 4096};

struct Decompressor : Object {
  static Type klass;

  ZlibStream stream;
  Value dictionary;        // empty if there is none
  Bytes* unused_data;      // what followed the end of the stream
  Bytes* unconsumed_tail;  // what max_length left unread
  bool eof;

  int open(Vm& vm, int window_bits) {
    unused_data = unconsumed_tail = Bytes::blank(vm, 0);
    int status = stream.call(vm, [&] { return inflateInit2(&stream.z, window_bits); });
    stream.is_open = status == Z_OK;
    return status;
  }

  Status load_dictionary(Vm& vm) {
    ByteView words = TRY(checked_dictionary(vm, TRY(get_buffer(vm, dictionary))));
    int status = stream.call(
        vm, [&] { return inflateSetDictionary(&stream.z, words.data(), words.size()); });
    if (status != Z_OK) return stream.fail(vm, status, "while setting zdict");
    return {};
  }

  // Gives zlib's status.
  Result<int> run(Vm& vm, ByteView input, int flush, Vector<uint8_t>& output, size_t most) {
    int status = stream.run(vm, kPace, input, flush, output, most);
    if (status == Z_NEED_DICT && dictionary) {
      TRY(load_dictionary(vm));
      status = stream.run(vm, kPace, input, flush, output, most);
    }
    if (status == Z_STREAM_END) {
      eof = true;
      if (!input.empty()) {
        Value joined = TRY(binary(vm, BinaryOp::Add, unused_data, Bytes::of(vm, input)));
        unused_data = as<Bytes>(joined);
      }
      input = {};
    }
    unconsumed_tail = Bytes::of(vm, input);
    return status;
  }
};

Result<Bytes*> decompress_more(Vm& vm, Decompressor& self, Buffer data, Optional<int64_t> most) {
  if (most.value < 0) return raise(vm, exc::ValueError, "max_length must be non-negative");
  Vector<uint8_t> output;
  int status =
      TRY(self.run(vm, data.bytes, Z_SYNC_FLUSH, output, most.value == 0 ? SIZE_MAX : most.value));
  if (status != Z_OK && status != Z_BUF_ERROR && status != Z_STREAM_END)
    return self.stream.fail(vm, status, "while decompressing data");
  return Bytes::of(vm, output.view());
}

Result<Bytes*> flush(Vm& vm, Decompressor& self, Optional<int64_t> size_hint) {
  if (size_hint.value_or(1) <= 0)
    return raise(vm, exc::ValueError, "length must be greater than zero");
  Vector<uint8_t> output;
  if (TRY(self.run(vm, self.unconsumed_tail->bytes(), Z_FINISH, output, SIZE_MAX)) == Z_STREAM_END)
    self.stream.close();
  return Bytes::of(vm, output.view());
}

Result<Decompressor*> copy(Vm& vm, Decompressor& self) {
  return copy_with_stream(vm, self, inflateCopy);
}
Result<Decompressor*> deep_copy(Vm& vm, Decompressor& self, Value) { return copy(vm, self); }

constexpr Member kMembers[] = {
    method<decompress_more>("decompress", "data, /, max_length"),
    method<flush>("flush"),
    method<copy>("copy"),
    method<copy>("__copy__"),
    method<deep_copy>("__deepcopy__"),
    field<&Decompressor::unused_data>("unused_data"),
    field<&Decompressor::unconsumed_tail>("unconsumed_tail"),
    field<&Decompressor::eof>("eof"),
};

Type Decompressor::klass{
    {.name = "zlib.Decompress", .layout = layout_of<Decompressor>(), .members = kMembers}};

Result<Decompressor*> make_decompressor(Vm& vm, Optional<int> window_bits,
                                        Optional<Value> dictionary) {
  if (dictionary.given && !has_buffer(dictionary.value))
    return raise(vm, exc::TypeError, "zdict argument must support the buffer protocol");
  auto* self = make<Decompressor>(vm);
  self->dictionary = dictionary.value;
  if (self->open(vm, window_bits.value_or(MAX_WBITS)) != Z_OK)
    return raise(vm, exc::ValueError, "Invalid initialization option");
  // A raw stream has no header in which to ask for it.
  if (dictionary.given && window_bits.value < 0) TRY(self->load_dictionary(vm));
  return self;
}

Result<Bytes*> decompress_all(Vm& vm, Buffer data, Optional<int> window_bits,
                              Optional<int64_t> size_hint) {
  if (size_hint.value < 0) return raise(vm, exc::ValueError, "bufsize must be non-negative");
  auto* self = make<Decompressor>(vm);
  int status = self->open(vm, window_bits.value_or(MAX_WBITS));
  if (status != Z_OK) return self->stream.fail(vm, status, "while preparing to decompress data");
  Vector<uint8_t> output;
  ByteView input = data.bytes;
  status = self->stream.run(vm, kPace, input, Z_FINISH, output);
  if (status != Z_STREAM_END) return self->stream.fail(vm, status, "while decompressing data");
  return Bytes::of(vm, output.view());
}

constexpr Member kFunctions[] = {
    function<decompress_all>("decompress", "data, /, wbits, bufsize"),
    function<make_decompressor>("decompressobj", "wbits, zdict"),
};

const NativeModule kModule{"zlib", kFunctions};

}  // namespace
}  // namespace stockade::py
