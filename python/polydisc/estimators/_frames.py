"""From pandas to the library's tables, and from its bytes to NumPy."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polydisc import _native

Floats = NDArray[np.float64]
#: A name with floats, or with codes and their labels.
Column = tuple[str, NDArray[Any], list[str] | None]

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal"}
_EPOCH = pd.Timestamp("1970-01-01", tz="UTC")
_DAY = np.timedelta64(1, "D")


class CellError(ValueError, TypeError):
    """A cell is neither a number nor a name. scikit-learn expects a `TypeError` for it."""


def cross(
    frame: pd.DataFrame,
    names: Sequence[str] | None = None,
    levels: Collection[str] = (),
    target: Column | None = None,
) -> _native.Frame:
    """Copy a frame into the library, under its own column names or under `names`.

    Numbers in the columns among `levels` keep all their digits, since they are names.
    """
    names = [str(name) for name in frame.columns] if names is None else names
    columns = [_column(name, cells, name in levels) for name, (_, cells) in zip(names, frame.items(), strict=True)]
    return _native.Frame(columns if target is None else [*columns, target])


def _quantities(cells: "pd.Series[Any]") -> "pd.Series[Any] | None":
    """Give the cells if they are real numbers, of whatever type, and times in days."""
    # One word settles it, without a pass over the column.
    kind = "string" if isinstance(cells.iloc[0], str) else pd.api.types.infer_dtype(cells)
    if kind in ("date", "datetime", "datetime64"):
        return (pd.to_datetime(cells, utc=True) - _EPOCH) / _DAY
    if kind in ("timedelta", "timedelta64"):
        return pd.to_timedelta(cells) / _DAY
    return cells if kind in _NUMBERS else None


def _column(name: str, cells: "pd.Series[Any]", is_level: bool) -> Column:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return _coded(name, cells.cat.codes.to_numpy(), cells.cat.categories)
    if cells.dtype.kind == "c":
        raise ValueError(f"Complex data not supported, as in column `{name}`")
    if not is_level and (numbers := _quantities(cells)) is not None:
        try:
            return name, numbers.to_numpy(np.float64, na_value=np.nan), None
        except OverflowError:
            raise ValueError(f"column `{name}` has a number that is too large for a float") from None
    if cells.dtype == object or isinstance(cells.dtype, pd.StringDtype) and cells.dtype.storage == "python":
        # This takes less than half the time of pandas.
        objects = np.asarray(cells)
        packed, strings = _native.number_strings(objects)
        codes = np.frombuffer(packed, np.int32)
        if pd.isna(objects[codes < 0]).all():
            return name, codes, strings
    try:
        return _coded(name, *pd.factorize(cells))
    except TypeError as error:
        raise CellError(f"column `{name}`: each cell of the argument must be a string or a number ({error})") from None


def _coded(name: str, codes: NDArray[Any], labels: "pd.Index[Any] | NDArray[Any]") -> Column:
    return name, codes.astype(np.int32, copy=False), list(map(str, labels.tolist()))


def floats(packed: bytes) -> Floats:
    """Make an array that can be written to from the library's floats."""
    return np.frombuffer(packed, np.float64).copy()
