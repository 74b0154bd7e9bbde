"""The weakest-link sequence, and the choice of a subtree from it."""

import numpy as np
import pandas as pd
import pytest

import dtnb
from tests.methods.binary import naive
from tests.references import CLASSIFICATION_SETS, cross_validate
from tests.surveys import members_and_towns, noise_columns, random_frame, rare_target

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
    options = {"loss": loss, "min_child": 5, "adjust": True}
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


@pytest.mark.parametrize("options", [{}, {"criterion": "entropy"}, {"priors": "equal"}, {"weight": "w"}])
def test_a_column_of_noise_with_many_answers_does_not_cost_a_real_split(options):
    def first_split(seed, **more):
        frame = members_and_towns(seed).assign(w=np.random.default_rng(seed).uniform(0.7, 1.3, 200))
        return dtnb.cart(frame, "y", ["town", "member"], **options, **more).nodes.variable[0]

    assert [first_split(seed) for seed in range(6)] == ["member"] * 6
    assert "member" not in [first_split(seed, adjust=False) for seed in range(2)]


def test_towns_that_do_differ_are_still_found():
    random = np.random.default_rng(0)
    town = random.integers(50, size=1500)
    frame = pd.DataFrame({"town": pd.Categorical(town), "y": random.random(1500) < np.where(town % 2, 0.7, 0.3)})
    assert dtnb.cart(frame.assign(coin=random.random(1500) < 0.5), "y", ["coin", "town"]).nodes.variable[0] == "town"


def test_the_one_high_segment_of_a_rare_target_is_mostly_found():
    trees = [dtnb.cart(rare_target(seed), "y") for seed in range(10)]
    assert sum({"age", "owner"} <= set(tree.nodes.variable) for tree in trees) >= 7


@pytest.mark.parametrize("options", [{"prune": None}, {"prune": "training"}, {"loss": "cost"}, {"grow": False}])
def test_only_the_default_pruning_adjusts_the_search(options):
    tree = dtnb.cart(members_and_towns(1), "y", ["member", "town"], **options)
    assert tree.candidates().frame.variable.tolist() == ["town", "member"]


@pytest.mark.parametrize("prune", ["cv", "training", None])
def test_no_default_leaf_has_fewer_than_five_cases(prune):
    assert dtnb.cart(random_frame(0, rows=60, target="scale"), "y", prune=prune).nodes.n.min() >= 5


def test_clusters_of_copies_widen_the_standard_error_of_the_risk():
    copies = dtnb.Survey(pd.concat([random_frame(0, rows=100).assign(psu=range(100))] * 4, ignore_index=True))
    trees = [dtnb.cart(s, "y", ["region"], prune="training") for s in (copies, copies.weighted(cluster="psu"))]
    plain, clustered = (tree.model.pruning.se for tree in trees)
    assert clustered == pytest.approx(2 * plain, rel=0.01)


def test_noise_between_clusters_mostly_leaves_a_root_once_the_design_is_given():
    def splits(seed, **design):
        random, psu = np.random.default_rng(seed), np.arange(60).repeat(30)
        frame = noise_columns(random, 60, 6).iloc[psu].reset_index(drop=True)
        survey = dtnb.Survey(frame.assign(psu=psu, y=random.random(1800) < random.beta(4.5, 4.5, 60)[psu]))
        return dtnb.cart(survey.weighted(**design), "y", list(frame)).n_leaves > 1

    assert sum(splits(seed) for seed in range(3)) == 3
    assert sum(splits(seed, cluster="psu") for seed in range(20)) <= 2
