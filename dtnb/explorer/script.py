"""The edits that lead from the starting tree to the current one, kept as few as will do."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from dtnb.editing.edits import pruning_of
from dtnb.editing.history import Edit, Path, edits_of
from dtnb.explorer.choices import Choices
from dtnb.explorer.source import call, literal
from dtnb.model import Node
from dtnb.tree import Tree


@dataclass(frozen=True, eq=False)
class Start:
    """A tree to edit, as it was given to `explore` or grown from the form."""

    tree: Tree
    test: Any = None
    name: str = "tree"
    """What the code calls it."""
    lines: tuple[str, ...] = ()
    """The statements that make it, unless the notebook has it under that name."""
    choices: Choices | None = None


@dataclass(frozen=True, eq=False)
class Script:
    """Its tree is always what its code gives, ids and all: when an edit is dropped, those after it are run again.

    >>> script = Script.of(Start(tree)).then(Edit("grow", ("AGE <= 40.5",))).then(Edit("collapse", ()))
    >>> print(script.code)
    tree = tree.unedited()
    tree = tree.collapse([])
    tree
    """

    start: Start
    trees: tuple[Tree, ...]
    """The tree before the first edit, and after each."""
    edits: tuple[Edit, ...] = ()
    """Those that change the shape."""
    names: Mapping[Path, str] = field(default_factory=dict)
    """Given last, to the segments that the tree then has."""

    @classmethod
    def of(cls, start: Start) -> Self:
        """The script with no edit."""
        return cls(start, (start.tree,))

    @classmethod
    def replayed(cls, start: Start, earlier: Iterable[Edit], own: Iterable[Edit]) -> Self:
        """The script with these `earlier_edits` and `own_edits`."""
        tree = start.tree.unedited()
        for edit in earlier:
            tree = applied(edit, tree)
        script = cls(start, (tree,))
        for edit in own:
            script = script.then(edit) if edit.verb == "name" else script._followed_by(edit)
        return script

    @property
    def shaped(self) -> Tree:
        """The current tree, before its segments are named."""
        return self.trees[-1]

    @cached_property
    def tree(self) -> Tree:
        """The current tree."""
        tree = self.shaped
        for naming in self._namings:
            tree = applied(naming, tree)
        return tree

    @cached_property
    def _namings(self) -> list[Edit]:
        found = [(path, text, nearest(self.shaped, path)) for path, text in self.names.items()]
        return [Edit("name", path, text) for path, text, node in found if node.path == path and node.name != text]

    @cached_property
    def sizes(self) -> list[int]:
        """The leaves at each step of the current tree's pruning sequence."""
        return pruning_of(self.shaped.fit).leaves.tolist()

    @property
    def earlier_edits(self) -> tuple[Edit, ...]:
        """Those that the tree had before it came to the builder."""
        return edits_of(self.trees[0].fit)

    @property
    def own_edits(self) -> tuple[Edit, ...]:
        """Those made in the builder."""
        return (*self.edits, *self._namings)

    @property
    def is_edited(self) -> bool:
        """Whether the tree differs from the starting one."""
        return bool(self.own_edits) or self.earlier_edits != edits_of(self.start.tree.fit)

    @cached_property
    def code(self) -> str:
        """A cell that makes the current tree and shows it. It may be run twice, or after an older copy of itself."""
        name, lines = self.start.name, list(self.start.lines)
        makes_its_start = lines and self.earlier_edits == edits_of(self.start.tree.fit)
        if self.is_edited and not makes_its_start:
            lines += [f"{name} = {name}.unedited()", *(line(edit, name) for edit in self.earlier_edits)]
        lines += [line(edit, name) for edit in self.own_edits]
        return "\n".join([*lines, name]) if lines else ""

    def then(self, edit: Edit) -> Self:
        """The script with one more edit, less those that it makes needless; itself, if the edit changes nothing."""
        if edit.verb == "name":
            path = edit.path or ()
            name = applied(edit, self.tree).model.node(path).name
            return self if name == self.tree.model.node(path).name else replace(self, names={**self.names, path: name})
        edits = _tidied(self.edits, edit)
        kept = next((i for i, (old, new) in enumerate(zip(self.edits, edits, strict=False)) if old != new), None)
        script = self._first(min(len(self.edits), len(edits) - 1) if kept is None else kept)
        for later in edits[len(script.edits) :]:
            script = script._followed_by(later)
        if _keeps(edit):
            script = self._kept_through(edit, script)
        return self if same_shape(script.shaped, self.shaped) else script

    def _kept_through(self, edit: Edit, tidied: Self) -> Self:
        """After a cut has moved, names follow their segments to new paths. Two moves are one if they give the same."""
        moved = applied(edit, self.shaped)
        script = tidied if same_shape(tidied.shaped, moved) else self._followed_by(edit)
        named = {nearest(self.shaped, naming.path or ()).id: naming.subject or "" for naming in self._namings}
        return replace(script, names={node.path: named[node.id] for node in moved.model.nodes if node.id in named})

    def _first(self, edits: int) -> Self:
        return replace(self, trees=self.trees[: edits + 1], edits=self.edits[:edits])

    def _followed_by(self, edit: Edit) -> Self:
        """An edit that comes back to an earlier tree takes the script back there."""
        tree = applied(edit, self.shaped)
        since = len(self.edits) if edit.verb == "subtree" else 0  # an earlier tree has another pruning sequence
        for edits, earlier in enumerate(self.trees[since:], since):
            if same_shape(earlier, tree):
                return self._first(edits)
        return replace(self, trees=(*self.trees, tree), edits=(*self.edits, edit))


def applied(edit: Edit, tree: Tree) -> Tree:
    """The tree after an edit. The same values are applied here and written by `line`, so the two cannot differ."""
    return getattr(tree, edit.verb)(*edit.arguments, **edit.keywords)


def line(edit: Edit, name: str) -> str:
    """An edit as Python, for a tree with this name."""
    return call(f"{name} = {name}.{edit.verb}", list(map(literal, edit.arguments)), edit.keywords)


def _keeps(edit: Edit) -> bool:
    return bool(edit.options.get("keep"))


def _tidied(edits: tuple[Edit, ...], new: Edit) -> tuple[Edit, ...]:
    """The edits and a new one, without those that leave no trace once it is made."""
    if new.verb == "collapse" or (new.verb == "split" and not _keeps(new)):
        path = new.path or ()
        # Pruning weighs every branch against the others, and a moved cut changes the paths below it.
        # So the edits before either count wherever they were.
        barriers = [(edit.verb == "subtree" or _keeps(edit)) and not edit.is_within(path) for edit in edits]
        fixed = max((i + 1 for i, is_barrier in enumerate(barriers) if is_barrier), default=0)
        return (*edits[:fixed], *(edit for edit in edits[fixed:] if not edit.is_within(path)), new)
    if not edits or ((last := edits[-1]).verb, last.path) != (new.verb, new.path):
        return (*edits, new)
    if new.verb == "grow":
        levels = last.options.get("levels"), new.options.get("levels")
        new = replace(new, options={"levels": None if None in levels else sum(filter(None, levels))})
    elif new.verb == "split":
        if not last.keywords:  # the method chose that split, and the new one stands on its search
            return (*edits, new)
        new = replace(new, options={**new.options, "keep": last.options.get("keep")})
    return (*edits[:-1], new)


def same_shape(one: Tree, other: Tree) -> bool:
    """Whether two trees of the same cases have the same splits, whatever their ids and names."""
    ours, theirs = one.model, other.model
    return (
        np.array_equal(ours.arrays.splits.arity, theirs.arrays.splits.arity)
        and np.allclose(ours.arrays.sums.n, theirs.arrays.sums.n)
        and all(a.split == b.split for a, b in zip(ours.nodes, theirs.nodes, strict=True))
    )


def nearest(tree: Tree, path: Path) -> Node:
    """The node at a path, or the last one on the way that the tree has."""
    node = tree.model.root
    for step in path:
        if not (child := next((child for child in node.children if str(child.condition) == step), None)):
            break
        node = child
    return node
