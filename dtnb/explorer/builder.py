"""`explore`, and the builder that it gives."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from dtnb.errors import Error, check_number, spellchecked
from dtnb.explorer.form import Form
from dtnb.explorer.script import Edit, Path
from dtnb.explorer.source import literal, name_of
from dtnb.explorer.workbench import Workbench
from dtnb.model import NodeName
from dtnb.survey import Survey, read
from dtnb.survey.variable import as_code
from dtnb.text.words import Words
from dtnb.tree import Tree

if TYPE_CHECKING:
    from dtnb.explorer.view.widget import Widget


@spellchecked
def explore(start: Any, *, test: Any = None, focus: object = None, lang: str = "en") -> "Builder":
    """Grow, inspect and edit a tree by clicking, in JupyterLab. The builder shows itself as a cell's last line.

    Args:
        start: a tree; or a survey, a DataFrame or a file, to choose the target and the method in a form.
        test: other cases, whose figures can be shown beside those of the training data.
        focus: the class whose rate is shown at first.
        lang: "en" or "zh".

    >>> builder = dtnb.explore(tree)
    >>> builder.split(0, "AGE", at=[35, 65])  # or by clicking
    >>> print(builder.code)
    tree = tree.split([], "AGE", at=[35, 65])
    """
    return Builder(start, test, focus, Words(lang))


class Builder:
    """An editing session. Its methods do what the buttons do, and take what those of `Tree` take.

    >>> builder = dtnb.explore(tree)
    >>> builder.collapse(0)
    >>> builder.undo()
    >>> builder.tree == tree
    True
    """

    def __init__(self, start: Any, test: Any, focus: object, say: Words) -> None:
        self.say, self._test, self._focus = say, test, focus
        self._name, self._preamble = "tree", list[str]()
        self._bench: Workbench | None = None
        self._widget: Widget | None = None
        self.form: Form | None = None
        if isinstance(start, Tree):
            self._name, self._bench = name_of(start, "tree"), Workbench(start, test, focus, say)
        else:
            self.form = Form(*_survey_and_source(start))
        self.is_choosing = self.form is not None
        """Whether the form is showing."""

    @property
    def tree(self) -> Tree:
        """The tree as it now stands."""
        return self.bench.tree

    @property
    def code(self) -> str:
        """The Python that rebuilds `tree` from what was given to `explore`. Nodes are named by their paths."""
        return "\n".join([*self._preamble, *self.bench.script.lines(self._name)])

    @property
    def bench(self) -> Workbench:
        """The history, the selection and the settings."""
        if self._bench is None:
            raise Error("There is no tree yet. Choose a target in the builder's form, and press Start.")
        return self._bench

    @property
    def has_tree(self) -> bool:
        """Whether there is a tree yet."""
        return self._bench is not None

    def start(self) -> None:
        """Grow the tree that the form describes, in place of any other."""
        if self.form is None:
            raise Error("This builder began with a tree, so it has no form. Use dtnb.explore(survey) for one.")
        tree, held_out, lines = self.form.grown(self.say)
        focus = self._focus if self._focus in tree.model.target.answers else None
        self._bench = Workbench(tree, self._test if held_out is None else held_out, focus, self.say)
        self._preamble, self.is_choosing = lines, False

    def select(self, node: NodeName) -> None:
        """Show a node in the panel."""
        self.bench.select(node)
        self._refresh()

    @spellchecked
    def split(
        self,
        node: NodeName,
        variable: str | None = None,
        *,
        at: Any = None,
        groups: Sequence[Any] | None = None,
        missing: int | None = None,
    ) -> None:
        """Split a node, as `Tree.split` does."""
        options = {"at": _plain(at), "groups": _plain(groups), "missing": _plain(missing)}
        self._edit(Edit("split", self._path(node), None if variable is None else str(variable), options))

    @spellchecked
    def grow(self, node: NodeName = 0, *, levels: int | None = None) -> None:
        """Grow the leaves at or below a node, as `Tree.grow` does."""
        if levels is not None:
            check_number("levels", levels, 1, whole=True)
        self._edit(Edit("grow", self._path(node), options={"levels": _plain(levels)}))

    def collapse(self, node: NodeName) -> None:
        """Make a node a leaf."""
        self._edit(Edit("collapse", self._path(node)))

    def subtree(self, leaves: int) -> None:
        """Go to the largest tree of the pruning sequence with at most so many `leaves`."""
        self._edit(Edit("subtree", options={"leaves": _plain(leaves)}))

    def name(self, node: NodeName, text: str) -> None:
        """Name a segment; an empty name takes it away."""
        self._edit(Edit("name", self._path(node), "" if text is None else _plain(text)))

    def undo(self) -> None:
        """Take back the last edit."""
        self.bench.undo()
        self._refresh()

    def redo(self) -> None:
        """Make the edit that was last taken back."""
        self.bench.redo()
        self._refresh()

    def _path(self, node: NodeName) -> Path:
        return self.tree.model.node(node).path

    def _edit(self, edit: Edit) -> None:
        self.bench.edit(edit)
        self._refresh()

    def _refresh(self) -> None:
        if self._widget:
            self._widget.refresh()

    def __repr__(self) -> str:
        return f"<Builder: {repr(self.tree)[1:-1] if self.has_tree else 'no tree yet'}>"

    def _ipython_display_(self) -> None:
        from dtnb.explorer.view.widget import Widget

        self._widget = self._widget or Widget(self)
        self._widget.show()


def _survey_and_source(data: Any) -> tuple[Survey, str]:
    if isinstance(data, Survey):
        return data, name_of(data, "survey")
    if isinstance(data, str | os.PathLike):
        return read(data), f"dtnb.read({literal(os.fspath(data))})"
    return Survey(data), f"dtnb.Survey({name_of(data, 'frame')})"


def _plain(given: Any) -> Any:
    """Arrays, tuples and numpy's numbers as the lists and values that source code can spell."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return [_plain(item) for item in given]
    return None if pd.isna(given) else as_code(given)
