// Reading and writing one character of UTF-8.
#pragma once

#include "interp/objects/text/chars.h"

namespace stockade::py::utf8 {

struct Step {
  enum class Fault : uint8_t { None, BadStart, BadContinuation, Truncated };

  char32_t character;
  uint8_t size;  // of the character, or of its longest valid beginning and at least 1
  Fault fault;
};

// `bytes` is not empty.
inline Step read(ByteView bytes, bool allow_surrogates) {
  uint8_t lead = bytes[0];
  if (lead < 0x80) return {lead, 1, Step::Fault::None};
  if (lead < 0xC2 || lead > 0xF4) return {0, 1, Step::Fault::BadStart};
  uint8_t size = 2 + (lead >= 0xE0 ? 1 : 0) + (lead >= 0xF0 ? 1 : 0);
  // The second byte's range rules out overlong forms, surrogates and what is beyond Unicode.
  uint8_t least = 0x80;
  uint8_t most = 0xBF;
  if (lead == 0xE0) least = 0xA0;
  if (lead == 0xF0) least = 0x90;
  if (lead == 0xF4) most = 0x8F;
  if (lead == 0xED && !allow_surrogates) most = 0x9F;
  char32_t character = lead & (0x7F >> size);
  for (uint8_t i = 1; i < size; ++i) {
    if (i == bytes.size()) return {0, i, Step::Fault::Truncated};
    if (bytes[i] < least || bytes[i] > most) return {0, i, Step::Fault::BadContinuation};
    character = character << 6 | (bytes[i] & 0x3F);
    least = 0x80;
    most = 0xBF;
  }
  return {character, size, Step::Fault::None};
}

constexpr size_t size_of(char32_t c) {
  return 1 + (c >= 0x80 ? 1 : 0) + (c >= 0x800 ? 1 : 0) + (c >= 0x10000 ? 1 : 0);
}

// Calls `put` with each byte.
template <class Put>
void write(char32_t c, Put put) {
  if (c < 0x80) return put(static_cast<uint8_t>(c));
  size_t following = size_of(c) - 1;
  put(static_cast<uint8_t>(0xFF80 >> following | c >> (6 * following)));
  while (following-- > 0) put(static_cast<uint8_t>(0x80 | (c >> (6 * following) & 0x3F)));
}

// How many of the leading bytes are ASCII.
inline size_t ascii_prefix(Vm& vm, ByteView bytes) {
  size_t at = 0;
  for (uint64_t words[4]; at + sizeof words <= bytes.size(); at += sizeof words, vm.poll()) {
    __builtin_memcpy(words, bytes.data() + at, sizeof words);
    if (((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080) != 0) break;
  }
  for (uint64_t word = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
    __builtin_memcpy(&word, bytes.data() + at, sizeof word);
    if ((word & 0x8080808080808080) != 0) break;
  }
  while (at < bytes.size() && bytes[at] < 0x80) ++at;
  return at;
}

}  // namespace stockade::py::utf8
