// The types `frame` and `traceback`, and what native code can learn of the running frames.
#include "interp/vm/frame_object.h"

#include "interp/objects/containers/dict.h"
#include "interp/objects/module.h"
#include "interp/objects/ownership.h"
#include "interp/vm/generator.h"
#include "interp/vm/introspection.h"

namespace stockade::py {
namespace {

Frame& frame_of(Object& object) { return *as<FrameObject>(object)->frame; }

// A jail sees no frame outside it, nor any beyond that one.
Frame* if_in_view(Frame* frame) {
  return frame != nullptr && is_visible(*frame->executable->code, Look::AtType) ? frame : nullptr;
}
Frame* running_frame(Vm& vm) { return if_in_view(vm.frame); }
Frame* caller_in_view(const Frame& frame) { return if_in_view(frame.caller); }

// What a variable holds, through its cell if it has been given one yet.
Value value_of_variable(Frame& frame, size_t index) {
  Value value = frame[index];
  bool in_cell =
      (frame.image().variables[index].flags & (VariableImage::kCell | VariableImage::kFree)) != 0;
  return in_cell && value && is<Cell>(value) ? as<Cell>(value)->contents : value;
}

Value frame_locals(Vm& vm, FrameObject& self) {
  Frame& frame = *self.frame;
  if ((frame.image().flags & kCodeOptimized) == 0 && frame[0]) return frame[0];
  OnBehalfOf owner(vm, self.owner);
  if (self.locals == nullptr) self.locals = make<Dict>(vm);
  for (size_t index = 0; index < frame.image().variables.size; ++index) {
    if (frame.image().variables[index].flags == 0) continue;
    Str* name = frame.executable->code->variable_name(vm, index);
    if (Value value = value_of_variable(frame, index)) {
      self.locals->set_name(vm, name, value);
    } else {
      self.locals->remove_name(vm, name);
    }
  }
  return self.locals;
}

FrameObject* frame_back(Vm& vm, FrameObject& self) {
  if (self.has_ended()) return self.back;
  Frame& frame = *self.frame;
  bool is_suspended = (frame.exit & Frame::kInGenerator) != 0 &&
                      Generator::of(frame).state != Generator::State::Running;
  return is_suspended || caller_in_view(frame) == nullptr ? nullptr : object_of(vm, *frame.caller);
}

Code* frame_code(Vm&, FrameObject& self) { return &code_of_frame(self); }
Dict* frame_globals(Vm&, FrameObject& self) { return &globals_of_frame(self); }
Dict* frame_builtins(Vm&, FrameObject& self) { return self.frame->executable->builtins; }
uint32_t frame_line(Vm&, FrameObject& self) { return line_of_frame(self); }
size_t frame_offset(Vm&, FrameObject& self) { return 2 * self.frame->index_of(self.frame->pc); }

Object* frame_jail(Vm& vm, FrameObject& self) {
  return vm.jails.empty() ? nullptr : vm.owner_of(self).object;
}

bool traces_lines(Vm&, FrameObject& self) { return !self.skips_lines; }
void set_traces_lines(Vm&, FrameObject& self, bool on) { self.skips_lines = !on; }
void set_traces_opcodes(Vm&, FrameObject& self, bool on) { self.traces_opcodes = on; }

Status frame_clear(Vm& vm, FrameObject& self) {
  if (!self.has_ended()) {
    Frame& frame = *self.frame;
    if ((frame.exit & Frame::kInGenerator) == 0 ||
        Generator::of(frame).state == Generator::State::Running) {
      return raise(vm, exc::RuntimeError, "cannot clear an executing frame");
    }
    TRY(finalize_generator(vm, Generator::of(frame)));
    if (!self.has_ended()) return {};
  }
  for (size_t index = 0; index < self.copy.executable->variable_count; ++index)
    self.copy[index] = Value();
  self.locals = nullptr;
  self.trace = Value();
  return {};
}

Result<Str*> frame_repr(Vm& vm, FrameObject& self) {
  Code& code = code_of_frame(self);
  return message(vm, "<frame at {}, file {}, line {}, code {}>", Address{self},
                 TRY(repr(vm, code.filename)), line_of_frame(self), code.name);
}

constexpr Member kFrameMembers[] = {
    property<frame_back>("f_back"),
    property<frame_code>("f_code"),
    property<frame_globals>("f_globals"),
    property<frame_builtins>("f_builtins"),
    property<frame_locals>("f_locals"),
    property<frame_line>("f_lineno"),
    property<frame_jail>("f_jail"),
    property<frame_offset>("f_lasti"),
    writable_field<&FrameObject::trace>("f_trace"),
    property<traces_lines, set_traces_lines>("f_trace_lines"),
    property<binding::read_field<&FrameObject::traces_opcodes>, set_traces_opcodes>(
        "f_trace_opcodes"),
    method<frame_clear>("clear"),
    method<frame_repr>("__repr__"),
};

Result<Traceback*> next_entry(Vm& vm, Value value, const char* complaint) {
  if (value.is_none()) return nullptr;
  if (!is<Traceback>(value)) return raise(vm, exc::TypeError, complaint, type_of(value));
  return as<Traceback>(value);
}

Result<Value> traceback_new(Vm& vm, Type&, Value next, FrameObject& frame, int offset, int line) {
  Traceback* rest = TRY(next_entry(vm, next, "expected traceback object or None, got '{}'"));
  auto* entry = make<Traceback>(vm);
  entry->next = rest;
  entry->frame = &frame;
  entry->offset = offset;
  entry->line = line;
  return entry;
}

Status set_next(Vm& vm, Traceback& self, Optional<Value> value) {
  if (!value.given) return raise(vm, exc::TypeError, "can't delete tb_next attribute");
  Traceback* rest = TRY(next_entry(vm, value.value, "expected traceback object, got '{}'"));
  for (Traceback* entry = rest; entry != nullptr && is_visible(*entry); entry = entry->next) {
    vm.poll();
    if (entry == &self) return raise(vm, exc::ValueError, "traceback loop detected");
  }
  self.next = rest;
  return {};
}

int32_t traceback_line(Vm&, Traceback& self) { return static_cast<int32_t>(line_of(self)); }
List* traceback_names(Vm& vm, Traceback&) {
  return List::of(vm, {"tb_frame"_s, "tb_next"_s, "tb_lasti"_s, "tb_lineno"_s});
}

constexpr Member kTracebackMembers[] = {
    constructor<traceback_new>("tb_next, tb_frame, tb_lasti, tb_lineno"),
    property<binding::read_field<&Traceback::next>, set_next>("tb_next"),
    field<&Traceback::frame>("tb_frame"),
    field<&Traceback::offset>("tb_lasti"),
    property<traceback_line>("tb_lineno"),
    method<traceback_names>("__dir__"),
};

// An instruction with no line of its own counts as part of the one before it.
uint32_t nearest_line(const Code& code, size_t index) {
  for (size_t at = index + 1; at-- > 0 && index - at < 64;) {
    if (uint32_t line = code.line_at(at)) return line;
  }
  return code.first_line;
}

}  // namespace

Type FrameObject::klass{
    {.name = "frame", .layout = layout_of<FrameObject>(), .members = kFrameMembers}};
Type Traceback::klass{
    {.name = "traceback", .layout = layout_of<Traceback>(), .members = kTracebackMembers}};

FrameObject* object_of(Vm& vm, Frame& frame) {
  if ((frame.exit & Frame::kHasObject) == 0) {
    OnBehalfOf owner(vm, frame.executable->code->owner);
    auto* object = make<FrameObject>(vm, frame.executable->variable_count * sizeof(Value));
    object->frame = &frame;
    object->keeps_caller = true;
    frame.object = object;
    frame.exit |= Frame::kHasObject;
  }
  return frame.object;
}

void detach_frame_object(Vm& vm, Frame& frame) {
  FrameObject& object = *frame.object;
  if (frame.caller != nullptr && object.keeps_caller &&
      frame.caller->executable->code->owner == object.owner) {
    try {
      object.back = object_of(vm, *frame.caller);
    } catch (const OutOfMemory&) {
      object.back = nullptr;
    }
  }
  object.copy = {.pc = frame.pc, .executable = frame.executable, .function = frame.function};
  for (size_t index = 0; index < frame.executable->variable_count; ++index)
    object.copy[index] = frame[index];
  object.frame = &object.copy;
  frame.exit &= ~Frame::kHasObject;
}

Value frame_at_depth(Vm& vm, size_t depth) {
  Frame* frame = running_frame(vm);
  for (; frame != nullptr && depth != 0; --depth) frame = caller_in_view(*frame);
  return frame != nullptr ? object_of(vm, *frame) : nullptr;
}

Result<Value> current_locals(Vm& vm) {
  Frame* frame = running_frame(vm);
  if (frame == nullptr) return raise(vm, exc::RuntimeError, "no Python code is running");
  if ((frame->image().flags & kCodeOptimized) == 0) return (*frame)[0];
  return frame_locals(vm, *object_of(vm, *frame));
}

Code* current_code(Vm& vm) {
  return running_frame(vm) != nullptr ? vm.frame->executable->code : nullptr;
}
Dict* current_builtins(Vm& vm) {
  return running_frame(vm) != nullptr ? vm.frame->executable->builtins : nullptr;
}

Dict* current_globals(Vm& vm) {
  const Executable* running = running_frame(vm) != nullptr ? vm.frame->executable : nullptr;
  return running != nullptr && (running->has_open_globals || is_visible(*running->globals))
             ? running->globals
             : nullptr;
}

Code& code_of_frame(Object& frame) { return *frame_of(frame).executable->code; }
Dict& globals_of_frame(Object& frame) { return *frame_of(frame).executable->globals; }
uint32_t line_of_frame(Object& object) {
  if (uint32_t line = as<FrameObject>(object)->line_override) return line;
  Frame& frame = frame_of(object);
  return nearest_line(*frame.executable->code, frame.index_of(frame.pc));
}

uint32_t line_of(Traceback& entry) {
  const Code& code = code_of_frame(*entry.frame);
  if (entry.line == -1 && entry.instruction() < code.image->positions.size) {
    entry.line = static_cast<int32_t>(nearest_line(code, entry.instruction()));
  }
  return entry.line;
}

Status set_recursion_limit(Vm& vm, int64_t limit) {
  int64_t depth = vm.jail->recursion_limit - vm.depth_left;
  if (depth >= limit) {
    return raise(
        vm, exc::RecursionError,
        "cannot set the recursion limit to {} at the recursion depth {}: the limit is too low",
        limit, depth);
  }
  vm.jail->recursion_limit = limit;
  vm.depth_left = limit - depth;
  return {};
}

Result<ImplicitSuper> implicit_super_arguments(Vm& vm) {
  if (running_frame(vm) == nullptr)
    return raise(vm, exc::RuntimeError, "super(): no current frame");
  Frame& frame = *vm.frame;
  const CodeImage& image = frame.image();
  if (image.positional_count == 0) return raise(vm, exc::RuntimeError, "super(): no arguments");
  Value self = value_of_variable(frame, 0);
  if (!self) return raise(vm, exc::RuntimeError, "super(): arg[0] deleted");
  for (size_t index = image.variables.size - image.free_count; index < image.variables.size;
       ++index) {
    if (image.variables[index].name.text() != "__class__") continue;
    Value type = value_of_variable(frame, index);
    if (!type) return raise(vm, exc::RuntimeError, "super(): empty __class__ cell");
    if (!is<Type>(type))
      return raise(vm, exc::RuntimeError, "super(): __class__ is not a type ({})", type_of(type));
    return ImplicitSuper{as<Type>(type), self};
  }
  return raise(vm, exc::RuntimeError, "super(): __class__ cell not found");
}

}  // namespace stockade::py
