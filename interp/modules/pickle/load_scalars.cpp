// Reading numbers and strings.
#include "interp/modules/pickle/loader.h"
#include "interp/objects/numbers/parse.h"
#include "interp/objects/text/codecs/codecs.h"
#include "interp/objects/text/codecs/native.h"
#include "interp/objects/text/utf8.h"

namespace stockade::py::pickle {
namespace {

bool is_ascii(Vm& vm, ByteView bytes) { return utf8::ascii_prefix(vm, bytes) == bytes.size(); }

}  // namespace

Result<ByteView> Loader::counted(Result<uint64_t> size) { return in_.take(TRY(size)); }

Result<uint64_t> Loader::signed_size(const char* opcode) {
  uint64_t size = TRY(in_.take_number<4>());
  if (size > INT32_MAX)
    return raise(vm_, unpickling_error, "{} pickle has negative byte count", opcode);
  return size;
}

Result<Value> Loader::text_name() {
  ByteView line = TRY(in_.take_line());
  return line.empty() ? in_.truncated() : decode(vm_, line);
}

Result<uint64_t> Loader::text_index() {
  return static_cast<uint64_t>(
      TRY(to_int64_argument(vm_, TRY(int_from_text(vm_, TRY(text_name()), 10)))));
}

Result<Value> Loader::text_int() {
  Str* text = as<Str>(TRY(text_name()));
  if (text->equals("00") || text->equals("01")) return Value::boolean(text->at(1) == '1');
  return int_from_text(vm_, text, 0);
}

Result<Value> Loader::text_long() {
  Str* text = as<Str>(TRY(text_name()));
  size_t last = text->length() - 1;
  return int_from_text(vm_, text->at(last) == 'L' ? text->substring(vm_, 0, last) : text, 0);
}

Result<Value> Loader::text_float() { return float_from_text(vm_, TRY(text_name())); }

Result<Value> Loader::text_string() {
  ByteView line = TRY(in_.take_line());
  if (line.size() < 2 || line[0] != line.back() || (line[0] != '\'' && line[0] != '"'))
    return raise(vm_, unpickling_error, "the STRING opcode argument must be quoted");
  return old_string(TRY(decode_escape(vm_, line.window(1, line.size() - 2), nullptr))->bytes());
}

Result<Value> Loader::text_unicode() {
  return TRY(decode_unicode_escape(vm_, TRY(in_.take_line()), nullptr, true, true)).text;
}

Result<Value> Loader::text_id() {
  ByteView line = TRY(in_.take_line());
  if (is_ascii(vm_, line)) return make_str(vm_, line);
  return raise(vm_, unpickling_error, "persistent IDs in protocol 0 must be ASCII strings");
}

Result<Value> Loader::binary_int(Result<uint64_t> size) {
  return int_from_bytes(vm_, TRY(counted(size)), true, true);
}

Result<Value> Loader::binary_unicode(Result<uint64_t> size) {
  ByteView bytes = TRY(counted(size));
  if (is_ascii(vm_, bytes)) return make_str(vm_, {bytes, kAsciiCeiling});
  return decode(vm_, bytes, nullptr, "surrogatepass"_s);
}

Result<Value> Loader::old_string(ByteView bytes) {
  if (unpickler_.encoding->equals("bytes")) return Bytes::of(vm_, bytes);
  return decode(vm_, bytes, unpickler_.encoding, unpickler_.errors);
}

}  // namespace stockade::py::pickle
