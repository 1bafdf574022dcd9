// The parts of TypedReader that are the same for every type.
#include "calls/convert.h"

#include <cstring>

namespace stockade {

wire::Tag TypedReader::next_tag() {
  const std::string_view start = cursor_.rest();
  const uint8_t byte = cursor_.byte();
  const auto tag = static_cast<Tag>(byte & ~wire::kKept);
  if (tag > Tag::kBack || byte == (static_cast<uint8_t>(Tag::kBack) | wire::kKept)) {
    wire::Cursor::refuse("a tag is unknown");
  }
  // A value that is being read again has its index already.
  const bool is_new = kept_.empty() || start.size() < kept_.back().size();
  if ((byte & wire::kKept) != 0 && is_new) kept_.push_back(start);
  return tag;
}

size_t TypedReader::sequence_size(Tag tag) {
  if (tag < Tag::kTuple || tag > Tag::kFrozenSet) mismatch("a list or tuple", tag);
  return cursor_.number();
}

void TypedReader::spend(size_t bytes) {
  if (bytes > allowance_) throw ConversionError("the value shares too much to be copied");
  allowance_ -= bytes;
}

std::pair<uint64_t, bool> TypedReader::integer(Tag tag) {
  if (tag == Tag::kFalse || tag == Tag::kTrue) return {tag == Tag::kTrue, false};
  if (tag == Tag::kInt) {
    const int64_t number = cursor_.signed_number();
    const auto bits = static_cast<uint64_t>(number);
    return {number < 0 ? 0 - bits : bits, number < 0};
  }
  if (tag != Tag::kPositiveBig && tag != Tag::kNegativeBig) mismatch("an int", tag);
  const std::string_view magnitude = cursor_.string();
  uint64_t size = 0;
  if (magnitude.size() > sizeof size) throw ConversionError("the int is out of range");
  std::memcpy(&size, magnitude.data(), magnitude.size());
  return {size, tag == Tag::kNegativeBig};
}

void TypedReader::mismatch(const char* wanted, Tag got) {
  constexpr const char* kNames[] = {
      "None",          "bool",    "bool",          "int",
      "int",           "int",     "float",         "complex",
      "str",           "str",     "bytes",         "bytearray",
      "tuple",         "list",    "set",           "frozenset",
      "dict",          "date",    "time",          "datetime",
      "timedelta",     "Decimal", "a host object", "an object of the jail's",
      "a shared value"};
  static_assert(std::size(kNames) == static_cast<size_t>(Tag::kBack) + 1);
  throw ConversionError(std::string("expected ") + wanted + ", not " +
                        kNames[static_cast<size_t>(got)]);
}

}  // namespace stockade
