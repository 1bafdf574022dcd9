"""Gives `_pydecimal` short paths for finite numbers far from the limits of the exponent.

Each leaves every other case, and any that would spring a trap, to the method that it replaces.
"""

from __future__ import annotations

import _pydecimal
from _imp import _name_as_native  # type: ignore[attr-defined]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_library: Any = _pydecimal
Decimal = _library.Decimal
Context = _library.Context
Inexact = _library.Inexact
Rounded = _library.Rounded
getcontext = _library.getcontext
_original = dict(vars(Decimal))
_original_raise_error = Context._raise_error
_new = object.__new__

__unlimited_int_digits__ = _library.__unlimited_int_digits__ = True

_WIDEST_GAP = 100  # between two exponents, so that aligning them is cheap
_LARGEST_PRECISION = 1000  # for division, which works to the full precision


def _replaces(method: Callable[..., Any]) -> Callable[..., Any]:
    method.__doc__ = _original[method.__name__].__doc__
    method.__qualname__ = f"Decimal.{method.__name__}"
    setattr(Decimal, method.__name__, method)
    return method


def _make(sign: int, digits: str, exponent: int) -> Any:
    number = _new(Decimal)
    number._sign = sign
    number._int = digits
    number._exp = exponent
    number._is_special = False
    return number


def _shorten(sign: int, digits: str, kept: int, rounding: str) -> tuple[str, bool]:
    """The first `kept` digits, rounded, and whether that lost anything."""
    head = digits[:kept]
    tail = digits[kept:].rstrip("0")
    if not tail:
        return head, False
    if rounding == "ROUND_HALF_EVEN":
        goes_up = tail > "5" or (tail == "5" and head[-1] in "13579")
    elif rounding == "ROUND_HALF_UP":
        goes_up = tail >= "5"
    else:
        goes_up = Decimal._pick_rounding_function[rounding](_make(sign, digits, 0), kept) > 0
    return (str(int(head) + 1) if goes_up else head), True


def _signal(context: Any, is_inexact: bool) -> bool:
    """Flags a rounding, unless that takes more than setting the flags."""
    if context.traps[Rounded] or context.traps[Inexact] or context._ignored_flags:
        return False
    context.flags[Rounded] = 1
    if is_inexact:
        context.flags[Inexact] = 1
    return True


def _fit(sign: int, digits: str, exponent: int, context: Any) -> Any:
    """The number, rounded to the context."""
    precision = context.prec
    excess = len(digits) - precision
    if context.Emin <= exponent and exponent + len(digits) < context.Emax and not context.clamp:
        if excess <= 0:
            return _make(sign, digits, exponent)
        rounded, is_inexact = _shorten(sign, digits, precision, context.rounding)
        if len(rounded) == precision and _signal(context, is_inexact):
            return _make(sign, rounded, exponent + excess)
    return _make(sign, digits, exponent)._fix(context)


def _finite_operand(number: Any, other: Any) -> Any:
    """`other` as a Decimal, if both are finite; or else None."""
    if number._is_special:
        return None
    if type(other) is Decimal:
        return None if other._is_special else other
    if type(other) is int:
        return _make(1, str(-other), 0) if other < 0 else _make(0, str(other), 0)
    return None


def _sum(left: Any, right: Any, right_sign: int, context: Any) -> Any:
    """None if the sum is zero, whose sign has rules of its own, or the exponents are far apart."""
    first = -int(left._int) if left._sign else int(left._int)
    second = -int(right._int) if right_sign else int(right._int)
    exponent = left._exp
    gap = exponent - right._exp
    if gap:
        if not -_WIDEST_GAP < gap < _WIDEST_GAP:
            return None
        if gap > 0:
            first *= 10**gap
            exponent -= gap
        else:
            second *= 10**-gap
    total = first + second
    if total > 0:
        return _fit(0, str(total), exponent, context)
    return _fit(1, str(-total), exponent, context) if total else None


@_replaces
def __add__(self: Any, other: Any, context: Any = None) -> Any:
    right = _finite_operand(self, other)
    total = None if right is None else _sum(self, right, right._sign, context or getcontext())
    return _original["__add__"](self, other, context) if total is None else total


@_replaces
def __sub__(self: Any, other: Any, context: Any = None) -> Any:
    right = _finite_operand(self, other)
    total = None if right is None else _sum(self, right, 1 - right._sign, context or getcontext())
    return _original["__sub__"](self, other, context) if total is None else total


@_replaces
def __mul__(self: Any, other: Any, context: Any = None) -> Any:
    right = _finite_operand(self, other)
    if right is None:
        return _original["__mul__"](self, other, context)
    digits = str(int(self._int) * int(right._int))
    return _fit(self._sign ^ right._sign, digits, self._exp + right._exp, context or getcontext())


Decimal.__radd__ = __add__
Decimal.__rmul__ = __mul__


@_replaces
def __truediv__(self: Any, other: Any, context: Any = None) -> Any:
    right = _finite_operand(self, other)
    context = context or getcontext()
    if right is None or right._int == "0" or self._int == "0" or context.prec > _LARGEST_PRECISION:
        return _original["__truediv__"](self, other, context)
    # With this many zeros added, the quotient has more digits than the precision.
    zeros = max(context.prec + 1 + len(right._int) - len(self._int), 0)
    quotient, remainder = divmod(int(self._int) * 10**zeros, int(right._int))
    digits = str(quotient)
    if remainder:
        digits += "1"  # stands for all that follows
        zeros += 1
    else:
        unneeded = min(zeros, len(digits) - len(digits.rstrip("0")))
        digits = digits[: len(digits) - unneeded]
        zeros -= unneeded
    return _fit(self._sign ^ right._sign, digits, self._exp - right._exp - zeros, context)


@_replaces
def quantize(self: Any, exp: Any, rounding: Any = None, context: Any = None) -> Any:
    context = context or getcontext()
    if type(exp) is Decimal and not (self._is_special or exp._is_special or context.clamp):
        digits = self._int
        kept = len(digits) + self._exp - exp._exp
        is_ordinary = context.Emin <= exp._exp < context.Emax - kept and digits != "0"
        if is_ordinary and 0 < kept < context.prec:
            if kept >= len(digits):
                return _make(self._sign, digits.ljust(kept, "0"), exp._exp)
            rounded, is_inexact = _shorten(self._sign, digits, kept, rounding or context.rounding)
            if _signal(context, is_inexact):
                return _make(self._sign, rounded, exp._exp)
    return _original["quantize"](self, exp, rounding, context)


def _raise_error(self: Any, condition: Any, explanation: Any = None, *args: Any) -> Any:
    """The C version's exceptions hold a list of conditions, in place of an explanation."""
    return _original_raise_error(self, condition, [condition], *args)


Context._raise_error = _raise_error
_name_as_native(Decimal)
_name_as_native(Context)
