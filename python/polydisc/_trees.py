"""Writing an expression tree of another system in the library's notation.

The system's own printing would not do: it writes constants as it does variables, and floats as exact decimals.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

DEPTH = 256
LENGTH = 1 << 24

_NAME = re.compile(r"\\?([^\W\d][^₀-₉{[]*)([₀-₉]*|(?<=_)\{\w+\}|\[\d+\])")
_FUNCTIONS = {"abs", "max", "min", "exp", "log", "sigmoid", "softplus"}
# How tightly each operator binds.
_RANKS = dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), 0) | {"+": 1, "*": 2, "/": 2, "^": 3}
_ATOM = 4


class Variable(NamedTuple):
    """A leaf with a name. `identity` tells it from another of the same name."""

    name: str
    identity: object = None


class Operation(NamedTuple):
    """An operator or a function, with its operands."""

    head: str
    operands: Sequence[Any]


Node: TypeAlias = Variable | Operation | str
"""What a node is. A string is the text of a number or of a whole polynomial."""


def inexact(x: object) -> ValueError:
    """The error for a float."""
    return ValueError(f"a float is not exact, as in {x}: write a fraction, or a decimal in a string")


def write(root: object, read: Callable[[Any], Node]) -> str:
    """Write a tree, given what each of its nodes is."""
    variables: dict[str, object] = {}
    # A shared subtree is written once. Keeping its node keeps its id from being used again.
    written: dict[int, tuple[object, str, int]] = {}

    def visit(tree: object, depth: int) -> tuple[object, str, int]:
        if depth > DEPTH:
            raise ValueError(f"the depth of an expression is past the limit of {DEPTH}")
        node = read(tree)
        if isinstance(node, str):
            return tree, node, _ATOM if node.isalnum() else _RANKS["+"]
        if isinstance(node, Variable):
            if not ((parts := _NAME.fullmatch(node.name)) and parts[1].isidentifier()):
                raise ValueError(f"the symbol {node.name!r} would not be read as one name: rename it")
            if variables.setdefault(node.name, node.identity) != node.identity:
                raise ValueError(f"two different symbols are named {node.name}")
            return tree, node.name, _ATOM
        rank = _RANKS.get(node.head, _ATOM)
        if rank == _ATOM and node.head.lower() not in _FUNCTIONS:
            raise ValueError(f"`{node.head}` is not a known function; those are {', '.join(sorted(_FUNCTIONS))}")
        texts, length = [], 0
        for operand in node.operands:
            if id(operand) not in written:
                written[id(operand)] = visit(operand, depth + 1)
            _, text, inner = written[id(operand)]
            texts.append(f"({text})" if inner <= rank < _ATOM and (node.head, inner) != ("+", rank) else text)
            if (length := length + len(text)) > LENGTH:
                raise ValueError(f"the length of an expression as text is past the limit of {LENGTH}")
        if rank == _ATOM:
            return tree, f"{node.head.lower()}({', '.join(texts)})", rank
        return tree, (node.head if rank > _RANKS["+"] else f" {node.head} ").join(texts), rank

    return visit(root, 0)[1]
