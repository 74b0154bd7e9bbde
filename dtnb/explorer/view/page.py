"""The builder's whole page, as HTML. It holds aggregates only."""

import functools
from bisect import bisect_left
from collections.abc import Callable
from pathlib import Path

import jinja2

from dtnb.display import phrases
from dtnb.display.picture import Picture, draw
from dtnb.display.picture.options import MAX_LEAVES
from dtnb.display.tables import Table
from dtnb.errors import Error
from dtnb.explorer.builder import Builder
from dtnb.explorer.script import nearest
from dtnb.explorer.view.actions import NOTCHES
from dtnb.explorer.view.charts import captions, curve, labels, ticks
from dtnb.explorer.view.panel import Panel
from dtnb.explorer.workbench import Workbench
from dtnb.model.conditions import number_text
from dtnb.text.formats import text_width

TABLE_ROWS = 200
ENDING = 22  # letters
OVERVIEW, UNFOLDED = 8, 500  # the rows that a large tree is folded to, at first and on request


@functools.cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    templates = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    templates.globals |= {use.__name__: use for use in (captions, curve, ends, labels, number_text, ticks)}
    templates.globals.update(phrases=phrases, NOTCHES=NOTCHES, TABLE_ROWS=TABLE_ROWS)
    return templates


def ends(title: str) -> tuple[str, str]:
    """The start of a title, which may be clipped, and its end, by which the items of a grid are told apart.

    >>> ends("Which of these films have you seen? - Return of the Jedi"), ends("Age")
    (('Which of these films have you seen?', ' - Return of the Jedi'), ('Age', ''))
    """
    if text_width(title) <= ENDING:
        return title, ""
    start = next(i for i in range(max(0, len(title) - ENDING), len(title)) if text_width(title[i:]) <= ENDING)
    start = max(start, title.find(" ", start, start + ENDING // 2))
    return title[:start], title[start:]


def page(builder: Builder, refusal: str = "") -> str:
    """The form, or the tree with its open tab. `refusal` is why the last click did nothing.

    >>> "Years of education" in page(dtnb.explore(tree))
    True
    """
    facts = {"builder": builder, "say": builder.say, "refusal": refusal}
    if builder.is_choosing:
        return _templates().get_template("form.html").render(facts, form=builder.form)
    bench = builder.bench
    try:
        bench.test_sums()
    except Error as error:  # an edit has brought in a column that the test data lacks
        bench.on_test, facts["refusal"] = False, str(error)
    sizes = bench.script.sizes
    step = min(bisect_left(sizes, bench.tree.n_leaves), len(sizes) - 1)
    facts |= {"bench": bench, "model": bench.tree.model, "sizes": sizes, "step": step, "picture": _picture(bench)}
    if bench.tab == "node":
        facts["panel"] = Panel(bench)
    elif bench.tab != "code":
        facts["table"], facts["obstacle"] = _table(bench)
    return _templates().get_template("page.html").render(facts)


def still(builder: Builder) -> dict[str, str]:
    """What a saved notebook keeps, and shows while no kernel answers: the tree, and the code of its edits."""
    image, code = "", ""
    if builder.has_tree:
        picture = builder.tree.draw(builder.bench.focus_class, layout=builder.bench.layout, lang=builder.say.lang)
        image, code = picture._repr_mimebundle_()["text/html"], builder.code
    html = _templates().get_template("still.html").render(say=builder.say, image=image, code=code)
    return {"text/html": html, "text/plain": repr(builder)}


def _picture(bench: Workbench) -> Picture:
    tree = bench.tree
    return draw(
        tree.model,
        bench.focus_class,
        layout=bench.layout,
        test=bench.test_sums(),
        max_leaves=UNFOLDED if bench.is_unfolded or tree.n_leaves <= MAX_LEAVES else OVERVIEW,
        heading=False,
        lang=bench.say.lang,
        selected=bench.node.id,
        opened=[node.id for path in bench.visited if (node := nearest(tree, path)).path == path],
    )


def _table(bench: Workbench) -> tuple[Table | None, str]:
    """The open tab's table, or why there is none."""
    tree, data, lang = bench.tree, bench.test if bench.on_test else None, bench.say.lang
    by = "node" if bench.gains_by == "chart" else bench.gains_by
    tables: dict[str, Callable[[], Table]] = {
        "gains": lambda: tree.gains(bench.focus_class, by=by, data=data, lang=lang),
        "confusion": lambda: tree.confusion(data, lang=lang),
        "risk": lambda: tree.risk(data, lang=lang),
        "rules": lambda: tree.rules(data=data, lang=lang),
        "pruning": lambda: tree.pruning(lang=lang),
    }
    try:
        return tables[bench.tab](), ""
    except Error as error:
        return None, str(error)
