// One walk, driven by the reflection tables, with a check() for each kind that has rules of its
// own.
#include "interp/syntax/validate.h"

#include "interp/syntax/pacer.h"
#include "interp/syntax/reflection.h"
#include "interp/syntax/text_buffer.h"

namespace stockade::py {
namespace {

using namespace ast;

template <class T, class... Choices>
concept OneOf = (std::is_same_v<T, Choices> || ...);

bool is_constant(const Expr& node, auto... kinds) {
  return node.is<Constant>() && ((node.as<Constant>().value.kind == kinds) || ...);
}

bool is_real_number(const Expr& node) {
  return is_constant(node, Literal::Kind::Int, Literal::Kind::BigInt, Literal::Kind::Float);
}

const Expr& without_minus(const Expr& node) {
  const auto* unary = node.try_as<UnaryOp>();
  return unary != nullptr && unary->op == UnaryOperator::USub ? *unary->operand : node;
}

bool is_number_literal(const Expr& node) {
  if (const auto* sum = node.try_as<BinOp>()) {
    return (sum->op == Operator::Add || sum->op == Operator::Sub) &&
           is_real_number(without_minus(*sum->left)) &&
           is_constant(*sum->right, Literal::Kind::Complex);
  }
  return is_real_number(without_minus(node)) ||
         is_constant(without_minus(node), Literal::Kind::Complex);
}

bool is_singleton(const Literal& value) { return value.kind <= Literal::Kind::True; }

std::string_view name_of(Context context) {
  return members_of(FieldType::Context)[static_cast<size_t>(context)];
}

Context context_of(const Node& parent, const FieldInfo& field, Context inherited) {
  if (parent.is<Starred>() || parent.is<List>() || parent.is<Tuple>()) return inherited;
  if (parent.is<Delete>()) return Context::Del;
  return field.name.starts_with("target") || field.name == "optional_vars" ? Context::Store
                                                                           : Context::Load;
}

class Validator {
 public:
  explicit Validator(Workspace& workspace) : workspace_(workspace), pacer_(workspace) {}

  void visit(const Node& node, Context context) {
    workspace_.check_stack();
    const NodeInfo& info = info_of(node.node_kind);
    if (has_position(info.type)) check_range(node.range);
    if (info.type == FieldType::Expr) check_context(node, info, context);
    // Of several faults, CPython reports those in parameters and in `for` clauses first.
    if (!node.is<Arguments>()) check_rules(node);
    const size_t count = info.fields.size();
    const bool backwards = count != 0 && info.fields.back().type == FieldType::Comprehension;
    for (size_t i = 0; i < count; ++i) {
      const FieldInfo& field = info.fields[backwards ? count - 1 - i : i];
      if (is_node(field.type)) visit_field(node, field, context_of(node, field, context));
    }
    if (node.is<Arguments>()) check_rules(node);
  }

 private:
  void check_rules(const Node& node) {
    switch (node.node_kind) {
#define DISPATCH(name, ...) \
  case Kind::name:          \
    check(node.as<name>()); \
    break;
      STOCKADE_AST_NODES(DISPATCH, , , , )
#undef DISPATCH
    }
  }

  [[noreturn]] void reject(const auto&... parts) {
    throw InvalidTree{InvalidTree::Kind::Value, concat(workspace_, parts...)};
  }
  void require(bool condition, std::string_view message,
               InvalidTree::Kind kind = InvalidTree::Kind::Value) {
    pacer_.step();
    if (!condition) throw InvalidTree{kind, message};
  }

  void visit_field(const Node& parent, const FieldInfo& field, Context context) {
    Node* only = field.is_list() ? nullptr : field.get<Node*>(parent);
    for (const Node* child : field.is_list() ? field.get<Span<Node*>>(parent) : Span(&only, 1)) {
      pacer_.step();
      if (child != nullptr) {
        require(!child->is<MatchStar>() || parent.is<MatchSequence>(), "can't use MatchStar here");
        visit(*child, context);
      } else if (field.count == FieldInfo::Count::List) {
        reject("None disallowed in ",
               field.type == FieldType::Expr   ? "expression"
               : field.type == FieldType::Stmt ? "statement"
                                               : ast::name_of(field.type),
               " list");
      }
    }
  }

  void check_range(SourceRange range) {
    const auto line = static_cast<int32_t>(range.line);
    const auto end_line = static_cast<int32_t>(range.end_line);
    const auto column = static_cast<int32_t>(range.column);
    const auto end_column = static_cast<int32_t>(range.end_column);
    if (line > end_line) reject("AST node line range (", line, ", ", end_line, ") is not valid");
    if ((line < 0 && end_line != line) || (column < 0 && column != end_column)) {
      reject("AST node column range (", column, ", ", end_column, ") for line range (", line, ", ",
             end_line, ") is not valid");
    }
    if (line == end_line && column > end_column) {
      reject("line ", line, ", column ", column, '-', end_column, " is not a valid range");
    }
  }

  void check_context(const Node& node, const NodeInfo& info, Context wanted) {
    if (info.fields.back().type != FieldType::Context) {
      if (wanted == Context::Load) return;
      reject("expression which can't be assigned to in ", name_of(wanted), " context");
    }
    if (auto found = info.fields.back().get<Context>(node); found != wanted) {
      reject("expression must have ", name_of(wanted), " context but has ", name_of(found),
             " instead");
    }
  }

  // The named lists must have an item.
  void check_filled(const Node& node, Span<const std::string_view> names) {
    const NodeInfo& info = info_of(node.node_kind);
    for (const FieldInfo& field : info.fields) {
      for (std::string_view name : names) {
        if (field.name != name || !field.get<Span<const char>>(node).empty()) continue;
        reject("empty ", name, " on ", info.name);
      }
    }
  }

  void check_name(Identifier name) {
    pacer_.step();
    if (name == "None" || name == "True" || name == "False") {
      reject("identifier field can't represent '", name, "' constant");
    }
  }
  void check_capture(Identifier name) {
    require(name != "_", "can't capture name '_' in patterns");
    check_name(name);
  }
  void check_single_target(const Expr& target, std::string_view statement) {
    if (target.is<Tuple>() || target.is<List>() || target.is<Starred>()) {
      reject("invalid node type for ", statement);
    }
  }
  void check_is_text(const Expr* part) {
    require(part == nullptr || part->is<JoinedStr>() || part->is<FormattedValue>() ||
                is_constant(*part, Literal::Kind::Str),
            "the parts of an f-string must be strings");
  }
  void check_matched_value(const Expr& value) {
    if (value.is<Constant>() && !is_number_literal(value)) {
      require(is_constant(value, Literal::Kind::Str, Literal::Kind::Bytes),
              "unexpected constant inside of a literal pattern");
    } else {
      require(value.is<Attribute>() || value.is<JoinedStr>() || is_number_literal(value),
              "patterns may only match literals and attribute lookups");
    }
  }

  template <class T>
  void check(const T& node) {
    if constexpr (std::is_base_of_v<Stmt, T> || OneOf<T, ExceptHandler, MatchCase>) {
      check_filled(node, {"body", "targets", "items", "cases", "names"});
    } else if constexpr (OneOf<T, ListComp, SetComp, DictComp, GeneratorExp>) {
      require(!node.generators.empty(), "comprehension with no generators");
    }
    if constexpr (OneOf<T, Try, TryStar>) {
      std::string_view name = info_of(T::kKind).name;
      if (!node.handlers.empty()) return;
      if (node.finalbody.empty()) reject(name, " has neither except handlers nor finalbody");
      if (!node.orelse.empty()) reject(name, " has orelse but no except handlers");
    }
  }
  void check(const ImportFrom& node) {
    require(node.level >= 0, "Negative ImportFrom level");
    check_filled(node, {"names"});
  }
  void check(const AugAssign& node) { check_single_target(*node.target, "augmented assignment"); }
  void check(const AnnAssign& node) {
    require(node.simple == 0 || node.target->is<Name>(), "AnnAssign with simple non-Name target",
            InvalidTree::Kind::Type);
    check_single_target(*node.target, "annotated assignment");
  }
  void check(const Raise& node) {
    require(node.exc != nullptr || node.cause == nullptr, "Raise with cause but no exception");
  }
  void check(const Arguments& node) {
    require(node.defaults.size() <= node.posonlyargs.size() + node.args.size(),
            "more positional defaults than args on arguments");
    require(node.kw_defaults.size() == node.kwonlyargs.size(),
            "length of kwonlyargs is not the same as kw_defaults on arguments");
  }
  void check(const Name& node) { check_name(node.id); }
  void check(const NamedExpr& node) {
    require(node.target->is<Name>(), "NamedExpr target isn't a Name", InvalidTree::Kind::Type);
  }
  void check(const BoolOp& node) {
    require(node.values.size() >= 2, "BoolOp with less than 2 values");
  }
  void check(const Dict& node) {
    require(node.keys.size() == node.values.size(),
            "Dict doesn't have the same number of keys as values");
  }
  void check(const Compare& node) {
    require(!node.comparators.empty(), "Compare with no comparators");
    require(node.comparators.size() == node.ops.size(),
            "Compare has a different number of comparators and operands");
  }
  void check(const JoinedStr& node) {
    for (const Expr* part : node.values) check_is_text(part);
  }
  void check(const FormattedValue& node) {
    const Integer letter = node.conversion;
    if (letter != -1 && letter != 's' && letter != 'r' && letter != 'a') {
      reject("Unrecognized conversion character ", letter);
    }
    check_is_text(node.format_spec);
  }
  void check(const MatchValue& node) { check_matched_value(*node.value); }
  void check(const MatchSingleton& node) {
    require(is_singleton(node.value), "MatchSingleton can only contain None, True and False");
  }
  void check(const MatchMapping& node) {
    require(node.keys.size() == node.patterns.size(),
            "MatchMapping doesn't have the same number of keys as patterns");
    check_capture(node.rest);
    for (const Expr* key : node.keys) {
      pacer_.step();
      if (key == nullptr || (key->is<Constant>() && is_singleton(key->as<Constant>().value)))
        continue;
      check_matched_value(*key);
    }
  }
  void check(const MatchClass& node) {
    require(node.kwd_attrs.size() == node.kwd_patterns.size(),
            "MatchClass doesn't have the same number of keyword attributes as patterns");
    const Expr* root = node.cls;
    for (; root->is<Attribute>(); pacer_.step()) root = root->as<Attribute>().value;
    require(root->is<Name>(), "MatchClass cls field can only contain Name or Attribute nodes.");
    for (Identifier name : node.kwd_attrs) check_name(name);
  }
  void check(const MatchStar& node) { check_capture(node.name); }
  void check(const MatchAs& node) {
    check_capture(node.name);
    require(node.pattern == nullptr || present(node.name),
            "MatchAs must specify a target name if a pattern is given");
  }
  void check(const MatchOr& node) {
    require(node.patterns.size() >= 2, "MatchOr requires at least 2 patterns");
  }

  Workspace& workspace_;
  Pacer pacer_;
};

}  // namespace

void validate(Workspace& workspace, const ast::Mod& tree) {
  Validator(workspace).visit(tree, Context::Load);
}

}  // namespace stockade::py
