// The classes of the `_ast` module. Each jail has its own, because the `ast` module changes them.
#pragma once

#include "interp/objects/type.h"
#include "interp/syntax/reflection.h"

namespace stockade::py {

// An instance of ast.AST.
struct NodeObject : Object {
  static Type klass;

  Dict* dict;
};

struct NodeClasses {
  Span<Type*> of_kind;        // by ast::Kind
  Span<Span<Str*>> fields;    // the names of each kind's fields
  Span<Span<Type*>> members;  // by ast::FieldType, for enumerations
  Span<Span<Value>> shared;   // the one instance of each of those that the parser's trees use
  Dict* by_name;              // null until all is made

  static Result<NodeClasses*> of(Vm& vm);
};

// lineno, col_offset, end_lineno and end_col_offset.
inline constexpr uint32_t SourceRange::* kPositionFields[] = {
    &SourceRange::line, &SourceRange::column, &SourceRange::end_line, &SourceRange::end_column};
Str* position_name(size_t index);

}  // namespace stockade::py
