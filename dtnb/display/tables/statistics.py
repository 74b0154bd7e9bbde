"""The figures that a method gives its splits, as columns. One named `log_*` is a natural logarithm."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from dtnb.display.tables.columns import COUNT, P_VALUE, TableColumn, fitted
from dtnb.model import Model
from dtnb.text.words import Words

FORMATS = {"p": P_VALUE, "df": COUNT, "df2": COUNT, "smaller_child": COUNT}


def with_plain_values(names: Sequence[str], values: np.ndarray) -> dict[str, np.ndarray]:
    """Columns from [row, figure], with the plain value after each logarithm.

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
    """How to show them. The first gets a bar if the top row has most of it."""
    columns, names, headings = [], model.info.figures, _headings(model, say)
    for name in names:
        key = name.removeprefix("log_")
        if (values := frame[key].dropna()).empty:
            continue
        shown = FORMATS.get(key) or fitted(values)
        ranks = name == key == names[0] and values.max() == values.iloc[0]
        heading = headings.get(key, key.replace("_", " ").capitalize())
        columns.append(TableColumn(key, heading, shown, bar=values.max() if ranks else None))
    return columns


def _headings(model: Model, say: Words) -> Mapping[str, str]:
    return {
        "improvement": say("Improvement"),
        "smaller_child": say("Smaller branch"),
        "gain": say("Information gain"),
        "gain_ratio": say("Gain ratio"),
        "split_information": say("Split information"),
        "gain_needed": say("Gain needed"),
        "modified_gain": say("Modified gain"),
        "gini": say("Gini index"),
        "statistic": "F" if model.target.is_scale else say("Chi-square"),
        "df": say("df"),
        "df2": say("df2"),
        "p": say("Adjusted p") if model.info.options.get("bonferroni") else "p",
    }
