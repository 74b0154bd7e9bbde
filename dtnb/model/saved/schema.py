"""The shape of a saved tree, which msgspec holds each file to. docs/saved-format.md gives the meanings.

Variables and the record of the fit are saved as the dataclasses that they are, so a field with a default can be added
to either with no change here.
"""

from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from dtnb.survey import Code
from dtnb.survey.notes import Note, Notice

T = TypeVar("T")

Whole = Annotated[int, Meta(ge=0, le=2**62)]
Amount = Annotated[float, Meta(ge=0)]
Statistic = float | Literal["inf", "-inf"] | None
UNSAVED = ("notes", "undeclared", "made_from", "sources")  # fields that quote cells, or name the user's files


class Totals(Struct):
    """By power of the weight, a total for each class or for each power of a scale target."""

    count: list[float]
    weight: list[float]
    weight_squared: list[float]


class DesignTotals(Struct):
    """One node's `DesignSums`."""

    squares: list[float]
    deviations: list[list[float]]
    df: Amount


class SavedTest(Struct, kw_only=True):
    """A scale has `cuts` and `branches`, and any other variable `groups`."""

    variable: str
    groups: list[list[Code]] = []
    cuts: list[float] = []
    branches: list[Whole | None] = []
    statistics: dict[str, Statistic]


class SavedSplit(SavedTest, kw_only=True):
    """The primary test, and the route for what it cannot place."""

    surrogates: list[SavedTest]
    default: Whole | None
    met_missing: bool
    by_hand: bool
    stated: bool = False


class SavedNode(Struct):
    """Only the nodes of a pruning sequence have `alpha`."""

    id: Whole
    name: str
    children: list[Whole]
    stopped: str | None
    totals: Totals
    split: SavedSplit | None
    design: DesignTotals | None = None
    expected: list[float] | None = None
    alpha: Amount = 0


class Step(Struct):
    """One subtree of the pruning sequence."""

    leaves: Annotated[int, Meta(ge=1, le=2**62)]
    alpha: Amount
    training_risk: Amount
    risk: Amount
    se: Amount


class SavedPruning(Struct):
    """The sequence, with the largest of its trees that is kept."""

    loss: Literal["brier", "cost"]
    judged_by: Literal["cv", "test", "training"]
    chosen: Whole
    steps: Annotated[list[Step], Meta(min_length=1)]
    nodes: list[SavedNode]


class SavedTree(Struct):
    """The file, less its envelope."""

    target: dict[str, Any]
    predictors: Annotated[list[dict[str, Any]], Meta(min_length=1)]
    origin: dict[str, Any]
    priors: list[Amount] | None
    costs: list[list[Amount]] | None
    centre: float | None
    edited: bool
    nodes: list[SavedNode]
    pruning: SavedPruning | None


class SavedNotice(Struct):
    """A `Note` of the kind `Notice`."""

    kind: str
    facts: dict[str, Any]


class Damage(Exception):
    """What is wrong with a file, and where."""


def require(holds: object, place: str, expected: str) -> None:
    """Refuse the file unless something holds."""
    if not holds:
        raise Damage(f"{place} should be {expected}")


def parsed(values: Any, kind: type[T], place: str = "") -> T:
    """Plain values as an object of this type."""
    try:
        return msgspec.convert(values, kind, dec_hook=_notice)
    except (msgspec.ValidationError, UnicodeError) as problem:
        finding, _, path = str(problem).partition(" - at `$")
        raise Damage(f"{(place + path.rstrip('`')).lstrip('.') or 'its top level'}: {finding}") from None


def _notice(kind: type, values: Any) -> Note:
    if kind is not Note:
        raise TypeError("Never saved")
    saved = msgspec.convert(values, SavedNotice)
    try:
        return Notice[saved.kind.upper()](**saved.facts)
    except KeyError as unknown:
        raise ValueError(f"A notice lacks {unknown}, or is of no known kind") from None
