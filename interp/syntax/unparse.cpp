// Expressions to text, with only the parentheses that precedence needs.
#include "interp/syntax/unparse.h"

#include <utility>

#include "interp/syntax/literal_text.h"
#include "interp/syntax/pacer.h"

namespace stockade::py {
namespace {

using namespace ast;

// How tightly an expression binds.
// clang-format off
enum Level : uint8_t {
  kTuple, kTest, kOr, kAnd, kNot, kComparison, kBitOr, kBitXor, kBitAnd, kShift, kSum, kProduct,
  kFactor, kPower, kAwait, kAtom,
};
// clang-format on

Level above(Level level) { return static_cast<Level>(level + 1); }

struct Symbol {
  std::string_view text;
  Level level;
};
constexpr Symbol kOperators[] = {
    {" + ", kSum},     {" - ", kSum},    {" * ", kProduct}, {" @ ", kProduct}, {" / ", kProduct},
    {" % ", kProduct}, {" ** ", kPower}, {" << ", kShift},  {" >> ", kShift},  {" | ", kBitOr},
    {" ^ ", kBitXor},  {" & ", kBitAnd}, {" // ", kProduct}};
constexpr Symbol kUnaryOperators[] = {
    {"~", kFactor}, {"not ", kNot}, {"+", kFactor}, {"-", kFactor}};
constexpr Symbol kBoolOperators[] = {{" and ", kAnd}, {" or ", kOr}};
constexpr std::string_view kComparisons[] = {" == ", " != ", " < ",      " <= ", " > ",
                                             " >= ", " is ", " is not ", " in ", " not in "};

Symbol symbol_of(Operator op) { return Span(kOperators)[static_cast<size_t>(op)]; }
Symbol symbol_of(UnaryOperator op) { return Span(kUnaryOperators)[static_cast<size_t>(op)]; }
Symbol symbol_of(BoolOperator op) { return Span(kBoolOperators)[static_cast<size_t>(op)]; }

Level level_of(const Expr& node) {
  switch (node.node_kind) {
    case Kind::BoolOp:
      return symbol_of(node.as<BoolOp>().op).level;
    case Kind::BinOp:
      return symbol_of(node.as<BinOp>().op).level;
    case Kind::UnaryOp:
      return symbol_of(node.as<UnaryOp>().op).level;
    case Kind::Lambda:
    case Kind::IfExp:
      return kTest;
    case Kind::Compare:
      return kComparison;
    case Kind::Await:
      return kAwait;
    case Kind::NamedExpr:
      return kTuple;
    case Kind::Tuple:
      return node.as<Tuple>().elts.empty() ? kAtom : kTuple;
    default:
      return kAtom;
  }
}

class Unparser {
 public:
  explicit Unparser(Workspace& workspace)
      : workspace_(workspace), pacer_(workspace), out_(workspace) {}

  std::string_view text() const { return out_.view(); }

  // `prefix`, then `node` if there is one.
  void add(std::string_view prefix, const Expr* node, Level context = kTest) {
    if (node == nullptr) return;
    workspace_.check_stack();
    pacer_.step();
    const bool enclose = level_of(*node) < context;
    out_ << prefix << (enclose ? "(" : "");
    switch (node->node_kind) {
#define DISPATCH(name, python_name, base, ...) \
  case Kind::name:                             \
    write_if_expression<name>(*node);          \
    break;
      STOCKADE_AST_NODES(DISPATCH, , , , )
#undef DISPATCH
    }
    if (enclose) out_ << ')';
  }

 private:
  // Gives "" and then ", " for ever.
  struct Commas {
    bool started = false;
    std::string_view next() { return std::exchange(started, true) ? ", " : ""; }
  };

  template <class T>
  void write_if_expression(const Expr& node) {
    if constexpr (std::is_base_of_v<Expr, T>) write(node.as<T>());
  }

  void add_list(std::string_view opening, Span<Expr*> items, std::string_view closing) {
    out_ << opening;
    Commas commas;
    for (const Expr* item : items) add(commas.next(), item);
    out_ << closing;
  }

  void add_clauses(Span<Comprehension*> clauses, char closing) {
    for (const Comprehension* clause : clauses) {
      add(clause->is_async != 0 ? " async for " : " for ", clause->target, kTuple);
      add(" in ", clause->iter, kOr);
      for (const Expr* condition : clause->ifs) add(" if ", condition, kOr);
    }
    out_ << closing;
  }

  void add_parameter(std::string_view prefix, const Arg& parameter, const Expr* fallback) {
    pacer_.step();
    out_ << prefix << parameter.arg;
    add(": ", parameter.annotation);
    add("=", fallback);
  }

  void add_parameters(const Arguments& list) {
    Commas commas;
    const size_t only = list.posonlyargs.size();
    const size_t count = only + list.args.size();
    const size_t required = count - list.defaults.size();
    for (size_t i = 0; i < count; ++i) {
      add_parameter(commas.next(), i < only ? *list.posonlyargs[i] : *list.args[i - only],
                    i < required ? nullptr : list.defaults[i - required]);
      if (i + 1 == only) out_ << ", /";
    }
    if (list.vararg != nullptr || !list.kwonlyargs.empty()) out_ << commas.next() << '*';
    if (list.vararg != nullptr) add_parameter("", *list.vararg, nullptr);
    for (size_t i = 0; i < list.kwonlyargs.size(); ++i) {
      add_parameter(", ", *list.kwonlyargs[i], list.kw_defaults[i]);
    }
    if (list.kwarg != nullptr) {
      out_ << commas.next();
      add_parameter("**", *list.kwarg, nullptr);
    }
  }

  // Writes part of an f-string's body, before quoting.
  void add_format_part(const Expr& part) {
    workspace_.check_stack();
    if (const auto* joined = part.try_as<JoinedStr>()) {
      for (const Expr* value : joined->values) add_format_part(*value);
    } else if (const auto* constant = part.try_as<Constant>();
               constant != nullptr && constant->value.kind == Literal::Kind::Str) {
      for (char byte : constant->value.text) {
        pacer_.step();
        out_ << byte;
        if (byte == '{' || byte == '}') out_ << byte;
      }
    } else {
      const auto* field = part.try_as<FormattedValue>();
      field != nullptr ? write(*field) : add_field(part, -1, nullptr);
    }
  }

  void add_field(const Expr& value, Integer conversion, const Expr* spec) {
    Unparser inner(workspace_);
    inner.add("", &value, kOr);
    out_ << (inner.text().starts_with('{') ? "{ " : "{") << inner.text();
    if (conversion == 's' || conversion == 'r' || conversion == 'a') {
      out_ << '!' << static_cast<char>(conversion);
    }
    if (spec != nullptr) {
      out_ << ':';
      add_format_part(*spec);
    }
    out_ << '}';
  }

  void write(const FormattedValue& node) {
    add_field(*node.value, node.conversion, node.format_spec);
  }
  void write(const JoinedStr& node) {
    Unparser body(workspace_);
    body.add_format_part(node);
    write_literal(workspace_, {.kind = Literal::Kind::Str, .text = body.text()}, out_ << 'f');
  }
  void write(const Constant& node) { write_literal(workspace_, node.value, out_ << node.kind); }
  void write(const Name& node) { out_ << node.id; }
  void write(const BoolOp& node) {
    Symbol symbol = symbol_of(node.op);
    for (size_t i = 0; i < node.values.size(); ++i) {
      add(i == 0 ? "" : symbol.text, node.values[i], above(symbol.level));
    }
  }
  void write(const BinOp& node) {
    auto [symbol, level] = symbol_of(node.op);
    const bool binds_right = node.op == Operator::Pow;
    add("", node.left, binds_right ? above(level) : level);
    add(symbol, node.right, binds_right ? level : above(level));
  }
  void write(const UnaryOp& node) {
    auto [symbol, level] = symbol_of(node.op);
    add(symbol, node.operand, level);
  }
  void write(const Compare& node) {
    add("", node.left, kBitOr);
    for (size_t i = 0; i < node.ops.size(); ++i) {
      add(Span(kComparisons)[static_cast<size_t>(node.ops[i])], node.comparators[i], kBitOr);
    }
  }
  void write(const NamedExpr& node) {
    add("", node.target, kAtom);
    add(" := ", node.value, kAtom);
  }
  void write(const Lambda& node) {
    out_ << (node.args->args.empty() && node.args->posonlyargs.empty() ? "lambda" : "lambda ");
    add_parameters(*node.args);
    add(": ", node.body);
  }
  void write(const IfExp& node) {
    add("", node.body, kOr);
    add(" if ", node.test, kOr);
    add(" else ", node.orelse);
  }
  void write(const Dict& node) {
    out_ << '{';
    Commas commas;
    for (size_t i = 0; i < node.keys.size(); ++i) {
      out_ << commas.next();
      add("", node.keys[i]);
      node.keys[i] != nullptr ? add(": ", node.values[i]) : add("**", node.values[i], kBitOr);
    }
    out_ << '}';
  }
  void write(const Set& node) { add_list(node.elts.empty() ? "{*()" : "{", node.elts, "}"); }
  void write(const List& node) { add_list("[", node.elts, "]"); }
  void write(const Tuple& node) {
    add_list("", node.elts, node.elts.empty() ? "()" : node.elts.size() == 1 ? "," : "");
  }
  void write(const ListComp& node) {
    add("[", node.elt);
    add_clauses(node.generators, ']');
  }
  void write(const SetComp& node) {
    add("{", node.elt);
    add_clauses(node.generators, '}');
  }
  void write(const GeneratorExp& node) {
    add("(", node.elt);
    add_clauses(node.generators, ')');
  }
  void write(const DictComp& node) {
    add("{", node.key);
    add(": ", node.value);
    add_clauses(node.generators, '}');
  }
  void write(const Await& node) { add("await ", node.value, kAtom); }
  void write(const Yield& node) {
    out_ << "(yield";
    add(" ", node.value);
    out_ << ')';
  }
  void write(const YieldFrom& node) {
    add("(yield from ", node.value);
    out_ << ')';
  }
  void write(const Call& node) {
    add("", node.func, kAtom);
    if (node.args.size() == 1 && node.keywords.empty() && node.args[0]->is<GeneratorExp>()) {
      return add("", node.args[0]);
    }
    add_list("(", node.args, "");
    Commas commas{!node.args.empty()};
    for (const Keyword* keyword : node.keywords) {
      out_ << commas.next() << keyword->arg;
      add(present(keyword->arg) ? "=" : "**", keyword->value);
    }
    out_ << ')';
  }
  void write(const Attribute& node) {
    add("", node.value, kAtom);
    const auto* constant = node.value->try_as<Constant>();
    const bool after_integer =
        constant != nullptr && (constant->value.kind == Literal::Kind::Int ||
                                constant->value.kind == Literal::Kind::BigInt);
    out_ << (after_integer ? " ." : ".") << node.attr;
  }
  void write(const Subscript& node) {
    add("", node.value, kAtom);
    add("[", node.slice, kTuple);
    out_ << ']';
  }
  void write(const Starred& node) { add("*", node.value, kBitOr); }
  void write(const Slice& node) {
    add("", node.lower);
    out_ << ':';
    add("", node.upper);
    add(":", node.step);
  }

  Workspace& workspace_;
  Pacer pacer_;
  TextBuffer out_;
};

}  // namespace

std::string_view unparse(Workspace& workspace, const ast::Expr& expression) {
  Unparser unparser(workspace);
  unparser.add("", &expression);
  return unparser.text();
}

}  // namespace stockade::py
