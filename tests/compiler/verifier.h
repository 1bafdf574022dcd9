// Checks what the VM takes on trust in a code image. It shares only the opcode table with the
// compiler's own passes.
#pragma once

#include <string>
#include <vector>

#include "interp/compiler/draft.h"
#include "interp/compiler/operands.h"

namespace stockade::py {

class Verifier {
 public:
  // The first fault in the code or in any code inside it; empty if there is none.
  static std::string find_fault(const CodeImage& code) {
    try {
      Verifier(code).verify();
      return "";
    } catch (const Fault& fault) {
      return fault.text;
    }
  }

 private:
  struct Fault {
    std::string text;
  };
  using Registers = std::vector<bool>;

  explicit Verifier(const CodeImage& code)
      : code_(code), handlers_(code.instructions.size), written_(code.instructions.size) {}

  void require(bool holds, const char* rule) const {
    if (holds) return;
    throw Fault{std::string(code_.qualified_name.text()) + ", instruction " +
                std::to_string(index_) + ": " + rule};
  }

  void verify() {
    size_t count = code_.instructions.size;
    require(count != 0 && code_.positions.size == count && code_.live_temporaries.size == count,
            "the tables differ in length");
    require(code_.variables.size <= code_.register_count && code_.register_count <= kNoRegister,
            "the register count is wrong");
    check_handlers();
    for (index_ = 0; index_ < count; ++index_) check_fields(code_.instructions[index_]);
    find_written();
    for (index_ = 0; index_ < count; ++index_) check_registers(code_.instructions[index_]);
    for (const ConstantImage& constant : code_.constants.view()) {
      if (constant.kind == ConstantImage::Kind::Code) Verifier(constant.code[0]).verify();
    }
  }

  void check_handlers() {
    uint32_t last_end = 0;
    for (const HandlerImage& handler : code_.handlers.view()) {
      require(last_end <= handler.start && handler.start < handler.end &&
                  handler.end <= handlers_.size() && handler.target < handlers_.size() &&
                  handler.exception_register < code_.register_count,
              "a handler is out of order or range");
      for (uint32_t i = handler.start; i < handler.end; ++i) handlers_[i] = &handler;
      last_end = handler.end;
    }
  }

  void check_fields(const Instruction& instruction) const {
    const OpShape& shape = shape_of(instruction.op);
    bool may_omit = instruction.op == Op::GetSlice || instruction.op == Op::BuildSlice ||
                    instruction.op == Op::CallStar;
    int constants = 0;
    auto field = [&](Operand operand, uint32_t value) {
      if (operand == Operand::InOrConst && (value & kConstantBit) != 0) {
        require(++constants == 1, "two operands are constants");
        operand = Operand::Constant;
        value ^= kConstantBit;
      }
      switch (operand) {
        case Operand::None:
        case Operand::Count:
        case Operand::Number:
          return;
        case Operand::Constant:
          return require(value < code_.constants.size, "no such constant");
        case Operand::Target:
          return require(value < code_.instructions.size, "no such target");
        case Operand::InList:
        case Operand::OutList:
          require(value + instruction.c <= code_.register_lists.size, "no such list");
          for (uint16_t item : code_.register_lists.view().window(value, instruction.c)) {
            require(item < code_.register_count || (may_omit && item == kNoRegister),
                    "no such register in a list");
          }
          return;
        case Operand::InPair:
        case Operand::OutPair:
          return require(value >= code_.variables.size && value + 1 < code_.register_count,
                         "no such pair of temporaries");
        default:
          require(value < code_.register_count ||
                      (operand == Operand::InOrAbsent && value == kNoRegister),
                  "no such register");
      }
    };
    bool is_call = instruction.op == Op::Call || instruction.op == Op::CallMethod;
    field(shape.a, instruction.a);
    field(shape.b, instruction.b);
    field(shape.c, instruction.c);
    field(shape.x, instruction.x);
    if (!is_call || instruction.variant != 0) field(shape.y, instruction.y);
    if (is_call) require(instruction.c <= kMostListedArguments, "too many listed arguments");
    if (shape.x == Operand::Constant && instruction.op != Op::LoadConst &&
        instruction.op != Op::MatchClass) {
      require(code_.constants[instruction.x].kind == ConstantImage::Kind::Name, "not a name");
    }
    if (instruction.op == Op::MakeFunction) check_closure(instruction);
    require(!falls_through(instruction.op) || index_ + 1 < code_.instructions.size,
            "control runs off the end");
  }

  void check_closure(const Instruction& instruction) const {
    const CodeImage& inner = code_.constants[instruction.y].code[0];
    require(inner.free_count == instruction.c, "the closure has the wrong length");
    for (uint32_t i = 0; i < instruction.c; ++i) {
      const VariableImage& given = code_.variables[code_.register_lists[instruction.x + i]];
      const VariableImage& taken = inner.variables[inner.variables.size - inner.free_count + i];
      require((given.flags & (VariableImage::kCell | VariableImage::kFree)) != 0 &&
                  given.name.text() == taken.name.text(),
              "the closure has the wrong cell");
    }
  }

  void mark(Registers& registers, const Instruction& instruction, RegisterUse wanted) const {
    for_each_register(instruction, code_.register_lists.view(), [&](uint32_t reg, RegisterUse use) {
      if (use == wanted) registers[reg] = true;
    });
  }

  // Calls follow(target, the registers that are written on the way there) for each edge.
  void for_each_edge(size_t index, const auto& follow) const {
    const Instruction& instruction = code_.instructions[index];
    Registers written(code_.register_count);
    if (const HandlerImage* handler = handlers_[index]) {
      written[handler->exception_register] = true;
      follow(handler->target, written, /*raises=*/true);
      written[handler->exception_register] = false;
    }
    mark(written, instruction, RegisterUse::Write);
    if (falls_through(instruction.op)) follow(index + 1, written, false);
    mark(written, instruction, RegisterUse::WriteIfTaken);
    if (is_jump(instruction.op)) follow(instruction.x, written, false);
  }

  // Finds the registers that are written on all paths to each instruction. One more entry, past
  // the registers, tells a reached instruction of a function with none from an unreached one.
  void find_written() {
    written_[0].resize(code_.register_count + 1);
    for (uint32_t reg = 0; reg < compiler::initially_bound_count(code_); ++reg)
      written_[0][reg] = true;
    for (std::vector<size_t> pending = {0}; !pending.empty();) {
      size_t index = pending.back();
      pending.pop_back();
      const Instruction& instruction = code_.instructions[index];
      for_each_edge(index, [&](size_t target, const Registers& on_the_way, bool raises) {
        Registers after = written_[index];
        for (size_t reg = 0; reg < on_the_way.size(); ++reg)
          after[reg] = after[reg] || on_the_way[reg];
        if (!raises && instruction.op == Op::CheckBound) after[instruction.a] = true;
        if (!raises && instruction.op == Op::Unbind) after[instruction.a] = false;
        for (uint32_t i = 1; !raises && instruction.op == Op::CopyFree && i <= code_.free_count;
             ++i) {
          after[code_.variables.size - i] = true;
        }
        Registers& known = written_[target];
        for (size_t reg = 0; reg < known.size(); ++reg) after[reg] = after[reg] && known[reg];
        if (after == known) return;
        known = after;
        pending.push_back(target);
      });
    }
  }

  bool is_live(size_t index, size_t reg) const {
    size_t temporary = reg - code_.variables.size;
    return temporary < 32 && (code_.live_temporaries[index] >> temporary & 1) != 0;
  }

  void check_registers(const Instruction& instruction) const {
    const Registers& written = written_[index_];
    require(!written.empty(), "it cannot be reached");
    bool sees_unbound = instruction.op == Op::CheckBound || instruction.op == Op::MakeCell;
    for_each_register(instruction, code_.register_lists.view(), [&](uint32_t reg, RegisterUse use) {
      if (sees_unbound) return require(reg < code_.variables.size, "not a variable");
      if (use != RegisterUse::Read) return;
      require(written[reg], "a register is read before it is written");
      require(reg - code_.variables.size >= 32 || is_live(index_, reg), "an operand is dead");
    });
    for_each_edge(index_, [&](size_t target, const Registers& on_the_way, bool) {
      for (size_t reg = code_.variables.size; reg < code_.register_count; ++reg) {
        require(!is_live(target, reg) || on_the_way[reg] || is_live(index_, reg),
                "a dead temporary comes back to life");
        require(!is_live(index_, reg) || written[reg], "a live temporary was never written");
      }
    });
  }

  const CodeImage& code_;
  size_t index_ = 0;
  std::vector<const HandlerImage*> handlers_;
  std::vector<Registers> written_;  // empty for an instruction that was not reached
};

}  // namespace stockade::py
