// Complex numbers.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

struct ComplexNumber {
  double real;
  double imag;
};

struct Complex : Object {
  static Type klass;

  ComplexNumber number;
};

// What cmath accepts: a complex, __complex__, or what to_double() does.
Result<ComplexNumber> to_complex(Vm& vm, Value value);
// For Add, Sub, Mul, TrueDiv and Pow.
Result<Value> complex_binary(Vm& vm, BinaryOp op, ComplexNumber left, ComplexNumber right);
// The divisor is not zero.
ComplexNumber complex_quotient(ComplexNumber dividend, ComplexNumber divisor);

}  // namespace stockade::py
