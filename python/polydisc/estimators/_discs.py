"""Models on discs: sums of weights on the nodes of hierarchies."""

# scikit-learn and SymPy have no annotations.
# mypy: disable-error-code="import-untyped"

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from polydisc import _native
from polydisc.plot import Picture

from ._base import Estimator, Seed, whole
from ._frames import Column, Floats, cross, floats

Levels = Sequence[str | int] | Sequence[Sequence[str | int]] | None


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """The strongest parts of a model on discs, as frames.

    An effect has a `name`, a `weight`, its training `rows` and, for a classifier, the `class`
    to whose log-odds it adds.

    Attributes:
        base: The effect on every row, or one for each class.
        influences: Each input's `name` and `share` of what is explained. A hierarchy is one input.
        effects: The steps from a parent to a node.
        slopes: The change for each unit of a column of numbers.
        products: What is added where several conditions hold at once.
    """

    base: pd.DataFrame
    influences: pd.DataFrame
    effects: pd.DataFrame
    slopes: pd.DataFrame
    products: pd.DataFrame

    def __repr__(self) -> str:
        return "\n\n".join(f"{title}\n{part.to_string(index=False)}" for title, part in self._parts())

    def _repr_html_(self) -> str:
        # Without these classes a notebook would typeset what stands between two dollar signs.
        plain = ["tex2jax_ignore", "mathjax_ignore"]
        return "".join(f"<b>{title}</b>{part.to_html(index=False, classes=plain)}" for title, part in self._parts())

    def _parts(self) -> list[tuple[str, pd.DataFrame]]:
        return [(title, part) for title, part in vars(self).items() if len(part)]


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | set | frozenset)


def _hierarchies(levels: Any, names: list[str]) -> list[list[str]]:
    """Give the names of the columns of each hierarchy."""

    def name(column: object) -> str:
        if isinstance(column, str) and column in names:
            return column
        is_position = isinstance(column, Integral) and not isinstance(column, bool)
        if is_position and isinstance(column, Integral) and -len(names) <= int(column) < len(names):
            return names[int(column)]
        known = ", ".join(names[:20]) + ", ..." * (len(names) > 20)
        raise ValueError(f"{column!r} in `levels` is neither the name nor the position of a column; X has {known}")

    if levels is None:
        return []
    if not _is_list(levels) or len({_is_list(item) for item in levels}) > 1:
        raise ValueError(f"`levels` must be a list of columns, or a list of such lists, not {levels!r}")
    lists = levels if all(map(_is_list, levels)) else [levels]
    return [[name(column) for column in columns] for columns in lists]


class _DiscEstimator(Estimator):
    def __init__(
        self,
        levels: Levels = None,
        *,
        time_limit: float | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.levels = levels
        self.time_limit = time_limit
        self.random_state = random_state

    def explain(self, most: int = 8) -> Explanation:
        """Give the inputs' shares, and up to `most` each of the effects, slopes and products."""
        check_is_fitted(self)
        parts = json.loads(self._model.explain(min(whole("most", most, 0), 2**32)))
        influences = pd.DataFrame(parts.pop("influences"), columns=["name", "share"])
        effects = {title: self._effects(rows) for title, rows in parts.items()}
        return Explanation(influences=influences, **effects)

    def plot_effects(self) -> Picture:
        """Draw the strongest branches of the hierarchies, with their weights."""
        check_is_fitted(self)
        return Picture(self._model.svg())

    def _effects(self, rows: list[dict[str, Any]]) -> pd.DataFrame:
        return pd.DataFrame(rows, columns=["name", "weight", "rows"])

    def _learn(self, frame: pd.DataFrame, target: Column) -> _native.Model:
        hierarchies = _hierarchies(self.levels, self._names)
        self._levels = {name for columns in hierarchies for name in columns}
        categories = [
            name
            for name, dtype in zip(self._names, frame.dtypes, strict=True)
            if isinstance(dtype, pd.CategoricalDtype) and name not in self._levels
        ]
        is_class = target[2] is not None
        return _native.fit_discs(self._fit(frame, target), hierarchies, categories, is_class)

    def _table(self, X: Any) -> _native.Frame:
        check_is_fitted(self)
        return cross(self._frame(X, reset=False), self._names, self._levels)

    def _predict(self, X: Any) -> Floats:
        table = self._table(X)
        return floats(self._model.predict(table))

    def _keep(self, model: _native.Model) -> Self:
        self._model = model
        self.expected_score_ = model.expected_score()
        self.left_out_ = dict(model.left_out())
        self.notes_ = model.notes()
        return self


class DiscRegressor(RegressorMixin, _DiscEstimator):  # type: ignore[misc]
    """Predicts a number by a sum of weights on polydiscs.

    Each node of a hierarchy is a disc, whose weight is shrunk towards its parent's, so a genus
    that is rare or new falls back on its family. The other columns may hold numbers, text,
    categoricals, booleans and missing cells, and need no encoding or scaling. Dates count as days
    since 1970, and durations as days.

    Args:
        levels: The columns of a hierarchy from the coarsest down, by name or position, such as
            `["family", "genus"]`, or a list of such lists. Numbers in them are names.
        time_limit: The most seconds for a fit, whose result may then vary.
        random_state: The seed. Equal seeds give equal models on any number of threads.

    Attributes:
        expected_score_: The fit's own estimate of R² on new rows.
        left_out_: Each column that nothing could be learned from, with the cause.
        notes_: The choices that were made in reading the columns.
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a frame or an array `X`, and a number in `y` for each of its rows."""
        frame, name, values = self._read(X, y)
        return self._keep(self._learn(frame, self._reals(name, values)))

    def predict(self, X: Any) -> Floats:
        """Give a number for each row."""
        return self._predict(X)

    def predict_interval(self, X: Any, coverage: float = 0.9) -> Floats:
        """Give a low and a high bound for each row, which hold its target with this probability."""
        table = self._table(X)
        return floats(self._model.intervals(table, float(coverage))).reshape(-1, 2)


class DiscClassifier(ClassifierMixin, _DiscEstimator):  # type: ignore[misc]
    """Predicts one of up to 256 classes by sums of weights on polydiscs.

    It has the parameters of `DiscRegressor`, and reads columns as that does.

    Attributes:
        classes_: The labels, in the order of the columns of `predict_proba`.
        expected_score_: The fit's own estimate of the accuracy on new rows.
        left_out_: Each column that nothing could be learned from, with the cause.
        notes_: The choices that were made in reading the columns.
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a frame or an array `X`, and a label in `y` for each of its rows."""
        frame, name, values = self._read(X, y)
        check_classification_targets(values)
        self.classes_, codes = np.unique(values, return_inverse=True)
        codes = codes.astype(np.int32)
        self._labels = [str(label).strip() for label in self.classes_]
        with suppress(ValueError):
            model = self._learn(frame, (name, codes, self._labels))
            if sorted(model.classes()) == sorted(self._labels):
                return self._keep(model)
        # The library takes `a` and `A` for one class and `NA` for none, so such labels get numbers.
        # Any other error comes again.
        self._labels = [f"{label} (class {i})".strip() for i, label in enumerate(self._labels)]
        return self._keep(self._learn(frame, (name, codes, self._labels)))

    def predict_proba(self, X: Any) -> Floats:
        """Give, for each row, the probability of each of `classes_`."""
        probabilities = self._predict(X).reshape(-1, len(self.classes_))
        order = self._model.classes()
        return probabilities[:, [order.index(label) for label in self._labels]]

    def predict(self, X: Any) -> NDArray[Any]:
        """Give the most probable label for each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def _effects(self, rows: list[dict[str, Any]]) -> pd.DataFrame:
        effects = super()._effects(rows)
        effects.insert(
            1,
            "class",
            self.classes_[[self._labels.index(row["class"]) for row in rows]],
        )
        return effects
