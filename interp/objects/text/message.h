// Text built from a pattern, for error messages and reprs. Each "{}" takes the next part.
#pragma once

#include <string_view>

#include "interp/objects/type.h"

namespace stockade::py {

// A part that stands for id(value), as "0x..." in a default repr.
struct Address {
  Value value;
};

// A number, UTF-8 text, a Str, a Type (its name as CPython's messages give it) or an Address.
// None runs Python code: for a repr, pass TRY(repr(vm, value)).
struct MessagePart {
  enum class Form : uint8_t { Number, Text, Str, Type, Address };

  template <class T>
    requires std::is_integral_v<T> && (!std::is_same_v<T, char>)
  MessagePart(T number) : form(Form::Number), number(static_cast<int64_t>(number)) {}
  MessagePart(std::string_view text) : form(Form::Text), text(text) {}
  MessagePart(const char* text) : MessagePart(std::string_view(text)) {}
  MessagePart(const Str* str) : form(Form::Str), str(str) {}
  MessagePart(const Str& str) : MessagePart(&str) {}
  MessagePart(const Type* type) : form(Form::Type), type(type) {}
  MessagePart(const Type& type) : MessagePart(&type) {}
  MessagePart(Address address) : form(Form::Address), value(address.value) {}

  Form form;
  union {
    int64_t number;
    std::string_view text;
    const Str* str;
    const Type* type;
    Value value;
  };
};

Str* format_message(Vm& vm, const char* pattern, Span<const MessagePart> parts);
template <class... Parts>
Str* message(Vm& vm, const char* pattern, const Parts&... parts) {
  return format_message(vm, pattern, {MessagePart(parts)...});
}

}  // namespace stockade::py
