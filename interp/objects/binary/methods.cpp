#include "interp/objects/binary/methods.h"

#include <numeric>

#include "interp/objects/binary/memory_view.h"

namespace stockade::py::text_methods {
namespace {

constexpr size_t kByteValues = 256;

}  // namespace

Result<ByteView> bytes_from(Vm& vm, const Type& type, Value source) {
  if (has_buffer(source)) return flattened_bytes(vm, source);
  if (is<Str>(source) || !is_iterable(source))
    return raise(vm, exc::TypeError, "cannot convert '{}' object to {}", type_of(source), type);
  Iteration items = TRY(iterate(vm, source));
  Vector<uint8_t> bytes;
  if (auto* list = try_exact<List>(source)) bytes.reserve(vm, list->size());
  while (Value item = TRY(items.next(vm))) {
    int64_t number = TRY(to_index(vm, item, nullptr));
    if (number < 0 || number > UINT8_MAX) {
      return raise(vm, exc::ValueError, "{} must be in range(0, 256)",
                   &type == &Bytes::klass ? "bytes" : "byte");
    }
    bytes.push(vm, static_cast<uint8_t>(number));
  }
  return ByteView(bytes.view());
}

Result<InitialBytes> initial_bytes(Vm& vm, const Type& type, Value source, Str* encoding,
                                   Str* errors) {
  if (source && is<Str>(source)) {
    if (encoding == nullptr)
      return raise(vm, exc::TypeError, "string argument without an encoding");
    return InitialBytes{TRY(encode(vm, *as<Str>(source), encoding, errors))->bytes()};
  }
  if (encoding != nullptr || errors != nullptr) {
    return raise(vm, exc::TypeError, "{} without a string argument",
                 encoding != nullptr ? "encoding" : "errors");
  }
  if (!source) return InitialBytes{};
  if (has_index(source)) {
    Result<int64_t> count = to_index(vm, source, &exc::OverflowError);
    if (!count.failed()) {
      if (count.take() < 0) return raise(vm, exc::ValueError, "negative count");
      return InitialBytes{.zeros = static_cast<size_t>(count.take())};
    }
    if (catch_raised(vm, exc::TypeError) == nullptr) return Raised{};
  }
  return InitialBytes{TRY(bytes_from(vm, type, source))};
}

Result<Bytes*> make_byte_table(Vm& vm, Buffer from, Buffer to) {
  if (from.size() != to.size())
    return raise(vm, exc::ValueError, "maketrans arguments must have same length");
  Bytes* table = Bytes::blank(vm, kByteValues);
  std::iota(table->bytes().begin(), table->bytes().end(), 0);
  for (size_t i = 0; i < from.size(); vm.poll_at(i++)) table->bytes()[from.bytes[i]] = to.bytes[i];
  return table;
}

Result<ByteView> translate_bytes(Vm& vm, ByteView bytes, Value table, ByteView removed) {
  uint8_t replacements[kByteValues];
  if (table.is_none()) {
    std::iota(replacements, replacements + kByteValues, 0);
  } else {
    Buffer given = TRY(get_buffer(vm, table));
    if (given.size() != kByteValues)
      return raise(vm, exc::ValueError, "translation table must be 256 characters long");
    std::ranges::copy(given.bytes, replacements);
  }
  bool is_removed[kByteValues] = {};
  for (size_t i = 0; i < removed.size(); vm.poll_at(i++)) is_removed[removed[i]] = true;

  Span<uint8_t> out = allocate_array<uint8_t>(vm, bytes.size());
  size_t count = 0;
  in_windows(vm, bytes.size(), [&](size_t begin, size_t end) {
    uint8_t* next = out.data() + count;
    ByteView window = bytes.window(begin, end - begin);
    if (removed.empty()) {
      for (uint8_t byte : window) *next++ = replacements[byte];
    } else {
      for (uint8_t byte : window) {
        *next = replacements[byte];
        next += is_removed[byte] ? 0 : 1;
      }
    }
    count = next - out.data();
  });
  return ByteView(out.first(count));
}

}  // namespace stockade::py::text_methods
