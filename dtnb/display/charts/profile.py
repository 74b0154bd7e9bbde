"""A banner as a heat map. Import this only when it is needed."""

from collections.abc import Iterator

from dtnb.display.figures import Figure
from dtnb.display.picture import plotting
from dtnb.display.picture.measure import wrap
from dtnb.display.picture.scene import LEADING, SMALL, Blend, Box, Mark, Scene, paragraph
from dtnb.display.tables.grid import STRONGEST_TINT, Grid, Row
from dtnb.errors import Error

MARGIN, LABELS, COLUMN = 16, 280, 66
MOST_CELLS = 5000


def heat_map(grid: Grid) -> Figure:
    """The cells, tinted by how far each is from the overall figure."""
    if len(grid.rows) * len(grid.headings) > MOST_CELLS:
        raise Error(f"A heat map takes {MOST_CELLS:,} cells. Name fewer variables, or read this profile as a table.")
    room = max(LABELS + COLUMN * (len(grid.headings) - 1), 520)
    marks: list[Mark] = [*paragraph([grid.title], 0, 0, "ink", 18, True), *paragraph([grid.subtitle], 0, 24)]
    headings = [
        [line for part in h.text.split("\n") for line in wrap(part, COLUMN - 4, SMALL, True, 3)] for h in grid.headings
    ]
    for place, lines in enumerate(headings[1:]):
        marks += paragraph(lines, LABELS + COLUMN * (place + 0.5), 52, "ink", bold=True, anchor="middle")
    top = 56.0 + LEADING * max(map(len, headings))
    for row in grid.rows:
        scene = _row(row, room)
        marks.append(scene.at(0, top))
        top += scene.height
    notes = [line for note in grid.tinted_notes for line in wrap(note, room, SMALL, most=2)]
    whole = Scene([*marks, *paragraph(notes, 0, top + 8, "faint")], room, top + 8 + LEADING * len(notes))
    return plotting.painted(Scene([whole.at(MARGIN, MARGIN)], room + 2 * MARGIN, whole.height + 2 * MARGIN), grid.title)


def _row(row: Row, room: float) -> Scene:
    if row.kind == "group":
        lines = wrap(row.cells[0].text, room, SMALL, True, most=2)
        return Scene(paragraph(lines, 0, 8, "ink", bold=True), room, 11 + LEADING * len(lines))
    label = wrap(row.cells[0].text, LABELS - 10, SMALL, most=2)
    texts = [[cell.text, *wrap(cell.letters, COLUMN - 4, SMALL)] for cell in row.cells[1:]]
    height = 6 + LEADING * max(map(len, [label, *texts]))

    def marks() -> Iterator[Mark]:
        ink = "faint" if row.kind == "base" else "ink"
        yield from paragraph(label, 0, (height - LEADING * len(label)) / 2, ink)
        for place, (cell, lines) in enumerate(zip(row.cells[1:], texts, strict=True)):
            left = LABELS + COLUMN * place
            tint = Blend("paper", "above" if cell.heat > 0 else "below", STRONGEST_TINT * abs(cell.heat))
            yield Box(left, 0, COLUMN, height, tint, "paper")
            yield from paragraph(lines, left + COLUMN / 2, (height - LEADING * len(lines)) / 2, ink, anchor="middle")

    return Scene(list(marks()), room, height)
