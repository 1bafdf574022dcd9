// Python objects to and from the encoding of wire/format.h.
//
// `host` is the jail's stockade._host.Host, which deals with all that is not plain data.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "python/native/bridge.h"

namespace stockade::python {

// What becomes of an object that is not plain data, a guard or the jail's own.
enum class Others : uint8_t {
  kHeld,     // the jail gets a reference that it cannot touch
  kRefused,  // a record becomes a dict, and the rest is Unsendable
};

struct Unsendable {
  std::string why;
  std::string where = {};  // subscripts, from the root down

  // `subject` names the root.
  std::string message(const std::string& subject) const;
};

// Throws Unsendable or nb::python_error.
std::string encode(nb::handle value, nb::handle host, Others others);

// These throw wire::Malformed or nb::python_error.
nb::object decode_result(std::string_view encoded, nb::handle host);

struct Operands {
  nb::object values;
  // So much is shared that hashing, comparing or printing them would take unduly long.
  bool is_vast = false;
};
// The jail must have the right to touch every reference among them.
Operands decode_operands(std::string_view encoded, nb::handle host);

}  // namespace stockade::python
