// FileIO: one of the Host's descriptors.
#pragma once

#include "interp/modules/io/stream.h"

namespace stockade::py {

struct RawFile : Stream {
  static Type klass;

  int fd;
  bool is_open;
  bool owns_descriptor;
  bool is_standard;  // one of the three that a jail starts with
  bool readable;
  bool writable;
  bool appends;
  bool creates;
  Value name;
  RawFile* next_abandoned;

  static RawFile* standard(Vm& vm, int fd, Str* name);
};

Status raw_file_init(Vm& vm, RawFile& self, Value file, Optional<Str*> mode, Optional<bool> closes,
                     OrNone<Value> opener);
Status raw_file_close(Vm& vm, RawFile& self);
// Adds what is left of the file to `all`.
Status read_to_end(Vm& vm, RawFile& self, BytesCollector& all);
// What one read() and one write() do on Linux, however little the Host takes at a time.
Result<Bytes*> read_available(Vm& vm, int fd, size_t most);
Result<size_t> write_all(Vm& vm, int fd, ByteView bytes);

// A finalizer leaves an unreachable file open, as other finalizers may yet write to it. This
// closes those files.
void close_abandoned_files(Vm& vm);

}  // namespace stockade::py
