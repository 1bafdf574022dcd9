// `_warnings`: deciding whether a warning is shown. Only showing one imports `warnings`.
#include "interp/modules/io/text_file.h"
#include "interp/modules/sys/startup.h"
#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/module.h"
#include "interp/vm/introspection.h"

namespace stockade::py {
namespace {

// What `warnings` starts from. Once that is imported, its variables of the same names count.
struct WarningState {
  List* filters;
  Dict* once_registry;
  int64_t filters_version;
};

WarningState& warning_state(Vm& vm) {
  auto& state = vm.state<WarningState>();
  if (state.filters != nullptr) return state;
  state.once_registry = make<Dict>(vm);
  auto filter = [&](Str* action, Type& category, Value module) {
    return Tuple::of(vm, {action, kNone, category, module, Value::small(0)});
  };
  state.filters = List::of(vm, {filter("default"_s, exc::DeprecationWarning, "__main__"_s),
                                filter("ignore"_s, exc::DeprecationWarning, kNone),
                                filter("ignore"_s, exc::PendingDeprecationWarning, kNone),
                                filter("ignore"_s, exc::ImportWarning, kNone),
                                filter("ignore"_s, exc::ResourceWarning, kNone)});
  return state;
}

template <class T>
Result<T*> setting(Vm& vm, Str* name, T* initial) {
  Value module = vm.jail->modules->get_name(vm, "warnings"_s);
  Value value = module ? TRY(find_attribute(vm, module, name)) : Value();
  if (!value || is<T>(value)) return value ? as<T>(value) : initial;
  return raise(vm, name->equals("filters") ? exc::ValueError : exc::TypeError,
               "_warnings.{} must be a {}", name, T::klass);
}

struct Notice {
  Value warning;  // the instance
  Value text;
  Value category;
  Str* filename;
  int64_t line;
  Value module;
  Dict* registry;  // may be null
  Value source;
};

// `pattern` is None, a str or a regular expression.
Result<bool> matches(Vm& vm, Value pattern, Value text) {
  if (pattern.is_none()) return true;
  if (is_exact<Str>(pattern)) return equal(vm, pattern, text);
  return is_true(vm, TRY(call_method(vm, pattern, "match"_s, {text})));
}

Result<Str*> action_for(Vm& vm, const Notice& notice) {
  List* filters = TRY(setting(vm, "filters"_s, warning_state(vm).filters));
  warning_state(vm).filters = filters;
  for (size_t i = 0; i < filters->size(); ++i) {
    vm.poll();
    auto* filter = try_as<Tuple>(filters->items[i]);
    if (filter == nullptr || filter->size() != 5)
      return raise(vm, exc::ValueError, "_warnings.filters item {} isn't a 5-tuple", i);
    if (!is<Str>(filter->at(0)))
      return raise(vm, exc::TypeError, "action must be a string, not '{}'", type_of(filter->at(0)));
    int64_t line = TRY(to_int64_argument(vm, filter->at(4)));
    if (TRY(matches(vm, filter->at(1), notice.text)) &&
        TRY(is_subclass(vm, notice.category, filter->at(2))) &&
        TRY(matches(vm, filter->at(3), notice.module)) && (line == 0 || line == notice.line))
      return as<Str>(filter->at(0));
  }
  return setting(vm, "defaultaction"_s, "default"_s);
}

// A registry forgets everything when the filters change.
Result<bool> is_recorded(Vm& vm, Dict& registry, Value key) {
  Value version = make_int(vm, warning_state(vm).filters_version);
  if (registry.get_name(vm, "version"_s) != version) {
    registry.clear(vm);
    registry.set_name(vm, "version"_s, version);
  }
  return is_true(vm, TRY(registry.get(vm, key)).value_or(kFalse));
}

// Whether the action lets it be shown. Records that it was.
Result<bool> is_due(Vm& vm, const Notice& notice, Str& action, Value key) {
  if (action.equals("ignore")) return false;
  if (action.equals("always")) return true;
  if (notice.registry != nullptr) TRY(notice.registry->set(vm, key, kTrue));
  if (action.equals("default")) return true;
  bool is_once = action.equals("once");
  if (!is_once && !action.equals("module"))
    return raise(vm, exc::RuntimeError, "Unrecognized action ({}) in warnings.filters",
                 TRY(repr(vm, action)));
  Dict* registry = notice.registry;
  if (is_once && registry == nullptr)
    registry = TRY(setting(vm, "onceregistry"_s, warning_state(vm).once_registry));
  if (registry == nullptr) return true;
  Value wider[] = {notice.text, notice.category, Value::small(0)};
  key = Tuple::of(vm, Values(wider, is_once ? 2 : 3));
  if (TRY(is_recorded(vm, *registry, key))) return false;
  TRY(registry->set(vm, key, kTrue));
  return true;
}

Status show(Vm& vm, const Notice& notice) {
  Value warnings = TRY(import_module(vm, "warnings"_s));
  if (Value hook = TRY(find_attribute(vm, warnings, "_showwarnmsg"_s))) {
    TRY(call(vm, hook,
             {TRY(call_method(vm, warnings, "WarningMessage"_s,
                              {notice.warning, notice.category, notice.filename,
                               make_int(vm, notice.line), kNone, kNone, notice.source}))}));
    return {};
  }
  Value stream = TRY(sys_attribute(vm, "stderr"_s));
  if (!stream || stream.is_none()) return {};
  return write_text(vm, stream,
                    message(vm, "{}:{}: {}: {}\n", notice.filename, notice.line,
                            type_of(notice.warning).name, TRY(str(vm, notice.text))));
}

// `notice.text` may still be the instance.
Status issue(Vm& vm, Notice notice) {
  ENTER_RECURSION(vm, " while issuing a warning");
  if (type_of(notice.text).is_subtype_of(exc::Warning)) {
    notice.warning = notice.text;
    notice.category = type_of(notice.warning);
    notice.text = TRY(str(vm, notice.warning));
  } else {
    notice.warning = TRY(call(vm, notice.category, {notice.text}));
  }
  Value line = make_int(vm, notice.line);
  Value key = Tuple::of(vm, {notice.text, notice.category, line});
  if (notice.registry != nullptr && TRY(is_recorded(vm, *notice.registry, key))) return {};
  Str* action = TRY(action_for(vm, notice));
  if (action->equals("error")) {
    if (is<Exception>(notice.warning)) return raise(vm, as<Exception>(notice.warning));
    return raise(vm, exc::TypeError, "exceptions must derive from BaseException");
  }
  if (!TRY(is_due(vm, notice, *action, key))) return {};
  return show(vm, notice);
}

bool is_import_machinery(Value frame) {
  Str* file = code_of_frame(*frame.as_object()).filename;
  std::string_view name = file->is_ascii() && file->length() < 256 ? file->raw() : "";
  return name.contains("importlib") && name.contains("_bootstrap");
}

// Level 1 is the running frame. Empty if there are not that many.
Value frame_to_blame(Vm& vm, int64_t level) {
  Value frame = frame_at_depth(vm, 0);
  bool skips_machinery = frame && !is_import_machinery(frame);
  for (size_t depth = 1; frame && level > 1; ++depth) {
    vm.poll();
    frame = frame_at_depth(vm, depth);
    if (!frame || !skips_machinery || !is_import_machinery(frame)) --level;
  }
  return frame;
}

Status issue_from_frame(Vm& vm, Value text, Value category, int64_t level, Value source) {
  Value frame = frame_to_blame(vm, level);
  bool has_globals = frame && is_visible(globals_of_frame(*frame.as_object()));
  Dict& globals = has_globals ? globals_of_frame(*frame.as_object()) : *TRY(sys_module(vm))->dict;
  if (!globals.get_name(vm, "__warningregistry__"_s))
    globals.set_name(vm, "__warningregistry__"_s, make<Dict>(vm));
  Value module = globals.get_name(vm, "__name__"_s).value_or(kFalse);
  if (module.is_none()) return {};
  return issue(vm, {.text = text,
                    .category = category,
                    .filename = frame ? code_of_frame(*frame.as_object()).filename : "sys"_s,
                    .line = frame ? line_of_frame(*frame.as_object()) : 1,
                    .module = is<Str>(module) ? module : "<string>"_s,
                    .registry = try_as<Dict>(globals.get_name(vm, "__warningregistry__"_s)),
                    .source = source});
}

Status warnings_warn(Vm& vm, Value text, OrNone<Value> given, Optional<int64_t> level,
                     Optional<Value> source) {
  Value category =
      type_of(text).is_subtype_of(exc::Warning) ? type_of(text) : given.value_or(exc::UserWarning);
  if (!is<Type>(category) || !as<Type>(category)->is_subtype_of(exc::Warning))
    return raise(vm, exc::TypeError, "category must be a Warning subclass, not '{}'",
                 type_of(category));
  return issue_from_frame(vm, text, category, level.value_or(1), source.value_or(kNone));
}

Str* module_for(Vm& vm, Str& filename) {
  size_t length = filename.length();
  if (length == 0) return "<unknown>"_s;
  bool is_source = length >= 3 && filename.substring(vm, length - 3, length)->equals(".py");
  return is_source ? filename.substring(vm, 0, length - 3) : &filename;
}

Status warnings_warn_explicit(Vm& vm, Value text, Value category, Str& filename, int line,
                              Optional<Value> module, OrNone<Value> registry, OrNone<Dict*>,
                              Optional<Value> source) {
  if (module.value.is_none()) return {};
  if (registry.given && !is<Dict>(registry.value))
    return raise(vm, exc::TypeError, "'registry' must be a dict or None");
  return issue(vm, {.text = text,
                    .category = category,
                    .filename = &filename,
                    .line = line,
                    .module = module.value_or(module_for(vm, filename)),
                    .registry = try_as<Dict>(registry.value_or(kNone)),
                    .source = source.value_or(kNone)});
}

void warnings_filters_mutated(Vm& vm) { ++warning_state(vm).filters_version; }

Status initialize(Vm& vm, Module& module) {
  module.add(vm, "filters", warning_state(vm).filters);
  module.add(vm, "_onceregistry", warning_state(vm).once_registry);
  module.add(vm, "_defaultaction", "default"_s);
  return {};
}

constexpr Member kFunctions[] = {
    function<warnings_warn>("warn", "message, category, stacklevel, source"),
    function<warnings_warn_explicit>(
        "warn_explicit",
        "message, category, filename, lineno, module, registry, module_globals, source"),
    function<warnings_filters_mutated>("_filters_mutated"),
};

const NativeModule kModule{"_warnings", kFunctions, initialize};

}  // namespace

Status warn(Vm& vm, Type& category, Str* message, int stack_level) {
  return issue_from_frame(vm, message, category, stack_level, kNone);
}

}  // namespace stockade::py
