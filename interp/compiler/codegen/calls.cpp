// Calls: of methods, with listed arguments, and with arguments gathered in a list and a dict.
#include <algorithm>
#include <utility>

#include "interp/compiler/codegen/generator.h"

namespace stockade::py::compiler {
namespace {

bool is_double_starred(const ast::Keyword* keyword) { return !ast::present(keyword->arg); }

bool can_be_listed(size_t leading, Span<ast::Expr*> arguments, Span<ast::Keyword*> keywords) {
  return leading + arguments.size() + keywords.size() <= kMostListedArguments &&
         std::ranges::none_of(arguments,
                              [](ast::Expr* each) { return each->is<ast::Starred>(); }) &&
         std::ranges::none_of(keywords, is_double_starred);
}

}  // namespace

void Generator::call(const ast::Call& call, Register destination) {
  check_keywords(call.keywords);
  const auto* method = call.func->try_as<ast::Attribute>();
  if (method == nullptr || !can_be_listed(0, call.args, call.keywords)) {
    warn_if_not_callable(*call.func);
    return call_with(Op::Call, destination, evaluate(*call.func, destination), {}, call.args,
                     call.keywords);
  }
  // A destination on top of the temporaries starts the pair, so a chain of calls needs just two.
  bool on_top = !is_variable(destination) && destination + 1U == next_register_;
  Register pair = on_top ? destination : temporary();
  get_method(*method, pair);
  position_ = position_of_name(*method, call.range);
  call_with(Op::CallMethod, destination, pair, {}, call.args, call.keywords);
}

// `pair` is the top temporary, and this takes the one after it.
void Generator::get_method(const ast::Attribute& attribute, Register pair) {
  bool of_super = is_plain_super(*attribute.value);
  Register object =
      evaluate(of_super ? *attribute.value->as<ast::Call>().func : *attribute.value, pair);
  temporary();
  position_ = position_of_name(attribute, attribute.range);
  Instruction& lookup =
      of_super ? emit(Op::GetSuperMethod, pair, object, symbol_of("__class__").variable)
               : emit(Op::GetMethod, pair, object);
  lookup.x = name_constant(attribute.attr);
}

// Whether this is `super()` in a method.
bool Generator::is_plain_super(const ast::Expr& expression) const {
  const auto* call = expression.try_as<ast::Call>();
  if (call == nullptr || !call->args.empty() || !call->keywords.empty()) return false;
  const auto* name = call->func->try_as<ast::Name>();
  return name != nullptr && name->id == "super" && scope_.kind == Scope::Kind::Function &&
         draft_.header.positional_count > 0 &&
         symbol_of("super").storage == Symbol::Storage::ImplicitGlobal &&
         symbol_of("__class__").storage == Symbol::Storage::Free;
}

void Generator::call_with(Op op, Register destination, Register callee,
                          Span<const Register> leading, Expressions arguments,
                          Span<ast::Keyword*> keywords) {
  size_t mark = begin_list();
  if (!can_be_listed(leading.size(), arguments, keywords)) {
    list(gather_positional(leading, arguments));
    list(gather_keywords(callee, keywords));
    emit_list(Op::CallStar, destination, callee, mark);
    return;
  }
  for (Register argument : leading) list(argument);
  for (const ast::Expr* argument : arguments) list(evaluate(*argument));
  for (const ast::Keyword* keyword : keywords) list(evaluate(*keyword->value));
  Instruction& instruction = emit_list(op, destination, callee, mark);
  if (keywords.empty()) return;
  Span<ast::Literal> names = allocate_span<ast::Literal>(workspace_, keywords.size());
  for (size_t i = 0; i < names.size(); ++i) names[i] = str_literal(keywords[i]->arg);
  instruction.variant = 1;
  instruction.y = draft_.constants.add_names(tuple_literal(names));
}

Register Generator::gather_positional(Span<const Register> leading, Expressions arguments) {
  if (leading.empty() && arguments.empty()) return kNoRegister;
  if (leading.empty() && arguments.size() == 1 && arguments[0]->is<ast::Starred>()) {
    return evaluate(*arguments[0]->as<ast::Starred>().value);
  }
  Display display = begin_display(Op::BuildList, kNoRegister);
  for (Register argument : leading) list(argument);
  add_elements(display, arguments);
  end_display(display, display.partial);
  return display.partial;
}

Register Generator::gather_keywords(Register callee, Span<ast::Keyword*> keywords) {
  if (keywords.empty()) return kNoRegister;
  if (keywords.size() == 1 && is_double_starred(keywords[0])) return evaluate(*keywords[0]->value);
  Register result = temporary();
  for (size_t index = 0; index < keywords.size();) {
    auto scope = temporaries();
    if (index > 0 && is_double_starred(keywords[index])) {
      emit(Op::DictMerge, result, evaluate(*keywords[index++]->value), callee);
      continue;
    }
    // A run of named ones. The first run, empty or not, starts the result.
    Display run = begin_display(Op::BuildDict, index == 0 ? result : kNoRegister);
    for (; index < keywords.size() && !is_double_starred(keywords[index]); ++index) {
      list_constant(str_literal(keywords[index]->arg));
      list(evaluate(*keywords[index]->value));
      item_listed(run);
    }
    end_display(run, run.partial);
    if (run.partial != result) emit(Op::DictMerge, result, run.partial, callee);
    if (index == 0) emit(Op::DictMerge, result, evaluate(*keywords[index++]->value), callee);
  }
  return result;
}

void Generator::check_keywords(Span<ast::Keyword*> keywords) {
  TextMap<bool> seen(workspace_);
  for (const ast::Keyword* keyword : keywords) {
    workspace_.poll();
    if (is_double_starred(keyword)) continue;
    refuse_debug(keyword->arg);
    if (keywords.size() > 1 && std::exchange(seen[keyword->arg], true)) {
      position_ = keyword->range;
      fail("keyword argument repeated: ", keyword->arg);
    }
  }
}

void Generator::emit_call(Register destination, Register callee, Span<const Register> arguments) {
  call_with(Op::Call, destination, callee, arguments, {}, {});
}

}  // namespace stockade::py::compiler
