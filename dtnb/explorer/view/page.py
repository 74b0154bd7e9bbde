"""The builder's whole page, as HTML. It holds aggregates only."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from dtnb.display import phrases
from dtnb.display.picture import Picture, draw
from dtnb.display.picture.options import MAX_LEAVES
from dtnb.display.picture.outline import has_several_answers
from dtnb.display.tables import Table
from dtnb.display.tables.profile import Profile
from dtnb.errors import Error
from dtnb.explorer.messages import Message, unapplied_roles
from dtnb.explorer.script import line, nearest
from dtnb.explorer.session import Session
from dtnb.explorer.view.actions import NOTCHES
from dtnb.explorer.view.charts import captions, curve, labels, ticks
from dtnb.explorer.view.panel import Panel, in_brief
from dtnb.explorer.workbench import Workbench
from dtnb.methods import registry
from dtnb.model.conditions import number_text
from dtnb.text.templates import environment
from dtnb.tree import Tree

TABLE_ROWS = 200
OVERVIEW, UNFOLDED = 8, 500  # the rows that a large tree is folded to, at first and on request


def page(session: Session) -> str:
    """The form, or the tree with its open tab.

    >>> "Years of education" in page(dtnb.explore(tree).session)
    True
    """
    if session.is_choosing:
        return _rendered("form.html", session, form=session.form, methods=registry.menu(session.say))
    _check_test(session)
    bench = session.bench
    sizes = bench.script.sizes
    facts: dict[str, Any] = {"bench": bench, "model": bench.tree.model}
    facts |= {"sizes": sizes, "step": min(bisect_left(sizes, bench.tree.n_leaves), len(sizes) - 1)}
    if bench.tab == "node":
        facts["panel"] = Panel(bench)
    elif bench.tab != "code":
        facts["table"], facts["obstacle"] = _table(bench)
    picture = _picture(bench, facts.get("table"))
    return _rendered("page.html", session, picture=picture, notices=_notices(session), **facts)


def still(session: Session) -> dict[str, str]:
    """What a saved notebook keeps, and shows while no kernel answers: the tree as on screen, and its code."""
    image, code = "", ""
    if session.has_tree:
        _check_test(session)
        bench = session.bench
        picture = bench.tree.draw(bench.focus_answers, layout=bench.layout, data=bench.shown_test, lang=bench.say.lang)
        image, code = picture._repr_mimebundle_()["text/html"], bench.script.code
    return {"text/html": _rendered("still.html", session, image=image, code=code), "text/plain": repr(session)}


def _rendered(template: str, session: Session, **facts: Any) -> str:
    helpers = {use.__name__: use for use in (captions, curve, has_several_answers, labels, line, number_text, ticks)}
    known = {"phrases": phrases, "NOTCHES": NOTCHES, "TABLE_ROWS": TABLE_ROWS, "session": session, "say": session.say}
    return environment("dtnb.explorer.view").get_template(template).render(**helpers, **known, **facts)


def _check_test(session: Session) -> None:
    """Test data gives way when an edit brings in a column that it lacks, or has other answers to."""
    try:
        session.bench.tested()
    except Error as error:
        text = session.say("The test data does not fit this tree, so Training is shown. Undo may mend that.")
        session.bench.wants_test, session.message = False, Message(text, str(error))


def _notices(session: Session) -> list[str]:
    bench, tested = session.bench, session.bench.tested()
    mismatches = [mismatch.note(bench.say) for mismatch in tested.mismatches] if tested else []
    model = bench.tree.model
    return [
        *mismatches,
        *unapplied_roles(model, session.form is not None, bench.say),
        *phrases.notices(model, bench.say, advice=False),
    ]


def _picture(bench: Workbench, table: Table | Profile | None) -> Picture:
    """Beside a profile, the leaves carry the letters of its columns."""
    segments = table.segments if isinstance(table, Profile) else []
    tree, tested = bench.tree, bench.tested()
    return draw(
        tree.model,
        bench.focus_answers,
        layout=bench.layout,
        test=tested.sums if tested else None,
        max_leaves=UNFOLDED if bench.is_unfolded or tree.n_leaves <= MAX_LEAVES else OVERVIEW,
        heading=False,
        withhold=0,
        lang=bench.say.lang,
        tags={leaf: segment.tag for segment in segments for leaf in segment.leaves} or None,
        selected=bench.node.id,
        opened=[node.id for path in bench.visited if (node := nearest(tree, path)).path == path],
    )


def _in_brief(tree: Tree) -> Tree:
    """With short questions, so that a rule takes one line a condition."""
    predictors = tuple(map(in_brief, tree.model.predictors))
    return Tree(replace(tree.fit, model=replace(tree.model, predictors=predictors)))


def _table(bench: Workbench) -> tuple[Table | Profile | None, Message]:
    """The open tab's table, or why there is none."""
    tree, data, lang = _in_brief(bench.tree), bench.shown_test, bench.say.lang
    by = "node" if bench.gains_by == "chart" else bench.gains_by
    tables: dict[str, Callable[[], Table | Profile]] = {
        "gains": lambda: tree.gains(bench.focus_answers, by=by, data=data, lang=lang),
        "profile": lambda: tree.profile(focus=bench.focus_answers, data=data, lang=lang),
        "accuracy": lambda: (tree.risk if tree.model.target.is_scale else tree.confusion)(data, lang=lang),
        "rules": lambda: tree.rules(data=data, lang=lang),
        "pruning": lambda: tree.pruning(lang=lang),
    }
    try:
        return tables[bench.tab](), Message()
    except Error as error:
        return None, Message.of(error, bench.say)
