"""What each control does. A message is `{"do": action, "value": text, "key": which of several like controls}`."""

from collections.abc import Mapping
from typing import Any

from dtnb.errors import Error
from dtnb.explorer.builder import Builder
from dtnb.explorer.draft import Draft, typed_cut
from dtnb.explorer.form import Form
from dtnb.explorer.script import Edit
from dtnb.explorer.workbench import Workbench
from dtnb.text.words import Words

NOTCHES = 1000  # of the slider that drags a cut


def perform(builder: Builder, message: Mapping[str, Any]) -> str:
    """Act on a message, and give the reason if it is refused.

    >>> perform(dtnb.explore(tree), {"do": "undo"})
    'There is nothing to undo.'
    """
    action, value, key = message["do"], message.get("value", ""), message.get("key", "")
    try:
        if action == "start":
            builder.start()
        elif action == "form":
            builder.is_choosing = value == "open"
        elif builder.form and builder.is_choosing:
            _fill_in(builder.form, action, value, key)
        else:
            _work(builder.bench, action, value, key)
    except Error as error:
        return str(error)
    return ""


def _fill_in(form: Form, action: str, value: Any, key: str) -> None:
    match action:
        case "target" | "method" | "weight" | "frequency":
            setattr(form, action, value)
        case "holdout":
            form.holdout = float(value)
        case "automatic":
            form.grow = value == "yes"
        case "tick":
            form.ticked = form.ticked | {key} if value else form.ticked - {key}
        case "tick-all":
            form.ticked = set(form.survey.predictors()) if value == "usable" else set()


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
            bench.focus = _number(value)
        case "data":
            bench.on_test = value == "test"
        case "split" | "undo" | "redo" | "reset":
            getattr(bench, action)()
        case "grow":
            bench.edit(Edit("grow", bench.path, options={"levels": _number(value)}))
        case "collapse":
            bench.edit(Edit("collapse", bench.path))
        case "name":
            bench.edit(Edit("name", bench.path, value))
        case "prune":
            sizes = bench.script.sizes
            bench.edit(Edit("subtree", options={"leaves": sizes[min(int(value), len(sizes) - 1)]}))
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
                raise Error(say("A branch is a number from 1 to {n}, not “{text}”.", n=len(draft.choices), text=value))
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
