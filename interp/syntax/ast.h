// The syntax tree: one struct for each row of nodes.h, with Python's own names and positions.
//
// A field that holds a node is a pointer, null if absent; a list is a Span. An absent Identifier
// or String has a null data(). Trees may be of any depth, so whatever recurses checks the stack.
#pragma once

#include <cstdint>
#include <new>
#include <string_view>
#include <type_traits>

#include "base/span.h"
#include "interp/syntax/nodes.h"
#include "interp/syntax/workspace.h"

namespace stockade::py::ast {

using Identifier = std::string_view;
using String = std::string_view;
using Integer = int32_t;

constexpr bool present(std::string_view text) { return text.data() != nullptr; }

// A constant's value.
struct Literal {
  enum class Kind : uint8_t {
    None,
    False,
    True,
    Ellipsis,
    Int,        // integer
    BigInt,     // text: an optional '-', then digits as int(text, 0) reads them; never fits Int
    Float,      // real
    Complex,    // real, imaginary
    Str,        // text: UTF-8, in which surrogates are allowed
    Bytes,      // text
    Tuple,      // items, nested at most kDeepestLiteral deep
    FrozenSet,  // items
  };
  Kind kind = Kind::None;
  int64_t integer = 0;
  double real = 0;
  double imaginary = 0;
  std::string_view text = {};
  Span<const Literal> items = {};
};
inline constexpr int kDeepestLiteral = 200;

#define STOCKADE_AS_ENUM(name, ...) name,
enum class Context : uint8_t { STOCKADE_AST_CONTEXTS(STOCKADE_AS_ENUM) };
enum class BoolOperator : uint8_t { STOCKADE_AST_BOOL_OPERATORS(STOCKADE_AS_ENUM) };
enum class Operator : uint8_t { STOCKADE_AST_OPERATORS(STOCKADE_AS_ENUM) };
enum class UnaryOperator : uint8_t { STOCKADE_AST_UNARY_OPERATORS(STOCKADE_AS_ENUM) };
enum class CompareOperator : uint8_t { STOCKADE_AST_COMPARE_OPERATORS(STOCKADE_AS_ENUM) };
enum class Kind : uint8_t { STOCKADE_AST_NODES(STOCKADE_AS_ENUM, , , , ) };
#undef STOCKADE_AS_ENUM

struct Node {
  Kind node_kind;
  SourceRange range;  // all zero in the nodes to which Python gives no position

  template <class T>
  bool is() const {
    return node_kind == T::kKind;
  }
  // Null if the node is of another kind.
  template <class T, class Self>
  auto* try_as(this Self& self) {
    using Target = std::conditional_t<std::is_const_v<Self>, const T, T>;
    using Base = std::conditional_t<std::is_const_v<Self>, const Node, Node>;
    return self.node_kind == T::kKind ? static_cast<Target*>(static_cast<Base*>(&self)) : nullptr;
  }
  template <class T>
  auto& as(this auto& self) {
    CHECK(self.node_kind == T::kKind);
    return *self.template try_as<T>();
  }
};
struct Mod : Node {};
struct Stmt : Node {};
struct Expr : Node {};
struct Pattern : Node {};

#define STOCKADE_DECLARE(name, ...) struct name;
STOCKADE_AST_NODES(STOCKADE_DECLARE, , , , )
#undef STOCKADE_DECLARE

// How a field of type T is stored.
template <class T>
using Field = std::conditional_t<std::is_class_v<T> && !std::is_same_v<T, std::string_view> &&
                                     !std::is_same_v<T, Literal>,
                                 T*, T>;

#define STOCKADE_ONE(type, name) Field<type> name;
#define STOCKADE_SEQ(type, name) Span<Field<type>> name;
#define STOCKADE_DEFINE(name, python_name, base, fields) \
  struct name : base {                                   \
    static constexpr Kind kKind = Kind::name;            \
    fields                                               \
  };
STOCKADE_AST_NODES(STOCKADE_DEFINE, STOCKADE_ONE, STOCKADE_ONE, STOCKADE_SEQ, STOCKADE_SEQ)
#undef STOCKADE_DEFINE
#undef STOCKADE_SEQ
#undef STOCKADE_ONE

// A new node, with its leading fields in the table's order; the rest are empty.
template <class T, class... Fields>
T* make(Workspace& workspace, SourceRange range, Fields... fields) {
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wmissing-braces"
#pragma clang diagnostic ignored "-Wmissing-field-initializers"
  return new (workspace.allocate(sizeof(T))) T{Node{T::kKind, range}, fields...};
#pragma clang diagnostic pop
}

}  // namespace stockade::py::ast
