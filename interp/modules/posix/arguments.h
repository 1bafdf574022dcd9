// The parameters and results that the functions of `posix` share.
#pragma once

#include "interp/modules/io/host_calls.h"

namespace stockade::py {

template <>
struct Convert<FilePath> : ConvertByValue<FilePath> {
  static Result<FilePath> from(Vm& vm, Value value, ArgumentSite site);
};

// A `dir_fd` parameter, which must be left out.
struct NoDirectory {};
template <>
struct Convert<NoDirectory> : ConvertByValue<NoDirectory> {
  static constexpr bool kOptional = true;
  static Result<NoDirectory> from(Vm& vm, Value value, ArgumentSite site);
};

// A name from the Host: bytes if `like` is, else a str.
Result<Value> name_like(Vm& vm, Value like, std::string_view name);
// Each makes every earlier write visible first.
Result<Value> stat_of_path(Vm& vm, FilePath path, bool follows_link);
Result<Value> stat_of_descriptor(Vm& vm, int fd);

}  // namespace stockade::py
