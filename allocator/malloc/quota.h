// The process's part in the memory budget, which the environment sets. Any thread may call these,
// and none of them allocates.
#pragma once

#include <cstddef>
#include <cstdint>

namespace stockade::quota {

// Zero if there is none.
size_t limit();

// Only after a refusal by count_refusal(Unwinding::Expected) may a charge draw on the reserve.
[[nodiscard]] bool try_charge(size_t bytes, bool may_use_reserve);
void record(size_t bytes);
void refund(size_t bytes);
bool has_room_for(size_t bytes);

// A program that is refused a block unwinds, which takes a little memory. One that is refused a
// mapping usually turns to malloc, and would spend the reserve before it knew of any trouble.
enum class Unwinding : uint8_t { Expected, NotYet };
void count_refusal(Unwinding unwinding);

// Whether STOCKADE_FAIL_ALLOCATION is set, and whether this is the allocation that it names.
bool injects_failure();
bool is_injected_failure();

// A forked child pays for what it adds, and nothing for the pages that it shares.
void rejoin_after_fork();

}  // namespace stockade::quota
