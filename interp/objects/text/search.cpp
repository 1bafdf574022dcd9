// Short needles are tried at each place, which their length bounds. Long ones use Crochemore and
// Perrin's two-way algorithm, which needs no memory.
#include "interp/objects/text/search.h"
#include "interp/objects/text/lanes.h"

#include <algorithm>
#include <cstring>

namespace stockade::py {
namespace {

constexpr size_t kShortNeedle = 24;
// Characters in the order of the search.
template <class Unit, bool kBackwards>
struct Reader {
  const Unit* units;
  size_t length;

  char32_t operator[](size_t index) const { return units[kBackwards ? length - 1 - index : index]; }
};

struct Factorization {
  size_t split;
  size_t period;
};

template <class Needle>
Factorization maximal_suffix(Vm& vm, Needle needle, bool reverse_order) {
  size_t best = 0;
  size_t rival = 1;
  size_t matched = 0;
  size_t period = 1;
  for (size_t step = 0; rival + matched < needle.length; ++step) {
    vm.poll_at(step);
    char32_t ours = needle[best + matched];
    char32_t theirs = needle[rival + matched];
    if (ours == theirs) {
      if (++matched < period) continue;
      rival += period;
    } else if ((theirs < ours) != reverse_order) {
      rival += matched + 1;
      period = rival - best;
    } else {
      best = rival++;
      period = 1;
    }
    matched = 0;
  }
  return {best, period};
}

template <class Haystack, class Needle>
size_t two_way(Vm& vm, Haystack haystack, Needle needle) {
  Factorization first = maximal_suffix(vm, needle, false);
  Factorization second = maximal_suffix(vm, needle, true);
  auto [split, period] = first.split > second.split ? first : second;
  size_t repeated = 0;
  while (repeated < split && needle[repeated] == needle[repeated + period]) vm.poll_at(repeated++);
  bool periodic = repeated == split;
  if (!periodic) period = std::max(split, needle.length - split) + 1;

  size_t steps = 0;
  size_t known = 0;  // so many leading characters are sure to match
  for (size_t at = 0; at + needle.length <= haystack.length; vm.poll_at(steps++)) {
    size_t i = std::max(split, known);
    for (; i < needle.length && needle[i] == haystack[at + i]; ++i) vm.poll_at(steps++);
    if (i < needle.length) {
      at += i - split + 1;
      known = 0;
      continue;
    }
    for (i = split; i > known && needle[i - 1] == haystack[at + i - 1]; --i) vm.poll_at(steps++);
    if (i <= known) return at;
    at += period;
    known = periodic ? needle.length - period : 0;
  }
  return kNotFound;
}

// Compares the needle only where both its first and its last character are in place.
template <class Wide, class Narrow, bool kBackwards>
size_t try_each_place(Vm& vm, Reader<Wide, kBackwards> haystack,
                      Reader<Narrow, kBackwards> needle) {
  auto matches_at = [&](size_t at) {
    size_t i = 0;
    while (i < needle.length && needle[i] == haystack[at + i]) ++i;
    return i == needle.length;
  };
  size_t last = needle.length - 1;
  size_t places = haystack.length - last;
  auto is_head = [head = needle.units[0]](auto c) { return c == spread(c, head); };
  auto is_tail = [tail = needle.units[last]](auto c) { return c == spread(c, tail); };
  size_t at = 0;
  for (; at + kLanes <= places; at += kLanes, vm.poll()) {
    const Wide* block = haystack.units + (kBackwards ? places - kLanes - at : at);
    uint32_t marks = mark_lanes(block, is_head) & mark_lanes(block + last, is_tail);
    if (marks == 0) continue;
    if (kBackwards) marks = __builtin_bitreverse16(marks);
    for (; marks != 0; marks &= marks - 1) {
      if (size_t place = at + __builtin_ctz(marks); matches_at(place)) return place;
    }
  }
  while (at < places && !matches_at(at)) ++at;
  return at < places ? at : kNotFound;
}

// The distance of the first match from the end where the search starts.
template <bool kBackwards>
size_t search(Vm& vm, const Chars& haystack, const Chars& needle) {
  if (needle.empty()) return 0;
  if (needle.length > haystack.length || needle.shift > haystack.shift) return kNotFound;
  return haystack.visit([&]<class Wide>(const Wide* text) {
    return needle.visit([&]<class Narrow>(const Narrow* pattern) {
      if constexpr (sizeof(Narrow) > sizeof(Wide)) {
        return kNotFound;
      } else {
        Reader<Wide, kBackwards> within{text, haystack.length};
        Reader<Narrow, kBackwards> wanted{pattern, needle.length};
        return needle.length <= kShortNeedle ? try_each_place(vm, within, wanted)
                                             : two_way(vm, within, wanted);
      }
    });
  });
}

size_t find_byte(Vm& vm, ByteView haystack, uint8_t wanted) {
  for (size_t at = 0; at < haystack.size(); at += kPollWindow) {
    if (at != 0) vm.poll();
    if (const void* found =
            std::memchr(&haystack[at], wanted, std::min(haystack.size() - at, kPollWindow)))
      return static_cast<const uint8_t*>(found) - haystack.data();
  }
  return kNotFound;
}

size_t find_last_byte(Vm& vm, ByteView haystack, uint8_t wanted) {
  for (size_t end = haystack.size(); end != 0; vm.poll()) {
    size_t count = std::min(end, kPollWindow);
    end -= count;
    if (const void* found = memrchr(&haystack[end], wanted, count))
      return static_cast<const uint8_t*>(found) - haystack.data();
  }
  return kNotFound;
}

size_t count_char(Vm& vm, const Chars& haystack, char32_t wanted) {
  if (wanted > haystack.ceiling) return 0;
  size_t total = 0;
  haystack.visit([&]<class Unit>(const Unit* units) {
    in_windows(vm, haystack.length, [&](size_t begin, size_t end) {
      uint16_t found = 0;
      static_assert(kPollWindow <= UINT16_MAX);
      for (size_t i = begin; i < end; ++i) found += units[i] == static_cast<Unit>(wanted) ? 1 : 0;
      total += found;
    });
  });
  return total;
}

}  // namespace

size_t find_char(Vm& vm, const Chars& haystack, char32_t wanted) {
  if (wanted > haystack.ceiling) return kNotFound;
  if (haystack.shift == 0) return find_byte(vm, haystack.bytes(), wanted);
  size_t found = kNotFound;
  for_each_marked(
      vm, haystack, [wanted](auto c) { return c == spread(c, wanted); },
      [&](size_t at) {
        found = at;
        return false;
      });
  return found;
}

size_t find_first(Vm& vm, const Chars& haystack, const Chars& needle) {
  if (needle.length == 1) return find_char(vm, haystack, needle[0]);
  return search<false>(vm, haystack, needle);
}

size_t find_last(Vm& vm, const Chars& haystack, const Chars& needle) {
  if (needle.length == 1 && (haystack.shift | needle.shift) == 0)
    return find_last_byte(vm, haystack.bytes(), needle[0]);
  size_t distance = search<true>(vm, haystack, needle);
  return distance == kNotFound ? kNotFound : haystack.length - distance - needle.length;
}

size_t count_matches(Vm& vm, const Chars& haystack, const Chars& needle, size_t most) {
  if (needle.empty()) return std::min(haystack.length + 1, most);
  if (needle.length == 1 && most >= haystack.length) return count_char(vm, haystack, needle[0]);
  size_t count = 0;
  for (size_t at = 0; count < most; ++count) {
    size_t offset = find_first(vm, haystack.from(at), needle);
    if (offset == kNotFound) break;
    at += offset + needle.length;
    vm.poll();
  }
  return count;
}

}  // namespace stockade::py
