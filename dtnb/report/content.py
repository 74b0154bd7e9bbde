"""What a report says, as a plain description. Each writer lays this out, and works out no figure of its own."""

import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

from dtnb.display import phrases
from dtnb.display.picture import Picture
from dtnb.display.picture.outline import Outline
from dtnb.display.tables.grid import Grid
from dtnb.text.words import Words


class Finding(NamedTuple):
    """A claim, and what stands behind it."""

    claim: str
    detail: str = ""
    who: str = ""
    """Who is in the segment that the claim is about, if the claim has no room to say so."""
    figure: str = ""
    """The one number to remember."""


class Series(NamedTuple):
    """A value for each row of a bar chart, with its text and its colour: a role of the palette, or "#rrggbb"."""

    name: str
    values: Sequence[float]
    texts: Sequence[str]
    colours: Sequence[str]


class Label(NamedTuple):
    """What names a row of a bar chart."""

    text: str
    tag: str = ""
    """A segment's letter."""
    aside: str = ""
    """A few words between the text and the bar."""


@dataclass(frozen=True)
class Bars:
    """A chart of horizontal bars. Several series stand side by side, or end to end if `is_stacked`."""

    title: str
    labels: Sequence[Label]
    series: Sequence[Series]
    excel: str
    """The values' number format in a spreadsheet."""
    _: KW_ONLY
    is_stacked: bool = False
    aside: str = ""
    """The heading of the labels' asides."""
    reference: float = math.nan
    reference_text: str = ""
    note: str = ""

    @property
    def ends(self) -> tuple[float, float]:
        """The ends of the axis, which leave room for the texts beside the bars."""
        if self.is_stacked:
            return 0, 1
        values = [0, self.reference, *(value for series in self.series for value in series.values)]
        low, high = (end(filter(math.isfinite, values)) for end in (min, max))
        room = 0.2 * (high - low) or 1
        return low - room if low < 0 else 0, high + room


class Curve(NamedTuple):
    """A share against a share, from (0, 0) to (1, 1), beside the diagonal that chance would give."""

    title: str
    points: Sequence[tuple[float, float]]
    tags: Sequence[str]
    x_title: str
    y_title: str
    name: str
    chance: str
    """What the line and the diagonal are called."""


class Diagram(NamedTuple):
    """The tree. Each writer has it drawn to suit its page, by passing `draw` a picture's options."""

    title: str
    draw: Callable[..., Picture]

    def caption(self, outline: Outline) -> str:
        """The title of a picture of the whole tree, or who is in the branch that a picture starts from."""
        say, top = outline.say, outline.cards[0].node
        return say("The branch of: {rule}", rule=phrases.rule(top, say, 4)) if top.parent else self.title


class Portrait(NamedTuple):
    """One segment: who is in it, its size and rate, and what else sets it apart."""

    tag: str
    name: str
    rules: Sequence[Sequence[str]]
    """For each of its leaves, the conditions that lead there."""
    brief_rules: Sequence[Sequence[str]]
    finding: Finding
    subject: str
    """What the finding's figure is a figure of."""
    facts: Sequence[str]
    colour: str
    chart: Bars
    traits: Grid
    """It has no rows if nothing else is known to set the segment apart, and its notes then say so."""


@dataclass(frozen=True)
class Part:
    """A section of a page, a sheet of a workbook, or a few slides."""

    name: str
    headline: str
    """What it shows, in a sentence."""
    text: str = ""
    _: KW_ONLY
    chart: Bars | Curve | None = None
    diagram: Diagram | None = None
    portraits: Sequence[Portrait] = ()
    grid: Grid | None = None
    is_technical: bool = False
    """Whether it is for the client's analyst. A deck leaves it out."""
    is_chart_enough: bool = False
    """Whether a deck can do without the grid."""

    @property
    def title(self) -> str:
        """The headline without its full stop."""
        return self.headline.rstrip(".。")


@dataclass(frozen=True)
class Content:
    """A whole report."""

    title: str
    facts: Sequence[str]
    """What goes under the title."""
    findings: Sequence[Finding]
    caution: str
    parts: Sequence[Part]
    topics: Sequence[tuple[str, str]]
    """The note on method and data."""
    method: Sequence[str]
    """The same as the paragraphs of a paper."""
    references: Sequence[str]
    say: Words
