// The array module: making arrays, and converting them to and from bytes, lists, text and pickles.
#include "interp/modules/packing/array.h"

#include <algorithm>

#include "interp/objects/attributes.h"
#include "interp/objects/module.h"
#include "interp/objects/text/codecs/codecs.h"
#include "interp/objects/text/str_builder.h"

namespace stockade::py {
namespace {

using enum ItemFormat::Sort;

constexpr std::string_view kTypeCodes = "bBuhHiIlLqQfd";
constexpr ItemFormat kCharacter{"u", Char, sizeof(char32_t)};

// What a pickle's machine format code stands for.
struct MachineFormat {
  char type_code;
  bool big_endian;
  const char* encoding = nullptr;
};
constexpr MachineFormat kMachineFormats[] = {
    {'B', false},
    {'b', false},
    {'H', false},
    {'H', true},
    {'h', false},
    {'h', true},
    {'I', false},
    {'I', true},
    {'i', false},
    {'i', true},
    {'L', false},
    {'L', true},
    {'l', false},
    {'l', true},
    {'f', false},
    {'f', true},
    {'d', false},
    {'d', true},
    {'u', false, "utf-16-le"},
    {'u', true, "utf-16-be"},
    {'u', false, "utf-32-le"},
    {'u', true, "utf-32-be"},
};
constexpr int64_t kNativeCharacterFormat = 20;

const ItemFormat& item_for(char type_code) {
  return type_code == 'u' ? kCharacter
                          : *ItemFormat::named(latin1_strs[static_cast<uint8_t>(type_code)]);
}

Result<char> type_code_of(Vm& vm, Value code, const char* argument) {
  Str* text = try_as<Str>(code);
  if (text == nullptr || text->length() != 1)
    return raise(vm, exc::TypeError, "{} must be a unicode character, not {}", argument,
                 type_of(code));
  if (text->is_ascii() && kTypeCodes.contains(text->raw())) return text->raw()[0];
  return raise(vm, exc::ValueError,
               "bad typecode (must be b, B, u, h, H, i, I, l, L, q, Q, f or d)");
}

Status from_bytes(Vm& vm, NumberArray& self, Buffer buffer) {
  if (buffer.item_size != 1) return raise(vm, exc::TypeError, "a bytes-like object is required");
  if (buffer.size() % self.item.size != 0)
    return raise(vm, exc::ValueError, "bytes length not a multiple of item size");
  return self.splice(vm, self.size(), 0, buffer.bytes);
}

Status require_characters(Vm& vm, NumberArray& self, const char* method) {
  if (self.item.sort == Char) return {};
  return raise(vm, exc::ValueError, "{}() may only be called on unicode type arrays", method);
}

Status from_unicode(Vm& vm, NumberArray& self, Str& text) {
  TRY(require_characters(vm, self, "fromunicode"));
  return self.extend(vm, text.exact(vm));
}

Result<Str*> to_unicode(Vm& vm, NumberArray& self) {
  TRY(require_characters(vm, self, "tounicode"));
  StrBuilder text(vm);
  for (size_t at = 0; at < self.size(); ++at) {
    vm.poll_at(at);
    text.add(as<Str>(TRY(self.get(vm, at))));
  }
  return text.finish();
}

Status from_list(Vm& vm, NumberArray& self, Value argument) {
  List* list = try_as<List>(argument);
  if (list == nullptr) return raise(vm, exc::TypeError, "arg must be list");
  NumberArray* added = NumberArray::empty(vm, NumberArray::klass, self.item);
  for (size_t at = 0, size = list->size(); at < size; ++at) {
    vm.poll();
    TRY(added->append(vm, list->items[at]));
    if (list->size() != size)
      return raise(vm, exc::RuntimeError, "list changed size during iteration");
  }
  return self.splice(vm, self.size(), 0, added->bytes.view());
}

Result<List*> as_list(Vm& vm, NumberArray& self) {
  auto* list = make<List>(vm);
  list->items.reserve(vm, self.size());
  for (size_t at = 0; at < self.size(); ++at) {
    vm.poll_at(at);
    list->append(vm, TRY(self.get(vm, at)));
  }
  return list;
}

Bytes* as_bytes(Vm& vm, NumberArray& self) { return Bytes::of(vm, self.bytes.view()); }

Status from_file(Vm& vm, NumberArray& self, Value file, int64_t count) {
  if (count < 0) return raise(vm, exc::ValueError, "negative count");
  size_t wanted = saturating_multiply(count, self.item.size);
  if (wanted > INT64_MAX) return raise_with(vm, exc::MemoryError, {});
  Value bytes = TRY(call_method(vm, file, "read"_s, {make_wide_int(vm, wanted)}));
  if (!is<Bytes>(bytes)) return raise(vm, exc::TypeError, "read() didn't return bytes");
  TRY(from_bytes(vm, self, TRY(get_buffer(vm, bytes))));
  if (as<Bytes>(bytes)->size() == wanted) return {};
  return raise(vm, exc::EOFError, "read() didn't return enough bytes");
}

Status to_file(Vm& vm, NumberArray& self, Value file) {
  constexpr size_t kBlock = 64 << 10;
  for (size_t at = 0, end = self.bytes.size(); at < std::min(end, self.bytes.size());
       at += kBlock) {
    vm.poll();
    ByteView block = self.bytes.view().window(at, std::min(kBlock, self.bytes.size() - at));
    TRY(call_method(vm, file, "write"_s, {Bytes::of(vm, block)}));
  }
  return {};
}

void byteswap(Vm& vm, NumberArray& self) {
  for (size_t at = 0; at < self.size(); ++at) {
    vm.poll_at(at);
    std::ranges::reverse(self.items(at, 1));
  }
}

Status fill(Vm& vm, NumberArray& self, Value source) {
  if (is<Bytes>(source) || is<ByteArray>(source))
    return from_bytes(vm, self, TRY(get_buffer(vm, source)));
  auto* other = try_as<NumberArray>(source);
  if (other != nullptr && other->type_code() == self.type_code())
    return self.splice(vm, 0, 0, other->bytes.view());
  if (self.item.sort != Char &&
      (is<Str>(source) || (other != nullptr && other->item.sort == Char))) {
    return raise(vm, exc::TypeError, "cannot use a {} to initialize an array with typecode '{}'",
                 other != nullptr ? "unicode array" : "str", self.item.letter);
  }
  return self.extend(vm, source);
}

Result<Value> array_new(Vm& vm, Type& cls, Args args) {
  if (args.keywords != nullptr &&
      cls.special(Special::Init) == NumberArray::klass.special(Special::Init))
    return raise(vm, exc::TypeError, "array.array() takes no keyword arguments");
  if (args.count < 1 || args.count > 2) {
    return raise(vm, exc::TypeError, "array() takes at {} ({} given)",
                 args.count < 1 ? "least 1 argument" : "most 2 arguments", args.count);
  }
  NumberArray* array =
      NumberArray::empty(vm, cls, item_for(TRY(type_code_of(vm, args[0], "array() argument 1"))));
  if (args.count == 2) TRY(fill(vm, *array, args[1]));
  return array;
}

Result<Str*> array_repr(Vm& vm, NumberArray& self) {
  Str* name = self.type().name;
  if (self.size() == 0) return message(vm, "{}('{}')", name, self.item.letter);
  Value items = self.item.sort == Char ? Value(TRY(to_unicode(vm, self))) : TRY(as_list(vm, self));
  return message(vm, "{}('{}', {})", name, self.item.letter, TRY(repr(vm, items)));
}

Str* type_code(Vm& vm, NumberArray& self) { return Str::from_char(vm, self.type_code()); }
size_t item_size(Vm&, NumberArray& self) { return self.item.size; }
size_t array_sizeof(Vm&, NumberArray& self) { return sizeof self + self.bytes.capacity(); }

// A jail learns no addresses, so the array's id() stands in.
Tuple* buffer_info(Vm& vm, NumberArray& self) {
  return Tuple::of(vm, {identity(vm, self), make_wide_int(vm, self.size())});
}

int64_t machine_format_of(const ItemFormat& item) {
  if (item.sort == Char) return kNativeCharacterFormat;
  auto same = [&](const MachineFormat& format) {
    const ItemFormat& other = item_for(format.type_code);
    return other.sort == item.sort && other.size == item.size;
  };
  return std::ranges::find_if(kMachineFormats, same) - kMachineFormats;
}

Result<Tuple*> array_reduce(Vm& vm, NumberArray& self, int64_t protocol) {
  Value state = TRY(find_attribute(vm, self, "__dict__"_s)).value_or(kNone);
  Value code = type_code(vm, self);
  if (protocol < 3)
    return Tuple::of(vm, {self.type(), Tuple::of(vm, {code, TRY(as_list(vm, self))}), state});
  Tuple* arguments = Tuple::of(
      vm, {self.type(), code, Value::small(machine_format_of(self.item)), as_bytes(vm, self)});
  return Tuple::of(vm,
                   {TRY(import_from(vm, "array"_s, "_array_reconstructor"_s)), arguments, state});
}

Result<Value> reconstruct(Vm& vm, Type& cls, Value code, int machine_code, Bytes& bytes) {
  if (!cls.is_subtype_of(NumberArray::klass))
    return raise(vm, exc::TypeError, "{} is not a subtype of array.array", cls);
  const ItemFormat& wanted =
      item_for(TRY(type_code_of(vm, code, "_array_reconstructor() argument 2")));
  if (static_cast<size_t>(machine_code) >= std::size(kMachineFormats))
    return raise(vm, exc::ValueError, "third argument must be a valid machine format code.");
  const MachineFormat& machine = kMachineFormats[machine_code];
  bool native = machine_code == machine_format_of(wanted);
  NumberArray* array = NumberArray::empty(vm, cls, native ? wanted : item_for(machine.type_code));
  if (!native && machine.encoding != nullptr) {
    TRY(array->extend(
        vm, TRY(decode(vm, bytes.bytes(), Str::from(vm, machine.encoding), "surrogatepass"_s))));
  } else {
    TRY(from_bytes(vm, *array, {bytes.bytes()}));
    if (machine.big_endian) byteswap(vm, *array);
  }
  return array;
}

Result<Buffer> array_buffer(Vm&, Object& object) {
  auto& self = static_cast<NumberArray&>(object);
  return Buffer{.bytes = self.bytes.view(),
                .writable = true,
                .format = self.item.sort == Char ? "w" : self.item.letter,
                .item_size = self.item.size,
                .exports = &self.exports};
}

constexpr Member kMembers[] = {
    constructor<array_new>(),
    method<array_repr>("__repr__"),
    method<array_reduce>("__reduce_ex__"),
    method<array_sizeof>("__sizeof__"),
    method<buffer_info>("buffer_info"),
    method<byteswap>("byteswap"),
    method<from_bytes>("frombytes"),
    method<from_file>("fromfile"),
    method<from_list>("fromlist"),
    method<from_unicode>("fromunicode"),
    method<as_bytes>("tobytes"),
    method<to_file>("tofile"),
    method<as_list>("tolist"),
    method<to_unicode>("tounicode"),
    property<type_code>("typecode"),
    property<item_size>("itemsize"),
};

constexpr Member kFunctions[] = {function<reconstruct>("_array_reconstructor")};

Status initialize(Vm& vm, Module& module) {
  module.add(vm, NumberArray::klass);
  module.add(vm, "ArrayType", NumberArray::klass);
  module.add(vm, "typecodes", Str::from(vm, kTypeCodes));
  Value sequences = TRY(import_from(vm, "_collections_abc"_s, "MutableSequence"_s));
  TRY(call_method(vm, sequences, "register"_s, {NumberArray::klass}));
  return {};
}

const NativeModule kModule("array", kFunctions, initialize);

}  // namespace

Type NumberArray::klass{{
    .name = "array.array",
    .layout = layout_of<NumberArray>(),
    .flags = kSubclassable | kSequence | kWeakReferable | kUnhashable,
    .members = kMembers,
    .more_members = array_sequence_members(),
    .buffer = array_buffer,
    .doc = "array(typecode[, initializer])\n\nA list of numbers of one C type, stored compactly.",
}};

}  // namespace stockade::py
