// Sharing of equal constants. Floats are compared by their bits, which keeps 0.0 from -0.0.
#include "interp/compiler/constant_pool.h"

#include <bit>

namespace stockade::py::compiler {
namespace {

uint64_t bits(double value) { return std::bit_cast<uint64_t>(value); }

}  // namespace

uint32_t ConstantPool::add(const ast::Literal& literal) {
  uint64_t key = hash(literal);
  uint32_t found = index_.find(key, [&](uint32_t index) {
    return entries_[index].code_offset == 0 && identical(entries_[index].literal, literal);
  });
  if (found != HashIndex::kAbsent) return found;
  entries_.push({.literal = literal});
  return index_.append(key);
}

uint32_t ConstantPool::add_names(const ast::Literal& names) {
  uint32_t index = add(names);
  entries_[index].holds_names = true;
  return index;
}

uint32_t ConstantPool::add_code(uint32_t offset) {
  uint64_t key = mix_hash(0, offset);
  uint32_t found =
      index_.find(key, [&](uint32_t index) { return entries_[index].code_offset == offset; });
  if (found != HashIndex::kAbsent) return found;
  entries_.push({.code_offset = offset});
  return index_.append(key);
}

void ConstantPool::clear() {
  index_.clear();
  entries_.clear();
}

uint64_t ConstantPool::hash(const ast::Literal& literal) {
  workspace_.poll();
  uint64_t result = mix_hash(static_cast<uint64_t>(literal.kind) << 48, literal.integer);
  result = mix_hash(mix_hash(result, bits(literal.real)), bits(literal.imaginary));
  if (!literal.text.empty()) result = mix_hash(result, hash_text(literal.text));
  if (!literal.items.empty()) workspace_.check_stack();
  for (const ast::Literal& item : literal.items) result = mix_hash(result, hash(item));
  return result;
}

bool ConstantPool::identical(const ast::Literal& left, const ast::Literal& right) {
  if (left.kind != right.kind || left.integer != right.integer ||
      bits(left.real) != bits(right.real) || bits(left.imaginary) != bits(right.imaginary) ||
      left.text != right.text || left.items.size() != right.items.size()) {
    return false;
  }
  if (!left.items.empty()) workspace_.check_stack();
  for (size_t i = 0; i < left.items.size(); ++i) {
    workspace_.poll();
    if (!identical(left.items[i], right.items[i])) return false;
  }
  return true;
}

}  // namespace stockade::py::compiler
