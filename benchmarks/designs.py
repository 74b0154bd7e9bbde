"""Design-based gains beside the PyPI package svy, from a data frame to each segment's rate and interval.

dtnb has to find each row's segment, where svy is handed them.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import svy

import dtnb
from benchmarks.harness import Row, race
from benchmarks.simulated import questions

STRATA = 50


def _ours(tree: dtnb.Tree, frame: pd.DataFrame, cluster: str | None) -> np.ndarray:
    survey = dtnb.Survey(frame).weighted("w", strata="stratum", cluster=cluster)
    return tree.gains("class 1", data=survey).frame.se.to_numpy()


def _theirs(frame: pl.DataFrame, cluster: str | None) -> np.ndarray:
    sample = svy.Sample(frame, svy.Design(stratum="stratum", psu=cluster, wgt="w"))
    return np.array([found.se for found in sample.estimation.prop("y", by="segment", ci_method="wilson").estimates])


def rows() -> Iterator[Row]:
    for size in (10_000, 1_000_000):
        random, frame = np.random.default_rng(0), questions(size, 8)
        psu = random.integers(4 * STRATA, size=size)
        design = {"psu": psu, "stratum": psu % STRATA, "w": random.lognormal(0, 0.5, size)}
        tree = dtnb.cart(frame[:5000], "y", prune=None, max_depth=3)
        theirs = pl.DataFrame(design | {"y": frame.y.cat.codes.to_numpy(), "segment": tree.apply(frame).to_numpy()})
        for name, cluster in (("strata and clusters", "psu"), ("strata", None)):
            ours, peer = partial(_ours, tree, frame.assign(**design), cluster), partial(_theirs, theirs, cluster)
            np.testing.assert_allclose(np.sort(ours()), np.sort(peer())[::2], rtol=1e-8)
            yield race(f"gains under {name}, {size:,} rows", ours, {"svy": peer}, target=2)
