"""A whole picture: the heading, the legend, the tree and the footnotes."""

import math
from collections.abc import Sequence

from dtnb.display.picture import down, sideways
from dtnb.display.picture.cards import SWATCH
from dtnb.display.picture.measure import width, wrap
from dtnb.display.picture.outline import Outline
from dtnb.display.picture.scene import SMALL, Box, Colour, Mark, Scene, Text, in_grey, paragraph

MARGIN = 16
NARROWEST, WIDEST = 480, 880  # of running text


def lay_out(outline: Outline) -> Scene:
    """The parts one under another, on white paper so that they can be read on a dark page too."""
    across = outline.options.room - 2 * MARGIN
    tree = down.lay_out(outline) if outline.options.layout == "down" else sideways.lay_out(outline, across)
    room = min(max(tree.width, min(NARROWEST, across)), WIDEST)
    heading = _column(_heading(outline, room) if outline.options.heading else [], 3)
    notes = _in_lines(outline, _key(outline) + outline.footnotes, room)
    footnotes = _column([_text(line, room, "faint") for line in notes], 0)
    if outline.options.layout == "down" and (spare := max(heading.width, footnotes.width) - tree.width) > 0:
        tree = Scene([tree.at(spare // 2, 0)], tree.width + spare, tree.height)
    whole = _column([heading, _legend(outline, room), tree, footnotes], 12)
    size = math.ceil(whole.width + 2 * MARGIN), math.ceil(whole.height + 2 * MARGIN)
    marks: list[Mark] = [Box(0, 0, *size, "paper", radius=6), whole.at(MARGIN, MARGIN)]
    return Scene(list(map(in_grey, marks)) if outline.options.greyscale else marks, *size)


def _column(parts: Sequence[Scene], space: float) -> Scene:
    marks, y = [], 0.0
    for part in parts:
        if part.marks:
            marks.append(part.at(0, y))
            y += part.height + space
    return Scene(marks, max((part.width for part in parts), default=0), y - space)


def _in_lines(outline: Outline, notes: Sequence[str], room: float) -> list[str]:
    """Notes share a line where they fit, so that none is broken without need."""
    lines: list[str] = []
    for note in notes:
        if lines and width(joined := outline.say.joined(lines[-1], note), SMALL) <= room:
            lines[-1] = joined
        else:
            lines.append(note)
    return lines


def _heading(outline: Outline, room: float) -> list[Scene]:
    return [
        _text(outline.title, room, "ink", 18, bold=True, most=3),
        _text(" · ".join(outline.facts), room, "muted", 13),
        *(_text(line, room, "muted", most=4) for line in _in_lines(outline, outline.notices, room)),
    ]


def _text(
    text: str, room: float, colour: Colour, size: float = SMALL, bold: bool = False, most: int | None = None
) -> Scene:
    lines = paragraph(wrap(text, room, size, bold, most), 0, 0, colour, size, bold)
    return Scene(lines, max((line.width for line in lines), default=0), (size + 4) * len(lines))


def _legend(outline: Outline, room: float) -> Scene:
    """The classes' colours, in the order of the bars."""
    marks: list[Mark] = []
    x, y, right = 0.0, 0.0, 0.0
    named: Sequence[str] = outline.classes if outline.is_mixed else ()
    for name, colour in zip(named, outline.class_colours, strict=False):
        label = "".join(wrap(name, room - SWATCH, SMALL, most=1))
        if x + (length := SWATCH + width(label, SMALL)) > room:
            x, y = 0.0, y + 18
        marks += [Box(x, y + 2.5, 10, 10, colour, radius=2), Text(x + SWATCH, y + SMALL, label, "ink")]
        x, right = x + length + 14, max(right, x + length)
    return Scene(marks, right, y + 16)


def _key(outline: Outline) -> list[str]:
    """How to read the marks that are not words."""
    say, is_tested = outline.say, outline.overall_beside is not None
    if outline.options.layout == "down":
        key = [say("The predicted class is in bold.")] if outline.classes else []
        has_figures = is_tested or outline.is_folded or any(map(outline.expectation, outline.rows))
        if outline.focus is not None and not outline.classifies and has_figures:
            key.append(say("Figures under a bar are for “{focus}”.", focus=outline.focus.label))
        if outline.options.counts and outline.model.info.weight:
            key.append(say("The counts of the classes are weighted."))
        return key
    if not outline.options.panel:
        return []
    if outline.is_mixed:
        key = [say("Thin bars are the test data.")] if is_tested else []
        if (scores := outline.scores) is not None:
            ends = (f"{scores[step]:g} = {outline.classes[step]}" for step in (0, len(scores) - 1))
            key.append(say("Mean: {ends}.", ends=say(", ").join(ends)))
        return key
    if any(map(outline.expectation, outline.rows)):
        key = [say("Dots and indices are the figures to expect; lines are 95% intervals.")]
    else:
        key = [say("Lines are 95% intervals.")]
    if is_tested:
        key.append(say("Hollow dots are the test data; the columns are of the training data."))
    if outline.is_folded:
        key.append(say("A band spans the segments of a folded group."))
    return key
