// The errors and warnings of the symbol table and the generator, as CPython 3.11 words them.
#include "tests/compiler/compiled.h"

namespace stockade::py {
namespace {

struct Case {
  std::string_view source;
  std::string_view expected;
};

constexpr Case kErrors[] = {
    {"def f(a, a): pass", "1:9 duplicate argument 'a' in function definition"},
    {"def f(a):\n global a", "2:1 name 'a' is parameter and global"},
    {"def f():\n a\n global a", "3:1 name 'a' is used prior to global declaration"},
    {"def f():\n a = 1\n nonlocal a", "3:1 name 'a' is assigned to before nonlocal declaration"},
    {"def f():\n global a\n a: int", "3:1 annotated name 'a' can't be global"},
    {"nonlocal a", "1:0 nonlocal declaration not allowed at module level"},
    {"def f():\n nonlocal a", "2:1 no binding for nonlocal 'a' found"},
    {"def f():\n global a\n nonlocal a", "2:1 name 'a' is nonlocal and global"},
    {"def f():\n from a import *", "2:15 import * only allowed at module level"},
    {"[i := 1 for i in x]",
     "1:1 assignment expression cannot rebind comprehension iteration variable 'i'"},
    {"[i for i in (j := x)]",
     "1:13 assignment expression cannot be used in a comprehension iterable expression"},
    {"[j for i in x if (j := i) for j in y]",
     "1:30 comprehension inner loop cannot rebind assignment expression target 'j'"},
    {"class A: [j := 1 for i in x]",
     "1:10 assignment expression within a comprehension cannot be used in a class body"},
    {"def f(): [(yield) for i in x]", "1:11 'yield' inside list comprehension"},
    {"from __future__ import annotations\ndef f(a: (b := 1)): pass",
     "2:10 'named expression' can not be used within an annotation"},
    {"x = 1\nfrom __future__ import annotations",
     "2:0 from __future__ imports must occur at the beginning of the file"},
    {"from __future__ import braces", "1:0 not a chance"},
    {"from __future__ import flying", "1:0 future feature flying is not defined"},
    {"return", "1:0 'return' outside function"},
    {"yield", "1:0 'yield' outside function"},
    {"await x", "1:0 'await' outside function"},
    {"def f(): await x", "1:9 'await' outside async function"},
    {"def f():\n async for a in b: pass", "2:1 'async for' outside async function"},
    {"def f():\n async with a: pass", "2:1 'async with' outside async function"},
    {"def f(): [a async for a in b]",
     "1:9 asynchronous comprehension outside of an asynchronous function"},
    {"async def f(): yield from a", "1:15 'yield from' inside async function"},
    {"async def f():\n yield\n return 1", "3:1 'return' with value in async generator"},
    {"break", "1:0 'break' outside loop"},
    {"while a: pass\nelse: continue", "2:6 'continue' not properly in loop"},
    {"while a:\n try: pass\n except* E: break",
     "3:12 'break', 'continue' and 'return' cannot appear in an except* block"},
    {"try: pass\nexcept: pass\nexcept E: pass", "2:0 default 'except:' must be last"},
    {"f(a=1, a=2)", "1:7 keyword argument repeated: a"},
    {"__debug__ = 1", "1:0 cannot assign to __debug__"},
    {"del __debug__", "1:4 cannot delete __debug__"},
    {"f(__debug__=1)", "1:0 cannot assign to __debug__"},
    {"*a = b", "1:0 starred assignment target must be in a list or tuple"},
    {"a = *b", "1:4 can't use starred expression here"},
    {"*a, *b = c", "1:0 multiple starred expressions in assignment"},
    {"match a:\n case b: pass\n case c: pass",
     "2:6 name capture 'b' makes remaining patterns unreachable"},
    {"match a:\n case _ | 1: pass", "2:6 wildcard makes remaining patterns unreachable"},
    {"match a:\n case [b, b]: pass", "2:10 multiple assignments to name 'b' in pattern"},
    {"match a:\n case [b] | [c]: pass", "2:13 alternative patterns bind different names"},
    {"match a:\n case [*b, *c]: pass", "2:6 multiple starred names in sequence pattern"},
    {"match a:\n case {0: b, -0.0: c}: pass", "2:6 mapping pattern checks duplicate key (-0.0)"},
    {"match a:\n case f'': pass", "2:6 patterns may only match literals and attribute lookups"},
    {"match a:\n case C(b=1, b=2): pass", "2:15 attribute name repeated in class pattern: b"},
};

constexpr Case kWarnings[] = {
    {"a is 1", "1: \"is\" with a literal. Did you mean \"==\"?"},
    {"a is not ''", "1: \"is not\" with a literal. Did you mean \"!=\"?"},
    {"assert (a, b)", "1: assertion is always true, perhaps remove parentheses?"},
    {"[(1, 2) (3, 4)]", "1: 'tuple' object is not callable; perhaps you missed a comma?"},
    {"None[a]", "1: 'NoneType' object is not subscriptable; perhaps you missed a comma?"},
    {"[a][b, c]",
     "1: list indices must be integers or slices, not tuple; perhaps you missed a comma?"},
};

TEST(Diagnostics, Errors) {
  for (auto [source, expected] : kErrors) EXPECT_EQ(Compiled(source).error, expected) << source;
}

TEST(Diagnostics, Warnings) {
  for (auto [source, expected] : kWarnings) {
    EXPECT_EQ(Compiled(source).workspace.warnings, std::vector{std::string(expected)});
  }
  EXPECT_TRUE(Compiled("a is None; (lambda: 1)(); {}[a]; 'a'[0]").workspace.warnings.empty());
}

TEST(Diagnostics, AWarningCanBeAnError) {
  TestWorkspace workspace;
  workspace.warnings_are_errors = true;
  EXPECT_THROW(compile(workspace, *parse(workspace, "a is 1")), SyntaxError);
}

}  // namespace
}  // namespace stockade::py
