"""All that the builder remembers about a tree: its history, the selection, and how it is shown."""

from typing import Any

from dtnb.analysis.rates import focus_of
from dtnb.display import phrases
from dtnb.errors import Error
from dtnb.explorer.inspection import Inspection
from dtnb.explorer.script import Edit, Path, Script, nearest
from dtnb.model import Moments, Node, NodeName
from dtnb.text.words import Words
from dtnb.tree import Tree


class Workbench:
    """A refused edit raises `Error`, and changes nothing."""

    def __init__(self, tree: Tree, test: Any, focus: object, say: Words) -> None:
        self.say, self.test = say, test
        self.script = Script((tree,))
        self.past: list[tuple[Script, Path]] = []
        self.future: list[tuple[Script, Path]] = []
        """Each script, with the node that was selected when it was left."""
        self.path: Path = ()
        self.visited: set[Path] = set()
        """The nodes that were selected, which the picture keeps unfolded."""
        is_stacked = focus is None and len(tree.model.target.levels) > 2
        self.focus = None if is_stacked else focus_of(tree.model, focus)
        """The position of a class; None for all the classes, or for a scale."""
        self.tab, self.layout, self.gains_by = "node", "sideways", "node"
        self.is_unfolded = False
        self.on_test = test is not None
        self._inspection: Inspection | None = None
        self._tested: tuple[Tree, Moments] | None = None
        self._is_sliding = False
        self.test_sums()  # test data that does not fit is refused now

    @property
    def tree(self) -> Tree:
        """The current tree."""
        return self.script.tree

    @property
    def node(self) -> Node:
        """The selected node."""
        return self.tree.model.node(self.path)

    @property
    def focus_class(self) -> object:
        """The focus as tables and pictures take it."""
        return None if self.focus is None else self.tree.model.target.answers[self.focus]

    @property
    def inspection(self) -> Inspection:
        """The selected node's candidates."""
        known, tree = self._inspection, self.script.shaped
        if known is None or known.tree is not tree or known.path != self.path:
            self._inspection = known = Inspection(tree, self.path, self.say)
        return known

    def test_sums(self) -> Moments | None:
        """The totals of the test data by position, if it is being shown."""
        if not self.on_test:
            return None
        if self._tested is None or self._tested[0] is not self.script.shaped:
            fit = self.script.shaped.fit
            self._tested = self.script.shaped, fit.sums(fit.sample(self.test))
        return self._tested[1]

    def select(self, node: NodeName) -> None:
        """Select a node."""
        self.path = self.tree.model.node(node).path
        self.visited.add(self.path)

    def step(self, way: str) -> None:
        """Select the "parent", the first "child", or the "previous" or "next" node at the same depth."""
        node, model = self.node, self.tree.model
        if way in ("parent", "child"):
            self.select(((node.parent or node) if way == "parent" else (*node.children, node)[0]).id)
        else:
            level = model.arrays.levels[node.depth]
            position = min(max(node.position + (1 if way == "next" else -1), level.start), level.stop - 1)
            self.select(int(model.ids[position]))

    def edit(self, edit: Edit) -> None:
        """Make an edit, and select its node. A run of steps along the pruning sequence is undone as one."""
        script = self.script.then(edit)
        if script is self.script and edit.verb == "grow":
            raise Error(self._why_not_grown(edit))
        if edit.path is not None:
            self.path = edit.path
        if script is not self.script:
            self._record(script, is_slide=edit.verb == "subtree")

    def split(self) -> None:
        """Make the split that is being tried."""
        if (trying := self.inspection.trying).refusal:
            raise Error(trying.refusal)
        if not trying.is_in_use:  # as it is at the second click of two
            self.edit(trying.edit)

    def _record(self, script: Script, is_slide: bool = False) -> None:
        if not (is_slide and self._is_sliding):
            self.past.append((self.script, self.path))
        elif script.edits == self.past[-1][0].edits:
            self.past.pop()
            is_slide = False
        self.future.clear()
        self._show(script, self.path)
        self._is_sliding = is_slide

    def _why_not_grown(self, edit: Edit) -> str:
        node, say = edit.applied(self.tree).model.node(edit.path or ()), self.say
        if not node.is_leaf:
            return say("The stopping rules let no leaf below node {node} grow. Split one by hand.", node=node.id)
        return say("Node {node} cannot grow. {why}", node=node.id, why=phrases.stopped(node.model, node.stopped, say))

    def undo(self) -> None:
        """Take back the last edit."""
        self._travel(self.past, self.future, self.say("There is nothing to undo."))

    def redo(self) -> None:
        """Make the edit that was last taken back."""
        self._travel(self.future, self.past, self.say("There is nothing to redo."))

    def reset(self) -> None:
        """Go back to the starting tree. This too can be undone."""
        if self.script.is_edited:
            self._record(Script(self.script.trees[:1]))

    def _travel(self, source: list[tuple[Script, Path]], sink: list[tuple[Script, Path]], refusal: str) -> None:
        if not source:
            raise Error(refusal)
        script, path = source.pop()
        sink.append((self.script, path))
        self._show(script, path)

    def _show(self, script: Script, path: Path) -> None:
        self.script, self._is_sliding = script, False
        self.select(nearest(script.tree, path).id)
