"""A model's answers for the rows of a survey."""

from typing import Any

import numpy as np
import pandas as pd

from dtnb.errors import Error
from dtnb.model.cells import Cells
from dtnb.model.model import Model
from dtnb.model.routing import Arrivals, route
from dtnb.model.wave import Wave
from dtnb.threads import each

BLOCK_BYTES = 2_500_000  # of rows that are packed and routed while they are in the cache


def arrivals(model: Model, data: Any) -> Arrivals:
    """Where each row ends. Columns are found by name, and only those that the tree reads are needed."""
    wave = Wave.of(data)
    survey, (values, _) = wave.survey, wave.matched(model.predictors, model.arrays.used)
    step = 1 + BLOCK_BYTES // sum((column.itemsize for column in values.values()), 1)

    def route_block(top: int) -> Arrivals:
        block = {used: column[top : top + step] for used, column in values.items()}
        row, position, share = route(model.arrays, Cells.of(model.predictors, block, min(step, len(survey) - top)))
        return Arrivals(top + row, position, share)

    blocks = each(route_block, range(0, max(len(survey), 1), step), len(survey) * len(values))
    return Arrivals(*map(np.concatenate, zip(*blocks, strict=True)))


def forecasts(model: Model, arrived: Arrivals, rows: int) -> np.ndarray:
    """Each row's mean or class shares, blended where it reaches several leaves."""
    reached = model.forecasts.take(arrived.position, axis=0)
    if _whole(arrived, rows):
        return reached
    blended = np.zeros((rows, *reached.shape[1:]))
    np.add.at(blended, arrived.row, (reached.T * arrived.share).T)
    return blended


def predictions(model: Model, arrived: Arrivals, rows: int) -> np.ndarray:
    """Each row's mean, or the position of its class."""
    if _whole(arrived, rows):
        return model.predictions[arrived.position]
    blended = forecasts(model, arrived, rows)
    return blended if model.target.is_scale else model.priors_and_costs.decide(blended)


def leaf_positions(arrived: Arrivals, rows: int) -> np.ndarray:
    """Each row's leaf; of several, the one that takes most of it."""
    if _whole(arrived, rows):
        return arrived.position
    order = np.lexsort([arrived.position, -arrived.share.round(12), arrived.row])
    return arrived.position[order[np.searchsorted(arrived.row[order], np.arange(rows))]]


def _whole(arrived: Arrivals, rows: int) -> bool:
    """Whether no row was divided."""
    return len(arrived.row) == rows


def predict(model: Model, data: Any) -> pd.Series:
    """The predicted answers, or means."""
    wave = Wave.of(data)
    predicted = predictions(model, arrivals(model, wave), len(wave.survey))
    if not model.target.is_scale:
        predicted = pd.Index(model.target.answers).take(predicted)
    return pd.Series(predicted, wave.survey.index, name=model.target.name, copy=False)


def predict_proba(model: Model, data: Any) -> pd.DataFrame:
    """The share of each class."""
    if model.target.is_scale:
        raise Error(f"{model.target.name!r} is a scale, so it has no class shares. Use predict.")
    wave = Wave.of(data)
    shares = forecasts(model, arrivals(model, wave), len(wave.survey))
    return pd.DataFrame(shares, wave.survey.index, list(model.target.answers), copy=False)


def apply(model: Model, data: Any) -> pd.Series:
    """The ids of the leaves."""
    wave = Wave.of(data)
    positions = leaf_positions(arrivals(model, wave), len(wave.survey))
    return pd.Series(model.ids[positions], wave.survey.index, name="node", copy=False)
