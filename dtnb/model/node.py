"""One node, as an object to read."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from dtnb.model.conditions import Condition
from dtnb.model.moments import Moments
from dtnb.model.split import Split
from dtnb.model.tree_arrays import Stop

if TYPE_CHECKING:
    from dtnb.model.model import Model


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    """A view of one row of a model's arrays. `position` indexes arrays; `id` is what users see."""

    model: "Model"
    position: int
    parent: "Node | None"
    depth: int

    def __repr__(self) -> str:
        return f"<node {self.id}: {' AND '.join(self.path) or 'all'}>"

    @property
    def id(self) -> int:
        """The node's number, which edits elsewhere in the tree leave alone."""
        return int(self.model.ids[self.position])

    @property
    def name(self) -> str:
        """What the user called this segment, if anything."""
        return self.model.names.get(self.id, "")

    @property
    def is_leaf(self) -> bool:
        """Whether it has no children."""
        return bool(self.model.arrays.is_leaf[self.position])

    @property
    def stopped(self) -> Stop:
        """Why it is a leaf."""
        return Stop(self.model.arrays.stop[self.position])

    @property
    def sums(self) -> Moments:
        """The totals of its training cases."""
        return self.model.arrays.sums[self.position]

    @cached_property
    def split(self) -> Split | None:
        """How it divides its cases; None in a leaf."""
        if self.is_leaf:
            return None
        model = self.model
        return Split.unpack(model.arrays.splits, self.position, model.predictors, model.info.statistics)

    @cached_property
    def children(self) -> tuple["Node", ...]:
        """In the order of the split's branches."""
        arrays = self.model.arrays
        first, arity = int(arrays.first[self.position]), int(arrays.splits.arity[self.position])
        return tuple(Node(self.model, first + branch, self, self.depth + 1) for branch in range(arity))

    @cached_property
    def lineage(self) -> tuple["Node", ...]:
        """The nodes from the root down to this one."""
        line = [self]
        while parent := line[-1].parent:
            line.append(parent)
        return tuple(line[::-1])

    @cached_property
    def branch_condition(self) -> Condition | None:
        """What the parent's split alone asks; None at the root."""
        if self.parent is None or self.parent.split is None:
            return None
        return Condition.of_branch(self.parent.split, self.position - self.parent.children[0].position)

    @cached_property
    def rule(self) -> dict[str, Condition]:
        """The whole path, merged to one condition a variable, in the order that they were first asked.

        A multiway split also has branches that an ancestor ruled out. Such a one is kept apart, under its own text.
        """
        if not (asked := self.branch_condition):
            return {}
        *_, above = (node.rule for node in self.lineage[:-1])  # from the root down, so that it never recurses deeply
        name = asked.variable.name
        narrowed = above[name] & asked if name in above else asked
        return above | ({str(asked): asked} if narrowed.admits_no_answer and self.sums.n == 0 else {name: narrowed})

    @property
    def condition(self) -> Condition | None:
        """The branch that leads here, narrowed to what the ancestors still allow; None at the root."""
        if not (asked := self.branch_condition):
            return None
        return self.rule.get(str(asked)) or self.rule[asked.variable.name]

    @property
    def path(self) -> tuple[str, ...]:
        """The conditions from the root, which name this node wherever an id would."""
        return tuple(str(node.condition) for node in self.lineage[1:])
