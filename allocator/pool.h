// The process's pool of idle slab spaces. Any thread may use it.
#pragma once

#include <cstddef>

namespace stockade {

class SlabSpace;

// An empty space with addresses to spare for this limit, or null if the kernel refuses.
SlabSpace* take_pooled_space(size_t limit);
// Resets the space, and keeps it if the pool has room.
void return_pooled_space(SlabSpace& space);

}  // namespace stockade
