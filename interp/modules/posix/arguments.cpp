#include "interp/modules/posix/arguments.h"

namespace stockade::py {

Result<FilePath> Convert<FilePath>::from(Vm& vm, Value value, ArgumentSite site) {
  if (is<Str>(value) || is<Bytes>(value) || type_of(value).lookup(vm, "__fspath__"_s))
    return FilePath::of(vm, value);
  return raise(vm, exc::TypeError, "{}: path should be string, bytes or os.PathLike, not {}",
               site.args.callee->name, type_of(value));
}

Result<NoDirectory> Convert<NoDirectory>::from(Vm& vm, Value value, ArgumentSite site) {
  if (!value || value.is_none()) return NoDirectory{};
  return raise(vm, exc::NotImplementedError, "{}: dir_fd is not available in the jail",
               site.args.callee->name);
}

Result<Value> name_like(Vm& vm, Value like, std::string_view name) {
  if (is<Bytes>(like)) return Bytes::of(vm, name);
  return decode_file_name(vm, name);
}

}  // namespace stockade::py
