// Trees and positions for valid source, and the parser's limits from both sides.
#include "interp/syntax/parser.h"

#include <gtest/gtest.h>

#include "tests/syntax/test_workspace.h"

namespace stockade::py {
namespace {

std::string tree_of(std::string_view source, const ParseOptions& options = {},
                    bool positions = false) {
  TestWorkspace workspace;
  try {
    return TreeWriter(workspace, positions).text_of(parse(workspace, source, options));
  } catch (const SyntaxError& error) {
    return std::string(error.message);
  }
}

std::string expression(std::string_view source, bool positions = false) {
  std::string tree = tree_of(source, {.mode = ParseMode::Eval}, positions);
  constexpr std::string_view kRoot = "Expression(";
  return tree.starts_with(kRoot) ? tree.substr(kRoot.size(), tree.size() - kRoot.size() - 1) : tree;
}

std::string repeat(std::string_view text, size_t count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

bool parses(std::string_view source) {
  TestWorkspace workspace;
  try {
    return parse(workspace, source) != nullptr;
  } catch (const SyntaxError&) {
    return false;
  }
}

TEST(Parser, OperatorsBindAsInPython) {
  EXPECT_EQ(expression("a - b - c * d"),
            "BinOp(BinOp(Name(a Load) Sub Name(b Load)) Sub "
            "BinOp(Name(c Load) Mult Name(d Load)))");
  EXPECT_EQ(expression("-a ** -b"),
            "UnaryOp(USub BinOp(Name(a Load) Pow UnaryOp(USub Name(b Load))))");
  EXPECT_EQ(expression("not a is not b"),
            "UnaryOp(Not Compare(Name(a Load) [IsNot] [Name(b Load)]))");
}

TEST(Parser, ColumnsCountBytesAndLeaveOutGroupingParentheses) {
  EXPECT_EQ(expression("('é') + \\\n b", true),
            "BinOp@1:0-2:2(Constant@1:1-1:5('é' -) Add Name@2:1-2:2(b Load))");
}

TEST(Parser, Numbers) {
  EXPECT_EQ(expression("0x7fff_ffff_ffff_ffff"), "Constant(9223372036854775807 -)");
  EXPECT_EQ(expression("0x8000_0000_0000_0000"), "Constant(9223372036854775808 -)");
  EXPECT_EQ(expression("1_0.5e-1"), "Constant(1.05 -)");
  EXPECT_EQ(expression("1e999"), "Constant(1e309 -)");
  EXPECT_EQ(expression("1e-999"), "Constant(0.0 -)");
  EXPECT_EQ(expression("012j"), "Constant(12j -)");
}

TEST(Parser, Escapes) {
  EXPECT_EQ(expression(R"('\101\x42\u0043' r'\n')"), R"(Constant('ABC\\n' -))");
  EXPECT_EQ(expression(R"('\N{em dash}\N{CJK UNIFIED IDEOGRAPH-4E00}\ud800')"),
            R"(Constant('—一\ud800' -))");
  EXPECT_EQ(expression(R"(b'\xff\u0041')"), R"(Constant(b'\xff\\u0041' -))");
}

TEST(Parser, NamesAreNormalized) { EXPECT_EQ(expression("ﬁ"), "Name(fi Load)"); }

TEST(Parser, FormatStrings) {
  EXPECT_EQ(expression("f'{{{x = :>{w}}'"),
            "JoinedStr([Constant('{x = ' -) FormattedValue(Name(x Load) -1 "
            "JoinedStr([Constant('>' -) FormattedValue(Name(w Load) -1 -)]))])");
}

TEST(Parser, FormatStringsMayReuseTheirQuotes) {
  EXPECT_EQ(expression(R"(f"{d["k"]:'^9}")"), expression(R"(f"{d['k']:'^9}")"));
  EXPECT_EQ(
      expression(R"(f"{f"{"\n"}"}")"),
      R"(JoinedStr([FormattedValue(JoinedStr([FormattedValue(Constant('\n' -) -1 -)]) -1 -)]))");
  EXPECT_EQ(expression("f'{a # it's }\n}'"), "JoinedStr([FormattedValue(Name(a Load) -1 -)])");
}

TEST(Parser, TargetsGetTheirContext) {
  EXPECT_EQ(
      tree_of("for a, *b.c in d: del (e,)"),
      "Module([For(Tuple([Name(a Store) Starred(Attribute(Name(b Load) c Store) Store)] Store) "
      "Name(d Load) [Delete([Tuple([Name(e Del)] Del)])] [] -)] [])");
}

TEST(Parser, ParenthesesAfterWith) {
  EXPECT_EQ(tree_of("with (a as b, c,): pass"), tree_of("with a as b, c: pass"));
  EXPECT_EQ(tree_of("with (a, b) as c: pass"),
            "Module([With([withitem(Tuple([Name(a Load) Name(b Load)] Load) Name(c Store))] "
            "[Pass()] -)] [])");
}

TEST(Parser, MatchIsAKeywordOnlyBeforeABlock) {
  EXPECT_EQ(tree_of("match (x)"), "Module([Expr(Call(Name(match Load) [Name(x Load)] []))] [])");
  EXPECT_EQ(
      tree_of("match (x):\n case C(k=[*_]) | None as y: pass"),
      "Module([Match(Name(x Load) [match_case(MatchAs(MatchOr([MatchClass(Name(C Load) [] [k] "
      "[MatchSequence([MatchStar(-)])]) MatchSingleton(None)]) y) - [Pass()])])] [])");
}

TEST(Parser, LineEndsTabsAndFormFeeds) {
  const std::string expected = tree_of("if a:\n b = '''\n'''\n");
  EXPECT_EQ(tree_of("if a:\r\n\tb = '''\r\n'''\r\n"), expected);
  EXPECT_EQ(tree_of("\fif a:\r\r b = '''\r'''"), expected);
}

TEST(Parser, TypeCommentsOnRequest) {
  constexpr std::string_view kSource = "a = 1 # type: int\n# type: ignore[x]\n";
  EXPECT_EQ(tree_of(kSource), tree_of("a = 1"));
  EXPECT_EQ(tree_of(kSource, {.type_comments = true}),
            "Module([Assign([Name(a Store)] Constant(1 -) int)] [TypeIgnore(2 [x])])");
  EXPECT_EQ(tree_of("(a, *b) -> c", {.mode = ParseMode::FuncType}),
            "FunctionType([Name(a Load) Name(b Load)] Name(c Load))");
}

TEST(Parser, InteractiveInputMayBeIncomplete) {
  const ParseOptions options{
      .mode = ParseMode::Single, .dont_imply_dedent = true, .allow_incomplete_input = true};
  for (const char* source : {"if a:", "if a:\n b", "(1,", "'''a\n"}) {
    EXPECT_EQ(tree_of(source, options), "incomplete input") << source;
  }
  EXPECT_EQ(tree_of("if a:\n b\n", options),
            "Interactive([If(Name(a Load) [Expr(Name(b Load))] [])])");
  EXPECT_EQ(tree_of("a b\n", options), "invalid syntax");
  EXPECT_EQ(tree_of("a\nb\n", options),
            "multiple statements found while compiling a single statement");
}

TEST(Parser, WarnsOnceEvenIfItRereads) {
  TestWorkspace workspace;
  parse(workspace, "with ('\\d', f'{1if a else b}') as c: pass");
  EXPECT_EQ(workspace.warnings, (std::vector<std::string>{"1: invalid escape sequence '\\d'",
                                                          "1: invalid decimal literal"}));
  workspace.warnings_are_errors = true;
  EXPECT_THROW(parse(workspace, "'\\d'"), SyntaxError);
}

TEST(Limits, Brackets) {
  EXPECT_TRUE(parses(repeat("[", 200) + repeat("]", 200)));
  EXPECT_EQ(tree_of(repeat("[", 201) + repeat("]", 201)), "too many nested parentheses");
}

TEST(Limits, Indents) {
  auto nested = [](size_t depth) {
    std::string source;
    for (size_t i = 0; i < depth; ++i) source += repeat(" ", i) + "if a:\n";
    return source + repeat(" ", depth) + "pass";
  };
  EXPECT_TRUE(parses(nested(99)));
  EXPECT_EQ(tree_of(nested(100)), "too many levels of indentation");
}

TEST(Limits, Digits) {
  EXPECT_TRUE(parses(repeat("9", 4300)));
  EXPECT_FALSE(parses(repeat("9", 4301)));
}

TEST(Limits, ChainsUseNoStack) {
  for (const char* link : {"+a", ".a", "()", "[0]", " or a", "<a", ",a", "=a"}) {
    EXPECT_TRUE(parses("a" + repeat(link, 100'000))) << link;
  }
  EXPECT_TRUE(parses("if a: pass\n" + repeat("elif a: pass\n", 100'000)));
}

TEST(Limits, RecursionChecksTheStack) {
  for (const char* link : {"-", "not ", "lambda:", "a**", "a if a else "}) {
    EXPECT_THROW(parses(repeat(link, 300'000) + "a"), TestWorkspace::OutOfStack) << link;
  }
}

// Polls count the work done.
TEST(Limits, NestedMistakesTakeLittleWork) {
  for (const char* level : {"(", "f(", "f(k=", "a[", "{a:", "[a,*", "a|b^c&d<<e+f*(",
                            "(lambda a=", "[a for a in ", "(a if ", "f(a, b for b in "}) {
    std::string_view opening = level;
    char bracket = opening[opening.find_first_of("([{")];
    TestWorkspace workspace;
    std::string source = repeat(level, 90) + "?" +
                         repeat(bracket == '('   ? ")"
                                : bracket == '[' ? "]"
                                                 : "}",
                                90);
    EXPECT_THROW(parse(workspace, source), SyntaxError) << level;
    EXPECT_LT(workspace.polls, 1000U) << level;
  }
}

TEST(Limits, LongTokensPoll) {
  for (const char* start : {"#", "'", "f'", "a", "0x"}) {
    TestWorkspace workspace;
    parse(workspace, start + repeat("a", 100'000) + (std::string(start).ends_with("'") ? "'" : ""));
    EXPECT_GT(workspace.polls, 300U) << start;
  }
}

}  // namespace
}  // namespace stockade::py
