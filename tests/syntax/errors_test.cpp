// Syntax errors. The expected text and offsets are those of CPython 3.11.
#include <gtest/gtest.h>

#include "interp/syntax/encoding.h"
#include "tests/syntax/test_workspace.h"

namespace stockade::py {
namespace {

std::string error_of(std::string_view source) {
  constexpr std::string_view kKinds[] = {"Syntax", "Indentation", "Tab"};
  TestWorkspace workspace;
  try {
    parse(workspace, source);
  } catch (const SyntaxError& error) {
    return std::string(concat(workspace, kKinds[static_cast<int>(error.kind)], ' ',
                              error.range.line, ':', error.excerpt.offset, '-',
                              error.range.end_line, ':', error.excerpt.end_offset, ' ',
                              error.message));
  }
  return "no error";
}

constexpr std::pair<std::string_view, std::string_view> kMistakes[] = {
    {"f(a b)", "Syntax 1:3-1:6 invalid syntax. Perhaps you forgot a comma?"},
    {"x = [1,\n 2\n 3]", "Syntax 2:2-3:3 invalid syntax. Perhaps you forgot a comma?"},
    {"if a\n b", "Syntax 1:5-1:5 expected ':'"},
    {"def f:\n b", "Syntax 1:6-1:7 expected '('"},
    {"x = (1,\ny = 2", "Syntax 1:5-1:0 '(' was never closed"},
    {"x = [1, 2)",
     "Syntax 1:10-1:10 closing parenthesis ')' does not match opening parenthesis '['"},
    {"a)", "Syntax 1:2-1:2 unmatched ')'"},
    {"f() = 1",
     "Syntax 1:1-1:4 cannot assign to function call here. Maybe you meant '==' instead of '='?"},
    {"if a = 1: b", "Syntax 1:4-1:9 invalid syntax. Maybe you meant '==' or ':=' instead of '='?"},
    {"a, 1 = b",
     "Syntax 1:4-1:5 cannot assign to literal here. Maybe you meant '==' instead of '='?"},
    {"a + 1 += 2", "Syntax 1:1-1:6 'expression' is an illegal expression for augmented assignment"},
    {"del a, f()", "Syntax 1:8-1:11 cannot delete function call"},
    {"for 1 in a: b", "Syntax 1:5-1:6 cannot assign to literal"},
    {"with a as f(): b", "Syntax 1:11-1:14 cannot assign to function call"},
    {"a, b: int", "Syntax 1:1-1:2 only single target (not tuple) can be annotated"},
    {"print \"a\"",
     "Syntax 1:1-1:10 Missing parentheses in call to 'print'. Did you mean print(...)?"},
    {"a if b", "Syntax 1:1-1:7 expected 'else' after 'if' expression"},
    {"{1: 2, 3}", "Syntax 1:8-1:0 ':' expected after dictionary key"},
    {"{1:}", "Syntax 1:3-1:4 expression expected after dictionary key and ':'"},
    {"f(a=1, b)", "Syntax 1:9-1:10 positional argument follows keyword argument"},
    {"f(**a, *b)", "Syntax 1:8-1:9 iterable argument unpacking follows keyword argument unpacking"},
    {"f(a.b=1)", "Syntax 1:3-1:7 expression cannot contain assignment, perhaps you meant \"==\"?"},
    {"f(a for a in b, 1)", "Syntax 1:3-1:15 Generator expression must be parenthesized"},
    {"[a, b for a in c]",
     "Syntax 1:2-1:6 did you forget parentheses around the comprehension target?"},
    {"[*a for a in b]", "Syntax 1:2-1:4 iterable unpacking cannot be used in comprehension"},
    {"def f(a=1, b): c", "Syntax 1:12-1:13 non-default argument follows default argument"},
    {"def f(*): c", "Syntax 1:7-1:8 named arguments must follow bare *"},
    {"lambda (a, b): c", "Syntax 1:8-1:14 Lambda expression parameters cannot be parenthesized"},
    {"try:\n a\nb", "Syntax 3:1-3:2 expected 'except' or 'finally' block"},
    {"try: a\nexcept A, B: c", "Syntax 2:8-2:12 multiple exception types must be parenthesized"},
    {"try: a\nexcept A: b\nexcept* B: c",
     "Syntax 3:1-3:8 cannot have both 'except' and 'except*' on the same 'try'"},
    {"from a import b,",
     "Syntax 1:17-1:17 trailing comma not allowed without surrounding parentheses"},
    {"match a:\n case C(k=1, 2): b",
     "Syntax 2:14-2:15 positional patterns follow keyword patterns"},
    {"if a:\nb", "Indentation 2:1-2:2 expected an indented block after 'if' statement on line 1"},
    {"a\n b", "Indentation 2:1-2:-1 unexpected indent"},
    {"if a:\n  b\n c", "Indentation 3:3-3:-1 unindent does not match any outer indentation level"},
    {"if a:\n\tb\n        c", "Tab 3:1-3:0 inconsistent use of tabs and spaces in indentation"},
    {"'é' + 'b", "Syntax 1:7-1:7 unterminated string literal (detected at line 1)"},
    {"\"\"\"a\nb", "Syntax 1:1-1:1 unterminated triple-quoted string literal (detected at line 2)"},
    {"a = é€", "Syntax 1:6-1:6 invalid character '€' (U+20AC)"},
    {"a\u00a0b", "Syntax 1:2-1:2 invalid non-printable character U+00A0"},
    {"09",
     "Syntax 1:1-1:2 leading zeros in decimal integer literals are not permitted; use an 0o prefix "
     "for octal integers"},
    {"1__0", "Syntax 1:2-1:2 invalid decimal literal"},
    {"0b12", "Syntax 1:4-1:4 invalid digit '2' in binary literal"},
    {"a \\ b", "Syntax 1:4-1:0 unexpected character after line continuation character"},
    {"b'é'", "Syntax 1:1-1:5 bytes can only contain ASCII literal characters"},
    {"'a' b'b'", "Syntax 1:9-1:9 cannot mix bytes and nonbytes literals"},
    {"'\\x4'",
     "Syntax 1:6-1:6 (unicode error) 'unicodeescape' codec can't decode bytes in position 0-2: "
     "truncated \\xXX escape"},
    {"'\\N{NO SUCH}'",
     "Syntax 1:14-1:14 (unicode error) 'unicodeescape' codec can't decode bytes in position 0-10: "
     "unknown Unicode character name"},
    {"f'{a'", "Syntax 1:6-1:6 f-string: expecting '}'"},
    {"f'{}'", "Syntax 1:6-1:6 f-string: empty expression not allowed"},
    {"f'}'", "Syntax 1:5-1:5 f-string: single '}' is not allowed"},
    {"f'{a!x}'",
     "Syntax 1:9-1:9 f-string: invalid conversion character: expected 's', 'r', or 'a'"},
    {"f'{a b}'", "Syntax 1:2-1:5 f-string: invalid syntax. Perhaps you forgot a comma?"},
    {"a = 1 $ 2", "Syntax 1:7-1:8 invalid syntax"},
    {"a b\n'c", "Syntax 2:1-2:1 unterminated string literal (detected at line 2)"},
};

TEST(Errors, MatchCPython) {
  for (auto [source, expected] : kMistakes) EXPECT_EQ(error_of(source), expected) << source;
}

TEST(Errors, QuoteTheirLine) {
  TestWorkspace workspace;
  try {
    parse(workspace, "a\r\nb c\r\nd\r\n");
    FAIL();
  } catch (const SyntaxError& error) {
    EXPECT_EQ(error.excerpt.text, "b c\n");
  }
}

TEST(Errors, BadBytes) {
  EXPECT_EQ(error_of(std::string_view("a\n#\0", 4)),
            "Syntax 2:0-2:0 source code cannot contain null bytes");
  EXPECT_TRUE(error_of("'a\xff'").ends_with("byte 0xff in position 1: invalid start byte"));
  EXPECT_TRUE(error_of("a\xe2\x82").ends_with("in position 1-2: unexpected end of data"));
}

TEST(Encoding, IsDeclaredOnTheFirstTwoLines) {
  TestWorkspace workspace;
  auto declared = [&](std::string_view bytes) { return find_encoding(workspace, bytes).declared; };
  EXPECT_EQ(declared("# -*- coding: Latin_1-unix -*-"), "iso-8859-1");
  EXPECT_EQ(declared("#!python\r\n # vim: fileencoding=cp1252\n"), "cp1252");
  EXPECT_EQ(declared("\n\n# coding: cp1252"), "");
  EXPECT_EQ(declared("a\n# coding: cp1252"), "");
  EXPECT_EQ(declared("a # coding: cp1252"), "");

  SourceEncoding marked = find_encoding(workspace, "\xEF\xBB\xBF#coding=UTF-8");
  EXPECT_TRUE(marked.has_bom);
  EXPECT_EQ(marked.declared, "utf-8");
  EXPECT_EQ(marked.body, "#coding=UTF-8");
}

}  // namespace
}  // namespace stockade::py
