"""Fitting text, tables and trees to a page or a slide. Lengths are in any one unit, that of the type's size."""

import functools
import math
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from dtnb.display.picture import Picture
from dtnb.display.picture.measure import printable, width, wrap
from dtnb.display.tables.grid import Grid
from dtnb.report.content import Diagram
from dtnb.text.formats import shortened

Item = TypeVar("Item")

SIZES = ((None, None), (12, 4), (12, 3), (8, 3), (8, 2), (4, 2), (2, 1))  # of a page of a tree: leaves and depth
MOST_PAGES = 12
CHINESE = re.compile("[\u2e80-\ud7a3\uff00-\uffef]")
WIDENED = re.compile("[“”‘’]|(?<=[ -~])[^ -~]|(?<=[^ -~])[ -~]")
"""Amid Chinese, quotation marks take a full width, and a gap is put either side of Latin letters and digits."""
PADDING = 1.1  # ems, across a cell
PROSE = 13  # ems: the least width of a column of running text
HEADING = 6.5  # ems: the width at which a column's heading wraps


def lines(text: str, room: float, size: float, bold: bool = False) -> int:
    """The number of lines that a text wraps to in an office program."""
    if CHINESE.search(text):
        length = width(text, size, bold)
        room *= length / (length + 0.4 * size * len(WIDENED.findall(text)))
    return sum(max(1, len(wrap(line, room, size, bold))) for line in text.split("\n"))


def clipped(text: str, room: float, size: float, most: int, bold: bool = False) -> str:
    """The text as one paragraph that wraps to at most so many lines. Its middle gives way."""
    whole = text = printable(text)
    length = room * most
    while lines(text, room, size, bold) > most:
        text = shortened(whole, length, functools.partial(width, size=size, bold=bold))
        length *= 0.95
    return text


def evenly(items: Sequence[Item], most: int) -> list[Sequence[Item]]:
    """The fewest runs of at most so many items, about equally long.

    >>> evenly("abcdefg", 6)
    ['abcd', 'efg']
    """
    size = math.ceil(len(items) / math.ceil(len(items) / most)) if items else 1
    return [items[start : start + size] for start in range(0, len(items), size)]


def filling(items: Sequence[Item], heights: Sequence[float], room: float) -> list[list[Item]]:
    """The fewest runs of items that each fit in `room`, about equally full.

    >>> filling("abcde", [1, 1, 1, 1, 1], 4)
    [['a', 'b', 'c'], ['d', 'e']]
    """

    def within(limit: float) -> list[list[Item]]:
        runs, left = list[list[Item]](), -1.0
        for item, height in zip(items, heights, strict=True):
            if height > left:
                runs.append([])
                left = limit
            runs[-1].append(item)
            left -= height
        return runs

    fewest = len(within(room))
    return next(runs for part in (0.6, 0.7, 0.8, 0.9, 1) if len(runs := within(part * room)) == fewest)


class Fitted(NamedTuple):
    """A grid with the width of each column."""

    grid: Grid
    widths: list[float]


def columns(grid: Grid, room: float, size: float) -> list[Fitted]:
    """A grid across the whole of `room`. One that is too wide is cut into several, which repeat its first columns."""
    least, wanted = zip(*(_widths(grid, place, size) for place in range(len(grid.headings))), strict=True)
    named = next((i for i, heading in enumerate(grid.headings) if heading.is_figure), len(grid.headings))
    rest = range(named, len(grid.headings))
    pieces = []
    for run in filling(rest, least[named:], max(room - sum(least[:named]), room / 3)) or [[]]:
        places = [*range(named), *run]
        pieces.append(Fitted(grid.only(places), _shared([least[i] for i in places], [wanted[i] for i in places], room)))
    return pieces


def _widths(grid: Grid, place: int, size: float) -> tuple[float, float]:
    """The least width of a column, and that at which nothing in it wraps."""
    heading, cells = grid.headings[place], grid.column(place)
    texts = {line for cell in cells for line in cell.text.split("\n")}
    longest = max((width(text, size, True) for text in texts), default=0)
    lettered = max((width(f"{cell.text} {cell.letters}", size) for cell in cells if cell.letters), default=0)
    title = max(width(line, size, True) for line in heading.text.split("\n"))
    word = max((width(word, size, True) for word in heading.text.split()), default=0)
    least = max(longest if heading.is_figure else min(longest, PROSE * size), min(word, HEADING * size))
    least = max(least, min(title / 3, HEADING * size))
    return least + PADDING * size, max(least, longest, lettered, min(title, 2 * HEADING * size)) + PADDING * size


def _shared(least: Sequence[float], wanted: Sequence[float], room: float) -> list[float]:
    """Each column has its least, then the same part of what more it wants, and then all stretch alike."""
    part = min(max(room - sum(least), 0) / (sum(wanted) - sum(least) or 1), 1)
    widths = [low + part * (high - low) for low, high in zip(least, wanted, strict=True)]
    stretch = room / sum(widths)
    return [length * stretch for length in widths]


def pages(diagram: Diagram, fits: Callable[[Picture], bool], **options: object) -> Iterator[Picture]:
    """The whole tree if it fits; or else its top, and then the branches that were folded, the largest first."""
    tops = deque[int | None]([None])
    for _ in range(MOST_PAGES):
        top = tops.popleft()
        tried = (diagram.draw(node=top, max_leaves=leaves or 24, depth=depth, **options) for leaves, depth in SIZES)
        for picture in tried:
            if fits(picture):
                break
        yield picture
        folded = {card.node.id: card.fold.leaves for card in picture.outline.rows if card.fold}
        tops.extend(sorted(folded, key=lambda node: -folded[node]))
        if not tops:
            return
