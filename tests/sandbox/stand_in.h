// A fixture that runs the stand-in worker and keeps what it prints.
#pragma once

#include <fcntl.h>
#include <gtest/gtest.h>

#include "sandbox/controller/controller.h"
#include "sandbox/vfs/callback_file.h"
#include "sandbox/vfs/memory_file_system.h"

namespace stockade::sandbox {

using namespace std::chrono_literals;

struct Pipe {
  Pipe() {
    int ends[2];
    CHECK(pipe(ends) == 0);
    reader = Descriptor(ends[0]);
    writer = Descriptor(ends[1]);
  }

  Descriptor reader;
  Descriptor writer;
};

class StandIn : public testing::Test {
 protected:
  Outcome run(std::string behaviour, std::vector<std::string> arguments = {}) {
    output_.clear();
    Controller controller(settings_);
    controller_ = &controller;
    MountTable& mounts = controller.tree().mounts();
    mounts.mount("/tmp", memory_file_system(std::make_shared<Quota>(1 << 20)));
    mounts.mount("/secret", callback_file({.read = [] { return "hidden"; }}));
    mounts.mount("/public", callback_file({.read = [] { return "shown"; }}));
    CHECK(controller.tree().make_link("/secret", "/tmp/link").has_value());
    return controller.run(
        {.program = std::move(behaviour), .arguments = std::move(arguments), .limits = limits_});
  }

  std::string output_;
  TextSink keep_ = [this](std::string_view text) { output_ += text; };
  Settings settings_{.worker = STAND_IN_WORKER, .output = keep_, .error = keep_};
  Limits limits_;
  Controller* controller_ = nullptr;  // during a run
};

}  // namespace stockade::sandbox
