#include "interp/objects/text/chars.h"

#include <algorithm>
#include <cstring>

namespace stockade::py {
namespace {

template <class Unit>
void convert_to(Vm& vm, Unit* to, const Chars& text) {
  text.visit([&](auto* from) {
    in_windows(vm, text.length, [=](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) to[i] = static_cast<Unit>(from[i]);
    });
  });
}

template <class Left, class Right>
int compare_units(const Left* left, const Right* right, size_t count) {
  if constexpr (sizeof(Left) == 1 && sizeof(Right) == 1) {
    return std::memcmp(left, right, count);
  } else {
    for (size_t i = 0; i < count; ++i) {
      if (char32_t{left[i]} != char32_t{right[i]})
        return char32_t{left[i]} < char32_t{right[i]} ? -1 : 1;
    }
    return 0;
  }
}

}  // namespace

char32_t measure_ceiling(Vm& vm, const Chars& text) {
  if (text.ceiling == kAsciiCeiling) return kAsciiCeiling;
  return text.visit([&]<class Unit>(const Unit* units) {
    Unit bits = 0;
    in_windows(vm, text.length, [&](size_t begin, size_t end) {
      Unit seen = 0;
      for (size_t i = begin; i < end; ++i) seen |= units[i];
      bits |= seen;
    });
    return ceiling_for(bits);
  });
}

int compare_chars(Vm& vm, const Chars& left, const Chars& right) {
  size_t common = std::min(left.length, right.length);
  for (size_t at = 0; at < common; at += kPollWindow) {
    if (at != 0) vm.poll();
    size_t count = std::min(common - at, kPollWindow);
    int order = left.visit([&](auto* first) {
      return right.visit(
          [&](auto* second) { return compare_units(first + at, second + at, count); });
    });
    if (order != 0) return order;
  }
  return (left.length > right.length ? 1 : 0) - (left.length < right.length ? 1 : 0);
}

void CharWriter::convert(Vm& vm, void* to, unsigned shift, const Chars& text) {
  if (shift == 0) return convert_to(vm, static_cast<uint8_t*>(to), text);
  if (shift == 1) return convert_to(vm, static_cast<char16_t*>(to), text);
  convert_to(vm, static_cast<char32_t*>(to), text);
}

void CharWriter::put_repeated(Vm& vm, char32_t character, size_t times) {
  if (times == 0) return;
  if (shift_ == 0) return fill_bytes(vm, claim(times), static_cast<uint8_t>(character), times);
  for (size_t i = 0; i < times; ++i) {
    put(character);
    vm.poll_at(i);
  }
}

void CharWriter::put_repeated(Vm& vm, const Chars& text, size_t times) {
  if (text.empty() || times == 0) return;
  if (text.length == 1 && shift_ == 0) return put_repeated(vm, text[0], times);
  const char* first = next_;
  put(vm, text);
  // Each round doubles what has been written.
  size_t total = saturating_multiply(text.length, times);
  for (size_t done = text.length; done < total; done *= 2) {
    size_t count = std::min(done, total - done);
    copy_bytes(vm, claim(count), first, count << shift_);
  }
}

}  // namespace stockade::py
