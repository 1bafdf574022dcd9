// OSError, which picks a subclass by errno.
#include <cstring>

#include "interp/host/host.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/exceptions/layouts.h"
#include "interp/objects/ownership.h"

namespace stockade::py {
namespace {

Type& class_for_errno(int64_t error) {
  switch (error) {
    case EAGAIN:
    case EALREADY:
    case EINPROGRESS:
      return exc::BlockingIOError;
    case EPIPE:
    case ESHUTDOWN:
      return exc::BrokenPipeError;
    case ECHILD:
      return exc::ChildProcessError;
    case ECONNABORTED:
      return exc::ConnectionAbortedError;
    case ECONNREFUSED:
      return exc::ConnectionRefusedError;
    case ECONNRESET:
      return exc::ConnectionResetError;
    case EEXIST:
      return exc::FileExistsError;
    case ENOENT:
      return exc::FileNotFoundError;
    case EISDIR:
      return exc::IsADirectoryError;
    case ENOTDIR:
      return exc::NotADirectoryError;
    case EINTR:
      return exc::InterruptedError;
    case EACCES:
    case EPERM:
      return exc::PermissionError;
    case ESRCH:
      return exc::ProcessLookupError;
    case ETIMEDOUT:
      return exc::TimeoutError;
    default:
      return exc::OSError;
  }
}

bool has_details(const Args& args) { return args.count >= 2 && args.count <= 5; }

// A subclass that overrides __init__ but not __new__ may take arguments of its own.
bool is_filled_by_init(const Type& type) {
  return type.special(Special::Init) != exc::OSError.special(Special::Init) &&
         type.special(Special::New) == exc::OSError.special(Special::New);
}

Status fill(Vm& vm, OSErrorObject& self, const Args& args) {
  TRY(exception_init(vm, self, args));
  if (!has_details(args)) return {};
  self.number = args[0];
  self.description = args[1];
  if (args.count == 2 || args[2].is_none()) return {};
  if (&self.type() == &exc::BlockingIOError && (has_index(args[2]) || is_float(args[2]))) {
    self.characters_written = make_int(vm, TRY(to_index(vm, args[2], &exc::ValueError)));
    return {};
  }
  self.filename = args[2];
  if (args.count == 5 && !args[4].is_none()) self.filename2 = args[4];
  self.args = Tuple::of(vm, args.positional().first(2));
  return {};
}

Result<Value> os_error_new(Vm& vm, Type& cls, Args args) {
  if (is_filled_by_init(cls)) return exception_new(vm, cls, {});
  Type* type = &cls;
  int64_t error = 0;
  if (type == &exc::OSError && has_details(args) && is_int(args[0]) && int_to_int64(args[0], error))
    type = &class_for_errno(error);
  auto* self = as<OSErrorObject>(exception_new(vm, *type, args));
  TRY(fill(vm, *self, args));
  return self;
}

Status os_error_init(Vm& vm, OSErrorObject& self, Args args) {
  return is_filled_by_init(self.type()) ? fill(vm, self, args) : Status();
}

Result<Str*> os_error_str(Vm& vm, OSErrorObject& self) {
  Value filename = self.filename;
  Value filename2 = self.filename2;
  if (!filename && !(self.number && self.description)) return exception_str(vm, self);
  Str* text = message(vm, "[Errno {}] {}", TRY(str(vm, self.number.value_or(kNone))),
                      TRY(str(vm, self.description.value_or(kNone))));
  if (!filename) return text;
  text = message(vm, "{}: {}", text, TRY(repr(vm, filename)));
  return filename2 ? message(vm, "{} -> {}", text, TRY(repr(vm, filename2))) : text;
}

Tuple* os_error_reduce(Vm& vm, OSErrorObject& self) {
  Tuple* args = self.args;
  if (args->size() == 2 && self.filename) {
    Value all[] = {args->at(0), args->at(1), self.filename, kNone, self.filename2};
    args = Tuple::of(vm, Values(all, self.filename2 ? 5 : 3));
  }
  if (self.dict == nullptr) return Tuple::of(vm, {self.type(), args});
  return Tuple::of(vm, {self.type(), args, self.dict});
}

Result<Value> written(Vm& vm, OSErrorObject& self) {
  if (!self.characters_written) return raise(vm, exc::AttributeError, "characters_written");
  return self.characters_written;
}

Status set_written(Vm& vm, OSErrorObject& self, Optional<Value> value) {
  if (!value.given) TRY(written(vm, self));
  self.characters_written =
      value.given ? make_int(vm, TRY(to_index(vm, value.value, &exc::ValueError))) : Value();
  return {};
}

constexpr Member kMembers[] = {
    constructor<os_error_new>(),
    method<os_error_init>("__init__"),
    method<os_error_str>("__str__"),
    method<os_error_reduce>("__reduce__"),
    writable_field<&OSErrorObject::number>("errno"),
    writable_field<&OSErrorObject::description>("strerror"),
    writable_field<&OSErrorObject::filename>("filename"),
    writable_field<&OSErrorObject::filename2>("filename2"),
    property<written, set_written>("characters_written"),
};

}  // namespace

Type exc::OSError{{
    .name = "OSError",
    .layout = layout_of<OSErrorObject>(),
    .base = &exc::Exception,
    .flags = kSubclassable,
    .members = kMembers,
    .doc = "An operation on a file or another outside resource failed.",
}};

Str* describe_errno(Vm& vm, int error) {
  if (error == -Host::kRefused) return "Operation not available in the jail"_s;
  const char* text = strerrordesc_np(error);
  return text != nullptr ? Str::from(vm, text) : message(vm, "Unknown error {}", error);
}

Raised raise_os_error(Vm& vm, int error, Value filename, Value filename2) {
  if (error == -Host::kOutsideJail && vm.is_nested()) return raise_outside(vm);
  Value args[] = {Value::small(error), describe_errno(vm, error), filename, kNone, filename2};
  size_t count = !filename ? 2 : (filename2 ? 5 : 3);
  return raise_with(vm, exc::OSError, Values(args, count));
}

}  // namespace stockade::py
