// The module stockade._native. Its types are in stockade/_native.pyi.
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <unistd.h>

#include <system_error>

#include "python/native/call.h"
#include "sandbox/controller/safe_text.h"
#include "sandbox/pool/pool.h"

namespace stockade::python {
namespace {

void raise_own(const char* class_name, const std::exception& error) {
  const nb::object type = nb::module_::import_("stockade._errors").attr(class_name);
  PyErr_SetObject(type.ptr(), lenient_text(error.what()).ptr());
}

// What is not caught here gets nanobind's translation.
void translate(const std::exception_ptr& thrown, void*) {
  try {
    std::rethrow_exception(thrown);
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError,
                    nb::make_tuple(error.code().value(), lenient_text(error.what())).ptr());
  } catch (const sandbox::PoolExhausted& error) {
    raise_own("PoolExhaustedError", error);
  } catch (const std::runtime_error& error) {
    raise_own("StartError", error);
  }
}

}  // namespace

nb::handle decimal_class() {
  // The GIL guards it. A guarded static could deadlock, as an import lets the GIL go.
  static PyObject* found = nullptr;
  if (found == nullptr)
    found = nb::object(nb::module_::import_("decimal").attr("Decimal")).release().ptr();
  return found;
}

void Unlocked::lock() const {
  try {
    PyEval_RestoreThread(thread_);
  } catch (...) {
    // Python is exiting, and ends this daemon thread by unwinding it. Destructors would then run
    // without the GIL, so it stays here until the process has gone.
    for (;;) pause();
  }
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares the parameter.
NB_MODULE(_native, module) {
  // Jails that are still open when Python exits are no leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("VERSION") = STOCKADE_VERSION;
  module.def("safe_text",
             [](std::string_view text) { return lenient_text(sandbox::safe_text(text)); });
  nb::class_<Stop>(module, "Stop")
      .def(nb::init<>())
      .def("request", [](Stop& self) { self.source.request_stop(); }, nb::call_guard<Unlocked>());
  nb::class_<Pending>(module, "Pending").def(nb::init<uint64_t>());
  nb::class_<Reply>(module, "Reply").def("send", &Reply::send);
  bind_jail(module);
  bind_exec(module);
}

}  // namespace stockade::python
