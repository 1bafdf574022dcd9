// Pacer: polls a Workspace from loops whose steps are too small to be worth a call each.
#pragma once

#include "interp/syntax/workspace.h"

namespace stockade::py {

class Pacer {
 public:
  explicit Pacer(Workspace& workspace) : workspace_(&workspace) {}

  void step() {
    if (++steps_ % kStepsPerPoll == 0) [[unlikely]]
      workspace_->poll();
  }

 private:
  static constexpr uint32_t kStepsPerPoll = 512;

  Workspace* workspace_;
  uint32_t steps_ = 0;
};

}  // namespace stockade::py
