// Reader: checks an encoded value, which may be hostile, while a Builder makes objects of it.
//
// Whatever the bytes are, decoding takes time and memory in proportion to their number, and
// recursion stops at kDeepest. A key or a set's member is immutable and complete, and cheap to hash
// however much of it is shared. What is left to the builder: text may be bad UTF-8, and dates,
// decimals and ids may mean nothing.
//
// A Builder fails by throwing. It has a cheaply movable `Value` type, and:
//   Value none(), boolean(bool), integer(int64_t), big_integer(bool is_negative, string_view),
//         real(double), complex(double, double), ascii(string_view), text(string_view),
//         bytes(string_view), byte_array(string_view), decimal(string_view),
//         date(Date), time(Time), date_time(Date, Time), time_delta(TimeDelta),
//         host_reference(Reference), guest_reference(Reference);
//   Value tuple(size_t), list(size_t), dict(size_t), set(size_t), frozen_set(size_t);  // unfilled
//   void set_tuple_item(Value&, size_t, Value), set_list_item(Value&, size_t, Value),  // in order
//        set_dict_item(Value&, Value key, Value), add_member(Value& either_set, Value);
//   void keep(const Value&);  Value kept(size_t index);  // a list that the builder holds
// A container is kept while it is still unfilled.
#pragma once

#include <cstring>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "wire/format.h"

namespace stockade::wire {

class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The bytes of a value, read from the front. Each call throws Malformed if they run out.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : next_(bytes.data()), end_(next_ + bytes.size()) {}

  size_t left() const { return static_cast<size_t>(end_ - next_); }
  std::string_view rest() const { return {next_, left()}; }

  uint8_t byte() { return static_cast<uint8_t>(*take(1)); }
  uint64_t number() {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      uint8_t part = byte();
      value |= uint64_t{part & 0x7fu} << shift;
      if (part < 0x80) return value;
    }
    refuse("a number is too long");
  }
  int64_t signed_number() {
    uint64_t value = number();
    return static_cast<int64_t>((value >> 1) ^ (0 - (value & 1)));
  }
  uint32_t field() {
    uint64_t value = number();
    if (value > INT32_MAX) refuse("a field is out of range");
    return static_cast<uint32_t>(value);
  }
  double real() {
    double value;
    std::memcpy(&value, take(sizeof value), sizeof value);
    return value;
  }
  std::string_view string() {
    uint64_t size = number();
    return {take(size), size};
  }
  std::string_view ascii() {
    std::string_view text = string();
    char all = 0;
    for (char c : text) all = static_cast<char>(all | c);
    if ((all & 0x80) != 0) refuse("text is not ASCII");
    return text;
  }
  Date date() { return {field(), field(), field()}; }
  Time time() {
    Time time{field(), field(), field(), field()};
    uint32_t flags = field();
    time.fold = (flags & 1) != 0;
    time.is_aware = (flags & 2) != 0;
    if (time.is_aware) {
      time.offset_microseconds = signed_number();
      time.zone_name = string();
    }
    return time;
  }
  TimeDelta time_delta() { return {signed_number(), field(), field()}; }
  Reference reference() { return {number(), field(), string()}; }

  [[noreturn, gnu::cold, gnu::noinline]] static void refuse(const char* why) {
    throw Malformed(why);
  }

 private:
  const char* take(size_t size) {
    if (size > left()) [[unlikely]]
      refuse("the value is cut short");
    const char* taken = next_;
    next_ += size;
    return taken;
  }

  const char* next_;
  const char* end_;
};

template <class Builder>
class Reader {
 public:
  using Value = Builder::Value;

  Reader(std::string_view bytes, Builder& builder)
      : cursor_(bytes), builder_(builder), hashing_left_(kHashingAllowance + 64 * bytes.size()) {}

  Value read() && {
    Hashing hashing;
    Value value = next(hashing, 0);
    if (cursor_.left() != 0) Cursor::refuse("bytes follow the value");
    return value;
  }

 private:
  // What hashing a value takes. A mutable or unfilled one counts as too deep.
  struct Hashing {
    uint32_t steps = 1;
    uint32_t depth = 0;
  };
  static constexpr Hashing kUnhashable{1, kDeepest + 1};
  static constexpr uint64_t kHashingAllowance = 1 << 24;

  [[gnu::always_inline]] Value next(Hashing& hashing, size_t depth) {
    uint8_t byte = cursor_.byte();
    auto tag = static_cast<Tag>(byte & ~kKept);
    bool is_kept = (byte & kKept) != 0;
    if (tag == Tag::kBack && !is_kept) {
      uint64_t index = cursor_.number();
      if (index >= kept_.size()) Cursor::refuse("a shared value does not exist");
      hashing = kept_[index];
      return builder_.kept(index);
    }
    if (tag >= Tag::kTuple && tag <= Tag::kDict) return container(tag, is_kept, hashing, depth);
    hashing = {};
    Value value = leaf(tag, hashing);
    if (is_kept) keep(value, hashing);
    return value;
  }

  void keep(const Value& value, Hashing hashing) {
    builder_.keep(value);
    kept_.push_back(hashing);
  }

  Value leaf(Tag tag, Hashing& hashing) {
    // Hashing or comparing a long string takes many steps.
    auto weigh = [&](std::string_view bytes) {
      hashing.steps = saturate(1 + bytes.size() / 64);
      return bytes;
    };
    switch (tag) {
      case Tag::kNone:
        return builder_.none();
      case Tag::kFalse:
        return builder_.boolean(false);
      case Tag::kTrue:
        return builder_.boolean(true);
      case Tag::kInt:
        return builder_.integer(cursor_.signed_number());
      case Tag::kPositiveBig:
        return builder_.big_integer(false, weigh(cursor_.string()));
      case Tag::kNegativeBig:
        return builder_.big_integer(true, weigh(cursor_.string()));
      case Tag::kFloat:
        return builder_.real(cursor_.real());
      case Tag::kComplex: {
        double real = cursor_.real();
        return builder_.complex(real, cursor_.real());
      }
      case Tag::kAscii:
        return builder_.ascii(weigh(cursor_.ascii()));
      case Tag::kText:
        return builder_.text(weigh(cursor_.string()));
      case Tag::kBytes:
        return builder_.bytes(weigh(cursor_.string()));
      case Tag::kByteArray:
        hashing = kUnhashable;
        return builder_.byte_array(cursor_.string());
      case Tag::kDate:
        return builder_.date(cursor_.date());
      case Tag::kTime:
        return builder_.time(cursor_.time());
      case Tag::kDateTime: {
        Date date = cursor_.date();
        return builder_.date_time(date, cursor_.time());
      }
      case Tag::kTimeDelta:
        return builder_.time_delta(cursor_.time_delta());
      case Tag::kDecimal:
        return builder_.decimal(weigh(cursor_.ascii()));
      case Tag::kHostReference:
        return builder_.host_reference(cursor_.reference());
      case Tag::kGuestReference:
        return builder_.guest_reference(cursor_.reference());
      default:
        Cursor::refuse("a tag is unknown");
    }
  }

  Value container(Tag tag, bool is_kept, Hashing& hashing, size_t depth) {
    if (depth == kDeepest) Cursor::refuse("containers nest too deeply");
    // Every item that any open container still expects needs a byte of its own.
    uint64_t size = cursor_.number();
    if (size > cursor_.left() || promised_ + size > cursor_.left()) {
      Cursor::refuse("a container is cut short");
    }
    promised_ += size;
    Value made = tag == Tag::kTuple  ? builder_.tuple(size)
                 : tag == Tag::kList ? builder_.list(size)
                 : tag == Tag::kDict ? builder_.dict(size)
                 : tag == Tag::kSet  ? builder_.set(size)
                                     : builder_.frozen_set(size);
    size_t index = kept_.size();
    if (is_kept) keep(made, kUnhashable);
    Hashing whole;
    for (size_t i = 0; i < size; ++i) {
      --promised_;
      Hashing part;
      Value item = next(part, depth + 1);
      whole.steps = saturate(uint64_t{whole.steps} + part.steps);
      if (part.depth >= whole.depth) whole.depth = saturate(uint64_t{part.depth} + 1);
      if (tag == Tag::kTuple) {
        builder_.set_tuple_item(made, i, std::move(item));
      } else if (tag == Tag::kList) {
        builder_.set_list_item(made, i, std::move(item));
      } else {
        allow_hashing(part);
        if (tag == Tag::kDict) {
          builder_.set_dict_item(made, std::move(item), next(part, depth + 1));
        } else {
          builder_.add_member(made, std::move(item));
        }
      }
    }
    hashing = tag == Tag::kTuple || tag == Tag::kFrozenSet ? whole : kUnhashable;
    if (is_kept) kept_[index] = hashing;
    return made;
  }

  void allow_hashing(Hashing key) {
    if (key.depth > kDeepest) Cursor::refuse("a key is mutable or nests too deeply");
    if (key.steps > hashing_left_ || key.steps == UINT32_MAX) {
      Cursor::refuse("its keys would take too long to hash");
    }
    hashing_left_ -= key.steps;
  }

  static uint32_t saturate(uint64_t value) {
    return value > UINT32_MAX ? UINT32_MAX : static_cast<uint32_t>(value);
  }

  Cursor cursor_;
  Builder& builder_;
  std::vector<Hashing> kept_;
  uint64_t promised_ = 0;
  uint64_t hashing_left_;
};

// Throws Malformed, and whatever the builder throws.
template <class Builder>
Builder::Value decode(std::string_view bytes, Builder& builder) {
  return Reader<Builder>(bytes, builder).read();
}

}  // namespace stockade::wire
