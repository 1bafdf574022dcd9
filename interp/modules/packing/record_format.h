// RecordFormat: a compiled format of `struct`, which packs and unpacks records.
#pragma once

#include "interp/objects/binary/item_format.h"

namespace stockade::py {

extern Type struct_error;

// Immutable once it is compiled.
struct RecordFormat {
  // `count` items, or one string of that many bytes.
  struct Run {
    ItemFormat item;
    size_t offset;
    size_t count;
  };

  Str* text;
  Vector<Run> runs;
  size_t size;
  size_t value_count;
  bool native;  // in sizes and alignment
  bool big_endian;

  // From a str or bytes.
  static Result<RecordFormat*> compile(Vm& vm, Value format);
  // `record` is zeroed and `size` long. It takes `value_count` values, and may run Python code.
  Status pack(Vm& vm, Values values, Span<uint8_t> record) const;
  Tuple* unpack(Vm& vm, ByteView record) const;
};

}  // namespace stockade::py
