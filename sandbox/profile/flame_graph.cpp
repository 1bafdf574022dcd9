// Draws stacks as a flame graph. Names are the program's own text, so each is escaped, and appears
// only as an element's content.
#include <fmt/format.h>

#include <algorithm>

#include "sandbox/controller/safe_text.h"
#include "sandbox/profile/profile.h"

namespace stockade::sandbox {
namespace {

constexpr double kWidth = 1200;
constexpr double kMargin = 10;
constexpr double kHeading = 52;
constexpr double kRow = 18;
constexpr double kLetter = 7.3;  // the width of one in 12-pixel monospace
constexpr double kNarrowest = 0.3;

struct Box {
  const ProfileFrame* frame;
  size_t depth;
  uint64_t start;
  uint64_t weight = 0;
};

// Stacks that share a prefix are neighbours in the map, so one pass merges them.
std::vector<Box> boxes_of(const Stacks& stacks, const ProfileFrame& root) {
  std::vector<Box> boxes{{&root, 0, 0}};
  std::vector<size_t> open;
  for (const auto& [stack, weight] : stacks) {
    size_t shared = 0;
    while (shared < std::min(open.size(), stack.size()) &&
           *boxes[open[shared]].frame == stack[shared]) {
      ++shared;
    }
    open.resize(shared);
    for (size_t depth = shared; depth < stack.size(); ++depth) {
      open.push_back(boxes.size());
      boxes.push_back({&stack[depth], depth + 1, boxes[0].weight});
    }
    boxes[0].weight += weight;
    for (const size_t index : open) boxes[index].weight += weight;
  }
  return boxes;
}

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    if (byte == '<' || byte == '>' || byte == '&') {
      escaped += fmt::format("&#{};", int{byte});
    } else {
      escaped += byte;
    }
    // The only two characters that are valid UTF-8 and harmless to a terminal, but not XML.
    if (escaped.ends_with("\uFFFE") || escaped.ends_with("\uFFFF")) escaped.back() = '\xbd';
  }
  return escaped;
}

// As much of the name as fits. Native names lose their namespaces first.
std::string label_of(const ProfileFrame& frame, double width) {
  const auto room = static_cast<size_t>(std::max(0.0, width - 6) / kLetter);
  std::string name = frame.name;
  while (frame.is_native && name.size() > room && name.contains("::")) {
    const size_t end = name.find("::");
    const size_t start = name.find_last_of("<&( ", end) + 1;
    name.erase(start, end + 2 - start);
  }
  if (name.size() <= room) return name;
  if (room < 4) return {};
  size_t end = room - 1;
  while (end > 0 && (name[end] & 0xc0) == 0x80) --end;
  return name.substr(0, end) + "…";
}

std::string colour_of(const ProfileFrame& frame) {
  const size_t shade = std::hash<std::string>()(frame.name) % 50;
  return frame.is_native ? fmt::format("rgb({},{},235)", 135 + shade, 175 + shade / 2)
                         : fmt::format("rgb(250,{},{})", 155 + shade, 80 + shade / 2);
}

}  // namespace

std::string flame_graph(const Stacks& stacks, std::string_view title) {
  const ProfileFrame root{"all"};
  std::vector<Box> boxes = boxes_of(stacks, root);
  const uint64_t total = boxes[0].weight;
  const double scale = (kWidth - 2 * kMargin) / static_cast<double>(std::max<uint64_t>(total, 1));
  const auto scaled = [scale](uint64_t weight) { return static_cast<double>(weight) * scale; };
  std::erase_if(boxes, [&](const Box& box) { return scaled(box.weight) < kNarrowest; });
  size_t rows = 1;
  for (const Box& box : boxes) rows = std::max(rows, box.depth + 1);
  const double height = kHeading + static_cast<double>(rows) * kRow + kMargin;

  std::string svg = fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}"
     font-family="monospace" font-size="12">
<rect width="100%" height="100%" fill="white"/>
<text x="{2}" y="22" font-size="16">{3}</text>
<text x="{2}" y="40" fill="#555">{4} samples of CPU time. Orange frames are the program's, and blue )"
      "ones are native. Point at a frame for its share.</text>\n",
      kWidth, height, kMargin, escape(safe_text(title)), total);
  for (const Box& box : boxes) {
    const double x = kMargin + scaled(box.start);
    const double y = height - kMargin - static_cast<double>(box.depth + 1) * kRow;
    const double width = scaled(box.weight);
    svg += fmt::format(
        R"(<g><title>{}: {} samples, {:.1f}%</title><rect x="{:.1f}" y="{}" width="{:.1f}" )"
        R"(height="{}" fill="{}" stroke="white" stroke-width="0.5"/><text x="{:.1f}" y="{}">{})"
        "</text></g>\n",
        escape(box.frame->name), box.weight, 100 * width / scaled(total), x, y, width, kRow,
        colour_of(*box.frame), x + 3, y + 13, escape(label_of(*box.frame, width)));
  }
  return svg + "</svg>\n";
}

}  // namespace stockade::sandbox
