"""What the estimators share: reading their arguments, and saving."""

# scikit-learn and SymPy have no annotations.
# mypy: disable-error-code="import-untyped"

import os
from collections.abc import Collection
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import (
    check_array,
    check_consistent_length,
    check_random_state,
    column_or_1d,
)
from sklearn.utils.validation import check_is_fitted, validate_data

from polydisc import _native

from ._frames import Column, cross

Seed = int | np.random.RandomState | None


class Fit(NamedTuple):
    """What the library is told for any fit."""

    frame: _native.Frame
    target: str
    seed: int
    time_limit: float | None


def whole(name: str, value: object, least: int) -> int:
    """Check that a parameter is a whole number that the library can hold."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) < 2**64:
        raise ValueError(f"`{name}` must be a whole number from {least} to 2^64 - 1, not {value!r}")
    return int(value)


class Estimator(BaseEstimator):  # type: ignore[misc]
    """An estimator whose fitted state is one of the library's models."""

    random_state: Seed
    time_limit: float | None
    # scikit-learn adds it to each class that has a score.
    set_score_request: Any
    _model: _native.Model
    _levels: Collection[str] = ()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted model as JSON, which the command `polydisc predict` reads.

        The columns of an array are named `x0`, `x1` and so on.
        """
        check_is_fitted(self)
        Path(path).write_text(self._model.json() + "\n", encoding="utf-8")

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @property
    def _names(self) -> list[str]:
        if hasattr(self, "feature_names_in_"):
            return list(self.feature_names_in_)
        return [f"x{i}" for i in range(self.n_features_in_)]

    def _frame(self, X: Any, *, reset: bool) -> pd.DataFrame:
        """Check the inputs, without making one array of a frame's columns."""
        if isinstance(X, pd.DataFrame):
            frame = X
        else:
            # NumPy would write the numbers and NaNs of a list as text, if it has any text.
            cells = np.array(X, dtype=object) if isinstance(X, list | tuple) else X
            array = check_array(cells, dtype=None, ensure_all_finite=False, estimator=self)
            frame = pd.DataFrame(array.astype(array.dtype.newbyteorder("="), copy=False), copy=False)
        if frame.empty:
            raise ValueError(f"X needs a row and a column, but has the shape {frame.shape}")
        validate_data(self, X, reset=reset, skip_check_array=True)
        return frame

    def _read(self, X: Any, y: Any) -> tuple[pd.DataFrame, str, NDArray[Any]]:
        """Forget any earlier fit, and give the inputs, a name for the target and its values."""
        self.__dict__.pop("_model", None)
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        # scikit-learn would make floats of nullable integers and booleans.
        cells = y.infer_objects().to_numpy() if isinstance(y, pd.Series) else y
        frame, values = self._frame(X, reset=True), column_or_1d(cells, warn=True)
        check_consistent_length(frame, values)
        if len(frame) == 1:
            raise ValueError("nothing can be learned from 1 sample")
        if missing := pd.isna(values).sum():
            raise ValueError(f"Input y contains NaN: it is missing in {missing} of {len(frame)} rows")
        name = getattr(y, "name", None)
        name = name.strip() if isinstance(name, str) and name.strip() else "y"
        while name in map(str.strip, self._names):
            name += "_"
        return frame, name, values

    def _reals(self, name: str, values: NDArray[Any]) -> Column:
        return (
            name,
            check_array(values, dtype=np.float64, ensure_2d=False, input_name="y"),
            None,
        )

    def _fit(self, frame: pd.DataFrame, target: Column) -> Fit:
        seconds: Any = self.time_limit
        if seconds is not None and not (isinstance(seconds, Real) and float(seconds) > 0):
            raise ValueError(f"`time_limit` must be a positive number of seconds, not {seconds!r}")
        state: Any = self.random_state
        seed = state if isinstance(state, Integral) else check_random_state(state).randint(2**31)
        table = cross(frame, self._names, self._levels, target)
        return Fit(table, target[0], whole("random_state", seed, 0), self.time_limit)
