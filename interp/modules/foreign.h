// What a C library needs to work inside a jail: memory from its heap, and no exception thrown
// through its frames.
#pragma once

#include "interp/objects/vector.h"

namespace stockade::py {

// Holds a C++ exception from a library's callbacks until the library has returned.
class Shield {
 public:
  explicit Shield(Vm& vm) : vm_(vm) {}

  // False if `work` threw.
  template <class Work>
  bool run(Work work) noexcept {
    Thrown thrown = Thrown::Nothing;
    try {
      work();
      return true;
    } catch (const OutOfMemory&) {
      thrown = Thrown::OutOfMemory;
    } catch (const Interrupted&) {
      thrown = Thrown::Interrupted;
    } catch (const LimitReached&) {
      thrown = Thrown::LimitReached;
    }
    if (thrown > thrown_) thrown_ = thrown;
    return false;
  }

  Vm& vm() const { return vm_; }
  bool has_caught() const { return thrown_ != Thrown::Nothing; }
  void rethrow() const {
    switch (thrown_) {
      case Thrown::Nothing:
        return;
      case Thrown::OutOfMemory:
        throw OutOfMemory{};
      case Thrown::Interrupted:
        throw Interrupted{};
      case Thrown::LimitReached:
        throw LimitReached{};
    }
  }

 private:
  enum class Thrown : uint8_t { Nothing, OutOfMemory, Interrupted, LimitReached };  // by urgency

  Vm& vm_;
  Thrown thrown_ = Thrown::Nothing;
};

// A library's malloc and free. The blocks are not scanned; this keeps them alive until they are
// released or it dies, so the library's own clean-up need never run. All zeros is empty.
class ForeignMemory {
 public:
  // Null if the shield caught something.
  void* allocate(Shield& shield, size_t size) {
    Header* header = nullptr;
    bool is_granted = shield.run([&] {
      Vm& vm = shield.vm();
      vm.poll();
      header = static_cast<Header*>(
          vm.heap.allocate(saturating_add(sizeof(Header), size), Contents::Data));
      *header = {blocks_.size(), size};
      blocks_.push(vm, header);
    });
    return is_granted ? header + 1 : nullptr;
  }

  void* reallocate(Shield& shield, void* old, size_t size) {
    void* block = allocate(shield, size);
    if (block == nullptr || old == nullptr) return block;
    size_t old_size = header_of(old)->size;
    if (!shield.run(
            [&] { copy_bytes(shield.vm(), block, old, size < old_size ? size : old_size); }))
      return nullptr;
    release(old);
    return block;
  }

  void release(void* block) {
    if (block == nullptr) return;
    size_t index = header_of(block)->index;
    blocks_[index] = blocks_.back();
    blocks_[index]->index = index;
    blocks_.pop();
  }

 private:
  struct Header {
    size_t index;  // in blocks_
    size_t size;
  };

  Header* header_of(void* block) const {
    Header* header = static_cast<Header*>(block) - 1;
    CHECK(blocks_[header->index] == header);
    return header;
  }

  Vector<Header*> blocks_;
};

}  // namespace stockade::py
