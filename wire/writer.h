// Writer: encodes a value piece by piece into a window, which its subclass empties or widens.
#pragma once

#include <bit>
#include <cstring>
#include <string>
#include <string_view>

#include "wire/format.h"

namespace stockade::wire {

class Writer {
 public:
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  // The next value is kept. Gives the index by which back() can name it.
  uint64_t keep() {
    kept_bit_ = kKept;
    return kept_count_++;
  }
  void back(uint64_t index) { begin(Tag::kBack, index); }

  void none() { tag(Tag::kNone); }
  void boolean(bool value) { tag(value ? Tag::kTrue : Tag::kFalse); }
  void integer(int64_t value) { begin(Tag::kInt, zigzag(value)); }
  void big_integer(bool is_negative, std::string_view magnitude) {
    string(is_negative ? Tag::kNegativeBig : Tag::kPositiveBig, magnitude);
  }
  void real(double value) {
    tag(Tag::kFloat);
    fixed(value);
  }
  void complex(double real, double imaginary) {
    tag(Tag::kComplex);
    fixed(real);
    fixed(imaginary);
  }
  void ascii(std::string_view text) { string(Tag::kAscii, text); }
  void text(std::string_view utf8) { string(Tag::kText, utf8); }
  void bytes(std::string_view bytes) { string(Tag::kBytes, bytes); }
  void byte_array(std::string_view bytes) { string(Tag::kByteArray, bytes); }
  void decimal(std::string_view text) { string(Tag::kDecimal, text); }

  // Starts a container of `size` items or pairs, or a string whose `size` bytes go to append().
  void begin(Tag kind, uint64_t size) {
    tag(kind);
    number(size);
  }
  void append(std::string_view bytes) {
    while (bytes.size() > room()) [[unlikely]] {
      size_t part = room();
      put(bytes.substr(0, part));
      bytes.remove_prefix(part);
      make_room(bytes.size());
    }
    put(bytes);
  }

  void date(const Date& date) {
    tag(Tag::kDate);
    fields(date);
  }
  void time(const Time& time) {
    tag(Tag::kTime);
    fields(time);
  }
  void date_time(const Date& date, const Time& time) {
    tag(Tag::kDateTime);
    fields(date);
    fields(time);
  }
  void time_delta(const TimeDelta& delta) {
    begin(Tag::kTimeDelta, zigzag(delta.days));
    number(delta.seconds);
    number(delta.microseconds);
  }
  void host_reference(const Reference& reference) { refer(Tag::kHostReference, reference); }
  void guest_reference(const Reference& reference) { refer(Tag::kGuestReference, reference); }

 protected:
  static constexpr size_t kLeastRoom = 16;

  Writer() = default;
  ~Writer() = default;

  // Must leave at least kLeastRoom bytes between next_ and end_. `wanted` more are on their way.
  virtual void make_room(size_t wanted) = 0;

  char* next_ = nullptr;
  char* end_ = nullptr;

 private:
  static uint64_t zigzag(int64_t value) {
    return (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63);
  }
  size_t room() const { return static_cast<size_t>(end_ - next_); }
  void need(size_t size) {
    if (room() < size) [[unlikely]]
      make_room(size);
  }
  void put(std::string_view bytes) {
    if (bytes.empty()) return;
    std::memcpy(next_, bytes.data(), bytes.size());
    next_ += bytes.size();
  }
  void tag(Tag kind) {
    need(1);
    *next_++ = static_cast<char>(static_cast<uint8_t>(kind) | kept_bit_);
    kept_bit_ = 0;
  }
  void number(uint64_t value) {
    need(10);
    char* at = next_;
    for (; value >= 0x80; value >>= 7) *at++ = static_cast<char>(value | 0x80);
    *at++ = static_cast<char>(value);
    next_ = at;
  }
  void fixed(double value) {
    need(sizeof value);
    put({reinterpret_cast<const char*>(&value), sizeof value});
  }
  void string(Tag kind, std::string_view bytes) {
    begin(kind, bytes.size());
    append(bytes);
  }
  void fields(const Date& date) {
    for (uint32_t field : {date.year, date.month, date.day}) number(field);
  }
  void fields(const Time& time) {
    for (uint32_t field : {time.hour, time.minute, time.second, time.microsecond}) number(field);
    number((time.fold ? 1 : 0) | (time.is_aware ? 2 : 0));
    if (!time.is_aware) return;
    number(zigzag(time.offset_microseconds));
    number(time.zone_name.size());
    append(time.zone_name);
  }
  void refer(Tag kind, const Reference& reference) {
    begin(kind, reference.id);
    number(reference.traits);
    number(reference.type_name.size());
    append(reference.type_name);
  }

  uint64_t kept_count_ = 0;
  uint8_t kept_bit_ = 0;
};

// Collects the whole value.
class StringWriter final : public Writer {
 public:
  StringWriter() {
    next_ = start_;
    end_ = start_ + sizeof small_;
  }

  std::string_view view() const { return {start_, static_cast<size_t>(next_ - start_)}; }
  std::string take() && {
    if (start_ == small_) return std::string(view());
    large_.resize(view().size());
    return std::move(large_);
  }

 private:
  void make_room(size_t wanted) override {
    size_t used = view().size();
    if (start_ == small_) large_ = view();
    size_t size = used + (wanted > used ? wanted : used) + kLeastRoom;
    large_.resize_and_overwrite(size, [size](char*, size_t) { return size; });
    start_ = large_.data();
    next_ = start_ + used;
    end_ = start_ + size;
  }

  char small_[256];
  std::string large_;
  char* start_ = small_;
};

}  // namespace stockade::wire
