// The state of one encoding or decoding, which each codec drives, and its calls to error handlers.
#pragma once

#include "interp/objects/binary/bytes.h"
#include "interp/objects/text/codecs/codecs.h"
#include "interp/objects/text/str_builder.h"

namespace stockade::py {

// The jail's handler for `errors`, with the one exception that is passed to it again and again.
class ErrorHandler {
 public:
  explicit ErrorHandler(Str* errors) : errors_(errors) {}

  bool is(std::string_view name) const {
    return errors_ != nullptr ? errors_->equals(name) : name == "strict";
  }
  // Makes or updates the exception. `object` is used only the first time.
  Status describe(Vm& vm, Type& type, const char* encoding, Value object, size_t start, size_t end,
                  const char* reason);
  // The handler's (replacement, position); TypeError with `complaint` for anything else.
  Result<Tuple*> call(Vm& vm, const char* complaint);
  Exception* exception() const { return exception_; }

 private:
  Str* errors_;
  Value function_;
  Exception* exception_ = nullptr;
};

class Decoder {
 public:
  Decoder(Vm& vm, const char* encoding, ByteView input, Str* errors, bool final)
      : vm(vm),
        input(input),
        final(final),
        out(vm),
        given_size_(input.size()),
        encoding_(encoding),
        handler_(errors) {}

  ByteView rest() const { return input.from(at); }
  // Moves the next `count` bytes to the output as they are.
  void copy(size_t count, char32_t ceiling) {
    out.add_chars({rest().first(count), ceiling});
    at += count;
  }
  // Reports the `count` bytes from `at`. The handler may add text, and change `input` and `at`.
  Status fail(size_t count, const char* reason);
  Decoded finish() { return {out.finish(), final ? given_size_ : at}; }

  Vm& vm;
  ByteView input;
  size_t at = 0;
  bool final;
  StrBuilder out;

 private:
  bool recover_natively(size_t count);

  size_t given_size_;
  const char* encoding_;
  ErrorHandler handler_;
};

// A codec derives from this. put() writes a character and gives true, or changes nothing.
class Encoder {
 public:
  struct Rules {
    const char* encoding;
    const char* reason;
    char32_t replacement_ceiling = kUnicodeCeiling;  // of the text that a handler may give
    size_t unit = 1;  // if wider, characters fail one at a time, and bytes come in whole units
  };

  Encoder(Vm& vm, Str& text, Str* errors, const Rules& rules)
      : vm_(vm), text_(text), rules_(rules), handler_(errors) {}
  Encoder(const Encoder&) = delete;

  Result<Bytes*> run();

 protected:
  ~Encoder() = default;
  virtual Result<bool> put(char32_t character) = 0;

  Vm& vm_;
  Vector<uint8_t> out_;

 private:
  Result<bool> can_put(char32_t character);
  // Deals with the character at `start`, and gives the place to go on from.
  Result<size_t> recover(size_t start);
  Result<bool> put_replacement(Value replacement);

  Str& text_;
  Rules rules_;
  ErrorHandler handler_;
};

}  // namespace stockade::py
