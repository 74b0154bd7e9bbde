"""The answers to many questions within each segment, from one group-by for each type of column."""

from collections.abc import Mapping, Sequence

import narwhals as nw
import numpy as np
import pandas as pd

from dtnb.engine.lazy.fields import LazyColumn
from dtnb.engine.lazy.routes import NOWHERE
from dtnb.engine.lazy.table import by_type, fetch, moment, stacked
from dtnb.model.cells import MISSING
from dtnb.model.moments import POWERS, WEIGHT_POWERS, Moments
from dtnb.survey import Variable


def crosstabs(
    routed: nw.LazyFrame,
    columns: Mapping[str, tuple[LazyColumn, Variable]],
    load: Sequence[str],
    segment_of: np.ndarray,
    segments: int,
) -> dict[str, Moments]:
    """Each column's totals by segment. `routed` has the columns, the `load`, and "end", an index into `segment_of`."""
    weight_powers = [power if "weight" in load else 0 for power in range(WEIGHT_POWERS)]

    def grouped(frame: nw.LazyFrame, keys: list[str], by: list[str], powers: int) -> dict[str, pd.DataFrame]:
        terms = {f"sum{w}_{p}": moment(load, w, "value", p) for w in set(weight_powers) for p in range(powers)}
        long = stacked(frame, keys, ["end", *load]).drop_nulls("value")
        found = fetch(long.group_by("column", "end", *by).agg(**terms))
        return {key: found[(found["column"] == key) & (found["end"] != NOWHERE)] for key in keys}

    def sums_in(found: pd.DataFrame, power: int) -> np.ndarray:
        return found[[f"sum{w}_{power}" for w in weight_powers]].to_numpy(float)

    totals = {}
    scales = [key for key, (_, variable) in columns.items() if variable.is_scale]
    for keys in by_type(routed, [key for key in columns if key not in scales]):
        for key, found in grouped(routed, keys, ["value"], 1).items():
            column, variable = columns[key]
            level, sums = column.decode(found["value"]), np.zeros((segments, len(variable.levels), WEIGHT_POWERS))
            found, level = found[level != MISSING], level[level != MISSING].astype(int)
            np.add.at(sums, (segment_of[found["end"].to_numpy(int)], level), sums_in(found, 0))
            totals[key] = Moments(sums.swapaxes(1, 2).copy())
    if scales:
        centres = fetch(routed.select(nw.col(*scales).mean())).astype(float).fillna(0).iloc[0]
        centred = routed.with_columns(nw.col(key) - float(centres[key]) for key in scales)
        for key, found in grouped(centred, scales, [], POWERS).items():
            sums, by_leaf = np.zeros((segments, WEIGHT_POWERS, POWERS)), [sums_in(found, p) for p in range(POWERS)]
            np.add.at(sums, segment_of[found["end"].to_numpy(int)], np.stack(by_leaf, axis=-1))
            totals[key] = Moments(sums, float(centres[key]))
    return totals
