// Lists, tuples, sets and dicts. One instruction builds the first few items, and the rest are added
// one at a time, so a display of any length needs few registers.
#include "interp/compiler/codegen/generator.h"

namespace stockade::py::compiler {
namespace {

constexpr size_t kMostListed = 32;

}  // namespace

Generator::Display Generator::begin_display(Op build, Register destination) {
  Register partial = scratch_for(destination);
  return {build, partial, begin_list(), next_register_};
}

void Generator::list_constant(const ast::Literal& literal) { list(in_register(constant(literal))); }

void Generator::item_listed(Display& display) {
  if (display.started || begin_list() - display.mark >= kMostListed) flush(display);
}

// Makes `partial` hold all that came so far. A tuple is a list until it ends.
void Generator::flush(Display& display) {
  Span<Register> item = compilation_.listed.span().from(display.mark);
  if (!display.started) {
    display.started = true;
    Op build = display.build == Op::BuildTuple ? Op::BuildList : display.build;
    emit_list(build, display.partial, 0, display.mark);
  } else if (item.size() == 2) {
    emit(Op::DictSet, display.partial, item[0], item[1]);
  } else if (item.size() == 1) {
    emit(display.build == Op::BuildSet ? Op::SetAdd : Op::ListAppend, display.partial, item[0]);
  }
  compilation_.listed.resize(display.mark);
  next_register_ = display.first_temporary;
}

void Generator::end_display(Display& display, Register destination) {
  if (!display.started) {
    emit_list(display.build, destination, 0, display.mark);
  } else if (display.build == Op::BuildTuple) {
    emit(Op::ListToTuple, destination, display.partial);
  } else {
    move(destination, display.partial);
  }
  next_register_ = display.first_temporary;
}

void Generator::add_elements(Display& display, Expressions elements) {
  for (const ast::Expr* element : elements) {
    if (const auto* starred = element->try_as<ast::Starred>()) {
      flush(display);
      auto scope = temporaries();
      emit(display.build == Op::BuildSet ? Op::SetUpdate : Op::ListExtend, display.partial,
           evaluate(*starred->value));
    } else {
      list(evaluate(*element));
      item_listed(display);
    }
  }
}

void Generator::sequence(Op build, Expressions elements, Register destination) {
  using Kind = ast::Literal::Kind;
  bool is_set = build == Op::BuildSet;
  std::optional<ast::Literal> folded;
  if (build == Op::BuildTuple || elements.size() > 2) {
    folded = compilation_.folder.fold_all(elements, is_set ? Kind::FrozenSet : Kind::Tuple);
  }
  if (folded && build == Op::BuildTuple) return load(destination, *folded);
  Display display = begin_display(build, destination);
  if (folded) {
    flush(display);
    emit(is_set ? Op::SetUpdate : Op::ListExtend, display.partial, in_register(constant(*folded)));
  } else {
    add_elements(display, elements);
  }
  end_display(display, destination);
}

void Generator::dictionary(const ast::Dict& dict, Register destination) {
  Display display = begin_display(Op::BuildDict, destination);
  for (size_t index = 0; index < dict.values.size(); ++index) {
    if (dict.keys[index] == nullptr) {
      flush(display);
      auto scope = temporaries();
      emit(Op::DictUpdate, display.partial, evaluate(*dict.values[index]));
    } else {
      list(evaluate(*dict.keys[index]));
      list(evaluate(*dict.values[index]));
      item_listed(display);
    }
  }
  end_display(display, destination);
}

}  // namespace stockade::py::compiler
