"""Other systems' numbers and formulas as text."""

from fractions import Fraction

import numpy
import pytest
import sympy
from sympy import Abs, Eq, Max, Min, Poly, Rational
from sympy.abc import x, y

import polydisc
from polydisc import Padic, Polydisc, plot
from polydisc._text import text


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (Fraction(-1, 3), "-1/3"),
        (numpy.int64(7), "7"),
        (Rational(2, 3), "2/3"),
        (Padic(6, 5, 2), "1 + 5 + O(5^2)"),
        (Eq(y**2, x), "y^2 == x"),
        (Abs(x) <= Rational(1, 2), "abs(x) <= 1/2"),
        (Poly(x**2 - 2), "-2 + x^2"),
        (3 * sympy.Function("abs")(2 * x), "3*abs(2*x)"),
    ],
)
def test_text(value, written):
    assert text(value) == written


def test_long_integer():
    assert Padic(text(10**5000), 5) == 10**5000


def test_a_polynomial_brings_the_variables_of_its_ring():
    assert polydisc.roots([Poly(x - 1, y, x), Poly(y - 2, y, x)], p=5)[0].centre == (2, 1)
    assert polydisc.congruence(Poly(x, x, y), 3).count == 3
    assert Polydisc([0, 0], [1, 2], 3).valuation(Poly(y, x, y)) == 2
    assert len(polydisc.factor(Poly(x**2 - 1, x, y), p=5)) == 2


def test_lists_of_any_kind():
    system = [x - 1, y - 2]
    for given in sympy.Matrix(system), sympy.groebner(system), numpy.array(system), iter(system), set(system):
        assert polydisc.roots(given, p=5)[0].centre == (1, 2)


def test_depth_and_length_are_limited():
    assert polydisc.norm(sympy.horner(sum(x**k for k in range(100))), 1, p=5).valuations == [[2]]
    deep = shared = x
    for _ in range(3000):
        deep = sympy.Add(deep, 1, evaluate=False)
    for _ in range(60):
        shared = sympy.Add(shared, shared, evaluate=False)
    for expression, cause in (deep, "depth"), (shared, "length"):
        with pytest.raises(ValueError, match=cause):
            text(expression)


def test_the_parser_reads_sympy():
    assert Polydisc([1, 1], [3, 3], 2).norm(x**2 / 2 - y / 2) == Fraction(1, 4)
    objective = Max(sympy.sqrt(Abs(x)), Min(Abs(x - 1), 2) ** 2) + sympy.E
    typed = "max(|x|^(1/2), min(2, |x - 1|)^2) + exp(1)"
    assert plot.tree(objective, 2, precision=1, title="") == plot.tree(typed, 2, precision=1, title="")


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (0.1, "float"),
        (x / 2.0, "float"),
        (x**2 == 2, "sympy.Eq"),
        (Eq(x, x), "reduced"),
        (Poly(x + 4, modulus=5), "modulo"),
        (None, "NoneType"),
        (x - sympy.I, "constant I"),
        (sympy.sin(x), "`sin`"),
        (sympy.Symbol("a+b") ** 2, "one name"),
        (sympy.Symbol("x²"), "one name"),
        (x - sympy.Symbol("x", real=True), "two different symbols"),
        (sympy.Symbol("A", commutative=False), "commute"),
        (sympy.ring("t", sympy.GF(5))[1], "modulo"),
        (Poly(x * y, x, domain=sympy.GF(5)[y]), "modulo"),
    ],
)
def test_refused(value, cause):
    with pytest.raises(ValueError, match=cause):
        text(value)
