"""A report as one HTML file, with no script and no outside request, for a phone, a laptop and paper."""

from pathlib import Path
from typing import Any

from markupsafe import Markup

from dtnb.display import palette
from dtnb.display.picture import svg
from dtnb.display.picture.outline import Card, Outline
from dtnb.display.picture.scene import plain
from dtnb.display.tables.grid import Grid
from dtnb.report import charts, fitting
from dtnb.report.cards import MOST_LEAVES, branch, figures
from dtnb.report.content import Content, Curve, Diagram
from dtnb.text.formats import text_width
from dtnb.text.templates import environment

SHEET = 700, 860  # the room, in CSS pixels, that both A4 and Letter leave under a heading
SCREEN = 1040  # the width of the page on a laptop
LEGIBLE = 0.68  # the least scale of a printed picture, at which its smallest type is 6 points
PRINTED_SIZE = 10  # of the type in a table
PHONE_COLUMNS = 5


def write(content: Content, path: Path) -> None:
    """The page. A chart of plain bars is not drawn, since its table has the bars in it."""
    page = environment(__package__).get_template("page.html")
    helpers = {
        "tree": _tree,
        "curve": _curve,
        "tables": _tables,
        "is_wide": _is_wide,
        "plain": plain,
        "ink_on": palette.ink_on,
    }
    path.write_text(page.render(content=content, say=content.say, **helpers), "utf-8")


def _tree(diagram: Diagram) -> dict[str, Any]:
    """The whole tree in one picture, and as a list for a screen or a sheet that is too small for that."""
    picture = diagram.draw(max_leaves=MOST_LEAVES)
    if picture.scene.width > SCREEN:
        picture = diagram.draw(max_leaves=MOST_LEAVES, panel=False)
    scene, outline = picture.scene, picture.outline
    scale = min(0.85, SHEET[0] / scene.width, SHEET[1] / scene.height)
    return {
        "svg": Markup(picture.to_svg()),
        "width": scene.width,
        "printed_width": round(scale * scene.width) if scale >= LEGIBLE else 0,
        "lines": [_line(outline, card) for card in outline.cards],
        "notes": outline.footnotes,
    }


def _line(outline: Outline, card: Card) -> dict[str, Any]:
    return {
        "level": card.level,
        "tag": outline.tag(card),
        "who": branch(outline, card),
        "name": outline.folded(card.fold) if card.fold else card.node.name,
        "figures": figures(outline, card),
        "colour": plain(outline.colour(card)),
    }


def _curve(chart: object) -> Markup:
    return Markup(svg.painted(charts.scene(chart), chart.title) if isinstance(chart, Curve) else "")


def _tables(grid: Grid) -> list[Markup]:
    """In pieces that each fit across a sheet."""
    table = environment("dtnb.display.tables", ".").get_template("grid_table.html")
    return [Markup(table.render(grid=piece)) for piece, _ in fitting.columns(grid, SHEET[0], PRINTED_SIZE)]


def _is_wide(grid: Grid) -> bool:
    """Whether a phone has to show each row as a block."""
    return len(grid.headings) > PHONE_COLUMNS or any(
        text_width(cell.text) > 20 or cell.bar >= 0 for row in grid.rows for cell in row.cells
    )
