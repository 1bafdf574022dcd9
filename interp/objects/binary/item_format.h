// The native, one-letter formats of `struct` that a memoryview can read and write.
#pragma once

#include "interp/objects/text/str.h"

namespace stockade::py {

struct ItemFormat {
  enum class Sort : uint8_t { Signed, Unsigned, Real, Bool, Char };

  const char* letter;
  Sort sort;
  uint8_t size;

  Value unpack(Vm& vm, const uint8_t* item) const;
  // The item is the first `size` bytes of the word. This may run Python code.
  Result<uint64_t> pack(Vm& vm, Value value) const;
  bool is_byte() const { return size == 1 && sort != Sort::Bool; }

  // Null unless `format` is one such letter, perhaps after '@'.
  static const ItemFormat* named(const Str& format);
};

}  // namespace stockade::py
