// Loading, storing and deleting a name, wherever the symbol table keeps it.
#include "interp/compiler/codegen/generator.h"

namespace stockade::py::compiler {
namespace {

enum class Place : uint8_t { Variable, Cell, Global, Namespace };

Place place_of(const Scope& scope, const Symbol& symbol) {
  switch (symbol.storage) {
    case Symbol::Storage::Local:
      return scope.is_function() ? Place::Variable : Place::Namespace;
    case Symbol::Storage::ImplicitGlobal:
      return scope.is_function() ? Place::Global : Place::Namespace;
    case Symbol::Storage::ExplicitGlobal:
      return Place::Global;
    default:
      return Place::Cell;
  }
}

}  // namespace

std::string_view Generator::mangled(std::string_view name) const {
  return mangle(workspace_, scope_, name);
}

uint32_t Generator::name_constant(std::string_view name) {
  return draft_.constants.add_names(str_literal(mangled(name)));
}

Symbol Generator::symbol_of(std::string_view name) const {
  const Symbol* symbol = scope_.symbols.find(mangled(name));
  return symbol == nullptr ? Symbol{} : *symbol;
}

void Generator::refuse_debug(std::string_view name) const {
  if (name == "__debug__") fail("cannot assign to __debug__");
}

Register Generator::variable_of(std::string_view name) const {
  if (!scope_.is_function()) return kNoRegister;
  Symbol symbol = symbol_of(name);
  return symbol.storage == Symbol::Storage::Local ? symbol.variable : kNoRegister;
}

Register Generator::variable_of(const ast::Expr& target) const {
  const auto* name = target.try_as<ast::Name>();
  // Storing to __debug__ must reach store_name, which refuses it.
  return name == nullptr || name->id == "__debug__" ? kNoRegister : variable_of(name->id);
}

Register Generator::destination_for(const ast::Expr* target) {
  Register variable = target == nullptr ? kNoRegister : variable_of(*target);
  return variable == kNoRegister ? temporary() : variable;
}

Register Generator::destination_for(std::string_view name) {
  Register variable = variable_of(name);
  return variable == kNoRegister ? temporary() : variable;
}

void Generator::load_name(std::string_view name, Register destination) {
  Symbol symbol = symbol_of(name);
  switch (place_of(scope_, symbol)) {
    case Place::Variable:
      emit(Op::CheckBound, symbol.variable);
      return move(destination, symbol.variable);
    case Place::Cell:
      emit(scope_.is_function() ? Op::LoadCell : Op::LoadClassCell, destination, symbol.variable);
      return;
    case Place::Global:
      emit(Op::LoadGlobal, destination).x = name_constant(name);
      return;
    case Place::Namespace:
      emit(Op::LoadName, destination).x = name_constant(name);
      return;
  }
}

void Generator::store_name(std::string_view name, Source value) {
  refuse_debug(name);
  auto scope = temporaries();
  Symbol symbol = symbol_of(name);
  switch (place_of(scope_, symbol)) {
    case Place::Variable:
      return move(symbol.variable, value);
    case Place::Cell:
      emit(Op::StoreCell, symbol.variable, in_register(value));
      return;
    case Place::Global:
      emit(Op::StoreGlobal, in_register(value)).x = name_constant(name);
      return;
    case Place::Namespace:
      emit(Op::StoreName, in_register(value)).x = name_constant(name);
      return;
  }
}

void Generator::delete_name(std::string_view name) {
  if (name == "__debug__") fail("cannot delete __debug__");
  Symbol symbol = symbol_of(name);
  switch (place_of(scope_, symbol)) {
    case Place::Variable:
      emit(Op::CheckBound, symbol.variable);
      emit(Op::Unbind, symbol.variable);
      return;
    case Place::Cell:
      emit(Op::DeleteCell, symbol.variable);
      return;
    case Place::Global:
      emit(Op::DeleteGlobal).x = name_constant(name);
      return;
    case Place::Namespace:
      emit(Op::DeleteName).x = name_constant(name);
      return;
  }
}

// Unbinds the name of an `except ... as`, which the clause may have deleted already.
void Generator::clear_name(std::string_view name) {
  if (!ast::present(name)) return;
  if (Register variable = variable_of(name); variable != kNoRegister) {
    emit(Op::Unbind, variable);
    return;
  }
  auto scope = temporaries();
  store_name(name, constant({}));
  delete_name(name);
}

}  // namespace stockade::py::compiler
