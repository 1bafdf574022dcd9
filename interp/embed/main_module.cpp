#include "interp/embed/main_module.h"

#include "interp/modules/ast/flags.h"
#include "interp/modules/sys/startup.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/exceptions/layouts.h"
#include "interp/objects/module.h"
#include "interp/objects/text/codecs/codecs.h"
#include "interp/vm/compile.h"
#include "interp/vm/introspection.h"

namespace stockade::py {
namespace {

struct MainModule {
  Module* module;
};

// As os.fsdecode does it, which never fails.
Str* from_system(Vm& vm, std::string_view bytes) {
  Result<Str*> text = decode(vm, {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()},
                             nullptr, "surrogateescape"_s);
  CHECK(!text.failed());
  return text.take();
}

List* list_of(Vm& vm, const std::vector<std::string>& texts) {
  auto* list = make<List>(vm);
  for (const std::string& text : texts) list->append(vm, from_system(vm, text));
  return list;
}

}  // namespace

Result<Dict*> main_globals(Vm& vm) {
  if (Module* made = vm.state<MainModule>().module) return made->dict;
  Module* module = Module::named(vm, "__main__"_s);
  module->dict->set_name(vm, "__annotations__"_s, make<Dict>(vm));
  module->dict->set_name(vm, "__builtins__"_s, TRY(import_module(vm, "builtins"_s)));
  vm.jail->modules->set_name(vm, "__main__"_s, module);
  vm.state<MainModule>().module = module;
  return module->dict;
}

void apply_settings(Vm& vm, const InterpreterSettings& settings) {
  SystemSettings& system = vm.state<SystemSettings>();
  if (!settings.arguments.empty()) system.arguments = list_of(vm, settings.arguments);
  if (!settings.path.empty()) system.path = list_of(vm, settings.path);
  if (!settings.environment.empty()) system.environment = make<Dict>(vm);
  for (std::string_view entry : settings.environment) {
    std::string_view name = entry.substr(0, entry.find('='));
    entry.remove_prefix(name.size() < entry.size() ? name.size() + 1 : name.size());
    CHECK(!system.environment->set(vm, Bytes::of(vm, name), Bytes::of(vm, entry)).failed());
  }
}

Status call_embedding(Vm& vm, Str* function, const InterpreterSettings* settings) {
  Value callee = TRY(import_from(vm, "_embedding"_s, function));
  if (settings == nullptr) {
    TRY(call(vm, callee));
  } else {
    TRY(call(vm, callee, {list_of(vm, settings->environment), list_of(vm, settings->path)}));
  }
  return {};
}

Status run_in_main(Vm& vm, const Program& program) {
  using Form = Program::Form;
  Dict& globals = *TRY(main_globals(vm));
  Str* name = from_system(vm, program.name);
  if (program.form == Form::Module) {
    TRY(call(vm, TRY(import_from(vm, "runpy"_s, "_run_module_as_main"_s)), {name}));
    return {};
  }
  Value source = program.form == Form::File ? Value(Bytes::of(vm, program.text))
                                            : from_system(vm, program.text);
  if (program.form == Form::File) {
    globals.set_name(vm, "__file__"_s, name);
    globals.set_name(vm, "__cached__"_s, kNone);
    remember_source(vm, name, source);
  }
  Code* code = TRY(compile_source(
      vm, source, name, program.form == Form::Statement ? SourceMode::Single : SourceMode::Exec));
  TRY(run_code(vm, *code, globals, globals));
  return {};
}

bool is_incomplete_statement(Vm& vm, std::string_view text) {
  // As in `codeop`, the last line has no line end, and a block ends only at a blank line.
  if (text.ends_with('\n')) text.remove_suffix(1);
  if (text.find_first_not_of(" \t\f") == std::string_view::npos) return false;
  auto complaint = [&](Str* source) -> Value {
    uint32_t flags = kDontImplyDedent | kAllowIncompleteInput;
    if (!compile_source(vm, source, "<stdin>"_s, SourceMode::Single, flags).failed()) return {};
    auto* error = try_as<SyntaxErrorObject>(take_raised(vm));
    return error != nullptr ? error->text.value_or(kNone) : kNone;
  };
  Str* source = from_system(vm, text);
  if (!complaint(source)) return false;
  Value with_line_end = complaint(Str::concat(vm, *source, *"\n"_s));
  return !with_line_end ||
         (is<Str>(with_line_end) && as<Str>(with_line_end)->equals("incomplete input"));
}

}  // namespace stockade::py
