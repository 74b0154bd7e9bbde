"""What may be asked of a picture."""

from collections.abc import Collection
from dataclasses import dataclass

from dtnb.errors import Error, check_choice, check_number
from dtnb.model import Moments, NodeName

MAX_LEAVES = 20


@dataclass(frozen=True, eq=False)
class PictureOptions:
    """Those of `Tree.draw`, with the totals of the test data, by position, in place of its rows."""

    focus: object = None
    layout: str = "sideways"
    node: NodeName | None = None
    depth: int | None = None
    max_leaves: int | None = MAX_LEAVES
    test: Moments | None = None
    title: str | None = None
    heading: bool = True
    lang: str = "en"
    withhold: float | None = None
    selected: NodeName | None = None
    opened: Collection[NodeName] = ()

    def __post_init__(self) -> None:
        check_choice("layout", self.layout, "sideways", "down")
        check_choice("heading", self.heading, True, False)
        if isinstance(self.opened, str) or not isinstance(self.opened, Collection):
            raise Error(f"opened must be a list of nodes, such as [{self.opened!r}].")
        if self.depth is not None:
            check_number("depth", self.depth, whole=True)
        if self.max_leaves is not None:
            check_number("max_leaves", self.max_leaves, 1, whole=True)
        if self.withhold is not None:
            check_number("withhold", self.withhold)
