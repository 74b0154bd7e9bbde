"""What may be asked of a picture."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from dtnb.errors import Error, check_choice, check_number
from dtnb.model import Moments, NodeName
from dtnb.survey.matching import Mismatch

MAX_LEAVES = 20
NOTEBOOK = 914  # pixels across JupyterLab's output area on a laptop
CENTIMETRE = 96 / 2.54  # in pixels
LEAST_SCALE = 0.8  # at which the smallest type, of 7 points, can still be read


@dataclass(frozen=True, eq=False)
class PictureOptions:
    """Those of `Tree.draw`, with the totals of the test data, by position, in place of its rows."""

    focus: object = None
    layout: str = "sideways"
    node: NodeName | None = None
    depth: int | None = None
    max_leaves: int | None = MAX_LEAVES
    test: Moments | None = None
    mismatches: Collection[Mismatch] = ()
    title: str | None = None
    heading: bool = True
    lang: str | None = None
    withhold: float | None = None
    selected: NodeName | None = None
    opened: Collection[NodeName] = ()
    width: float | None = None
    greyscale: bool = False
    counts: bool = False

    # For a page that has the picture as a part.
    only_test: bool = False
    """Show the test figures in place of the training ones."""
    panel: bool = True
    """Whether a sideways tree has its leaves against an axis."""
    tags: Mapping[int, str] | None = None
    """What to mark nodes with, by id, in place of their ids. The others are left unmarked."""
    remarks: Collection[str] = ()
    """More sentences for the heading."""

    def __post_init__(self) -> None:
        check_choice("layout", self.layout, "sideways", "down")
        for option in ("heading", "greyscale", "counts"):
            check_choice(option, getattr(self, option), True, False)
        if isinstance(self.opened, str) or not isinstance(self.opened, Collection):
            raise Error(f"opened must be a list of nodes, such as [{self.opened!r}].")
        if self.depth is not None:
            check_number("depth", self.depth, whole=True)
        if self.max_leaves is not None:
            check_number("max_leaves", self.max_leaves, 1, whole=True)
        if self.withhold is not None:
            check_number("withhold", self.withhold)
        if self.width is not None:
            check_number("width, in centimetres,", self.width, 3, 200)
        if self.counts and self.layout != "down":
            raise Error('counts=True lists the classes on the cards of the top-down layout. Add layout="down".')

    @property
    def room(self) -> float:
        """The pixels across that the layout should keep within, if it can."""
        return NOTEBOOK if self.width is None else self.width * CENTIMETRE / LEAST_SCALE
