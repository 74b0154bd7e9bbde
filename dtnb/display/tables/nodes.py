"""Every node of a tree, as a plain data frame."""

import numpy as np
import pandas as pd

from dtnb.display import phrases
from dtnb.display.tables.statistics import with_plain_values
from dtnb.model import Model, Stop
from dtnb.model.tree_arrays import SHARED
from dtnb.text.words import Words


def nodes_frame(model: Model) -> pd.DataFrame:
    """A row for each node, by id."""
    arrays, say = model.arrays, Words()
    reasons = np.array([phrases.stopped(model, why, say) for why in Stop])
    predictions = model.predictions if model.target.is_scale else pd.Index(model.target.answers)[model.predictions]
    columns = {
        "parent": pd.arrays.IntegerArray(model.ids[arrays.parent], np.arange(len(arrays)) == 0),
        "depth": [node.depth for node in model.nodes],
        "condition": [str(node.condition or "") for node in model.nodes],
        "variable": _names(model)[:, 0],
        "n": arrays.sums.n,
        "weighted_n": arrays.sums.weight,
        "prediction": predictions,
        **_outcomes(model),
        "is_leaf": arrays.is_leaf,
        "stopped": reasons[arrays.stop],
        "name": [node.name for node in model.nodes],
        **_splits(model),
    }
    return pd.DataFrame(columns, pd.Index(model.ids, name="node")).sort_index()


def _names(model: Model) -> np.ndarray:
    """[node, test]: the variable that each test reads, or None."""
    names = np.array([*(variable.name for variable in model.predictors), None], object)
    return names[np.where(model.arrays.is_leaf[:, None], -1, model.arrays.splits.variable)]


def _outcomes(model: Model) -> dict[str, np.ndarray]:
    sums = model.arrays.sums
    if model.target.is_scale:
        return {"mean": sums.mean, "sd": np.sqrt(sums.variance)}
    return {f"share_{answer}": shares for answer, shares in zip(model.target.answers, sums.shares.T, strict=True)}


def _splits(model: Model) -> dict[str, object]:
    """The method's statistics, and where a missing answer goes: by the surrogates, or else to `missing_to`."""
    arrays, names = model.arrays, model.info.statistics
    splits, inner = arrays.splits, ~arrays.is_leaf
    values, known = np.full((len(arrays), len(names)), np.nan), splits.statistics[inner, 0, : len(names)]
    values[inner, : known.shape[1]] = known
    has_default = inner & (splits.default != SHARED)
    default = model.ids[np.where(has_default, arrays.first + splits.default, 0)]
    return {
        **with_plain_values(names, values),
        "surrogates": [", ".join(filter(None, used)) for used in _names(model)[:, 1:].tolist()],
        "missing_to": pd.arrays.IntegerArray(default, ~has_default),
        "by_hand": splits.by_hand & inner,
    }
