"""SymPy's objects in the library's notation."""

from typing import Any

import sympy

from . import _native
from ._trees import Node, Operation, Variable, inexact, write

_POLYNOMIALS = (sympy.Poly, sympy.polys.rings.PolyElement)


def text(x: object) -> str:
    """Write a number, an expression, a polynomial or a relation."""
    return "inf" if x is sympy.oo else write(x, _node)


def generators(x: Any) -> list[str] | None:
    """Name the variables of a polynomial's ring, if it has one."""
    if not isinstance(x, _POLYNOMIALS):
        return None
    own = x.gens if isinstance(x, sympy.Poly) else x.ring.symbols
    others = sorted(map(text, x.as_expr().free_symbols - set(own)))
    return [*map(text, own), *others] if all(gen.is_symbol for gen in own) else None


def _node(x: Any) -> Node:
    if isinstance(x, _POLYNOMIALS):
        domain = x.domain if isinstance(x, sympy.Poly) else x.ring.domain
        while domain.is_Composite:
            domain = domain.domain
        if domain.is_FiniteField:
            raise ValueError(f"a polynomial over {domain} has coefficients modulo a prime: use its as_expr()")
        x = x.as_expr()
    while isinstance(x, sympy.UnevaluatedExpr):
        x = x.args[0]
    if isinstance(x, sympy.Rel):
        return Operation(x.rel_op, x.args)
    if isinstance(x, sympy.logic.boolalg.BooleanAtom):
        raise ValueError(f"SymPy has reduced the relation to {x}: write it as a string")
    if not isinstance(x, sympy.Expr) or x.is_Matrix:
        raise ValueError(f"expected a number or a formula, found {type(x).__name__}")
    if x.is_Rational:
        return _native.decimal(x)
    if x.is_Float:
        raise inexact(x)
    if x.is_symbol:
        if not x.is_commutative:
            raise ValueError(f"the symbol {x} does not commute")
        return Variable(f"{x.name}_{x.dummy_index}" if x.is_Dummy else x.name, x)
    if x is sympy.E:
        return Operation("exp", [sympy.S.One])
    if x.is_Atom:
        raise ValueError(f"the constant {x} is not a fraction")
    return Operation("+" if x.is_Add else "*" if x.is_Mul else "^" if x.is_Pow else type(x).__name__, x.args)
