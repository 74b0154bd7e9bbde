"""`drivers` beside scikit-learn's forest of 100 trees with `permutation_importance`, which shuffles five times."""

from collections.abc import Iterator

import numpy as np
from sklearn.ensemble import RandomForestClassifier

import dtnb
from benchmarks.harness import Row, seconds
from benchmarks.segment import SIZES
from benchmarks.simulated import as_numbers, questions
from dtnb.threads import MOST_THREADS

TREES, SHUFFLES = 100, 5


def rows() -> Iterator[Row]:
    """The peer's time is scaled up from a few of its trees, and is taken to divide perfectly among the cores."""
    dtnb.drivers(questions(500, 8), "y")
    for size, columns in SIZES:
        frame = questions(size, columns)
        numbers, trees = as_numbers(frame), TREES if size <= 5_000 else 5
        X, y = numbers.drop(columns="y").to_numpy(np.float32), numbers.y.to_numpy()
        forest = RandomForestClassifier(trees, random_state=0)
        fitting = seconds(lambda forest=forest, X=X, y=y: forest.fit(X, y), 0.2)
        scoring = seconds(lambda forest=forest, X=X, y=y: forest.score(X, y), 0.2)
        theirs = (fitting + SHUFFLES * columns * scoring) * TREES / trees / MOST_THREADS
        ours = seconds(lambda frame=frame: dtnb.drivers(frame, "y"), 1)
        yield Row(f"drivers, {size:,} x {columns}", ours, "a forest with permutation importance", theirs, 2)
