// Profile: a worker's samples, summed by stack, and the two ways to write them out.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sandbox/protocol/job.h"

namespace stockade::sandbox {

struct ProfileFrame {
  std::string name;  // valid UTF-8 with no control character or semicolon
  bool is_native = false;

  auto operator<=>(const ProfileFrame&) const = default;
};

// The weight of each stack, outermost frame first.
using Stacks = std::map<std::vector<ProfileFrame>, uint64_t>;

class Profile {
 public:
  // `name_of` names a native frame. The guest's own frames stand for the innermost native function
  // called `interpreter_entry` and all that called it, so those are left out.
  Profile(std::function<std::string(uint64_t)> name_of, std::string interpreter_entry)
      : name_of_(std::move(name_of)), interpreter_entry_(std::move(interpreter_entry)) {}

  // The worker chooses the samples. Past a fixed size, new stacks are summed as one.
  void add(const Sample& sample);
  const Stacks& stacks() const { return stacks_; }

 private:
  const std::string& native_name(uint64_t offset);

  std::function<std::string(uint64_t)> name_of_;
  std::string interpreter_entry_;
  std::map<uint64_t, std::string> native_names_;
  Stacks stacks_;
  size_t bytes_ = 0;
};

// One line for each stack: its frames with semicolons between, a space, and its weight.
std::string folded_stacks(const Stacks& stacks);
// A self-contained SVG picture without scripts.
std::string flame_graph(const Stacks& stacks, std::string_view title);

}  // namespace stockade::sandbox
