// CHECK stops the process when one of our own invariants is broken. It stays on in release builds.
// Nothing that a program or a peer chooses may reach it: that is an error to return.
#pragma once

#include <cstdio>
#include <cstdlib>

namespace stockade {

[[noreturn, gnu::cold, gnu::noinline]] inline void check_failed(const char* file, int line) {
  std::fprintf(stderr, "stockade: internal check failed at %s:%d\n", file, line);
  std::abort();
}

}  // namespace stockade

#define CHECK(...)                                        \
  (__builtin_expect(static_cast<bool>(__VA_ARGS__), true) \
       ? void()                                           \
       : ::stockade::check_failed(__FILE_NAME__, __LINE__))
#define UNREACHABLE() ::stockade::check_failed(__FILE_NAME__, __LINE__)
