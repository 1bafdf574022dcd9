// The `binascii` module: base 64, hexadecimal, uuencoding and checksums.
#include "interp/modules/text/binascii.h"

#include <zlib.h>

#include <algorithm>

#include "interp/objects/binary/base64.h"
#include "interp/objects/binary/hex.h"
#include "interp/objects/module.h"
#include "interp/objects/text/chars.h"
#include "interp/objects/text/unicode.h"

namespace stockade::py {

Result<AsciiData> Convert<AsciiData>::from(Vm& vm, Value value, ArgumentSite) {
  if (Str* text = try_as<Str>(value)) {
    if (text->is_ascii()) return AsciiData{bytes_in(text->raw())};
    return raise(vm, exc::ValueError, "string argument should contain only ASCII characters");
  }
  Result<Buffer> buffer = get_buffer(vm, value);
  if (!buffer.failed()) return AsciiData{buffer.take().bytes};
  take_raised(vm);
  return raise(vm, exc::TypeError, "argument should be bytes, buffer or ASCII string, not '{}'",
               type_of(value));
}

namespace {

Type error_type{{.name = "binascii.Error", .base = &exc::ValueError, .flags = kSubclassable}};
Type incomplete_type{
    {.name = "binascii.Incomplete", .base = &exc::Exception, .flags = kSubclassable}};

// Writes four digits for each three bytes, with zeros for bytes that are missing.
void put_sextets(Vm& vm, ByteView bytes, Span<uint8_t> out, const char* digits) {
  for (size_t group = 0; group * 3 < bytes.size(); vm.poll_at(group++)) {
    uint32_t bits = 0;
    for (size_t i = group * 3; i < group * 3 + 3; ++i)
      bits = bits << 8 | (i < bytes.size() ? bytes[i] : 0);
    uint8_t* four = out.window(group * 4, 4).data();
    for (int i = 0; i < 4; ++i) four[i] = digits[bits >> (18 - 6 * i) & 63];
  }
}
size_t sextet_count(size_t bytes) { return (bytes + 2) / 3 * 4; }

// Gathers six bits at a time into bytes.
class SextetReader {
 public:
  explicit SextetReader(Span<uint8_t> out) : out_(out) {}

  void add(unsigned sextet) {
    bits_ = bits_ << 6 | sextet;
    if (size_t place = sextets_++ % 4; place != 0)
      out_[size_++] = static_cast<uint8_t>(bits_ >> (6 - 2 * place));
  }
  size_t sextets() const { return sextets_; }
  ByteView bytes() const { return out_.first(size_); }

 private:
  Span<uint8_t> out_;
  size_t size_ = 0;
  size_t sextets_ = 0;
  uint32_t bits_ = 0;
};

Bytes* to_base64(Vm& vm, Buffer data, Optional<bool> newline) {
  size_t digits = sextet_count(data.size());
  Bytes* text = Bytes::blank(vm, digits + (newline.value_or(true) ? 1 : 0));
  put_sextets(vm, data.bytes, text->bytes(), base64::kDigits);
  size_t missing = digits / 4 * 3 - data.size();
  std::ranges::fill(text->bytes().window(digits - missing, missing), '=');
  if (text->size() > digits) text->bytes().back() = '\n';
  return text;
}

Result<Bytes*> from_base64(Vm& vm, AsciiData data, Optional<bool> strict_mode) {
  ByteView text = data.bytes;
  bool strict = strict_mode.value;
  if (strict && !text.empty() && text[0] == '=')
    return raise(vm, error_type, "Leading padding not allowed");
  SextetReader reader(allocate_array<uint8_t>(vm, (text.size() + 3) / 4 * 3));
  bool seen_padding = false;
  size_t padding = 0;
  for (size_t i = 0; i < text.size(); vm.poll_at(i++)) {
    if (int sextet = base64::value_of(text[i]); sextet >= 0) {
      if (strict && seen_padding) return raise(vm, error_type, "Discontinuous padding not allowed");
      padding = 0;
      reader.add(sextet);
    } else if (text[i] == '=') {
      seen_padding = true;
      size_t place = reader.sextets() % 4;
      if (place < 2 || place + ++padding < 4) continue;
      if (strict && i + 1 < text.size()) return raise(vm, error_type, "Excess data after padding");
      return Bytes::of(vm, reader.bytes());
    } else if (strict) {
      return raise(vm, error_type, "Only base64 data is allowed");
    }
  }
  if (reader.sextets() % 4 == 0) return Bytes::of(vm, reader.bytes());
  if (reader.sextets() % 4 != 1) return raise(vm, error_type, "Incorrect padding");
  return raise(
      vm, error_type,
      "Invalid base64-encoded string: number of data characters ({}) cannot be 1 more than "
      "a multiple of 4",
      reader.sextets());
}

Result<Bytes*> to_uu(Vm& vm, Buffer data, Optional<bool> backtick) {
  if (data.size() > 45) return raise(vm, error_type, "At most 45 bytes at once");
  char digits[64];
  for (int i = 0; i < 64; ++i) digits[i] = static_cast<char>(' ' + i);
  if (backtick.value) digits[0] = '`';
  Bytes* line = Bytes::blank(vm, sextet_count(data.size()) + 2);
  line->bytes()[0] = digits[data.size()];
  put_sextets(vm, data.bytes, line->bytes().from(1), digits);
  line->bytes().back() = '\n';
  return line;
}

Result<Bytes*> from_uu(Vm& vm, AsciiData data) {
  ByteView line = data.bytes;
  Bytes* bytes = Bytes::blank(vm, ((line.empty() ? 0 : line[0]) - ' ') & 63);
  SextetReader reader(bytes->bytes());
  size_t at = 1;
  for (; reader.bytes().size() < bytes->size(); ++at) {
    // Trailing spaces may have been lost on the way.
    uint8_t c = at < line.size() && line[at] != '\n' && line[at] != '\r' ? line[at] : ' ';
    if (c < ' ' || c > '`') return raise(vm, error_type, "Illegal char");
    reader.add((c - ' ') & 63);
  }
  auto is_blank = [](char32_t c) { return c == ' ' || c == '`' || c == '\n' || c == '\r'; };
  if (skip_while(vm, line, at, is_blank) < line.size())
    return raise(vm, error_type, "Trailing garbage");
  return bytes;
}

Result<Bytes*> hexlify(Vm& vm, Buffer data, Optional<Value> separator, Optional<int> group) {
  return Bytes::of(vm, TRY(to_hex(vm, data.bytes, separator, group.value_or(1)))->raw());
}

Result<Bytes*> unhexlify(Vm& vm, AsciiData data) {
  if (data.bytes.size() % 2 != 0) return raise(vm, error_type, "Odd-length string");
  Bytes* bytes = Bytes::blank(vm, data.bytes.size() / 2);
  for (size_t i = 0; i < bytes->size(); vm.poll_at(i++)) {
    int high = unicode::hex_value(data.bytes[2 * i]);
    int low = unicode::hex_value(data.bytes[2 * i + 1]);
    if (high < 0 || low < 0) return raise(vm, error_type, "Non-hexadecimal digit found");
    bytes->bytes()[i] = static_cast<uint8_t>(high << 4 | low);
  }
  return bytes;
}

Result<uint32_t> low_bits(Vm& vm, Value integer) {
  Value masked =
      TRY(int_binary(vm, BinaryOp::And, TRY(index(vm, integer)), Value::small(UINT32_MAX)));
  return static_cast<uint32_t>(masked.as_small());
}

Result<uint32_t> checksum32(Vm& vm, Buffer data, Optional<Value> start) {
  uLong crc = start.given ? TRY(low_bits(vm, start.value)) : 0;
  in_windows(vm, data.size(), [&](size_t begin, size_t end) {
    crc = crc32_z(crc, data.bytes.data() + begin, end - begin);
  });
  return static_cast<uint32_t>(crc);
}

Result<uint16_t> checksum_ccitt(Vm& vm, Buffer data, Value start) {
  constexpr uint32_t kPolynomial = 0x1021;
  uint32_t crc = TRY(low_bits(vm, start));
  for (size_t i = 0; i < data.size(); vm.poll_at(i++)) {
    crc ^= uint32_t{data.bytes[i]} << 8;
    for (int bit = 0; bit < 8; ++bit) crc = crc << 1 ^ ((crc & 0x8000) != 0 ? kPolynomial : 0);
  }
  return static_cast<uint16_t>(crc);
}

Status initialize(Vm& vm, Module& module) {
  module.add(vm, error_type);
  module.add(vm, incomplete_type);
  return {};
}

constexpr Member kFunctions[] = {
    function<to_base64>("b2a_base64", "data, /, *, newline"),
    function<from_base64>("a2b_base64", "data, /, *, strict_mode"),
    function<to_uu>("b2a_uu", "data, /, *, backtick"),
    function<from_uu>("a2b_uu"),
    function<hexlify>("b2a_hex", "data, sep, bytes_per_sep"),
    function<hexlify>("hexlify", "data, sep, bytes_per_sep"),
    function<unhexlify>("a2b_hex"),
    function<unhexlify>("unhexlify"),
    function<checksum32>("crc32"),
    function<checksum_ccitt>("crc_hqx"),
};
const NativeModule kModule("binascii", kFunctions, initialize);

}  // namespace
}  // namespace stockade::py
