// Dialects, their registry and the module's other settings.
#include "interp/modules/csv/dialect.h"

#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/support.h"

namespace stockade::py::csv {
namespace {

struct Settings {
  Dict* dialects;
  Optional<int64_t> field_limit;
};

Dict& registry(Vm& vm) {
  Dict*& dialects = vm.state<Settings>().dialects;
  if (dialects == nullptr) dialects = make<Dict>(vm);
  return *dialects;
}

Result<Value> get_dialect(Vm& vm, Value name) {
  if (Value dialect = TRY(registry(vm).get(vm, name))) return dialect;
  return raise(vm, error_type, "unknown dialect");
}

enum class Need : uint8_t { Required, MayBeNone };

Result<char32_t> to_character(Vm& vm, const char* name, Value given, char32_t if_missing,
                              Need need) {
  if (!given) return if_missing;
  if (given.is_none() && need == Need::MayBeNone) return Dialect::kAbsent;
  Str* text = try_as<Str>(given);
  if (text == nullptr) {
    return raise(vm, exc::TypeError, "\"{}\" must be string{}, not {}", name,
                 need == Need::MayBeNone ? " or None" : "", type_of(given));
  }
  if (text->length() != 1)
    return raise(vm, exc::TypeError, "\"{}\" must be a 1-character string", name);
  return text->at(0);
}

Result<Quoting> to_quoting(Vm& vm, Value given, Value quote) {
  if (!given) return quote.is_none() ? Quoting::None : Quoting::Minimal;
  if (!is_exact_int(given)) return raise(vm, exc::TypeError, "\"quoting\" must be an integer");
  if (!given.is_small() ||
      static_cast<size_t>(given.as_small()) > static_cast<size_t>(Quoting::None))
    return raise(vm, exc::TypeError, "bad \"quoting\" value");
  return static_cast<Quoting>(given.as_small());
}

Result<Dialect*> dialect_new(Vm& vm, Type& cls, Optional<Value> model, Optional<Value> delimiter,
                             Optional<Value> double_quote, Optional<Value> escape,
                             Optional<Value> terminator, Optional<Value> quote,
                             Optional<Value> quoting, Optional<Value> skip_initial_space,
                             Optional<Value> strict) {
  Value base =
      model.given && is<Str>(model.value) ? TRY(get_dialect(vm, model.value)) : model.value;
  bool overrides = delimiter.given || double_quote.given || escape.given || terminator.given ||
                   quote.given || quoting.given || skip_initial_space.given || strict.given;
  if (base && is<Dialect>(base) && !overrides) return as<Dialect>(base);
  auto option = [&](Optional<Value> keyword, Str* name) -> Result<Value> {
    return keyword.given || !base ? keyword.value : find_attribute(vm, base, name);
  };
  auto flag = [&](Optional<Value> keyword, Str* name, Value if_missing) -> Result<bool> {
    return is_true(vm, TRY(option(keyword, name)).value_or(if_missing));
  };

  Dialect made{};
  made.delimiter = TRY(
      to_character(vm, "delimiter", TRY(option(delimiter, "delimiter"_s)), ',', Need::Required));
  made.double_quote = TRY(flag(double_quote, "doublequote"_s, kTrue));
  made.escape = TRY(to_character(vm, "escapechar", TRY(option(escape, "escapechar"_s)),
                                 Dialect::kAbsent, Need::MayBeNone));
  Value line_end = TRY(option(terminator, "lineterminator"_s)).value_or("\r\n"_s);
  if (!is<Str>(line_end)) return raise(vm, exc::TypeError, "\"lineterminator\" must be a string");
  made.terminator = as<Str>(line_end);
  Value quote_text = TRY(option(quote, "quotechar"_s));
  made.quote = TRY(to_character(vm, "quotechar", quote_text, '"', Need::MayBeNone));
  made.quoting = TRY(to_quoting(vm, TRY(option(quoting, "quoting"_s)), quote_text));
  made.skip_initial_space = TRY(flag(skip_initial_space, "skipinitialspace"_s, kFalse));
  made.strict = TRY(flag(strict, "strict"_s, kFalse));
  if (made.quote == Dialect::kAbsent && made.quoting != Quoting::None)
    return raise(vm, exc::TypeError, "quotechar must be set if quoting enabled");

  // Only now, since the finalizer of a subclass would see a half-made one.
  auto* self = make<Dialect>(vm, cls);
  static_cast<Object&>(made) = *self;
  *self = made;
  return self;
}

template <char32_t Dialect::* kField>
Str* character_field(Vm& vm, Dialect& self) {
  return self.*kField != Dialect::kAbsent ? Str::from_char(vm, self.*kField) : nullptr;
}

int dialect_quoting(Vm&, Dialect& self) { return static_cast<int>(self.quoting); }

Status dialect_reduce(Vm& vm, Dialect& self, Values) {
  return raise(vm, exc::TypeError, "cannot pickle '{}' instances", self.type().name);
}

constexpr Member kMembers[] = {
    constructor<dialect_new>("dialect, delimiter, doublequote, escapechar, lineterminator, "
                             "quotechar, quoting, skipinitialspace, strict"),
    method<dialect_reduce>("__reduce__"),
    method<dialect_reduce>("__reduce_ex__"),
    property<character_field<&Dialect::delimiter>>("delimiter"),
    property<character_field<&Dialect::escape>>("escapechar"),
    property<character_field<&Dialect::quote>>("quotechar"),
    property<dialect_quoting>("quoting"),
    field<&Dialect::double_quote>("doublequote"),
    field<&Dialect::terminator>("lineterminator"),
    field<&Dialect::skip_initial_space>("skipinitialspace"),
    field<&Dialect::strict>("strict"),
};

Status register_dialect(Vm& vm, Args args) {
  if (args.count != 0 && !is<Str>(args[0]))
    return raise(vm, exc::TypeError, "dialect name must be a string");
  Dialect* dialect = TRY(Dialect::after_first(vm, "register_dialect", args));
  return registry(vm).set(vm, args[0], dialect);
}

Status unregister_dialect(Vm& vm, Value name) {
  return TRY(registry(vm).remove(vm, name)) ? Status() : raise(vm, error_type, "unknown dialect");
}

Result<List*> list_dialects(Vm& vm) { return to_list(vm, registry(vm)); }

Result<int64_t> field_size_limit(Vm& vm, Optional<Value> limit) {
  int64_t old = field_limit(vm);
  if (!limit.given) return old;
  if (!is_exact_int(limit.value)) return raise(vm, exc::TypeError, "limit must be an integer");
  vm.state<Settings>().field_limit = {TRY(to_int64_argument(vm, limit.value)), true};
  return old;
}

constexpr Member kFunctions[] = {
    function<register_dialect>("register_dialect"),
    function<unregister_dialect>("unregister_dialect", "name"),
    function<get_dialect>("get_dialect", "name"),
    function<list_dialects>("list_dialects"),
    function<field_size_limit>("field_size_limit", "new_limit"),
};

Status initialize(Vm& vm, Module& module) {
  for (int64_t number = 0;
       const char* name : {"QUOTE_MINIMAL", "QUOTE_ALL", "QUOTE_NONNUMERIC", "QUOTE_NONE"})
    module.add(vm, name, Value::small(number++));
  module.add(vm, "__version__", "1.0"_s);
  module.add(vm, "__doc__", Str::from(vm, "Reading and writing comma-separated values."));
  module.add(vm, "_dialects", registry(vm));
  return add_types<Dialect::klass, error_type>(vm, module);
}

const NativeModule kModule{"_csv", kFunctions, initialize};

}  // namespace

Type error_type{{.name = "_csv.Error", .base = &exc::Exception, .flags = kSubclassable}};

Type Dialect::klass{{
    .name = "_csv.Dialect",
    .layout = layout_of<Dialect>(),
    .flags = kSubclassable,
    .members = kMembers,
    .doc = "The conventions of a CSV file.",
}};

Result<Dialect*> Dialect::after_first(Vm& vm, const char* function, const Args& args) {
  TRY(check_count(vm, function, args.count, 1, 2));
  return as<Dialect>(TRY(call_with(vm, klass, args.after(1))));
}

int64_t field_limit(Vm& vm) {
  constexpr int64_t kDefault = int64_t{128} * 1024;
  return vm.state<Settings>().field_limit.value_or(kDefault);
}

}  // namespace stockade::py::csv
