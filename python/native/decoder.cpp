// Makes Python objects of what a jail sent. Only builtin classes and proxies are ever made.
#include <algorithm>
#include <unordered_map>
#include <vector>

#include "python/native/values.h"
#include "wire/reader.h"

// It needs Python.h before it.
#include <datetime.h>

namespace stockade::python {
namespace {

bool is_container(PyObject* value) {
  return PyTuple_CheckExact(value) || PyList_CheckExact(value) || PyDict_CheckExact(value) ||
         PyAnySet_CheckExact(value);
}

class Builder {
 public:
  using Value = nb::object;

  // `resolve` names the host's method that turns an id into its object.
  Builder(nb::handle host, const char* resolve) : host_(host), resolve_(resolve) {
    if (PyDateTimeAPI == nullptr && (PyDateTime_IMPORT) == nullptr) nb::raise_python_error();
  }

  static Value none() { return nb::none(); }
  static Value boolean(bool value) { return nb::borrow(value ? Py_True : Py_False); }
  static Value integer(int64_t value) { return checked(PyLong_FromLongLong(value)); }
  static Value big_integer(bool is_negative, std::string_view magnitude) {
    const Value value = nb::handle(&PyLong_Type).attr("from_bytes")(bytes_of(magnitude), "little");
    return is_negative ? -value : value;
  }
  static Value real(double value) { return checked(PyFloat_FromDouble(value)); }
  static Value complex(double real, double imaginary) {
    return checked(PyComplex_FromDoubles(real, imaginary));
  }
  static Value ascii(std::string_view text) {
    Value made = checked(PyUnicode_New(std::ssize(text), 127));
    std::ranges::copy(text, static_cast<char*>(PyUnicode_DATA(made.ptr())));
    return made;
  }
  static Value text(std::string_view utf8) {
    return checked(PyUnicode_DecodeUTF8(utf8.data(), std::ssize(utf8), "surrogatepass"));
  }
  static Value bytes(std::string_view bytes) { return bytes_of(bytes); }
  static Value byte_array(std::string_view bytes) {
    return checked(PyByteArray_FromStringAndSize(bytes.data(), std::ssize(bytes)));
  }
  static Value decimal(std::string_view text) { return decimal_class()(ascii(text)); }

  static Value date(wire::Date date) {
    return nb::handle(PyDateTimeAPI->DateType)(date.year, date.month, date.day);
  }
  static Value time(const wire::Time& time) {
    return nb::handle(PyDateTimeAPI->TimeType)(time.hour, time.minute, time.second,
                                               time.microsecond, zone_of(time),
                                               nb::arg("fold") = int{time.fold});
  }
  static Value date_time(wire::Date day, const wire::Time& clock) {
    return nb::handle(PyDateTimeAPI->DateTimeType).attr("combine")(date(day), time(clock));
  }
  static Value time_delta(wire::TimeDelta delta) {
    return nb::handle(PyDateTimeAPI->DeltaType)(delta.days, delta.seconds, delta.microseconds);
  }

  Value host_reference(const wire::Reference& reference) {
    return host_.attr(resolve_)(reference.id);
  }
  Value guest_reference(const wire::Reference& reference) {
    return host_.attr("proxy")(reference.id, lenient_text(reference.type_name));
  }

  static Value tuple(size_t size) { return checked(PyTuple_New(static_cast<Py_ssize_t>(size))); }
  static Value list(size_t size) { return checked(PyList_New(static_cast<Py_ssize_t>(size))); }
  static Value dict(size_t) { return checked(PyDict_New()); }
  static Value set(size_t) { return checked(PySet_New(nullptr)); }
  static Value frozen_set(size_t) { return checked(PyFrozenSet_New(nullptr)); }

  static void set_tuple_item(Value& tuple, size_t index, Value item) {
    PyTuple_SET_ITEM(tuple.ptr(), index, item.release().ptr());
  }
  static void set_list_item(Value& list, size_t index, Value item) {
    PyList_SET_ITEM(list.ptr(), index, item.release().ptr());
  }
  static void set_dict_item(Value& dict, const Value& key, const Value& value) {
    if (PyDict_SetItem(dict.ptr(), key.ptr(), value.ptr()) != 0) nb::raise_python_error();
  }
  static void add_member(Value& set, const Value& member) {
    // CPython fills a frozenset only while it has one holder. The other is kept_, as the reader
    // lets no member refer to an unfilled container.
    const bool is_kept = PyFrozenSet_CheckExact(set.ptr()) && Py_REFCNT(set.ptr()) == 2;
    if (is_kept) set.dec_ref();
    const int failed = PySet_Add(set.ptr(), member.ptr());
    if (is_kept) set.inc_ref();
    if (failed != 0) nb::raise_python_error();
  }

  void keep(const Value& value) { kept_.push_back(value); }
  Value kept(size_t index) {
    shares_anything_ = true;
    return kept_[index];
  }
  bool shares_anything() const { return shares_anything_; }

 private:
  static Value zone_of(const wire::Time& time) {
    if (!time.is_aware) return nb::none();
    const Value offset = nb::handle(PyDateTimeAPI->DeltaType)(0, 0, time.offset_microseconds);
    if (time.zone_name.empty()) return checked(PyTimeZone_FromOffset(offset.ptr()));
    return checked(PyTimeZone_FromOffsetAndName(offset.ptr(), text(time.zone_name).ptr()));
  }

  nb::handle host_;
  const char* resolve_;
  std::vector<Value> kept_;
  bool shares_anything_ = false;
};

// New containers are all alive, so collections in the middle of a large value only waste time.
class PausedCollector {
 public:
  PausedCollector() : was_enabled_(PyGC_Disable() != 0) {}
  PausedCollector(const PausedCollector&) = delete;
  PausedCollector& operator=(const PausedCollector&) = delete;
  ~PausedCollector() {
    if (was_enabled_) PyGC_Enable();
  }

 private:
  bool was_enabled_;
};

nb::object build(std::string_view encoded, Builder& builder) {
  constexpr size_t kLarge = 4096;
  if (encoded.size() < kLarge) return wire::decode(encoded, builder);
  const PausedCollector paused;
  return wire::decode(encoded, builder);
}

// The size and depth that a value would have if nothing in it were shared. CPython hashes a tuple
// in that many steps, deaf to signals, and with no check on the stack.
class Expansion {
 public:
  struct Extent {
    double size = 1;
    size_t depth = 0;
  };

  Extent of(nb::handle value, size_t depth = 0) {
    if (PyUnicode_CheckExact(value.ptr()) || PyBytes_CheckExact(value.ptr())) {
      return {1 + static_cast<double>(nb::len(value))};
    }
    if (!is_container(value.ptr())) return {};
    // A container that is met inside itself counts as one step.
    if (const auto [entry, is_new] = known_.try_emplace(value.ptr()); !is_new) return entry->second;
    if (depth > wire::kDeepest) refuse();
    Extent whole;
    const auto add = [&](nb::handle item) {
      const Extent part = of(item, depth + 1);
      whole = {whole.size + part.size, std::max(whole.depth, part.depth + 1)};
    };
    for (const nb::handle item : value) add(item);
    if (PyDict_CheckExact(value.ptr())) {
      for (const auto [key, item] : nb::borrow<nb::dict>(value)) add(item);
    }
    if (whole.depth > wire::kDeepest) refuse();
    return known_[value.ptr()] = whole;
  }

 private:
  [[noreturn]] static void refuse() { throw wire::Malformed("containers nest too deeply"); }

  std::unordered_map<PyObject*, Extent> known_;
};

}  // namespace

nb::object decode_result(std::string_view encoded, nb::handle host) {
  Builder builder(host, "held");
  return build(encoded, builder);
}

Operands decode_operands(std::string_view encoded, nb::handle host) {
  constexpr double kAllowance = 1 << 22;
  Builder builder(host, "usable");
  Operands operands{build(encoded, builder)};
  if (!PyTuple_CheckExact(operands.values.ptr())) throw wire::Malformed("operands are not a tuple");
  operands.is_vast =
      builder.shares_anything() && Expansion().of(operands.values).size >
                                       kAllowance + 64.0 * static_cast<double>(encoded.size());
  return operands;
}

}  // namespace stockade::python
