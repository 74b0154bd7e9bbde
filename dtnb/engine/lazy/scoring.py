"""A model's answers for a lazy frame, as new columns that the engine works out when the frame is run."""

from collections.abc import Mapping, Sequence
from typing import Any

import narwhals as nw
import numpy as np

from dtnb.engine.lazy.fields import LazyColumn, stats_for
from dtnb.engine.lazy.routes import Routes, key
from dtnb.engine.lazy.table import LazyTable, among
from dtnb.errors import Error
from dtnb.model import Model, Wave


def predict(model: Model, data: Any) -> Any:
    """The frame with a column "prediction"."""
    predictions = model.predictions.tolist()
    if not model.target.is_scale:
        answers = _of_one_type(model.target.answers)
        predictions = [answers[position] for position in predictions]
    return _scored(model, data, {"prediction": predictions})


def predict_proba(model: Model, data: Any) -> Any:
    """The frame with a column for each class, such as "p_Yes"."""
    if model.target.is_scale:
        raise Error(f"{model.target.name!r} is a scale, so it has no class shares. Use predict.")
    shares = zip(model.target.answers, model.forecasts.T.tolist(), strict=True)
    return _scored(model, data, {f"p_{answer}": column for answer, column in shares})


def apply(model: Model, data: Any) -> Any:
    """The frame with a column "node"."""
    return _scored(model, data, {"node": model.ids.tolist()})


def _scored(model: Model, data: Any, columns: Mapping[str, list]) -> Any:
    """Add columns, each given as its value at every position of the tree."""
    wave = Wave.of(data)
    arrays, table = model.arrays, LazyTable(wave.data)
    stats = stats_for(table, [model.predictors[i] for i in arrays.used])
    fields = {i: LazyColumn.of(stats, model.predictors[i]) for i in arrays.used}
    wave.accepted(field.mismatch for field in fields.values())
    frame = table.narrowed(table.names).with_columns(end=nw.lit(0), **{key(i): fields[i].read for i in fields})
    leaves = np.flatnonzero(arrays.is_leaf)
    routed = Routes.of(fields, arrays).follow(frame, leaves)
    added = {
        name: among(nw.col("end"), range(len(leaves)), [nw.lit(values[leaf]) for leaf in leaves])
        for name, values in columns.items()
    }
    return table.extended(routed, added)


def _of_one_type(answers: Sequence[Any]) -> Sequence[Any]:
    """An engine's column cannot mix labels with bare codes, or whole numbers with fractions."""
    kinds = set(map(type, answers))
    return answers if len(kinds) == 1 else list(map(str if str in kinds else float, answers))
