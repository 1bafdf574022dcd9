// What the extension's files share: the GIL, text, and the classes of plain data.
#pragma once

#include <nanobind/nanobind.h>

#include <string>
#include <string_view>

namespace stockade::python {

namespace nb = nanobind;

// Owns a new reference from the C API, or throws the error that is set.
inline nb::object checked(PyObject* made) {
  if (made == nullptr) [[unlikely]]
    nb::raise_python_error();
  return nb::steal(made);
}

// For text that may be any bytes.
inline nb::object lenient_text(std::string_view bytes) {
  return checked(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
}

inline nb::bytes bytes_of(std::string_view bytes) { return nb::bytes(bytes.data(), bytes.size()); }
inline std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

// Imports it at the first call.
nb::handle decimal_class();

// A stretch of C++ that runs without the GIL. Python is touched only inside with_gil().
class Unlocked {
 public:
  Unlocked() : thread_(PyEval_SaveThread()) {}
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() { lock(); }

  auto with_gil(const auto& work) {
    struct Unlock {
      ~Unlock() { PyEval_SaveThread(); }
    };
    lock();
    const Unlock unlock;
    return work();
  }

 private:
  void lock() const;

  PyThreadState* thread_;
};

void bind_jail(nb::module_& module);
void bind_exec(nb::module_& module);

}  // namespace stockade::python
