// Registers, cells, globals and class namespaces.
#include "interp/objects/containers/dict.h"
#include "interp/vm/import.h"
#include "interp/vm/ops/handlers.h"
#include "interp/vm/scrubbing.h"

namespace stockade::py {
namespace {

[[gnu::cold]] Raised raise_unbound(Vm& vm, Frame& frame, size_t variable) {
  Str* name = frame.executable->code->variable_name(vm, variable);
  if ((frame.image().variables[variable].flags & VariableImage::kFree) == 0) {
    return raise(vm, exc::UnboundLocalError,
                 "cannot access local variable '{}' where it is not associated with a value", name);
  }
  return raise_name_error(vm, name,
                          message(vm,
                                  "cannot access free variable '{}' where it is not associated "
                                  "with a value in enclosing scope",
                                  name));
}

[[gnu::cold]] Raised raise_undefined(Vm& vm, Str* name) {
  return raise_name_error(vm, name, message(vm, "name '{}' is not defined", name));
}

// The compiler lets only a Cell into a cell's register.
Cell& cell_in(Frame& frame, size_t variable) {
  return *static_cast<Cell*>(frame[variable].as_object());
}

// The empty Value if the mapping lacks the name.
Result<Value> find_in(Vm& vm, Value mapping, Str* name) {
  if (auto* dict = try_exact<Dict>(mapping)) return dict->get_name(vm, name);
  Result<Value> found = get_item(vm, mapping, name);
  if (found.failed() && catch_raised(vm, exc::KeyError) != nullptr) return Value();
  return found;
}

// Lets the frame use the namespaces that jail.execute() gave it, though they are another jail's.
class NamespaceAccess {
 public:
  NamespaceAccess(Vm& vm, Frame& frame)
      : globals_(vm, frame.executable->has_open_globals ? frame.executable->globals : nullptr),
        locals_(vm, (frame.exit & Frame::kOpenLocals) != 0 ? frame[0] : Value()) {}

 private:
  Grant globals_;
  Grant locals_;
};

// `by_item` heeds the __getitem__ of a subclass of dict.
Result<Value> find_global(Vm& vm, Executable& executable, Str* name, bool by_item) {
  Dict& globals = *executable.globals;
  if (!is_visible(globals)) {
    if (Value found = globals.get_name(vm, name)) return seal(vm, found, globals);
  } else if (Value found = by_item ? TRY(find_in(vm, globals, name)) : globals.get_name(vm, name)) {
    return found;
  }
  if (Value found = TRY(find_in(vm, executable.builtins, name))) return found;
  return raise_undefined(vm, name);
}

void remember_entry(Vm& vm, Step* pc, Value* entry) {
  pc->id = entry != nullptr && vm.globals_epoch != Vm::kNeverCached ? vm.globals_epoch : 0;
  pc->entry = entry;
}

PRODUCER(load_global_slowly) {
  NamespaceAccess access(vm, frame);
  Executable& executable = *frame.executable;
  if (is_exact<Dict>(executable.globals)) {
    Value* entry = executable.globals->find_name(vm, pc->name);
    if (entry == nullptr && is_exact<Dict>(executable.builtins))
      entry = executable.builtins->find_name(vm, pc->name);
    remember_entry(vm, pc, entry);
    if (entry != nullptr) return *entry;
  }
  return find_global(vm, executable, pc->name, true);
}

ACTION(store_global_slowly) {
  Dict& globals = *frame.executable->globals;
  NamespaceAccess access(vm, frame);
  if (!is_visible(globals)) return raise_outside(vm);
  globals.set_name(vm, pc->name, frame[pc->a]);
  remember_entry(vm, pc, globals.find_name(vm, pc->name));
  return {};
}

PRODUCER(load_name) {
  NamespaceAccess access(vm, frame);
  if (Value found = TRY(find_in(vm, frame[0], pc->name))) return found;
  return find_global(vm, *frame.executable, pc->name, false);
}

ACTION(store_name) {
  NamespaceAccess access(vm, frame);
  return set_item(vm, frame[0], pc->name, frame[pc->a]);
}

bool names_are_globals(const Frame& frame) {
  return frame.executable->at_top_level && &frame.executable->globals->type() == &Dict::klass;
}

Result<Value> read_cell(Vm& vm, Frame& frame, size_t variable) {
  Cell& cell = cell_in(frame, variable);
  if (!cell.contents) return raise_unbound(vm, frame, variable);
  return is_visible(cell) ? cell.contents : seal(vm, cell.contents, cell);
}

PRODUCER(load_any_cell) { return read_cell(vm, frame, pc->b); }

[[gnu::noinline]] Status delete_global(Vm& vm, Frame& frame, const Step* pc) {
  NamespaceAccess access(vm, frame);
  if (!is_visible(*frame.executable->globals)) return raise_outside(vm);
  if (!frame.executable->globals->remove_name(vm, pc->name)) return raise_undefined(vm, pc->name);
  return {};
}

[[gnu::noinline]] Status delete_name(Vm& vm, Frame& frame, const Step* pc) {
  NamespaceAccess access(vm, frame);
  if (!delete_item(vm, frame[0], pc->name).failed()) return {};
  take_raised(vm);
  return raise_undefined(vm, pc->name);
}

}  // namespace

HANDLER(op_Nop) { NEXT(); }
HANDLER(op_Move) { PRODUCE_AND_NEXT(frame[pc->b]); }
HANDLER(op_LoadConst) { PRODUCE_AND_NEXT(pc->constant); }

#define NEXT_AFTER_DELETE()                             \
  do {                                                  \
    if (vm.watches_lifetimes) [[unlikely]]              \
      CONTINUE_AT(collect_after_delete, frame, pc + 1); \
    NEXT();                                             \
  } while (false)

HANDLER(op_Unbind) {
  // `except ... as name` ends by binding None and unbinding it.
  if (!std::exchange(frame[pc->a], Value()).is_object()) NEXT();
  NEXT_AFTER_DELETE();
}

HANDLER(op_CheckBound) {
  if (!frame[pc->a]) [[unlikely]]
    THROW(raise_unbound(vm, frame, pc->a));
  NEXT();
}

PRODUCER(op_MakeCell) {
  auto* cell = make<Cell>(vm);
  cell->contents = frame[pc->a];
  return cell;
}

HANDLER(op_CopyFree) {
  // The closure's length was checked against the code when either was set.
  Tuple* closure = frame.function->closure;
  size_t count = closure->size();
  Value* free = frame.registers() + frame.executable->variable_count - count;
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t i = 0; i < count; ++i) free[i] = closure->items().data()[i];
  NEXT();
}

HANDLER(op_LoadCell) {
  Value contents = cell_in(frame, pc->b).contents;
  if (!contents || cell_in(frame, pc->b).owner != vm.jail_id) [[unlikely]]
    CONTINUE_IN(load_any_cell);
  PRODUCE_AND_NEXT(contents);
}

PRODUCER(op_LoadClassCell) {
  if (Value found = TRY(find_in(vm, frame[0], frame.executable->code->variable_name(vm, pc->b))))
    return found;
  return read_cell(vm, frame, pc->b);
}

HANDLER(op_StoreCell) {
  if (!is_visible(cell_in(frame, pc->a))) [[unlikely]]
    THROW(raise_outside(vm));
  cell_in(frame, pc->a).contents = frame[pc->b];
  NEXT();
}

ACTION(op_DeleteCell) {
  if (!is_visible(cell_in(frame, pc->a))) return raise_outside(vm);
  if (!std::exchange(cell_in(frame, pc->a).contents, Value()))
    return raise_unbound(vm, frame, pc->a);
  return {};
}

HANDLER(op_LoadGlobal) {
  if (pc->id != vm.globals_epoch) [[unlikely]]
    CONTINUE_IN(load_global_slowly);
  PRODUCE_AND_NEXT(*pc->entry);
}

HANDLER(op_StoreGlobal) {
  if (pc->id != vm.globals_epoch) [[unlikely]]
    CONTINUE_IN(store_global_slowly);
  *pc->entry = frame[pc->a];
  NEXT();
}

HANDLER(op_DeleteGlobal) {
  frame.pc = pc;
  ATTEMPT(delete_global(vm, frame, pc));
  NEXT_AFTER_DELETE();
}

HANDLER(op_LoadName) { BECOME(names_are_globals(frame) ? op_LoadGlobal : load_name); }
HANDLER(op_StoreName) { BECOME(names_are_globals(frame) ? op_StoreGlobal : store_name); }

HANDLER(op_DeleteName) {
  frame.pc = pc;
  ATTEMPT(delete_name(vm, frame, pc));
  NEXT_AFTER_DELETE();
}

ACTION(op_SetupAnnotations) {
  NamespaceAccess access(vm, frame);
  if (TRY(find_in(vm, frame[0], "__annotations__"_s))) return {};
  return set_item(vm, frame[0], "__annotations__"_s, make<Dict>(vm));
}

PRODUCER(op_LoadBuildClass) {
  if (Value found = TRY(find_in(vm, frame.executable->builtins, "__build_class__"_s))) return found;
  return raise(vm, exc::NameError, "__build_class__ not found");
}

HANDLER(op_LoadAssertion) { PRODUCE_AND_NEXT(exc::AssertionError); }

PRODUCER(op_ImportName) {
  Executable& executable = *frame.executable;
  Value locals = (frame.image().flags & kCodeOptimized) == 0 ? frame[0] : kNone;
  return import_statement(vm, *executable.builtins, pc->name,
                          current_globals(vm) != nullptr ? *executable.globals : *make<Dict>(vm),
                          locals, frame[pc->b], frame.instruction(pc).y);
}

PRODUCER(op_ImportFrom) { return import_attribute(vm, frame[pc->b], pc->name); }
ACTION(op_ImportStar) {
  NamespaceAccess access(vm, frame);
  return import_star(vm, frame[pc->a], frame[0]);
}

ACTION(op_Display) {
  Value hook = TRY(sys_attribute(vm, "displayhook"_s));
  if (!hook) return raise(vm, exc::RuntimeError, "lost sys.displayhook");
  TRY(call(vm, hook, {frame[pc->a]}));
  return {};
}

}  // namespace stockade::py
