"""What each control does. A message is `{"do": action, "value": text, "key": which of several like controls}`."""

from collections.abc import Mapping
from typing import Any

from dtnb.analysis.rates import Focus
from dtnb.editing.history import Edit
from dtnb.errors import Error
from dtnb.explorer.draft import Draft, typed_cut
from dtnb.explorer.form import Form
from dtnb.explorer.messages import Message, Refusal
from dtnb.explorer.session import Session
from dtnb.explorer.workbench import Workbench
from dtnb.text.words import Words

NOTCHES = 1000  # of the slider that drags a cut


def perform(session: Session, message: Mapping[str, Any]) -> None:
    """Act on a message. If it is refused, the session's message says why.

    >>> session = dtnb.explore(tree).session
    >>> perform(session, {"do": "undo"})
    >>> session.message.text
    'There is nothing to undo.'
    """
    action, value, key = message["do"], message.get("value", ""), message.get("key", "")
    if action == "show":
        return
    session.message = Message()
    try:
        if action == "start":
            session.start()
        elif action == "open-form":
            session.open_form()
        elif action == "close-form":
            session.is_choosing = False
        elif action == "recall":
            session.apply_unapplied()
        elif session.form and session.is_choosing:
            _fill_in(session.form, action, value, key, message.get("found", []))
        else:
            _work(session.bench, action, value, key)
    except Error as error:
        session.message = Message.of(error, session.say)


def _fill_in(form: Form, action: str, value: Any, key: Any, found: list[str]) -> None:
    """`found` has the variables that the search box leaves in the list."""
    match action:
        case "target" | "method":
            form.choose(**{action: value})
        case "role":
            form.choose(roles=form.choices.roles | {key: value})
        case "limit":
            form.limit(key, value)
        case "holdout":
            form.choose(holdout=float(value))
        case "automatic":
            form.choose(grow=value == "yes")
        case "tick":
            form.tick([key], bool(value))
        case "tick-all":
            form.tick_usable(found)
        case "tick-none":
            form.tick(found, False)


def _work(bench: Workbench, action: str, value: Any, key: str) -> None:
    match action:
        case "select":
            bench.select(int(value))
        case "step":
            bench.step(value)
        case "tab" | "layout":
            setattr(bench, action, value)
        case "unfold":
            bench.is_unfolded, bench.visited = not bench.is_unfolded, set()
        case "gains-by":
            bench.gains_by = value
        case "focus":
            bench.focus = Focus.of(bench.tree.model.target, [int(value)]) if value else None
        case "toggle-focus":
            bench.toggle_focus(int(key))
        case "data":
            bench.wants_test = value == "test"
        case "apply" | "undo" | "redo" | "reset":
            getattr(bench, action)()
        case "grow":
            bench.edit(Edit("grow", bench.path, options={"levels": _number(value)}))
        case "collapse":
            bench.edit(Edit("collapse", bench.path))
        case "name":
            bench.edit(Edit("name", bench.tree.model.node(int(key)).path, value), is_continuous=True)
        case "prune":
            sizes = bench.script.sizes
            bench.edit(Edit("subtree", options={"leaves": sizes[min(int(value), len(sizes) - 1)]}), is_continuous=True)
        case "consider":
            bench.inspection.consider(value)
        case "send" | "type-branch" | "apart" | "add-cut" | "type-cut" | "drag-cut":
            bench.inspection.revise(_revised(bench.inspection.trying.draft, action, value, key, bench.say))


def _revised(draft: Draft, action: str, value: str, key: str, say: Words) -> Draft:
    match action:
        case "send":
            return draft.sending(_number(key), _number(value))
        case "type-branch":
            if not value.strip().isdecimal() or int(value) - 1 not in draft.choices:
                raise Refusal(
                    say("A branch is a number from 1 to {n}, not “{text}”.", n=len(draft.choices), text=value)
                )
            return draft.sending(_number(key), int(value) - 1)
        case "apart":
            return draft.apart()
        case "type-cut":
            return draft.replacing_cut(int(key), typed_cut(value, say))
        case "drag-cut":
            return draft.moving(int(key), int(value) / NOTCHES)
    return draft.with_another_cut(say)


def _number(text: str) -> int | None:
    return int(text) if text else None
