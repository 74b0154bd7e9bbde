"""QUEST beside our own CHAID, from a data frame to a tree. By default CHAID stops at depth 3, and QUEST at 5."""

from collections.abc import Iterator
from functools import partial

import dtnb
from benchmarks.harness import Row, race
from benchmarks.simulated import questions


def rows() -> Iterator[Row]:
    for size, columns in [(1_000, 30), (5_000, 150), (200_000, 40)]:
        frame = questions(size, columns)
        for job, limits in [("defaults", {}), ("both to depth 5", {"max_depth": 5, "min_child": 50})]:
            ours, chaid = (partial(grow, frame, "y", **limits) for grow in (dtnb.quest, dtnb.chaid))
            yield race(f"QUEST, {size:,} x {columns}, {job}", ours, {"dtnb's CHAID": chaid}, 1)
