#include "interp/embed/entering.h"

#include "interp/embed/main_module.h"
#include "interp/embed/values.h"
#include "interp/modules/ast/flags.h"
#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/slice.h"
#include "interp/objects/module.h"
#include "interp/vm/compile.h"
#include "interp/vm/generator.h"
#include "interp/vm/introspection.h"

namespace stockade::py {
namespace {

struct Entries {
  int64_t count;
  bool has_abandoned_frames;
};

Result<Value> run_to_end(Vm& vm, Value coroutine) {
  return call(vm, TRY(import_from(vm, "_embedding"_s, "run_to_end"_s)), {coroutine});
}

// The function whose `def` is the last in the source of that name.
Result<Value> last_function(Vm& vm, Dict& globals, Str* filename) {
  Function* last = nullptr;
  for (size_t at = 0; const DictEntry* entry = globals.next(at);) {
    vm.poll_at(at);
    auto* function = try_as<Function>(entry->value);
    if (function == nullptr || !function->code->filename->equals(*filename)) continue;
    if (last == nullptr || function->code->first_line > last->code->first_line) last = function;
  }
  if (last != nullptr) return last;
  return raise(vm, exc::TypeError,
               "the source must define a function, or end with a callable expression");
}

Result<Value> run_source(Vm& vm, const stockade::Entry& entry) {
  Dict& globals = *TRY(main_globals(vm));
  if (!entry.data.empty()) {
    Value inputs = TRY(decode_value(vm, entry.data));
    if (!is<Dict>(inputs))
      return raise(vm, exc::TypeError, "inputs must be a dict, not '{}'", type_of(inputs));
    TRY(globals.merge(vm, inputs));
  }
  if (entry.code.empty() && entry.kind == stockade::Entry::Kind::kRun) return kNone;
  Str* source = Str::from(vm, entry.code);
  Str* filename = name_source(vm, message(vm, "<call {}>", ++vm.state<Entries>().count), source);
  Code* code =
      TRY(compile_source(vm, source, filename, SourceMode::ExecWithValue, kAllowTopLevelAwait));
  Value value = TRY(run_code(vm, *code, globals, globals));
  if ((code->code_flags & kCodeCoroutine) != 0) value = TRY(run_to_end(vm, value));
  if (entry.kind == stockade::Entry::Kind::kRun || is_callable(value)) return value;
  return last_function(vm, globals, filename);
}

Result<Value> call_object(Vm& vm, Value callee, Values operands) {
  Value result = TRY(call_with_dict(vm, callee, operands.from(1), try_as<Dict>(operands[0])));
  return is<Generator>(result) && as<Generator>(result)->is_coroutine() ? run_to_end(vm, result)
                                                                        : result;
}

bool suits(Action action, Values operands) {
  using enum Action;
  switch (action) {
    case kCall:
      return !operands.empty();
    case kGetAttribute:
    case kDeleteAttribute:
      return operands.size() == 1 && is<Str>(operands[0]);
    case kSetAttribute:
      return operands.size() == 2 && is<Str>(operands[0]);
    case kGetItem:
    case kDeleteItem:
    case kContains:
      return operands.size() == 1;
    case kSetItem:
      return operands.size() == 2;
    case kGetSlice:
      return operands.size() == 3;
    case kCompare:
      return operands.size() == 2 && operands[0].is_small() &&
             static_cast<uint64_t>(operands[0].as_small()) < 6;
    default:
      return action < kCompare && operands.empty();
  }
}

Result<Value> none_if_done(Status status) {
  return status.failed() ? Result<Value>(Raised{}) : kNone;
}

Result<Value> operate(Vm& vm, Action action, Value object, Values operands) {
  using enum Action;
  if (!suits(action, operands))
    return raise(vm, exc::TypeError, "the operands do not suit the operation");
  switch (action) {
    case kCall:
      return call_object(vm, object, operands);
    case kGetAttribute:
      return get_attribute(vm, object, as<Str>(operands[0]));
    case kSetAttribute:
      return none_if_done(set_attribute(vm, object, as<Str>(operands[0]), operands[1]));
    case kDeleteAttribute:
      return none_if_done(set_attribute(vm, object, as<Str>(operands[0]), {}));
    case kGetItem:
      return get_item(vm, object, operands[0]);
    case kSetItem:
      return none_if_done(set_item(vm, object, operands[0], operands[1]));
    case kDeleteItem:
      return none_if_done(delete_item(vm, object, operands[0]));
    case kGetSlice:
      return get_item(vm, object, Slice::of(vm, operands[0], operands[1], operands[2]));
    case kContains:
      return Value::boolean(TRY(contains(vm, object, operands[0])));
    case kLength:
      return make_int(vm, static_cast<int64_t>(TRY(length(vm, object))));
    case kIterate:
      return get_iterator(vm, object);
    case kNext:
      return next_or_raise(vm, object);
    case kTruth:
      return Value::boolean(TRY(is_true(vm, object)));
    case kHash:
      return make_int(vm, TRY(hash(vm, object)));
    case kRepr:
      return repr(vm, object);
    case kStr:
      return str(vm, object);
    case kCompare:
      return compare(vm, static_cast<CompareOp>(operands[0].as_small()), object, operands[1]);
  }
  UNREACHABLE();
}

Status forget_abandoned_loop(Vm& vm) {
  auto* entries = vm.existing_state<Entries>();
  if (entries == nullptr || !entries->has_abandoned_frames) return {};
  if (vm.jail->modules->get_name(vm, "asyncio"_s)) {
    TRY(call(vm, TRY(import_from(vm, "_embedding"_s, "forget_loop"_s))));
  }
  entries->has_abandoned_frames = false;
  return {};
}

}  // namespace

Result<Value> perform_entry(Vm& vm, const stockade::Entry& entry) {
  Crossing& crossing = Crossing::of(vm);
  vm.state<Entries>();  // so that noting a limit needs no memory
  crossing.take_back_all(entry.released);
  TRY(forget_abandoned_loop(vm));
  if (entry.kind != stockade::Entry::Kind::kOperate) return run_source(vm, entry);
  Value object = TRY(crossing.find_lent(vm, entry.id));
  auto* operands = try_exact<Tuple>(TRY(decode_value(vm, entry.data)));
  if (operands == nullptr) return raise(vm, exc::TypeError, "the operands must be a tuple");
  return operate(vm, entry.action, object, operands->items());
}

void forget_entries(Vm& vm) { vm.state<Entries>() = {}; }

void note_abandoned_frames(Vm& vm) {
  if (auto* entries = vm.existing_state<Entries>()) entries->has_abandoned_frames = true;
}

}  // namespace stockade::py
