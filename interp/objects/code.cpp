// Code objects: a view of a CodeImage, whose constants become objects as they are needed.
#include "interp/compiler/operands.h"
#include "interp/objects/attributes.h"
#include "interp/objects/containers/set.h"
#include "interp/objects/function.h"
#include "interp/objects/native.h"
#include "interp/objects/ownership.h"

namespace stockade::py {
namespace {

Result<Value> materialize(Vm& vm, const ConstantImage& constant, Str* filename) {
  using Kind = ConstantImage::Kind;
  switch (constant.kind) {
    case Kind::None:
      return kNone;
    case Kind::False:
      return kFalse;
    case Kind::True:
      return kTrue;
    case Kind::Ellipsis:
      return kEllipsis;
    case Kind::Int:
      return make_int(vm, constant.integer);
    case Kind::BigInt:
      return int_from_literal(vm, constant.text.text());
    case Kind::Float:
      return make_float(vm, constant.real);
    case Kind::Complex:
      return make_complex(vm, constant.parts[0], constant.parts[1]);
    case Kind::Str:
      return Str::from(vm, constant.text.text());
    case Kind::Name:
      return intern(vm, constant.text.text());
    case Kind::Bytes:
      return Bytes::of(vm, constant.text.text());
    case Kind::Code:
      return Code::of(vm, constant.code[0], filename);
    case Kind::Tuple:
    case Kind::FrozenSet:
      break;
  }
  Tuple* items = Tuple::blank(vm, constant.items.size);
  for (size_t i = 0; i < items->size(); ++i) {
    vm.poll_at(i);
    items->at(i) = TRY(materialize(vm, constant.items[i], filename));
  }
  return constant.kind == Kind::Tuple ? items : call(vm, Set::frozen_klass, {items});
}

// Whether the instruction's constant x is a name, and not a value.
bool names_something(const Instruction& instruction) {
  return shape_of(instruction.op).x == Operand::Constant && instruction.op != Op::LoadConst &&
         instruction.op != Op::MatchClass;
}

// One table holds what CPython keeps in co_names and co_consts.
template <bool kNames>
Result<Tuple*> constants_used_as(Vm& vm, Code& self) {
  Span<bool> as_name = allocate_array<bool>(vm, self.image->constants.size);
  Span<bool> as_value = allocate_array<bool>(vm, as_name.size());
  for (const Instruction& instruction : self.image->instructions.view()) {
    const OpShape& shape = shape_of(instruction.op);
    if (names_something(instruction)) as_name[instruction.x] = true;
    if (instruction.op == Op::LoadConst) as_value[instruction.x] = true;
    auto note = [&](Operand operand, uint16_t field) {
      if (operand == Operand::InOrConst && field >= kConstantBit)
        as_value[field - kConstantBit] = true;
    };
    note(shape.a, instruction.a);
    note(shape.b, instruction.b);
    note(shape.c, instruction.c);
  }
  Vector<Value> found;
  for (size_t i = 0; i < as_name.size(); ++i) {
    vm.poll_at(i);
    bool is_doc = i == 0 && (self.image->flags & kCodeOptimized) != 0;
    if (kNames ? as_name[i] : as_value[i] || is_doc || !as_name[i])
      found.push(vm, TRY(self.constant(vm, i)));
  }
  return Tuple::of(vm, found.view());
}

template <uint32_t kFlag>
Tuple* variables_with(Vm& vm, Code& self) {
  Vector<Value> names;
  for (size_t i = 0; i < self.image->variables.size; ++i) {
    if ((self.image->variables[i].flags & kFlag) != 0) names.push(vm, self.variable_name(vm, i));
  }
  return Tuple::of(vm, names.view());
}

template <auto kField>
int64_t image_number(Vm&, Code& self) {
  return self.image->*kField;
}
size_t local_count(Vm& vm, Code& self) {
  return variables_with<VariableImage::kLocal>(vm, self)->size();
}

// Our instructions are not CPython's. `dis` sees one NOP for each, so that offsets line up.
Bytes* opaque_bytecode(Vm& vm, Code& self) {
  constexpr uint8_t kCPythonNop = 9;
  Bytes* bytes = Bytes::blank(vm, 2 * size_t{self.image->instructions.size});
  for (size_t at = 0; at < bytes->size(); at += 2) bytes->bytes()[at] = kCPythonNop;
  return bytes;
}
Bytes* no_table(Vm& vm, Code&) { return Bytes::blank(vm, 0); }

Value number_or_none(uint32_t number, uint32_t unknown) {
  return number == unknown ? kNone : Value::small(number);
}

Result<Value> code_positions(Vm& vm, Code& self) {
  Tuple* all = Tuple::blank(vm, self.image->positions.size);
  for (size_t i = 0; i < all->size(); ++i) {
    vm.poll_at(i);
    const PositionImage& at = self.image->positions[i];
    uint32_t line = self.line_at(i);
    auto column = [&](uint16_t number) {
      return line == 0 ? kNone : number_or_none(number, PositionImage::kUnknown);
    };
    all->at(i) = Tuple::of(vm, {number_or_none(line, 0),
                                line == 0 ? kNone : Value::small(at.end_line - at.line + line),
                                column(at.column), column(at.end_column)});
  }
  return get_iterator(vm, all);
}

Result<Value> code_lines(Vm& vm, Code& self) {
  auto* runs = make<List>(vm);
  int64_t count = self.image->positions.size;
  for (int64_t start = 0, end = 0; start < count; start = end) {
    vm.poll();
    while (end < count && self.line_at(end) == self.line_at(start)) ++end;
    runs->append(vm, Tuple::of(vm, {Value::small(2 * start), Value::small(2 * end),
                                    number_or_none(self.line_at(start), 0)}));
  }
  return get_iterator(vm, runs);
}

Result<Value> code_replace(Vm& vm, Code& self, Args changes) {
  if (changes.count != 0)
    return raise(vm, exc::TypeError, "replace() takes no positional arguments");
  Code* copy = self.copy(vm);
  for (size_t i = 0; i < changes.keyword_count(); ++i) {
    Str* name = intern(vm, as<Str>(changes.keywords->at(i)));
    Value value = changes.keyword_values()[i];
    Str** text = name == "co_name"_s       ? &copy->name
                 : name == "co_qualname"_s ? &copy->qualified_name
                 : name == "co_filename"_s ? &copy->filename
                                           : nullptr;
    if (text != nullptr) {
      if (!is<Str>(value)) {
        return raise(vm, exc::TypeError, "replace() argument '{}' must be str, not {}", name,
                     type_of(value));
      }
      *text = as<Str>(value);
    } else if (name == "co_flags"_s || name == "co_firstlineno"_s) {
      int number = TRY(Convert<int>::from(vm, value, {changes, i}));
      if (number < 0) return raise(vm, exc::ValueError, "{} must be a positive integer", name);
      (name == "co_flags"_s ? copy->code_flags : copy->first_line) = number;
    } else {
      Value present =
          name->raw().starts_with("co_") ? TRY(find_attribute(vm, self, name)) : Value();
      if (!present)
        return raise(vm, exc::TypeError, "'{}' is an invalid keyword argument for replace()", name);
      if (!TRY(equal(vm, present, value))) {
        return raise(vm, exc::ValueError, "changing {} is not available in the jail", name);
      }
    }
  }
  return copy;
}

Result<Value> code_new(Vm& vm, Type&, Args) {
  return raise(vm, exc::TypeError,
               "making code objects from bytecode is not available in the jail");
}

Str* code_repr(Vm& vm, Code& self) {
  return message(vm, "<code object {} at {}, file \"{}\", line {}>", self.name, Address{self},
                 self.filename, self.first_line);
}

template <class T>
bool same_bytes(const ImageArray<T>& a, const ImageArray<T>& b) {
  return a.size == b.size && (a.size == 0 || __builtin_memcmp(a.view().data(), b.view().data(),
                                                              a.size * sizeof(T)) == 0);
}

// Unlike ==, this tells 0.0 from -0.0 and 1 from True.
Result<bool> same_constant(Vm& vm, Value a, Value b) {
  if (&type_of(a) != &type_of(b) || !TRY(equal(vm, a, b))) return false;
  return is<Code>(a) || is<Set>(a) || is_int(a) || TRY(repr(vm, a))->equals(*TRY(repr(vm, b)));
}

Result<Value> code_equal(Vm& vm, Code& self, Value other) {
  auto* that = try_as<Code>(other);
  if (that == nullptr) return kNotImplemented;
  const CodeImage& a = *self.image;
  const CodeImage& b = *that->image;
  if (!self.name->equals(*that->name) || self.code_flags != that->code_flags ||
      self.first_line != that->first_line || a.positional_count != b.positional_count ||
      a.positional_only_count != b.positional_only_count ||
      a.keyword_only_count != b.keyword_only_count || a.variables.size != b.variables.size ||
      a.constants.size != b.constants.size || !same_bytes(a.instructions, b.instructions) ||
      !same_bytes(a.register_lists, b.register_lists) || !same_bytes(a.handlers, b.handlers) ||
      !same_bytes(a.positions, b.positions)) {
    return kFalse;
  }
  for (size_t i = 0; i < a.variables.size; ++i) {
    if (!same_bytes(a.variables[i].name, b.variables[i].name)) return kFalse;
  }
  for (size_t i = 0; i < a.constants.size; ++i) {
    vm.poll();
    if (!TRY(same_constant(vm, TRY(self.constant(vm, i)), TRY(that->constant(vm, i)))))
      return kFalse;
  }
  return kTrue;
}

int64_t code_hash(Vm& vm, Code& self) {
  return self.name->hash(vm) ^ (int64_t{self.first_line} << 20) ^ self.image->instructions.size;
}

constexpr Member kMembers[] = {
    constructor<code_new>(),
    field<&Code::name>("co_name"),
    field<&Code::qualified_name>("co_qualname"),
    field<&Code::filename>("co_filename"),
    field<&Code::code_flags>("co_flags"),
    field<&Code::first_line>("co_firstlineno"),
    property<image_number<&CodeImage::positional_count>>("co_argcount"),
    property<image_number<&CodeImage::positional_only_count>>("co_posonlyargcount"),
    property<image_number<&CodeImage::keyword_only_count>>("co_kwonlyargcount"),
    property<image_number<&CodeImage::register_count>>("co_stacksize"),
    property<local_count>("co_nlocals"),
    property<variables_with<VariableImage::kLocal>>("co_varnames"),
    property<variables_with<VariableImage::kCell>>("co_cellvars"),
    property<variables_with<VariableImage::kFree>>("co_freevars"),
    property<constants_used_as<true>>("co_names"),
    property<constants_used_as<false>>("co_consts"),
    property<opaque_bytecode>("co_code"),
    property<no_table>("co_lnotab"),
    property<no_table>("co_linetable"),
    property<no_table>("co_exceptiontable"),
    method<code_positions>("co_positions"),
    method<code_lines>("co_lines"),
    method<code_replace>("replace"),
    method<code_repr>("__repr__"),
    method<code_equal>("__eq__"),
    method<code_hash>("__hash__"),
};

}  // namespace

Type Code::klass{{
    .name = "code",
    .layout = layout_of<Code>(),
    .flags = kWeakReferable,
    .members = kMembers,
}};

Code* Code::of(Vm& vm, const CodeImage& image, Str* filename) {
  auto* code = make<Code>(vm);
  code->image = &image;
  code->filename = filename;
  code->name = code->qualified_name = intern(vm, image.name.text());
  if (image.qualified_name.size != image.name.size)
    code->qualified_name = Str::from(vm, image.qualified_name.text());
  code->code_flags = image.flags;
  code->first_line = image.first_line;
  return code;
}

Code* Code::copy(Vm& vm) const {
  auto* copy = make<Code>(vm);
  *copy = *this;
  copy->owner = vm.jail_id;
  copy->executable = nullptr;
  if (owner != vm.jail_id) copy->constants = nullptr;
  return copy;
}

Result<Value> Code::constant(Vm& vm, size_t index) {
  const ConstantImage& source = image->constants[index];
  OnBehalfOf code_owner(vm, owner);
  if (constants == nullptr) constants = allocate_array<Value>(vm, image->constants.size).data();
  if (!constants[index]) constants[index] = TRY(materialize(vm, source, filename));
  return constants[index];
}

Str* Code::variable_name(Vm& vm, size_t index) const {
  return intern(vm, image->variables[index].name.text());
}

uint32_t Code::line_at(size_t index) const {
  uint32_t line = image->positions[index].line;
  return line == 0 ? 0 : line + first_line - image->first_line;
}

}  // namespace stockade::py
