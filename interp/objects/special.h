// The special methods that each type keeps resolved, so that operators need no look-up by name.
#pragma once

#include <cstddef>

#include "interp/compiler/operators.h"

namespace stockade::py {

// The first three groups are in the order of BinaryOp, and the fourth in that of CompareOp.
// clang-format off
#define STOCKADE_SPECIALS(X)                                                                      \
  X(Add, add) X(Sub, sub) X(Mul, mul) X(MatMul, matmul) X(TrueDiv, truediv) X(FloorDiv, floordiv) \
  X(Mod, mod) X(Pow, pow) X(LShift, lshift) X(RShift, rshift) X(And, and) X(Xor, xor) X(Or, or)   \
  X(DivMod, divmod)                                                                               \
  X(RAdd, radd) X(RSub, rsub) X(RMul, rmul) X(RMatMul, rmatmul) X(RTrueDiv, rtruediv)             \
  X(RFloorDiv, rfloordiv) X(RMod, rmod) X(RPow, rpow) X(RLShift, rlshift) X(RRShift, rrshift)     \
  X(RAnd, rand) X(RXor, rxor) X(ROr, ror) X(RDivMod, rdivmod)                                     \
  X(IAdd, iadd) X(ISub, isub) X(IMul, imul) X(IMatMul, imatmul) X(ITrueDiv, itruediv)             \
  X(IFloorDiv, ifloordiv) X(IMod, imod) X(IPow, ipow) X(ILShift, ilshift) X(IRShift, irshift)     \
  X(IAnd, iand) X(IXor, ixor) X(IOr, ior)                                                         \
  X(Lt, lt) X(Le, le) X(Eq, eq) X(Ne, ne) X(Gt, gt) X(Ge, ge)                                     \
  X(Neg, neg) X(Pos, pos) X(Invert, invert) X(Abs, abs)                                           \
  X(Bool, bool) X(Index, index) X(Int, int) X(Float, float)                                       \
  X(Hash, hash) X(Repr, repr) X(Str, str) X(Format, format)                                       \
  X(Len, len) X(GetItem, getitem) X(SetItem, setitem) X(DelItem, delitem) X(Contains, contains)   \
  X(Iter, iter) X(Next, next) X(Await, await) X(AIter, aiter) X(ANext, anext)                     \
  X(GetAttribute, getattribute) X(GetAttr, getattr) X(SetAttr, setattr) X(DelAttr, delattr)       \
  X(Get, get) X(Set, set) X(Delete, delete)                                                       \
  X(Call, call) X(New, new) X(Init, init) X(Del, del)
// clang-format on

#define STOCKADE_AS_ENUM(name, text) name,
enum class Special : uint8_t { STOCKADE_SPECIALS(STOCKADE_AS_ENUM) };
#undef STOCKADE_AS_ENUM
inline constexpr size_t kSpecialCount = static_cast<size_t>(Special::Del) + 1;

template <class Operator>
constexpr Special special_after(Special first, Operator op) {
  return static_cast<Special>(static_cast<int>(first) + static_cast<int>(op));
}

}  // namespace stockade::py
