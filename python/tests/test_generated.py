"""Generated inputs through each reader of the package. POLYDISC_ROUNDS asks for more than the quick few."""

import math
import operator
import os
import pickle
import random
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy

import polydisc
from polydisc import DiscClassifier, DiscRegressor, Padic, Polydisc, SymbolicRegressor, plot

SYMBOLS = sympy.symbols("x y_1 e")
PRIMES = [2, 3, 7, 2**61 - 1, 2**64 + 13]


@pytest.fixture(params=range(int(os.environ.get("POLYDISC_ROUNDS", "1"))))
def draw(request):
    return random.Random(request.param)


def fraction(draw):
    size = draw.choice([3, 50, 2**64])
    return Fraction(draw.randint(-size, size), draw.choice([1, 1, draw.randint(1, size)]))


def tree(draw, depth, leaf, heads):
    if not depth or draw.random() < 0.2:
        return leaf()
    head, evaluate = draw.choice(heads), draw.random() < 0.5
    if head is sympy.Pow:
        return head(tree(draw, depth - 1, leaf, heads), draw.randint(1, 3), evaluate=evaluate)
    parts = [tree(draw, depth - 1, leaf, heads) for _ in range(draw.randint(2, 3))]
    return head(*parts, evaluate=evaluate and head in (sympy.Add, sympy.Mul))


def polynomial(draw, depth):
    leaf = lambda: draw.choice([*SYMBOLS, sympy.S(fraction(draw)), sympy.S(fraction(draw))])
    return tree(draw, depth, leaf, [sympy.Add, sympy.Mul, sympy.Pow])


def test_a_sympy_polynomial_keeps_its_values(draw):
    for _ in range(40):
        f, point = polynomial(draw, 3), [fraction(draw) for _ in SYMBOLS]
        poly = sympy.Poly(f.doit(), *SYMBOLS)
        value = poly(*map(sympy.S, point))
        relations = [sympy.Eq(form, value, evaluate=False) for form in (f, poly.as_expr())]
        found = polydisc.norm([*relations, poly - value, poly - value + 3], [point], p=3, variables=SYMBOLS)
        assert found.valuations == [[math.inf] * 3 + [1]], f


def test_a_sympy_objective_keeps_its_values(draw):
    norm = sympy.Function("abs", real=True)
    leaf = lambda: draw.choice([norm(polynomial(draw, 1)), sympy.S(fraction(draw))])
    for _ in range(15):
        objective = tree(draw, 2, leaf, [sympy.Add, sympy.Mul, sympy.Pow, sympy.Max, sympy.Min])
        point = [fraction(draw) for _ in SYMBOLS]
        at = dict(zip(SYMBOLS, map(sympy.S, point)))
        sizes = {f: sympy.S(abs(Padic(f.args[0].xreplace(at).doit(), 3))) for f in objective.atoms(norm)}
        found = polydisc.minimise(objective, p=3, start=point, variables=SYMBOLS)
        assert found.value == objective.xreplace(sizes).doit(), objective


def oddities():
    x, loop = SYMBOLS[0], []
    loop.append(loop)
    numbers = [0, 1, -1, 2, 7, 10**30, -(2**63), 10**5000, 0.5, 2.0, 1e300, math.inf, -math.inf, math.nan, 1j, True]
    numbers += [
        Fraction(7),
        Fraction(-1, 7),
        Fraction(10**300, 3),
        Decimal("0.1"),
        Decimal("NaN"),
        Decimal("1e999999999"),
    ]
    arrays = [np.int8(3), np.uint64(2**64 - 1), np.float32(2), np.True_, np.array(3), np.arange(2), np.ones((2, 2))]
    arrays += [np.timedelta64(3), np.str_("x"), pd.NA, pd.Series([1, 2])]
    texts = ["", "7", "x", "x y", "|x|", "x^2 - 2", "1/0", "inf", "O(7^2)", "F4((t))", "Zp", "\ud800", "\0", b"7"]
    symbolic = [x, abs(x), sympy.oo, sympy.nan, sympy.S(7), 1 / x, x < 1, sympy.Matrix([x]), sympy.Poly(x), sympy.sin]
    ours = [
        Padic(3, 7),
        Padic(0, 7, 2),
        Padic(1, 5, 3),
        Polydisc(1, 2, 7),
        Polydisc([], [], 7),
        polydisc.Region((), ()),
    ]
    others = [None, object(), int, [], [[]], [1, 2], ["x", None], {}, {1: 2}, {"centre": [1], "digits": 2}, {1}, loop]
    return numbers + arrays + texts + symbolic + ours + others


def test_odd_keywords_are_answered_or_refused(draw):
    odd = oddities()
    common = ["p", "field", "precision", "variables", "seed", "evaluations", "time_limit"]
    inside, system = ["start", "subject_to"], {"polynomials": "x^2 - 2", "p": 7}
    method = ["optimiser", "options", "black_box", "tolerance", "radii", "memory", "history", "regions"]
    tasks = [
        (polydisc.norm, system | {"discs": "1"}, []),
        (polydisc.roots, system, [*inside, "domain"]),
        (polydisc.factor, system, []),
        (polydisc.soluble, system, [*inside, "domain", "projective", "everywhere"]),
        (polydisc.congruence, {"polynomials": "x^2 - 2", "modulus": 49}, ["classes"]),
        (polydisc.minimise, {"objective": "|x - 2|", "p": 7}, inside + method),
    ]
    for _ in range(400):
        task, problem, own = draw.choice(tasks)
        changes = {name: draw.choice(odd) for name in draw.sample([*problem, *common, *own], draw.choice([1, 1, 2]))}
        with suppress(ValueError, TypeError):
            answer = task(**problem | {"time_limit": 1} | changes)
            copy = pickle.loads(pickle.dumps(answer))
            assert copy == answer and repr(copy) == repr(answer)


def test_odd_operands_are_answered_or_refused(draw):
    odd, x, disc = oddities(), Padic(2, 7, 5), Polydisc(1, 1, 7)
    operators = [operator.add, operator.mul, operator.truediv, operator.pow, operator.eq, operator.le]
    calls = [
        *((Padic, [1, 7, 3]), (Polydisc, [1, 2, 7]), (Polydisc.parse, ["1", 7])),
        *((x.truncate, [1]), (x.teichmuller, [1]), (disc.join, [1]), (disc.parent, [0]), (disc.children, [[0]])),
        *((disc.norm, ["x", "x"]), (disc.distance, [1, "absolute"]), (disc.__contains__, [1])),
        *((plot.hull, [[1, 2], 7]), (lambda f, p, k: plot.tree(f, p, precision=k, start=1), ["|x|", 7, 1])),
    ]
    for _ in range(600):
        call, arguments = draw.choice(calls)
        place = draw.randrange(len(arguments))
        with suppress(ValueError, TypeError):
            repr(call(*arguments[:place], draw.choice(odd), *arguments[place + 1 :]))
        with suppress(ValueError, TypeError):
            draw.choice(operators)(draw.choice([x, Padic(2, 7), disc]), draw.choice(odd))


def test_numbers_agree_with_fractions_and_come_back_whole(draw):
    for _ in range(100):
        p, a, b = draw.choice(PRIMES), fraction(draw), fraction(draw)
        x, y = (Padic(value, p, draw.choice([None, draw.randint(-3, 200)])) for value in (a, b))
        for operation in [operator.add, operator.sub, operator.mul] + [operator.truediv] * (not y.may_be_zero()):
            assert (operation(x, y) - operation(a, b)).may_be_zero()
        digits = [draw.choice([math.inf, draw.randint(-5, 200), Fraction(7, 3), draw.uniform(-3, 9)]) for _ in "ab"]
        disc = Polydisc([a, b], digits, p)
        assert (a, b) in disc and Padic(str(x), p) == x and Polydisc.parse(str(disc), p) == disc
        assert pickle.loads(pickle.dumps((x, disc))) == (x, disc)
        assert polydisc.norm("x*y - 1", disc).valuations == polydisc.norm("x*y - 1", str(disc), p=p).valuations


def columns(codes):
    """The same three groups as many kinds of column."""
    names = np.array(["ant", "bee", "é<&"])[codes]
    gaps = np.where(codes == 0, None, names)
    numbers = [pd.Series(codes, dtype=kind) for kind in ("uint8", "float16", "Int64", "Float32", object, "category")]
    texts = [pd.Series(it, dtype=kind) for it in (names, gaps) for kind in (object, "str", "string", "category")]
    times = pd.Series(pd.to_datetime(codes * 400, unit="D"))
    others = [times, times.dt.tz_localize("UTC"), times - times[0], times.dt.to_period("M"), times.dt.date]
    others += [pd.Series(pd.cut(codes, 3)), pd.Series(pd.arrays.SparseArray(codes)), pd.Series(names.astype("U9"))]
    for cells in (
        [False, True, None],
        [1, "b", None],
        [0, 10**30, 2 * 10**30],
        [b"a", b"b", b"c"],
        ["a\0b", "a\0c", "d"],
    ):
        others.append(pd.Series([cells[code] for code in codes], dtype=object))
    others += [pd.Series([kind(int(code)) for code in codes]) for kind in (Decimal, Fraction)]
    with suppress(ImportError):
        others += [pd.Series(gaps, dtype="string[pyarrow]")]
        others += [it.convert_dtypes(dtype_backend="pyarrow") for it in (numbers[0], texts[0], times)]
    return numbers + texts + others


def test_any_kind_of_column_is_learned_from(draw):
    codes = np.array(draw.sample([0, 1, 2] * 12, 36))
    for cells in columns(codes):
        X = pd.DataFrame({"a": cells})
        model = DiscRegressor(draw.choice([None, ["a"]])).fit(X, 10.0 * codes)
        found = pickle.loads(pickle.dumps(model)).predict(X[::-1])
        assert found == pytest.approx(10.0 * codes[::-1], abs=4), cells


def test_odd_frames_are_learned_from_or_refused(draw):
    odd, codes = oddities(), np.arange(12) % 3
    kinds, names = columns(codes), ["a", "a ", "A", "", "y", 0, 1.5, ("a", 1), None, "\ud800", "x0"]
    for _ in range(40):
        parts = [draw.choice(kinds) for _ in range(draw.randint(1, 3))]
        parts[0] = draw.choice([parts[0], pd.Series(draw.choices(draw.sample(odd, 2), k=12), dtype=object)])
        X = pd.concat(parts, axis=1)
        X.columns = pd.Index(draw.choices(names[: draw.choice([5, 11])], k=len(parts)), object, tupleize_cols=False)
        rows = draw.choice([12, 12, 12, 2, 1, 0])
        X, y = draw.choice([X, X, X.to_numpy()])[:rows], draw.choice([codes, draw.choice(kinds)])[:rows]
        model = draw.choice([DiscRegressor(), DiscClassifier([0]), SymbolicRegressor(samples=2, openings=False)])
        with suppress(ValueError, TypeError):
            assert len(model.fit(X, y).predict(X)) == rows
