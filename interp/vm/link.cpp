// The linker: portable instructions to steps.
#include "interp/compiler/operands.h"
#include "interp/objects/containers/dict.h"
#include "interp/vm/ops/handlers.h"

namespace stockade::py {
namespace {

#define STOCKADE_AS_HANDLER(name, ...) op_##name,
constexpr Handler kHandlers[] = {STOCKADE_OPCODES(STOCKADE_AS_HANDLER)};
#undef STOCKADE_AS_HANDLER

Status link_step(Vm& vm, Code& code, Span<Step> steps, size_t index) {
  const CodeImage& image = *code.image;
  const Instruction& from = image.instructions[index];
  const OpShape& shape = shape_of(from.op);
  Step& step = steps[index];
  step.handler = kHandlers[static_cast<size_t>(from.op)];
  step.a = from.a;
  step.b = from.b;
  step.c = from.c;
  if (from.op != Op::FormatValue) step.variant = from.variant;

  for (auto [operand, field] : {std::pair(shape.a, from.a), {shape.b, from.b}, {shape.c, from.c}}) {
    if (operand == Operand::InOrConst && field >= kConstantBit) {
      step.constant = TRY(code.constant(vm, field - kConstantBit));
    }
  }
  if (shape.y == Operand::Constant && (from.op == Op::MakeFunction || from.variant != 0)) {
    step.constant = TRY(code.constant(vm, from.y));
  }
  if (shape.x == Operand::Constant) {
    step.constant = TRY(code.constant(vm, from.x));
    bool is_name = from.op != Op::LoadConst && from.op != Op::MatchClass;
    if (is_name) step.constant = code.constants[from.x] = intern(vm, as<Str>(step.constant));
  } else if (shape.x == Operand::Target) {
    size_t target = from.x;
    // A Nop is only there to give its line an instruction.
    if (image.instructions[target].op == Op::Nop && target != index) ++target;
    step.target = &steps[target];
  } else if (shape.c == Operand::Count) {
    step.list = image.register_lists.view().window(from.x, from.c).data();
  }
  return {};
}

void note_targets(const CodeImage& image, Span<Step> steps) {
  auto note = [&](size_t index) {
    if (is_arithmetic(image.instructions[index].op)) steps[index].is_target = 1;
  };
  for (const Instruction& instruction : image.instructions.view()) {
    if (is_jump(instruction.op)) note(instruction.x);
  }
  for (const HandlerImage& handler : image.handlers.view()) note(handler.target);
}

}  // namespace

Result<Executable*> link(Vm& vm, const Function& function, bool at_top_level) {
  // Steps are specialised for one jail.
  Code& code = function.code->owner == vm.jail_id ? *function.code : *function.code->copy(vm);
  Dict& globals = *function.globals;
  bool has_open_globals = (function.flags & Function::kOpenGlobals) != 0;
  Dict* builtins = builtins_for(vm, globals);
  if (Executable* last = code.executable;
      last != nullptr && last->globals == &globals && last->builtins == builtins &&
      last->at_top_level == at_top_level && last->has_open_globals == has_open_globals) {
    return last;
  }
  const CodeImage& image = *code.image;
  Span<Step> steps = allocate_array<Step>(vm, image.instructions.size, Contents::Data);
  for (size_t index = 0; index < steps.size(); ++index) {
    vm.poll_at(index);
    TRY(link_step(vm, code, steps, index));
  }
  note_targets(image, steps);
  bool is_plain =
      (image.flags & (kCodeVarArgs | kCodeVarKeywords | kCodeOptimized)) == kCodeOptimized &&
      image.keyword_only_count == 0;
  auto* executable =
      static_cast<Executable*>(vm.heap.allocate(sizeof(Executable), Contents::Pointers));
  *executable = {
      .steps = steps.data(),
      .frame_bytes = static_cast<uint32_t>(sizeof(Frame) +
                                           (image.register_count + kClearedAtOnce) * sizeof(Value)),
      .plain_count = is_plain ? image.positional_count : Executable::kNoPlainCalls,
      .variable_count = image.variables.size,
      .at_top_level = at_top_level,
      .has_open_globals = has_open_globals,
      .globals = &globals,
      .builtins = builtins,
      .code = &code,
      .image = &image,
  };
  globals.flags |= Dict::kWatched;
  builtins->flags |= Dict::kWatched;
  return code.executable = executable;
}

}  // namespace stockade::py
