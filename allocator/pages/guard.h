// Guard pages within an accessible range.
#pragma once

#include <cstddef>
#include <cstdint>

namespace stockade {

enum class Guard : uint8_t {
  None,
  Marker,      // in the page table (Linux 6.13), so there may be any number
  Protection,  // by mprotect, which splits a mapping, so they are rationed
};

// None once the ration is spent, which leaves most of vm.max_map_count to the program.
Guard install_guard(std::byte* page);
void remove_guard(std::byte* page, Guard guard);

}  // namespace stockade
