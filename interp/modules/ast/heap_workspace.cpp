// Small requests are cut from blocks that grow with the work, so a short eval() stays cheap.
#include "interp/modules/ast/heap_workspace.h"

#include "interp/objects/module.h"

namespace stockade::py {
namespace {

constexpr size_t kFirstBlock = 2048;
constexpr size_t kMostDoublings = 4;

}  // namespace

Span<std::byte> HeapWorkspace::new_block(size_t bytes) {
  Span<std::byte> block = allocate_array<std::byte>(vm_, bytes, Contents::Data);
  blocks_.push(vm_, block.data());
  return block;
}

void* HeapWorkspace::allocate(size_t bytes) {
  if (bytes > kFirstBlock) return new_block(bytes).data();
  bytes = bytes == 0 ? Heap::kGranule : (bytes + Heap::kGranule - 1) & ~(Heap::kGranule - 1);
  if (bytes > unused_.size()) {
    size_t doublings = blocks_.size() / 2;
    unused_ = new_block(kFirstBlock << (doublings < kMostDoublings ? doublings : kMostDoublings));
  }
  void* result = unused_.data();
  unused_ = unused_.from(bytes);
  return result;
}

void HeapWorkspace::check_stack() {
  if (!vm_.native_stack_is_low()) return;
  (void)raise_recursion_error(vm_, " during compilation");
  throw CompilationRaised();
}

bool HeapWorkspace::warn(Warning kind, std::string_view message, SourceRange where) {
  Type& category = kind == Warning::Syntax ? exc::SyntaxWarning : exc::DeprecationWarning;
  auto issue = [&]() -> Result<Value> {
    Value warn_explicit = TRY(import_from(vm_, "_warnings"_s, "warn_explicit"_s));
    return call(vm_, warn_explicit,
                {Str::from(vm_, message), category, filename_, Value::small(where.line)});
  };
  if (!issue().failed()) return true;
  if (catch_raised(vm_, category) == nullptr) throw CompilationRaised();
  return false;
}

}  // namespace stockade::py
