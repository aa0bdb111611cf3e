"""What users of Sage type, through its preparser. test_sage.py runs this file."""

import re
from pathlib import Path

import pytest
from sage.repl.preparse import preparse

SESSION = """
from passagemath_symbolics import *
from passagemath_pari import *
import fractions, pickle, polydisc
from polydisc import Padic, Polydisc, congruence, minimise, norm, roots, soluble
x, y = var("x y")
R.<t> = QQ[]
S.<v, u> = ZZ[]
K.<a> = NumberField(t^2 - 3)
F.<g> = GF(9)
Q = Qp(7, 5)
third = Polydisc(0, 1, 3).norm(t)
def found(*given, **settings):
    return [root.centre for root in roots(*given, **settings)]
"""


@pytest.fixture(scope="module")
def session():
    names = {}
    exec(preparse(SESSION), names)
    return names


@pytest.mark.parametrize(
    "fact",
    [
        "found(x^2 == 4/9, p=7, precision=4/2, seed=3, time_limit=0.5) == found('x^2 - 4/9', p=7)",
        "found(x^2 - x, p=7, subject_to=x != 0, time_limit=oo) == [(1,)]",
        "found((x - 1/3).function(x), p=7, time_limit=1/2) == [(1/3,)]",
        "found((t^2 - 1)/(2*t + 2), p=7) == [(1,)]",
        "all(found(it, p=7) == [(2, 1)] for f in [[u - 1, v - 2]] for it in (f, S.ideal(f), Sequence(f), vector(f)))",
        "roots(u^2 - 4, p=7).infinite and congruence(u^2 - 1, (40).factor()).count == 8 * 40",
        "len(polydisc.factor(u^2 - 4, p=7)) == 2",
        "roots(R['s']([t, 1]), p=7).variables == ['t', 's']",
        "roots(Q['t'](t^2 - 2), p=7)[0][0].to_sage() == Q(2).sqrt()",
        "found(Zp(7, 5, print_mode='digits')['t'](t^2 - 2), p=7) == found('(1 + O(7^5))*t^2 - 2 + O(7^5)', p=7)",
        "found(Q['t']([O(7^2), 1]), p=7) == [(Padic(0, 7, 2),)]",
        "found(Q['u, v'].gen(0) - 1/7, p=7, variables='u') == [(Padic(1/7, 7, 4),)]",
        "minimise(abs(x)^2 - abs(x), p=3, tolerance=0.0).value == -2/9",
        "minimise(max_symbolic(sqrt(abs(x)), exp(abs(x))), p=3, tolerance=1/100).value == 1",
        "minimise(3*function('Abs')(2*x)^2, p=2, start=1).value == 3/4",
        "minimise(abs(x), p=7, optimiser='mcts', options={'exploration': 3/2}, evaluations=9).evaluations == 9",
        "minimise(lambda d: 1/2 + 2*d.norm(t - 3)^2, p=7, precision=1, variables=[t], evaluations=50).value == 53/98",
        "minimise(lambda d: 0.5, p=7, variables=[t], evaluations=5).value == 0.5",
        "norm(t, {'centre': [1/3], 'digits': [oo]}, p=3).valuations == [[-1]]",
        "Polydisc(vector([1/3, 2]), [oo, 3/2], 7) == Polydisc.parse('(1/3, 2 + O(7^(3/2)))', 7)",
        "Polydisc([0, 0], [1, 2], 3).valuation(u) == 2",
        "Padic(Q(1/7), 7) == Padic(1/7, 7, 4) and Q(8) in Polydisc(1, 1, 7)",
        "Q(2) + Padic(1, 7, 9) == 1/2 * Padic(6, 7, 5) == Padic(3, 7, 5)^1",
        "ZZ(Padic(3, 7)) == 3 and QQ(Padic(1/3, 7)) == 1/3 and Q(Padic(1/3, 7)) == Q(1/3)",
        "all(Padic(z.to_sage(), 7) == z for z in (Padic(1/21, 7, 90), Padic(0, 7, -2), Padic(49, 7, 3), Padic(2, 7)))",
        "isinstance(third, fractions.Fraction) and QQ(third) == third == 1/3 and Q(third) == Q(1/3)",
        "2*third == third*2 == 1 - third and third^2 == 1/9 and 0 < third < 1/2 and -(third + third) == -2/3",
        "pickle.loads(pickle.dumps(third)) == 1/3 and third != 1/2 and {third} == {fractions.Fraction(1r, 3r)}",
    ],
)
def test_it_is_read_as_meant(session, fact):
    assert eval(preparse(fact), session)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("roots(t - a, p=7)", "Number Field"),
        ("roots(F['t'].gen() - g, p=3)", "modulo"),
        ("roots(GF(5)['u, v'].gen() - 3, p=7)", "modulo"),
        ("roots(Zmod(8)['t']['s'].gen(), p=2)", "modulo"),
        ("Padic(GF(5)(3), 7)", "modulo"),
        ("Polydisc([GF(5)(3)], [2], 7)", "modulo"),
        ("roots(Qq(9, 3, names='w')['t'].gen(), p=3)", "Extension"),
        ("roots(ZpFM(7, 5)['t'].gen() - 1, p=7)", "which digits"),
        ("Padic(QpFP(7, 5)(1/3), 7)", "which digits"),
        ("roots(Q['t'](t^2 - 2), p=5)", "cannot mix"),
        ("roots(x - 1e30, p=7)", "float"),
        ("roots(RealField(10)['t'](t - 100), p=7)", "float"),
        ("Padic(0.5, 7)", "float"),
        ("roots(x - I, p=5, variables='x I')", "Number Field"),
        ("roots(x - pi, p=5, variables='x pi')", "constant pi"),
        ("roots(x - exp(1), p=5)", "function"),
        ("roots(x - sqrt(2), p=7)", "exponent"),
        ("roots(t^2 == 2, p=7)", "not with =="),
        ("roots(1/t, p=7)", "divided"),
        ("roots(R[['s']]([1, 2], prec=3), p=7)", "Power Series"),
        ("Q(Padic(3, 7, 2))", "to_sage"),
    ],
)
def test_it_is_refused_with_the_cause(session, call, cause):
    with pytest.raises(ValueError, match=cause):
        eval(preparse(call), session)


def test_random_polynomials_keep_their_values(session):
    script = """
set_random_seed(0)
for ring in QQ["x, y"], QQ["x"]["y"], PolynomialRing(ZZ, "y", sparse=True):
    for _ in range(15):
        f, (c, d) = ring.random_element(3), (QQ.random_element(), QQ.random_element())
        value = SR(str(f)).subs(x=c, y=d)
        forms = [f, SR(str(f)), f^2, SR(str(f))^2 + 1]
        wanted = [QQ(it).valuation(3) for it in (value, value, value^2, value^2 + 1)]
        assert norm(forms, [(c, d)], p=3, variables=[x, y]).valuations == [wanted], f
"""
    exec(preparse(script), dict(session))


def test_the_tutorial_runs(session):
    page = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
    (block,) = re.findall(r"^```sage\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    exec(preparse(block), dict(session))


def test_ctrl_c_stops_a_call(session):
    script = """
from cysignals.alarm import alarm
alarm(0.2)
minimise("|x^2 + y^2 + z^2 - 7| + |x*y - z^3|", p=101, optimiser="mcts", black_box=True, time_limit=60)
"""
    with pytest.raises(KeyboardInterrupt):
        exec(preparse(script), dict(session))
