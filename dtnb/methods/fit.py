"""A model together with the method and the cases that made it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dtnb.engine.candidates import Candidates
from dtnb.engine.grower import reach
from dtnb.engine.interface import Sample
from dtnb.engine.lazy import is_lazy
from dtnb.engine.samples import sample_for
from dtnb.errors import Error
from dtnb.methods.method import Method
from dtnb.model import Model, Moments, Node, Pruning, TreeArrays, Wave


@dataclass(frozen=True, eq=False)
class Fit:
    """What a `Tree` holds. One that was loaded from a file has no method until its data is attached."""

    model: Model
    attached: Method | None = None

    @property
    def method(self) -> Method:
        """The algorithm, bound to the training cases."""
        if self.attached is None:
            raise Error("This needs the rows, and a saved tree keeps none. Use tree = tree.attach(data) first.")
        return self.attached

    def sample(self, data: Any = None) -> Sample:
        """The training cases, or other data in the tree's terms."""
        if data is None:
            return self.method.sample
        if self.attached is None or is_lazy(Wave.of(data).data):
            return sample_for(self.model, data)
        return self.attached.sample.alike(data, self.model.arrays.used)

    def sums(self, sample: Sample) -> Moments:
        """The totals that a sample gives each node, by position."""
        return sample.by_node(self.model.arrays)

    def reshaped(self, arrays: TreeArrays, pruning: Pruning | None = None) -> "Fit":
        """The fit after an edit has given its tree these nodes."""
        if self.attached is not None:
            arrays = self.attached.sample.with_design(arrays)
        return replace(self, model=self.with_expected(self.model.reshaped(arrays, pruning)))

    def with_expected(self, model: Model) -> Model:
        """An edited model with the method's own estimates, if it makes any and the cases are at hand."""
        if self.attached is None:
            return model
        return replace(model, expected=self.attached.expected(model.arrays, np.isin(model.ids, list(model.stated))))

    def candidates(self, node: Node, method: Method | None = None) -> Candidates:
        """The best split on each predictor at one node, as candidates for a level of that node alone."""
        method = method or self.method
        frontier = reach(method.root, self.model.arrays, node.position)
        return method.search(frontier, frontier.sums)
