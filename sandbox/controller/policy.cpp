// Shows a request by its operation's signature.
#include "sandbox/controller/policy.h"

#include <fmt/format.h>

#include <cstring>

namespace stockade::sandbox {
namespace {

constexpr size_t kShownText = 200;
constexpr size_t kShownData = 40;

std::string quote(std::string_view text, size_t longest) {
  std::string quoted = "\"";
  for (const unsigned char byte : text.substr(0, longest)) {
    if (byte == '\n') {
      quoted += "\\n";
    } else if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\') {
      quoted += fmt::format("\\x{:02x}", byte);
    } else {
      quoted += static_cast<char>(byte);
    }
  }
  return quoted + (text.size() > longest ? "\"..." : "\"");
}

}  // namespace

std::string describe(const Request& request, int64_t result) {
  const OperationInfo& info = info_of(request.operation);
  std::vector<std::string> arguments;
  size_t numbers = 0;
  size_t strings = 0;
  for (const char kind : info.signature) {
    if (kind == 'n') {
      arguments.push_back(std::to_string(request.numbers.at(numbers++)));
    } else if (kind == 'o') {
      arguments.push_back(fmt::format("0o{:o}", request.numbers.at(numbers++)));
    } else {
      arguments.push_back(
          quote(request.strings.at(strings++), kind == 'b' ? kShownData : kShownText));
    }
  }
  const char* error = result < 0 ? strerrorname_np(static_cast<int>(-result)) : nullptr;
  return fmt::format("{}({}) = {}", info.name, fmt::join(arguments, ", "),
                     error != nullptr ? error : std::to_string(result));
}

}  // namespace stockade::sandbox
