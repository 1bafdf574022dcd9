// The pickle format, and what the pickler and the unpickler share.
#pragma once

#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/support.h"

namespace stockade::py::pickle {

extern Type pickling_error, unpickling_error;

inline constexpr int kDefaultProtocol = 4;
inline constexpr int kHighestProtocol = 5;

// clang-format off
enum class Op : uint8_t {
  Mark = '(', Stop = '.', Pop = '0', PopMark = '1', Dup = '2', Float = 'F', Int = 'I', BinInt = 'J',
  BinInt1 = 'K', Long = 'L', BinInt2 = 'M', None = 'N', PersId = 'P', BinPersId = 'Q', Reduce = 'R',
  String = 'S', BinString = 'T', ShortBinString = 'U', Unicode = 'V', BinUnicode = 'X',
  Append = 'a', Build = 'b', Global = 'c', Dict = 'd', EmptyDict = '}', Appends = 'e', Get = 'g',
  BinGet = 'h', Inst = 'i', LongBinGet = 'j', List = 'l', EmptyList = ']', Obj = 'o', Put = 'p',
  BinPut = 'q', LongBinPut = 'r', SetItem = 's', Tuple = 't', EmptyTuple = ')', SetItems = 'u',
  BinFloat = 'G', BinBytes = 'B', ShortBinBytes = 'C',
  Proto = 0x80, NewObj, Ext1, Ext2, Ext4, Tuple1, Tuple2, Tuple3, NewTrue, NewFalse, Long1, Long4,
  ShortBinUnicode, BinUnicode8, BinBytes8, EmptySet, AddItems, FrozenSet, NewObjEx, StackGlobal,
  Memoize, Frame, ByteArray8, NextBuffer, ReadOnlyBuffer,
};
// clang-format on

// One of the dicts in `copyreg` or `_compat_pickle`.
Result<Dict*> library_table(Vm& vm, Str* module, Str* name);

struct GlobalName {
  Str* module;
  Str* name;
};
enum class Era : uint8_t { Python2, Python3 };
// What the same thing is called in `era`.
Result<GlobalName> rename_for(Vm& vm, Era era, GlobalName global);

struct Located {
  Value object;  // empty if there is no such thing
  Value parent;
  Str* last_name;
};
// Follows a dotted name from `root`. Raises AttributeError if it passes through a function's
// locals.
Result<Located> locate(Vm& vm, Value root, Str* path);

// The `memo` attribute of a Pickler or an Unpickler.
template <class Owner>
struct MemoProxy : Object {
  static Type klass;

  Owner* holder;

  static MemoProxy* of(Vm& vm, Owner& owner) {
    auto* proxy = make<MemoProxy>(vm);
    proxy->holder = &owner;
    return proxy;
  }
  static void clear(Vm&, MemoProxy& self) { self.holder->memo = {}; }
  static Result<Dict*> copy(Vm& vm, MemoProxy& self) { return self.holder->memo.to_dict(vm); }
  static Result<Tuple*> reduce(Vm& vm, MemoProxy& self) {
    return reduction(vm, Dict::klass, {TRY(copy(vm, self))});
  }

  static Status assign(Vm& vm, Owner& owner, Optional<Value> source) {
    if (!source.given) return raise(vm, exc::TypeError, "attribute deletion is not supported");
    auto* proxy = try_as<MemoProxy>(source.value);
    Dict* entries = proxy != nullptr ? TRY(copy(vm, *proxy)) : try_as<Dict>(source.value);
    if (entries == nullptr) {
      return raise(vm, exc::TypeError, "'memo' attribute must be a {} object or dict, not {}",
                   klass.name, type_of(source.value));
    }
    decltype(owner.memo) memo{};
    for (size_t at = 0; const DictEntry* entry = entries->next(at); vm.poll())
      TRY(memo.adopt(vm, *entry));
    owner.memo = memo;
    return {};
  }
};

template <class Owner>
inline constexpr Member kMemoProxyMembers[] = {
    method<MemoProxy<Owner>::clear>("clear"),
    method<MemoProxy<Owner>::copy>("copy"),
    method<MemoProxy<Owner>::reduce>("__reduce__"),
};

// An attribute, such as persistent_id, that holds a callable or is missing.
template <class Owner, Value Owner::* kHook, NameText kName>
struct HookAttribute {
  static Result<Value> get(Vm& vm, Owner& self) {
    return self.*kHook ? Result<Value>(self.*kHook)
                       : raise(vm, exc::AttributeError, kName.characters);
  }
  static Status set(Vm& vm, Owner& self, Optional<Value> hook) {
    if (!hook.given) return raise(vm, exc::TypeError, "attribute deletion is not supported");
    if (!is_callable(hook.value))
      return raise(vm, exc::TypeError, "{} must be a callable taking one argument",
                   kName.characters);
    self.*kHook = hook.value;
    return {};
  }
  static constexpr Member member() { return property<get, set>(kName.characters); }
};

}  // namespace stockade::py::pickle
