"""The fractions in results."""

import fractions
import operator
import sys
from collections.abc import Callable
from typing import Any


class Fraction(fractions.Fraction):
    """A fraction that also works with the numbers of Sage, where every literal is one.

    Python's own raises on `2 * x` and `x < 1` there, makes a float of `x^2`, and is never `== 1/3`.
    """

    __slots__ = ()

    def __neg__(self) -> "Fraction":
        return Fraction(super().__neg__())

    def __abs__(self) -> "Fraction":
        return Fraction(super().__abs__())


def fraction(numerator: int, denominator: int) -> fractions.Fraction:
    """Give Python's own fraction, unless Sage is in use."""
    return (Fraction if "sage.rings.rational" in sys.modules else fractions.Fraction)(numerator, denominator)


def _extend(name: str, in_sage: Callable[[Any, Any], Any]) -> None:
    plain = getattr(fractions.Fraction, name)

    def method(self: Fraction, other: Any) -> Any:
        if str(type(other).__module__).startswith("sage."):
            return in_sage(sys.modules["sage.rings.rational"].Rational((self.numerator, self.denominator)), other)
        result = plain(self, other)
        return Fraction(result) if type(result) is fractions.Fraction else result

    setattr(Fraction, name, method)


def _reflected(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda a, b: operation(b, a)


for _name in "add", "sub", "mul", "truediv", "floordiv", "mod", "pow":
    _extend(f"__{_name}__", getattr(operator, _name))
    _extend(f"__r{_name}__", _reflected(getattr(operator, _name)))
for _name in "eq", "lt", "le", "gt", "ge":
    _extend(f"__{_name}__", getattr(operator, _name))
