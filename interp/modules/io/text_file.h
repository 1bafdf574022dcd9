// TextIOWrapper.
//
// It holds back no output: each write is encoded straight into the binary stream below. Input is
// decoded a chunk at a time.
#pragma once

#include "interp/modules/io/buffered.h"
#include "interp/modules/io/text_codec.h"

namespace stockade::py {

struct TextFile : Stream {
  static Type klass;

  Value buffer;      // empty before __init__ and after detach()
  Buffered* direct;  // `buffer`, if that is exactly one of our buffered types
  TextCodec codec;
  Value mode;
  size_t chunk_size;
  Str* chunk;  // null if nothing has been read since the last seek or write
  size_t chunk_used;
  // For tell(): the bytes that gave `chunk`, and the decoder's flags before them. Null if unknown.
  Bytes* chunk_source;
  uint64_t chunk_flags;
  bool readable;
  bool writable;
  bool line_buffering;
  bool write_through;
  bool is_iterating;  // tell() is then refused, so that lines need no chunk_source
  bool is_detached;

  // Its finalizer is that of the file below.
  static TextFile* over(Vm& vm, Buffered& buffer, const TextCodec& codec);

  bool has_open_file() const { return direct != nullptr && direct->has_open_file(); }
  Status check_attached(Vm& vm) const;
  Status check_open(Vm& vm) const;
  // buffer.name(*args)
  Result<Value> call_buffer(Vm& vm, Str* name, Values args = {}) const;
  void forget_chunk() {
    chunk = nullptr;
    chunk_source = nullptr;
    chunk_used = 0;
  }
};

Result<size_t> text_file_write(Vm& vm, TextFile& self, Str& text);
Result<Str*> text_file_read(Vm& vm, TextFile& self, ReadLimit limit);
Result<Str*> text_file_readline(Vm& vm, TextFile& self, ReadLimit limit);
Result<Value> text_file_next(Vm& vm, TextFile& self);
Result<Value> text_file_tell(Vm& vm, TextFile& self);
Result<Value> text_file_seek(Vm& vm, TextFile& self, Value cookie, Optional<int> whence);

// The `newline` argument of TextIOWrapper and open(); null is None.
Result<Newline> newline_from(Vm& vm, Str* text);
// The encoding that an argument, which may be null, stands for.
Str* effective_encoding(Str* given);

// file.write(text), for any object.
Status write_text(Vm& vm, Value file, Str* text);

}  // namespace stockade::py
