"""The tasks of the batch format, as functions. The native part checks their options."""

import json
import math
import numbers
import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any, Literal, TypedDict, Unpack

from . import _native
from ._answers import Factorisation, Norms, Outcome, Region, Residues, Roots, Solubility
from ._native import Polydisc
from ._text import generators, names, system, text


class Settings(TypedDict, total=False):
    """The keywords of every task. One that is None counts as absent."""

    p: object
    field: str | None
    precision: int | None
    variables: Sequence[object] | None
    seed: int | None
    evaluations: int | None
    time_limit: float | None


class _Inside(Settings, total=False):
    start: object
    subject_to: object


class _Minimise(_Inside, total=False):
    optimiser: str | None
    options: Mapping[str, object] | None
    black_box: bool | None
    tolerance: float | Fraction | str | None
    radii: Literal["rational", "real", "zero"] | None
    memory: int | None
    history: bool | None
    regions: int | None


class _Roots(_Inside, total=False):
    domain: Literal["Qp", "Zp"] | None


class _Soluble(_Roots, total=False):
    projective: bool | None
    everywhere: bool | None


class _Congruence(Settings, total=False):
    classes: int | None


def norm(polynomials: object, discs: object, **settings: Unpack[Settings]) -> Norms:
    """Find the norm of each polynomial on each polydisc.

    Either argument is one or a list. A polydisc is a `Polydisc`, its printed form, a
    dict with `centre` and `digits`, or a point. The other keywords are as for `roots`.

    >>> norm("T^2 - 1", "1 + O(2^3)", p=2).valuations
    [[4]]
    """
    discs = _native.items(discs)
    primes = {disc.p if isinstance(disc, Polydisc) else None for disc in discs}
    if len(primes) == 1 and None not in primes and settings.get("field") is None:
        problem = _problem(settings, polynomials=polynomials, discs=discs[:1])
        del problem["discs"]
        return Norms(_native.norms_on_polydiscs(_encode(problem), discs), problem)
    problem = _problem(settings, polynomials=polynomials, discs=discs)
    return Norms(_native.norm(_encode(problem)), problem)


def minimise(objective: Any, **settings: Unpack[_Minimise]) -> Outcome:
    """Find the polydisc inside `start` (by default Z_p^n) on which an objective is least.

    The objective is an expression in absolute polynomials, or a function that takes a
    `Polydisc` and returns an int, a Fraction or a float. A function needs `variables` or
    `start` for its dimension. It is a black box, so nothing is proved about it, and it is
    called up to a million times unless `evaluations` or `time_limit` is given.

    Besides the keywords of `roots`, other than `domain`:

    - `optimiser`: branch-and-bound, doo, gradient, greedy, mcts or random, with its own
      settings in the dict `options`, and the MiB that its tree may take in `memory`.
    - `radii`: "rational" for powers of p, "real", or "zero" for points alone.
    - `tolerance`: the gap between value and lower bound that counts as optimal.
    - `regions`: how many optimal regions to list.
    - `history`: whether to record each improvement.
    - `black_box`: whether to show the optimiser only the values of an expression.

    >>> minimise("|x|^2 - |x|", p=3).value
    Fraction(-2, 9)
    """
    # Many expressions of SymPy and Sage can be called.
    if callable(objective) and not system(objective):
        problem = _problem(settings) | {"black_box": True}
        return Outcome(_native.minimise_function(_encode(problem), objective), problem)
    problem = _problem(settings, objective=objective)
    return Outcome(_native.minimise(_encode(problem)), problem)


def roots(polynomials: object, **settings: Unpack[_Roots]) -> Roots:
    """Find every root of a polynomial, or every solution of a list of them.

    A polynomial or an equation is a string, or comes from SymPy or Sage.

    - `p`: the prime. Or `field`, such as "F4((t))" or "Q3[w]/(w^2 + 1)".
    - `precision`: radii go down to p^-precision. The default is 20.
    - `variables`: the names in coordinate order. The default is those in the text, or
      all the generators of the ring if the polynomials have one, as in Sage.
    - `domain`: "Qp", the default, or "Zp".
    - `start`: a polydisc to stay inside. If it is a `Polydisc`, `p` may be left out.
    - `subject_to`: one constraint or a list, such as "x != 0" or "|x| = 1".
    - `evaluations`, `time_limit`: budgets, in polydiscs and in seconds.
    - `seed`: that of random choices.

    >>> [str(x) for (x,) in roots("x^2 - 2", p=7, precision=2)]
    ['3 + 7 + O(7^2)', '4 + 5*7 + O(7^2)']
    """
    problem = _problem(settings, polynomials=polynomials)
    return Roots(_native.roots(_encode(problem)), problem)


def factor(polynomials: object, **settings: Unpack[Settings]) -> Factorisation:
    """Find the monic irreducible factors of one polynomial in one variable.

    The keywords are as for `roots`.

    >>> [f.ramification for f in factor("x^4 + 1", p=2)]
    [4]
    """
    # The other generators of its ring would only be in the way.
    problem = _problem(settings, polynomials=_written("polynomials", polynomials))
    return Factorisation(_native.factor(_encode(problem)), problem)


def soluble(polynomials: object, **settings: Unpack[_Soluble]) -> Solubility:
    """Decide whether equations have a solution.

    Besides the keywords of `roots`:

    - `projective`: the polynomials are homogeneous, and zero does not count.
    - `everywhere`: in place of `p`, check the reals and every prime.

    >>> soluble("x^2 + y^2 = 21", everywhere=True).failing
    ['Q_3', 'Q_7']
    """
    problem = _problem(settings, polynomials=polynomials)
    return Solubility(_native.soluble(_encode(problem)), problem)


def congruence(polynomials: object, modulus: object, **settings: Unpack[_Congruence]) -> Residues:
    """Count the solutions of equations modulo any positive integer.

    Up to `classes` residue classes are listed, by default 100. A modulus with large prime
    factors is best given as a string that shows them. The budgets and `variables` are as
    for `roots`.

    >>> congruence("x^2 = 1", modulus=8).count
    4
    """
    problem = _problem(settings, polynomials=polynomials, modulus=modulus)
    return Residues(_native.congruence(_encode(problem)), problem)


def _texts(value: object) -> list[str]:
    return [value] if isinstance(value, str) else list(map(text, _native.items(value)))


def _scalar(value: Any) -> object:
    """A value as JSON can hold it, with no digit lost."""
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, int | numbers.Integral):
        integer = operator.index(value)
        return integer if integer.bit_length() <= 64 else text(integer)
    if isinstance(value, numbers.Rational):
        return int(written) if (written := text(value)).isdigit() and len(written) < 20 else written
    if isinstance(value, float | numbers.Real):
        return float(value) if math.isfinite(value) else str(float(value))
    # NumPy's booleans are not Python's.
    return bool(value) if getattr(value, "dtype", None) == "bool" and not value.shape else text(value)


def _real(value: Any) -> object:
    """A setting that is a float, which a fraction may stand for."""
    is_fraction = isinstance(value, numbers.Rational) and not isinstance(value, numbers.Integral)
    return _scalar(float(value) if is_fraction else value)


def _seconds(value: object) -> object:
    return None if (seconds := _real(value)) == "inf" else seconds


def _options(value: object) -> object:
    if not isinstance(value, Mapping):
        raise ValueError(f"expected a dict, found {type(value).__name__}")
    return {str(name): _real(item) for name, item in value.items()}


def _polydisc(value: object) -> object:
    if isinstance(value, str | Polydisc):
        return str(value)
    if isinstance(parts := vars(value) if isinstance(value, Region) else value, Mapping):
        return {str(name): list(map(_scalar, _native.sequence(part, f"`{name}`"))) for name, part in parts.items()}
    return f"({', '.join(map(text, _native.sequence(value, 'a point')))})"


_WRITERS: dict[str, Callable[[Any], object]] = {
    "polynomials": _texts,
    "subject_to": _texts,
    "objective": text,
    "variables": names,
    "start": _polydisc,
    "discs": lambda discs: list(map(_polydisc, discs)),
    "options": _options,
    "time_limit": _seconds,
}

_encode = json.JSONEncoder(check_circular=False).encode


def _written(name: str, value: object) -> object:
    try:
        return None if value is None else _WRITERS.get(name, _scalar)(value)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"in `{name}`: {error}") from None


def _take_prime(problem: dict[str, Any], name: str) -> None:
    """Take a missing `p` from the polydiscs, and refuse another. The text of a point has none."""
    given = problem[name] if name == "discs" else [problem[name]]
    for p in sorted({disc.p for disc in given if isinstance(disc, Polydisc)}):
        if problem.get("p") is None and problem.get("field") is None:
            problem["p"] = p
        ground = {key: _written(key, problem.get(key)) for key in ("p", "field")}
        if _native.prime(_encode(ground)) not in (p, None):
            raise ValueError(f"in `{name}`: a polydisc is over Q_{text(p)}, and the problem is not")


def _problem(settings: Mapping[str, object], **own: Any) -> dict[str, object]:
    """A problem as the batch format has it."""
    if stray := settings.keys() & {"discs", "polynomials"}:
        raise ValueError(f"unknown field `{min(stray)}`")
    own.update(settings)
    for name in ("start", "discs"):
        if name in own:
            _take_prime(own, name)
    if not isinstance(own.get("polynomials"), str | None):
        own["polynomials"] = _native.items(own["polynomials"])
        # Some generators of the ring may be constants of a `field`.
        if own.get("variables") is None and own.get("field") is None:
            own["variables"] = generators(own["polynomials"])
    return {name: _written(name, value) for name, value in own.items()}
