// Type: a class, native or made by a program, and the checked casts that rest on it.
//
// A native type is a global that registers itself. It is completed once per process, and is then
// immutable and shared by all jails, so it never points into one.
#pragma once

#include "interp/objects/object.h"
#include "interp/objects/special.h"
#include "interp/objects/vector.h"

namespace stockade::py {

struct Member;
struct Buffer;

// Gives the next item, or the empty Value at the end. `self` has the layout of the declaring type.
using NextFunction = Result<Value> (*)(Vm&, Object& self);
using BufferFunction = Result<Buffer> (*)(Vm&, Object& self);

enum TypeFlags : uint32_t {
  kSubclassable = 1U << 0,
  kVariableSize = 1U << 1,  // items follow the struct
  kSequence = 1U << 2,      // for `match`
  kMapping = 1U << 3,       // for `match`
  kMatchesSelf = 1U << 4,   // `case int(x)` binds the subject
  kWeakReferable = 1U << 5,
  kUnhashable = 1U << 6,  // in a TypeSpec: __hash__ is None
  kGeneric = 1U << 7,     // in a TypeSpec: __class_getitem__ makes a GenericAlias
  kHeapType = 1U << 8,    // made by a program
  kAbstract = 1U << 9,
  kShapedAttributes = 1U << 10,  // an Instance that has a __dict__
  // Kept up to date by Type::changed().
  kOwnGetAttribute = 1U << 11,  // __getattribute__ is not object's
  kMixedOwners = 1U << 13,      // not all its instances are its owner's, so no step may cache it
  kOwnSetAttr = 1U << 12,       // __setattr__ or __delattr__ is not object's
};
inline constexpr uint32_t kInheritedFlags =
    kVariableSize | kSequence | kMapping | kMatchesSelf | kWeakReferable;

struct LayoutSpec {
  uint32_t size = 0;  // 0 to share the base's layout
  Kind kind = Kind::Other;
  int32_t dict_offset = 0;
};

// Describes the struct T. A field `Dict* dict` holds its instances' __dict__, made on first use.
template <class T>
constexpr LayoutSpec layout_of() {
  static_assert(std::is_trivially_destructible_v<T>);
  LayoutSpec layout{.size = sizeof(T)};
  if constexpr (requires { T::kKind; }) layout.kind = T::kKind;
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Winvalid-offsetof"
  if constexpr (requires { T::dict; }) layout.dict_offset = __builtin_offsetof(T, dict);
#pragma clang diagnostic pop
  return layout;
}

struct TypeSpec {
  const char* name;  // "list", or with its module: "collections.deque"
  LayoutSpec layout;
  Type* base = nullptr;  // `object` if null
  uint32_t flags = 0;
  Span<const Member> members;
  Span<const Member> more_members;  // for a list that several types share, or from another file
  NextFunction next = nullptr;      // gives the type __iter__ and __next__
  BufferFunction buffer = nullptr;
  const char* doc = nullptr;
  // Adds constants to type.dict, once, on the shared heap.
  void (*complete)(Vm&, Type& type) = nullptr;
};

struct Type : Object {
  static constexpr Kind kKind = Kind::Type;
  static constexpr int32_t kDictInLastWord = -1;  // of the cell, after a variable-size layout
  static Type klass;

  explicit Type(const TypeSpec& spec);
  Type(const Type&) = delete;

  Shape root;  // of a new instance
  uint32_t type_flags;
  Kind instance_kind;
  uint8_t inline_capacity;  // how many attributes a new Instance has room for
  uint16_t shape_count;
  uint32_t instance_size;
  int32_t dict_offset;  // of an instance's Dict*; 0 if none, and with kShapedAttributes
  Type* layout;         // the nearest native type that has a struct of its own
  Type* base;           // the base that gives the layout; null for `object`
  Tuple* bases;
  Tuple* mro;  // of Types; null while the class is being made
  // Keys are strs. Change it only through set() and remove(), and never let a program reach it:
  // caches point into it.
  Dict* attributes;
  Str* name;
  Str* qualified_name;
  const char* native_name;  // TypeSpec::name, or null
  NextFunction next;        // null unless __next__ is native
  BufferFunction buffer;
  Tuple* slot_names;             // this class's own __slots__, mangled and sorted, or null
  Shape dict_shape;              // of an Instance whose attributes have moved to a Dict
  WeakVector<Type*> subclasses;  // heap types only; see subclasses_of()
  Type* next_affected;           // links the classes that one change reaches, while it is applied
  Value specials[kSpecialCount];

  bool has(uint32_t flag) const { return (type_flags & flag) != 0; }
  // As found in the MRO, unbound; empty if there is none.
  Value special(Special which) const { return specials[static_cast<size_t>(which)]; }
  bool is_subtype_of(const Type& other) const { return this == &other || inherits_from(other); }
  bool inherits_from(const Type& other) const;
  bool has_layout(const Type& native) const;

  // Searches the MRO; empty if absent. Runs no Python code.
  Value lookup(Vm& vm, Str* name);
  void set(Vm& vm, Str* name, Value value);
  bool remove(Vm& vm, Str* name);
  // Call after changing `mro` or `bases`. Refreshes specials and caches here and in subclasses.
  void changed(Vm& vm);
};

// A class with no bases, MRO or names yet, which inherits its layout from `base`.
Type* make_heap_type(Vm& vm, Type& metatype, Type& base);
void add_subclass(Vm& vm, Type& base, Type& subclass);
void remove_subclass(Type& base, Type& subclass);
List* subclasses_of(Vm& vm, Type& type);

extern Type object_type, int_type, bool_type, float_type;
extern Type none_type, not_implemented_type, ellipsis_type;

// What an object seems to be to a jail that may not touch it. Each of its methods asks for access.
extern Type outside_type;

// Whether the running jail may look into an object. Casts and type_of() hide any other, so native
// code that uses them needs no checks of its own; ownership.h has the rest.
enum class Look : uint8_t { AtType, Inside };
[[gnu::cold, gnu::pure]] bool is_foreign_visible(const Object& object, Look look);
inline bool is_visible(const Object& object, Look look = Look::Inside) {
  if (object.owner == viewpoint.jail_id) [[likely]]
    return true;
  return object.is_shared() || is_foreign_visible(object, look);
}

Type& type_of_immediate(Value value);
inline Type& real_type_of(Value value) {
  if (value.is_object()) [[likely]]
    return value.as_object()->type();
  return value.is_small() ? int_type : type_of_immediate(value);
}
inline Type& type_of(Value value) {
  if (value.is_object() && !is_visible(*value.as_object(), Look::AtType)) [[unlikely]]
    return outside_type;
  return real_type_of(value);
}

template <class T>
concept HasOwnKind = requires { T::kKind; } && !requires { T::kExtendsKind; };
// Its exact instances are usable by whoever holds them.
template <class T>
concept ScalarLayout = HasOwnKind<T> && T::kKind >= Kind::Int && T::kKind <= Kind::Bytes;

// Whether `value`, which is not empty, has T's layout, whoever owns it. T declares
// `static Type klass` or a kKind. A struct that extends one with a kKind also declares
// `static constexpr bool kExtendsKind`.
template <class T>
bool has_layout(Value value) {
  if (!value.is_object()) return false;
  if constexpr (HasOwnKind<T>) {
    return value.as_object()->kind == T::kKind;
  } else {
    const Type& type = value.as_object()->type();
    return type.layout == &T::klass || type.has_layout(T::klass);
  }
}
// Whether it is a T that the running jail may look into.
template <class T>
bool is(Value value) {
  if (!has_layout<T>(value)) return false;
  if constexpr (ScalarLayout<T>) {
    if (value.as_object()->shape == &T::klass.root) [[likely]]
      return true;
  }
  return is_visible(*value.as_object());
}
// The same, but not for subclasses.
template <class T>
bool is_exact(Value value) {
  return value.is_object() && value.as_object()->shape == &T::klass.root &&
         (ScalarLayout<T> || is_visible(*value.as_object()));
}
// Null if it is something else.
template <class T>
T* try_as(Value value) {
  return is<T>(value) ? static_cast<T*>(value.as_object()) : nullptr;
}
template <class T>
T* try_exact(Value value) {
  return is_exact<T>(value) ? static_cast<T*>(value.as_object()) : nullptr;
}
// For a value that is known to be a T.
template <class T>
T* as(Value value) {
  CHECK(has_layout<T>(value));
  return static_cast<T*>(value.as_object());
}

// A new, zeroed object of exactly T's native type, with `extra` bytes after the struct.
template <class T>
[[gnu::always_inline]] inline T* make(Vm& vm, size_t extra = 0,
                                      Contents contents = Contents::Pointers) {
  auto* object = static_cast<T*>(vm.heap.allocate(saturating_add(sizeof(T), extra), contents));
  object->shape = &T::klass.root;
  if constexpr (requires { T::kKind; }) object->kind = T::kKind;
  object->owner = vm.jail_id;
  return object;
}
// The same for any type whose layout is or extends T's, such as the `cls` of a constructor.
Object* make_object(Vm& vm, Type& type, size_t extra);
template <class T>
T* make(Vm& vm, Type& type, size_t extra = 0) {
  CHECK(type.instance_size >= sizeof(T));
  return static_cast<T*>(make_object(vm, type, extra));
}

}  // namespace stockade::py
