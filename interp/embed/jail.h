// Jail: a jail in the caller's own process. It starts fastest, and has no process boundary behind
// it. It has the standard streams, clocks and random bytes, and no files.
//
// Any thread may use it: calls take turns. A host function may call its own jail again.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "calls/basic_jail.h"

namespace stockade::interp {

struct JailSettings {
  JailLimits limits = {};
  std::vector<std::string> environment = {};  // NAME=VALUE
  std::shared_ptr<HostObjects> objects = {};
};

class Jail : public BasicJail {
 public:
  explicit Jail(JailSettings settings = {});
};

}  // namespace stockade::interp
