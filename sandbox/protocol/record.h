// The encoding of records: a number is 8 bytes, a text is its length and its bytes, and a list is
// its length and its items. Each record lists its fields once, for writing and for reading.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace stockade::sandbox {

class RecordWriter {
 public:
  template <class... Fields>
  void operator()(const Fields&... fields) {
    bytes_.reserve(bytes_.size() + sizeof(uint64_t) * sizeof...(fields) +
                   (text_size(fields) + ...));
    (put(fields), ...);
  }
  std::string take() && { return std::move(bytes_); }

 private:
  template <class T>
  static size_t text_size(const T& field) {
    if constexpr (std::is_convertible_v<T, std::string_view>) return field.size();
    return 0;
  }

  template <class T>
    requires std::is_scalar_v<T>
  void put(T value) {
    const auto word = static_cast<uint64_t>(value);
    bytes_.append(reinterpret_cast<const char*>(&word), sizeof word);
  }
  void put(std::chrono::nanoseconds duration) { put(duration.count()); }
  void put(std::string_view text) {
    put(text.size());
    bytes_ += text;
  }
  template <class T>
  void put(const std::vector<T>& items) {
    put(items.size());
    for (const T& item : items) put(item);
  }

  std::string bytes_;
};

class RecordReader {
 public:
  explicit RecordReader(std::string_view bytes) : rest_(bytes) {}

  template <class... Fields>
  void operator()(Fields&... fields) {
    (get(fields), ...);
  }
  bool matched() const { return ok_ && rest_.empty(); }

 private:
  std::string_view take(uint64_t size) {
    ok_ = ok_ && size <= rest_.size();
    if (!ok_) return {};
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  uint64_t word() {
    uint64_t value = 0;
    const std::string_view bytes = take(sizeof value);
    if (ok_) std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }

  template <class T>
    requires std::is_scalar_v<T>
  void get(T& value) {
    const uint64_t wide = word();
    value = static_cast<T>(wide);
    ok_ = ok_ && static_cast<uint64_t>(value) == wide;
  }
  void get(std::chrono::nanoseconds& duration) { duration = std::chrono::nanoseconds(word()); }
  void get(std::string& text) { text = take(word()); }
  void get(std::string_view& text) { text = take(word()); }
  // Each item takes at least one word, so a false count soon runs out of bytes.
  template <class T>
  void get(std::vector<T>& items) {
    for (uint64_t left = word(); left > 0 && ok_; --left) get(items.emplace_back());
  }

  std::string_view rest_;
  bool ok_ = true;
};

// Cuts a text to kLongestErrorText. The end of a traceback matters as much as its start.
void shorten(std::string& text);

}  // namespace stockade::sandbox
