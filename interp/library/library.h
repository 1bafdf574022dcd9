// The compiled library that is linked into the program: our own modules, CPython's, and time zones.
#pragma once

#include <string_view>

#include "interp/library/archive.h"

namespace stockade::py {

// Where the library's files seem to be, in `__file__` and in tracebacks.
inline constexpr std::string_view kLibraryFolder = "/usr/lib/python3.11";

// Defined by the assembly files that CMakeLists.txt writes.
extern "C" const Archive stockade_own_archive;
extern "C" const Archive stockade_cpython_archive;
extern "C" const Archive stockade_zones_archive;
// In order of search.
inline constexpr const Archive* kArchives[] = {&stockade_own_archive, &stockade_cpython_archive,
                                               &stockade_zones_archive};

// These give null if there is none.
const ArchivedFile* find_library_module(std::string_view dotted_name);
const ArchivedFile* find_library_file(std::string_view absolute_path);
// Its data() is null if there is no such file.
std::string_view library_source(std::string_view absolute_path);

// Whether it comes from interp/lib.
bool is_own_library_file(const ArchivedFile& file);

}  // namespace stockade::py
