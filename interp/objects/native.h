// Native functions: a C++ signature is the function's argument check.
//
//   Result<Value> list_insert(Vm& vm, List& self, int64_t index, Value item);
//   constexpr Member kMembers[] = {method<list_insert>("insert"), ...};
//
// Parameters after Vm& (see Convert): Value; T& for an object with T's layout; int64_t and int
// (__index__); double; bool (truth); Buffer; Optional<any of those>; and last, `Args` for all the
// rest, keywords included, or `Values` for the rest by position. All conversions finish before the
// body runs. A method's first parameter must have a type that checks the receiver.
//
// Results: void, Status, Value, T* (null for None), bool, integers, double, or a Result of one.
//
// The second argument of method() and the like names the parameters after self or cls, as Python
// would: "x, /, base, *, strict". Without it they are all positional only.
#pragma once

#include <utility>

#include "interp/objects/binary/bytes.h"
#include "interp/objects/call.h"
#include "interp/objects/errors.h"
#include "interp/objects/numbers/float.h"
#include "interp/objects/protocols.h"

namespace stockade::py {

using NativeFunction = Result<Value> (*)(Vm&, const Args&);

struct Member {
  enum class Role : uint8_t { Function, Method, ClassMethod, Constructor, Property };

  const char* name;
  Role role;
  uint8_t most_positional;  // self or cls included; kAnyNumber if `parameters` has no '*'
  NativeFunction function;  // a property's getter
  NativeFunction setter = nullptr;
  const char* parameters = nullptr;
  const char* doc = nullptr;

  static constexpr uint8_t kAnyNumber = UINT8_MAX;
  constexpr Member documented(const char* text) const {
    Member copy = *this;
    copy.doc = text;
    return copy;
  }
};

// A Member as a Python object. Its type is one of those below.
struct Native : Object {
  static constexpr Kind kKind = Kind::Native;
  // kBinds: a call with self first is the same as binding it and calling that.
  enum Flags : uint8_t { kBinds = 1 };
  static Type klass;  // builtin_function_or_method
  static Type method_klass, class_method_klass, property_klass, wrapper_klass, bound_wrapper_klass;

  NativeFunction function;
  const Member* member;
  Type* declarer;  // null for a module's function
  Str* name;
  Value self;    // if not empty, it is passed before the arguments
  Value module;  // the module's name, or empty

  static Native* of(Vm& vm, const Member& member, Type* declarer = nullptr);
  // A copy with `self` bound. On a method<> of no type, this makes a native closure.
  Native* bound_to(Vm& vm, Value self) const;
};

// A parameter that may be left out.
template <class T>
struct Optional {
  T value{};
  bool given = false;
  T value_or(T fallback) const { return given ? value : fallback; }
};
// The same, where None also means left out.
template <class T>
struct OrNone : Optional<T> {};

// Which argument is being converted, for error messages.
struct ArgumentSite {
  const Args& args;
  size_t position;
};
// "f() argument 1 must be str, not int", or the descriptor error for a wrong receiver.
[[gnu::cold]] Raised raise_wrong_type(Vm& vm, ArgumentSite site, const char* expected, Value got);

// Specialise this for further parameter types. Stored is what from() gives and pass() takes.
template <class T>
struct Convert;
template <class T>
struct ConvertByValue {
  using Stored = T;
  static T pass(T value) { return value; }
};
template <>
struct Convert<Value> : ConvertByValue<Value> {
  static Result<Value> from(Vm&, Value value, ArgumentSite) { return value; }
};
template <>
struct Convert<bool> : ConvertByValue<bool> {
  static Result<bool> from(Vm& vm, Value value, ArgumentSite) { return is_true(vm, value); }
};
template <>
struct Convert<double> : ConvertByValue<double> {
  static Result<double> from(Vm& vm, Value value, ArgumentSite) { return to_double(vm, value); }
};
Result<int64_t> to_int64_argument(Vm& vm, Value value);
template <>
struct Convert<int64_t> : ConvertByValue<int64_t> {
  static Result<int64_t> from(Vm& vm, Value value, ArgumentSite) {
    return value.is_small() ? value.as_small() : to_int64_argument(vm, value);
  }
};
template <>
struct Convert<int> : ConvertByValue<int> {
  static Result<int> from(Vm& vm, Value value, ArgumentSite);
};
template <>
struct Convert<Buffer> : ConvertByValue<Buffer> {
  static Result<Buffer> from(Vm& vm, Value value, ArgumentSite) { return get_buffer(vm, value); }
};
template <class T>
struct Convert<T*> : ConvertByValue<T*> {
  static Result<T*> from(Vm& vm, Value value, ArgumentSite site) {
    if (is<T>(value)) [[likely]]
      return static_cast<T*>(value.as_object());
    if constexpr (requires { T::klass; }) {
      return raise_wrong_type(vm, site, T::klass.native_name, value);
    } else {
      return raise_wrong_type(vm, site, "another type", value);
    }
  }
};
template <class T>
struct Convert<T&> : Convert<T*> {
  static T& pass(T* object) { return *object; }
};
// For an object, use Optional<T*>.
template <class T>
struct Convert<Optional<T>> : ConvertByValue<Optional<T>> {
  static constexpr bool kOptional = true;
  static Result<Optional<T>> from(Vm& vm, Value value, ArgumentSite site) {
    if (!value) return Optional<T>{};
    return Optional<T>{TRY(Convert<T>::from(vm, value, site)), true};
  }
};
template <class T>
struct Convert<OrNone<T>> : ConvertByValue<OrNone<T>> {
  static constexpr bool kOptional = true;
  static Result<OrNone<T>> from(Vm& vm, Value value, ArgumentSite site) {
    if (!value || value.is_none()) return OrNone<T>{};
    return OrNone<T>{{TRY(Convert<T>::from(vm, value, site)), true}};
  }
};
template <>
struct Convert<Args> : ConvertByValue<Args> {
  static Result<Args> from(Vm&, Value, ArgumentSite site) { return site.args.after(site.position); }
};
template <>
struct Convert<Values> : ConvertByValue<Values> {
  static Result<Values> from(Vm&, Value, ArgumentSite site) {
    return site.args.positional().from(site.position);
  }
};

// The Python value of what a native function returned.
template <class T>
Result<Value> to_result(Vm& vm, T value) {
  if constexpr (std::is_same_v<T, Value> || std::is_same_v<T, Result<Value>>) {
    return value;
  } else if constexpr (std::is_same_v<T, Status>) {
    TRY(value);
    return kNone;
  } else if constexpr (requires { value.failed(); }) {
    return to_result(vm, TRY(value));
  } else if constexpr (std::is_same_v<T, bool>) {
    return Value::boolean(value);
  } else if constexpr (std::is_same_v<T, uint64_t>) {
    return value <= INT64_MAX ? make_int(vm, static_cast<int64_t>(value))
                              : make_wide_int(vm, value);
  } else if constexpr (std::is_integral_v<T>) {
    return make_int(vm, value);
  } else if constexpr (std::is_floating_point_v<T>) {
    return make_float(vm, value);
  } else {
    return Value(value).value_or(kNone);
  }
}

// Sorts positional and keyword arguments into `slots` by Member::parameters, leaving the absent
// ones empty. Bit n of `required` is set if slot n must be given. For hand-written variadic
// functions too.
Status bind_native_arguments(Vm& vm, const Args& args, Span<Value> slots, uint32_t required);
[[gnu::cold]] Raised raise_wrong_count(Vm& vm, const Args& args, size_t least, size_t most);
[[gnu::cold]] Raised raise_no_keywords(Vm& vm, const Args& args);
// Whether the `cls` of a __new__ is a class whose instances this constructor may make.
Status check_constructible(Vm& vm, const Args& args);

namespace binding {

template <size_t I, class P>
struct Slot {
  typename Convert<P>::Stored value{};

  [[gnu::always_inline]] bool fill(Vm& vm, const Args& args, const Value* values, size_t count) {
    constexpr bool kAlwaysThere = !requires { Convert<P>::kOptional; } &&
                                  !std::is_same_v<P, Args> && !std::is_same_v<P, Values>;
    auto result = Convert<P>::from(vm, kAlwaysThere || I < count ? values[I] : Value(), {args, I});
    value = result.take();
    return !result.failed();
  }
};

template <class Indices, class... P>
struct Arguments;

template <size_t... I, class... P>
struct Arguments<std::index_sequence<I...>, P...> : Slot<I, P>... {
  static constexpr size_t kCount = sizeof...(P);
  static constexpr bool kTakesKeywords = (std::is_same_v<P, Args> || ...);
  static constexpr bool kVariadic = kTakesKeywords || (std::is_same_v<P, Values> || ...);
  static constexpr uint32_t kRequired =
      (0U | ... | (requires { Convert<P>::kOptional; } ? 0U : 1U << I));
  static constexpr size_t kLeast =
      kVariadic ? kCount - 1 : (kRequired == 0 ? 0 : 32 - __builtin_clz(kRequired | 1));

  template <auto kFunction>
  [[gnu::always_inline]] static Result<Value> invoke(Vm& vm, const Args& args) {
    [[maybe_unused]] const Value* values = args.values;
    size_t count = args.count;
    Value sorted[kCount + 1];
    if constexpr (kVariadic) {
      if (count + 1 < kCount) [[unlikely]]
        return raise_wrong_count(vm, args, kLeast, SIZE_MAX);
      if (!kTakesKeywords && args.keywords != nullptr) return raise_no_keywords(vm, args);
    } else if (args.keywords != nullptr || count - kLeast > kCount - kLeast ||
               (kLeast != kCount && count > args.callee->member->most_positional)) [[unlikely]] {
      TRY(bind_native_arguments(vm, args, {sorted, kCount}, kRequired));
      values = sorted;
      count = kCount;
    }
    [[maybe_unused]] Arguments slots;
    if (!(slots.Slot<I, P>::fill(vm, args, values, count) && ...)) [[unlikely]]
      return Raised{};
    using Returned = decltype(kFunction(vm, Convert<P>::pass(slots.Slot<I, P>::value)...));
    if constexpr (std::is_void_v<Returned>) {
      kFunction(vm, Convert<P>::pass(slots.Slot<I, P>::value)...);
      return kNone;
    } else {
      return to_result(vm, kFunction(vm, Convert<P>::pass(slots.Slot<I, P>::value)...));
    }
  }
};

template <class R, class... P>
Arguments<std::index_sequence_for<P...>, P...> arguments_of(R (*)(Vm&, P...));

template <auto kFunction>
Result<Value> entry(Vm& vm, const Args& args) {
  return decltype(arguments_of(kFunction))::template invoke<kFunction>(vm, args);
}

template <auto kFunction>
Result<Value> constructor_entry(Vm& vm, const Args& args) {
  if (args.count == 0 || args.values[0] != args.callee->declarer)
    TRY(check_constructible(vm, args));
  return decltype(arguments_of(kFunction))::template invoke<kFunction>(vm, args);
}

constexpr Member describe(const char* name, Member::Role role, NativeFunction function,
                          const char* parameters) {
  uint8_t positional = role == Member::Role::Function ? 0 : 1;
  const char* at = parameters != nullptr ? parameters : "";
  for (; *at != '\0' && *at != '*'; ++at) {
    if (*at == ',' && at[-1] != '/') ++positional;
  }
  return {name, role, *at == '*' ? positional : Member::kAnyNumber, function, nullptr, parameters};
}

template <class T, class Field>
T* owner_of(Field T::*);
template <auto kField>
using Owner = std::remove_pointer_t<decltype(owner_of(kField))>;

template <auto kField>
auto read_field(Vm&, Owner<kField>& self) {
  if constexpr (std::is_same_v<decltype(auto(self.*kField)), Value>) {
    return (self.*kField).value_or(kNone);
  } else {
    return self.*kField;
  }
}
template <auto kField>
void write_field(Vm&, Owner<kField>& self, Optional<Value> value) {
  self.*kField = value.value;
}

}  // namespace binding

// A module's function, or a type's static method.
template <auto kFunction>
constexpr Member function(const char* name, const char* parameters = nullptr) {
  return binding::describe(name, Member::Role::Function, binding::entry<kFunction>, parameters);
}
// Special methods are declared like any other: method<list_length>("__len__").
template <auto kFunction>
constexpr Member method(const char* name, const char* parameters = nullptr) {
  return binding::describe(name, Member::Role::Method, binding::entry<kFunction>, parameters);
}
// Its first parameter is `Type& cls`, a subclass of the declaring type.
template <auto kFunction>
constexpr Member class_method(const char* name, const char* parameters = nullptr) {
  return binding::describe(name, Member::Role::ClassMethod, binding::entry<kFunction>, parameters);
}
// __new__. Its first parameter is `Type& cls`, for make<T>(vm, cls). A native type with a struct of
// its own and no constructor cannot be instantiated by programs.
template <auto kFunction>
constexpr Member constructor(const char* parameters = nullptr) {
  return binding::describe("__new__", Member::Role::Constructor,
                           binding::constructor_entry<kFunction>, parameters);
}
// A getter takes self. A setter takes self and an Optional<Value>, which `del` leaves out.
template <auto kGetter>
constexpr Member property(const char* name) {
  return binding::describe(name, Member::Role::Property, binding::entry<kGetter>, nullptr);
}
template <auto kGetter, auto kSetter>
constexpr Member property(const char* name) {
  Member member = property<kGetter>(name);
  member.setter = binding::entry<kSetter>;
  return member;
}
// field<&Slice::start>("start"). An empty Value or null pointer reads as None.
template <auto kField>
constexpr Member field(const char* name) {
  return property<binding::read_field<kField>>(name);
}
// The same for a Value that programs may set to anything.
template <auto kField>
constexpr Member writable_field(const char* name) {
  return property<binding::read_field<kField>, binding::write_field<kField>>(name);
}

// The six comparison methods, from `template <CompareOp> f(Vm&, T& self, Value other)`.
#define STOCKADE_COMPARISONS(f)                                               \
  method<f<CompareOp::Lt>>("__lt__"), method<f<CompareOp::Le>>("__le__"),     \
      method<f<CompareOp::Eq>>("__eq__"), method<f<CompareOp::Ne>>("__ne__"), \
      method<f<CompareOp::Gt>>("__gt__"), method<f<CompareOp::Ge>>("__ge__")

// TypeSpec::next from `Result<Value> f(Vm&, T& self)`.
template <class T, Result<Value> (*kFunction)(Vm&, T&)>
Result<Value> next_of(Vm& vm, Object& self) {
  return kFunction(vm, static_cast<T&>(self));
}

}  // namespace stockade::py
