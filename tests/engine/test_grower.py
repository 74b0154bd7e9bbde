"""The grower, under a method that misbehaves."""

import numpy as np
import pandas as pd
import pytest

from dtnb.engine.grower import UNLIMITED, grow
from dtnb.engine.samples import training_sample
from dtnb.model import Split, Splits, Stop, Test
from tests.engine.lazy.engines import in_duckdb


@pytest.mark.parametrize("store", [lambda frame: frame, in_duckdb])
def test_a_split_that_sends_every_case_one_way_is_taken_back(store):
    sample = training_sample(store(pd.DataFrame({"x": [1, 2, 3, 4] * 5, "y": list("abab") * 5})), "y", ["x"])

    def always_split(frontier, depth, may_grow):
        assert depth < 5
        cuts = [2.5] if depth == 0 else [1.5] * len(may_grow)
        splits = [Split(Test(sample.predictors[0], (0, 1), (cut,)), 2, 0).pack(sample.predictors) for cut in cuts]
        return Splits.stack(splits), np.zeros(len(cuts), np.int8)

    tree = grow(sample.root, always_split, None, np.array([UNLIMITED]))
    assert tree.sums.n.tolist() == [20, 10, 10, 5, 5]
    assert tree.stop.tolist() == [Stop.SPLIT, Stop.SPLIT, Stop.NO_SPLIT, Stop.NO_SPLIT, Stop.NO_SPLIT]
