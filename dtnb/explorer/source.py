"""Python source: writing calls, and finding what the user's own code calls an object."""

import ast
from collections.abc import Mapping, Sequence
from textwrap import indent
from types import FrameType
from typing import Any, NamedTuple

import executing

WIDTH = 100


def literal(value: Any) -> str:
    """Plain values and lists of them, as source that reads back exactly.

    >>> print(literal([["Don't know", None], [35.0, 'a "b"']]))
    [["Don't know", None], [35, 'a "b"']]
    """
    if isinstance(value, list | tuple):
        return _bracketed("[", list(map(literal, value)), "]")
    if isinstance(value, str) and '"' not in value:
        return f'"{repr(value)[1:-1]}"'
    return repr(value).removesuffix(".0") if isinstance(value, float) and abs(value) < 2**53 else repr(value)


def call(start: str, arguments: Sequence[str], options: Mapping[str, Any]) -> str:
    """A call, on one line if it fits. The `arguments` are source already; options that are None are left out.

    >>> call("tree = tree.grow", ["[]"], {"levels": 2, "other": None})
    'tree = tree.grow([], levels=2)'
    """
    parts = [*arguments, *(f"{name}={literal(value)}" for name, value in options.items() if value is not None)]
    return _bracketed(f"{start}(", parts, ")")


def _bracketed(opening: str, parts: Sequence[str], closing: str) -> str:
    line = opening + ", ".join(parts) + closing
    if len(line) <= WIDTH and "\n" not in line:
        return line
    return "\n".join([opening, *(indent(f"{part},", "    ") for part in parts), closing])


class Caller(NamedTuple):
    """What the code that called `explore` says of its first argument."""

    names: list[str]
    """The global variables that hold it."""
    expression: str
    """Its source, if that can be run again in another cell."""
    taken: frozenset[str]
    """All the global variables."""

    @classmethod
    def of(cls, argument: object, frame: FrameType | None) -> "Caller":
        """Read the nearest frame that is not dtnb's own."""
        while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "dtnb":
            frame = frame.f_back
        if frame is None:
            return cls([], "", frozenset())
        known = frame.f_globals
        names = [name for name, value in known.items() if value is argument and not name.startswith("_")]
        return cls(names, _first_argument(frame) if frame.f_locals is known else "", frozenset(known))

    def name(self, usual: str) -> str:
        """A variable for the argument: one that holds it already, or else one that holds nothing else."""
        if self.names:
            return usual if usual in self.names else self.names[0]
        return f"explored_{usual}" if usual in self.taken else usual

    def source(self, usual: str) -> str:
        """An expression for the argument."""
        return self.name(usual) if self.names or not self.expression else self.expression


def _first_argument(frame: FrameType) -> str:
    running = executing.Source.executing(frame)
    if not isinstance(running.node, ast.Call) or not ast.unparse(running.node.func).endswith("explore"):
        return ""
    first = [*running.node.args, *(keyword.value for keyword in running.node.keywords if keyword.arg == "start")][:1]
    if not first or not isinstance(first[0], ast.Call | ast.Attribute | ast.Subscript):
        return ""
    text = ast.get_source_segment(running.source.text, first[0]) or ""
    return f"({text})" if "\n" in text else text
