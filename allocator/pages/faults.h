// One function for each misuse of memory. Each prints its name and the native stack to standard
// error, and aborts. Hold no lock that malloc needs.
#pragma once

#include <cstddef>

namespace stockade {

[[noreturn, gnu::cold]] void report_double_free(const void* block);
[[noreturn, gnu::cold]] void report_invalid_free(const void* address);
[[noreturn, gnu::cold]] void report_size_mismatch(const void* block, size_t actual, size_t claimed);
[[noreturn, gnu::cold]] void report_overflow(const void* block);
[[noreturn, gnu::cold]] void report_write_after_free(const void* block);
[[noreturn, gnu::cold]] void report_guard_touched(const void* address);

// Call before a system-call filter goes on. It lets libunwind open its pipe now, and leaves names,
// which would need files, out of later stacks.
void confine_fault_reports();

}  // namespace stockade
