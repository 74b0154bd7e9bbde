"""`explore`, and the builder that it gives."""

import inspect
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from dtnb.editing.history import Edit, Path, plain
from dtnb.errors import check_number, spellchecked
from dtnb.explorer.form import Form
from dtnb.explorer.messages import Message
from dtnb.explorer.script import Start
from dtnb.explorer.session import Session
from dtnb.explorer.source import Caller, literal
from dtnb.explorer.workbench import Workbench
from dtnb.model import NodeName, Wave
from dtnb.model.wave import Unseen
from dtnb.survey import Survey, read
from dtnb.text.words import Words
from dtnb.tree import Tree

if TYPE_CHECKING:
    from dtnb.explorer.view.widget import Widget


@spellchecked
def explore(
    start: Any,
    *,
    test: Any = None,
    focus: object = None,
    lang: str | None = None,
    unseen: Unseen = "refuse",
    weight: Any = None,
) -> "Builder":
    """Grow, inspect and edit a tree by clicking, in JupyterLab. The builder shows itself as a cell's last line.

    Args:
        start: a tree; or a survey, a DataFrame or a file, to choose the target and the method in a form.
        test: other cases, whose figures can be shown beside those of the training data.
        focus: the answer, or the list of answers, whose rate is shown at first.
        lang: "en" or "zh"; by default, Chinese if the questions are.
        unseen, weight: for the test data, as in `Tree.gains`.

    >>> builder = dtnb.explore(tree)
    >>> builder.split(0, "AGE", at=[35, 65])  # or by clicking
    >>> print(builder.code)
    tree = tree.unedited()
    tree = tree.split([], "AGE", at=[35, 65], keep=True)
    tree
    """
    caller = Caller.of(start, inspect.currentframe())
    test = Wave.optional(test, unseen, weight)
    if isinstance(start, Tree):
        return Builder(Session(_start(start, test, caller), focus, start.model.words(lang)))
    survey, source = _survey_and_source(start, caller)
    say = Words.suiting(lang, *(survey[name].title for name in survey.names))
    return Builder(Session(Form(survey, source, test, say), focus, say))


class Builder:
    """An editing session. Its methods do what the buttons do, and take what those of `Tree` take.

    >>> builder = dtnb.explore(tree)
    >>> builder.collapse(0)
    >>> builder.undo()
    >>> builder.tree == tree
    True
    """

    def __init__(self, session: Session) -> None:
        self.session = session
        self._widget: Widget | None = None
        self._turn = threading.RLock()  # JupyterLab hands over clicks in a thread of their own

    @property
    def tree(self) -> Tree:
        """The tree as it now stands."""
        return self.session.bench.tree

    @property
    def test(self) -> Any:
        """The test data: what was given as `test`, or the cases that the form held out. None if there is none."""
        return self.session.bench.test

    @property
    def code(self) -> str:
        """The Python that rebuilds `tree` from what was given to `explore`. Nodes are named by their paths."""
        return self.session.bench.script.code

    def select(self, node: NodeName) -> None:
        """Show a node in the panel."""
        with self._working() as bench:
            bench.select(node)

    @spellchecked
    def split(
        self,
        node: NodeName,
        variable: str | None = None,
        *,
        at: Any = None,
        groups: Sequence[Any] | None = None,
        missing: int | None = None,
        keep: bool | None = None,
    ) -> None:
        """Split a node, as `Tree.split` does. By default, new cuts or groups for its predictor `keep` what is below."""
        with self._working() as bench:
            bench.split(self._path(node), variable, plain(at), plain(groups), plain(missing), keep)

    @spellchecked
    def grow(self, node: NodeName = 0, *, levels: int | None = None) -> None:
        """Grow the leaves at or below a node, as `Tree.grow` does."""
        if levels is not None:
            check_number("levels", levels, 1, whole=True)
        self._edit(Edit("grow", self._path(node), options={"levels": plain(levels)}))

    def collapse(self, node: NodeName) -> None:
        """Make a node a leaf."""
        self._edit(Edit("collapse", self._path(node)))

    def subtree(self, leaves: int) -> None:
        """Go to the largest tree of the pruning sequence with at most so many `leaves`."""
        self._edit(Edit("subtree", options={"leaves": plain(leaves)}))

    def name(self, node: NodeName, text: str) -> None:
        """Name a segment; an empty name takes it away."""
        self._edit(Edit("name", self._path(node), "" if text is None else plain(text)))

    def undo(self) -> None:
        """Take back the last edit."""
        with self._working() as bench:
            bench.undo()

    def redo(self) -> None:
        """Make the edit that was last taken back."""
        with self._working() as bench:
            bench.redo()

    def _path(self, node: NodeName) -> Path:
        return self.tree.model.node(node).path

    def _edit(self, edit: Edit) -> None:
        with self._working() as bench:
            bench.edit(edit, is_continuous=edit.verb == "subtree")

    @contextmanager
    def _working(self) -> Iterator[Workbench]:
        with self._turn:
            yield self.session.bench
            self.session.message = Message()
            if self._widget:
                self._widget.refresh()

    def __repr__(self) -> str:
        return repr(self.session)

    def _ipython_display_(self) -> None:
        from dtnb.explorer.view.widget import Widget

        with self._turn:
            self._widget = self._widget or Widget(self.session, self._turn)
            self._widget.show()


def _start(tree: Tree, test: Any, caller: Caller) -> Start:
    name = caller.name("tree")
    if caller.names or not caller.expression:
        return Start(tree, test, name)
    return Start(tree, test, name, (f"{name} = {caller.expression}",))


def _survey_and_source(data: Any, caller: Caller) -> tuple[Survey, str]:
    if isinstance(data, Survey):
        return data, caller.source("survey")
    if isinstance(data, str | os.PathLike):
        return read(data), f"dtnb.read({literal(os.fspath(data))})"
    return Survey(data), f"dtnb.Survey({caller.source('frame')})"
