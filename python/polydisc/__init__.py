"""Exact optimisation and learning over the p-adics."""

from typing import TYPE_CHECKING

from . import plot
from ._answers import (
    Factor,
    Factorisation,
    Norms,
    Outcome,
    Region,
    ResidueClass,
    Residues,
    Root,
    Roots,
    Solubility,
)
from ._native import Padic, Polydisc
from ._native import __version__ as __version__
from ._problems import congruence, factor, minimise, norm, roots, soluble

__all__ = [
    "Factor",
    "Factorisation",
    "Norms",
    "Outcome",
    "Padic",
    "Polydisc",
    "Region",
    "ResidueClass",
    "Residues",
    "Root",
    "Roots",
    "Solubility",
    "congruence",
    "factor",
    "minimise",
    "norm",
    "plot",
    "roots",
    "soluble",
]

# The estimators need scikit-learn, so they are imported on first use and are not in `__all__`.
if TYPE_CHECKING:
    from .estimators import DiscClassifier as DiscClassifier
    from .estimators import DiscRegressor as DiscRegressor
    from .estimators import SymbolicRegressor as SymbolicRegressor
else:

    def __getattr__(name: str) -> object:
        if name not in ("DiscClassifier", "DiscRegressor", "SymbolicRegressor"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        try:
            from . import estimators
        except ModuleNotFoundError as error:
            error.add_note(f"{name} needs pandas and scikit-learn, which polydisc[learn] installs")
            raise
        return getattr(estimators, name)
