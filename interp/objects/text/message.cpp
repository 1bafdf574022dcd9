#include "interp/objects/text/message.h"

#include <charconv>

#include "interp/objects/protocols.h"
#include "interp/objects/text/str_builder.h"

namespace stockade::py {
namespace {

template <class Integer>
void add_digits(StrBuilder& out, Integer number, int base) {
  char digits[24];
  out.add_ascii({digits, std::to_chars(digits, digits + sizeof digits, number, base).ptr});
}

void add_part(StrBuilder& out, const MessagePart& part) {
  switch (part.form) {
    case MessagePart::Form::Number:
      return add_digits(out, part.number, 10);
    case MessagePart::Form::Text:
      return out.add(part.text);
    case MessagePart::Form::Str:
      return out.add(part.str);
    case MessagePart::Form::Type:
      if (part.type->native_name != nullptr) return out.add(part.type->native_name);
      return out.add(part.type->name);
    case MessagePart::Form::Address: {
      int64_t id = 0;
      int_to_int64(identity(out.vm(), part.value), id);
      out.add_ascii("0x");
      return add_digits(out, static_cast<uint64_t>(id), 16);
    }
  }
}

}  // namespace

Str* format_message(Vm& vm, const char* pattern, Span<const MessagePart> parts) {
  StrBuilder out(vm);
  std::string_view rest = pattern;
  for (const MessagePart& part : parts) {
    size_t hole = rest.find("{}");
    if (hole == std::string_view::npos) break;
    out.add(rest.substr(0, hole));
    add_part(out, part);
    rest.remove_prefix(hole + 2);
  }
  out.add(rest);
  return out.finish();
}

}  // namespace stockade::py
