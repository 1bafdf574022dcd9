// _operator: Python's operators as functions.
#include "interp/objects/containers/comparison.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

template <BinaryOp kOp>
Result<Value> apply(Vm& vm, Value left, Value right) {
  return binary(vm, kOp, left, right);
}

template <BinaryOp kOp>
Result<Value> apply_in_place(Vm& vm, Value left, Value right) {
  return in_place(vm, kOp, left, right);
}

template <UnaryOp kOp>
Result<Value> apply_unary(Vm& vm, Value operand) {
  return unary(vm, kOp, operand);
}

template <CompareOp kOp>
Result<Value> apply_comparison(Vm& vm, Value left, Value right) {
  return compare(vm, kOp, left, right);
}

bool truth(Vm&, bool value) { return value; }
bool negation(Vm&, bool value) { return !value; }
bool is_same(Vm&, Value left, Value right) { return left == right; }
bool is_other(Vm&, Value left, Value right) { return left != right; }

Result<Value> absolute(Vm& vm, Value operand) {
  if (Value method = type_of(operand).special(Special::Abs))
    return call_unbound(vm, method, {operand});
  return raise(vm, exc::TypeError, "bad operand type for abs(): '{}'", type_of(operand));
}

template <auto kAdd>
Result<Value> concatenate(Vm& vm, Value left, Value right) {
  Type& type = type_of(left);
  if (!type.special(Special::GetItem) || is<Dict>(left))
    return raise(vm, exc::TypeError, "'{}' object can't be concatenated", type);
  return kAdd(vm, BinaryOp::Add, left, right);
}

Result<size_t> count_of(Vm& vm, Value iterable, Value wanted) {
  size_t found = 0;
  Iteration each = TRY(iterate(vm, iterable));
  while (Value item = TRY(each.next(vm))) found += TRY(is_equal(vm, item, wanted)) ? 1 : 0;
  return found;
}

Result<size_t> index_of(Vm& vm, Value iterable, Value wanted) {
  Iteration each = TRY(iterate(vm, iterable));
  for (size_t at = 0; Value item = TRY(each.next(vm)); ++at) {
    if (TRY(is_equal(vm, item, wanted))) return at;
  }
  return raise(vm, exc::ValueError, "sequence.index(x): x not in sequence");
}

Result<int64_t> estimate_length(Vm& vm, Value object, Optional<int64_t> fallback) {
  return static_cast<int64_t>(TRY(length_hint(vm, object, static_cast<size_t>(fallback.value))));
}

Result<Value> call_first(Vm& vm, Value callee, Args args) { return call_with(vm, callee, args); }

// Its time depends on the length of `right`, and not on where the two differ.
bool same_in_constant_time(Vm& vm, std::string_view left, std::string_view right) {
  volatile unsigned difference = left.size() != right.size() ? 1 : 0;
  if (left.size() != right.size()) left = right;
  for (size_t i = 0; i < right.size(); ++i) {
    vm.poll_at(i);
    difference = difference | static_cast<uint8_t>(left[i] ^ right[i]);
  }
  return difference == 0;
}

Result<bool> compare_digest(Vm& vm, Value left, Value right) {
  if (is<Str>(left) && is<Str>(right)) {
    if (!as<Str>(left)->is_ascii() || !as<Str>(right)->is_ascii())
      return raise(vm, exc::TypeError,
                   "comparing strings with non-ASCII characters is not supported");
    return same_in_constant_time(vm, as<Str>(left)->raw(), as<Str>(right)->raw());
  }
  if (!has_buffer(left) && !has_buffer(right)) {
    return raise(vm, exc::TypeError,
                 "unsupported operand types(s) or combination of types: '{}' and '{}'",
                 type_of(left), type_of(right));
  }
  Buffer first = TRY(get_buffer(vm, left));
  return same_in_constant_time(vm, first.text(), TRY(get_buffer(vm, right)).text());
}

#define BOTH_FORMS(op, name, in_place_name) \
  function<apply<BinaryOp::op>>(name), function<apply_in_place<BinaryOp::op>>(in_place_name)

constexpr Member kFunctions[] = {
    BOTH_FORMS(Add, "add", "iadd"),
    BOTH_FORMS(Sub, "sub", "isub"),
    BOTH_FORMS(Mul, "mul", "imul"),
    BOTH_FORMS(MatMul, "matmul", "imatmul"),
    BOTH_FORMS(TrueDiv, "truediv", "itruediv"),
    BOTH_FORMS(FloorDiv, "floordiv", "ifloordiv"),
    BOTH_FORMS(Mod, "mod", "imod"),
    BOTH_FORMS(Pow, "pow", "ipow"),
    BOTH_FORMS(LShift, "lshift", "ilshift"),
    BOTH_FORMS(RShift, "rshift", "irshift"),
    BOTH_FORMS(And, "and_", "iand"),
    BOTH_FORMS(Xor, "xor", "ixor"),
    BOTH_FORMS(Or, "or_", "ior"),
    function<apply_unary<UnaryOp::Negative>>("neg"),
    function<apply_unary<UnaryOp::Positive>>("pos"),
    function<apply_unary<UnaryOp::Invert>>("inv"),
    function<apply_unary<UnaryOp::Invert>>("invert"),
    function<apply_comparison<CompareOp::Lt>>("lt"),
    function<apply_comparison<CompareOp::Le>>("le"),
    function<apply_comparison<CompareOp::Eq>>("eq"),
    function<apply_comparison<CompareOp::Ne>>("ne"),
    function<apply_comparison<CompareOp::Gt>>("gt"),
    function<apply_comparison<CompareOp::Ge>>("ge"),
    function<truth>("truth"),
    function<negation>("not_"),
    function<is_same>("is_"),
    function<is_other>("is_not"),
    function<absolute>("abs"),
    function<index>("index"),
    function<concatenate<binary>>("concat"),
    function<concatenate<in_place>>("iconcat"),
    function<contains>("contains"),
    function<count_of>("countOf"),
    function<index_of>("indexOf"),
    function<get_item>("getitem"),
    function<set_item>("setitem"),
    function<delete_item>("delitem"),
    function<estimate_length>("length_hint"),
    function<call_first>("call"),
    function<compare_digest>("_compare_digest"),
};

#undef BOTH_FORMS

const NativeModule kModule{"_operator", kFunctions};

}  // namespace
}  // namespace stockade::py
