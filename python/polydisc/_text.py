"""Numbers and formulas of Python, SymPy and Sage, in the library's notation."""

import importlib
import numbers
import re
from collections.abc import Iterable
from decimal import Decimal
from types import ModuleType

from . import _native
from ._native import Padic, Polydisc
from ._trees import inexact

# A browser takes seconds to typeset a page of digits.
_TYPESET_CHARACTERS = 2000


def system(x: object) -> ModuleType | None:
    """Give the module that reads an object of SymPy or Sage. Neither is imported for those who do not use it."""
    packages = {str(base.__module__).partition(".")[0] for base in type(x).__mro__}
    return next((importlib.import_module(f"polydisc._{name}") for name in ("sympy", "sage") if name in packages), None)


def text(x: object) -> str:
    """Write a number, polydisc, polynomial, objective or relation for the parser."""
    if isinstance(x, str):
        return x
    if isinstance(x, Padic | Polydisc | Decimal):
        return str(x)
    if isinstance(x, bool):
        raise ValueError(
            f"expected a number or a formula, found {x}: "
            "write an equation as a string, as the difference of its sides or with sympy.Eq, and not with =="
        )
    if isinstance(x, numbers.Rational):
        return _native.decimal(x)
    if reader := system(x):
        return str(reader.text(x))
    if isinstance(x, numbers.Real):
        raise inexact(x)
    raise ValueError(f"expected a number or a formula, found {type(x).__name__}")


def names(variables: object) -> list[str]:
    """Write variables, which may be in one string."""
    if isinstance(variables, str):
        return variables.replace(",", " ").split()
    return list(map(text, _native.sequence(variables, "the variables")))


def generators(formulas: Iterable[object]) -> list[str] | None:
    """Give the variables of the rings that polynomials belong to, unless one belongs to none."""
    found: dict[str, None] = {}
    for formula in formulas:
        reader = system(formula)
        if not (own := reader and reader.generators(formula)):
            return None
        found |= dict.fromkeys(own)
    return list(found) or None


def latex(printed: str) -> str:
    """Typeset a printed p-adic number or polydisc, without the middle of a long one."""
    if len(printed) > _TYPESET_CHARACTERS:
        first, last = printed[: _TYPESET_CHARACTERS // 2], printed[-_TYPESET_CHARACTERS // 10 :]
        # A long integer is cut among its digits, and all else between terms.
        first, last = "".join(first.rpartition(" + ")[:2]) or first, "".join(last.partition(" + ")[1:]) or last
        printed = rf"{first} \cdots {last}"
    raised = re.sub(r"\^(?:\(([^()]*)\)|(-?\d+))", r"^{\1\2}", printed)
    return "$" + raised.replace("*", r" \cdot ") + "$"
