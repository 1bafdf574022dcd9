// Arithmetic and comparison on any operands: fast paths, then special methods, then the error.
#include "interp/objects/attributes.h"
#include "interp/objects/native.h"
#include "interp/objects/shared.h"

namespace stockade::py {
namespace {

constexpr const char* kBinarySigns[] = {"+",  "-",  "*",  "@", "/", "//", "%",
                                        "**", "<<", ">>", "&", "^", "|",  "divmod()"};
constexpr const char* kCompareSigns[] = {"<", "<=", "==", "!=", ">", ">="};
constexpr CompareOp kMirrored[] = {CompareOp::Gt, CompareOp::Ge, CompareOp::Eq,
                                   CompareOp::Ne, CompareOp::Lt, CompareOp::Le};

bool is_sequence_kind(Kind kind) {
  return kind == Kind::Str || kind == Kind::List || kind == Kind::Tuple || kind == Kind::Bytes ||
         kind == Kind::ByteArray;
}

Result<Value> try_method(Vm& vm, Value method, Value self, Value other) {
  return method ? call_unbound(vm, method, {self, other}) : kNotImplemented;
}

// Whether the value is a float, or an int that a double holds exactly.
bool as_exact_double(Value value, double& number) {
  if (value.is_small()) {
    number = static_cast<double>(value.as_small());
    return value.as_small() > -(int64_t{1} << 53) && value.as_small() < int64_t{1} << 53;
  }
  if (!is_exact_float(value)) return false;
  number = float_value(value);
  return true;
}

// The empty Value unless both are builtin numbers or strs.
[[gnu::always_inline]] inline Result<Value> binary_of_builtins(Vm& vm, BinaryOp op, Value left,
                                                               Value right) {
  if (has_layout<Instance>(left)) return Value();
  if (is_exact_int(left) && is_exact_int(right)) {
    return op == BinaryOp::MatMul ? Value() : int_binary(vm, op, left, right);
  }
  if (op == BinaryOp::Add && is_exact<Str>(left) && is_exact<Str>(right)) {
    return Str::concat(vm, *as<Str>(left), *as<Str>(right));
  }
  double a = 0;
  double b = 0;
  if (op <= BinaryOp::Pow && op != BinaryOp::MatMul && as_exact_double(left, a) &&
      as_exact_double(right, b)) {
    return float_binary(vm, op, a, b);
  }
  return Value();
}

// A builtin sequence concatenates or repeats only after a program's class has had its turn.
bool yields_to(BinaryOp op, const Type& left, Value method, Value reflected) {
  return (op == BinaryOp::Add || op == BinaryOp::Mul) && is_sequence_kind(left.instance_kind) &&
         method && reflected && is<Native>(method) && !is<Native>(reflected);
}

Result<Value> binary_by_methods(Vm& vm, BinaryOp op, Value left, Value right) {
  const Type& left_type = type_of(left);
  const Type& right_type = type_of(right);
  Special mirror = special_after(Special::RAdd, op);
  Value method = left_type.special(special_after(Special::Add, op));
  Value reflected = &left_type != &right_type ? right_type.special(mirror) : Value();
  if (reflected &&
      ((reflected != left_type.special(mirror) && right_type.inherits_from(left_type)) ||
       yields_to(op, left_type, method, reflected))) {
    Value result = TRY(try_method(vm, std::exchange(reflected, Value()), right, left));
    if (result != kNotImplemented) return result;
  }
  Value result = TRY(try_method(vm, method, left, right));
  return result != kNotImplemented ? result : try_method(vm, reflected, right, left);
}

Raised raise_unsupported(Vm& vm, BinaryOp op, bool is_in_place, Value left, Value right) {
  const Type& left_type = type_of(left);
  const Type& right_type = type_of(right);
  Kind kind = left_type.instance_kind;
  if (op == BinaryOp::Add && (kind == Kind::Bytes || kind == Kind::ByteArray)) {
    return raise(vm, exc::TypeError, "can't concat {} to {}", right_type, left_type);
  }
  if (op == BinaryOp::Add && is_sequence_kind(kind)) {
    return raise(vm, exc::TypeError, "can only concatenate {} (not \"{}\") to {}", left_type.layout,
                 right_type, left_type.layout);
  }
  if (op == BinaryOp::Mul &&
      (is_sequence_kind(kind) || is_sequence_kind(right_type.instance_kind))) {
    return raise(vm, exc::TypeError, "can't multiply sequence by non-int of type '{}'",
                 is_sequence_kind(kind) ? right_type : left_type);
  }
  bool is_print = op == BinaryOp::RShift && !is_in_place && is<Native>(left) &&
                  as<Native>(left)->name == "print"_s;
  const char* suffix = is_in_place ? "=" : op == BinaryOp::Pow ? " or pow()" : "";
  return raise(vm, exc::TypeError, "unsupported operand type(s) for {}{}: '{}' and '{}'{}",
               kBinarySigns[static_cast<size_t>(op)], suffix, left_type, right_type,
               is_print ? ". Did you mean \"print(<message>, file=<output_stream>)\"?" : "");
}

Result<Value> compare_by_methods(Vm& vm, CompareOp op, Value left, Value right) {
  ENTER_RECURSION(vm, " in comparison");
  const Type& left_type = type_of(left);
  const Type& right_type = type_of(right);
  Special mirror = special_after(Special::Lt, kMirrored[static_cast<size_t>(op)]);
  bool right_first = &left_type != &right_type && right_type.inherits_from(left_type);
  Value result =
      right_first ? TRY(try_method(vm, right_type.special(mirror), right, left)) : kNotImplemented;
  if (result == kNotImplemented) {
    result = TRY(try_method(vm, left_type.special(special_after(Special::Lt, op)), left, right));
  }
  if (result == kNotImplemented && !right_first) {
    result = TRY(try_method(vm, right_type.special(mirror), right, left));
  }
  if (result != kNotImplemented) return result;
  if (op == CompareOp::Eq || op == CompareOp::Ne)
    return Value::boolean((left == right) == (op == CompareOp::Eq));
  return raise(vm, exc::TypeError, "'{}' not supported between instances of '{}' and '{}'",
               kCompareSigns[static_cast<size_t>(op)], left_type, right_type);
}

bool compares_by_identity(Value value) {
  return is_object_default(type_of(value).special(Special::Eq), Special::Eq);
}

}  // namespace

Result<Value> binary(Vm& vm, BinaryOp op, Value left, Value right) {
  if (Value result = TRY(binary_of_builtins(vm, op, left, right))) return result;
  Value result = TRY(binary_by_methods(vm, op, left, right));
  if (result == kNotImplemented) return raise_unsupported(vm, op, false, left, right);
  return result;
}

Result<Value> in_place(Vm& vm, BinaryOp op, Value left, Value right) {
  if (Value result = TRY(binary_of_builtins(vm, op, left, right))) return result;
  Value method = type_of(left).special(special_after(Special::IAdd, op));
  Value result = kNotImplemented;
  Value reflected = type_of(right).special(special_after(Special::RAdd, op));
  if (!type_of(left).has(kHeapType) && yields_to(op, type_of(left), method, reflected)) {
    result = TRY(try_method(vm, reflected, right, left));
  }
  if (result == kNotImplemented) result = TRY(try_method(vm, method, left, right));
  if (result == kNotImplemented) result = TRY(binary_by_methods(vm, op, left, right));
  if (result == kNotImplemented) return raise_unsupported(vm, op, true, left, right);
  return result;
}

Result<Value> unary(Vm& vm, UnaryOp op, Value operand) {
  if (op == UnaryOp::Not) return Value::boolean(!TRY(is_true(vm, operand)));
  if (Value method = type_of(operand).special(special_after(Special::Neg, op))) {
    return call_unbound(vm, method, {operand});
  }
  return raise(vm, exc::TypeError, "bad operand type for unary {}: '{}'",
               std::string_view("-+~").substr(static_cast<size_t>(op), 1), type_of(operand));
}

Result<Value> compare(Vm& vm, CompareOp op, Value left, Value right) {
  if (op >= CompareOp::Is) {
    bool truth = op >= CompareOp::In ? TRY(contains(vm, right, left)) : left == right;
    return Value::boolean(truth == (op == CompareOp::Is || op == CompareOp::In));
  }
  if (has_layout<Instance>(left) && (op != CompareOp::Eq || !compares_by_identity(left))) {
    return compare_by_methods(vm, op, left, right);
  }
  bool is_equality = op == CompareOp::Eq || op == CompareOp::Ne;
  if (is_exact<Str>(left) && is_exact<Str>(right)) {
    const Str& a = *as<Str>(left);
    const Str& b = *as<Str>(right);
    if (a.length() > 4096) vm.poll();
    return Value::boolean(is_equality ? a.equals(b) == (op == CompareOp::Eq)
                                      : holds(op, a.compare(vm, b), 0));
  }
  if (is_exact_int(left) && is_exact_int(right)) {
    vm.poll();
    return Value::boolean(holds(op, int_compare(left, right), 0));
  }
  if (double a = 0, b = 0; as_exact_double(left, a) && as_exact_double(right, b)) {
    return Value::boolean(holds(op, a, b));
  }
  if (is_exact<Tuple>(left) && is_exact<Tuple>(right)) {
    ENTER_RECURSION(vm, " in comparison");
    return tuple_compare(vm, op, *as<Tuple>(left), *as<Tuple>(right));
  }
  if (op == CompareOp::Eq && compares_by_identity(left) && compares_by_identity(right)) {
    return Value::boolean(left == right);
  }
  return compare_by_methods(vm, op, left, right);
}

Result<bool> compare_truth(Vm& vm, CompareOp op, Value left, Value right) {
  return is_true(vm, TRY(compare(vm, op, left, right)));
}

Result<bool> equal_slowly(Vm& vm, Value left, Value right) {
  return compare_truth(vm, CompareOp::Eq, left, right);
}

}  // namespace stockade::py
