// Python 3.11's abstract grammar as tables. ast.h makes structs of them, reflection.h data.
#pragma once

// X(struct, name in Python, base, fields). A field is ONE (required), OPT (may be absent), SEQ
// (a list) or GAPS (a list whose items may be null).
// clang-format off
#define STOCKADE_AST_FUNCTION_FIELDS(ONE, OPT, SEQ)                                                \
  ONE(Identifier, name) ONE(Arguments, args) SEQ(Stmt, body) SEQ(Expr, decorator_list)             \
  OPT(Expr, returns) OPT(String, type_comment)
#define STOCKADE_AST_FOR_FIELDS(ONE, OPT, SEQ)                                                     \
  ONE(Expr, target) ONE(Expr, iter) SEQ(Stmt, body) SEQ(Stmt, orelse) OPT(String, type_comment)
#define STOCKADE_AST_WITH_FIELDS(ONE, OPT, SEQ)                                                    \
  SEQ(WithItem, items) SEQ(Stmt, body) OPT(String, type_comment)
#define STOCKADE_AST_TRY_FIELDS(ONE, OPT, SEQ)                                                     \
  SEQ(Stmt, body) SEQ(ExceptHandler, handlers) SEQ(Stmt, orelse) SEQ(Stmt, finalbody)

#define STOCKADE_AST_NODES(X, ONE, OPT, SEQ, GAPS)                                                 \
  X(Module, Module, Mod, SEQ(Stmt, body) SEQ(TypeIgnore, type_ignores))                            \
  X(Interactive, Interactive, Mod, SEQ(Stmt, body))                                                \
  X(Expression, Expression, Mod, ONE(Expr, body))                                                  \
  X(FunctionType, FunctionType, Mod, SEQ(Expr, argtypes) ONE(Expr, returns))                       \
                                                                                                   \
  X(FunctionDef, FunctionDef, Stmt, STOCKADE_AST_FUNCTION_FIELDS(ONE, OPT, SEQ))                   \
  X(AsyncFunctionDef, AsyncFunctionDef, Stmt, STOCKADE_AST_FUNCTION_FIELDS(ONE, OPT, SEQ))         \
  X(ClassDef, ClassDef, Stmt, ONE(Identifier, name) SEQ(Expr, bases) SEQ(Keyword, keywords)        \
    SEQ(Stmt, body) SEQ(Expr, decorator_list))                                                     \
  X(Return, Return, Stmt, OPT(Expr, value))                                                        \
  X(Delete, Delete, Stmt, SEQ(Expr, targets))                                                      \
  X(Assign, Assign, Stmt, SEQ(Expr, targets) ONE(Expr, value) OPT(String, type_comment))           \
  X(AugAssign, AugAssign, Stmt, ONE(Expr, target) ONE(Operator, op) ONE(Expr, value))              \
  X(AnnAssign, AnnAssign, Stmt, ONE(Expr, target) ONE(Expr, annotation) OPT(Expr, value)           \
    ONE(Integer, simple))                                                                          \
  X(For, For, Stmt, STOCKADE_AST_FOR_FIELDS(ONE, OPT, SEQ))                                        \
  X(AsyncFor, AsyncFor, Stmt, STOCKADE_AST_FOR_FIELDS(ONE, OPT, SEQ))                              \
  X(While, While, Stmt, ONE(Expr, test) SEQ(Stmt, body) SEQ(Stmt, orelse))                         \
  X(If, If, Stmt, ONE(Expr, test) SEQ(Stmt, body) SEQ(Stmt, orelse))                               \
  X(With, With, Stmt, STOCKADE_AST_WITH_FIELDS(ONE, OPT, SEQ))                                     \
  X(AsyncWith, AsyncWith, Stmt, STOCKADE_AST_WITH_FIELDS(ONE, OPT, SEQ))                           \
  X(Match, Match, Stmt, ONE(Expr, subject) SEQ(MatchCase, cases))                                  \
  X(Raise, Raise, Stmt, OPT(Expr, exc) OPT(Expr, cause))                                           \
  X(Try, Try, Stmt, STOCKADE_AST_TRY_FIELDS(ONE, OPT, SEQ))                                        \
  X(TryStar, TryStar, Stmt, STOCKADE_AST_TRY_FIELDS(ONE, OPT, SEQ))                                \
  X(Assert, Assert, Stmt, ONE(Expr, test) OPT(Expr, msg))                                          \
  X(Import, Import, Stmt, SEQ(Alias, names))                                                       \
  X(ImportFrom, ImportFrom, Stmt, OPT(Identifier, module) SEQ(Alias, names) OPT(Integer, level))   \
  X(Global, Global, Stmt, SEQ(Identifier, names))                                                  \
  X(Nonlocal, Nonlocal, Stmt, SEQ(Identifier, names))                                              \
  X(ExprStmt, Expr, Stmt, ONE(Expr, value))                                                        \
  X(Pass, Pass, Stmt, )                                                                            \
  X(Break, Break, Stmt, )                                                                          \
  X(Continue, Continue, Stmt, )                                                                    \
                                                                                                   \
  X(BoolOp, BoolOp, Expr, ONE(BoolOperator, op) SEQ(Expr, values))                                 \
  X(NamedExpr, NamedExpr, Expr, ONE(Expr, target) ONE(Expr, value))                                \
  X(BinOp, BinOp, Expr, ONE(Expr, left) ONE(Operator, op) ONE(Expr, right))                        \
  X(UnaryOp, UnaryOp, Expr, ONE(UnaryOperator, op) ONE(Expr, operand))                             \
  X(Lambda, Lambda, Expr, ONE(Arguments, args) ONE(Expr, body))                                    \
  X(IfExp, IfExp, Expr, ONE(Expr, test) ONE(Expr, body) ONE(Expr, orelse))                         \
  X(Dict, Dict, Expr, GAPS(Expr, keys) SEQ(Expr, values))                                          \
  X(Set, Set, Expr, SEQ(Expr, elts))                                                               \
  X(ListComp, ListComp, Expr, ONE(Expr, elt) SEQ(Comprehension, generators))                       \
  X(SetComp, SetComp, Expr, ONE(Expr, elt) SEQ(Comprehension, generators))                         \
  X(DictComp, DictComp, Expr, ONE(Expr, key) ONE(Expr, value) SEQ(Comprehension, generators))      \
  X(GeneratorExp, GeneratorExp, Expr, ONE(Expr, elt) SEQ(Comprehension, generators))               \
  X(Await, Await, Expr, ONE(Expr, value))                                                          \
  X(Yield, Yield, Expr, OPT(Expr, value))                                                          \
  X(YieldFrom, YieldFrom, Expr, ONE(Expr, value))                                                  \
  X(Compare, Compare, Expr, ONE(Expr, left) SEQ(CompareOperator, ops) SEQ(Expr, comparators))      \
  X(Call, Call, Expr, ONE(Expr, func) SEQ(Expr, args) SEQ(Keyword, keywords))                      \
  X(FormattedValue, FormattedValue, Expr, ONE(Expr, value) ONE(Integer, conversion)                \
    OPT(Expr, format_spec))                                                                        \
  X(JoinedStr, JoinedStr, Expr, SEQ(Expr, values))                                                 \
  X(Constant, Constant, Expr, ONE(Literal, value) OPT(String, kind))                               \
  X(Attribute, Attribute, Expr, ONE(Expr, value) ONE(Identifier, attr) ONE(Context, ctx))          \
  X(Subscript, Subscript, Expr, ONE(Expr, value) ONE(Expr, slice) ONE(Context, ctx))               \
  X(Starred, Starred, Expr, ONE(Expr, value) ONE(Context, ctx))                                    \
  X(Name, Name, Expr, ONE(Identifier, id) ONE(Context, ctx))                                       \
  X(List, List, Expr, SEQ(Expr, elts) ONE(Context, ctx))                                           \
  X(Tuple, Tuple, Expr, SEQ(Expr, elts) ONE(Context, ctx))                                         \
  X(Slice, Slice, Expr, OPT(Expr, lower) OPT(Expr, upper) OPT(Expr, step))                         \
                                                                                                   \
  X(MatchValue, MatchValue, Pattern, ONE(Expr, value))                                             \
  X(MatchSingleton, MatchSingleton, Pattern, ONE(Literal, value))                                  \
  X(MatchSequence, MatchSequence, Pattern, SEQ(Pattern, patterns))                                 \
  X(MatchMapping, MatchMapping, Pattern, SEQ(Expr, keys) SEQ(Pattern, patterns)                    \
    OPT(Identifier, rest))                                                                         \
  X(MatchClass, MatchClass, Pattern, ONE(Expr, cls) SEQ(Pattern, patterns)                         \
    SEQ(Identifier, kwd_attrs) SEQ(Pattern, kwd_patterns))                                         \
  X(MatchStar, MatchStar, Pattern, OPT(Identifier, name))                                          \
  X(MatchAs, MatchAs, Pattern, OPT(Pattern, pattern) OPT(Identifier, name))                        \
  X(MatchOr, MatchOr, Pattern, SEQ(Pattern, patterns))                                             \
                                                                                                   \
  X(Comprehension, comprehension, Node, ONE(Expr, target) ONE(Expr, iter) SEQ(Expr, ifs)           \
    ONE(Integer, is_async))                                                                        \
  X(ExceptHandler, ExceptHandler, Node, OPT(Expr, type) OPT(Identifier, name) SEQ(Stmt, body))     \
  X(Arguments, arguments, Node, SEQ(Arg, posonlyargs) SEQ(Arg, args) OPT(Arg, vararg)              \
    SEQ(Arg, kwonlyargs) GAPS(Expr, kw_defaults) OPT(Arg, kwarg) SEQ(Expr, defaults))              \
  X(Arg, arg, Node, ONE(Identifier, arg) OPT(Expr, annotation) OPT(String, type_comment))          \
  X(Keyword, keyword, Node, OPT(Identifier, arg) ONE(Expr, value))                                 \
  X(Alias, alias, Node, ONE(Identifier, name) OPT(Identifier, asname))                             \
  X(WithItem, withitem, Node, ONE(Expr, context_expr) OPT(Expr, optional_vars))                    \
  X(MatchCase, match_case, Node, ONE(Pattern, pattern) OPT(Expr, guard) SEQ(Stmt, body))           \
  X(TypeIgnore, TypeIgnore, Node, ONE(Integer, lineno) ONE(String, tag))

// The members of each enumeration.
#define STOCKADE_AST_CONTEXTS(X) X(Load) X(Store) X(Del)
#define STOCKADE_AST_BOOL_OPERATORS(X) X(And) X(Or)
#define STOCKADE_AST_OPERATORS(X)                                                                  \
  X(Add) X(Sub) X(Mult) X(MatMult) X(Div) X(Mod) X(Pow) X(LShift) X(RShift) X(BitOr) X(BitXor)     \
  X(BitAnd) X(FloorDiv)
#define STOCKADE_AST_UNARY_OPERATORS(X) X(Invert) X(Not) X(UAdd) X(USub)
#define STOCKADE_AST_COMPARE_OPERATORS(X)                                                          \
  X(Eq) X(NotEq) X(Lt) X(LtE) X(Gt) X(GtE) X(Is) X(IsNot) X(In) X(NotIn)
// clang-format on
