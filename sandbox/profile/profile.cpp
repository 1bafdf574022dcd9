// Joins guest and native frames, and sums them within a bound.
#include "sandbox/profile/profile.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/span.h"
#include "sandbox/controller/safe_text.h"

namespace stockade::sandbox {
namespace {

constexpr size_t kMostBytes = 32 << 20;
constexpr size_t kMostNativeNames = 1 << 16;
constexpr size_t kDeepestPart = 256;
constexpr size_t kLongestFrame = 200;
constexpr uint64_t kHeaviestSample = 1 << 20;

ProfileFrame frame_of(std::string_view text, bool is_native) {
  std::string name = safe_text(text.substr(0, kLongestFrame));
  std::ranges::replace_if(name, [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
  std::ranges::replace(name, ';', ':');
  return {std::move(name), is_native};
}

template <class T>
Span<const T> innermost(const std::vector<T>& frames) {
  const size_t count = std::min(frames.size(), kDeepestPart);
  return Span<const T>(frames.data(), frames.size()).from(frames.size() - count);
}

}  // namespace

const std::string& Profile::native_name(uint64_t offset) {
  if (native_names_.size() > kMostNativeNames) native_names_.clear();
  const auto [entry, is_new] = native_names_.try_emplace(offset);
  if (is_new) entry->second = name_of_(offset);
  return entry->second;
}

void Profile::add(const Sample& sample) {
  std::vector<ProfileFrame> stack;
  for (const std::string& text : innermost(sample.guest_frames)) {
    stack.push_back(frame_of(text, false));
  }
  const size_t guest_depth = stack.size();
  for (const uint64_t offset : innermost(sample.native_frames)) {
    const std::string& name = native_name(offset);
    if (name == interpreter_entry_) {
      stack.resize(guest_depth);
    } else if (!name.empty()) {
      stack.push_back(frame_of(name, true));
    }
  }
  if (stack.empty()) stack = {{"(unknown)", true}};
  if (!stacks_.contains(stack)) {
    if (bytes_ > kMostBytes) stack = {{"(other stacks)", true}};
    for (const ProfileFrame& frame : stack) bytes_ += sizeof frame + frame.name.size();
  }
  stacks_[stack] += std::clamp<uint64_t>(sample.weight, 1, kHeaviestSample);
}

std::string folded_stacks(const Stacks& stacks) {
  std::string text;
  for (const auto& [stack, weight] : stacks) {
    for (const ProfileFrame& frame : stack) {
      text += frame.name;
      text += &frame == &stack.back() ? ' ' : ';';
    }
    text += fmt::format("{}\n", weight);
  }
  return text;
}

}  // namespace stockade::sandbox
