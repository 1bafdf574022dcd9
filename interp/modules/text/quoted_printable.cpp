// The quoted-printable part of `binascii` (RFC 2045; RFC 2047 for headers).
#include "interp/modules/text/binascii.h"
#include "interp/objects/module.h"
#include "interp/objects/text/search.h"
#include "interp/objects/text/unicode.h"

namespace stockade::py {
namespace {

constexpr size_t kLongestLine = 76;
constexpr int kEnd = -1;

int byte_at(ByteView bytes, size_t at) { return at < bytes.size() ? bytes[at] : kEnd; }
bool is_blank(int c) { return c == ' ' || c == '\t'; }

Bytes* decode(Vm& vm, AsciiData data, Optional<bool> header) {
  ByteView text = data.bytes;
  Vector<uint8_t> out;
  for (size_t at = 0; at < text.size(); vm.poll()) {
    uint8_t c = text[at++];
    int next = byte_at(text, at);
    if (c != '=') {
      out.push(vm, header.value && c == '_' ? ' ' : c);
    } else if (next == kEnd || next == '\n' || next == '\r') {
      at = skip_while(vm, text, at, [](char32_t skipped) { return skipped != '\n'; }) + 1;
    } else if (int high = unicode::hex_value(next), low = unicode::hex_value(byte_at(text, at + 1));
               high >= 0 && low >= 0) {
      out.push(vm, static_cast<uint8_t>(high << 4 | low));
      at += 2;
    } else {
      out.push(vm, '=');
      if (next == '=') ++at;
    }
  }
  return Bytes::of(vm, out.view());
}

class Quoter {
 public:
  Quoter(Vm& vm, ByteView data, bool quote_tabs, bool is_text, bool header)
      : vm_(vm), data_(data), quote_tabs_(quote_tabs), is_text_(is_text), header_(header) {
    size_t first_break = find_char(vm, data, '\n');
    uses_crlf_ = first_break != kNotFound && first_break > 0 && data[first_break - 1] == '\r';
  }

  Bytes* run() {
    for (size_t at = 0; at < data_.size(); ++at) {
      vm_.poll();
      uint8_t c = data_[at];
      int next = byte_at(data_, at + 1);
      if (needs_quoting(c, next)) {
        make_room(3);
        put_quoted(c);
      } else if (is_text_ && (c == '\n' || (c == '\r' && next == '\n'))) {
        if (!out_.empty() && is_blank(out_.back())) put_quoted(out_.pop());
        end_line();
        if (c == '\r') ++at;
      } else {
        if (next != kEnd && next != '\n') make_room(1);
        out_.push(vm_, header_ && c == ' ' ? '_' : c);
        ++column_;
      }
    }
    return Bytes::of(vm_, out_.view());
  }

 private:
  bool needs_quoting(uint8_t c, int next) const {
    if (c == '\r' || c == '\n') return !is_text_;
    if (is_blank(c)) return quote_tabs_ || next == kEnd;
    // A dot alone on its line would end an SMTP message.
    if (c == '.')
      return column_ == 0 && (next == kEnd || next == '\n' || next == '\r' || next == 0);
    return c < ' ' || c > '~' || c == '=' || (header_ && c == '_');
  }
  void put_quoted(uint8_t c) {
    out_.push(vm_, '=');
    for (int nibble : {c >> 4, c & 15})
      out_.push(vm_, unicode::ascii_upper(unicode::kHexDigits[nibble]));
    column_ += 3;
  }
  void end_line() {
    if (uses_crlf_) out_.push(vm_, '\r');
    out_.push(vm_, '\n');
    column_ = 0;
  }
  void make_room(size_t count) {
    if (column_ + count < kLongestLine) return;
    out_.push(vm_, '=');
    end_line();
  }

  Vm& vm_;
  ByteView data_;
  bool quote_tabs_;
  bool is_text_;
  bool header_;
  bool uses_crlf_;
  size_t column_ = 0;
  Vector<uint8_t> out_;
};

Bytes* encode(Vm& vm, Buffer data, Optional<bool> quote_tabs, Optional<bool> is_text,
              Optional<bool> header) {
  return Quoter(vm, data.bytes, quote_tabs.value, is_text.value_or(true), header.value).run();
}

constexpr Member kFunctions[] = {
    function<decode>("a2b_qp", "data, header"),
    function<encode>("b2a_qp", "data, quotetabs, istext, header"),
};
const NativeModule kModule("binascii", kFunctions);

}  // namespace
}  // namespace stockade::py
