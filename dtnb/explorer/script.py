"""The edits that lead from the starting tree to the current one, kept as few as will do."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from dtnb.editing.edits import pruning_of
from dtnb.explorer.source import call, literal
from dtnb.model import Node
from dtnb.tree import Tree

Path = tuple[str, ...]


@dataclass(frozen=True)
class Edit:
    """One call of a `Tree` method. The same values are applied and written out, so the two cannot differ."""

    verb: Literal["split", "grow", "collapse", "subtree", "name"]
    path: Path | None = None
    """None for an edit of the whole tree."""
    subject: str | None = None
    """The variable to split on, or the name to give."""
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def _arguments(self) -> list[Any]:
        return [argument for argument in (self.path, self.subject) if argument is not None]

    def applied(self, tree: Tree) -> Tree:
        """The tree after this edit."""
        return getattr(tree, self.verb)(*self._arguments, **self.options)

    def line(self, name: str) -> str:
        """This edit as Python, for a tree with this name."""
        return call(f"{name} = {name}.{self.verb}", list(map(literal, self._arguments)), self.options)

    def is_within(self, path: Path) -> bool:
        """Whether it changes nothing outside the branch at `path`."""
        return (self.path or ())[: len(path)] == path


@dataclass(frozen=True, eq=False)
class Script:
    """Its tree is always what its lines give, ids and all: when an edit is dropped, those after it are run again.

    >>> script = Script((tree,)).then(Edit("grow", ("AGE <= 40.5",))).then(Edit("collapse", ()))
    >>> script.lines("tree")
    ['tree = tree.collapse([])']
    """

    trees: tuple[Tree, ...]
    """The starting tree, and the tree after each edit."""
    edits: tuple[Edit, ...] = ()
    """Those that change the shape."""
    names: Mapping[Path, str] = field(default_factory=dict)
    """Given last, to the segments that the tree then has."""

    @property
    def shaped(self) -> Tree:
        """The current tree, before its segments are named."""
        return self.trees[-1]

    @cached_property
    def tree(self) -> Tree:
        """The current tree."""
        tree = self.shaped
        for naming in self._namings:
            tree = naming.applied(tree)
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
    def is_edited(self) -> bool:
        """Whether the tree differs from the starting one."""
        return bool(self.edits or self._namings)

    def lines(self, name: str) -> list[str]:
        """The statements that turn the starting tree, which has this name, into the current one."""
        return [edit.line(name) for edit in (*self.edits, *self._namings)]

    def then(self, edit: Edit) -> Self:
        """The script with one more edit, less those that it makes needless; itself, if the edit changes nothing."""
        if edit.verb == "name":
            path = edit.path or ()
            name = edit.applied(self.tree).model.node(path).name
            return self if name == self.tree.model.node(path).name else replace(self, names={**self.names, path: name})
        edits = _tidied(self.edits, edit)
        kept = next((i for i, (old, new) in enumerate(zip(self.edits, edits, strict=False)) if old != new), None)
        script = self._first(min(len(self.edits), len(edits) - 1) if kept is None else kept)
        for later in edits[len(script.edits) :]:
            script = script._followed_by(later)
        return self if same_shape(script.shaped, self.shaped) else script

    def _first(self, edits: int) -> Self:
        return replace(self, trees=self.trees[: edits + 1], edits=self.edits[:edits])

    def _followed_by(self, edit: Edit) -> Self:
        """An edit that comes back to an earlier tree takes the script back there."""
        tree = edit.applied(self.shaped)
        since = len(self.edits) if edit.verb == "subtree" else 0  # an earlier tree has another pruning sequence
        for edits, earlier in enumerate(self.trees[since:], since):
            if same_shape(earlier, tree):
                return self._first(edits)
        return replace(self, trees=(*self.trees, tree), edits=(*self.edits, edit))


def _tidied(edits: tuple[Edit, ...], new: Edit) -> tuple[Edit, ...]:
    last, path = edits[-1] if edits else None, new.path or ()
    if new.verb in ("split", "collapse"):
        # Pruning weighs every branch against the others, so the edits before it count wherever they were.
        fixed = max((i + 1 for i, edit in enumerate(edits) if edit.verb == "subtree" and path), default=0)
        return (*edits[:fixed], *(edit for edit in edits[fixed:] if not edit.is_within(path)), new)
    if last is None or (last.verb, last.path) != (new.verb, new.path):
        return (*edits, new)
    if new.verb == "grow":
        levels = last.options["levels"], new.options["levels"]
        new = replace(new, options={"levels": None if None in levels else sum(levels)})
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
