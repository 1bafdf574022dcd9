// The instruction builder.
#include "interp/compiler/codegen/emitter.h"

namespace stockade::py::compiler {
namespace {

Draft& take_draft(Compilation& compilation) {
  if (compilation.spare_drafts.empty()) {
    return *new (compilation.workspace.allocate(sizeof(Draft))) Draft(compilation.workspace);
  }
  Draft& draft = *compilation.spare_drafts.pop();
  draft.clear();
  return draft;
}

PositionImage pack(SourceRange range) {
  constexpr uint16_t kUnknown = PositionImage::kUnknown;
  if (range.line == 0 || range.column >= kUnknown || range.end_column >= kUnknown) {
    return {range.line, range.end_line, kUnknown, kUnknown};
  }
  return {range.line, range.end_line, static_cast<uint16_t>(range.column),
          static_cast<uint16_t>(range.end_column)};
}

bool is_constant(Source source) { return (source & kConstantBit) != 0; }

}  // namespace

Emitter::Emitter(Compilation& compilation)
    : compilation_(compilation),
      workspace_(compilation.workspace),
      draft_(take_draft(compilation)) {}

void Emitter::warn(std::string_view message) const {
  if (!workspace_.warn(Workspace::Warning::Syntax, message, position_)) fail(message);
}

Instruction& Emitter::emit(Op op, uint16_t a, uint16_t b, uint16_t c) {
  workspace_.poll();
  return draft_.steps.push({{.op = op, .a = a, .b = b, .c = c}, pack(position_), handler_})
      .instruction;
}

void Emitter::move(Register destination, Source source) {
  if (is_constant(source)) {
    emit(Op::LoadConst, destination).x = source ^ kConstantBit;
  } else if (destination != source) {
    emit(Op::Move, destination, source);
  }
}

void Emitter::load(Register destination, const ast::Literal& literal) {
  emit(Op::LoadConst, destination).x = draft_.constants.add(literal);
}

Instruction& Emitter::emit_list(Op op, uint16_t a, uint16_t b, size_t mark) {
  Span<Register> registers = compilation_.listed.span().from(mark);
  if (registers.size() >= kNoRegister) {
    fail("too many items in one operation (the limit is ", kNoRegister - 1, ")");
  }
  Instruction& instruction = emit(op, a, b, registers.size());
  instruction.x = draft_.register_lists.size();
  draft_.register_lists.append(registers);
  compilation_.listed.resize(mark);
  return instruction;
}

Label Emitter::new_label() {
  draft_.labels.push(0);
  return static_cast<Label>(draft_.labels.size() - 1);
}

void Emitter::bind(Label label) { draft_.labels[static_cast<size_t>(label)] = draft_.steps.size(); }

Instruction& Emitter::emit_jump(Op op, Label target, uint16_t a, uint16_t b, uint16_t c) {
  Instruction& instruction = emit(op, a, b, c);
  instruction.x = static_cast<uint32_t>(target);
  return instruction;
}

void Emitter::jump_if_truth(Register value, bool sense, Label target) {
  emit_jump(Op::JumpIfTruth, target, sense, value);
}

void Emitter::jump_if_compare(Source left, CompareOp op, Source right, bool sense, Label target) {
  auto scope = temporaries();
  emit_jump(Op::JumpIfCompare, target, sense, beside(left, right), right).variant =
      static_cast<uint8_t>(op);
}

void Emitter::jump_if_none(Register value, Label target) {
  auto scope = temporaries();
  jump_if_compare(value, CompareOp::Is, constant({}), true, target);
}

uint32_t Emitter::new_handler() {
  draft_.handlers.push({.target = static_cast<uint32_t>(new_label())});
  return draft_.handlers.size() - 1;
}

void Emitter::bind_handler(uint32_t handler, Register exception) {
  draft_.handlers[handler].exception = exception;
  bind(static_cast<Label>(draft_.handlers[handler].target));
}

Register Emitter::add_variable(std::string_view name, uint32_t flags) {
  workspace_.poll();
  draft_.variables.push({name, flags});
  return temporary();
}

Register Emitter::temporary() {
  if (next_register_ == kNoRegister) {
    fail("too many variables and intermediate values in one function (the limit is ", kNoRegister,
         ")");
  }
  if (next_register_ == draft_.header.register_count) ++draft_.header.register_count;
  return next_register_++;
}

Register Emitter::scratch_for(Register destination) {
  return destination == kNoRegister || is_variable(destination) ? temporary() : destination;
}

Source Emitter::constant(const ast::Literal& literal) {
  uint32_t index = draft_.constants.add(literal);
  if (index < kConstantBit) return kConstantBit | index;
  Register loaded = temporary();
  emit(Op::LoadConst, loaded).x = index;
  return loaded;
}

Register Emitter::in_register(Source source) {
  if (!is_constant(source)) return source;
  Register loaded = temporary();
  move(loaded, source);
  return loaded;
}

Source Emitter::beside(Source source, Source other) {
  return is_constant(other) ? in_register(source) : source;
}

const Draft& Emitter::finish() {
  resolve_labels(draft_);
  remove_needless_checks(draft_, compilation_.scratch);
  simplify_flow(draft_, compilation_.scratch);
  find_live_temporaries(draft_);
  compilation_.spare_drafts.push(&draft_);
  return draft_;
}

}  // namespace stockade::py::compiler
