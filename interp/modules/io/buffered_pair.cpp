// BufferedRWPair: a reader and a writer as one stream.
#include "interp/modules/io/buffered.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

struct Pair : Stream {
  static Type klass;

  Value reader;
  Value writer;
};

Status pair_init(Vm& vm, Pair& self, Value reader, Value writer, Optional<Value> given_size) {
  Value size = given_size.value_or(Value::small(kDefaultBufferSize));
  self.reader = TRY(call(vm, Buffered::reader_klass, {reader, size}));
  self.writer = TRY(call(vm, Buffered::writer_klass, {writer, size}));
  return {};
}

template <Value Pair::* kSide, NameText kName>
Result<Value> forward(Vm& vm, Pair& self, Values args) {
  ENTER_RECURSION(vm, " in a stream");
  if (!self.writer) return raise(vm, exc::ValueError, "I/O operation on uninitialized object");
  return call_method(vm, self.*kSide, &static_name<kName>.str, args);
}
template <Value Pair::* kSide, NameText kName>
constexpr Member forwarded() {
  return method<forward<kSide, kName>>(kName.characters);
}

Result<Value> pair_close(Vm& vm, Pair& self) {
  Exception* failure =
      forward<&Pair::writer, "close">(vm, self, {}).failed() ? take_raised(vm) : nullptr;
  TRY(forward<&Pair::reader, "close">(vm, self, {}));
  if (failure != nullptr) return raise(vm, failure);
  return kNone;
}

Result<Value> pair_isatty(Vm& vm, Pair& self) {
  Value answer = TRY(forward<&Pair::writer, "isatty">(vm, self, {}));
  return answer != kFalse ? answer : forward<&Pair::reader, "isatty">(vm, self, {});
}

Result<bool> pair_closed(Vm& vm, Pair& self) {
  if (!self.writer)
    return raise(vm, exc::RuntimeError, "the BufferedRWPair object is being garbage-collected");
  return stream_is_closed(vm, self.writer);
}

constexpr Member kMembers[] = {
    constructor<blank_stream<Pair>>(),       method<pair_init>("__init__"),
    forwarded<&Pair::reader, "read">(),      forwarded<&Pair::reader, "read1">(),
    forwarded<&Pair::reader, "peek">(),      forwarded<&Pair::reader, "readinto">(),
    forwarded<&Pair::reader, "readinto1">(), forwarded<&Pair::reader, "readable">(),
    forwarded<&Pair::writer, "write">(),     forwarded<&Pair::writer, "flush">(),
    forwarded<&Pair::writer, "writable">(),  method<pair_close>("close"),
    method<pair_isatty>("isatty"),           property<pair_closed>("closed"),
};

Type Pair::klass{{
    .name = "_io.BufferedRWPair",
    .layout = layout_of<Pair>(),
    .base = &Stream::buffered_klass,
    .flags = kSubclassable,
    .members = kMembers,
    .doc = "A buffered reader and a buffered writer as one stream.",
}};

Status initialize(Vm& vm, Module& module) {
  module.add(vm, Pair::klass);
  return {};
}

const NativeModule kPart{"_io", {}, initialize};

}  // namespace
}  // namespace stockade::py
