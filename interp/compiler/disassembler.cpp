// The listing follows the opcode table, so a new opcode needs nothing here.
#include "interp/compiler/disassembler.h"

#include <charconv>

#include "interp/compiler/operands.h"

namespace stockade::py {
namespace {

void write_real(TextBuffer& out, double value) {
  char digits[32];
  std::string_view text(digits, std::to_chars(digits, digits + sizeof digits, value).ptr);
  out << text << (text.find_first_of(".en") == std::string_view::npos ? ".0" : "");
}

void write_constant(TextBuffer& out, const ConstantImage& constant) {
  using enum ConstantImage::Kind;
  switch (constant.kind) {
    case Int:
      out << constant.integer;
      return;
    case BigInt:
      out << constant.text.text();
      return;
    case Float:
      return write_real(out, constant.real);
    case Complex:
      write_real(out << "complex(", constant.parts[0]);
      write_real(out << ", ", constant.parts[1]);
      out << ')';
      return;
    case Str:
    case Name:
    case Bytes:
      out << (constant.kind == Bytes ? "b'" : "'") << constant.text.text() << '\'';
      return;
    case Tuple:
    case FrozenSet:
      out << (constant.kind == Tuple ? '(' : '{');
      for (size_t index = 0; index < constant.items.size; ++index) {
        write_constant(out << (index == 0 ? "" : ", "), constant.items[index]);
      }
      out << (constant.kind == Tuple ? ')' : '}');
      return;
    case Code:
      out << "<code " << constant.code[0].name.text() << '>';
      return;
    default:
      constexpr std::string_view kSingletons[] = {"None", "False", "True", "..."};
      out << kSingletons[static_cast<size_t>(constant.kind)];
  }
}

void write_register(TextBuffer& out, const CodeImage& code, uint32_t reg) {
  if (reg == kNoRegister) {
    out << '-';
  } else if ((reg & kConstantBit) != 0) {
    write_constant(out, code.constants[reg ^ kConstantBit]);
  } else if (reg < code.variables.size) {
    out << code.variables[reg].name.text();
  } else {
    out << '%' << reg - code.variables.size;
  }
}

void write_variant(TextBuffer& out, const Instruction& instruction) {
  constexpr std::string_view kBinary[] = {"+",  "-",  "*",  "@", "/", "//", "%",
                                          "**", "<<", ">>", "&", "^", "|"};
  constexpr std::string_view kUnary[] = {"-", "+", "~", "not"};
  constexpr std::string_view kCompare[] = {"<",  "<=", "==",     "!=", ">",
                                           ">=", "is", "is not", "in", "not in"};
  Op op = instruction.op;
  Span<const std::string_view> names;
  if (op == Op::Binary || op == Op::InPlace) names = kBinary;
  if (op == Op::Compare || op == Op::JumpIfCompare) names = kCompare;
  if (op == Op::Unary) names = kUnary;
  if (!names.empty()) {
    out << '(' << names[instruction.variant] << ')';
  } else if (instruction.variant != 0) {
    out << '(' << instruction.variant << ')';
  }
}

void write_instruction(TextBuffer& out, const CodeImage& code, const Instruction& instruction) {
  const OpShape& shape = shape_of(instruction.op);
  write_variant(out << shape.name, instruction);
  auto field = [&](Operand operand, uint32_t value) {
    if (operand == Operand::None || operand == Operand::Count) return;
    out << ' ';
    if (operand == Operand::Constant) {
      write_constant(out, code.constants[value]);
    } else if (operand == Operand::Number || operand == Operand::Target) {
      out << (operand == Operand::Target ? "@" : "") << value;
    } else if (operand == Operand::InList || operand == Operand::OutList) {
      out << '[';
      for (size_t index = 0; index < instruction.c; ++index) {
        write_register(out << (index == 0 ? "" : " "), code, code.register_lists[value + index]);
      }
      out << ']';
    } else {
      write_register(out, code, value);
    }
  };
  field(shape.a, instruction.a);
  field(shape.b, instruction.b);
  field(shape.c, instruction.c);
  field(shape.x, instruction.x);
  bool is_call = instruction.op == Op::Call || instruction.op == Op::CallMethod;
  if (!is_call || instruction.variant != 0) field(shape.y, instruction.y);
}

}  // namespace

void disassemble(TextBuffer& out, const CodeImage& code, const ListingOptions& options) {
  for (size_t index = 0; index < code.instructions.size; ++index) {
    write_instruction(out << index << ' ', code, code.instructions[index]);
    if (options.positions) {
      const PositionImage& at = code.positions[index];
      out << "  # " << at.line << ':' << at.column << '-' << at.end_line << ':' << at.end_column;
    }
    out << '\n';
  }
  for (const HandlerImage& handler : code.handlers.view()) {
    out << "catch " << handler.start << ".." << handler.end << " @" << handler.target << ' ';
    write_register(out, code, handler.exception_register);
    out << '\n';
  }
  if (!options.inner_code) return;
  for (const ConstantImage& constant : code.constants.view()) {
    if (constant.kind != ConstantImage::Kind::Code) continue;
    disassemble(out << '\n'
                    << constant.code[0].qualified_name.text() << ":\n",
                constant.code[0], options);
  }
}

}  // namespace stockade::py
