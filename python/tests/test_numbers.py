"""Padic, Polydisc and their pictures."""

import math
import operator
import pickle
from fractions import Fraction
from xml.etree import ElementTree

import pytest

from polydisc import Padic, Polydisc, plot


@pytest.mark.parametrize("op", [operator.add, operator.sub, operator.mul, operator.truediv])
@pytest.mark.parametrize("b", [7, Fraction(-3, 10), 2**70])
def test_operators_agree_with_fractions(op, b):
    a = Fraction(28, 25)
    assert op(Padic(a, 5), b) == op(a, b)
    assert op(b, Padic(a, 5)) == op(b, a)
    assert (op(b, Padic(a, 5, 9)) - op(b, a)).may_be_zero()
    assert (op(Padic(a, 5, 9), Padic(b, 5, 9)) - op(a, b)).may_be_zero()


def test_what_is_known_of_a_number():
    x = Padic("28/25", 5, 3)
    assert str(x) == "3*5^-2 + 1 + O(5^3)"
    assert (x.p, x.precision, x.valuation(), abs(x)) == (5, 3, -2, 25)
    assert x.digits() == [3, 0, 1, 0, 0]
    assert x == Padic(str(x), 5) == 0 - (-x) != x.centre
    assert x**-2 == 1 / (x * x)
    assert x._repr_latex_() == r"$3 \cdot 5^{-2} + 1 + O(5^{3})$"
    assert Padic(0, 5).valuation() == math.inf
    assert len({Padic("1/3", 5), Fraction(1, 3), x, Padic(x, 5)}) == 2


def test_a_long_number_is_typeset_without_its_middle():
    typeset = Padic(-1, 5, 5000)._repr_latex_()
    assert len(typeset) < 5000 and typeset.endswith(r"4 \cdot 5^{4999} + O(5^{5000})$") and r"+  \cdots  +" in typeset


def test_functions():
    assert str(Padic(-1, 5, 4).sqrt()) == "2 + 5 + 2*5^2 + 5^3 + O(5^4)"
    assert Padic(5, 5, 8).exp().log() == Padic(5, 5, 8)
    assert Padic(2, 5).teichmuller(4) == Padic(-1, 5, 4).sqrt()
    assert Padic("2/3", 5, 9).reconstruct() == Fraction(2, 3)


def test_tree_of_discs():
    disc = Polydisc([9], [2], 2)
    assert (disc.centre, disc.digits, disc.p, str(disc)) == (
        (1,),
        (2,),
        2,
        "1 + O(2^2)",
    )
    assert {disc} == {Polydisc.parse("5 + O(2^2)", 2)}
    left, right = disc.children()
    assert left < disc and left <= disc and left in disc and not left <= right
    assert left | right == left.join(right) == left.parent() == disc
    assert left.distance(right) == Fraction(1, 4)
    assert left.distance(right, "valuative") == 2
    assert left.distance(1, "valuative") == math.inf
    assert disc != "1 + O(2^2)"
    assert next(Polydisc([0], [0], "2^127 - 1").children()).digits == (1,)


def test_points_in_a_polydisc():
    disc = Polydisc([1], [2], 2)
    assert 5 in disc and Fraction(1, 3) not in disc
    assert Padic(1, 2, 9) in disc and Padic(0, 2, 1) not in disc
    assert (5, 0) in Polydisc([1, 0], [2, math.inf], 2)
    with pytest.raises(ValueError, match="too few digits"):
        operator.contains(disc, Padic(1, 2, 1))


def test_norms():
    disc = Polydisc([1], [5], 2)
    assert (disc.norm("T^2 - 1"), disc.valuation("T^2 - 1")) == (Fraction(1, 64), 6)
    assert isinstance(disc.norm("T"), Fraction)
    assert Polydisc([0], [0.5], 2).norm("T") == pytest.approx(2**-0.5)
    assert Polydisc([1], [math.inf], 2).norm("T - 1") == 0
    assert Polydisc([0, 0], [1, 2], 3).norm("y", ["x", "y"]) == Fraction(1, 9)


@pytest.mark.parametrize(
    "x",
    [
        Padic("1/3", 5),
        Padic(0, 5, -2),
        Padic("-7/5", 5, 7000),
        Polydisc([1, "1/3", 0, 2], [3, math.inf, Fraction(-1, 3), 0.1], 2),
        plot.Picture("<svg/>"),
    ],
    ids=lambda x: type(x).__name__,
)
def test_pickles(x):
    assert pickle.loads(pickle.dumps(x)) == x


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Padic(1, 6), "prime"),
        (lambda: Padic(0.1, 5), "float"),
        (lambda: Padic(1, 5, 10**12), "limit"),
        (lambda: Padic(1, 5, 2.5), "precision"),
        (lambda: Padic(1, 5) / 0, "zero"),
        (lambda: Padic(1, 5) + Padic(1, 7), "7"),
        (lambda: Padic(3, 5) ** 10**15, "limit"),
        (lambda: Padic(2, 5, 9).sqrt(), "square"),
        (lambda: abs(Padic(0, 5, 3)), "valuation"),
        (lambda: Polydisc([1, 2], [1], 2), "coordinates"),
        (lambda: Polydisc({1, 2}, [1, 1], 2), "no order"),
        (lambda: Polydisc([1], [math.nan], 2), "NaN"),
        (lambda: Polydisc([Padic(1, 2, 3)], [4], 2), "not known"),
        (lambda: Polydisc([1], [1], 2).norm("x + y"), "coordinates"),
        (lambda: Polydisc([1], [1], 2).children([1]), "coordinate"),
        (lambda: Polydisc([1], [1], 2).distance(1, "flat"), "valuative"),
        (lambda: Polydisc([0], [2000.5], 2).norm("x"), "range of floats"),
        (lambda: Polydisc([0], [-2000.5], 2).norm("x"), "range of floats"),
        (lambda: Padic(1 << (1 << 24), 5), "limit"),
        (lambda: Polydisc(range(10**15), [], 5), "limit"),
        (lambda: list(Polydisc(0, 0, 2**61 - 1).children()), "limit"),
        (lambda: plot.hull([1, 2]), "prime"),
        (lambda: plot.tree("|x|", 2, start=Polydisc([0], [0], 3)), "3"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_pictures(tmp_path):
    for picture in [
        plot.tree("|T^2 - 1|", 2, precision=2, title="a<b"),
        plot.heat_map("|x - y|", 2, precision=1, title="a<b"),
        plot.hull([Polydisc([1], [3], 2), 5, "1/3"], title="a<b"),
    ]:
        picture.save(tmp_path / "picture.svg")
        assert "a<b" in "".join(ElementTree.parse(tmp_path / "picture.svg").getroot().itertext())
        assert picture._repr_svg_().startswith("<svg")
