// Indexing, slicing, repeating, `%` and iteration.
#pragma once

#include <algorithm>

#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/slice.h"
#include "interp/objects/text/format.h"
#include "interp/objects/text/methods/family.h"

namespace stockade::py::text_methods {

template <class T>
size_t length_of(Vm&, T& self) {
  return chars_of(self).length;
}

template <class T>
Value item_of(Vm& vm, char32_t c) {
  if constexpr (!kIsStr<T>) return Value::small(c);
  return c <= kLatin1Ceiling ? &latin1_strs[c] : Str::from_char(vm, c);
}

template <class T>
T* slice_of(Vm& vm, T& self, SliceBounds bounds) {
  Chars text = chars_of(self);
  SliceRange range = bounds.over(text.length);
  if (range.count == 0) return make_text<T>(vm, {});
  if (range.step == 1) return part_of(vm, self, text, range.start, range.start + range.count);
  T* result = make_blank<T>(vm, range.count, text.ceiling);
  text.visit([&]<class Unit>(const Unit* from) {
    auto* to = static_cast<Unit*>(const_cast<void*>(chars_of(*result).data));
    in_windows(vm, range.count, [=](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i)
        to[i] = from[range.start + static_cast<int64_t>(i) * range.step];
    });
  });
  return finished(vm, result);
}

// The place that an index stands for, which counts from the end if it is negative.
template <class T>
Result<size_t> position_in(Vm& vm, T& self, int64_t index) {
  size_t length = chars_of(self).length;
  size_t at = index < 0 ? index + length : index;
  if (at < length) return at;
  const char* binary = kIsMutable<T> ? "bytearray " : "";
  return raise(vm, exc::IndexError, "{}index out of range", kIsStr<T> ? "string " : binary);
}

template <class T>
Raised raise_bad_key(Vm& vm, Value key) {
  if (kIsStr<T>)
    return raise(vm, exc::TypeError, "string indices must be integers, not '{}'", type_of(key));
  return raise(vm, exc::TypeError, "{} indices must be integers or slices, not {}",
               kIsMutable<T> ? "bytearray" : "byte", type_of(key));
}

template <class T>
Result<Value> subscript(Vm& vm, T& self, Value key) {
  if (auto* slice = try_as<Slice>(key)) return slice_of(vm, self, TRY(slice->bounds(vm)));
  if (!key.is_small() && !has_index(key)) return raise_bad_key<T>(vm, key);
  size_t at = TRY(position_in(vm, self, TRY(to_index(vm, key, &exc::IndexError))));
  return item_of<T>(vm, chars_of(self)[at]);
}

template <class T>
Result<Value> repeat(Vm& vm, T& self, Value count) {
  if (!has_index(count)) return kNotImplemented;
  size_t times = std::max<int64_t>(TRY(to_index(vm, count, &exc::OverflowError)), 0);
  if (times == 1) return unchanged(vm, self);
  Chars text = chars_of(self);
  size_t length = saturating_multiply(text.length, times);
  if (length > INT64_MAX && !kIsMutable<T>)
    return raise(vm, exc::OverflowError, "repeated {} too long",
                 kIsStr<T> ? "string is" : "bytes are");
  T* result = make_blank<T>(vm, length, text.ceiling);
  writer_of(*result).put_repeated(vm, text, times);
  return result;
}

// `*` has already given a program's class its turn, and a direct call must raise.
template <class T>
Result<Value> multiply(Vm& vm, T& self, Value count) {
  if (has_index(count)) return repeat(vm, self, count);
  return raise(vm, exc::TypeError, "can't multiply sequence by non-int of type '{}'",
               type_of(count));
}

template <class T>
Result<Value> interpolate(Vm& vm, T& self, Value arguments) {
  StrBuilder out(vm);
  TRY(add_percent_formatted(out, kIsStr<T> ? TextSort::Str : TextSort::Bytes, chars_of(self),
                            arguments));
  if constexpr (kIsStr<T>) return out.finish();
  return make_text<T>(vm, out.chars());
}

template <class T>
Result<Value> interpolate_reflected(Vm& vm, T& self, Value pattern) {
  return is<T>(pattern) ? interpolate(vm, *as<T>(pattern), self) : kNotImplemented;
}

// kAscii tells the two types of str iterator apart.
template <class T, bool kAscii = false>
struct Iterator : Object {
  static Type klass;

  T* text;  // null once it is exhausted
  size_t index;

  static Value over(Vm& vm, T& text) {
    auto* iterator = make<Iterator>(vm);
    iterator->text = &text;
    return iterator;
  }
  static Result<Value> next(Vm& vm, Iterator& self) {
    if (self.text == nullptr) return Value();
    if constexpr (kAscii) {
      if (self.index < self.text->length())
        return &latin1_strs[static_cast<const uint8_t*>(self.text->data)[self.index++]];
    } else if (Chars text = chars_of(*self.text); self.index < text.length) {
      return item_of<T>(vm, text[self.index++]);
    }
    self.text = nullptr;
    return Value();
  }
  static size_t length_hint(Vm& vm, Iterator& self) {
    size_t length = self.text != nullptr ? length_of(vm, *self.text) : 0;
    return length - std::min(self.index, length);
  }
  static Result<Tuple*> reduce(Vm& vm, Iterator& self) {
    Value iter = TRY(dict_subscript(vm, *vm.jail->builtins, "iter"_s));
    if (self.text == nullptr) {
      Value nothing = kIsStr<T> ? Value(empty_str) : Value(empty_tuple);
      return Tuple::of(vm, {iter, Tuple::of(vm, {nothing})});
    }
    return Tuple::of(
        vm, {iter, Tuple::of(vm, {self.text}), Value::small(static_cast<int64_t>(self.index))});
  }
  static void set_state(Vm& vm, Iterator& self, int64_t index) {
    if (self.text == nullptr) return;
    self.index = std::min<size_t>(std::max<int64_t>(index, 0), length_of(vm, *self.text));
  }
};

template <class I>
inline constexpr Member kIteratorMembers[] = {
    method<I::length_hint>("__length_hint__"),
    method<I::reduce>("__reduce__"),
    method<I::set_state>("__setstate__"),
};

template <class I>
constexpr TypeSpec iterator_spec(const char* name) {
  return {.name = name,
          .layout = layout_of<I>(),
          .members = kIteratorMembers<I>,
          .next = next_of<I, I::next>};
}

template <class T>
inline constexpr Member kSequenceMembers[] = {
    method<length_of<T>>("__len__"),   method<subscript<T>>("__getitem__"),
    method<multiply<T>>("__mul__"),    method<repeat<T>>("__rmul__"),
    method<interpolate<T>>("__mod__"), method<interpolate_reflected<T>>("__rmod__"),
};

}  // namespace stockade::py::text_methods
