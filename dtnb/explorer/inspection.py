"""What the panel knows about the selected node: its candidates, and the split that is being tried."""

from functools import cached_property

import numpy as np

from dtnb.analysis.competitors import competitors
from dtnb.editing.history import Edit, Path
from dtnb.errors import Error, unknown
from dtnb.explorer.crosstabs import crosstabs
from dtnb.explorer.draft import Draft
from dtnb.explorer.messages import Refusal
from dtnb.explorer.script import applied
from dtnb.model import Node, Stop
from dtnb.text.words import Words
from dtnb.tree import Tree

CHARTED = 60  # candidates that get a chart before they are clicked


class Inspection:
    """It lasts until the tree or the selection changes. Trying a split changes no tree."""

    def __init__(self, tree: Tree, path: Path, say: Words) -> None:
        self.tree, self.path, self.node, self.say = tree, path, tree.model.node(path), say
        if not self.node.sums.n:
            raise Refusal(say("No training case is in node {node}, so there is nothing to split.", node=self.node.id))
        self.competitors, _ = competitors(tree.fit, self.node)
        ranked = [competitor.variable.name for competitor in self.competitors]
        best = next((competitor.variable.name for competitor in self.competitors if competitor.is_best), ranked[0])
        self.in_use = self.node.split.variable.name if self.node.split else None
        self.crosstabs = crosstabs(tree.fit, self.node, {*ranked[:CHARTED], self.in_use or best})
        self.trying = Attempt(self, self.in_use or best)

    @cached_property
    def stem(self) -> Tree:
        """The tree less all that is off the node's path, on which a split is tried at no cost for the rest."""
        model = self.tree.model
        is_tip = np.ones(len(model.arrays), bool)
        is_tip[[node.position for node in self.node.lineage[:-1]]] = False
        return Tree(self.tree.fit.reshaped(model.arrays.cut(is_tip, Stop.COLLAPSED)))

    def consider(self, name: str) -> None:
        """Try the split that is in use on a predictor, or else the method's best on it."""
        if name not in (names := [competitor.variable.name for competitor in self.competitors]):
            raise unknown("predictor", name, names)
        if name not in self.crosstabs:
            self.crosstabs |= crosstabs(self.tree.fit, self.node, [name])
        self.trying = Attempt(self, name)

    def revise(self, draft: Draft) -> None:
        """Try other cuts or groups."""
        self.trying = Attempt(self, self.trying.variable, draft)


class Attempt:
    """A split of the inspected node, and what would come of it."""

    def __init__(self, at: Inspection, variable: str, revised: Draft | None = None) -> None:
        self.variable, self.is_revised = variable, revised is not None
        self.is_in_use = variable == at.in_use and not revised
        self.options = revised.options if revised else {}
        self.outcome: Node | None = None
        """The node as it would be; None if the split is refused."""
        self.refusal = ""
        try:
            edit = Edit("split", at.path, variable, self.options)
            self.outcome = at.node if self.is_in_use else applied(edit, at.stem).model.node(at.path)
        except Error:
            self.refusal = _why_refused(at, revised)
        self.draft = revised or Draft.of(at.crosstabs[variable], self.outcome.split if self.outcome else None)

    @cached_property
    def branches(self) -> list[tuple[int, Node]]:
        """The children that would have cases, each with its number in the draft."""
        children = self.outcome.children if self.outcome else ()
        numbers = self.draft.numbers if self.is_revised else range(len(children))
        return [(number, child) for number, child in zip(numbers, children, strict=False) if child.sums.n]


def _why_refused(at: Inspection, revised: Draft | None) -> str:
    """The reason, with a cure that is to be had by clicking."""
    say = at.say
    if revised and len(revised.numbers) < 2:
        return say("A split needs two or more branches.")
    if revised:
        return say("A branch would be empty. Move its cut, or remove it.")
    if at.node.sums.is_pure:
        return say("Node {node} is pure: its cases all have the same outcome.", node=at.node.id)
    return say("The method finds no split on this predictor here. To force one, set the branches yourself.")
