// The state and workings of BufferedReader, BufferedWriter and BufferedRandom.
//
// Invariant: at most one of the two buffers holds anything. Both start small and grow with use.
//
// No reference count closes a dropped file, so a stream that holds back bytes for a FileIO stays
// on a per-jail list until they are written: whatever might look at a file flushes that list first.
#pragma once

#include "interp/modules/io/raw_file.h"

namespace stockade::py {

struct Buffered : Stream {
  static Type reader_klass, writer_klass, random_klass;

  Value raw;      // empty before __init__ and after detach()
  RawFile* file;  // `raw`, if that is exactly a FileIO: then no Python code runs
  size_t capacity;
  Span<uint8_t> input;
  ByteView unread;  // the part of `input` that the program has not seen
  Span<uint8_t> output;
  size_t output_start;  // what lies between these two is still to be written
  size_t output_end;
  Buffered* next_listed;
  bool is_listed;
  bool is_detached;
  bool is_busy;  // in a call of `raw`

  // One of the three native types, over `file`. Its finalizer is the file's.
  static Buffered* over(Vm& vm, Type& type, RawFile& file, size_t capacity);
  // Null if it is something else.
  static Buffered* from(Value value);

  bool has_open_file() const { return file != nullptr && file->is_open; }
  Status check_attached(Vm& vm) const;
  // Before an operation. `closed` is the error's text if the raw stream is.
  Status check_ready(Vm& vm, const char* closed) const;

  // These need check_ready(), or has_open_file().
  Status write(Vm& vm, ByteView bytes) {
    if (!is_listed || !unread.empty() || bytes.size() > output.size() - output_end) [[unlikely]]
      return write_slowly(vm, bytes);
    copy_bytes(vm, output.data() + output_end, bytes.data(), bytes.size());
    output_end += bytes.size();
    return {};
  }
  Status write_slowly(Vm& vm, ByteView bytes);
  // Writes out all that is held.
  Status drain(Vm& vm);
  // Gives the unread bytes back to a raw stream that can seek.
  Status rewind(Vm& vm);
  // Reads once if nothing is unread. False if the raw stream has no data yet and will not wait.
  Result<bool> fill(Vm& vm);
  // Valid until the next fill().
  ByteView take(size_t most) {
    ByteView taken = unread.first(smaller(most, unread.size()));
    unread = unread.from(taken.size());
    return taken;
  }
  // raw.name(*args)
  Result<Value> call_raw(Vm& vm, Str* name, Values args = {});
  Result<int64_t> seek_raw(Vm& vm, Value offset, int whence);
};

// Neither runs Python code, allocates, throws or reports an error.
void flush_written_files(Vm& vm);
void flush_standard_streams(Vm& vm);

}  // namespace stockade::py
