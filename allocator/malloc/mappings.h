// The program's own anonymous mappings, which count towards the limit as its blocks do.
//
// A small mapping is charged in full when it is made. A large one, a stack or a MAP_NORESERVE one
// is often reserved and never touched, so it is charged for the pages that surveys find in memory.
#pragma once

#include <cstddef>
#include <mutex>

namespace stockade::mappings {

// Tells of memory just charged. Every so often this starts a survey.
void note_growth(size_t bytes);
// Before a refusal: whether a survey found that some charge could be refunded.
bool refund_unused();

// Held across fork. Taken after the BlockStore's locks, since jemalloc maps memory under those.
std::mutex& lock();

}  // namespace stockade::mappings
