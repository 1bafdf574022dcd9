#include "interp/objects/classes/hierarchy.h"

#include "interp/objects/attributes.h"
#include "interp/objects/containers/set.h"
#include "interp/objects/native.h"
#include "interp/objects/text/str_builder.h"

namespace stockade::py {
namespace {

size_t own_slot_count(const Type& type) {
  return type.slot_names != nullptr ? type.slot_names->size() : 0;
}

// The nearest class, `type` included, that adds fields.
Type& solid_base(Type& type) {
  Type* at = &type;
  while (at != at->layout && at->base != nullptr && own_slot_count(*at) == 0) at = at->base;
  return *at;
}

// Follows `base`, which a program's mro() cannot influence.
bool extends(const Type& type, const Type& ancestor) {
  const Type* at = &type;
  while (at != nullptr && at != &ancestor) at = at->base;
  return at != nullptr;
}

bool stores_alike(const Type& left, const Type& right) {
  constexpr uint32_t kStorage = kShapedAttributes | kWeakReferable | kVariableSize;
  return left.layout == right.layout && left.instance_size == right.instance_size &&
         left.dict_offset == right.dict_offset &&
         (left.type_flags & kStorage) == (right.type_flags & kStorage);
}

Type& first_with_same_storage(Type& type) {
  Type* at = &type;
  while (at->has(kHeapType) && stores_alike(*at, *at->base)) at = at->base;
  return *at;
}

bool have_same_slots(Type& left, Type& right) {
  if (own_slot_count(left) != own_slot_count(right)) return false;
  for (size_t i = 0; i < own_slot_count(left); ++i) {
    if (!as<Str>(left.slot_names->at(i))->equals(*as<Str>(right.slot_names->at(i)))) return false;
  }
  return true;
}

bool includes(Vm& vm, Values items, Value wanted) {
  vm.poll();
  for (Value item : items) {
    if (item == wanted) return true;
  }
  return false;
}

Raised raise_inconsistent(Vm& vm, Span<Values> pending) {
  auto* heads = make<List>(vm);
  StrBuilder names(vm);
  for (Values order : pending) {
    if (order.empty() || includes(vm, heads->items.view(), order[0])) continue;
    names.add(heads->size() == 0 ? " " : ", ");
    names.add(as<Type>(order[0])->name);
    heads->append(vm, order[0]);
  }
  return raise(vm, exc::TypeError,
               "Cannot create a consistent method resolution\norder (MRO) for bases{}",
               names.finish());
}

// The first head that is in no tail; empty if there is none.
Value next_in_order(Vm& vm, Span<Values> pending) {
  for (Values order : pending) {
    bool usable = !order.empty();
    for (Values other : pending)
      usable = usable && (other.empty() || !includes(vm, other.from(1), order[0]));
    if (usable) return order[0];
  }
  return {};
}

Status check_custom_mro(Vm& vm, Type& type, Tuple& mro) {
  if (mro.size() == 0) return raise(vm, exc::TypeError, "type MRO must not be empty");
  for (Value entry : mro.items()) {
    vm.poll();
    if (!is<Type>(entry))
      return raise(vm, exc::TypeError, "mro() returned a non-class ('{}')", type_of(entry));
    if (!extends(type, solid_base(*as<Type>(entry)))) {
      return raise(vm, exc::TypeError, "mro() returned base with unsuitable layout ('{}')",
                   as<Type>(entry));
    }
  }
  return {};
}

// Whether `type` is one of `bases`, or among what they derive from.
Result<bool> is_above(Vm& vm, Type& type, Tuple& bases) {
  auto* seen = make<Set>(vm);
  List* waiting = List::of(vm, bases.items());
  while (waiting->size() != 0) {
    vm.poll();
    Type& next = *as<Type>(waiting->items.pop());
    if (next.is_subtype_of(type)) return true;
    if (TRY(seen->contains(vm, identity(vm, next)))) continue;
    TRY(seen->add(vm, identity(vm, next)));
    waiting->items.append(vm, next.bases->items());
  }
  return false;
}

// Changes to a class's bases and to the MROs below it, which are undone unless they are kept.
class BasesChange {
 public:
  BasesChange(Type& type, Tuple& bases, Type& base)
      : type_(type), bases_(&bases), old_bases_(type.bases), old_base_(type.base) {
    type.bases = &bases;
    type.base = &base;
  }
  BasesChange(const BasesChange&) = delete;
  ~BasesChange() {
    if (kept_) return;
    while (!updates_.empty()) {
      Update update = updates_.pop();
      if (update.type->mro == update.after) update.type->mro = update.before;
    }
    if (type_.bases != bases_) return;
    type_.bases = old_bases_;
    type_.base = old_base_;
  }

  Status update_below(Vm& vm, Type& type) {
    ENTER_RECURSION(vm, " while updating an MRO");
    size_t at = updates_.size();
    updates_.push(vm, {&type, type.mro, nullptr});
    TRY(update_mro(vm, type));
    updates_[at].after = type.mro;
    for (Value subclass : subclasses_of(vm, type)->items)
      TRY(update_below(vm, *as<Type>(subclass)));
    return {};
  }

  void keep(Vm& vm) {
    kept_ = true;
    if (type_.bases != bases_) return;  // an mro() assigned them again
    for (Value base : old_bases_->items()) remove_subclass(*as<Type>(base), type_);
    for (Value base : bases_->items()) add_subclass(vm, *as<Type>(base), type_);
  }

 private:
  struct Update {
    Type* type;
    Tuple* before;
    Tuple* after;
  };

  Type& type_;
  Tuple* bases_;
  Tuple* old_bases_;
  Type* old_base_;
  Vector<Update> updates_;
  bool kept_ = false;
};

Status replace_bases(Vm& vm, Type& type, Tuple& bases, Type& base) {
  BasesChange change(type, bases, base);
  TRY(change.update_below(vm, type));
  change.keep(vm);
  return {};
}

}  // namespace

Result<Type*> choose_metaclass(Vm& vm, Type& declared, Tuple& bases) {
  Type* winner = &declared;
  for (Value base : bases.items()) {
    vm.poll();
    Type& candidate = type_of(base);
    if (winner->is_subtype_of(candidate)) continue;
    if (!candidate.is_subtype_of(*winner)) {
      return raise(vm, exc::TypeError,
                   "metaclass conflict: the metaclass of a derived class must be a (non-strict) "
                   "subclass of the metaclasses of all its bases");
    }
    winner = &candidate;
  }
  return winner;
}

Result<Type*> choose_layout_base(Vm& vm, Tuple& bases) {
  Type* best = nullptr;
  for (Value value : bases.items()) {
    vm.poll();
    auto* base = try_as<Type>(value);
    if (base == nullptr) return raise(vm, exc::TypeError, "bases must be types");
    if (!base->has(kSubclassable))
      return raise(vm, exc::TypeError, "type '{}' is not an acceptable base type", base);
    if (best != nullptr && extends(*best, solid_base(*base))) continue;
    if (best != nullptr && !extends(*base, solid_base(*best)))
      return raise(vm, exc::TypeError, "multiple bases have instance lay-out conflict");
    best = base;
  }
  return best;
}

Result<List*> linearize(Vm& vm, Type& type) {
  Values bases = type.bases->items();
  Span<Values> pending = allocate_array<Values>(vm, bases.size() + 1);
  for (size_t i = 0; i < bases.size(); ++i) {
    Type& base = *as<Type>(bases[i]);
    if (base.mro == nullptr)
      return raise(vm, exc::TypeError, "Cannot extend an incomplete type '{}'", base);
    if (includes(vm, bases.from(i + 1), base))
      return raise(vm, exc::TypeError, "duplicate base class {}", base.name);
    pending[i] = base.mro->items();
  }
  List* order = List::of(vm, {type});
  if (bases.size() == 1) {
    order->items.append(vm, pending[0]);
    return order;
  }
  pending.back() = bases;
  while (Value chosen = next_in_order(vm, pending)) {
    order->append(vm, chosen);
    for (Values& rest : pending) {
      if (!rest.empty() && rest[0] == chosen) rest = rest.from(1);
    }
  }
  for (Values rest : pending) {
    if (!rest.empty()) return raise_inconsistent(vm, pending);
  }
  return order;
}

Status update_mro(Vm& vm, Type& type) {
  Tuple* before = type.mro;
  Tuple* mro = nullptr;
  if (is_exact<Type>(type)) {
    mro = Tuple::of(vm, TRY(linearize(vm, type))->items.view());
  } else {
    Value order = TRY(call_special(vm, "mro"_s, {type}));
    if (!order) return raise(vm, exc::AttributeError, "mro");
    mro = Tuple::of(vm, TRY(to_tuple(vm, order))->items());
    TRY(check_custom_mro(vm, type, *mro));
  }
  if (type.mro == before) type.mro = mro;  // else mro() assigned __bases__, which has set it
  return {};
}

Status assign_bases(Vm& vm, Type& type, Tuple& bases) {
  if (bases.size() == 0)
    return raise(vm, exc::TypeError, "can only assign non-empty tuple to {}.__bases__, not ()",
                 type);
  for (Value base : bases.items()) {
    if (!is<Type>(base)) {
      return raise(vm, exc::TypeError, "{}.__bases__ must be tuple of classes, not '{}'", type,
                   type_of(base));
    }
  }
  if (TRY(is_above(vm, type, bases)))
    return raise(vm, exc::TypeError, "a __bases__ item causes an inheritance cycle");
  Type& base = *TRY(choose_layout_base(vm, bases));
  TRY(check_same_layout(vm, *type.base, base, "__bases__"));
  Status outcome = replace_bases(vm, type, bases, base);
  if (type.mro != nullptr) type.changed(vm);
  return outcome;
}

Status check_same_layout(Vm& vm, Type& from, Type& to, const char* attribute) {
  Type& old_root = first_with_same_storage(from);
  Type& new_root = first_with_same_storage(to);
  if (&old_root == &new_root) return {};
  if (old_root.has(kHeapType) && new_root.has(kHeapType) && old_root.base == new_root.base &&
      stores_alike(old_root, new_root) && have_same_slots(old_root, new_root))
    return {};
  bool only_one_is_object = (&old_root == &object_type) != (&new_root == &object_type);
  return raise(vm, exc::TypeError, "{} assignment: '{}' {} differs from '{}'", attribute, to,
               only_one_is_object ? "deallocator" : "object layout", from);
}

}  // namespace stockade::py
