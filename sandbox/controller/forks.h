// Staying safe when the host program forks. The child must neither use nor end the parent's
// workers, nor hold the descriptors by which each side learns of the other's death.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>

#include "sandbox/vfs/descriptor.h"

namespace stockade::sandbox {

// fork() waits while this lock is held.
std::unique_lock<std::mutex> hold_off_forks();

// Remembers which process made it.
class Birthplace {
 public:
  Birthplace();
  bool is_inherited() const;

 private:
  uint64_t forks_;
};

// A T that a child of fork() never destroys. T has is_inherited().
template <class T, class... Arguments>
std::shared_ptr<T> make_uninherited(Arguments&&... arguments) {
  return {new T(std::forward<Arguments>(arguments)...), [](T* object) {
            if (!object->is_inherited()) delete object;
          }};
}

// A descriptor that a child of fork() closes at once.
class UnsharedDescriptor {
 public:
  UnsharedDescriptor() = default;
  UnsharedDescriptor(const UnsharedDescriptor&) = delete;
  ~UnsharedDescriptor();

  // Once, with forks held off since before it was opened.
  void adopt(Descriptor descriptor);
  int get() const { return number_; }

 private:
  int number_ = -1;
  Birthplace birthplace_;
};

}  // namespace stockade::sandbox
