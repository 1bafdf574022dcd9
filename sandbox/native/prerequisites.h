// What a native program needs before it can start. Each function throws std::exception, with a
// message for the user, if the thing is missing.
#pragma once

#include <string>
#include <string_view>

namespace stockade::sandbox {

// The PATH that a confined program gets.
inline constexpr std::string_view kSystemPath = "/usr/local/bin:/usr/bin:/bin";

// The version of Landlock's interface, which is at least 1.
int landlock_version();

std::string find_malloc_library(const std::string& program_folder);

// The absolute path of the executable that `name` means to a shell with this PATH.
std::string find_program(const std::string& name, std::string_view search_path);

}  // namespace stockade::sandbox
