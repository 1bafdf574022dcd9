// Encodes the host's objects. An instance of a subclass of plain data goes as its base.
//
// Python code can run at any item (a time zone, the Host), so each item is held while it is written
// and a container's size is checked again.
#include <nanobind/stl/string_view.h>
#include <tsl/robin_map.h>

#include "python/native/values.h"
#include "wire/writer.h"

// It needs Python.h before it.
#include <datetime.h>

namespace stockade::python {
namespace {

using wire::Tag;

constexpr size_t kLongestStep = 60;

struct AddressHash {
  size_t operator()(PyObject* object) const {
    return (reinterpret_cast<uintptr_t>(object) * 0x9e3779b97f4a7c15) >> 32;
  }
};

class Encoder {
 public:
  Encoder(nb::handle host, Others others) : host_(host), others_(others) {}
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder() {
    for (const auto& [object, index] : kept_) Py_DECREF(object);
  }

  // `value` is borrowed from its only holder, unless it is shared.
  [[gnu::always_inline]] void write(PyObject* value, size_t depth) {
    if (value == Py_None) return writer_.none();
    if (PyBool_Check(value)) return writer_.boolean(value == Py_True);
    if (PyFloat_CheckExact(value)) return writer_.real(PyFloat_AS_DOUBLE(value));
    if (PyLong_Check(value)) {
      int overflow = 0;
      const int64_t small = PyLong_AsLongLongAndOverflow(value, &overflow);
      if (overflow == 0) return writer_.integer(small);
    }
    if (Py_REFCNT(value) > 1) {
      if (const auto found = kept_.find(value); found != kept_.end()) {
        return writer_.back(found->second);
      }
      kept_.emplace(value, writer_.keep());
      Py_INCREF(value);
    }
    if (PyUnicode_Check(value)) return write_text(value);
    write_object(nb::borrow(value), depth);
  }

  std::string take() && { return std::move(writer_).take(); }

 private:
  void write_text(PyObject* text) {
    if (PyUnicode_IS_ASCII(text)) {
      return writer_.ascii({static_cast<const char*>(PyUnicode_DATA(text)),
                            static_cast<size_t>(PyUnicode_GET_LENGTH(text))});
    }
    writer_.text(view_of(utf8_of(text)));
  }

  static nb::bytes utf8_of(nb::handle text) {
    return nb::borrow<nb::bytes>(
        checked(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogatepass")));
  }

  void write_object(const nb::object& object, size_t depth) {
    PyObject* value = object.ptr();
    if (PyDict_CheckExact(value)) return write_dict(object, depth);
    if (PyList_Check(value)) return write_items(Tag::kList, object, depth);
    if (PyTuple_Check(value)) return write_items(Tag::kTuple, object, depth);
    if (PyBytes_Check(value)) return writer_.bytes(view_of(nb::borrow<nb::bytes>(value)));
    if (PyLong_Check(value)) return write_big_integer(object);
    // An OrderedDict's order is not that of the dict beneath it.
    if (PyDict_Check(value)) return write_dict(nb::handle(&PyDict_Type)(object), depth);
    if (PyAnySet_Check(value)) {
      const Tag kind = PyFrozenSet_Check(value) ? Tag::kFrozenSet : Tag::kSet;
      return write_items(kind, checked(PySequence_Tuple(value)), depth);
    }
    if (PyFloat_Check(value)) return writer_.real(PyFloat_AS_DOUBLE(value));
    if (PyComplex_Check(value)) {
      return writer_.complex(PyComplex_RealAsDouble(value), PyComplex_ImagAsDouble(value));
    }
    if (PyByteArray_Check(value)) {
      return writer_.byte_array(
          {PyByteArray_AS_STRING(value), static_cast<size_t>(PyByteArray_GET_SIZE(value))});
    }
    if (PyDate_Check(value) || PyTime_Check(value)) return write_moment(object);
    if (PyDelta_Check(value)) return writer_.time_delta(delta_of(value));
    if (PyObject_TypeCheck(value, reinterpret_cast<PyTypeObject*>(decimal_class().ptr()))) {
      return writer_.decimal(view_of(utf8_of(decimal_class().attr("__str__")(object))));
    }
    write_other(object, depth);
  }

  void write_big_integer(nb::handle value) {
    int sign = 0;
    PyLong_AsLongLongAndOverflow(value.ptr(), &sign);
    const nb::object magnitude = checked(PyLong_Type.tp_as_number->nb_absolute(value.ptr()));
    const size_t size = (nb::cast<size_t>(magnitude.attr("bit_length")()) + 7) / 8;
    writer_.big_integer(sign < 0, view_of(nb::bytes(magnitude.attr("to_bytes")(size, "little"))));
  }

  void open(Tag kind, Py_ssize_t size, size_t depth) {
    if (depth == wire::kDeepest) {
      throw Unsendable{"is nested more than " + std::to_string(wire::kDeepest) + " deep"};
    }
    writer_.begin(kind, size);
  }

  [[noreturn]] static void refuse_change() { throw Unsendable{"changed while it was being sent"}; }

  // `items` is a list or a tuple.
  void write_items(Tag kind, nb::handle items, size_t depth) {
    const Py_ssize_t size = Py_SIZE(items.ptr());
    open(kind, size, depth);
    for (Py_ssize_t i = 0; i < size; ++i) {
      if (Py_SIZE(items.ptr()) != size) refuse_change();
      try {
        write(PySequence_Fast_ITEMS(items.ptr())[i], depth + 1);
      } catch (Unsendable& failure) {
        const bool has_order = kind == Tag::kList || kind == Tag::kTuple;
        failure.where.insert(0, has_order ? "[" + std::to_string(i) + "]" : "{a member}");
        throw;
      }
    }
  }

  void write_dict(nb::handle dict, size_t depth) {
    Py_ssize_t left = PyDict_GET_SIZE(dict.ptr());
    open(Tag::kDict, left, depth);
    PyObject* key = nullptr;
    PyObject* value = nullptr;
    for (Py_ssize_t position = 0; left > 0; --left) {
      if (PyDict_Next(dict.ptr(), &position, &key, &value) == 0) refuse_change();
      // Writing a str runs no Python code, so the value then needs no hold that would look shared.
      const nb::object held_value = PyUnicode_Check(key) ? nb::object() : nb::borrow(value);
      try {
        write(key, depth + 1);
      } catch (Unsendable& failure) {
        failure.where.insert(0, "{a key}");
        throw;
      }
      const nb::object held_key = nb::borrow(key);
      try {
        write(value, depth + 1);
      } catch (Unsendable& failure) {
        failure.where.insert(0, "[" + step_of(key) + "]");
        throw;
      }
    }
  }

  static std::string step_of(nb::handle key) {
    if (!PyUnicode_CheckExact(key.ptr()) && !PyLong_CheckExact(key.ptr())) return "...";
    const std::string text = nb::str(checked(PyObject_ASCII(key.ptr()))).c_str();
    return text.size() > kLongestStep ? text.substr(0, kLongestStep) + "..." : text;
  }

  static wire::TimeDelta delta_of(PyObject* delta) {
    return {PyDateTime_DELTA_GET_DAYS(delta),
            static_cast<uint32_t>(PyDateTime_DELTA_GET_SECONDS(delta)),
            static_cast<uint32_t>(PyDateTime_DELTA_GET_MICROSECONDS(delta))};
  }

  void write_moment(nb::handle moment) {
    const auto field = [&](const char* name) { return nb::cast<uint32_t>(moment.attr(name)); };
    const bool has_date = PyDate_Check(moment.ptr());
    const auto date =
        has_date ? wire::Date{field("year"), field("month"), field("day")} : wire::Date{};
    if (has_date && !PyDateTime_Check(moment.ptr())) return writer_.date(date);
    wire::Time time{field("hour"), field("minute"), field("second"), field("microsecond"),
                    field("fold") != 0};
    nb::bytes zone_name;
    if (const nb::object offset = moment.attr("utcoffset")(); PyDelta_Check(offset.ptr())) {
      const wire::TimeDelta delta = delta_of(offset.ptr());
      time.is_aware = true;
      time.offset_microseconds =
          (delta.days * 86400 + delta.seconds) * 1'000'000 + delta.microseconds;
      const nb::object name = moment.attr("tzname")();
      if (!name.is_none() && !name.equal(nb::str(checked(PyTimeZone_FromOffset(offset.ptr()))))) {
        zone_name = utf8_of(name);
        time.zone_name = view_of(zone_name);
      }
    }
    has_date ? writer_.date_time(date, time) : writer_.time(time);
  }

  void write_other(nb::handle object, size_t depth) {
    const nb::object stand_in = host_.attr("export")(object, others_ == Others::kHeld);
    if (PyDict_Check(stand_in.ptr())) return write_dict(stand_in, depth);
    if (stand_in.is_none()) {
      throw Unsendable{std::string("is of type ") + Py_TYPE(object.ptr())->tp_name +
                       ", which cannot cross into the jail; give plain data or a guard"};
    }
    if (PyLong_Check(stand_in.ptr()))
      return writer_.guest_reference({nb::cast<uint64_t>(stand_in)});
    const nb::bytes name = utf8_of(stand_in[2]);
    writer_.host_reference(
        {nb::cast<uint64_t>(stand_in[0]), nb::cast<uint32_t>(stand_in[1]), view_of(name)});
  }

  nb::handle host_;
  Others others_;
  wire::StringWriter writer_;
  tsl::robin_map<PyObject*, uint64_t, AddressHash> kept_;  // owns its keys
};

}  // namespace

std::string Unsendable::message(const std::string& subject) const {
  constexpr size_t kLongestPlace = 300;
  const std::string place =
      where.size() > kLongestPlace ? where.substr(0, kLongestPlace) + "..." : where;
  return subject + place + " " + why;
}

std::string encode(nb::handle value, nb::handle host, Others others) {
  if (PyDateTimeAPI == nullptr && (PyDateTime_IMPORT) == nullptr) nb::raise_python_error();
  Encoder encoder(host, others);
  encoder.write(value.ptr(), 0);
  return std::move(encoder).take();
}

}  // namespace stockade::python
