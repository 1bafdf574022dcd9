// Strings in the form that exec takes.
#pragma once

#include <string>
#include <vector>

namespace stockade::sandbox {

// Ends in a null pointer, and lasts as long as `strings` does.
inline std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace stockade::sandbox
