// Filter: a system-call policy that a build step compiles with libseccomp.
#pragma once

#include <linux/filter.h>
#include <seccomp.h>

#include <cstdio>
#include <initializer_list>

#include "base/check.h"

namespace stockade::sandbox {

inline scmp_arg_cmp equals(unsigned argument, uint64_t value) {
  return {argument, SCMP_CMP_EQ, value, 0};
}

inline scmp_arg_cmp masked(unsigned argument, uint64_t mask, uint64_t value) {
  return {argument, SCMP_CMP_MASKED_EQ, mask, value};
}

// Another architecture's calling style always kills the process.
class Filter {
 public:
  explicit Filter(uint32_t otherwise) : context_(seccomp_init(otherwise)) {
    CHECK(context_ != nullptr);
    CHECK(seccomp_attr_set(context_, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS) == 0);
  }
  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;
  ~Filter() { seccomp_release(context_); }

  // The rule applies when all its conditions hold.
  void add(uint32_t action, int call, std::initializer_list<scmp_arg_cmp> conditions = {}) {
    CHECK(seccomp_rule_add_array(context_, action, call, conditions.size(), conditions.begin()) ==
          0);
  }

  // Writes the program as a C++ list.
  void print(const char* path) const {
    std::FILE* out = std::fopen(path, "w");
    std::FILE* program = std::tmpfile();
    CHECK(out != nullptr && program != nullptr);
    CHECK(seccomp_export_bpf(context_, fileno(program)) == 0);
    CHECK(std::fseek(program, 0, SEEK_SET) == 0);
    for (sock_filter step{}; std::fread(&step, sizeof step, 1, program) == 1;) {
      std::fprintf(out, "{%u, %u, %u, %uU},\n", step.code, step.jt, step.jf, step.k);
    }
    std::fclose(program);
    CHECK(std::fclose(out) == 0);
  }

 private:
  scmp_filter_ctx context_;
};

}  // namespace stockade::sandbox
