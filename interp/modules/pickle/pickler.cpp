// Pickler, dump() and dumps().
#include "interp/modules/pickle/saver.h"
#include "interp/objects/attributes.h"

namespace stockade::py::pickle {

void SavedObjects::set(Vm& vm, Value object, size_t number) {
  constexpr size_t kLeastSlots = 16;
  if (size_ >= slots_.size() / 2) {
    SavedObjects grown = *this;
    grown.slots_ = allocate_array<Slot>(vm, slots_.empty() ? kLeastSlots : 2 * slots_.size());
    for (const Slot& old : slots_) {
      vm.poll();
      if (old.object) grown.slot(old.object) = old;
    }
    *this = grown;
  }
  Slot& found = slot(object);
  if (!found.object) ++size_;
  found = {object, Value::small(static_cast<int64_t>(number))};
}

Result<Dict*> SavedObjects::to_dict(Vm& vm) const {
  auto* entries = make<Dict>(vm);
  for (const Slot& saved : slots_) {
    vm.poll();
    if (saved.object)
      TRY(entries->set(vm, identity(vm, saved.object), make_pair(vm, saved.number, saved.object)));
  }
  return entries;
}

Status SavedObjects::adopt(Vm& vm, const DictEntry& entry) {
  Tuple* pair = try_as<Tuple>(entry.value);
  if (pair == nullptr || pair->size() != 2)
    return raise(vm, exc::TypeError, "'memo' values must be 2-item tuples");
  if (!pair->at(0).is_small()) return raise(vm, exc::TypeError, "an integer is required");
  // Numbers are never looked up, and a program could pick ones that all collide.
  if (pair->at(1).is_small() || pair->at(1).is_tagged_float()) return {};
  set(vm, pair->at(1), static_cast<size_t>(pair->at(0).as_small()));
  return {};
}

template <>
Type MemoProxy<Pickler>::klass{{
    .name = "_pickle.PicklerMemoProxy",
    .layout = layout_of<MemoProxy<Pickler>>(),
    .flags = kUnhashable,
    .members = kMemoProxyMembers<Pickler>,
}};

namespace {

// `file` is empty for dumps().
Status configure(Vm& vm, Pickler& self, Value file, OrNone<int64_t> protocol,
                 Optional<bool> fix_imports, OrNone<Value> buffer_callback) {
  int64_t chosen = protocol.value < 0 ? kHighestProtocol : protocol.value_or(kDefaultProtocol);
  if (chosen > kHighestProtocol)
    return raise(vm, exc::ValueError, "pickle protocol must be <= {}", kHighestProtocol);
  if (file) {
    self.write = TRY(find_attribute(vm, file, "write"_s));
    if (!self.write) return raise(vm, exc::TypeError, "file must have a 'write' attribute");
  }
  if (buffer_callback.given && chosen < 5)
    return raise(vm, exc::ValueError, "buffer_callback needs protocol >= 5");
  self.protocol = static_cast<int>(chosen);
  self.fix_imports = fix_imports.value_or(true);
  self.buffer_callback = buffer_callback.value;
  return {};
}

Status pickler_init(Vm& vm, Pickler& self, Value file, OrNone<int64_t> protocol,
                    Optional<bool> fix_imports, OrNone<Value> buffer_callback) {
  self.memo = {};
  self.fast = false;
  TRY(configure(vm, self, file, protocol, fix_imports, buffer_callback));
  self.persistent_id = TRY(find_attribute(vm, self, "persistent_id"_s));
  if (!self.dispatch_table) self.dispatch_table = TRY(find_attribute(vm, self, "dispatch_table"_s));
  return {};
}

Status pickler_dump(Vm& vm, Pickler& self, Value object) {
  if (!self.write)
    return raise(vm, pickling_error, "Pickler.__init__() was not called by {}.__init__()",
                 self.type());
  return Saver(vm, self, TRY(find_attribute(vm, self, "reducer_override"_s))).dump(object);
}

void pickler_clear_memo(Vm&, Pickler& self) { self.memo = {}; }

Result<Value> get_dispatch_table(Vm& vm, Pickler& self) {
  if (!self.dispatch_table) return raise_no_attribute(vm, self, "dispatch_table"_s);
  return self.dispatch_table;
}
void set_dispatch_table(Vm&, Pickler& self, Optional<Value> table) {
  self.dispatch_table = table.value;
}

int get_fast(Vm&, Pickler& self) { return self.fast ? 1 : 0; }
void set_fast(Vm&, Pickler& self, Optional<bool> fast) { self.fast = fast.value; }
int get_bin(Vm&, Pickler& self) { return self.protocol != 0 ? 1 : 0; }

constexpr Member kMembers[] = {
    constructor<new_blank<Pickler>>(),
    method<pickler_init>("__init__", "file, protocol, fix_imports, buffer_callback"),
    method<pickler_dump>("dump"),
    method<pickler_clear_memo>("clear_memo"),
    property<MemoProxy<Pickler>::of, MemoProxy<Pickler>::assign>("memo"),
    property<get_dispatch_table, set_dispatch_table>("dispatch_table"),
    property<get_fast, set_fast>("fast"),
    property<get_bin>("bin"),
    HookAttribute<Pickler, &Pickler::persistent_id, "persistent_id">::member(),
};

Status dump(Vm& vm, Value object, Value file, OrNone<int64_t> protocol, Optional<bool> fix_imports,
            OrNone<Value> buffer_callback) {
  Pickler pickler{};
  TRY(configure(vm, pickler, file, protocol, fix_imports, buffer_callback));
  return Saver(vm, pickler, {}).dump(object);
}

Result<Bytes*> dumps(Vm& vm, Value object, OrNone<int64_t> protocol, Optional<bool> fix_imports,
                     OrNone<Value> buffer_callback) {
  Pickler pickler{};
  TRY(configure(vm, pickler, {}, protocol, fix_imports, buffer_callback));
  Saver saver(vm, pickler, {});
  TRY(saver.dump(object));
  return saver.contents();
}

constexpr Member kFunctions[] = {
    function<dump>("dump", "obj, file, protocol, *, fix_imports, buffer_callback"),
    function<dumps>("dumps", "obj, protocol, *, fix_imports, buffer_callback"),
};

const NativeModule kModule{"_pickle", kFunctions, add_types<Pickler::klass>};

}  // namespace

Type Pickler::klass{{
    .name = "_pickle.Pickler",
    .layout = layout_of<Pickler>(),
    .flags = kSubclassable,
    .members = kMembers,
    .doc = "Writes objects to a binary file as pickles.",
}};

}  // namespace stockade::py::pickle
