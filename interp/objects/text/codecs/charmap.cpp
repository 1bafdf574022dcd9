// Codecs that a mapping describes: most of the 8-bit encodings in the library.
#include <algorithm>

#include "interp/objects/containers/dict.h"
#include "interp/objects/text/codecs/coders.h"
#include "interp/objects/text/codecs/native.h"
#include "interp/objects/text/translate.h"

namespace stockade::py {
namespace {

constexpr char32_t kUndefined = 0xFFFE;
constexpr const char* kReason = "character maps to <undefined>";

bool is_within(Value integer, char32_t ceiling, int64_t& out) {
  return int_to_int64(integer, out) && out >= 0 && out <= ceiling;
}

class CharmapEncoder final : public Encoder {
 public:
  CharmapEncoder(Vm& vm, Str& text, Str* errors, Value mapping)
      : Encoder(vm, text, errors, {"charmap", kReason}), mapping_(mapping) {}

 private:
  Result<bool> put(char32_t c) override {
    Value found = TRY(look_up_character(vm_, mapping_, c));
    if (!found || found.is_none()) return false;
    if (auto* bytes = try_as<Bytes>(found)) {
      out_.append(vm_, bytes->bytes());
    } else if (!is_int(found)) {
      return raise(vm_, exc::TypeError,
                   "character mapping must return integer, bytes or None, not {}", type_of(found));
    } else if (int64_t byte = 0; is_within(found, kLatin1Ceiling, byte)) {
      out_.push(vm_, static_cast<uint8_t>(byte));
    } else {
      return raise(vm_, exc::TypeError, "character mapping must be in range(256)");
    }
    return true;
  }

  Value mapping_;
};

// False if the mapping leaves the byte undefined.
Result<bool> add_mapped(Decoder& decoder, Value mapping, uint8_t byte) {
  Vm& vm = decoder.vm;
  int64_t code = kUndefined;
  if (Str* table = try_exact<Str>(mapping)) {
    if (byte < table->length()) code = table->at(byte);
  } else if (Value found = TRY(look_up_character(vm, mapping, byte)); !found || found.is_none()) {
    return false;
  } else if (Str* text = try_as<Str>(found)) {
    if (text->length() == 1 && text->at(0) == kUndefined) return false;
    decoder.out.add(text);
    return true;
  } else if (!is_int(found)) {
    return raise(vm, exc::TypeError, "character mapping must return integer, None or str");
  } else if (!is_within(found, kUnicodeCeiling, code)) {
    return raise(vm, exc::TypeError, "character mapping must be in range(0x110000)");
  }
  if (code != kUndefined) decoder.out.add(static_cast<char32_t>(code));
  return code != kUndefined;
}

}  // namespace

Result<Bytes*> encode_charmap(Vm& vm, Str& text, Str* errors, Value mapping) {
  return CharmapEncoder(vm, text, errors, mapping).run();
}

Result<Decoded> decode_charmap(Vm& vm, ByteView bytes, Str* errors, Value mapping) {
  Decoder decoder(vm, "charmap", bytes, errors, true);
  for (; !decoder.rest().empty(); vm.poll()) {
    if (TRY(add_mapped(decoder, mapping, decoder.rest()[0]))) {
      ++decoder.at;
    } else {
      TRY(decoder.fail(1, kReason));
    }
  }
  return decoder.finish();
}

Result<Dict*> invert_charmap(Vm& vm, Str& table) {
  if (table.length() == 0)
    return raise(vm, exc::TypeError, "bad argument type for built-in operation");
  auto* mapping = make<Dict>(vm);
  for (size_t i = 0; i < std::min<size_t>(table.length(), kLatin1Ceiling + 1); ++i) {
    if (table.at(i) != kUndefined)
      TRY(mapping->set(vm, Value::small(table.at(i)), Value::small(static_cast<int64_t>(i))));
  }
  return mapping;
}

}  // namespace stockade::py
