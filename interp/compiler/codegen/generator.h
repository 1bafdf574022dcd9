// Generator: turns one scope's tree into instructions. Its methods are in files by topic.
//
// Two rules let variables serve as operands and destinations with no copying:
// - A variable is read in place unless a walrus in the same statement could rebind it.
// - A destination that is a variable is written only by the last instruction on each path. One that
//   is a temporary holds nothing yet, so it may be used for intermediate values.
//
// Order of evaluation and positions are those of CPython 3.11.
#pragma once

#include "interp/compiler/codegen/emitter.h"

namespace stockade::py::compiler {

class Generator : Emitter {
 public:
  static ByteView generate(Compilation& compilation, const ast::Mod& tree);

 private:
  using Statements = Span<ast::Stmt*>;
  using Expressions = Span<ast::Expr*>;

  // Something that `break`, `continue` and `return` must leave properly. Lives on the C++ stack.
  struct Block {
    enum class Kind : uint8_t {
      Loop,
      Plain,         // only counts towards the depth
      Try,           // needs no code to leave
      TryFinally,    // `finally_body` must run
      Handling,      // an exception is being handled: `saved` is restored, and `name` unbound
      GroupHandler,  // an except* clause, which cannot be left
      With,          // `saved` holds __exit__
      AsyncWith,
    };
    Kind kind;
    Register saved = kNoRegister;
    Label on_break = {};
    Label on_continue = {};
    Statements finally_body = {};
    std::string_view name = {};
    SourceRange position = {};
    uint32_t outer_handler = kNoHandler;
    // Set by enter().
    uint32_t depth = 0;
    const Block* outer = nullptr;
  };

  // A list, tuple, set or dict that is built in pieces if it is long or has starred parts.
  struct Display {
    Op build;
    Register partial;
    size_t mark;
    uint32_t first_temporary;
    bool started = false;
  };

  struct PatternContext;

  Generator(Compilation& compilation, const ast::Node& node, const Generator* parent,
            std::string_view name, uint32_t first_line);

  // code_objects.cpp
  std::string_view qualify(const Generator* parent, std::string_view name) const;
  void lay_out_variables();
  void start_code();
  void start_function(const ast::Arguments& parameters, const ast::Constant* docstring);
  void namespace_body(Statements body, bool has_docstring);
  void module_body(const ast::Mod& tree);
  void return_none();
  void end_inner_code();
  void make_closure(const Scope& inner, Register destination);

  // definitions.cpp
  template <class Definition>
  void function_definition(const Definition& definition);
  void lambda(const ast::Lambda& lambda, Register destination);
  void class_definition(const ast::ClassDef& definition);
  void class_body(const ast::ClassDef& definition);
  void make_function(const ast::Node& node, const ast::Arguments& parameters,
                     const ast::Expr* returns, Register destination, auto generate_body);
  Register keyword_defaults(const ast::Arguments& parameters);
  Register parameter_annotations(const ast::Arguments& parameters, const ast::Expr* returns);
  Register annotation_value(const ast::Expr& annotation);
  void define(std::string_view name, Expressions decorators, auto make);

  // names.cpp
  std::string_view mangled(std::string_view name) const;
  uint32_t name_constant(std::string_view name);
  Symbol symbol_of(std::string_view name) const;
  void refuse_debug(std::string_view name) const;
  // The register of a plain local variable, or kNoRegister.
  Register variable_of(std::string_view name) const;
  Register variable_of(const ast::Expr& target) const;
  // The target's variable if it has one, so that storing takes no instruction; else a temporary.
  Register destination_for(const ast::Expr* target);
  Register destination_for(std::string_view name);
  void load_name(std::string_view name, Register destination);
  void store_name(std::string_view name, Source value);
  void delete_name(std::string_view name);
  void clear_name(std::string_view name);

  // assignments.cpp
  void assign(const ast::Assign& statement);
  bool assign_in_parallel(const ast::Expr& target, const ast::Expr& value);
  bool rebinds(const ast::Expr& target, Source source) const;
  void assign_augmented(const ast::AugAssign& statement);
  void assign_annotated(const ast::AnnAssign& statement);
  void evaluate_annotated_index(const ast::Expr& index);
  void store(const ast::Expr& target, Source value);
  void unpack(Expressions targets, Register value);
  void emit_unpack(Register value, size_t mark, std::optional<size_t> star, std::string_view what);
  void delete_target(const ast::Expr& target);

  // expressions.cpp. `scratch` is a destination that the caller has yet to write, if any.
  void evaluate_into(const ast::Expr& expression, Register destination);
  void evaluate_unfolded(const ast::Expr& expression, Register destination);
  Register evaluate(const ast::Expr& expression, Register scratch = kNoRegister);
  Register evaluate_optional(const ast::Expr* expression);
  Source evaluate_source(const ast::Expr& expression, Register scratch = kNoRegister);
  Source evaluate_iterable(const ast::Expr& expression);
  void discard(const ast::Expr& expression);
  Register read_in_place(const ast::Expr& expression);
  void binary(const ast::BinOp& operation, Register destination);
  void subscript(const ast::Subscript& subscript, Register destination);
  size_t list_slice(const ast::Slice& slice);
  void formatted_value(const ast::FormattedValue& field, Register destination);
  void joined_string(Expressions parts, Register destination);
  void yield(const ast::Yield& expression, Register destination);
  void yield_from(const ast::YieldFrom& expression, Register destination);
  void emit_yield(Register destination, Register value);
  void await(Register destination, Register awaitable, Awaited what);
  bool in_async_code() const;
  bool may_await_at_top() const;
  SourceRange position_of_name(const ast::Attribute& attribute, SourceRange whole) const;
  static BinaryOp binary_op(ast::Operator op);

  // conditions.cpp
  void jump_if(const ast::Expr& condition, bool sense, Label target);
  void jump_if_all_or_any(const ast::BoolOp& operation, bool sense, Label target);
  void for_each_link(const ast::Compare& chain, auto emit_link);
  void compare(const ast::Compare& chain, Register destination);
  void short_circuit(const ast::BoolOp& operation, Register destination);
  void conditional(const ast::IfExp& expression, Register destination);

  // displays.cpp
  Display begin_display(Op build, Register destination);
  // Call after listing an item, or a key and its value.
  void item_listed(Display& display);
  void flush(Display& display);
  void end_display(Display& display, Register destination);
  void add_elements(Display& display, Expressions elements);
  void sequence(Op build, Expressions elements, Register destination);
  void dictionary(const ast::Dict& dict, Register destination);
  void list_constant(const ast::Literal& literal);

  // calls.cpp
  void call(const ast::Call& call, Register destination);
  void get_method(const ast::Attribute& attribute, Register pair);
  bool is_plain_super(const ast::Expr& expression) const;
  // `leading` arguments come before those in the tree.
  void call_with(Op op, Register destination, Register callee, Span<const Register> leading,
                 Expressions arguments, Span<ast::Keyword*> keywords);
  Register gather_positional(Span<const Register> leading, Expressions arguments);
  Register gather_keywords(Register callee, Span<ast::Keyword*> keywords);
  void check_keywords(Span<ast::Keyword*> keywords);
  void emit_call(Register destination, Register callee, Span<const Register> arguments);

  // comprehensions.cpp
  void comprehension(const ast::Expr& expression, Register destination);
  void comprehension_loop(Span<ast::Comprehension*> clauses, Register iterator, Register result);
  void comprehension_item(Register result);

  // statements.cpp
  void statements(Statements body);
  void statement(const ast::Stmt& statement);
  void expression_statement(const ast::Expr& value);
  void if_statement(const ast::If& statement);
  void while_statement(const ast::While& statement);
  template <class For>
  void for_statement(const For& statement);
  // What a loop over an iterator has before its body, and after.
  struct Iteration {
    Register iterator;
    Register item;
    Label body;
    Label next;
    uint32_t exhausted;  // a handler, in an asynchronous loop
    SourceRange position;
  };
  Iteration begin_iteration(Register iterator, const ast::Expr& target, bool is_async);
  void end_iteration(const Iteration& iteration);
  void return_statement(const ast::Return& statement);
  void leave_loop(bool continues);
  void assert_statement(const ast::Assert& statement);
  void import_statement(const ast::Import& statement);
  void import_from(const ast::ImportFrom& statement);

  // blocks.cpp
  Override<const Block*> enter(Block& block);
  // Emits what leaves the blocks inside `stop`, and leaves block_ and handler_ outside them.
  void unwind_to(const Block* stop);
  void leave(const Block& block);
  template <class Try>
  void try_statement(const Try& statement);
  void try_except(const ast::Try& statement);
  void try_except(const ast::TryStar& statement);
  // The state of code that runs with an exception as the handled one.
  struct Handling {
    Register exception;
    Register saved;
    uint32_t cleanup;
    uint32_t outer_handler;
  };
  Handling begin_handling(uint32_t handler);
  void pass_on(const Handling& handling);
  void end_handling(const Handling& handling);
  Handling try_body(Statements body, Statements orelse, Label end);
  void except_clause(const ast::ExceptHandler& clause, const Handling& handling, Label end);
  void except_star_clause(const ast::ExceptHandler& clause, Register rest, Register raised);
  void with_statement(Span<ast::WithItem*> items, Statements body, bool is_async);
  Register call_exit(Register exit, Register exception, bool is_async);

  // patterns.cpp
  void match_statement(const ast::Match& statement);
  void pattern(const ast::Pattern& pattern, Register subject, PatternContext& context);
  void subpattern(const ast::Pattern& pattern, Register subject, PatternContext& context);
  void subpatterns(Span<ast::Pattern*> first, Span<ast::Pattern*> second, Register values,
                   PatternContext& context);
  void capture(std::string_view name, Register value, PatternContext& context);
  void as_pattern(const ast::MatchAs& pattern, Register subject, PatternContext& context);
  void or_pattern(const ast::MatchOr& pattern, Register subject, PatternContext& context);
  void sequence_pattern(Span<ast::Pattern*> items, Register subject, PatternContext& context);
  void mapping_pattern(const ast::MatchMapping& pattern, Register subject, PatternContext& context);
  void class_pattern(const ast::MatchClass& pattern, Register subject, PatternContext& context);
  void require_length(Register subject, CompareOp op, size_t length, Label on_failure);
  void check_pattern_keys(Expressions keys);

  // warnings.cpp
  std::string_view evident_type(const ast::Expr& expression);
  void warn_if_not_callable(const ast::Expr& callee);
  void warn_about_subscript(const ast::Subscript& subscript);
  void warn_about_identity(const ast::Compare& chain);

  Scope& scope_;
  const Block* block_ = nullptr;
  Register class_cell_ = kNoRegister;
  bool near_walrus_ = false;  // the current statement has one
};

}  // namespace stockade::py::compiler
