"""A sign of life during long calls."""

import sys

_WIDTH = 32


def show(seconds: int | None) -> None:
    """Write the time so far on a terminal or in a notebook, or clear it."""
    if sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules):
        text = "" if seconds is None else f"polydisc: working, {seconds} s"
        print(f"\r{text:{_WIDTH}}\r", end="", file=sys.stderr, flush=True)
