"""The statistics that a method gives its splits, as columns. One named `log_*` is a natural logarithm."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from dtnb.display.tables.columns import COUNT, P_VALUE, TableColumn, fitted
from dtnb.methods import registry
from dtnb.model import Model
from dtnb.text.words import Words

FORMATS = {"log_p": P_VALUE, "count": COUNT}


def with_plain_values(names: Sequence[str], values: np.ndarray) -> dict[str, np.ndarray]:
    """Columns from [row, statistic], with the plain value after each logarithm.

    >>> with_plain_values(["log_p"], np.zeros((1, 1)))
    {'log_p': array([0.]), 'p': array([1.])}
    """
    columns = {}
    for name, column in zip(names, values.T, strict=True):
        columns[name] = column
        if name.startswith("log_"):
            columns[name.removeprefix("log_")] = np.exp(np.minimum(column, math.log(np.finfo(float).max)))
    return columns


def columns_of(model: Model, frame: pd.DataFrame, say: Words) -> list[TableColumn]:
    """How to show them. The one that ranks gets a bar if the top row has most of it."""
    columns, description = [], registry.describe(model, say)
    for statistic in description.statistics:
        key = statistic.name.removeprefix("log_")
        if key not in frame or (values := frame[key].dropna()).empty:
            continue
        has_bar = statistic == description.criterion and statistic.format == "number" and values.max() == values.iloc[0]
        shown = FORMATS.get(statistic.format) or fitted(values)
        columns.append(TableColumn(key, statistic.heading, shown, bar=values.max() if has_bar else None))
    return columns
