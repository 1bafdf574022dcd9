// The heap may be corrupt, so the fault is named first, with only the stack and write().
#include "allocator/pages/faults.h"

#define UNW_LOCAL_ONLY
#include <libunwind.h>
#include <unistd.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace stockade {
namespace {

constexpr int kMaxFrames = 48;

bool names_allowed = true;

[[gnu::format(printf, 1, 2)]] void print(const char* format, ...) {
  char line[320];
  va_list arguments;
  va_start(arguments, format);
  int length = std::vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  [[maybe_unused]] ssize_t written =
      write(STDERR_FILENO, line, std::min(static_cast<size_t>(length), sizeof line - 1));
}

[[noreturn]] void print_stack_and_abort() {
  unw_context_t context;
  unw_cursor_t cursor;
  unw_getcontext(&context);
  unw_init_local(&cursor, &context);
  for (int depth = 0; depth < kMaxFrames && unw_step(&cursor) > 0; ++depth) {
    unw_word_t address = 0;
    unw_word_t offset = 0;
    char name[256] = "";
    unw_get_reg(&cursor, UNW_REG_IP, &address);
    if (names_allowed) unw_get_proc_name(&cursor, name, sizeof name, &offset);
    print("  #%d 0x%lx %s\n", depth, address, name);
  }
  std::abort();
}

}  // namespace

void report_double_free(const void* block) {
  print("stockade: double free of %p\n", block);
  print_stack_and_abort();
}

void report_invalid_free(const void* address) {
  print("stockade: invalid free of %p, which is not the start of a block\n", address);
  print_stack_and_abort();
}

void report_size_mismatch(const void* block, size_t actual, size_t claimed) {
  print("stockade: size mismatch: %p has %zu bytes and was freed as %zu\n", block, actual, claimed);
  print_stack_and_abort();
}

void report_overflow(const void* block) {
  print("stockade: buffer overflow: the canary after %p was overwritten\n", block);
  print_stack_and_abort();
}

void report_write_after_free(const void* block) {
  print("stockade: write after free in %p\n", block);
  print_stack_and_abort();
}

void report_guard_touched(const void* address) {
  print("stockade: guard page touched at %p\n", address);
  print_stack_and_abort();
}

void confine_fault_reports() {
  // Not unw_backtrace, which would also fill a cache of 256 KiB.
  unw_context_t context;
  unw_cursor_t cursor;
  unw_getcontext(&context);
  unw_init_local(&cursor, &context);
  names_allowed = false;
}

}  // namespace stockade
