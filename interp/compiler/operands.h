// What each instruction reads, writes and does to control flow, derived from the opcode table.
#pragma once

#include "base/span.h"
#include "interp/compiler/opcodes.h"

namespace stockade::py {

struct OpShape {
  const char* name;
  Operand a, b, c, x, y;
};

#define STOCKADE_AS_SHAPE(name, a, b, c, x, y) \
  {#name, Operand::a, Operand::b, Operand::c, Operand::x, Operand::y},
inline constexpr OpShape kOpShapes[] = {STOCKADE_OPCODES(STOCKADE_AS_SHAPE)};
#undef STOCKADE_AS_SHAPE

constexpr const OpShape& shape_of(Op op) { return kOpShapes[static_cast<size_t>(op)]; }
// The target is in x.
constexpr bool is_jump(Op op) { return shape_of(op).x == Operand::Target; }
constexpr bool is_arithmetic(Op op) { return op == Op::Binary || op == Op::InPlace; }

constexpr bool falls_through(Op op) {
  return op != Op::Jump && op != Op::Return && op != Op::Raise && op != Op::Reraise;
}

enum class RegisterUse : uint8_t { Read, Write, WriteIfTaken };

// Calls visit(uint32_t register, RegisterUse), in no particular order.
template <class Visit>
void for_each_register(const Instruction& instruction, Span<const uint16_t> lists, Visit&& visit) {
  auto field = [&](Operand operand, uint32_t value) {
    switch (operand) {
      case Operand::In:
      case Operand::InOrConst:
      case Operand::InOrAbsent:
        if (value < kNoRegister) visit(value, RegisterUse::Read);
        break;
      case Operand::InPair:
        visit(value, RegisterUse::Read);
        visit(value + 1, RegisterUse::Read);
        break;
      case Operand::InOut:
        visit(value, RegisterUse::Read);
        [[fallthrough]];
      case Operand::Out:
        visit(value, RegisterUse::Write);
        break;
      case Operand::OutPair:
        visit(value, RegisterUse::Write);
        visit(value + 1, RegisterUse::Write);
        break;
      case Operand::OutIfTaken:
        visit(value, RegisterUse::WriteIfTaken);
        break;
      default:
        break;
    }
  };
  const OpShape& shape = shape_of(instruction.op);
  field(shape.a, instruction.a);
  field(shape.b, instruction.b);
  field(shape.c, instruction.c);
  if (shape.c != Operand::Count) return;
  for (uint16_t item : lists.window(instruction.x, instruction.c)) {
    field(shape.x == Operand::InList ? Operand::In : Operand::Out, item);
  }
}

}  // namespace stockade::py
