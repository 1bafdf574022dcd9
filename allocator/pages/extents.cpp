// The extent hooks, and the settings that make jemalloc a first-fit allocator of addresses.
#include "allocator/pages/extents.h"

#include <sys/types.h>

#include <algorithm>
#include <cstdio>

#include "allocator/pages/page.h"
#include "base/check.h"

namespace stockade {
namespace {

constexpr size_t kSmallestExtent = 16 * kKiB;  // below this jemalloc would use slabs of its own

// The argument of experimental.arenas_create_ext.
struct ArenaConfig {
  extent_hooks_t* hooks;
  bool metadata_use_hooks;
};

// In jemalloc's hooks, false means success.
bool allow_split(extent_hooks_t*, void*, size_t, size_t, size_t, bool, unsigned) { return false; }
bool allow_merge(extent_hooks_t*, void*, size_t, void*, size_t, bool, unsigned) { return false; }

int control_arena(unsigned arena, const char* name, void* value = nullptr, size_t size = 0) {
  char path[64];
  std::snprintf(path, sizeof path, "arena.%u.%s", arena, name);
  return mallctl(path, nullptr, nullptr, value, size);
}

}  // namespace

Extents::Extents(std::byte* start, size_t bytes)
    : hooks_{.alloc = supply_range, .split = allow_split, .merge = allow_merge},
      start_(start),
      bytes_(bytes) {}

Extents::~Extents() {
  if (arena_ != 0) control("destroy");
}

// Gives the whole range, once. Refusing here is what keeps jemalloc inside it.
void* Extents::supply_range(extent_hooks_t* hooks, void* wanted, size_t bytes, size_t alignment,
                            bool* zero, bool* commit, unsigned arena) {
  auto& self = *reinterpret_cast<Extents*>(hooks);
  if (self.supplied_ || wanted != nullptr || bytes > self.bytes_) return nullptr;
  self.supplied_ = true;
  *commit = true;
  return self.start_;
}

bool Extents::bind() {
  ArenaConfig config{.hooks = &hooks_, .metadata_use_hooks = false};
  size_t size = sizeof arena_;
  if (mallctl("experimental.arenas_create_ext", &arena_, &size, &config, sizeof config) != 0) {
    return false;
  }
  // With no decay time, a freed extent merges with its neighbours at once.
  ssize_t at_once = 0;
  CHECK(control_arena(arena_, "dirty_decay_ms", &at_once, sizeof at_once) == 0);
  CHECK(control_arena(arena_, "muzzy_decay_ms", &at_once, sizeof at_once) == 0);
  // jemalloc never merges what came from two calls of the hook, so make it ask for everything. It
  // pads this size by a page and rounds it up to the next class, which is the whole range.
  void* everything = mallocx(bytes_ / 8 * 7, flags());
  if (everything != nullptr) dallocx(everything, flags());
  return true;
}

std::byte* Extents::allocate(size_t bytes) {
  if (bytes > bytes_ || (arena_ == 0 && !bind())) return nullptr;
  void* extent = mallocx(std::max(bytes, kSmallestExtent), flags());
  if (extent != nullptr) ++outstanding_;
  return static_cast<std::byte*>(extent);
}

bool Extents::grow(std::byte* extent, size_t bytes) {
  return sallocx(extent, flags()) >= bytes || xallocx(extent, bytes, 0, flags()) >= bytes;
}

void Extents::free(std::byte* extent) {
  dallocx(extent, flags());
  --outstanding_;
}

void Extents::free_all() {
  if (outstanding_ != 0) control("reset");
  outstanding_ = 0;
}

void Extents::control(const char* action) const { CHECK(control_arena(arena_, action) == 0); }

// A thread cache would mix arenas.
int Extents::flags() const {
  return MALLOCX_ARENA(arena_) | MALLOCX_TCACHE_NONE | MALLOCX_ALIGN(kPageSize);
}

}  // namespace stockade
