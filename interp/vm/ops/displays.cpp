// Building tuples, lists, sets, dicts, strings and functions.
#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/set.h"
#include "interp/vm/ops/handlers.h"
#include "interp/vm/ops/starred.h"

namespace stockade::py {
namespace {

void gather(Frame& frame, const Step* pc, Value* into) {
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t i = 0; i < pc->c; ++i) into[i] = frame[pc->list[i]];
}

Tuple* listed_tuple(Vm& vm, Frame& frame, const Step* pc) {
  Tuple* tuple = Tuple::blank(vm, pc->c);
  gather(frame, pc, tuple->items().data());
  return tuple;
}

PRODUCER(build_any_tuple) { return listed_tuple(vm, frame, pc); }

template <size_t kSize>
HANDLER(build_tuple) {
  frame.pc = pc;
  Tuple* tuple = Tuple::blank(vm, kSize);
  Value* items = tuple->items().data();
  for (size_t i = 0; i < kSize; ++i) items[i] = frame[pc->arguments[i]];
  PRODUCE_AND_NEXT(tuple);
}

}  // namespace

HANDLER(op_BuildTuple) {
  if (pc->c != 2 && pc->c != 3) BECOME(build_any_tuple);
  for (size_t i = 0; i < pc->c; ++i) pc->arguments[i] = pc->list[i];
  BECOME(pc->c == 2 ? build_tuple<2> : build_tuple<3>);
}

PRODUCER(op_BuildList) {
  auto* list = make<List>(vm);
  if (pc->c != 0) {
    list->items.adopt(allocate_array<Value>(vm, (pc->c + 1U) & ~1U), pc->c);
    gather(frame, pc, list->items.data());
  }
  return list;
}

PRODUCER(op_BuildSet) {
  auto* set = make<Set>(vm);
  for (size_t i = 0; i < pc->c; ++i) TRY(set->add(vm, frame[pc->list[i]]));
  return set;
}

PRODUCER(op_BuildDict) {
  auto* dict = make<Dict>(vm);
  if (pc->c != 0) dict->reserve(vm, pc->c / 2);
  for (size_t i = 0; i < pc->c; i += 2)
    TRY(dict->set(vm, frame[pc->list[i]], frame[pc->list[i + 1]]));
  return dict;
}

PRODUCER(op_BuildString) {
  Value few[12];
  Span<Value> pieces = pc->c <= 12 ? Span(few).first(pc->c) : allocate_array<Value>(vm, pc->c);
  gather(frame, pc, pieces.data());
  return Str::join(vm, pieces);
}

PRODUCER(op_FormatValue) {
  Value value = frame[pc->b];
  if (uint8_t conversion = frame.instruction(pc).variant) {
    value = TRY(conversion == 's'   ? str(vm, value)
                : conversion == 'r' ? repr(vm, value)
                                    : ascii(vm, value));
  }
  if (pc->c != kNoRegister) return format(vm, value, as<Str>(frame[pc->c]));
  return is_exact<Str>(value) ? Result<Value>(value) : format(vm, value, ""_s);
}

ACTION(op_ListAppend) {
  as<List>(frame[pc->a])->append(vm, frame[pc->b]);
  return {};
}

ACTION(op_ListExtend) {
  if (!is_iterable(frame[pc->b])) {
    return raise(vm, exc::TypeError, "Value after * must be an iterable, not {}",
                 type_of(frame[pc->b]));
  }
  return as<List>(frame[pc->a])->extend(vm, frame[pc->b]);
}

PRODUCER(op_ListToTuple) { return Tuple::of(vm, as<List>(frame[pc->b])->items.view()); }
ACTION(op_SetAdd) { return as<Set>(frame[pc->a])->add(vm, frame[pc->b]); }
ACTION(op_SetUpdate) { return as<Set>(frame[pc->a])->update(vm, frame[pc->b]); }
ACTION(op_DictSet) { return as<Dict>(frame[pc->a])->set(vm, frame[pc->b], frame[pc->c]); }

ACTION(op_DictUpdate) {
  if (!as<Dict>(frame[pc->a])->merge(vm, frame[pc->b]).failed()) return {};
  if (catch_raised(vm, exc::AttributeError) == nullptr) return Raised{};
  return raise(vm, exc::TypeError, "'{}' object is not a mapping", type_of(frame[pc->b]));
}

ACTION(op_DictMerge) {
  return merge_keywords(vm, *as<Dict>(frame[pc->a]), frame[pc->b], frame[pc->c]);
}

PRODUCER(op_MakeFunction) {
  Code& code = *static_cast<Code*>(pc->constant.as_object());
  Executable& outer = *frame.executable;
  Function* function = Function::of(vm, code, *outer.globals);
  if (pc->c != 0) function->closure = listed_tuple(vm, frame, pc);
  if (outer.has_open_globals) function->flags = Function::kOpenGlobals;
  Executable* last = code.executable;
  if (last != nullptr && last->globals == outer.globals && last->builtins == outer.builtins &&
      last->has_open_globals == outer.has_open_globals &&
      (last->image->flags & kCodeOptimized) != 0) {
    function->executable = last;
  } else if (is_visible(*outer.globals)) {
    function->module = outer.globals->get_name(vm, "__name__"_s).value_or(kNone);
  }
  return function;
}

HANDLER(op_SetFunctionPart) {
  Function& function = *as<Function>(frame[pc->a]);
  Value part = frame[pc->b];
  switch (static_cast<FunctionPart>(pc->variant)) {
    case FunctionPart::Defaults:
      function.defaults = as<Tuple>(part);
      break;
    case FunctionPart::KeywordDefaults:
      function.keyword_defaults = as<Dict>(part);
      break;
    case FunctionPart::Annotations:
      function.annotations = as<Dict>(part);
      break;
  }
  NEXT();
}

}  // namespace stockade::py
