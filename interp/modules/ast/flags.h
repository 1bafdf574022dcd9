// The flags of the builtin compile(), with CPython's values.
#pragma once

#include <cstdint>

namespace stockade::py {

enum CompileFlags : uint32_t {
  kObsoleteNested = 0x10,
  kDontImplyDedent = 0x200,
  kOnlyTree = 0x400,
  kTypeComments = 0x1000,
  kAllowTopLevelAwait = 0x2000,
  kAllowIncompleteInput = 0x4000,
  kAnyFuture = 0x1FE0000,
};

}  // namespace stockade::py
