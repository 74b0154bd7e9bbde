"""Pruning, against a plain recursive statement of C4.5's rule."""

from statistics import NormalDist

import numpy as np
import pytest
from pytest import approx

import dtnb
from tests.methods.entropy.textbooks import counted
from tests.surveys import random_frame, shape

Z = NormalDist().inv_cdf(0.75)


def estimated_errors(counts):
    n = counts.sum()

    def limit(errors):
        rate = (errors + 0.5) / n
        wilson = (rate + Z**2 / (2 * n) + Z * np.sqrt(max(rate * (1 - rate), 0) / n + Z**2 / (4 * n**2))) / (
            1 + Z**2 / n
        )
        return max(n, errors) if rate >= 1 else n * wilson

    if n < 1e-6:
        return 0
    errors = n - counts.max()
    return limit(errors) if errors >= 1 else np.interp(errors, [0, 1], [n * (1 - 0.25 ** (1 / n)), limit(1)])


class Plain:
    """A subtree is None for a leaf, or its split and its children. Cases are a weight for every row."""

    def __init__(self, frame):
        self.survey, self.raised = dtnb.Survey(frame), 0

    def counts(self, cases):
        return np.bincount(self.survey.values("y"), cases)

    def divide(self, split, cases):
        values, test = self.survey.values(split.variable.name), split.primary
        slot = np.searchsorted(test.cuts, values) if split.variable.is_scale else values
        branch = np.where(values >= 0, np.array(test.branches)[slot], -1)
        known = [cases * (branch == child) for child in range(split.arity)]
        return [part + cases * (branch < 0) * part.sum() / np.sum(known) for part in known]

    def errors(self, tree, cases):
        if tree is None:
            return estimated_errors(self.counts(cases))
        return sum(map(self.errors, tree[1], self.divide(tree[0], cases)))

    def prune(self, tree, cases):
        if tree is None:
            return None
        parts = self.divide(tree[0], cases)
        tree = tree[0], list(map(self.prune, tree[1], parts))
        heaviest = tree[1][max(range(len(parts)), key=lambda child: (round(parts[child].sum(), 6), child))]
        as_is, as_leaf, raised = (self.errors(option, cases) for option in (tree, None, heaviest))
        if as_leaf <= min(as_is, raised) + 0.1:
            return None
        self.raised += raised <= as_is + 0.1
        return self.prune(heaviest, cases) if raised <= as_is + 0.1 else tree

    def leaves(self, tree, cases):
        if tree is None:
            return [cases.sum()]
        return [n for leaves in map(self.leaves, tree[1], self.divide(tree[0], cases)) for n in leaves]


def nested(node):
    return node.split and (node.split, [nested(child) for child in node.children])


@pytest.mark.parametrize("missing", [0, 0.15])
@pytest.mark.parametrize("grow", [dtnb.c45, dtnb.rc45])
def test_pruning_follows_the_plain_rule(grow, missing):
    raised = 0
    for seed in range(8):
        frame = random_frame(seed, 300, ["binary", "classes"][seed % 2], missing)
        plain, cases, tree = Plain(frame), np.ones(len(frame)), grow(frame, "y")
        expected = plain.prune(nested(grow(frame, "y", prune=None).model.root), cases)
        assert nested(tree.model.root) == expected
        assert sorted(tree.nodes.query("is_leaf").n) == approx(sorted(plain.leaves(expected, cases)))
        raised += plain.raised
    assert raised


def test_quinlans_three_pure_leaves_become_one():
    # In the book's example they promise 3.27 errors, and the leaf 2.51.
    frame = counted(n=(6, 0), y=(9, 0), u=(0, 1))
    assert (dtnb.c45(frame, "y", prune=None).n_leaves, dtnb.c45(frame, "y").n_leaves) == (3, 1)


def test_uneven_weights_are_less_evidence():
    frame = counted(A=(26, 14), B=(14, 26))
    uneven = frame.assign(w=np.where(frame.index % 40 % 26 == 0, 1.0, 0.001))
    uneven.loc[[0, 26, 40, 66], "w"] = [1.3, 0.7, 0.7, 1.3]
    assert dtnb.c45(frame, "y").n_leaves == dtnb.c45(uneven, "y", weight="w", prune=None).n_leaves == 2
    assert dtnb.c45(uneven, "y", weight="w", confidence=0.05).n_leaves == 1
    assert dtnb.c45(frame, "y", confidence=0.05).n_leaves == 2


@pytest.mark.parametrize("grow", [dtnb.c45, dtnb.rc45, dtnb.c50])
def test_costs_keep_a_segment_that_is_worth_it(grow):
    frame = counted(A=(40, 60), B=(5, 95))
    tree = grow(frame, "y", costs={("yes", "no"): 4})
    assert grow(frame, "y").n_leaves == 1
    assert tree.nodes.prediction.tolist()[1:] == ["yes", "no"]


@pytest.mark.parametrize("seed", range(4))
def test_the_unit_of_costs_does_not_matter(seed):
    trees = (dtnb.c50(random_frame(seed), "y", costs={("yes", "no"): 3 * k, ("no", "yes"): k}) for k in (0.01, 500))
    assert shape(next(trees)) == shape(next(trees))


@pytest.mark.parametrize("seed", range(4))
def test_the_global_pass_costs_at_most_one_standard_error(seed):
    frame = random_frame(seed, 1000, "classes", missing=0).assign(w=np.random.default_rng(seed).uniform(1, 2, 1000))
    local, both = (dtnb.c50(frame, "y", weight="w", global_pruning=on) for on in (False, True))
    assert both.n_leaves < local.n_leaves
    assert local.risk().estimate < both.risk().estimate <= local.risk().estimate + local.risk().se
