#include "interp/objects/containers/dict.h"
#include "interp/objects/exceptions/layouts.h"
#include "interp/objects/function.h"
#include "interp/objects/native.h"
#include "interp/objects/ownership.h"
#include "interp/objects/resolution.h"
#include "interp/objects/shared.h"

namespace stockade::py {
namespace {

// Room for a call's arguments: on the native stack when they are few.
class ArgumentBuffer {
 public:
  ArgumentBuffer(Vm& vm, size_t count)
      : values_(count <= kLocal ? reinterpret_cast<Value*>(local_)
                                : allocate_array<Value>(vm, count).data()) {}
  Value* data() const { return values_; }

 private:
  static constexpr size_t kLocal = 8;
  alignas(Value) std::byte local_[kLocal * sizeof(Value)];
  Value* values_;
};

template <class Call>
Result<Value> with_first(Vm& vm, Value first, const Args& args, Call call) {
  Values rest = args.all();
  ArgumentBuffer buffer(vm, rest.size() + 1);
  Value* values = buffer.data();
  values[0] = first;
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t i = 0; i < rest.size(); ++i) values[i + 1] = rest.data()[i];
  return call(Args{values, args.count + 1, args.keywords});
}

Result<Value> call_native(Vm& vm, const Native& native, const Args& args) {
  if (vm.native_stack_is_low()) [[unlikely]] {
    return raise_recursion_error(vm, " while calling a Python object");
  }
  auto enter = [&](Args full) {
    full.callee = &native;
    return native.function(vm, full);
  };
  return native.self ? with_first(vm, native.self, args, enter) : enter(args);
}

[[gnu::noinline]] Result<Value> call_object(Vm& vm, Value callee, const Args& args) {
  ENTER_RECURSION(vm, " while calling a Python object");
  Value method = type_of(callee).special(Special::Call);
  if (!method) return raise(vm, exc::TypeError, "'{}' object is not callable", type_of(callee));
  return with_first(vm, callee, args,
                    [&](const Args& full) { return call_unbound_with(vm, method, full); });
}

}  // namespace

Dict* Args::keyword_dict(Vm& vm) const {
  auto* dict = make<Dict>(vm);
  for (size_t i = 0; i < keyword_count(); ++i) {
    vm.poll_at(i);
    dict->set_name(vm, as<Str>(keywords->at(i)), keyword_values()[i]);
  }
  return dict;
}

Result<Value> call_with(Vm& vm, Value callee, const Args& args) {
  return vm.jails.empty() ? call_here(vm, callee, args) : call_among_jails(vm, callee, args);
}

Result<Value> call_here(Vm& vm, Value callee, const Args& args) {
  switch (callee.is_object() ? callee.as_object()->kind : Kind::Other) {
    case Kind::Function:
      return call_function(vm, *as<Function>(callee), args);
    case Kind::Native:
      if (callee.as_object()->shape == &Native::property_klass.root) break;
      return call_native(vm, *as<Native>(callee), args);
    case Kind::BoundMethod:
      if (vm.native_stack_is_low()) [[unlikely]]
        return raise_recursion_error(vm, "");
      return call_prepending(vm, as<BoundMethod>(callee)->function, as<BoundMethod>(callee)->self,
                             args);
    case Kind::Type:
      if (real_type_of(callee).special(Special::Call) != shared_runtime.type_call) break;
      return construct(vm, *as<Type>(callee), args);
    default:
      break;
  }
  return call_object(vm, callee, args);
}

Result<Value> call_prepending(Vm& vm, Value callee, Value first, const Args& args) {
  return with_first(vm, first, args, [&](const Args& full) { return call_with(vm, callee, full); });
}

Result<Args> flatten_arguments(Vm& vm, Values positional, Dict* keywords) {
  if (keywords == nullptr || keywords->size() == 0)
    return Args{positional.data(), positional.size()};
  Span<Value> values = allocate_array<Value>(vm, positional.size() + keywords->size());
  copy_bytes(vm, values.data(), positional.data(), positional.size() * sizeof(Value));
  Tuple* names = Tuple::blank(vm, keywords->size());
  size_t count = 0;
  for (size_t at = 0; const DictEntry* entry = keywords->next(at); ++count) {
    vm.poll_at(count);
    if (!is<Str>(entry->key)) return raise(vm, exc::TypeError, "keywords must be strings");
    names->at(count) = entry->key;
    values[positional.size() + count] = entry->value;
  }
  return Args{values.data(), positional.size(), names};
}

Result<Value> call_with_dict(Vm& vm, Value callee, Values positional, Dict* keywords) {
  return call_with(vm, callee, TRY(flatten_arguments(vm, positional, keywords)));
}

Result<Value> call_method(Vm& vm, Value self, Str* name, Values rest) {
  const Resolution& resolution = resolve(vm, shape_of(self), intern(vm, name));
  if (resolution.is_direct && resolution.way == Resolution::Way::Method && !is_foreign(vm, self)) {
    return call_prepending(vm, *resolution.found, self, Args{rest.data(), rest.size()});
  }
  return call(vm, TRY(get_attribute(vm, self, name)), rest);
}

Result<Value> call_unbound_with(Vm& vm, Value method, const Args& args) {
  if (vm.jails.empty() && binds_as_method(method)) [[likely]] {
    if (has_layout<Function>(method)) return call_function(vm, *as<Function>(method), args);
    return call_native(vm, *as<Native>(method), args);
  }
  // The other operands are not passed by the program, so they are only held.
  auto invoke = [&]() -> Result<Value> {
    if (is_foreign(vm, method)) [[unlikely]] {
      if (!is_visible(*method.as_object(), Look::AtType) || binds_as_method(method))
        return call_with(vm, method, args);
    }
    if (binds_as_method(method)) return call_here(vm, method, args);
    ENTER_RECURSION(vm, " while calling a Python object");
    return call_with(vm, TRY(bind(vm, method, args[0], type_of(args[0]))), args.after(1));
  };
  if (is_foreign(vm, args[0])) [[unlikely]]
    return on_foreign(vm, args[0], invoke, args.all(), has_layout<Native>(method));
  return invoke();
}

Result<Value> call_special(Vm& vm, Str* name, Values self_and_rest) {
  Value method = type_of(self_and_rest[0]).lookup(vm, name);
  return method ? call_unbound(vm, method, self_and_rest) : method;
}

Result<Value> construct(Vm& vm, Type& type, const Args& args) {
  if (&type == &Type::klass && args.count == 1 && args.keywords == nullptr) return type_of(args[0]);
  Value create = type.special(Special::New);
  if (!create) return raise(vm, exc::TypeError, "cannot create '{}' instances", type);
  if (vm.native_stack_is_low()) [[unlikely]] {
    return raise_recursion_error(vm, " while calling a Python object");
  }
  if (type.instance_kind == Kind::Exception && args.keywords == nullptr &&
      create == exc::BaseException.special(Special::New) &&
      type.special(Special::Init) == exc::BaseException.special(Special::Init)) {
    return exception_new(vm, type, args);  // all that __init__ would do is done
  }
  if (!is<Native>(create)) create = TRY(bind(vm, create, Value(), type));
  return with_first(vm, type, args, [&](const Args& full) -> Result<Value> {
    Value object = TRY(call_with(vm, create, full));
    const Type& made = type_of(object);
    Value initialize = made.special(Special::Init);
    if (!initialize || is_object_default(initialize, Special::Init) || !made.is_subtype_of(type))
      return object;
    const_cast<Value*>(full.values)[0] = object;  // our own buffer
    Value result = TRY(call_unbound_with(vm, initialize, full));
    if (!result.is_none()) return raise_init_result(vm, result);
    return object;
  });
}

Raised raise_init_result(Vm& vm, Value result) {
  return raise(vm, exc::TypeError, "__init__() should return None, not '{}'", type_of(result));
}

}  // namespace stockade::py
