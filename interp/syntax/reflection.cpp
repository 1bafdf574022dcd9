// The tables behind reflection.h.
#include "interp/syntax/reflection.h"

#include <cstddef>

namespace stockade::py::ast {
namespace {

template <class T>
constexpr FieldType type_of_node() {
#define MATCH(type, ...) \
  if (std::is_base_of_v<type, T>) return FieldType::type;
  STOCKADE_AST_TYPES(MATCH)
#undef MATCH
}

// Each array ends with a blank entry, because C++ has no empty arrays.
template <class T>
struct FieldsOf;

#pragma clang diagnostic ignored "-Winvalid-offsetof"
#define FIELD(type, name, count) \
  {#name, FieldType::type, FieldInfo::Count::count, offsetof(Self, name)},
#define ONE(type, name) FIELD(type, name, One)
#define OPT(type, name) FIELD(type, name, Optional)
#define SEQ(type, name) FIELD(type, name, List)
#define GAPS(type, name) FIELD(type, name, ListWithGaps)
#define FIELDS(name, python_name, base, ...)             \
  template <>                                            \
  struct FieldsOf<name> {                                \
    using Self = name;                                   \
    static constexpr FieldInfo kAll[] = {__VA_ARGS__{}}; \
  };
STOCKADE_AST_NODES(FIELDS, ONE, OPT, SEQ, GAPS)

template <class T>
constexpr NodeInfo describe(std::string_view name) {
  Span<const FieldInfo> fields = FieldsOf<T>::kAll;
  return {name, type_of_node<T>(), sizeof(T), fields.first(fields.size() - 1)};
}

#define DESCRIBE(name, python_name, ...) describe<name>(#python_name),
constexpr NodeInfo kNodes[] = {STOCKADE_AST_NODES(DESCRIBE, , , , )};

#define PYTHON_NAME(type, name) #name,
constexpr std::string_view kTypeNames[] = {STOCKADE_AST_TYPES(PYTHON_NAME)};

#define NAME(name) #name,
constexpr std::string_view kContexts[] = {STOCKADE_AST_CONTEXTS(NAME)};
constexpr std::string_view kBoolOperators[] = {STOCKADE_AST_BOOL_OPERATORS(NAME)};
constexpr std::string_view kOperators[] = {STOCKADE_AST_OPERATORS(NAME)};
constexpr std::string_view kUnaryOperators[] = {STOCKADE_AST_UNARY_OPERATORS(NAME)};
constexpr std::string_view kCompareOperators[] = {STOCKADE_AST_COMPARE_OPERATORS(NAME)};

}  // namespace

Span<const NodeInfo> all_nodes() { return kNodes; }

std::string_view name_of(FieldType type) { return Span(kTypeNames)[static_cast<size_t>(type)]; }

bool has_position(FieldType type) {
  using enum FieldType;
  return type == Stmt || type == Expr || type == Pattern || type == ExceptHandler || type == Arg ||
         type == Keyword || type == Alias;
}

Span<const std::string_view> members_of(FieldType type) {
  switch (type) {
    case FieldType::Context:
      return kContexts;
    case FieldType::BoolOperator:
      return kBoolOperators;
    case FieldType::Operator:
      return kOperators;
    case FieldType::UnaryOperator:
      return kUnaryOperators;
    case FieldType::CompareOperator:
      return kCompareOperators;
    default:
      return {};
  }
}

}  // namespace stockade::py::ast
