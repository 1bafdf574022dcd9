// The shape of the generated code, on which speed and the order of effects depend.
#include "tests/compiler/compiled.h"

namespace stockade::py {
namespace {

bool checks(std::string_view body) {
  return function_listing("def f(c):\n" + std::string(body)).contains("CheckBound");
}

std::string value_of(std::string_view expression) {
  Compiled compiled(expression, {}, ParseMode::Eval);
  return compiled.listing(compiled.root());
}

TEST(Code, LoopsAreInvertedAndVariablesUsedInPlace) {
  EXPECT_EQ(function_listing("def f(a, b, n):\n"
                             " while n > 0:\n"
                             "  a, b = b, a + b\n"
                             "  n -= 1\n"
                             " return a\n"),
            "0 Jump @5\n"
            "1 Binary(+) %0 a b\n"
            "2 Move a b\n"
            "3 Move b %0\n"
            "4 InPlace(-) n n 1\n"
            "5 JumpIfCompare(>) 1 n 0 @1\n"
            "6 Return a\n");
}

TEST(Code, ContinueAndUnpackingTakeNoExtraSteps) {
  EXPECT_EQ(function_listing("def f(pairs):\n"
                             " for k, v in pairs:\n"
                             "  if k in [1, 2] or not v: continue\n"
                             "  v.add(k)\n"),
            "0 GetIter %0 pairs\n"
            "1 Jump @7\n"
            "2 Unpack %1 [k v]\n"
            "3 JumpIfCompare(in) 1 k (1, 2) @7\n"
            "4 JumpIfTruth 0 v @7\n"
            "5 GetMethod %1 v 'add'\n"
            "6 CallMethod %1 %1 [k]\n"
            "7 ForNext %1 %0 @2\n"
            "8 Return None\n");
}

TEST(Code, AVariableIsCopiedBeforeAWalrusRebindsIt) {
  EXPECT_EQ(function_listing("def f(x): return x + (x := 1)"),
            "0 Move %0 x\n1 LoadConst %1 1\n2 Move x %1\n3 Binary(+) %0 %0 %1\n4 Return %0\n");
}

TEST(Code, AHalfMadeValueNeverReachesAVariable) {
  EXPECT_EQ(function_listing("def f(x, y): x = y or x()"),
            "0 Move %0 y\n1 JumpIfTruth 1 %0 @3\n2 Call %0 x []\n3 Move x %0\n4 Return None\n");
}

TEST(Code, SuperMethodsMakeNoSuperObject) {
  Compiled compiled("class A:\n def m(self): super().m()");
  EXPECT_TRUE(compiled.listing(Compiled::inner_of(compiled.inner())).contains("GetSuperMethod"));
}

TEST(Code, OnlyReadsThatCanFailAreChecked) {
  EXPECT_FALSE(checks(" if c: x = 1\n else: x = 2\n return x"));
  EXPECT_FALSE(checks(" for x in c: c(x)"));
  EXPECT_FALSE(checks(" x = 1\n try: x = c()\n except E: return x"));
  EXPECT_TRUE(checks(" if c: x = 1\n return x"));
  EXPECT_TRUE(checks(" for x in c: pass\n return x"));
  EXPECT_TRUE(checks(" try: x = c()\n except E: return x"));
  EXPECT_TRUE(checks(" with c: x = c()\n return x"));
  EXPECT_TRUE(checks(" while c: del c"));
  EXPECT_TRUE(checks(" try: g()\n except E as c: pass\n return c"));
}

TEST(Code, AnIteratorIsDeadAfterItsLoop) {
  Compiled compiled("def f(c):\n for x in c: c()\n c()");
  const CodeImage& code = compiled.inner();
  ASSERT_EQ(code.instructions[3].op, Op::ForNext);
  EXPECT_EQ(code.live_temporaries[2], 1);
  EXPECT_EQ(code.live_temporaries[4], 0);
}

TEST(Code, ALineWithNoCodeKeepsANop) {
  EXPECT_EQ(function_listing("def f(c):\n pass\n return c"), "0 Nop\n1 Return c\n");
}

TEST(Code, AMethodInAChainIsReportedOnItsOwnLine) {
  Compiled compiled("(a\n  .method(1))", {}, ParseMode::Eval);
  const CodeImage& code = compiled.root();
  const PositionImage& call = code.positions[code.instructions.size - 2];
  EXPECT_EQ(std::tuple(call.line, call.column, call.end_column), std::tuple(2, 3, 12));
}

TEST(Constants, CheapArithmeticIsFolded) {
  EXPECT_EQ(value_of("(10**9 + 7, -7 // 2, -7 % 2, 1 / 4, -0.0, 1 - 2j, not ())"),
            "0 Return (1000000007, -4, 1, 0.25, -0.0, complex(1.0, -2.0), True)\n");
}

TEST(Constants, WhatCouldFailOrGrowIsLeft) {
  for (const char* expression : {"2**63", "1 << 63", "1 // 0", "1.0 / 0", "'a' * 9", "1 >> -1"}) {
    EXPECT_TRUE(value_of(expression).contains("Binary")) << expression;
  }
}

TEST(Constants, OnlyIdenticalOnesAreShared) {
  Compiled compiled("f(0, 0.0, -0.0, False, (0,), (0.0,), '', b'', 0, 0.0, (0,))", {},
                    ParseMode::Eval);
  EXPECT_EQ(compiled.root().constants.size, 9);  // with the name f
}

TEST(Options, AModuleCanReturnItsLastExpression) {
  Compiled compiled("x = 1\n2", {.return_last_expression = true});
  EXPECT_TRUE(compiled.listing(compiled.root()).ends_with("Return 2\n"));
}

TEST(Options, OptimizingDropsAssertsAndThenDocstrings) {
  constexpr std::string_view kSource = "def f():\n 'doc'\n assert g()\n return __debug__";
  Compiled once(kSource, {.optimize = 1});
  EXPECT_EQ(once.listing(once.inner()), "0 Return False\n");
  EXPECT_EQ(once.inner().constants[0].text.text(), "doc");
  EXPECT_EQ(Compiled(kSource, {.optimize = 2}).inner().constants[0].kind,
            ConstantImage::Kind::None);
}

TEST(Options, AModuleThatAwaitsIsACoroutine) {
  EXPECT_EQ(Compiled("await x", {.top_level_await = true}).root().flags, kCodeCoroutine);
  EXPECT_EQ(Compiled("x", {.top_level_await = true}).root().flags, 0);
}

TEST(Image, WorksAtAnyAddress) {
  Compiled compiled("def f(a): return [a, 'text', (1.5, 2j)]");
  std::vector<uint64_t> copy(compiled.image().size() / 8);
  std::memcpy(copy.data(), compiled.image().data(), compiled.image().size());
  const CodeImage& moved = Compiled::inner_of(*reinterpret_cast<CodeImage*>(copy.data()));
  EXPECT_EQ(compiled.listing(moved), compiled.listing(compiled.inner()));
}

TEST(Verifier, CatchesAReadOfAnUnwrittenRegister) {
  Compiled compiled("def f(a): return a + 1");
  const_cast<Instruction&>(compiled.inner().instructions[0]).op = Op::Nop;
  EXPECT_NE(Verifier::find_fault(compiled.root()), "");
}

}  // namespace
}  // namespace stockade::py
