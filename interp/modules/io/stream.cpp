#include "interp/modules/io/stream.h"

#include <cstring>

#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"

namespace stockade::py {
namespace {

struct UnsupportedOperation {
  Type* type;
};

}  // namespace

Result<Type*> unsupported_operation(Vm& vm) {
  Type*& type = vm.state<UnsupportedOperation>().type;
  if (type != nullptr) return type;
  auto* attributes = make<Dict>(vm);
  attributes->set_name(vm, "__module__"_s, "io"_s);
  Tuple* bases = Tuple::of(vm, {exc::OSError, exc::ValueError});
  type = as<Type>(TRY(call(vm, Type::klass, {"UnsupportedOperation"_s, bases, attributes})));
  return type;
}

Result<ReadLimit> Convert<ReadLimit>::from(Vm& vm, Value value, ArgumentSite) {
  if (!value || value.is_none()) return ReadLimit{};
  if (!has_index(value))
    return raise(vm, exc::TypeError, "argument should be integer or None, not '{}'",
                 type_of(value));
  int64_t most = TRY(to_index(vm, value, &exc::OverflowError));
  return most < 0 ? ReadLimit{} : ReadLimit{static_cast<size_t>(most)};
}

Result<WritableBytes> Convert<WritableBytes>::from(Vm& vm, Value value, ArgumentSite site) {
  Buffer buffer = has_buffer(value) ? TRY(get_buffer(vm, value)) : Buffer{};
  if (buffer.writable) return WritableBytes{buffer.bytes};
  return raise_wrong_type(vm, site, "read-write bytes-like object", value);
}

size_t find_byte(Vm& vm, ByteView bytes, uint8_t wanted) {
  constexpr size_t kStride = 1 << 20;
  for (size_t at = 0; at < bytes.size(); at += kStride) {
    vm.poll();
    if (const void* found =
            std::memchr(bytes.data() + at, wanted, smaller(kStride, bytes.size() - at)))
      return static_cast<size_t>(static_cast<const uint8_t*>(found) - bytes.data());
  }
  return bytes.size();
}

Span<uint8_t> BytesCollector::room(size_t least) {
  if (block_ == nullptr || block_->size() - size_ < least) {
    Bytes* larger = Bytes::blank(vm_, saturating_add(size_, least > size_ / 2 ? least : size_ / 2));
    if (size_ != 0) copy_bytes(vm_, larger->bytes().data(), block_->bytes().data(), size_);
    block_ = larger;
  }
  return block_->bytes().from(size_);
}

void BytesCollector::add(ByteView bytes) {
  if (bytes.empty()) return;
  copy_bytes(vm_, room(bytes.size()).data(), bytes.data(), bytes.size());
  size_ += bytes.size();
}

Bytes* BytesCollector::finish() {
  if (block_ == nullptr) return Bytes::blank(vm_, 0);
  return block_->size() == size_ ? block_ : Bytes::of(vm_, block_->bytes().first(size_));
}

Raised raise_closed(Vm& vm) { return raise(vm, exc::ValueError, "I/O operation on closed file."); }

Result<bool> ask(Vm& vm, Value stream, Str* name) {
  return is_true(vm, TRY(call_method(vm, stream, name)));
}

Result<bool> stream_is_closed(Vm& vm, Value stream) {
  ENTER_RECURSION(vm, " in a stream");
  return is_true(vm, TRY(get_attribute(vm, stream, "closed"_s)));
}

Status require(Vm& vm, Value stream, Str* ability) {
  if (TRY(call_method(vm, stream, ability)) == kTrue) return {};
  return raise(vm, *TRY(unsupported_operation(vm)), "File or stream is not {}.", ability);
}

Status flush_then_close(Vm& vm, Value self, Value inner) {
  Exception* failure = call_method(vm, self, "flush"_s).failed() ? take_raised(vm) : nullptr;
  if (call_method(vm, inner, "close"_s).failed()) {
    if (failure != nullptr && failure != vm.raised) vm.raised->context = failure;
    return Raised{};
  }
  if (failure != nullptr) return raise(vm, failure);
  return {};
}

Result<Str*> describe_attribute(Vm& vm, Value stream, Str* name) {
  Result<Value> found = find_attribute(vm, stream, name);
  if (found.failed() && catch_raised(vm, exc::ValueError) != nullptr) return &empty_str;
  Value value = TRY(found);
  return value ? message(vm, " {}={}", name, TRY(repr(vm, value))) : &empty_str;
}

Value saved_attributes(Vm& vm, Stream& self) {
  return self.dict != nullptr ? self.dict->copy(vm) : kNone;
}

Status restore_attributes(Vm& vm, Stream& self, Value saved, const char* ordinal) {
  if (saved.is_none()) return {};
  if (is<Dict>(saved)) return instance_dict(vm, self)->merge(vm, saved);
  return raise(vm, exc::TypeError, "{} item of state should be a dict, got a {}", ordinal,
               type_of(saved));
}

Status stream_finalize(Vm& vm, Stream& self) {
  Result<bool> closed = stream_is_closed(vm, self);
  // As in CPython, nobody hears of an error here.
  if (closed.failed() || (!closed.take() && call_method(vm, self, "close"_s).failed()))
    take_raised(vm);
  return {};
}

Result<Value> refuse_pickling(Vm& vm, Stream& self) {
  return raise(vm, exc::TypeError, "cannot pickle '{}' object", self.type());
}

}  // namespace stockade::py
