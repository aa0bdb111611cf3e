"""The answers of the tasks. Each holds the batch format's fields, and converts one when it is read."""

import json
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, Generic, Self, TypeAlias, TypeVar, overload

from . import _native
from ._native import Padic, Polydisc
from ._text import text

T = TypeVar("T")

Digits: TypeAlias = int | Fraction | float
"""The v of p^-v: a float only for a real radius, or for `math.inf`."""
Real: TypeAlias = int | Fraction | float | Decimal
"""A value of an objective: a Decimal only if it is inexact and outside the range of floats."""
Number: TypeAlias = int | Fraction | Padic | str
"""An element of the field: a Padic if it is inexact, and text if the field is not Q_p."""

_SHOWN_ITEMS = 8


@dataclass(frozen=True)
class Region:
    """A polydisc over a field other than Q_p. It can be given as `start`, or in `discs`."""

    centre: tuple[str, ...]
    digits: tuple[Digits, ...]


@dataclass(frozen=True)
class Root:
    """A proved root. It unpacks and indexes as its coordinates, which are also its `centre`."""

    centre: tuple[Number, ...]
    digits: tuple[Digits, ...]
    multiplicity: int | None

    def __iter__(self) -> Iterator[Number]:
        return iter(self.centre)

    def __len__(self) -> int:
        return len(self.centre)

    def __getitem__(self, coordinate: int) -> Number:
        return self.centre[coordinate]

    def __repr__(self) -> str:
        repeats = "" if self.multiplicity in (None, 1) else f", multiplicity={self.multiplicity}"
        return f"Root({', '.join(map(_shown, self.centre))}{repeats})"


@dataclass(frozen=True)
class Factor:
    """A monic irreducible factor, whose `coefficients` start with the constant."""

    coefficients: tuple[Number, ...]
    digits: Digits
    multiplicity: int
    ramification: int
    residue_degree: int

    def __repr__(self) -> str:
        return _call(self, vars(self))


@dataclass(frozen=True)
class ResidueClass:
    """The points whose coordinate i is `residues[i]` modulo `moduli[i]`."""

    residues: tuple[int, ...]
    moduli: tuple[int, ...]

    def __repr__(self) -> str:
        return _call(self, vars(self))


def _shown(value: object) -> str:
    """A value for people. Python refuses to print a long integer itself."""
    if isinstance(value, list | tuple):
        items = [_shown(item) for item in value[:_SHOWN_ITEMS]]
        more = [f"... {len(value) - _SHOWN_ITEMS} more"] if len(value) > _SHOWN_ITEMS else []
        return f"[{', '.join(items + more)}]"
    is_number = isinstance(value, int | Fraction | Padic | Polydisc) and not isinstance(value, bool)
    return text(value) if is_number else repr(value)


def _call(owner: object, fields: Mapping[str, object]) -> str:
    listed = ", ".join(f"{name}={_shown(value)}" for name, value in fields.items())
    return f"{type(owner).__name__}({listed})"


def _integer(written: str) -> int:
    return int(_native.rational(written))


def _digits(written: str | float) -> Digits:
    if isinstance(written, str):
        return math.inf if written == "inf" else _native.rational(written)
    return written


def _real(written: str | float) -> Real:
    if not isinstance(written, str) or written.endswith("inf"):
        return float(written)
    return Decimal(written) if "e" in written else _native.rational(written)


class _Field(Generic[T]):
    """An attribute that is converted when it is first read, and is None if the answer lacks it."""

    def __init__(self, convert: Callable[["Answer", Any], T] = lambda _, value: value) -> None:
        self._convert = convert

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, answer: None, owner: type) -> Self: ...
    @overload
    def __get__(self, answer: "Answer", owner: type) -> T: ...
    def __get__(self, answer: "Answer | None", owner: type) -> object:
        if answer is None:
            return self
        written = answer._fields.get(self._name)
        value = None if written is None else self._convert(answer, written)
        vars(answer)[self._name] = value
        return value


class Answer:
    """What all answers have: the names of the `variables`, and the `seconds` of computation.

    Two answers are equal if they say the same, however long they took.
    """

    _SHOWN: ClassVar[tuple[str, ...]]

    variables = _Field[list[str] | None]()
    seconds = _Field[float]()

    def __init__(self, fields: dict[str, Any], problem: Mapping[str, object]) -> None:
        self._fields = fields
        self._settings = {name: problem.get(name) for name in ("p", "field")}

    def __getstate__(self) -> object:
        return {"_fields": self._fields, "_settings": self._settings}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Answer):
            return NotImplemented
        return self._content() == other._content()

    def __repr__(self) -> str:
        return _call(
            self,
            {name: getattr(self, name) for name in self._SHOWN if name in self._fields},
        )

    def _content(self) -> object:
        return self._p, self._settings["field"], self._fields | {"seconds": None}

    @cached_property
    def _p(self) -> int | None:
        """The prime, if the field is Q_p."""
        return _native.prime(json.dumps(self._settings))

    def _number(self, written: str, digits: Digits) -> Number:
        p = self._p
        if p is None:
            return written
        value = _native.rational(written)
        return value if digits == math.inf else Padic(value, p, math.floor(digits))

    def _polydisc(self, written: dict[str, Any]) -> Polydisc | Region:
        p, digits = self._p, tuple(map(_digits, written["digits"]))
        if p is None:
            return Region(tuple(written["centre"]), digits)
        return Polydisc([_native.rational(a) for a in written["centre"]], digits, p)

    def _polydiscs(self, written: list[dict[str, Any]]) -> list[Polydisc | Region]:
        return [self._polydisc(polydisc) for polydisc in written]

    def _point(self, written: dict[str, Any]) -> tuple[Number, ...]:
        return tuple(map(self._number, written["centre"], map(_digits, written["digits"])))

    def _root(self, written: dict[str, Any]) -> Root:
        digits = tuple(map(_digits, written["digits"]))
        return Root(self._point(written), digits, written["multiplicity"])

    def _factor(self, written: dict[str, Any]) -> Factor:
        digits, (*lower, leading) = _digits(written["digits"]), written["coefficients"]
        coefficients = (
            *(self._number(a, digits) for a in lower),
            self._number(leading, math.inf),
        )
        return Factor(coefficients, digits, written["multiplicity"], written["ramification"], written["residue_degree"])


def _undecided(question: str, advice: str) -> ValueError:
    return ValueError(f"it is undecided whether {question}, so this is neither true nor false; {advice}")


class Norms(Answer):
    """The answer of `norm`.

    `valuations` has a row for each polydisc and a column for each polynomial. An entry v
    means that the norm is p^-v, so it is `math.inf` where the norm is 0.
    """

    _SHOWN = ("valuations",)

    valuations = _Field[list[list[Digits]]](
        lambda _, rows: [[_digits(v) if type(v) is str else v for v in row] for row in rows]
    )


class Outcome(Answer):
    """The answer of `minimise`.

    - `best`, `value`: the best polydisc and the objective on it; None if nothing was feasible.
    - `lower_bound`: proved for every polydisc inside the start, or None.
    - `tolerance`: the one given, or else the gap that remains.
    - `status`: "optimal" or "infeasible", which are proved; "converged" if the method has
      nothing more to try; or "budget". `stop` is the reason in full.
    - `evaluations`: how many polydiscs were evaluated.
    - `regions`, `regions_complete`: if asked for, optimal regions and whether that is all.
    - `history`: if asked for, the evaluations and the value at each improvement.
    """

    _SHOWN = ("best", "value", "lower_bound", "status", "evaluations")

    best = _Field[Polydisc | Region | None](Answer._polydisc)
    value = _Field[Real | None](lambda _, value: _real(value))
    lower_bound = _Field[Real | None](lambda _, value: _real(value))
    tolerance = _Field[Real | None](lambda _, value: _real(value))
    status = _Field[str]()
    stop = _Field[str]()
    evaluations = _Field[int]()
    regions = _Field[list[Polydisc | Region] | None](Answer._polydiscs)
    regions_complete = _Field[bool | None]()
    history = _Field[list[tuple[int, Real]] | None](lambda _, steps: [(n, _real(x)) for n, x in steps])


class Roots(Answer):
    """The answer of `roots`. It iterates and indexes as its list of proved `roots`.

    - `complete`: whether it is proved that there are no others.
    - `infinite`: whether it is proved that there are infinitely many.
    - `undecided`: polydiscs that may hold further roots.
    - `evaluations`: how many polydiscs were examined.

    As a condition it says whether there is a root, and raises ValueError if that is undecided.
    """

    _SHOWN = ("roots", "complete", "infinite")

    roots = _Field[list[Root]](lambda answer, roots: list(map(answer._root, roots)))
    complete = _Field[bool]()
    infinite = _Field[bool]()
    undecided = _Field[list[Polydisc | Region]](Answer._polydiscs)
    evaluations = _Field[int]()

    def __iter__(self) -> Iterator[Root]:
        return iter(self.roots)

    def __len__(self) -> int:
        return len(self._fields["roots"])

    def __getitem__(self, index: int) -> Root:
        return self.roots[index]

    def __bool__(self) -> bool:
        if len(self) or self.infinite:
            return True
        if self.complete:
            return False
        raise _undecided("there is a root", "read `roots` and `complete`")


class Factorisation(Answer):
    """The answer of `factor`. It iterates and indexes as its list of `factors`.

    They come by rising degree, and `complete` says whether they are all.
    """

    _SHOWN = ("factors", "complete")

    factors = _Field[list[Factor]](lambda answer, factors: list(map(answer._factor, factors)))
    complete = _Field[bool]()

    def __iter__(self) -> Iterator[Factor]:
        return iter(self.factors)

    def __len__(self) -> int:
        return len(self._fields["factors"])

    def __getitem__(self, index: int) -> Factor:
        return self.factors[index]


class Solubility(Answer):
    """The answer of `soluble`. As a condition it raises ValueError if it is undecided.

    - `soluble`: True or False, which are proved, or None if it is undecided.
    - `witness`: if soluble at one prime, the coordinates of a solution.
    - `undecided`: polydiscs that may hold a solution. `unbounded` says whether one may also
      lie near infinity.

    With `everywhere`, `failing` lists the places with no solution, such as "R" and "Q_2",
    and `undecided` those left open. `unfactored` has the numbers whose prime factors are
    unknown, and `reason` says why the primes could not be bounded, if so.
    """

    _SHOWN = ("soluble", "witness", "failing", "reason")

    soluble = _Field[bool | None]()
    witness = _Field[tuple[Number, ...] | None](
        lambda answer, centre: answer._point({"centre": centre, "digits": answer._fields["witness_digits"]})
    )
    undecided = _Field[list[Polydisc | Region | str] | None](
        lambda answer, places: [it if isinstance(it, str) else answer._polydisc(it) for it in places]
    )
    unbounded = _Field[bool | None]()
    failing = _Field[list[str] | None]()
    unfactored = _Field[list[int] | None](lambda _, numbers: list(map(_integer, numbers)))
    reason = _Field[str | None]()

    def __bool__(self) -> bool:
        if self.soluble is None:
            raise _undecided("there is a solution", "test `.soluble is None`, or raise the budget")
        return self.soluble


def _residue_class(written: dict[str, list[str]]) -> ResidueClass:
    return ResidueClass(*(tuple(map(_integer, written[name])) for name in ("residues", "moduli")))


class Residues(Answer):
    """The answer of `congruence`.

    - `count`: the number of solutions, or None if it is undecided, with the `reason`.
    - `classes`: disjoint sets of solutions. `classes_complete` says whether they hold all.
    """

    _SHOWN = ("count", "classes", "classes_complete", "reason")

    count = _Field[int | None](lambda _, count: _integer(count))
    classes = _Field[list[ResidueClass]](lambda _, classes: list(map(_residue_class, classes)))
    classes_complete = _Field[bool]()
    reason = _Field[str | None]()
