"""Regression by a search for formulas."""

# scikit-learn and SymPy have no annotations.
# mypy: disable-error-code="import-untyped"

import json
from collections.abc import Iterable, Sequence
from typing import Any, Self

from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from polydisc import _native
from polydisc.plot import Picture

from ._base import Estimator, Seed, whole
from ._formula import Formula
from ._frames import Floats, cross, floats


class SymbolicRegressor(RegressorMixin, Estimator):  # type: ignore[misc]
    """Searches for a short formula that predicts a number.

    Columns may hold numbers, text, categoricals, booleans and missing cells. A categorical whose
    labels are numbers is read as those numbers. Dates count as days since 1970, and durations as days.

    Args:
        samples: The most structures to fit. With `None` only the time limits the search, to
            8 seconds by default.
        time_limit: The most seconds for a search, whose result may then vary.
        max_complexity: The most nodes in a structure, inputs included.
        interactions: Some of `add`, `multiply`, `squared`, `linear`, `inverse`, `exp`, `log`,
            `tanh`, `gaussian`, `gaussian2`, `sqrt`, `power`, `sin` and `cos`. The default is all.
        criterion: How formulas are ranked: `description-length`, `bic`, `aic` or `loss`.
        openings: Whether to start from formulas found by linear algebra and by greedy growth.
            They find most exact formulas, but take a time that `samples` does not limit.
        random_state: The seed. Equal seeds give equal formulas on any number of threads.

    Attributes:
        formula_: The best `Formula`, which `predict` evaluates.
        formulas_: The best 20 and the Pareto front of loss against complexity, best first.
        left_out_: Each column that the search passed over, with the cause.
    """

    def __init__(
        self,
        *,
        samples: int | None = 4000,
        time_limit: float | None = None,
        max_complexity: int = 40,
        interactions: Sequence[str] | None = None,
        criterion: str = "description-length",
        openings: bool = True,
        random_state: Seed = 0,
    ) -> None:
        self.samples = samples
        self.time_limit = time_limit
        self.max_complexity = max_complexity
        self.interactions = interactions
        self.criterion = criterion
        self.openings = openings
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Search with a frame or an array `X`, and a number in `y` for each of its rows."""
        frame, name, values = self._read(X, y)
        kinds: Any = self.interactions
        if kinds is not None and (isinstance(kinds, str) or not isinstance(kinds, Iterable)):
            raise ValueError(f"`interactions` must be a list of names, not {kinds!r}")
        found, self._losses = _native.search_formulas(
            self._fit(frame, self._reals(name, values)),
            None if self.samples is None else whole("samples", self.samples, 1),
            whole("max_complexity", self.max_complexity, 1),
            str(self.criterion),
            None if kinds is None else list(map(str, kinds)),
            bool(self.openings),
        )
        self.formulas_ = [Formula(*ranked) for ranked in found]
        self.formula_ = self.formulas_[0]
        self._model = found[0][0]
        read = json.loads(self._model.json())["columns"]
        cause = "it has no header, no values, one name, or too many names for a category"
        self.left_out_ = {name: cause for name in self._names if name.strip() not in read}
        return self

    def predict(self, X: Any) -> Floats:
        """Give the value of `formula_` on each row."""
        check_is_fitted(self)
        frame = self._frame(X, reset=False)
        return floats(self._model.predict(cross(frame, self._names)))

    def plot_losses(self) -> Picture:
        """Draw the loss of each of `formulas_` against its complexity."""
        check_is_fitted(self)
        return Picture(self._losses)
