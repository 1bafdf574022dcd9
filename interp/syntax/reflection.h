// The shapes of the tree's nodes as data, for code that treats all kinds alike.
#pragma once

#include "interp/syntax/ast.h"

namespace stockade::py::ast {

// X(type, name in Python's grammar). Nodes come first, then enumerations, then plain data.
// clang-format off
#define STOCKADE_AST_TYPES(X)                                                                      \
  X(Mod, mod) X(Stmt, stmt) X(Expr, expr) X(Pattern, pattern) X(ExceptHandler, excepthandler)      \
  X(TypeIgnore, type_ignore) X(Comprehension, comprehension) X(Arguments, arguments) X(Arg, arg)   \
  X(Keyword, keyword) X(Alias, alias) X(WithItem, withitem) X(MatchCase, match_case)               \
  X(Context, expr_context) X(BoolOperator, boolop) X(Operator, operator)                           \
  X(UnaryOperator, unaryop) X(CompareOperator, cmpop)                                              \
  X(Identifier, identifier) X(String, string) X(Integer, int) X(Literal, constant)
// clang-format on

#define STOCKADE_AS_ENUM(name, ...) name,
enum class FieldType : uint8_t { STOCKADE_AST_TYPES(STOCKADE_AS_ENUM) };
#undef STOCKADE_AS_ENUM

constexpr bool is_node(FieldType type) { return type < FieldType::Context; }
// Whether Python gives the type a base class, with a subclass for each kind.
constexpr bool is_abstract(FieldType type) { return type <= FieldType::TypeIgnore; }
constexpr bool is_enumeration(FieldType type) {
  return type >= FieldType::Context && type < FieldType::Identifier;
}
// Whether Python shows the range of such a node.
bool has_position(FieldType type);
std::string_view name_of(FieldType type);
// The names of an enumeration's members, in order.
Span<const std::string_view> members_of(FieldType type);

struct FieldInfo {
  enum class Count : uint8_t { One, Optional, List, ListWithGaps };
  std::string_view name;
  FieldType type;
  Count count;
  uint16_t offset;

  bool is_list() const { return count >= Count::List; }
  // T is Node*, uint8_t (an enumeration), Identifier, Integer or Literal; or a Span of one.
  template <class T>
  T get(const Node& node) const {
    T value;
    __builtin_memcpy(&value, reinterpret_cast<const char*>(&node) + offset, sizeof(T));
    return value;
  }
  template <class T>
  void set(Node& node, const T& value) const {
    __builtin_memcpy(reinterpret_cast<char*>(&node) + offset, &value, sizeof(T));
  }
};

// Calls use<T>() with the T that FieldInfo::get takes for one value of this type.
template <class Use>
auto with_storage_of(FieldType type, Use&& use) {
  if (is_node(type)) return use.template operator()<Node*>();
  if (is_enumeration(type)) return use.template operator()<uint8_t>();
  if (type == FieldType::Integer) return use.template operator()<Integer>();
  if (type == FieldType::Literal) return use.template operator()<Literal>();
  return use.template operator()<std::string_view>();
}

struct NodeInfo {
  std::string_view name;  // as in Python
  FieldType type;
  uint16_t size;
  Span<const FieldInfo> fields;
};

// Indexed by Kind.
Span<const NodeInfo> all_nodes();
inline const NodeInfo& info_of(Kind kind) { return all_nodes()[static_cast<size_t>(kind)]; }

// Calls visit(Node&) with each node that is directly under `node`, in the order of its fields.
template <class Visit>
void for_each_child(const Node& node, Visit&& visit) {
  for (const FieldInfo& field : info_of(node.node_kind).fields) {
    if (!is_node(field.type)) continue;
    if (!field.is_list()) {
      if (Node* child = field.get<Node*>(node)) visit(*child);
      continue;
    }
    for (Node* child : field.get<Span<Node*>>(node)) {
      if (child != nullptr) visit(*child);
    }
  }
}

}  // namespace stockade::py::ast
