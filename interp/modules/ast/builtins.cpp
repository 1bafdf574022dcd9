// The builtins compile, eval and exec.
#include "interp/modules/ast/classes.h"
#include "interp/modules/ast/compilation.h"
#include "interp/modules/ast/flags.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/module.h"
#include "interp/objects/ownership.h"
#include "interp/objects/text/codecs/codecs.h"
#include "interp/vm/introspection.h"

namespace stockade::py {
namespace {

uint32_t inherited_futures(Vm& vm) {
  Code* caller = current_code(vm);
  return caller != nullptr ? caller->code_flags & kAnyFuture : 0;
}

bool is_source_text(Value value) { return is<Str>(value) || has_buffer(value); }

Result<Str*> file_name_of(Vm& vm, Value path) {
  if (Value found = TRY(call_special(vm, "__fspath__"_s, {path}))) path = found;
  if (auto* bytes = try_as<Bytes>(path)) {
    return decode(vm, bytes->bytes(), nullptr, "surrogateescape"_s);
  }
  if (!is<Str>(path)) {
    return raise(vm, exc::TypeError, "expected str, bytes or os.PathLike object, not {}",
                 type_of(path));
  }
  if (TRY(contains(vm, path, Str::from_char(vm, 0)))) {
    return raise(vm, exc::ValueError, "embedded null character");
  }
  return as<Str>(path)->exact(vm);
}

Result<ParseMode> mode_named(Vm& vm, const Str& name, bool only_tree) {
  if (name.equals("exec")) return ParseMode::Exec;
  if (name.equals("eval")) return ParseMode::Eval;
  if (name.equals("single")) return ParseMode::Single;
  if (name.equals("func_type")) {
    if (only_tree) return ParseMode::FuncType;
    return raise(vm, exc::ValueError, "compile() mode 'func_type' requires flag PyCF_ONLY_AST");
  }
  return raise(vm, exc::ValueError, "compile() mode must be 'exec', 'eval'{}",
               only_tree ? ", 'single' or 'func_type'" : " or 'single'");
}

Result<Value> builtin_compile(Vm& vm, Value source, Value path, Str& mode, Optional<int> flags,
                              Optional<int> dont_inherit, Optional<int> optimize,
                              Optional<int> feature_version) {
  constexpr uint32_t kKnown = kObsoleteNested | kDontImplyDedent | kOnlyTree | kTypeComments |
                              kAllowTopLevelAwait | kAllowIncompleteInput | kAnyFuture;
  CompileRequest request{.filename = TRY(file_name_of(vm, path)),
                         .flags = static_cast<uint32_t>(flags.value),
                         .optimize = optimize.value == -1 ? 0 : optimize.value};
  if ((request.flags & ~kKnown) != 0)
    return raise(vm, exc::ValueError, "compile(): unrecognised flags");
  if (request.optimize < 0 || request.optimize > 2) {
    return raise(vm, exc::ValueError, "compile(): invalid optimize value");
  }
  const bool only_tree = (request.flags & kOnlyTree) != 0;
  request.mode = TRY(mode_named(vm, mode, only_tree));
  if (dont_inherit.value == 0) request.flags |= inherited_futures(vm);
  if (only_tree && feature_version.value_or(-1) >= 0)
    request.feature_version = feature_version.value;

  if (is<NodeObject>(source)) return compile_tree(vm, source, request);
  if (is_source_text(source)) return compile_text(vm, source, request);
  return raise(vm, exc::TypeError, "compile() arg 1 must be a string, bytes or AST object");
}

// Where eval() or exec() runs its code.
struct Scope {
  Dict* globals;
  Value locals;
};

// `globals` is a dict or empty.
Result<Scope> scope_of(Vm& vm, Value globals, Value locals) {
  Scope scope{globals ? as<Dict>(globals) : current_globals(vm), locals.value_or(globals)};
  if (scope.globals == nullptr && vm.is_nested()) return raise_outside(vm);
  if (scope.globals == nullptr)
    return raise(vm, exc::SystemError, "globals and locals cannot be NULL");
  if (!scope.locals) scope.locals = TRY(current_locals(vm));
  if (is_visible(*scope.globals) && !scope.globals->get_name(vm, "__builtins__"_s)) {
    Dict* builtins = current_builtins(vm);
    scope.globals->set_name(vm, "__builtins__"_s,
                            builtins != nullptr ? builtins : vm.jail->builtins);
  }
  return scope;
}

bool is_mapping(Value value) { return static_cast<bool>(type_of(value).special(Special::GetItem)); }

Result<Code*> code_of(Vm& vm, Value source, ParseMode mode) {
  if (is<Code>(source)) return as<Code>(source);
  if (!is_source_text(source)) {
    return raise(vm, exc::TypeError, "{}() arg 1 must be a string, bytes or code object",
                 mode == ParseMode::Eval ? "eval" : "exec");
  }
  const CompileRequest request{.filename = "<string>"_s,
                               .mode = mode,
                               .flags = inherited_futures(vm),
                               .skips_indentation = mode == ParseMode::Eval};
  return as<Code>(TRY(compile_text(vm, source, request)));
}

Result<Value> builtin_eval(Vm& vm, Value source, OrNone<Value> globals, OrNone<Value> locals) {
  if (locals.given && !is_mapping(locals.value)) {
    return raise(vm, exc::TypeError, "locals must be a mapping");
  }
  if (globals.given && !is<Dict>(globals.value)) {
    return raise(vm, exc::TypeError, "{}",
                 is_mapping(globals.value)
                     ? "globals must be a real dict; try eval(expr, {}, mapping)"
                     : "globals must be a dict");
  }
  Scope scope = TRY(scope_of(vm, globals.value, locals.value));
  Code* code = TRY(code_of(vm, source, ParseMode::Eval));
  if (code->image->free_count != 0) {
    return raise(vm, exc::TypeError, "code object passed to eval() may not contain free variables");
  }
  return run_code(vm, *code, *scope.globals, scope.locals);
}

// Null for code that needs none.
Result<Tuple*> closure_for(Vm& vm, Value source, Value closure) {
  const size_t wanted = is<Code>(source) ? as<Code>(source)->image->free_count : 0;
  if (wanted == 0) {
    if (!closure) return nullptr;
    return raise(vm, exc::TypeError,
                 is<Code>(source) ? "cannot use a closure with this code object"
                                  : "closure can only be used when source is a code object");
  }
  Tuple* cells = try_exact<Tuple>(closure.value_or(kNone));
  bool fits = cells != nullptr && cells->size() == wanted;
  for (size_t i = 0; fits && i < wanted; ++i) fits = is<Cell>(cells->at(i));
  if (fits) return cells;
  return raise(vm, exc::TypeError, "code object requires a closure of exactly length {}", wanted);
}

Status builtin_exec(Vm& vm, Value source, OrNone<Value> globals, OrNone<Value> locals,
                    OrNone<Value> closure) {
  if (globals.given && !is<Dict>(globals.value)) {
    return raise(vm, exc::TypeError, "exec() globals must be a dict, not {}",
                 type_of(globals.value));
  }
  if (locals.given && !is_mapping(locals.value)) {
    return raise(vm, exc::TypeError, "locals must be a mapping or None, not {}",
                 type_of(locals.value));
  }
  Scope scope = TRY(scope_of(vm, globals.value, locals.value));
  Tuple* cells = TRY(closure_for(vm, source, closure.value));
  TRY(run_code(vm, *TRY(code_of(vm, source, ParseMode::Exec)), *scope.globals, scope.locals,
               cells));
  return {};
}

constexpr Member kFunctions[] = {
    function<builtin_compile>(
        "compile", "source, filename, mode, flags, dont_inherit, optimize, *, _feature_version")
        .documented("Compile source text or a syntax tree for exec() or eval()."),
    function<builtin_eval>("eval").documented(
        "Return the value of an expression or a code object."),
    function<builtin_exec>("exec", "source, globals, locals, /, *, closure")
        .documented("Run statements or a code object."),
};

const NativeModule kBuiltins("builtins", kFunctions);

}  // namespace
}  // namespace stockade::py
