"""A banner of 10 segments by 150 questions, against a loop of `pandas.crosstab` that makes no tests."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import dtnb
from benchmarks.harness import Row, race
from benchmarks.simulated import questions


def rows() -> Iterator[Row]:
    for size in (5_000, 500_000):
        yield _on(questions(size, 150, missing=0.03, seed=1))


def _on(frame: pd.DataFrame) -> Row:
    names = frame.columns.drop("y").tolist()
    frame["w"] = np.random.default_rng(0).uniform(0.5, 2, len(frame))
    frame["group"] = np.random.default_rng(1).integers(10, size=len(frame))
    tree = dtnb.cart(frame, "y", ["group"], weight="w", grow=False).split(0, "group", at=range(9))
    segment = tree.apply(frame)

    def crosstabs() -> None:
        for name in names:
            pd.crosstab(frame[name], segment, frame.w, aggfunc="sum", normalize="columns")

    job = f"`profile`, 10 segments x 150 questions, {len(frame):,} weighted rows"
    return race(job, lambda: tree.profile(names).frame, {"a loop of crosstab": crosstabs}, 5)
