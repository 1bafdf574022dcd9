// Limits and lists as Python gives them. A limit is a number, or text as on the command line.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "cli/units.h"
#include "python/native/bridge.h"

namespace stockade::python {

// Each is empty for None, and throws std::invalid_argument, naming `option`, for nonsense.

inline std::optional<uint64_t> size_of(const char* option, nb::handle given) {
  if (given.is_none()) return std::nullopt;
  return cli::parse_size(option, nb::str(given).c_str());
}

inline std::optional<std::chrono::nanoseconds> duration_of(const char* option, nb::handle given) {
  if (given.is_none()) return std::nullopt;
  return cli::parse_duration(option, nb::str(given).c_str());
}

inline std::optional<uint64_t> count_of(const char* option, nb::handle given) {
  if (given.is_none()) return std::nullopt;
  uint64_t count = 0;
  if (nb::try_cast(given, count, false)) return count;
  throw std::invalid_argument(std::string(option) + ": " + nb::repr(given).c_str() +
                              " is not a whole number from 0 up");
}

// `given` is a str, bytes or path.
inline std::string path_of(nb::handle given) {
  PyObject* converted = nullptr;
  if (PyUnicode_FSConverter(given.ptr(), static_cast<void*>(&converted)) == 0) {
    nb::raise_python_error();
  }
  return std::string(view_of(nb::steal<nb::bytes>(converted)));
}

inline std::vector<std::string> paths_of(const char* option, nb::handle given) {
  if (PyUnicode_Check(given.ptr()) || PyBytes_Check(given.ptr())) {
    throw nb::type_error((std::string(option) + " must be a list, not one string").c_str());
  }
  std::vector<std::string> paths;
  for (const nb::handle path : given) paths.push_back(path_of(path));
  return paths;
}

// NAME=VALUE for each item of a mapping, which may be None.
inline std::vector<std::string> environment_of(nb::handle given) {
  std::vector<std::string> entries;
  if (given.is_none()) return entries;
  for (const nb::handle item : given.attr("items")()) {
    const std::string name = path_of(item[0]);
    if (name.empty() || name.contains('=')) {
      throw std::invalid_argument("env: '" + name + "' is not a variable's name");
    }
    entries.push_back(name + "=" + path_of(item[1]));
  }
  return entries;
}

inline double seconds_of(std::chrono::nanoseconds duration) {
  return std::chrono::duration<double>(duration).count();
}

}  // namespace stockade::python
