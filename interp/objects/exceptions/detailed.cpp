// The exceptions that add a few attributes or a wording of their own.
#include "interp/objects/containers/dict.h"
#include "interp/objects/exceptions/layouts.h"

namespace stockade::py {
namespace {

struct KeywordField {
  Str* name;
  Value* field;
};

// BaseException.__init__, with keywords that set fields.
Status init_with_keywords(Vm& vm, Exception& self, const Args& args, const char* class_name,
                          Span<const KeywordField> fields) {
  TRY(exception_init(vm, self, {args.values, args.count}));
  for (const KeywordField& field : fields) *field.field = {};
  for (size_t i = 0; i < args.keyword_count(); ++i) {
    Str* keyword = as<Str>(args.keywords->at(i));
    const KeywordField* field = fields.begin();
    while (field != fields.end() && !field->name->equals(*keyword)) ++field;
    if (field == fields.end()) {
      return raise(vm, exc::TypeError, "'{}' is an invalid keyword argument for {}()", keyword,
                   class_name);
    }
    *field->field = args.keyword_values()[i];
  }
  return {};
}

Status stop_iteration_init(Vm& vm, StopIterationObject& self, Args args) {
  TRY(exception_init(vm, self, args));
  self.value = args.count > 0 ? args[0] : kNone;
  return {};
}

Status system_exit_init(Vm& vm, SystemExitObject& self, Args args) {
  TRY(exception_init(vm, self, args));
  if (args.count > 0) self.code = args.count == 1 ? args[0] : Value(self.args);
  return {};
}

Status name_error_init(Vm& vm, NameErrorObject& self, Args args) {
  return init_with_keywords(vm, self, args, "NameError", {{"name"_s, &self.name}});
}

Status attribute_error_init(Vm& vm, AttributeErrorObject& self, Args args) {
  return init_with_keywords(vm, self, args, "AttributeError",
                            {{"name"_s, &self.name}, {"obj"_s, &self.object}});
}

Result<Str*> key_error_str(Vm& vm, Exception& self) {
  return self.args->size() == 1 ? repr(vm, self.args->at(0)) : exception_str(vm, self);
}

Status import_error_init(Vm& vm, ImportErrorObject& self, Args args) {
  TRY(init_with_keywords(vm, self, args, "ImportError",
                         {{"name"_s, &self.name}, {"path"_s, &self.path}}));
  self.text = args.count == 1 ? args[0] : Value();
  return {};
}

Result<Str*> import_error_str(Vm& vm, ImportErrorObject& self) {
  if (self.text && is_exact<Str>(self.text)) return as<Str>(self.text);
  return exception_str(vm, self);
}

Tuple* import_error_reduce(Vm& vm, ImportErrorObject& self) {
  if (self.dict == nullptr && !self.name && !self.path)
    return Tuple::of(vm, {self.type(), self.args});
  Dict* state = self.dict != nullptr ? self.dict->copy(vm) : make<Dict>(vm);
  if (self.name) state->set_name(vm, "name"_s, self.name);
  if (self.path) state->set_name(vm, "path"_s, self.path);
  return Tuple::of(vm, {self.type(), self.args, state});
}

Status syntax_error_init(Vm& vm, SyntaxErrorObject& self, Args args) {
  TRY(exception_init(vm, self, args));
  if (args.count >= 1) self.text = args[0];
  if (args.count != 2) return {};
  Values place = TRY(to_tuple(vm, args[1]))->items();
  if (place.size() < 4 || place.size() > 6) {
    return raise(vm, exc::TypeError, "function takes {} arguments ({} given)",
                 place.size() < 4 ? "at least 4" : "at most 6", place.size());
  }
  if (place.size() == 5)
    return raise(vm, exc::TypeError, "end_offset must be provided when end_lineno is provided");
  self.filename = place[0];
  self.line = place[1];
  self.offset = place[2];
  self.source = place[3];
  self.end_line = place.size() == 6 ? place[4] : Value();
  self.end_offset = place.size() == 6 ? place[5] : Value();
  return {};
}

Str* base_name(Vm& vm, Str& path) {
  size_t start = path.length();
  for (; start > 0 && path.at(start - 1) != '/'; --start) vm.poll_at(start);
  return path.substring(vm, start, path.length());
}

Result<Str*> syntax_error_str(Vm& vm, SyntaxErrorObject& self) {
  Str* text = TRY(str(vm, self.text.value_or(kNone)));
  Str* path = try_as<Str>(self.filename.value_or(kNone));
  if (path == nullptr)
    return self.line.is_small() ? message(vm, "{} (line {})", text, self.line.as_small()) : text;
  if (!self.line.is_small()) return message(vm, "{} ({})", text, base_name(vm, *path));
  return message(vm, "{} ({}, line {})", text, base_name(vm, *path), self.line.as_small());
}

constexpr Member kStopIterationMembers[] = {
    constructor<exception_new>(),
    method<stop_iteration_init>("__init__"),
    writable_field<&StopIterationObject::value>("value"),
};
constexpr Member kSystemExitMembers[] = {
    constructor<exception_new>(),
    method<system_exit_init>("__init__"),
    writable_field<&SystemExitObject::code>("code"),
};
constexpr Member kNameErrorMembers[] = {
    constructor<exception_new>(),
    method<name_error_init>("__init__"),
    writable_field<&NameErrorObject::name>("name"),
};
constexpr Member kAttributeErrorMembers[] = {
    constructor<exception_new>(),
    method<attribute_error_init>("__init__"),
    writable_field<&AttributeErrorObject::name>("name"),
    writable_field<&AttributeErrorObject::object>("obj"),
};
constexpr Member kKeyErrorMembers[] = {method<key_error_str>("__str__")};
constexpr Member kImportErrorMembers[] = {
    constructor<exception_new>(),
    method<import_error_init>("__init__"),
    method<import_error_str>("__str__"),
    method<import_error_reduce>("__reduce__"),
    writable_field<&ImportErrorObject::text>("msg"),
    writable_field<&ImportErrorObject::name>("name"),
    writable_field<&ImportErrorObject::path>("path"),
};
constexpr Member kSyntaxErrorMembers[] = {
    constructor<exception_new>(),
    method<syntax_error_init>("__init__"),
    method<syntax_error_str>("__str__"),
    writable_field<&SyntaxErrorObject::text>("msg"),
    writable_field<&SyntaxErrorObject::filename>("filename"),
    writable_field<&SyntaxErrorObject::line>("lineno"),
    writable_field<&SyntaxErrorObject::offset>("offset"),
    writable_field<&SyntaxErrorObject::source>("text"),
    writable_field<&SyntaxErrorObject::end_line>("end_lineno"),
    writable_field<&SyntaxErrorObject::end_offset>("end_offset"),
    writable_field<&SyntaxErrorObject::print_file_and_line>("print_file_and_line"),
};

}  // namespace

#define DETAILED(child, parent, text)                                             \
  Type exc::child {                                                               \
    {                                                                             \
      .name = #child, .layout = layout_of<child##Object>(), .base = &exc::parent, \
      .flags = kSubclassable, .members = k##child##Members, .doc = (text)         \
    }                                                                             \
  }
DETAILED(StopIteration, Exception, "An iterator has no more items.");
DETAILED(SystemExit, BaseException, "Asks the program to end.");
DETAILED(NameError, Exception, "No variable has that name.");
DETAILED(AttributeError, Exception, "The object has no such attribute.");
DETAILED(ImportError, Exception, "A module, or a name in it, could not be imported.");
DETAILED(SyntaxError, Exception, "The source is not valid Python.");
#undef DETAILED

Type exc::KeyError{{
    .name = "KeyError",
    .base = &exc::LookupError,
    .flags = kSubclassable,
    .members = kKeyErrorMembers,
    .doc = "The mapping has no such key.",
}};

}  // namespace stockade::py
