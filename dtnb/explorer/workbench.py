"""All that the builder remembers about its tree: the history, the selection, and how it is shown."""

from contextlib import suppress
from typing import Any, NamedTuple

from dtnb.analysis.rates import Focus, focus_of
from dtnb.display.picture.outline import has_several_answers
from dtnb.editing.history import Edit, Path
from dtnb.errors import Error
from dtnb.explorer.inspection import Inspection
from dtnb.explorer.messages import Refusal, why_leaf
from dtnb.explorer.script import Script, Start, applied, nearest
from dtnb.model import Moments, Node, NodeName, Wave
from dtnb.survey import Variable
from dtnb.survey.matching import Mismatch
from dtnb.survey.naming import find
from dtnb.text.words import Words
from dtnb.tree import Tree

Step = tuple[Script, Path]
"""A script, with the node that was selected when it was left."""


class Tested(NamedTuple):
    """What test data gives a tree: the totals of each node, and the answers that the tree does not know."""

    tree: Tree
    sums: Moments
    mismatches: tuple[Mismatch, ...]


class Workbench:
    """A refused edit raises `Error`, and changes nothing."""

    def __init__(self, start: Start, focus: Any, say: Words) -> None:
        self.say, self.script = say, Script.of(start)
        self.past: list[Step] = []
        self.future: list[Step] = []
        self.path: Path = ()
        self.visited: set[Path] = set()
        """The nodes that were selected, which the picture keeps unfolded."""
        self.tab, self.layout, self.gains_by = "node", "sideways", "node"
        self.is_unfolded, self.wants_test = False, True
        self._focuses: list[tuple[Variable, Focus | None]] = []
        """The focus that was chosen for each target, the latest first."""
        self._inspection: Inspection | None = None
        self._tested: Tested | None = None
        self._gesture: tuple[str, Path | None] | None = None
        if focus is not None:
            self.focus = focus_of(start.tree.model, focus)
        self.tested()  # test data that does not fit is refused now

    @property
    def tree(self) -> Tree:
        """The current tree."""
        return self.script.tree

    @property
    def node(self) -> Node:
        """The selected node."""
        return self.tree.model.node(self.path)

    @property
    def has_rows(self) -> bool:
        """False for a tree that was loaded, which cannot be split or grown."""
        return self.tree.fit.attached is not None

    @property
    def focus(self) -> Focus | None:
        """The answers whose rate is shown; None for a scale, or to show every one of three or more."""
        model = self.tree.model
        chosen = [focus for target, focus in self._focuses if target == model.target]
        if chosen and chosen[0] is not None:
            return chosen[0]
        return None if has_several_answers(model.target) else focus_of(model)

    @focus.setter
    def focus(self, focus: Focus | None) -> None:
        target = self.tree.model.target
        self._focuses = [(target, focus), *(pair for pair in self._focuses if pair[0] != target)]

    @property
    def focus_answers(self) -> list[Any] | None:
        """The focus as tables and pictures take it."""
        focus, answers = self.focus, self.tree.model.target.answers
        return None if focus is None else [answers[position] for position in focus.classes]

    def prefer_focus(self, focus: Any) -> None:
        """Show this focus, if the target has it."""
        if focus is not None:
            with suppress(Error):
                self.focus = focus_of(self.tree.model, focus)

    def toggle_focus(self, position: int) -> None:
        """Add an answer to the focus, or take it out. With none or all of them, every answer is shown."""
        target = self.tree.model.target
        classes = sorted({position} ^ set(() if self.focus is None else self.focus.classes))
        self.focus = Focus.of(target, classes) if 0 < len(classes) < len(target.levels) else None

    @property
    def inspection(self) -> Inspection:
        """The selected node's candidates."""
        self._check_rows()
        known, tree = self._inspection, self.script.shaped
        if known is None or known.tree is not tree or known.path != self.path:
            self._inspection = known = Inspection(tree, self.path, self.say)
        return known

    @property
    def test(self) -> Any:
        """The test data, if there is any."""
        test = self.script.start.test
        return test.data if isinstance(test, Wave) else test

    @property
    def shown_test(self) -> Any:
        """The test data with the options for matching it, if it is being shown."""
        return self.script.start.test if self.wants_test else None

    def tested(self) -> Tested | None:
        """The test data in the current tree, if it is being shown."""
        if self.shown_test is None:
            return None
        if self._tested is None or self._tested.tree is not self.script.shaped:
            fit = self.script.shaped.fit
            sample = fit.sample(self.shown_test)
            self._tested = Tested(self.script.shaped, fit.sums(sample), sample.mismatches)
        return self._tested

    @property
    def pictured(self) -> tuple[object, ...]:
        """All that the tree's picture depends on, but for the selection."""
        return self.script, self.focus_answers, self.layout, self.shown_test is None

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

    def edit(self, edit: Edit, is_continuous: bool = False) -> None:
        """Make an edit, and select its node. A run of continuous ones, as in dragging or typing, is undone as one."""
        if edit.verb in ("split", "grow"):
            self._check_rows()
        script = self.script.then(edit)
        if script is self.script and edit.verb == "grow":
            raise Refusal(self._why_not_grown(edit))
        if edit.path is not None:
            self.path = edit.path
        if script is not self.script:
            self.record(script, (edit.verb, edit.path) if is_continuous else None)

    def split(
        self, path: Path, variable: Any, at: Any = None, groups: Any = None, missing: Any = None, keep: Any = None
    ) -> None:
        """Split a node. By default, what is below it is kept if only the branches of its predictor change."""
        model = self.tree.model
        name = None if variable is None else find(variable, model.predictors, "predictor").name
        if keep is None:
            in_use = model.node(path).split
            keep = in_use is not None and in_use.variable.name == name and (at, groups) != (None, None)
        self.edit(Edit("split", path, name, {"at": at, "groups": groups, "missing": missing, "keep": keep or None}))

    def apply(self) -> None:
        """Make the split that is being tried."""
        if (trying := self.inspection.trying).refusal:
            raise Refusal(trying.refusal)
        if not trying.is_in_use:  # as it is at the second click of two
            stated = trying.options
            self.split(self.path, trying.variable, stated.get("at"), stated.get("groups"), stated.get("missing"))

    def record(self, script: Script, gesture: tuple[str, Path | None] | None = None) -> None:
        """Go on to a script, as a step of its own unless it continues the same gesture."""
        if gesture is None or gesture != self._gesture:
            self.past.append((self.script, self.path))
        elif script.own_edits == self.past[-1][0].own_edits:  # the gesture is back where it began
            self.past.pop()
            gesture = None
        self.future.clear()
        self._show(script, self.path)
        self._gesture = gesture

    def _check_rows(self) -> None:
        if not self.has_rows:
            say = self.say
            text = say(
                "This tree was loaded without its respondents. It can be named, collapsed and pruned, not split."
            )
            raise Refusal(text) from Error("Use dtnb.explore(tree.attach(data)) to split and grow it.")

    def _why_not_grown(self, edit: Edit) -> str:
        node, say = applied(edit, self.tree).model.node(edit.path or ()), self.say
        if not node.is_leaf:
            return say("The stopping rules let no leaf below node {node} grow. Split one by hand.", node=node.id)
        return say("Node {node} cannot grow. {why}", node=node.id, why=why_leaf(node, say))

    def undo(self) -> None:
        """Take back the last edit."""
        self._travel(self.past, self.future, self.say("There is nothing to undo."))

    def redo(self) -> None:
        """Make the edit that was last taken back."""
        self._travel(self.future, self.past, self.say("There is nothing to redo."))

    def reset(self) -> None:
        """Go back to the starting tree. This too can be undone."""
        if self.script.is_edited:
            self.record(Script.of(self.script.start))

    def _travel(self, source: list[Step], sink: list[Step], refusal: str) -> None:
        if not source:
            raise Refusal(refusal)
        script, path = source.pop()
        sink.append((self.script, path))
        self._show(script, path)

    def _show(self, script: Script, path: Path) -> None:
        self.script, self._gesture = script, None
        self.select(nearest(script.tree, path).id)
