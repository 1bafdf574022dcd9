// Parser: recursive descent over Python 3.11's grammar. Only this folder includes this file.
//
// The first pass reads a token at most twice: targets are read as expressions and checked after,
// and only the headers of `with` and `match` are tried two ways. If it fails, a second pass reads
// the failed top-level statement again with `diagnosing_` set, which looks for the mistakes that
// have a message of their own. Those checks reread freely, so that pass remembers its results.
//
// A rule for part of an expression takes as much as makes sense; if nothing does, it returns null
// and takes nothing. A rule for a statement or a pattern calls give_up() instead. Either way the
// last token read is the one that "invalid syntax" points at.
#pragma once

#include "interp/syntax/tokenizer.h"

namespace stockade::py::syntax {

// What error messages call an expression: "function call", "literal".
std::string_view describe_expression(const ast::Expr& expression);

class Parser {
 public:
  Parser(Workspace& workspace, const SourceText& source, const ParseOptions& options);

  ast::Mod* run();

 private:
  using Expr = ast::Expr;
  using Stmt = ast::Stmt;
  using Pattern = ast::Pattern;
  using Exprs = Span<Expr*>;
  using Stmts = Span<Stmt*>;
  using ExprRule = Expr* (Parser::*)();
  using Mark = size_t;  // an index into tokens_

  struct GaveUp {};
  enum class Remembered : uint8_t { Expression, Disjunction, Primary };
  struct Memo {
    struct Result {
      Expr* node;
      uint32_t end;
      bool known;
    } results[3];
  };
  enum class TargetUse : uint8_t { Assign, Delete, Loop };
  struct CallArguments {
    Array<Expr*> positional;
    Array<ast::Keyword*> keywords;
    bool unpacks_keywords = false;

    explicit CallArguments(Workspace& workspace) : positional(workspace), keywords(workspace) {}
  };
  struct ParameterList;
  struct StringParts;
  struct FormatCursor;

  // Tokens.
  const Token& peek(size_t ahead = 0) {
    if (at_ + ahead >= tokens_.size()) read_through(at_ + ahead);
    return tokens_[at_ + ahead];
  }
  bool at(Tok kind) { return peek().kind == kind; }
  bool at(Tok first, Tok second) { return at(first) && peek(1).kind == second; }
  bool at_any(auto... kinds) { return (at(kinds) || ...); }
  bool at_word(std::string_view word) { return at(Tok::Name) && peek().text() == word; }
  bool accept(Tok kind) {
    bool found = at(kind);
    if (found) ++at_;
    return found;
  }
  const Token& take() {
    const Token& token = peek();
    ++at_;
    return token;
  }
  const Token& previous() const { return tokens_[at_ - 1]; }
  const Token& expect(Tok kind) {
    if (!at(kind)) give_up();
    return take();
  }
  std::nullptr_t back_to(Mark mark) {
    at_ = mark;
    return nullptr;
  }
  template <class T>
  T* required(T* node) {
    if (node == nullptr) give_up();
    return node;
  }
  // A node that reaches from `start` to the last token taken.
  template <class T, class... Fields>
  T* make(Mark start, Fields... fields) {
    return ast::make<T>(workspace_, range_from(start), fields...);
  }
  template <class T, class... Fields>
  T* make_unplaced(Fields... fields) {
    return ast::make<T>(workspace_, {}, fields...);
  }

  // parser.cpp
  void read_through(Mark last);
  SourceRange range_from(Mark start) const;
  Expr* remembering(Remembered which, ExprRule rule);
  ast::Mod* try_pass();
  ast::Mod* top_level();
  ast::Mod* file();
  ast::Mod* interactive_statement();
  ast::Mod* function_type();
  void expect_end();
  void require_version(int minor, std::string_view subject);
  [[noreturn]] static void give_up() { throw GaveUp(); }
  [[noreturn]] void fail(SourceRange where, std::string_view message);
  [[noreturn]] void fail_from(SourceRange start, std::string_view message);
  // At the last token read.
  [[noreturn]] void fail(std::string_view message,
                         SyntaxError::Kind kind = SyntaxError::Kind::Syntax);
  void expect_or_fail(Tok kind, std::string_view symbol);

  // parse_statements.cpp
  void statement(Array<Stmt*>& into);
  void simple_statements(Array<Stmt*>& into);
  Stmt* simple_statement();
  Stmt* expression_statement();
  Stmt* assignment(Mark start, Expr& first);
  Stmt* annotated_assignment(Mark start, Expr& target);
  Expr* assigned_value();
  Stmt* delete_statement();
  Stmt* import_statement();
  Stmt* import_from_statement();
  ast::Alias* alias(bool dotted);
  ast::Identifier dotted_name();
  Span<ast::Identifier> name_list();
  ast::String type_comment();

  // parse_blocks.cpp
  Stmt* compound_statement();
  void expect_header_colon();
  void enter_block(Mark header, std::string_view what);
  Stmts block(Mark header, std::string_view what);
  Stmts keyword_block(Tok keyword, std::string_view what);
  Stmt* if_statement();
  Stmt* while_statement();
  template <class Node>
  Stmt* for_statement();
  template <class Node>
  Stmt* with_statement();
  Span<ast::WithItem*> with_items(bool parenthesized);
  ast::WithItem* with_item();
  Stmt* try_statement();
  ast::ExceptHandler* except_clause();
  Stmt* definition();
  template <class Node>
  Stmt* function_definition(Exprs decorators);
  ast::String function_type_comment();
  Stmt* class_definition(Exprs decorators);

  // parse_patterns.cpp
  Stmt* match_statement();
  ast::MatchCase* case_block();
  Pattern* pattern();
  Pattern* sequence_item();
  Span<Pattern*> sequence_items(Pattern* first);
  Pattern* closed_pattern();
  Pattern* parenthesized_pattern();
  Pattern* mapping_pattern();
  Pattern* class_pattern(Mark start, Expr* type);
  ast::Identifier capture_name();
  Expr* dotted_value();
  Expr* literal_value();
  Expr* number_value_in_pattern();

  // parse_expressions.cpp
  Exprs comma_separated(Expr* first, ExprRule item);
  Expr* one_or_tuple(ExprRule item);
  Expr* starred(ExprRule operand);
  Expr* star_expressions() { return one_or_tuple(&Parser::star_expression); }
  Expr* star_expression() { return at(Tok::Star) ? starred(&Parser::bitwise_or) : expression(); }
  Expr* star_named_expression() {
    return at(Tok::Star) ? starred(&Parser::bitwise_or) : named_expression();
  }
  Expr* named_expression();
  Expr* walrus_or_expression();
  Expr* yield_expression();
  Expr* expression() { return remembering(Remembered::Expression, &Parser::read_expression); }
  Expr* read_expression();
  Expr* conditional();
  Expr* disjunction() { return remembering(Remembered::Disjunction, &Parser::read_disjunction); }
  Expr* read_disjunction();
  Expr* conjunction();
  Expr* boolean_chain(Tok keyword, ast::BoolOperator op, ExprRule operand);
  Expr* inversion();
  Expr* comparison();
  bool comparison_operator(ast::CompareOperator& op);
  Expr* bitwise_or() { return binary(1); }
  Expr* binary(int lowest_precedence);
  Expr* factor();
  Expr* unary(ast::UnaryOperator op, ExprRule operand);
  Expr* power();
  Expr* primary() { return remembering(Remembered::Primary, &Parser::read_primary); }
  Expr* read_primary();
  Expr* trailer(Mark start, Expr* value);
  Expr* slices();
  Expr* slice();
  Expr* atom();
  Expr* name();
  Expr* number();

  // parse_displays.cpp
  Expr* display();
  Expr* parenthesized();
  Expr* list_display();
  Expr* brace_display();
  Expr* dict_display(Mark start, Expr* first_key);
  Expr* dict_value(const Expr& key);
  template <class Comprehension, class... Elements>
  Expr* finish_comprehension(Mark start, Tok closer, Elements*... elements);
  Expr* generator(Mark start, Expr* element);
  bool at_comprehension() { return at(Tok::For) || at(Tok::Async, Tok::For); }
  Span<ast::Comprehension*> comprehension_clauses();
  ast::Comprehension* comprehension_clause();

  // parse_calls.cpp
  Expr* call(Mark start, Expr* function);
  bool arguments(CallArguments& into);
  bool argument(CallArguments& into);
  bool close_arguments(Mark first, bool any);
  Expr* lambda();
  ast::Arguments* parameters(Tok closer);
  bool parameter_item(ParameterList& list);
  bool slash_marker(ParameterList& list);
  bool star_parameter(ParameterList& list);
  bool named_parameter(ParameterList& list);
  ast::Arg* parameter(const ParameterList& list, ExprRule annotation = &Parser::expression);
  bool refuse(SourceRange where, std::string_view message);

  // parse_strings.cpp
  Expr* strings();
  void add_string(StringParts& parts, const Token& token);
  void add_text(StringParts& parts, std::string_view text, const FormatCursor& cursor);
  void add_formatted(StringParts& parts, FormatCursor& cursor, int depth);
  void add_field(StringParts& parts, FormatCursor& cursor, int depth);
  Expr* field_expression(FormatCursor& cursor, const char* end);
  void flush_text(StringParts& parts);
  void warn_of_escape(const FormatCursor& cursor, std::string_view message);

  // parse_targets.cpp
  Expr* star_targets() { return one_or_tuple(&Parser::star_target); }
  Expr* star_target() { return single_target(TargetUse::Assign); }
  Expr* delete_target() { return single_target(TargetUse::Delete); }
  Expr* single_target(TargetUse use);
  Expr* loop_targets();
  const Expr* find_bad_target(const Expr& target, TargetUse use);
  bool make_target(Expr& target, TargetUse use);
  void set_context(Expr& target, ast::Context context);
  void diagnose_target(const Expr* target, TargetUse use);

  // diagnose.cpp. Each throws if it finds its mistake at `start`, and otherwise takes nothing.
  void diagnose(Mark start, void (Parser::*check)());
  void check_missing_comma();
  void check_missing_else();
  void check_print_statement();
  void check_named_expression();
  void check_annotation_target();
  void check_assignment_target();
  void check_group();
  void check_comprehension();
  void check_keyword_argument();
  void check_arguments();
  void check_parenthesized_parameters(Tok closer);
  bool starts_with_sequence(Mark start);

  Workspace& workspace_;
  const SourceText source_;
  const ParseOptions& options_;
  Tokenizer tokenizer_;
  Pacer pacer_;
  Array<Token> tokens_;  // of the current top-level statement
  Mark at_ = 0;
  Mark failed_operator_ = 0;  // the last binary operator that had no right operand
  bool second_pass_ = false;
  bool diagnosing_ = false;
  Array<Memo> memos_;  // by token, in the second pass
};

}  // namespace stockade::py::syntax
