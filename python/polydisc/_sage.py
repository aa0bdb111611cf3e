"""Sage's objects in the library's notation, and numbers on their way back."""

import math
import numbers
from typing import Any

import sage.rings.integer  # noqa: F401 (the other modules can be imported only after it)
from sage.rings.abc import pAdicField, pAdicRing
from sage.rings.fraction_field_element import FractionFieldElement
from sage.rings.ideal import Ideal_generic
from sage.rings.infinity import Infinity
from sage.rings.integer_ring import ZZ
from sage.rings.polynomial.multi_polynomial import MPolynomial
from sage.rings.polynomial.polynomial_element import Polynomial
from sage.rings.rational_field import QQ
from sage.structure.element import Expression, RingElement
from sage.structure.factorization import Factorization

from . import _native
from ._trees import Node, Operation, Variable, inexact, write

_OPERATORS = {"add_vararg": "+", "mul_vararg": "*", "pow": "^"}
_OPERATORS |= {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}


def text(x: Any) -> str:
    """Write a number, an expression, a polynomial, a relation, a factorisation, or an ideal as a list."""
    if isinstance(x, Ideal_generic):
        return f"[{', '.join(map(text, x.gens()))}]"
    return "inf" if x is Infinity else write(x, _node)


def generators(x: Any) -> list[str] | None:
    """Name the variables of the ring of a polynomial or an ideal, if it has one."""
    if isinstance(x, Ideal_generic):
        return generators(x.ring().zero())
    if isinstance(x, FractionFieldElement):
        return generators(x.numerator())
    if not isinstance(x, Polynomial | MPolynomial):
        return None
    return [*(generators(x.base_ring().zero()) or ()), *x.parent().variable_names()]


def number(x: _native.Padic) -> Any:
    """Give a number in Sage, with the precision that it has."""
    if x.precision is None:
        return QQ(x.centre)
    from sage.rings.padics.factory import Qp

    digits = 0 if x.may_be_zero() else x.precision - x.valuation()
    return Qp(x.p, max(digits, 20))(QQ(x.centre), absprec=x.precision)


def _node(x: Any) -> Node:
    if isinstance(x, Variable | Operation):
        return x
    if isinstance(x, numbers.Rational):
        return _native.decimal(x)
    if isinstance(x, float | complex):
        raise inexact(x)
    if isinstance(x, Expression):
        return _expression(x)
    if isinstance(x, Polynomial | MPolynomial):
        return _polynomial(x)
    if isinstance(x, FractionFieldElement):
        return _node(x.numerator()) if x.denominator() == 1 else Operation("/", [x.numerator(), x.denominator()])
    if isinstance(x, Factorization):
        return Operation("*", [x.unit(), *(Operation("^", power) for power in x)])
    if not isinstance(x, RingElement):
        raise ValueError(f"expected a number or a formula, found {type(x).__name__}")
    _check_constants(x.parent())
    if (precision := x.precision_absolute()) == math.inf:
        return "0"
    # Sage does not lift O(p^-n) to a fraction.
    return f"{_native.decimal(0 if x.is_zero() else x.lift())} + O({x.parent().prime()}^{precision})"


def _expression(x: Any) -> Node:
    if x.is_symbol():
        return Variable(str(x))
    if x.is_numeric():
        return _node(x.pyobject())
    if (head := x.operator()) is None:
        raise ValueError(f"the constant {x} is not a fraction")
    name = head.name() if hasattr(head, "name") else getattr(head, "__name__", type(head).__name__)
    return Operation(_OPERATORS.get(name, name), x.operands())


def _polynomial(f: Any) -> Node:
    ring = f.parent()
    if ring.base_ring() in (ZZ, QQ):
        return str(f)
    constants = ring.base_ring()
    while isinstance(constants.zero(), Polynomial | MPolynomial):
        constants = constants.base_ring()
    _check_constants(constants)
    if len(set(names := generators(f) or [])) < len(names):
        raise ValueError(f"two variables have one name in {ring}")
    # The dict of a dense polynomial leaves out a coefficient O(p^n), which is not known to be 0.
    is_dense = isinstance(f, Polynomial) and not ring.is_sparse()
    variables, terms = [Variable(name) for name in ring.variable_names()], []
    monomials: Any = enumerate(f.list()) if is_dense else f.dict().items()
    for powers, c in monomials:
        exponents = zip(variables, [powers] if isinstance(f, Polynomial) else powers)
        terms.append(Operation("*", [c, *(Operation("^", pair) for pair in exponents if pair[1])]))
    return Operation("+", terms) if terms else "0"


def _check_constants(ring: Any) -> None:
    """Refuse any ring but Z, Q, Z_p and Q_p. Its elements would pass for integers or for variables."""
    if isinstance(ring, pAdicRing | pAdicField) and ring.absolute_degree() == 1:
        if ring.is_fixed_mod() or ring.is_floating_point() or ring.is_relaxed():
            raise ValueError(f"{ring} does not say which digits are known: use a capped precision")
    elif ring not in (ZZ, QQ):
        if ring.characteristic():
            raise ValueError(f"the elements of {ring} are taken modulo an integer: lift them, or give strings")
        if isinstance(ring.zero(), numbers.Complex) and not ring.is_exact():
            raise inexact(ring)
        raise ValueError(
            f"the elements of {ring} are not fractions or in Q_p. Over an extension, give strings in its "
            'generator and a `field` such as "Q3[w]/(w^2 + 1)"'
        )
