"""Python functions as objectives."""

import math
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
import sympy

import polydisc
from polydisc import Polydisc


def distance(disc):
    """|x - 5| over Q_2, by a call within the call."""
    return Fraction(1, 2 ** polydisc.norm("x - 5", disc, p=2).valuations[0][0])


@pytest.mark.parametrize("optimiser", [None, "doo", "greedy"])
@pytest.mark.parametrize("kind", [Fraction, float, np.float32, sympy.Rational])
def test_a_function_is_minimised(optimiser, kind):
    found = polydisc.minimise(
        lambda disc: kind(distance(disc)),
        p=2,
        variables="x",
        precision=4,
        optimiser=optimiser,
        evaluations=60,
    )
    assert found.best == Polydisc([5], [4], 2) and found.value == Fraction(1, 16)
    assert isinstance(found.value, float) == (kind in (float, np.float32))
    assert found.lower_bound is None and found.status != "optimal"


def test_start_gives_the_dimension_and_the_prime():
    start = Polydisc([1, 2], [1, 1], 3)
    found = polydisc.minimise(lambda disc: -sum(disc.digits), start=start, precision=2)
    assert found.value == -4 and found.variables == ["x1", "x2"]


@pytest.mark.parametrize("optimiser", ["mcts", "doo", "greedy", "random"])
def test_a_slow_function_stays_on_its_thread(optimiser):
    def search(_):
        threads = set()

        def slow(disc):
            threads.add(threading.get_ident())
            time.sleep(0.001)
            return distance(disc)

        polydisc.minimise(slow, p=2, variables="x", optimiser=optimiser, evaluations=30)
        return threads == {threading.get_ident()}

    with ThreadPoolExecutor(3) as pool:
        assert all(pool.map(search, range(3)))


@pytest.mark.parametrize("calls", [0, 5])
@pytest.mark.parametrize("error", [KeyError("mine"), KeyboardInterrupt()])
def test_an_exception_comes_back_as_itself(calls, error):
    seen = []

    def failing(disc):
        seen.append(disc)
        if len(seen) > calls:
            raise error
        return distance(disc)

    with pytest.raises(type(error)) as caught:
        polydisc.minimise(failing, p=2, variables="x")
    assert caught.value is error and len(seen) == calls + 1


@pytest.mark.parametrize(
    ("value", "keywords", "cause"),
    [
        (None, {}, "to return"),
        ("1", {}, "to return"),
        (math.nan, {}, "NaN|not a number"),
        (1, {"variables": None}, "`variables` or `start`"),
        (1, {"start": "(O(2), O(2))"}, "dimension 2"),
        (1, {"subject_to": "x = 1"}, "`subject_to`"),
        (1, {"optimiser": "gradient"}, "needs the expression"),
        (1, {"p": None, "field": "F2((t))"}, "Q_p only"),
    ],
)
def test_errors_name_their_cause(value, keywords, cause):
    with pytest.raises(ValueError, match=cause):
        polydisc.minimise(lambda _: value, **{"p": 2, "variables": "x"} | keywords)
