// Huge and deep programs: each compiles in little work, or gets an error that names the limit.
#include "tests/compiler/compiled.h"

namespace stockade::py {
namespace {

std::string nested(std::string_view opening, int depth) {
  std::string source;
  for (int level = 0; level < depth; ++level) {
    source += std::string(level, ' ') + std::string(opening) + '\n';
  }
  return source + std::string(depth, ' ') + "pass\n";
}

TEST(Limits, LongDisplaysAndCallsNeedFewRegisters) {
  constexpr size_t kItems = 40000;
  for (const std::string& source :
       {"[" + repeated("a,", kItems) + "]", "(" + repeated("a,", kItems) + ")",
        "{" + repeated("$:a,", kItems) + "}", "f(" + repeated("k$=a,", kItems) + ")",
        "f(" + repeated("$,", kItems) + ")", "f'" + repeated("{a}", kItems) + "'",
        "a" + repeated("<$", kItems), "a" + repeated("+a", 1000), "a" + repeated(".m()", 500)}) {
    Compiled compiled(source);
    EXPECT_LT(compiled.root().register_count, 200) << source.substr(0, 20);
    EXPECT_EQ(Verifier::find_fault(compiled.root()), "");
  }
}

TEST(Limits, Variables) {
  EXPECT_EQ(Compiled("def f():\n" + repeated(" v$ = 1\n", 32767)).error, "");
  EXPECT_TRUE(Compiled("def f():\n" + repeated(" v$ = 1\n", 32768)).error.contains("32767"));
}

TEST(Limits, NestedBlocks) {
  EXPECT_EQ(Compiled(nested("while x:", 20)).error, "");
  EXPECT_EQ(Compiled(nested("while x:", 21)).error, "21:20 too many statically nested blocks");
}

TEST(Limits, ADeepTreeChecksTheStack) {
  EXPECT_THROW(Compiled("a" + repeated("+a", 200000)), TestWorkspace::OutOfStack);
}

// Every step of every pass polls, so polls measure work.
TEST(Limits, WorkGrowsLinearly) {
  auto work = [](size_t loops) {
    std::string loop = " for x$ in c:\n  if c: y$ = x$\n  try: c(y$)\n  except E as x$: continue\n";
    return Compiled("def f(c):\n" + repeated(loop, loops)).workspace.polls;
  };
  EXPECT_LT(work(8000), 5 * work(2000));
}

}  // namespace
}  // namespace stockade::py
