// Making a jail's objects from an encoded value.
#include "interp/embed/values.h"
#include "interp/modules/datetime/moments.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/set.h"
#include "interp/objects/module.h"
#include "interp/objects/numbers/arithmetic.h"
#include "interp/objects/text/chars.h"
#include "wire/reader.h"

namespace stockade::py {
namespace {

// A Python exception is pending.
struct BuildFailed {};

template <class T>
T must(Result<T> result) {
  if (result.failed()) throw BuildFailed{};
  return result.take();
}

class Builder {
 public:
  using Value = py::Value;

  explicit Builder(Vm& vm) : vm_(vm) {}

  Value none() { return kNone; }
  Value boolean(bool truth) { return Value::boolean(truth); }
  Value integer(int64_t number) { return make_int(vm_, number); }
  Value big_integer(bool is_negative, std::string_view magnitude) {
    Value size = int_from_bytes(vm_, bytes_in(magnitude), true, false);
    return is_negative ? must(int_binary(vm_, BinaryOp::Sub, Value::small(0), size)) : size;
  }
  Value real(double number) { return make_float(vm_, number); }
  Value complex(double real, double imaginary) { return make_complex(vm_, real, imaginary); }
  Value ascii(std::string_view text) { return make_str(vm_, Chars(bytes_in(text), kAsciiCeiling)); }
  Value text(std::string_view utf8) { return Str::from(vm_, utf8); }
  Value bytes(std::string_view bytes) { return Bytes::of(vm_, bytes); }
  Value byte_array(std::string_view bytes) { return ByteArray::of(vm_, bytes_in(bytes)); }
  Value decimal(std::string_view text) {
    return must(call(vm_, must(import_from(vm_, "decimal"_s, "Decimal"_s)), {ascii(text)}));
  }

  Value date(const wire::Date& date) {
    return must(
        call(vm_, Date::klass, {integer(date.year), integer(date.month), integer(date.day)}));
  }
  Value time(const wire::Time& time) {
    Value moment = must(call(vm_, Time::klass,
                             {integer(time.hour), integer(time.minute), integer(time.second),
                              integer(time.microsecond), zone(time)}));
    as<Time>(moment)->time.fold = time.fold ? 1 : 0;
    return moment;
  }
  Value date_time(const wire::Date& day, const wire::Time& clock) {
    return must(construct_datetime(vm_, DateTime::klass, as<Date>(date(day))->date,
                                   as<Time>(time(clock))->time));
  }
  Value time_delta(const wire::TimeDelta& delta) {
    return must(call(vm_, TimeDelta::klass,
                     {integer(delta.days), integer(delta.seconds), integer(delta.microseconds)}));
  }

  Value host_reference(const wire::Reference& reference) { return HostObject::of(vm_, reference); }
  Value guest_reference(const wire::Reference& reference) {
    return must(Crossing::of(vm_).find_lent(vm_, reference.id));
  }

  // Python code may see a container before it is full, so none is ever left with an empty item.
  Value tuple(size_t size) {
    check_stack();
    Tuple* made = Tuple::blank(vm_, size);
    for (size_t i = 0; i < size; ++i) {
      vm_.poll_at(i);
      made->at(i) = kNone;
    }
    return made;
  }
  Value list(size_t size) {
    check_stack();
    auto* made = make<List>(vm_);
    made->items.reserve(vm_, size);
    return made;
  }
  Value dict(size_t size) {
    check_stack();
    auto* made = make<Dict>(vm_);
    made->reserve(vm_, size);
    return made;
  }
  Value set(size_t) {
    check_stack();
    return make<Set>(vm_);
  }
  Value frozen_set(size_t) {
    check_stack();
    return make<Set>(vm_, Set::frozen_klass);
  }

  void set_tuple_item(Value tuple, size_t index, Value item) {
    vm_.poll();
    as<Tuple>(tuple)->at(index) = item;
  }
  void set_list_item(Value list, size_t, Value item) {
    vm_.poll();
    as<List>(list)->append(vm_, item);
  }
  void set_dict_item(Value dict, Value key, Value item) {
    vm_.poll();
    must(as<Dict>(dict)->set(vm_, key, item));
  }
  void add_member(Value set, Value member) {
    vm_.poll();
    must(as<Set>(set)->add(vm_, member));
  }

  void keep(Value value) { kept_.push(vm_, value); }
  Value kept(size_t index) const { return kept_[index]; }

 private:
  void check_stack() {
    if (vm_.native_stack_is_low())
      must(Status(raise_recursion_error(vm_, " while a value enters the jail")));
  }

  Value zone(const wire::Time& time) {
    if (!time.is_aware) return kNone;
    Str* name = time.zone_name.empty() ? nullptr : Str::from(vm_, time.zone_name);
    return must(FixedZone::of(vm_, *TimeDelta::of(vm_, time.offset_microseconds), name));
  }

  Vm& vm_;
  Vector<Value> kept_;
};

}  // namespace

Result<Value> decode_value(Vm& vm, std::string_view encoded) {
  try {
    Builder builder(vm);
    return wire::decode(encoded, builder);
  } catch (const BuildFailed&) {
    return Raised{};
  } catch (const wire::Malformed& error) {
    return raise(vm, exc::ValueError, "a value cannot enter the jail: {}", error.what());
  }
}

}  // namespace stockade::py
