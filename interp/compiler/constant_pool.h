// ConstantPool: one code object's constants. Those of the same type and bits share an index.
#pragma once

#include "interp/compiler/hash_index.h"
#include "interp/syntax/ast.h"

namespace stockade::py::compiler {

class ConstantPool {
 public:
  struct Entry {
    ast::Literal literal;
    uint32_t code_offset;  // if not 0, this is code that the ImageWriter already holds
    bool holds_names;      // its strs are interned, whatever they look like
  };

  explicit ConstantPool(Workspace& workspace)
      : workspace_(workspace), index_(workspace), entries_(workspace) {}

  uint32_t add(const ast::Literal& literal);
  // A str or a tuple of strs.
  uint32_t add_names(const ast::Literal& names);
  uint32_t add_code(uint32_t offset);

  Span<const Entry> entries() const { return entries_.span(); }
  void clear();

 private:
  uint64_t hash(const ast::Literal& literal);
  bool identical(const ast::Literal& left, const ast::Literal& right);

  Workspace& workspace_;
  HashIndex index_;
  Array<Entry> entries_;
};

inline ast::Literal int_literal(int64_t value) {
  return {.kind = ast::Literal::Kind::Int, .integer = value};
}
inline ast::Literal bool_literal(bool value) {
  return {.kind = value ? ast::Literal::Kind::True : ast::Literal::Kind::False};
}
inline ast::Literal str_literal(std::string_view text) {
  return {.kind = ast::Literal::Kind::Str, .text = text};
}
inline ast::Literal tuple_literal(Span<const ast::Literal> items) {
  return {.kind = ast::Literal::Kind::Tuple, .items = items};
}

}  // namespace stockade::py::compiler
