// def, lambda and class: defaults, annotations, decorators and the inner code.
#include "interp/compiler/codegen/generator.h"
#include "interp/syntax/unparse.h"

namespace stockade::py::compiler {
namespace {

uint32_t first_line_of(const auto& definition) {
  if (definition.decorator_list.empty()) return definition.range.line;
  return definition.decorator_list[0]->range.line;
}

}  // namespace

// make(register) builds the undecorated object.
void Generator::define(std::string_view name, Expressions decorators, auto make) {
  size_t mark = begin_list();
  for (const ast::Expr* decorator : decorators) list(evaluate(*decorator));
  Register result = decorators.empty() ? destination_for(name) : temporary();
  make(result);
  for (size_t index = decorators.size(); index-- > 0;) {
    auto here = at(decorators[index]->range);
    emit_call(result, compilation_.listed[mark + index], {result});
  }
  compilation_.listed.resize(mark);
  store_name(name, result);
}

void Generator::make_function(const ast::Node& node, const ast::Arguments& parameters,
                              const ast::Expr* returns, Register destination, auto generate_body) {
  for_each_parameter(parameters, [&](const ast::Arg& parameter) { refuse_debug(parameter.arg); });
  Register defaults = kNoRegister;
  if (!parameters.defaults.empty()) {
    defaults = temporary();
    sequence(Op::BuildTuple, parameters.defaults, defaults);
  }
  // In the order of FunctionPart.
  const Register parts[] = {defaults, keyword_defaults(parameters),
                            parameter_annotations(parameters, returns)};
  const Scope& inner = compilation_.scopes.scope_of(node);
  if (inner.code_offset == 0) generate_body();
  Register function = scratch_for(destination);
  make_closure(inner, function);
  for (size_t part = 0; part < std::size(parts); ++part) {
    if (parts[part] != kNoRegister) emit_variant(Op::SetFunctionPart, part, function, parts[part]);
  }
  move(destination, function);
}

Register Generator::keyword_defaults(const ast::Arguments& parameters) {
  std::optional<Display> display;
  for (size_t index = 0; index < parameters.kwonlyargs.size(); ++index) {
    if (parameters.kw_defaults[index] == nullptr) continue;
    if (!display) display = begin_display(Op::BuildDict, kNoRegister);
    list_constant(str_literal(mangled(parameters.kwonlyargs[index]->arg)));
    list(evaluate(*parameters.kw_defaults[index]));
    item_listed(*display);
  }
  if (!display) return kNoRegister;
  end_display(*display, display->partial);
  return display->partial;
}

Register Generator::parameter_annotations(const ast::Arguments& parameters,
                                          const ast::Expr* returns) {
  std::optional<Display> display;
  auto add = [&](std::string_view name, const ast::Expr* annotation) {
    if (annotation == nullptr) return;
    if (!display) display = begin_display(Op::BuildDict, kNoRegister);
    list_constant(str_literal(mangled(name)));
    list(annotation_value(*annotation));
    item_listed(*display);
  };
  auto add_parameter = [&](const ast::Arg* parameter) {
    if (parameter != nullptr) add(parameter->arg, parameter->annotation);
  };
  for (const ast::Arg* parameter : parameters.args) add_parameter(parameter);
  for (const ast::Arg* parameter : parameters.posonlyargs) add_parameter(parameter);
  add_parameter(parameters.vararg);
  for (const ast::Arg* parameter : parameters.kwonlyargs) add_parameter(parameter);
  add_parameter(parameters.kwarg);
  add("return", returns);
  if (!display) return kNoRegister;
  end_display(*display, display->partial);
  return display->partial;
}

Register Generator::annotation_value(const ast::Expr& annotation) {
  if (compilation_.annotations_are_text()) {
    return in_register(constant(str_literal(unparse(workspace_, annotation))));
  }
  const auto* starred = annotation.try_as<ast::Starred>();
  if (starred == nullptr) return evaluate(annotation);
  // `*args: *Ts` is annotated with the one item of Ts.
  Register item = temporary();
  Register iterable = evaluate(*starred->value, item);
  size_t mark = begin_list();
  list(item);
  emit_list(Op::Unpack, 0, iterable, mark);
  return item;
}

template <class Definition>
void Generator::function_definition(const Definition& definition) {
  define(definition.name, definition.decorator_list, [&](Register result) {
    make_function(definition, *definition.args, definition.returns, result, [&] {
      Generator inner(compilation_, definition, this, definition.name, first_line_of(definition));
      const ast::Constant* docstring = docstring_of(definition.body);
      inner.start_function(*definition.args, docstring);
      Statements body = definition.body.from(docstring == nullptr ? 0 : 1);
      if (body.empty()) inner.emit(Op::Nop);
      inner.statements(body);
      inner.return_none();
      inner.end_inner_code();
    });
  });
}
template void Generator::function_definition(const ast::FunctionDef&);
template void Generator::function_definition(const ast::AsyncFunctionDef&);

void Generator::lambda(const ast::Lambda& lambda, Register destination) {
  make_function(lambda, *lambda.args, nullptr, destination, [&] {
    Generator inner(compilation_, lambda, this, "<lambda>", lambda.range.line);
    inner.start_function(*lambda.args, nullptr);
    inner.position_ = lambda.body->range;
    inner.emit(Op::Return, inner.evaluate_source(*lambda.body));
    inner.end_inner_code();
  });
}

void Generator::class_definition(const ast::ClassDef& definition) {
  define(definition.name, definition.decorator_list, [&](Register result) {
    const Scope& scope = compilation_.scopes.scope_of(definition);
    if (scope.code_offset == 0) {
      Generator(compilation_, definition, this, definition.name, first_line_of(definition))
          .class_body(definition);
    }
    check_keywords(definition.keywords);
    Register build = temporary();
    Register body = temporary();
    emit(Op::LoadBuildClass, build);
    make_closure(scope, body);
    Register name = in_register(constant(str_literal(definition.name)));
    call_with(Op::Call, result, build, {body, name}, definition.bases, definition.keywords);
  });
}

void Generator::class_body(const ast::ClassDef& definition) {
  position_ = {draft_.header.first_line, 0, draft_.header.first_line, 0};
  {
    auto scope = temporaries();
    Register module = temporary();
    load_name("__name__", module);
    store_name("__module__", module);
    store_name("__qualname__", constant(str_literal(draft_.qualified_name)));
  }
  namespace_body(definition.body, true);
  if (class_cell_ == kNoRegister) {
    return_none();
  } else {
    position_ = {};
    store_name("__classcell__", class_cell_);
    emit(Op::Return, class_cell_);
  }
  end_inner_code();
}

}  // namespace stockade::py::compiler
