// C++ values to and from the encoding: bool, numbers, strings, and the standard optional, pair,
// tuple, vector and maps of those.
#pragma once

#include <concepts>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "wire/reader.h"
#include "wire/writer.h"

namespace stockade {

class ConversionError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class T>
concept OptionalLike = std::same_as<T, std::optional<typename T::value_type>>;
template <class T>
concept MapLike = requires { typename T::mapped_type; };
template <class T>
concept TupleLike = requires { std::tuple_size<T>::value; };

template <class T>
void write_value(wire::Writer& out, const T& value) {
  if constexpr (std::same_as<T, std::nullopt_t> || std::same_as<T, std::nullptr_t>) {
    out.none();
  } else if constexpr (std::same_as<T, bool>) {
    out.boolean(value);
  } else if constexpr (std::integral<T>) {
    if (std::in_range<int64_t>(value)) return out.integer(static_cast<int64_t>(value));
    out.big_integer(false, {reinterpret_cast<const char*>(&value), sizeof value});
  } else if constexpr (std::floating_point<T>) {
    out.real(value);
  } else if constexpr (std::convertible_to<T, std::string_view>) {
    out.text(value);
  } else if constexpr (OptionalLike<T>) {
    value ? write_value(out, *value) : out.none();
  } else if constexpr (TupleLike<T>) {
    out.begin(wire::Tag::kTuple, std::tuple_size_v<T>);
    std::apply([&](const auto&... items) { (write_value(out, items), ...); }, value);
  } else if constexpr (MapLike<T>) {
    out.begin(wire::Tag::kDict, value.size());
    for (const auto& [key, item] : value) {
      write_value(out, key);
      write_value(out, item);
    }
  } else {
    out.begin(wire::Tag::kList, std::ranges::size(value));
    for (const std::ranges::range_value_t<T>& item : value) write_value(out, item);
  }
}

// Reads C++ values in turn from one encoded value, which may be hostile. What was shared is copied,
// so the copies have an allowance. Throws ConversionError or wire::Malformed.
class TypedReader {
 public:
  explicit TypedReader(std::string_view encoded)
      : cursor_(encoded), allowance_((64 << 20) + 64 * encoded.size()) {}

  template <class T>
  T read() {
    spend(sizeof(T));
    const wire::Tag tag = next_tag();
    if (tag != wire::Tag::kBack) return read_after<T>(tag);
    const uint64_t index = cursor_.number();
    if (index >= kept_.size()) wire::Cursor::refuse("a shared value does not exist");
    const wire::Cursor resume = std::exchange(cursor_, wire::Cursor(kept_[index]));
    T value = read<T>();
    cursor_ = resume;
    return value;
  }

  // The start of a tuple, list or set: its size.
  size_t begin_sequence() { return sequence_size(next_tag()); }
  bool skip_none() {
    if (!cursor_.rest().starts_with(static_cast<char>(wire::Tag::kNone))) return false;
    cursor_.byte();
    return true;
  }

 private:
  using Tag = wire::Tag;

  Tag next_tag();
  size_t sequence_size(Tag tag);
  void spend(size_t bytes);
  // The magnitude and sign of an int that fits 64 bits.
  std::pair<uint64_t, bool> integer(Tag tag);
  [[noreturn]] static void mismatch(const char* wanted, Tag got);

  template <class T>
  T read_after(Tag tag) {
    if constexpr (std::same_as<T, bool>) {
      if (tag != Tag::kTrue && tag != Tag::kFalse) mismatch("a bool", tag);
      return tag == Tag::kTrue;
    } else if constexpr (std::integral<T>) {
      const auto [size, is_negative] = integer(tag);
      const auto negated = static_cast<int64_t>(0 - size);
      if (is_negative ? negated >= 0 || !std::in_range<T>(negated) : !std::in_range<T>(size)) {
        throw ConversionError("the int is out of range");
      }
      return is_negative ? static_cast<T>(negated) : static_cast<T>(size);
    } else if constexpr (std::floating_point<T>) {
      if (tag == Tag::kInt) return static_cast<T>(cursor_.signed_number());
      if (tag != Tag::kFloat) mismatch("a float", tag);
      return static_cast<T>(cursor_.real());
    } else if constexpr (std::same_as<T, std::string> || std::same_as<T, std::string_view>) {
      if (tag < Tag::kAscii || tag > Tag::kByteArray) mismatch("a str or bytes", tag);
      const std::string_view text = cursor_.string();
      spend(text.size());
      return T(text);
    } else if constexpr (OptionalLike<T>) {
      if (tag == Tag::kNone) return std::nullopt;
      return read_after<typename T::value_type>(tag);
    } else if constexpr (TupleLike<T>) {
      if (sequence_size(tag) != std::tuple_size_v<T>) {
        throw ConversionError("expected " + std::to_string(std::tuple_size_v<T>) + " items");
      }
      return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
        return T{read<std::tuple_element_t<kIndex, T>>()...};
      }(std::make_index_sequence<std::tuple_size_v<T>>());
    } else if constexpr (MapLike<T>) {
      if (tag != Tag::kDict) mismatch("a dict", tag);
      T map;
      for (uint64_t left = cursor_.number(); left > 0; --left) {
        auto key = read<typename T::key_type>();
        map.insert_or_assign(std::move(key), read<typename T::mapped_type>());
      }
      return map;
    } else {
      T items;
      for (size_t left = sequence_size(tag); left > 0; --left) {
        items.insert(items.end(), read<typename T::value_type>());
      }
      return items;
    }
  }

  wire::Cursor cursor_;
  std::vector<std::string_view> kept_;  // the bytes from each one's tag on
  size_t allowance_;
};

template <class T>
std::string to_encoded(const T& value) {
  wire::StringWriter out;
  write_value(out, value);
  return std::move(out).take();
}

template <class T>
T from_encoded(std::string_view encoded) {
  return TypedReader(encoded).read<T>();
}

}  // namespace stockade
