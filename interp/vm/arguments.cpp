// Binding a call's arguments to a Python function's parameters.
#include "interp/objects/containers/dict.h"
#include "interp/objects/native.h"
#include "interp/objects/text/str_builder.h"
#include "interp/vm/frame.h"

namespace stockade::py {
namespace {

const char* plural(size_t count) { return count == 1 ? "" : "s"; }

// It writes straight into a frame that is not yet running, and so is unseen by the collector. All
// that it puts there is also held by the caller, by the function, or by this object.
class Binder {
 public:
  Binder(Vm& vm, Function& function, const Args& args)
      : vm_(vm),
        function_(function),
        executable_(*function.executable),
        image_(*executable_.image),
        args_(args) {}

  // Makes every allocation that a successful bind() needs.
  [[gnu::always_inline]] void prepare() {
    if ((args_.keywords != nullptr || image_.keyword_only_count != 0) &&
        executable_.parameter_names == nullptr) {
      Span<Str*> names = allocate_array<Str*>(vm_, parameter_count());
      for (size_t i = 0; i < names.size(); ++i) names[i] = executable_.code->variable_name(vm_, i);
      executable_.parameter_names = names.data();
    }
    if ((image_.flags & kCodeVarArgs) != 0)
      extra_positional_ = Tuple::of(vm_, args_.positional().from(bound_by_position()));
    if ((image_.flags & kCodeVarKeywords) == 0) return;
    extra_keywords_ = make<Dict>(vm_);
    for (size_t i = 0; i < args_.keyword_count(); ++i) {
      vm_.poll_at(i);
      Str* name = as<Str>(args_.keywords->at(i));
      if (position_of(name) == kAbsent)
        extra_keywords_->set_name(vm_, name, args_.keyword_values()[i]);
    }
  }

  // False, with nothing allocated, if the arguments do not fit.
  [[gnu::always_inline]] bool bind(Value* __restrict variables) {
    size_t given = bound_by_position();
    size_t parameters = parameter_count();
#pragma clang loop vectorize(disable) unroll(disable)
    for (size_t i = 0; i < given; ++i) variables[i] = args_.values[i];
    const Value* keyword_value = args_.values + args_.count;
    for (Value keyword : args_.keywords != nullptr ? args_.keywords->items() : Span<Value>()) {
      Str* name = static_cast<Str*>(keyword.as_object());
      size_t at = position_of(name);
      Value value = *keyword_value++;
      if (at == kAbsent && extra_keywords_ != nullptr) continue;
      if (at == kAbsent || variables[at]) [[unlikely]] {
        culprit_ = name;
        return false;
      }
      variables[at] = value;
    }
    if (given < args_.count && extra_positional_ == nullptr) return false;

    bool complete = true;
    for (size_t at = given; at < parameters; ++at) {
      if (variables[at]) continue;
      variables[at] = default_for(at);
      complete = complete && variables[at];
    }
    if (extra_positional_ != nullptr) variables[parameters++] = extra_positional_;
    if (extra_keywords_ != nullptr) variables[parameters] = extra_keywords_;
    return complete;
  }

  // Says why bind() failed.
  [[gnu::cold]] Raised explain() {
    Span<Value> variables = allocate_array<Value>(vm_, image_.variables.size);
    bind(variables.data());
    if (culprit_ != nullptr) return explain_keyword();
    if (args_.count > image_.positional_count && extra_positional_ == nullptr)
      return explain_excess(variables);
    bool lacks_positional = false;
    for (Value value : variables.first(image_.positional_count))
      lacks_positional = lacks_positional || !value;
    return lacks_positional ? explain_missing(variables, 0, image_.positional_count, "positional")
                            : explain_missing(variables, image_.positional_count, parameter_count(),
                                              "keyword-only");
  }

 private:
  static constexpr size_t kAbsent = SIZE_MAX;

  size_t parameter_count() const {
    return size_t{image_.positional_count} + image_.keyword_only_count;
  }
  size_t bound_by_position() const {
    return args_.count < image_.positional_count ? args_.count : image_.positional_count;
  }
  size_t default_count() const {
    return function_.defaults != nullptr ? function_.defaults->size() : 0;
  }

  [[gnu::always_inline]] size_t position_of(const Str* name) const {
    Str** names = executable_.parameter_names;
    for (size_t at = image_.positional_only_count; at < parameter_count(); ++at) {
      if (names[at] == name) return at;
    }
    for (size_t at = image_.positional_only_count; !name->is_interned() && at < parameter_count();
         ++at) {
      if (names[at]->equals(*name)) return at;
    }
    return kAbsent;
  }

  [[gnu::always_inline]] Value default_for(size_t at) const {
    if (at >= image_.positional_count) {
      Dict* defaults = function_.keyword_defaults;
      return defaults != nullptr ? defaults->get_name(vm_, executable_.parameter_names[at])
                                 : Value();
    }
    size_t from_end = image_.positional_count - at;
    return from_end <= default_count() ? function_.defaults->at(default_count() - from_end)
                                       : Value();
  }

  Raised explain_keyword() {
    Str* name = function_.display_name();
    if (position_of(culprit_) != kAbsent) {
      return raise(vm_, exc::TypeError, "{}() got multiple values for argument '{}'", name,
                   culprit_);
    }
    StrBuilder misplaced(vm_);
    for (size_t at = 0; at < image_.positional_only_count; ++at) {
      vm_.poll();
      for (Value keyword : args_.keywords->items()) {
        if (!as<Str>(keyword)->equals(*executable_.parameter_names[at])) continue;
        if (misplaced.length() != 0) misplaced.add(", ");
        misplaced.add(as<Str>(keyword));
      }
    }
    if (misplaced.length() == 0) {
      return raise(vm_, exc::TypeError, "{}() got an unexpected keyword argument '{}'", name,
                   culprit_);
    }
    return raise(vm_, exc::TypeError,
                 "{}() got some positional-only arguments passed as keyword arguments: '{}'", name,
                 misplaced.finish());
  }

  Raised explain_excess(Span<Value> variables) {
    size_t most = image_.positional_count;
    size_t keywords = 0;
    for (Value value : variables.window(most, image_.keyword_only_count)) keywords += value ? 1 : 0;
    Str* takes =
        default_count() != 0
            ? message(vm_, "from {} to {} positional arguments", most - default_count(), most)
            : message(vm_, "{} positional argument{}", most, plural(most));
    Str* besides = keywords == 0
                       ? ""_s
                       : message(vm_, " positional argument{} (and {} keyword-only argument{})",
                                 plural(args_.count), keywords, plural(keywords));
    return raise(vm_, exc::TypeError, "{}() takes {} but {}{} {} given", function_.display_name(),
                 takes, args_.count, besides, args_.count == 1 && keywords == 0 ? "was" : "were");
  }

  Raised explain_missing(Span<Value> variables, size_t from, size_t to, const char* sort) {
    size_t missing = 0;
    for (size_t at = from; at < to; ++at) missing += variables[at] ? 0 : 1;
    StrBuilder names(vm_);
    for (size_t at = from, listed = 0; at < to; ++at) {
      if (variables[at]) continue;
      if (++listed > 1) names.add(listed < missing ? ", " : missing == 2 ? " and " : ", and ");
      names.add(message(vm_, "'{}'", executable_.code->variable_name(vm_, at)));
    }
    return raise(vm_, exc::TypeError, "{}() missing {} required {} argument{}: {}",
                 function_.display_name(), missing, sort, plural(missing), names.finish());
  }

  Vm& vm_;
  Function& function_;
  Executable& executable_;
  const CodeImage& image_;
  const Args& args_;
  Tuple* extra_positional_ = nullptr;
  Dict* extra_keywords_ = nullptr;
  Str* culprit_ = nullptr;
};

[[gnu::noinline]] Result<Frame*> push_any_frame(Vm& vm, Function& function, const Args& args) {
  if (function.executable == nullptr) {
    bool has_namespace = (function.code->image->flags & kCodeOptimized) == 0;
    function.executable = TRY(link(vm, function, has_namespace));
  }
  if (vm.depth_left <= 0) [[unlikely]]
    return raise_recursion_error(vm, "");
  Executable& executable = *function.executable;
  Binder binder(vm, function, args);
  binder.prepare();
  Reservation room = has_room_for(vm, executable)
                         ? Reservation{reinterpret_cast<Frame*>(vm.stack_top), 0}
                         : reserve_frame(vm, executable.frame_bytes);
  Frame& frame = *room.frame;
  clear_variables(frame, 0, executable.variable_count);
  if (!binder.bind(frame.registers())) [[unlikely]] {
    cancel(vm, room);
    return Binder(binder).explain();
  }
  if ((executable.image->flags & kCodeOptimized) == 0) frame[0] = function.globals;
  activate(vm, frame, vm.frame, function, executable, room.exit);
  frame.pc = executable.steps;
  return &frame;
}

}  // namespace

Result<Frame*> push_frame(Vm& vm, Function& function, const Args& args) {
  Executable* executable = function.executable;
  if (executable == nullptr || executable->plain_count != args.count || args.keywords != nullptr ||
      !has_room_for(vm, *executable)) {
    return push_any_frame(vm, function, args);
  }
  Frame& frame = *reinterpret_cast<Frame*>(vm.stack_top);
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t i = 0; i < args.count; ++i) frame[i] = args.values[i];
  clear_variables(frame, args.count, executable->variable_count);
  activate(vm, frame, vm.frame, function, *executable, 0);
  frame.pc = executable->steps;
  return &frame;
}

}  // namespace stockade::py
