// The Python worker as a pool's template, and as the workers that it forks.
#pragma once

#include <string_view>

namespace stockade::sandbox {

// `kind` is kPreloadedTemplate or kBareTemplate.
[[noreturn]] void template_main(std::string_view kind);

}  // namespace stockade::sandbox
