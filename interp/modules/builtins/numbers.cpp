// The builtins that compute with numbers.
#include "interp/objects/module.h"
#include "interp/objects/numbers/arguments.h"
#include "interp/objects/numbers/arithmetic.h"
#include "interp/objects/numbers/complex.h"
#include "interp/objects/text/format_spec.h"

namespace stockade::py {
namespace {

Result<Value> builtin_pow(Vm& vm, Value base, Value exponent, OrNone<Value> modulus) {
  if (!modulus.given) return binary(vm, BinaryOp::Pow, base, exponent);
  if (Value method = type_of(base).special(Special::Pow)) {
    Value result = TRY(call_unbound(vm, method, {base, exponent, modulus.value}));
    if (result != kNotImplemented) return result;
  }
  // There is no reflected form, but a float or a complex anywhere explains its own refusal.
  for (Value operand : {exponent, modulus.value}) {
    if (!is_exact_float(operand) && !is_exact<Complex>(operand)) continue;
    return call_unbound(vm, type_of(operand).special(Special::Pow), {operand, base, modulus.value});
  }
  return raise(vm, exc::TypeError, "unsupported operand type(s) for ** or pow(): '{}', '{}', '{}'",
               type_of(base), type_of(exponent), type_of(modulus.value));
}

Result<Value> builtin_round(Vm& vm, Value number, OrNone<Value> digits) {
  const Value arguments[] = {number, digits.value};
  if (Value result = TRY(call_special(vm, "__round__"_s, {arguments, digits.given ? 2U : 1U})))
    return result;
  return raise(vm, exc::TypeError, "type {} doesn't define __round__ method", type_of(number));
}

template <char kType>
Result<Str*> with_prefix(Vm& vm, ExactInt integer) {
  StrBuilder out(vm);
  TRY(add_formatted_int(vm, out, integer, {.alternate = true, .type = kType}));
  return out.finish();
}

Status check_start(Vm& vm, Value start) {
  if (is<Str>(start))
    return raise(vm, exc::TypeError, "sum() can't sum strings [use ''.join(seq) instead]");
  if (!is<Bytes>(start) && !is<ByteArray>(start)) return {};
  return raise(vm, exc::TypeError, "sum() can't sum {} [use b''.join(seq) instead]",
               is<Bytes>(start) ? "bytes" : "bytearray");
}

[[gnu::flatten]] Result<Value> builtin_sum(Vm& vm, Value iterable, Optional<Value> start) {
  Iteration items = TRY(iterate(vm, iterable));
  Value total = start.value_or(kZero);
  TRY(check_start(vm, total));
  while (Value item = TRY(items.next(vm))) {
    if (item.is_bool() && total.is_small()) item = item == kTrue ? kOne : kZero;
    if (total.is_small() && item.is_small()) {
      total = make_int(vm, total.as_small() + item.as_small());
    } else if (total.is_tagged_float() && item.is_tagged_float()) {
      total = make_float(vm, total.as_tagged_float() + item.as_tagged_float());
    } else {
      total = TRY(binary(vm, BinaryOp::Add, total, item));
    }
  }
  return total;
}

constexpr Member kFunctions[] = {
    function<builtin_pow>("pow", "base, exp, mod")
        .documented("base ** exp, or base ** exp % mod without the large intermediate."),
    function<builtin_round>("round", "number, ndigits")
        .documented("Round to ndigits decimal places, or to an int. Ties go to the even digit."),
    function<builtin_sum>("sum", "iterable, /, start")
        .documented("Add the items of an iterable to start, which is 0 unless given."),
    function<with_prefix<'b'>>("bin").documented("An integer in binary, as in '0b101'."),
    function<with_prefix<'o'>>("oct").documented("An integer in octal, as in '0o17'."),
    function<with_prefix<'x'>>("hex").documented("An integer in hexadecimal, as in '0xff'."),
};

const NativeModule kModule("builtins", kFunctions);

}  // namespace
}  // namespace stockade::py
