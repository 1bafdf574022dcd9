// Emitter: appends instructions to a draft, and hands out its labels, constants and temporaries.
//
// Temporaries form a stack above the variables. Each instruction takes the current position and
// the current handler.
#pragma once

#include "interp/compiler/codegen/compilation.h"
#include "interp/compiler/operators.h"

namespace stockade::py::compiler {

// A register, or kConstantBit | constant.
using Source = uint16_t;
enum class Label : uint32_t {};

// Gives a variable a value until the end of the C++ scope.
template <class T>
class [[nodiscard]] Override {
 public:
  Override(T& variable, std::type_identity_t<T> value) : variable_(variable), saved_(variable) {
    variable = value;
  }
  Override(const Override&) = delete;
  ~Override() { variable_ = saved_; }

 private:
  T& variable_;
  T saved_;
};

class Emitter {
 protected:
  explicit Emitter(Compilation& compilation);

  [[noreturn]] void fail(const auto&... parts) const {
    throw_syntax_error(workspace_, position_, parts...);
  }
  void warn(std::string_view message) const;

  // A position with no line is filled in from the step that runs before.
  Override<SourceRange> at(SourceRange position) { return {position_, position}; }
  Instruction& emit(Op op, uint16_t a = 0, uint16_t b = 0, uint16_t c = 0);
  void emit_variant(Op op, auto variant, uint16_t a, uint16_t b, uint16_t c = 0) {
    emit(op, a, b, c).variant = static_cast<uint8_t>(variant);
  }
  void move(Register destination, Source source);
  void load(Register destination, const ast::Literal& literal);

  // Register lists are gathered with list(), from the mark that begin_list() gives.
  size_t begin_list() const { return compilation_.listed.size(); }
  void list(Register reg) { compilation_.listed.push(reg); }
  Instruction& emit_list(Op op, uint16_t a, uint16_t b, size_t mark);

  Label new_label();
  void bind(Label label);
  void jump(Label target) { emit_jump(Op::Jump, target); }
  Instruction& emit_jump(Op op, Label target, uint16_t a = 0, uint16_t b = 0, uint16_t c = 0);
  void jump_if_truth(Register value, bool sense, Label target);
  void jump_if_compare(Source left, CompareOp op, Source right, bool sense, Label target);
  void jump_if_none(Register value, Label target);

  uint32_t new_handler();
  // The handler's code starts here, with the exception in the given register.
  void bind_handler(uint32_t handler, Register exception);

  Register add_variable(std::string_view name, uint32_t flags);
  bool is_variable(Source source) const { return source < draft_.variables.size(); }
  Register temporary();
  // Frees the temporaries that are taken from now on, at the end of the C++ scope.
  Override<uint32_t> temporaries() { return {next_register_, next_register_}; }
  // Where to build a value in several steps: a variable must not hold a half-made one.
  Register scratch_for(Register destination);

  Source constant(const ast::Literal& literal);
  Register in_register(Source source);
  // An instruction takes at most one constant: loads `source` if both are.
  Source beside(Source source, Source other);

  // Runs the passes. The draft stays valid until another generator starts.
  const Draft& finish();

  Compilation& compilation_;
  Workspace& workspace_;
  Draft& draft_;
  SourceRange position_;
  uint32_t handler_ = kNoHandler;
  uint32_t next_register_ = 0;
};

}  // namespace stockade::py::compiler
