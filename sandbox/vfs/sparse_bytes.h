// SparseBytes: a file's content, in blocks, so that growing never copies and holes cost nothing.
// It has no length of its own: whatever was never written reads as zero.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "base/span.h"

namespace stockade::sandbox {

class SparseBytes {
 public:
  void read(uint64_t offset, Span<char> into) const {
    while (!into.empty()) {
      const size_t start = offset % kBlock;
      const Span<char> piece = into.first(std::min(into.size(), kBlock - start));
      const auto block = blocks_.find(offset / kBlock);
      const bool present = block != blocks_.end() && start < block->second.size();
      const size_t copied = present ? block->second.copy(piece.data(), piece.size(), start) : 0;
      std::ranges::fill(piece.from(copied), 0);
      offset += piece.size();
      into = into.from(piece.size());
    }
  }

  void write(uint64_t offset, std::string_view bytes) {
    while (!bytes.empty()) {
      const size_t start = offset % kBlock;
      const std::string_view piece = bytes.substr(0, kBlock - start);
      std::string& block = blocks_[offset / kBlock];
      if (block.size() < start + piece.size()) block.resize(start + piece.size());
      piece.copy(block.data() + start, piece.size());
      if (block.size() == kBlock) block.shrink_to_fit();
      offset += piece.size();
      bytes.remove_prefix(piece.size());
    }
  }

  void erase_from(uint64_t offset) {
    blocks_.erase(blocks_.upper_bound(offset / kBlock), blocks_.end());
    const auto last = blocks_.find(offset / kBlock);
    if (last == blocks_.end()) return;
    last->second.resize(std::min<size_t>(last->second.size(), offset % kBlock));
    last->second.shrink_to_fit();
  }

 private:
  static constexpr size_t kBlock = 64 << 10;

  std::map<uint64_t, std::string> blocks_;
};

}  // namespace stockade::sandbox
