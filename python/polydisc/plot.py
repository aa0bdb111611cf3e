"""Pictures of objectives and polydiscs, which draw themselves in a notebook."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import SupportsIndex

from . import _native

__all__ = ["Picture", "heat_map", "hull", "tree"]


@dataclass(frozen=True)
class Picture:
    """A picture, as the text of an SVG file."""

    svg: str = field(repr=False)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the picture to an SVG file."""
        if Path(path).suffix.lower() not in ("", ".svg"):
            raise ValueError(f"a picture is saved as .svg, and not as {path}")
        Path(path).write_text(self.svg, encoding="utf-8")

    def _repr_svg_(self) -> str:
        return self.svg


def tree(
    objective: object,
    p: SupportsIndex,
    *,
    precision: int = 4,
    start: object = None,
    variables: Sequence[object] | None = None,
    title: str | None = None,
) -> Picture:
    """Draw the tree of discs, coloured by a formula such as ``"|T^2 - 1|"``.

    It goes from the polydisc `start`, by default Z_p^n, down to `precision` digits.
    Minimisers are ringed, and a large tree keeps the branches that lead to them.
    """
    return Picture(_native.plot_objective(False, objective, p, precision, start, variables, title))


def heat_map(
    objective: object,
    p: SupportsIndex,
    *,
    precision: int = 4,
    start: object = None,
    variables: Sequence[object] | None = None,
    title: str | None = None,
) -> Picture:
    """Draw a formula in two variables as a grid of polydiscs, with `tree`'s options."""
    return Picture(_native.plot_objective(True, objective, p, precision, start, variables, title))


def hull(
    discs: object,
    p: SupportsIndex | None = None,
    *,
    coordinate: int | None = None,
    title: str | None = None,
) -> Picture:
    """Draw the tree that discs or numbers span, or that one `coordinate` spans.

    `p` is needed only if none of them is a `Polydisc` or a `Padic`.
    """
    discs = _native.items(discs)
    if p is None:
        kinds = (_native.Polydisc, _native.Padic)
        p = next((disc.p for disc in discs if isinstance(disc, kinds)), None)
    if p is None:
        raise ValueError("no prime is named: give p")
    return Picture(_native.plot_hull(discs, p, coordinate, title))
