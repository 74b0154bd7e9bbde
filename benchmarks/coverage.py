"""Whether expected rates, intervals and tests come true, in samples from populations whose truth is known.

The correction was fitted on other populations. The number of samples a setting is the one argument:

    python -m benchmarks.coverage 200
"""

import os
import sys
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

import dtnb
from benchmarks.simulated import measurements, questions
from dtnb.analysis.expected import could_be_chance
from dtnb.analysis.rates import estimate, focus_of
from dtnb.model import Wave

SIZE = 800
METHODS: dict[str, Callable[..., dtnb.Tree]] = {
    "chaid": dtnb.chaid,
    "cart": dtnb.cart,
    "cart, depth 3, unpruned": partial(dtnb.cart, prune=None, max_depth=3),
    "cart, unpruned": partial(dtnb.cart, prune=None),
    "c50": dtnb.c50,
    "segment": dtnb.segment,
}


def populations() -> dict[str, pd.DataFrame]:
    """Three real surveys, each taken for a whole population, and three simulated ones. The target is `y`."""
    health, wages = dtnb.example("nhanes"), dtnb.example("twoyear").frame
    society = pd.concat([dtnb.example(f"happiness_{year}").frame for year in (1994, 2006)], ignore_index=True)
    return {
        "NHANES II, zinc": health.frame[health.predictors()].rename(columns={"zinc": "y"}),
        "GSS, sex": society.rename(columns={"female": "y"}),
        "wage earners, degree": wages.rename(columns={"degree": "y"}),
        "simulated, 30 questions": questions(20_000, 30, missing=0.05, seed=31),
        "simulated, 16 measurements": measurements(20_000, 16, seed=32),
        "simulated, three classes": questions(20_000, 12, classes=3, seed=33),
    }


class Population:
    """Rows that are sampled with replacement. Under weights, the chance of a row is in inverse proportion to its."""

    def __init__(self, frame: pd.DataFrame, is_weighted: bool) -> None:
        frame, self.random = frame.dropna(subset="y"), np.random.default_rng(2)
        is_high = pd.factorize(frame.y, sort=True)[0] > frame.y.nunique() / 2 - 1
        weights = self.random.lognormal(0.4 * is_high, 0.5) if is_weighted else np.ones(len(frame))
        self.everyone = dtnb.Survey(frame.assign(w=weights))
        self.chances, self.weight = 1 / weights / (1 / weights).sum(), is_weighted and "w"
        self.predictors = [name for name in frame if name != "y"]

    def sample(self, size: int = SIZE) -> dtnb.Survey:
        return self.everyone.take(self.random.choice(len(self.chances), size, p=self.chances)).weighted(self.weight)

    def judged(self, tree: dtnb.Tree) -> dict[str, float]:
        """How the gains table stands against the truth. A mean's bias is in fiftieths of its standard deviation."""
        model, gains, focus = tree.model, tree.gains().frame, focus_of(tree.model)
        everyone, leaves = tree.fit.sums(tree.fit.sample(Wave(self.everyone, "missing", False))), gains.node.to_numpy()
        truth = estimate(everyone[leaves], focus).value
        observed, low, high = estimate(model.arrays.sums[leaves], focus, model.root.sums)
        points = 100 if focus else 50 / np.sqrt(everyone[0].variance)
        covered, plainly = (
            (a <= truth + 1e-9) & (truth <= b + 1e-9) for a, b in ((gains.low, gains.high), (low, high))
        )
        return {
            "covered": covered.mean(),
            "top covered": covered[0],
            "top bias": points * (gains.expected[0] - truth[0]),
            "width": (gains.high - gains.low).mean() / np.nanmean(high - low),
            "plain covered": plainly.mean(),
            "plain top covered": plainly[observed.argmax()],
            "plain top bias": points * (observed - truth)[observed.argmax()],
        }


def expected_rates(runs: int) -> Iterator[dict]:
    """A row for each tree that is more than a root."""
    for name, frame in populations().items():
        for is_weighted in (False, True):
            population = Population(frame, is_weighted)
            for sample in (population.sample() for _ in range(runs)):
                for method, grow in METHODS.items():
                    if method == "c50" and sample["y"].is_scale:
                        continue
                    if (tree := grow(sample, "y", population.predictors)).n_leaves > 1:
                        yield {"method": method, "weights": is_weighted, "population": name} | population.judged(tree)


def drift(runs: int) -> Iterator[dict]:
    """Alarms in an unchanged wave, and in one where the segment nearest to 200 cases has moved by 20 points."""
    frame = questions(20_000, 24, missing=0.03, seed=11)
    is_noise = np.random.default_rng(0).random(len(frame)) < 0.6  # which leaves most predictors weak
    frame = frame.assign(y=frame.y.mask(is_noise, np.roll(frame.y, 1)))
    for is_weighted in (False, True):
        population = Population(frame, is_weighted)
        for size in np.linspace(600, 2000, 2 * runs).astype(int):
            sample, wave = population.sample(size), population.sample(size)
            for method in ("chaid", "cart", "segment"):
                tree = METHODS[method](sample, "y", population.predictors)
                same = tree.score(wave, focus="class 1").drift.frame
                found = {"method": method, "weights": is_weighted}
                found["false alarm"] = same.filter(like="_drifted").any(axis=None)
                segment = same.iloc[(same.n - 200).abs().argmin()]
                if 150 <= segment.n <= 250:
                    step = population.random.choice([-0.2, 0.2])
                    chance = step / (1 - segment.rate) if step > 0 else -step / segment.rate
                    moved = (tree.apply(wave) == segment.segment) & (population.random.random(size) < chance)
                    changed = wave.assign(y=wave.frame.y.mask(moved, "class 1" if step > 0 else "class 0"))
                    found["shift found"] = tree.score(changed, focus="class 1").drift.frame.rate_drifted[segment.name]
                yield found


def noise(random: np.random.Generator, is_clustered: bool) -> pd.DataFrame:
    """60 clusters of 30, with an intraclass correlation of 0.1. Five of ten predictors describe the cluster."""
    cluster = np.arange(60).repeat(30) if is_clustered else np.arange(1800)
    rates = random.beta(4.5, 4.5, 1800)[cluster]
    frame = pd.DataFrame({"cluster": cluster, "y": pd.Categorical(random.random(1800) < rates)})
    for i, shares in enumerate([[1, 1], [9, 1], [1] * 4, [1] * 5, [1] * 8] * 2):
        answers = random.choice(len(shares), 1800, p=np.divide(shares, sum(shares)))
        frame[f"x{i}"] = pd.Categorical(answers[cluster] if i < 5 else answers, ordered=len(shares) == 5)
    return frame


def false_splits(runs: int) -> Iterator[dict]:
    """Whether pure noise is split, and whether the root's split then goes without the mark of chance."""
    random = np.random.default_rng(0)
    for _ in range(4 * runs):
        clustered = dtnb.Survey(noise(random, True))
        samples = {"unclustered": dtnb.Survey(noise(random, False)), "clustered, ignored": clustered}
        for name, sample in (samples | {"clustered, with cluster=": clustered.weighted(cluster="cluster")}).items():
            for method in ("cart", "chaid"):
                tree = METHODS[method](sample, "y", [f"x{i}" for i in range(10)])
                is_split = tree.n_leaves > 1
                unmarked = is_split and not could_be_chance(tree.model)[0]
                yield {"method": method, "noise": name, "split": is_split, "unmarked": unmarked}


def show(rows: Iterator[dict], *groupings: list[str]) -> None:
    frame = pd.DataFrame(rows)
    figures = frame.drop(columns=[name for grouping in groupings for name in grouping]).astype(float)
    for grouping in groupings:
        print(
            figures.groupby([frame[name] for name in grouping], sort=False).mean().round(3).to_string(),
            "\n",
            flush=True,
        )


if __name__ == "__main__":
    os.environ["DTNB_QUIET"] = "1"
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 5
    show(expected_rates(runs), ["method", "weights"], ["population", "method"])
    show(drift(runs), ["method", "weights"])
    show(false_splits(runs), ["method", "noise"])
