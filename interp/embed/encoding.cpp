// Encoding a value. An instance of a subclass of plain data crosses as its base would.
//
// A time zone or a Decimal runs Python code, which may change the containers that are open.
#include "interp/embed/values.h"
#include "interp/modules/datetime/moments.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/set.h"
#include "interp/objects/module.h"
#include "interp/objects/numbers/complex.h"
#include "interp/objects/text/str_builder.h"
#include "interp/objects/text/utf8.h"
#include "wire/writer.h"

namespace stockade::py {
namespace {

using wire::Tag;

// A shorter string is shared only as a dict's key, and only while there are few of those.
constexpr size_t kShortestShared = 64;
constexpr size_t kMostSharedKeys = 4096;
constexpr size_t kStepsShown = 6;

class PartWriter final : public wire::Writer {
 public:
  PartWriter(Vm& vm, Crossing& crossing) : vm_(vm), crossing_(crossing) {
    next_ = crossing.window;
    end_ = next_ + kLargestPart;
  }

  Tail tail() const { return {{crossing_.window, next_}, continues_}; }

 private:
  void make_room(size_t) override {
    crossing_.port->send_part(tail());
    continues_ = true;
    next_ = crossing_.window;
    vm_.poll();
  }

  Vm& vm_;
  Crossing& crossing_;
  bool continues_ = false;
};

// The index of each object that has been kept. It keeps them alive, so no address is used twice.
class KeptObjects {
 public:
  struct Slot {
    Value object;
    Value index;
  };

  // Its own slot, or the free one where it belongs.
  Slot& find(Value object) {
    size_t mask = slots_.size() - 1;
    for (size_t at = (object.bits() * 0x9E3779B97F4A7C15) >> 32;; ++at) {
      Slot& slot = slots_.data()[at & mask];
      if (slot.object == object || !slot.object) return slot;
    }
  }

  void fill(Vm& vm, Slot& slot, Value object, uint64_t index) {
    slot = {object, Value::small(static_cast<int64_t>(index))};
    if (index < slots_.size() / 4 * 3) return;
    // Few steps while it is small, and little waste once it is not.
    size_t size = slots_.size() * (slots_.size() < 4096 ? 8 : 2);
    Span<Slot> old = std::exchange(slots_, allocate_array<Slot>(vm, size));
    for (size_t i = 0; i < old.size(); ++i) {
      vm.poll_at(i);
      if (old[i].object) find(old[i].object) = old[i];
    }
  }

 private:
  Slot first_[8] = {};
  Span<Slot> slots_{first_, std::size(first_)};
};

class Encoder {
 public:
  explicit Encoder(Vm& vm) : vm_(vm), crossing_(Crossing::of(vm)), out_(vm, crossing_) {
    crossing_.is_encoding = true;
  }
  Encoder(const Encoder&) = delete;
  ~Encoder() {
    crossing_.is_encoding = false;
    for (uint64_t id : lent_) crossing_.take_back(id);
  }

  void begin_tuple(size_t size) {
    out_.begin(Tag::kTuple, size);
    depth_ = 1;
  }

  [[gnu::always_inline]] Status put(Value value) {
    if (value.is_small()) {
      out_.integer(value.as_small());
    } else if (value.is_tagged_float()) {
      out_.real(value.as_tagged_float());
    } else if (value.is_none()) {
      out_.none();
    } else if (value.is_bool()) {
      out_.boolean(value == kTrue);
    } else if (Str* text = try_exact<Str>(value);
               text != nullptr && text->length() < kShortestShared) {
      put_text(*text);
    } else {
      return put_shared(value);
    }
    return {};
  }

  Tail finish() {
    lent_.reset();
    return out_.tail();
  }

  // If put() failed for a reason of its own, this says where. Otherwise its exception is pending.
  Raised explain(Str* root) {
    if (problem_ == nullptr) return Raised{};
    StrBuilder path(vm_);
    path.add(root);
    for (size_t i = 0; i < steps_.size() && i < kStepsShown; ++i) {
      path.add(message(vm_, "[{}]", bounded_repr(vm_, steps_[steps_.size() - 1 - i])));
    }
    if (steps_.size() > kStepsShown) path.add("...");
    return raise(vm_, exc::ValueError, "the {} at {} cannot leave the jail: {}", type_of(culprit_),
                 path.finish(), problem_);
  }

  Raised failed_at(Value step) {
    if (problem_ != nullptr) steps_.push(vm_, step);
    return Raised{};
  }

 private:
  Raised refuse(Value culprit, const char* problem) {
    culprit_ = culprit;
    problem_ = problem;
    return Raised{};
  }

  Status put_key(Value key) {
    if (!is_exact<Str>(key)) return put(key);
    KeptObjects::Slot& slot = kept_.find(key);
    if (slot.object) {
      out_.back(slot.index.as_small());
      return {};
    }
    return ++new_keys_ < kMostSharedKeys ? put_shared(key) : put(key);
  }

  Status put_shared(Value value) {
    KeptObjects::Slot& slot = kept_.find(value);
    if (slot.object) {
      out_.back(slot.index.as_small());
      return {};
    }
    kept_.fill(vm_, slot, value, out_.keep());
    if (is<Dict>(value) || is<List>(value) || is<Tuple>(value) || is<Set>(value)) {
      if (depth_ == wire::kDeepest || vm_.native_stack_is_low())
        return refuse(value, "it is nested too deeply");
      vm_.poll();
      ++depth_;
      TRY(put_container(value));
      --depth_;
      return {};
    }
    return put_leaf(value);
  }

  Status put_container(Value value) {
    if (auto* dict = try_as<Dict>(value)) {
      size_t position = 0;
      return put_items(value, Tag::kDict, dict->size(), [&](size_t) -> Status {
        const DictEntry* found = dict->next(position);
        if (found == nullptr) return refuse_changed(value);
        DictEntry entry = *found;
        if (put_key(entry.key).failed() || put(entry.value).failed()) return failed_at(entry.key);
        return {};
      });
    }
    if (auto* set = try_as<Set>(value)) {
      size_t position = 0;
      Tag tag = set->type().is_subtype_of(Set::frozen_klass) ? Tag::kFrozenSet : Tag::kSet;
      return put_items(value, tag, set->size(), [&](size_t) -> Status {
        Value member = set->next(position);
        return member ? put(member) : refuse_changed(value);
      });
    }
    auto* list = try_as<List>(value);
    auto items = [&] { return list != nullptr ? list->items.view() : as<Tuple>(value)->items(); };
    return put_items(value, list != nullptr ? Tag::kList : Tag::kTuple, items().size(),
                     [&](size_t i) -> Status {
                       if (i >= items().size()) return refuse_changed(value);
                       if (put(items()[i]).failed())
                         return failed_at(Value::small(static_cast<int64_t>(i)));
                       return {};
                     });
  }

  template <class PutItem>
  Status put_items(Value container, Tag tag, size_t size, PutItem put_item) {
    out_.begin(tag, size);
    for (size_t i = 0; i < size; ++i) {
      vm_.poll_at(i);
      TRY(put_item(i));
    }
    return {};
  }

  Raised refuse_changed(Value container) { return refuse(container, "it changed size on the way"); }

  void put_text(const Str& text) {
    if (text.is_ascii()) [[likely]]
      return out_.ascii(text.raw());
    size_t size = 0;
    for (size_t i = 0; i < text.length(); ++i) {
      vm_.poll_at(i);
      size += utf8::size_of(text.at(i));
    }
    out_.begin(Tag::kText, size);
    char piece[256];
    size_t filled = 0;
    for (size_t i = 0; i < text.length(); ++i) {
      if (filled > sizeof piece - 4) out_.append({piece, std::exchange(filled, 0)});
      utf8::write(text.at(i), [&](uint8_t byte) { piece[filled++] = static_cast<char>(byte); });
    }
    out_.append({piece, filled});
  }

  Status put_leaf(Value value) {
    if (auto* text = try_as<Str>(value)) {
      put_text(*text);
    } else if (auto* bytes = try_as<Bytes>(value)) {
      out_.bytes(bytes->text());
    } else if (auto* array = try_as<ByteArray>(value)) {
      out_.byte_array({reinterpret_cast<const char*>(array->bytes.data()), array->bytes.size()});
    } else if (auto* integer = try_as<Int>(value)) {
      Span<uint64_t> limbs = integer->limbs();
      if (int64_t fitted = 0; int_to_int64(value, fitted)) {
        out_.integer(fitted);
      } else {
        out_.big_integer(integer->is_negative(),
                         {reinterpret_cast<const char*>(limbs.data()), limbs.size() * 8});
      }
    } else if (is<Float>(value)) {
      out_.real(float_value(value));
    } else if (auto* complex = try_as<Complex>(value)) {
      out_.complex(complex->number.real, complex->number.imag);
    } else if (auto* moment = try_as<DateTime>(value)) {
      out_.date_time(date_of(moment->date), TRY(time_of(moment->time, value)));
    } else if (auto* date = try_as<Date>(value)) {
      out_.date(date_of(date->date));
    } else if (auto* time = try_as<Time>(value)) {
      out_.time(TRY(time_of(time->time, kNone)));
    } else if (auto* delta = try_as<TimeDelta>(value)) {
      out_.time_delta({delta->days, static_cast<uint32_t>(delta->micros / kMicrosPerSecond),
                       static_cast<uint32_t>(delta->micros % kMicrosPerSecond)});
    } else if (auto* object = try_as<HostObject>(value)) {
      out_.host_reference({.id = object->id});
    } else if (Type* decimal = decimal_type();
               decimal != nullptr && type_of(value).is_subtype_of(*decimal)) {
      Value spelled = TRY(call_method(vm_, decimal, "__str__"_s, {value}));
      if (!is<Str>(spelled) || !as<Str>(spelled)->is_ascii())
        return refuse(value, "its text is not ASCII");
      out_.decimal(as<Str>(spelled)->raw());
    } else {
      put_reference(value);
    }
    return {};
  }

  void put_reference(Value value) {
    constexpr size_t kLongestName = 200;
    Str* name = type_of(value).name;
    if (name->length() > kLongestName) name = name->substring(vm_, 0, kLongestName);
    std::string_view spelled = name->printable_utf8(vm_);
    lent_.reserve(vm_, lent_.size() + 1);
    lent_.push(vm_, crossing_.lend(vm_, value));
    out_.guest_reference(
        {lent_.back(), is_callable(value) ? wire::Reference::kCallable : 0, spelled});
  }

  // Null if nobody has imported it.
  Type* decimal_type() {
    for (Str* name : {"decimal"_s, "_decimal"_s}) {
      Value module = vm_.jail->modules->get_name(vm_, name);
      if (!module || !is<Module>(module)) continue;
      if (Value found = as<Module>(module)->dict->get_name(vm_, "Decimal"_s))
        return try_as<Type>(found);
    }
    return nullptr;
  }

  static wire::Date date_of(const CivilDate& date) {
    return {static_cast<uint32_t>(date.year), static_cast<uint32_t>(date.month),
            static_cast<uint32_t>(date.day)};
  }

  Result<wire::Time> time_of(const TimeOfDay& time, Value moment) {
    Offset offset = TRY(utc_offset(vm_, time.zone, moment));
    auto* fixed = try_as<FixedZone>(time.zone);
    Str* name = fixed != nullptr ? fixed->name
                : offset         ? TRY(zone_name(vm_, time.zone, moment))
                                 : nullptr;
    return wire::Time{static_cast<uint32_t>(time.hour),
                      static_cast<uint32_t>(time.minute),
                      static_cast<uint32_t>(time.second),
                      static_cast<uint32_t>(time.microsecond),
                      time.fold != 0,
                      static_cast<bool>(offset),
                      offset.micros(),
                      name != nullptr ? name->printable_utf8(vm_) : ""};
  }

  Vm& vm_;
  Crossing& crossing_;
  PartWriter out_;
  KeptObjects kept_;
  size_t depth_ = 0;
  size_t new_keys_ = 0;
  Vector<uint64_t> lent_;  // taken back unless the value is finished
  const char* problem_ = nullptr;
  Value culprit_;
  Vector<Value> steps_;  // from the culprit outwards
};

}  // namespace

Result<Tail> encode_value(Vm& vm, Value value) {
  Encoder encoder(vm);
  if (encoder.put(value).failed()) return encoder.explain("value"_s);
  return encoder.finish();
}

Result<Tail> encode_operands(Vm& vm, Value first, Values rest) {
  Encoder encoder(vm);
  encoder.begin_tuple(rest.size() + (first ? 1 : 0));
  if (first && encoder.put(first).failed()) return encoder.explain("kwargs"_s);
  for (size_t i = 0; i < rest.size(); ++i) {
    vm.poll_at(i);
    if (encoder.put(rest[i]).failed()) return encoder.explain(message(vm, "args[{}]", i));
  }
  return encoder.finish();
}

}  // namespace stockade::py
