// What is done with a tree: writing it back as text, and checking one made by hand.
#include <gtest/gtest.h>

#include "interp/syntax/unparse.h"
#include "interp/syntax/validate.h"
#include "tests/syntax/test_workspace.h"

namespace stockade::py {
namespace {

class Trees : public testing::Test {
 protected:
  ast::Expression& read(std::string_view source) {
    return parse(workspace_, source, {.mode = ParseMode::Eval})->as<ast::Expression>();
  }
  std::string_view rewrite(std::string_view source) {
    return unparse(workspace_, *read(source).body);
  }

  // What validate() says after `damage` is done to the expression.
  template <class T>
  std::string_view complaint(std::string_view source, void (*damage)(T&)) {
    ast::Expression& tree = read(source);
    damage(tree.body->as<T>());
    try {
      validate(workspace_, tree);
    } catch (const InvalidTree& invalid) {
      return invalid.message;
    }
    return "";
  }

  TestWorkspace workspace_;
};

TEST_F(Trees, CanonicalTextIsKept) {
  for (const char* source :
       {"dict[str, list[int | None]]", "(a + b) * c ** (-d)", "(a ** b) ** c", "a[1:2, ::3, *b]",
        "lambda a, /, b=1, *, c, **d: (a, b)", "f(x for x in y if z)", "f(*a, k=1, **b)",
        "{**a, 'b': ...}", "f'{a!r:>{b}}{{'", "1 .real", "(yield)", "((a := 1),)", "u\"it's\"",
        "a if not b else c < d <= e", "1e+16 + 1e-05j", "b'\\xff\\n'"}) {
    EXPECT_EQ(rewrite(source), source);
  }
}

TEST_F(Trees, OtherTextIsMadeCanonical) {
  EXPECT_EQ(rewrite("( a )+(b*c)"), "a + b * c");
  EXPECT_EQ(rewrite("0x1_0000_0000_0000_0000"), "18446744073709551616");
}

TEST_F(Trees, ValidationAcceptsWhatTheParserMakes) {
  EXPECT_NO_THROW(validate(workspace_, *parse(workspace_, R"(
for a, *b in c: del d[0], (e.f,)
with g as [h]: i += (j := f'{k!r:{l}}')
match m:
    case [-1 + 2j, *_] | {None: n.o, **p} | Q(r='s') as t: pass
)")));
}

TEST_F(Trees, ValidationNamesTheFault) {
  using namespace ast;
  EXPECT_EQ(complaint<Name>("a", [](Name& node) { node.ctx = Context::Store; }),
            "expression must have Load context but has Store instead");
  EXPECT_EQ(complaint<List>("[a]", [](List& node) { node.elts[0] = nullptr; }),
            "None disallowed in expression list");
  EXPECT_EQ(complaint<Compare>("a < b", [](Compare& node) { node.ops = {}; }),
            "Compare has a different number of comparators and operands");
  EXPECT_EQ(complaint<Lambda>("lambda a=1: a", [](Lambda& node) { node.args->args = {}; }),
            "more positional defaults than args on arguments");
  EXPECT_EQ(complaint<Name>("a", [](Name& node) { node.range.line = 2; }),
            "AST node line range (2, 1) is not valid");
}

}  // namespace
}  // namespace stockade::py
