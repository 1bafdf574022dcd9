// Result: a value, or the errno that says why there is none.
#pragma once

#include <cerrno>
#include <expected>
#include <utility>

namespace stockade::sandbox {

template <class T = void>
using Result = std::expected<T, int>;

inline std::unexpected<int> fail(int error) { return std::unexpected(error); }

// The outcome of a system call that reports failure by a negative number and errno.
template <class T>
Result<T> checked(T result) {
  if (result < 0) return fail(errno);
  return result;
}

inline Result<> succeeded(int result) {
  if (result < 0) return fail(errno);
  return {};
}

}  // namespace stockade::sandbox

// The value of a Result, or else returns its error to the caller.
#define OR_RETURN(...)                                     \
  ({                                                       \
    auto result_ = (__VA_ARGS__);                          \
    if (!result_) return std::unexpected(result_.error()); \
    *std::move(result_);                                   \
  })
