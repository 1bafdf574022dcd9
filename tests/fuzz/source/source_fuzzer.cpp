// Any text is either refused or compiled to code that passes the verifier. The first byte picks the
// mode and the options, so a corpus file that starts with '#' is a plain module.
#include <cstdio>

#include "interp/compiler/compiler.h"
#include "tests/compiler/verifier.h"
#include "tests/syntax/test_workspace.h"

namespace stockade::py {
namespace {

// Nested `finally` blocks multiply the work, which a jail would stop.
class BoundedWorkspace final : public Workspace {
 public:
  struct OutOfTime {};

  void* allocate(size_t bytes) override { return inner_.allocate(bytes); }
  void poll() override {
    if (++polls_ > 1'000'000) throw OutOfTime();
  }
  void check_stack() override { inner_.check_stack(); }
  bool warn(Warning, std::string_view, SourceRange) override { return true; }

 private:
  TestWorkspace inner_;
  size_t polls_ = 0;
};

void try_source(unsigned choice, std::string_view source) {
  BoundedWorkspace workspace;
  CompileOptions options = {.optimize = (choice & 4) != 0 ? 2 : 0,
                            .future_flags = (choice & 8) != 0 ? kCodeFutureAnnotations : 0U,
                            .top_level_await = (choice & 16) != 0,
                            .return_last_expression = (choice & 32) != 0};
  try {
    ast::Mod* tree = parse(workspace, source, {.mode = static_cast<ParseMode>(choice & 3)});
    std::string fault = Verifier::find_fault(root_code(compile(workspace, *tree, options)));
    if (!fault.empty()) std::fprintf(stderr, "%s\n", fault.c_str());
    CHECK(fault.empty());
  } catch (const SyntaxError& error) {
    CHECK(!error.message.empty());
  } catch (const BoundedWorkspace::OutOfTime&) {
    return;
  } catch (const TestWorkspace::OutOfStack&) {
    return;
  }
}

}  // namespace
}  // namespace stockade::py

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  stockade::py::try_source(data[0] ^ '#', {reinterpret_cast<const char*>(data) + 1, size - 1});
  return 0;
}
