#include "interp/objects/vector.h"

namespace stockade::py {
namespace {

constexpr size_t kLeastBlock = 32;
constexpr size_t kLargestDoubled = size_t{1} << 20;

Span<std::byte> allocate_block(Vm& vm, size_t bytes, Contents contents) {
  auto* block = static_cast<std::byte*>(vm.heap.allocate(bytes, contents));
  return {block, Heap::cell_size_for(bytes)};
}

// Near the limit, a little room to grow is better than none.
Span<std::byte> allocate_large_block(Vm& vm, size_t used, size_t wanted, Contents contents) {
  if (used + used / 2 > wanted) {
    try {
      return allocate_block(vm, used + used / 2, contents);
    } catch (const OutOfMemory&) {
      if (used + used / 16 > wanted) wanted = used + used / 16;
    }
  }
  return allocate_block(vm, wanted, contents);
}

}  // namespace

void* allocate_common_bytes(Vm& vm, size_t bytes) {
  struct Restore {
    Vm& vm;
    ~Restore() { vm.heap.use_account(*vm.jail->account); }
  } restore{vm};
  vm.heap.use_account(*vm.root->account);
  return vm.heap.allocate(bytes, Contents::Data);
}

Span<std::byte> grow_block(Vm& vm, const void* old, size_t used, size_t wanted, size_t item_size,
                           Contents contents) {
  size_t used_bytes = used * item_size;
  size_t bytes = saturating_multiply(wanted, item_size);
  Span<std::byte> block;
  if (used_bytes > kLargestDoubled) {
    block = allocate_large_block(vm, used_bytes, bytes, contents);
  } else {
    if (bytes < 2 * used_bytes) bytes = 2 * used_bytes;
    block = allocate_block(vm, bytes < kLeastBlock ? kLeastBlock : bytes, contents);
  }
  copy_bytes(vm, block.data(), old, used_bytes);
  return block;
}

}  // namespace stockade::py
