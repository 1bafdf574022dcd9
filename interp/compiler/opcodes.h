// The portable register bytecode: what the compiler writes and the VM links at a first call.
//
// A frame's registers are its variables (see CodeImage) followed by temporaries. An instruction
// reads all its operands before it writes any, and writes none if it raises, so a destination may
// be a variable or one of the operands. Only CheckBound, Unbind and MakeCell see an unbound
// register. Every jump to an index at or before its own polls the watchdog.
#pragma once

#include <cstdint>

namespace stockade::py {

// What a field of an instruction means.
enum class Operand : uint8_t {
  None,
  In,          // a register that is read
  InOrConst,   // the same, or kConstantBit | constant; at most one per instruction is a constant
  InOrAbsent,  // the same as In, or kNoRegister
  InPair,      // this register and the next are read
  Out,         // a register that is written
  OutPair,     // this register and the next are written
  InOut,       // read, then written
  OutIfTaken,  // written only when the jump is taken
  Count,       // the length of the list in x
  InList,      // an offset into CodeImage::register_lists: registers that are read
  OutList,     // the same, for registers that are written, in order
  Constant,    // an index into CodeImage::constants; a name is a constant too
  Target,      // an instruction index
  Number,
};

// X(name, a, b, c, x, y)
// clang-format off
#define STOCKADE_OPCODES(X)                                                                        \
  X(Nop,              None, None, None, None, None)         /* a line with no other code */        \
  X(Move,             Out, In, None, None, None)                                                   \
  X(LoadConst,        Out, None, None, Constant, None)                                             \
  X(CheckBound,       In, None, None, None, None)           /* else UnboundLocalError */           \
  X(Unbind,           Out, None, None, None, None)                                                 \
  X(MakeCell,         InOut, None, None, None, None)        /* wraps what the variable holds */    \
  X(CopyFree,         None, None, None, None, None)         /* the closure, to the free variables */ \
  X(LoadCell,         Out, In, None, None, None)                                                   \
  X(LoadClassCell,    Out, In, None, None, None)            /* tries the namespace first */        \
  X(StoreCell,        In, In, None, None, None)             /* cell a = b */                       \
  X(DeleteCell,       In, None, None, None, None)                                                  \
  X(LoadGlobal,       Out, None, None, Constant, None)                                             \
  X(StoreGlobal,      In, None, None, Constant, None)                                              \
  X(DeleteGlobal,     None, None, None, Constant, None)                                            \
  X(LoadName,         Out, None, None, Constant, None)                                             \
  X(StoreName,        In, None, None, Constant, None)                                              \
  X(DeleteName,       None, None, None, Constant, None)                                            \
  X(SetupAnnotations, None, None, None, None, None)                                                \
  X(LoadBuildClass,   Out, None, None, None, None)          /* builtins.__build_class__ */         \
  X(LoadAssertion,    Out, None, None, None, None)          /* the class AssertionError */         \
  X(GetAttr,          Out, In, None, Constant, None)                                               \
  X(SetAttr,          In, InOrConst, None, Constant, None)  /* a.x = b */                          \
  X(DeleteAttr,       In, None, None, Constant, None)                                              \
  X(GetMethod,        OutPair, In, None, Constant, None)    /* for CallMethod */                   \
  /* `super().x(...)`: b holds the global `super`, c the cell __class__; self is variable 0. */    \
  X(GetSuperMethod,   OutPair, In, In, Constant, None)                                             \
  X(GetItem,          Out, In, InOrConst, None, None)                                              \
  X(SetItem,          In, InOrConst, InOrConst, None, None) /* a[b] = c */                         \
  X(DeleteItem,       In, In, None, None, None)                                                    \
  /* Three registers (start, stop, step), each of which may be kNoRegister for None. */            \
  X(GetSlice,         Out, In, Count, InList, None)                                                \
  X(BuildSlice,       Out, None, Count, InList, None)                                              \
  X(Binary,           Out, InOrConst, InOrConst, None, None)    /* variant: BinaryOp */            \
  X(InPlace,          Out, In, InOrConst, None, None)           /* variant: BinaryOp */            \
  X(Unary,            Out, In, None, None, None)                /* variant: UnaryOp */             \
  X(Compare,          Out, InOrConst, InOrConst, None, None)    /* variant: CompareOp */           \
  X(Jump,             None, None, None, Target, None)                                              \
  X(JumpIfTruth,      Number, In, None, Target, None)           /* if bool(b) == a */              \
  X(JumpIfCompare,    Number, InOrConst, InOrConst, Target, None) /* if bool(b variant c) == a */  \
  X(GetIter,          Out, In, None, None, None)                                                   \
  X(ForNext,          OutIfTaken, In, None, Target, None)   /* a loop's end: jumps with an item */ \
  X(Unpack,           None, In, Count, OutList, None)                                              \
  X(UnpackStar,       Number, In, Count, OutList, None)     /* target number a is starred */       \
  X(BuildTuple,       Out, None, Count, InList, None)                                              \
  X(BuildList,        Out, None, Count, InList, None)                                              \
  X(BuildSet,         Out, None, Count, InList, None)                                              \
  X(BuildDict,        Out, None, Count, InList, None)       /* key, value, key, value... */        \
  X(BuildString,      Out, None, Count, InList, None)       /* joins strs */                       \
  X(FormatValue,      Out, In, InOrAbsent, None, None)      /* spec c; variant: 0, 's', 'r', 'a' */ \
  X(ListAppend,       In, In, None, None, None)                                                    \
  X(ListExtend,       In, In, None, None, None)                                                    \
  X(ListToTuple,      Out, In, None, None, None)                                                   \
  X(SetAdd,           In, In, None, None, None)                                                    \
  X(SetUpdate,        In, In, None, None, None)                                                    \
  X(DictSet,          In, In, In, None, None)               /* a[b] = c */                         \
  X(DictUpdate,       In, In, None, None, None)             /* {**b} */                            \
  X(DictMerge,        In, In, In, None, None)               /* c(**b); refuses a repeated key */   \
  /* At most kMostListedArguments. Variant 1: tuple y names the last of them as keywords. */       \
  X(Call,             Out, In, Count, InList, Constant)                                            \
  X(CallMethod,       Out, InPair, Count, InList, Constant)                                        \
  /* Two registers: any iterable and any mapping, neither changed; each may be kNoRegister. */     \
  X(CallStar,         Out, In, Count, InList, None)                                                \
  X(MakeFunction,     Out, None, Count, InList, Constant)   /* code y, over the listed cells */    \
  X(SetFunctionPart,  In, In, None, None, None)             /* variant: FunctionPart */            \
  X(Return,           InOrConst, None, None, None, None)                                           \
  /* Follows MakeCell and CopyFree in any kind of generator: returns it, and resumes after. */     \
  X(StartGenerator,   None, None, None, None, None)                                                \
  X(Yield,            Out, In, None, None, None)            /* variant 1 in an async generator */  \
  X(YieldFrom,        Out, In, None, None, None)            /* runs iterator b to its end */       \
  X(GetYieldFromIter, Out, In, None, None, None)                                                   \
  X(GetAwaitable,     Out, In, None, None, None)            /* variant: Awaited */                 \
  X(GetAsyncIter,     Out, In, None, None, None)                                                   \
  X(GetAsyncNext,     Out, In, None, None, None)            /* ready for YieldFrom */              \
  X(EndAsyncFor,      In, None, None, None, None)           /* Reraise, but StopAsyncIteration */  \
  X(Raise,            InOrAbsent, InOrAbsent, None, None, None) /* raise a from b */               \
  X(Reraise,          In, None, None, None, None)           /* adds no context or traceback */     \
  X(PushHandled,      Out, In, None, None, None)            /* a = sys.exception(), now b */       \
  X(PopHandled,       In, None, None, None, None)           /* restores what PushHandled gave */   \
  X(JumpIfNoMatch,    In, In, None, Target, None)           /* exception a, `except` clause b */   \
  /* except* c: a is the part of b that matches, now the handled one, and b the rest; or None. */  \
  X(SplitGroup,       Out, InOut, In, None, None)                                                  \
  /* What leaves a try-except*, or None: b was caught, list c has what was raised and the rest. */ \
  X(MergeGroups,      Out, In, In, None, None)                                                     \
  /* The bound __exit__, then the bound __enter__; variant 1 for their async forms. */             \
  X(GetContext,       OutPair, In, None, None, None)                                               \
  X(CallExit,         Out, In, InOrAbsent, None, None)      /* b(type, c, traceback), or Nones */  \
  X(ImportName,       Out, In, None, Constant, Number)      /* name x, from-list b, level y */     \
  X(ImportFrom,       Out, In, None, Constant, None)                                               \
  X(ImportStar,       In, None, None, None, None)                                                  \
  X(MatchSequence,    Out, In, None, None, None)            /* a bool */                           \
  X(MatchMapping,     Out, In, None, None, None)            /* a bool */                           \
  X(GetLength,        Out, In, None, None, None)                                                   \
  X(MatchKeys,        Out, In, In, None, None)              /* b's values at keys c, or None */    \
  X(CopyWithoutKeys,  Out, In, In, None, None)                                                     \
  /* A tuple of y positional attributes of b and those that tuple x names, if b is a c; or None. */ \
  X(MatchClass,       Out, In, In, Constant, Number)                                               \
  X(Display,          In, None, None, None, None)           /* sys.displayhook */
// clang-format on

#define STOCKADE_AS_ENUM(name, ...) name,
enum class Op : uint8_t { STOCKADE_OPCODES(STOCKADE_AS_ENUM) };
#undef STOCKADE_AS_ENUM

enum class FunctionPart : uint8_t {
  Defaults,         // a tuple
  KeywordDefaults,  // a dict
  Annotations,      // a dict
};
enum class Awaited : uint8_t { Expression, Enter, Exit };

inline constexpr uint16_t kConstantBit = 0x8000;
inline constexpr uint16_t kNoRegister = 0x7FFF;
inline constexpr uint16_t kMostListedArguments = 32;

struct Instruction {
  Op op;
  uint8_t variant;
  uint16_t a, b, c;
  uint32_t x, y;
};

}  // namespace stockade::py
