// find, count, startswith, partition and their kin.
#pragma once

#include "interp/objects/containers/slice.h"
#include "interp/objects/text/methods/family.h"
#include "interp/objects/text/search.h"

namespace stockade::py::text_methods {

enum class From : uint8_t { Left, Right };

template <From kFrom>
size_t search(Vm& vm, const Chars& haystack, const Chars& needle) {
  return kFrom == From::Left ? find_first(vm, haystack, needle) : find_last(vm, haystack, needle);
}

// The `start` and `end` of a search.
struct Region {
  int64_t start = 0;
  int64_t end = INT64_MAX;

  static Result<Region> of(Vm& vm, Optional<Value> start, Optional<Value> end) {
    if (!start.given) return Region{};
    if (start.value.is_small() && !end.given) return Region{start.value.as_small()};
    SliceBounds bounds = TRY(slice_bounds(vm, start.value, end.value_or(kNone), kNone));
    return Region{bounds.start, bounds.stop};
  }
  // Cuts `text` down to the region. False if that ends before it starts, and so holds not even "".
  bool select(Chars& text) {
    auto length = static_cast<int64_t>(text.length);
    auto from_end = [=](int64_t at) { return at + length < 0 ? 0 : at + length; };
    if (start < 0) start = from_end(start);
    if (end < 0) end = from_end(end);
    if (end > length) end = length;
    if (start > end) return false;
    text = text.slice(start, end);
    return true;
  }
};

// Bytes can also be searched for an int.
template <class T>
Result<Chars> needle_of(Vm& vm, Value value) {
  if (kIsStr<T> || has_buffer(value)) return operand<T>(vm, value);
  if (has_index(value)) return Chars(latin1_strs[TRY(to_byte(vm, value))]);
  return raise(vm, exc::TypeError, "argument should be integer or bytes-like object, not '{}'",
               type_of(value));
}

template <class T, From kFrom>
Result<int64_t> find(Vm& vm, T& self, Value sought, Optional<Value> start, Optional<Value> end) {
  Region region = TRY(Region::of(vm, start, end));
  Chars needle = TRY(needle_of<T>(vm, sought));
  Chars text = chars_of(self);
  size_t at = region.select(text) ? search<kFrom>(vm, text, needle) : kNotFound;
  return at == kNotFound ? -1 : region.start + static_cast<int64_t>(at);
}

template <class T, From kFrom>
Result<int64_t> index_of(Vm& vm, T& self, Value sought, Optional<Value> start,
                         Optional<Value> end) {
  int64_t at = TRY(find<T, kFrom>(vm, self, sought, start, end));
  if (at >= 0) return at;
  return raise(vm, exc::ValueError, kIsStr<T> ? "substring not found" : "subsection not found");
}

template <class T>
Result<size_t> count(Vm& vm, T& self, Value sought, Optional<Value> start, Optional<Value> end) {
  Region region = TRY(Region::of(vm, start, end));
  Chars needle = TRY(needle_of<T>(vm, sought));
  Chars text = chars_of(self);
  return region.select(text) ? count_matches(vm, text, needle) : 0;
}

template <class T>
Result<bool> holds_text(Vm& vm, T& self, Value sought) {
  if (kIsStr<T> && !is<Str>(sought)) {
    return raise(vm, exc::TypeError, "'in <string>' requires string as left operand, not {}",
                 type_of(sought));
  }
  Chars needle =
      TRY(kIsStr<T> || !has_index(sought) ? operand<T>(vm, sought) : needle_of<T>(vm, sought));
  return find_first(vm, chars_of(self), needle) != kNotFound;
}

template <From kFrom>
bool has_affix(Vm& vm, const Chars& text, const Chars& affix) {
  if (affix.length > text.length) return false;
  if (affix.empty()) return true;
  size_t at = kFrom == From::Left ? 0 : text.length - affix.length;
  if (text[at] != affix[0]) return false;
  return affix.length == 1 || equal_chars(vm, text.slice(at, at + affix.length), affix);
}

template <class T, From kFrom>
Result<bool> affixed(Vm& vm, T& self, Value affixes, Optional<Value> start, Optional<Value> end) {
  const char* name = kFrom == From::Left ? "startswith" : "endswith";
  Region region = TRY(Region::of(vm, start, end));
  Chars text = chars_of(self);
  bool possible = region.select(text);
  auto* tuple = try_as<Tuple>(affixes);
  if (tuple == nullptr && !is_operand<T>(affixes)) {
    const char* sort = kIsStr<T> ? "str" : "bytes";
    return raise(vm, exc::TypeError, "{} first arg must be {} or a tuple of {}, not {}", name, sort,
                 sort, type_of(affixes));
  }
  for (Value item : tuple != nullptr ? Values(tuple->items()) : Values(&affixes, 1)) {
    if (kIsStr<T> && !is<Str>(item)) {
      return raise(vm, exc::TypeError, "tuple for {} must only contain str, not {}", name,
                   type_of(item));
    }
    Chars affix = TRY(operand<T>(vm, item));
    if (possible && has_affix<kFrom>(vm, text, affix)) return true;
    vm.poll();
  }
  return false;
}

template <class T, From kFrom>
T* remove_affix(Vm& vm, T& self, Operand<T> argument) {
  Chars text = chars_of(self);
  Chars affix = chars_of(argument);
  size_t cut = has_affix<kFrom>(vm, text, affix) ? affix.length : 0;
  return kFrom == From::Left ? part_of(vm, self, text, cut, text.length)
                             : part_of(vm, self, text, 0, text.length - cut);
}

template <class T, From kFrom>
Result<Tuple*> partition(Vm& vm, T& self, Value argument) {
  Chars separator = TRY(operand<T>(vm, argument));
  if (separator.empty()) return raise(vm, exc::ValueError, "empty separator");
  Chars text = chars_of(self);
  size_t start = search<kFrom>(vm, text, separator);
  size_t end = start + separator.length;
  if (start == kNotFound) start = end = kFrom == From::Left ? text.length : 0;
  return Tuple::of(vm, {part_of(vm, self, text, 0, start), part_of(vm, self, text, start, end),
                        part_of(vm, self, text, end, text.length)});
}

template <class T>
inline constexpr Member kFinding[] = {
    method<find<T, From::Left>>("find", "sub, start, end, /"),
    method<find<T, From::Right>>("rfind", "sub, start, end, /"),
    method<index_of<T, From::Left>>("index", "sub, start, end, /"),
    method<index_of<T, From::Right>>("rindex", "sub, start, end, /"),
    method<count<T>>("count", "sub, start, end, /"),
    method<holds_text<T>>("__contains__"),
    method<affixed<T, From::Left>>("startswith", "prefix, start, end, /"),
    method<affixed<T, From::Right>>("endswith", "suffix, start, end, /"),
    method<remove_affix<T, From::Left>>("removeprefix"),
    method<remove_affix<T, From::Right>>("removesuffix"),
    method<partition<T, From::Left>>("partition"),
    method<partition<T, From::Right>>("rpartition"),
};

}  // namespace stockade::py::text_methods
