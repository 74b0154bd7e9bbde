"""The weakest-link sequence, and the choice of a subtree from it."""

import numpy as np
import pandas as pd
import pytest

import dtnb
from tests.methods.binary import naive
from tests.references import CLASSIFICATION_SETS, cross_validate
from tests.surveys import random_frame

LOSSES = [("binary", "cost"), ("classes", "cost"), ("classes", "brier"), ("scale", None)]


def node_risk(loss, total):
    def risk(node):
        sums = node.sums
        if loss is None:
            return sums.variance * sums.weight / total
        return (1 - (sums.shares.max() if loss == "cost" else (sums.shares**2).sum())) * sums.weight / total

    return risk


def errors(tree, rows, loss):
    if loss == "brier":
        shares = tree.predict_proba(rows)
        return ((shares - (rows.y.to_numpy()[:, None] == shares.columns.to_numpy())) ** 2).sum(axis=1)
    return (tree.predict(rows) - rows.y) ** 2 if loss is None else (tree.predict(rows) != rows.y) * 1.0


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("target", "loss"), LOSSES)
def test_each_step_is_the_best_subtree_for_exactly_its_range_of_alpha(seed, target, loss):
    frame = random_frame(seed, rows=120, target=target)
    full, risk = dtnb.cart(frame, "y", prune=None).model.root, node_risk(loss, len(frame))
    steps = dtnb.cart(frame, "y", prune="training", loss=loss).model.pruning
    for step, alpha in enumerate(steps.alpha):
        _, leaves = naive.best_subtree(full, risk, alpha + 1e-9)
        assert (len(leaves), sum(map(risk, leaves))) == (steps.leaves[step], pytest.approx(steps.risk[step]))
        assert steps.subtree(step).is_leaf.sum() == len(leaves)
        if alpha:
            assert len(naive.best_subtree(full, risk, alpha - 1e-9)[1]) == steps.leaves[step + 1]


@pytest.mark.parametrize(("target", "loss"), LOSSES)
def test_cross_validation_equals_refitting_each_fold(target, loss):
    frame, folds = random_frame(7, rows=90, target=target), np.arange(90) % 3
    options = {"loss": loss, "min_child": 5}
    steps = dtnb.cart(frame, "y", folds=folds, **options).model.pruning
    evaluations = [dtnb.cart(frame[folds != fold], "y", prune="training", **options) for fold in range(3)]
    for step, alpha in enumerate([np.inf, *np.sqrt(steps.alpha[1:] * steps.alpha[:-1])]):
        held_out = []
        for fold, evaluation in enumerate(evaluations):
            own = evaluation.model.pruning
            pruned = evaluation.subtree(leaves=int(own.leaves[np.argmax(own.alpha <= alpha * (1 + 1e-9))]))
            held_out.extend(errors(pruned, frame[folds == fold], loss))
        assert steps.risk[step] == pytest.approx(np.mean(held_out))
        assert steps.se[step] == pytest.approx(np.std(held_out) / np.sqrt(90))


@pytest.mark.parametrize(("target", "loss"), LOSSES)
def test_a_test_sample_picks_the_smallest_tree_within_a_standard_error(target, loss):
    frame = random_frame(1, rows=500, target=target)
    training, test = frame[:300], frame[300:]
    tree = dtnb.cart(training, "y", prune="test", test=test, se=1, loss=loss, min_child=10)
    sizes = tree.model.pruning.leaves.tolist()
    losses = [errors(tree.subtree(leaves=size), test, loss) for size in sizes]
    least = min(losses, key=np.mean)
    bar = least.mean() + least.std(ddof=0) / np.sqrt(len(test))
    assert tree.n_leaves == next(size for size, loss in zip(sizes, losses, strict=True) if loss.mean() <= bar)


def test_the_default_keeps_segments_that_misclassification_cannot_see():
    random = np.random.default_rng(0)
    keen = random.random(1500) < 0.25
    frame = pd.DataFrame({"keen": keen, "y": random.random(1500) < np.where(keen, 0.42, 0.15)})
    assert (dtnb.cart(frame, "y").n_leaves, dtnb.cart(frame, "y", loss="cost").n_leaves) == (2, 1)


def noise(seed):
    random, rows = np.random.default_rng(seed), [100, 300, 600][seed % 3]
    answers = {f"q{k}": pd.Categorical(random.integers(k, size=rows), ordered=k % 2 == 1) for k in (2, 3, 4, 5, 7, 10)}
    return pd.DataFrame(answers).assign(age=random.integers(18, 80, rows), y=random.random(rows) < [0.5, 0.3][seed % 2])


def test_pure_noise_leaves_a_bare_root():
    assert sum(dtnb.cart(noise(seed), "y").n_leaves == 1 for seed in range(100)) >= 85


def test_default_accuracy_and_size_on_the_saved_folds(shared):
    accuracy, leaves = np.mean([cross_validate(shared, name, dtnb.cart) for name in CLASSIFICATION_SETS], axis=0)
    assert accuracy >= 0.81 and leaves <= 11
