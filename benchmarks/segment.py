"""`segment` beside a scikit-learn tree that is tuned by a 10-fold search over 20 values of `ccp_alpha`."""

from collections.abc import Iterator

import numpy as np
from sklearn.tree import DecisionTreeClassifier

import dtnb
from benchmarks.harness import Row, seconds
from benchmarks.simulated import as_numbers, questions

SIZES = [(1_000, 30), (5_000, 150), (200_000, 40)]
FITS = 10 * 20


def rows() -> Iterator[Row]:
    """The search takes many minutes on the largest table, so one of its fits is timed and counted 200 times."""
    dtnb.segment(questions(500, 8), "y")
    for size, columns in SIZES:
        frame = questions(size, columns)
        fold = as_numbers(frame)[: size * 9 // 10]
        X, y = fold.drop(columns="y").to_numpy(np.float32), fold.y.to_numpy()
        one_fit = seconds(lambda X=X, y=y: DecisionTreeClassifier(random_state=0).fit(X, y), 0.5)  # and no pruning
        ours = seconds(lambda frame=frame: dtnb.segment(frame, "y"), 1)
        yield Row(f"segment, {size:,} x {columns}", ours, "scikit-learn's tuned tree", FITS * one_fit, 2)
