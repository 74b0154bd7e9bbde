"""Variables that say what the target says: a copy, a recoding, its bands, or the score that it was cut from."""

from collections.abc import Sequence

import numpy as np

from dtnb.survey.column import Column

FEWEST = 30  # cases, below which an exact match may be chance
GLANCE = 32  # cases of each of two kinds, which rule out nearly every variable
MOST_PARTS = 30  # of a sum
ENOUGH = 500  # cases, in which an exact sum shows as well as in all
ROUNDING = 0.02  # of a standard deviation, by which a rounded mean of items may be out
FEW_VALUES = 12  # of a scale that may as well be codes


def restatements(target: Column, columns: Sequence[Column], cases: np.ndarray) -> dict[str, bool]:
    """The columns that follow exactly from the target or give it exactly, each with whether it gives it."""
    rows = np.flatnonzero(cases)
    if len(rows) < FEWEST or not columns:
        return {}
    found = {}
    for column in _suspects(target, columns, rows):
        if _gives(column, target, rows):
            found[column.name] = True
        elif _gives(target, column, rows):
            found[column.name] = False
    return found


def parts_of_sum(target: Column, columns: Sequence[Column], cases: np.ndarray) -> list[str]:
    """The numbers and ratings of which a scale is a weighted sum, such as the items of an index, if there are such."""
    scales = [column for column in columns if column.variable.measure != "nominal"]
    if not (target.variable.is_scale and scales):
        return []
    rows = np.flatnonzero(cases)[:ENOUGH]
    y = target.values[rows].astype(float)
    x = np.array([np.where(_is_answered(c, c.values[rows]), c.values[rows], np.nan) for c in scales], float)
    filled = np.nan_to_num(x - np.nansum(x, axis=1, keepdims=True) / np.isfinite(x).sum(axis=1, keepdims=True).clip(1))
    chosen: list[int] = []
    spread, residual = np.linalg.norm(filled, axis=1).clip(1e-300), y - y.mean()
    while len(chosen) < min(MOST_PARTS, len(scales)):
        chosen.append(int(np.argmax(abs(filled @ residual) / spread)))
        whole = np.isfinite(x[chosen]).all(axis=0)
        if whole.sum() < FEWEST + len(chosen):
            break
        design = np.column_stack([filled[chosen][:, whole].T, np.ones(whole.sum())])
        weights = np.linalg.lstsq(design, y[whole])[0]
        before, residual = residual[whole], np.zeros(len(y))
        residual[whole] = y[whole] - design @ weights
        if residual @ residual > (1 - 1 / MOST_PARTS) * (before @ before):  # a part explains at least its share
            break
        if abs(residual).max() <= ROUNDING * y.std():
            sizes = abs(weights[:-1]) * spread[chosen]
            return [scales[at].name for at, size in zip(chosen, sizes, strict=True) if size > ROUNDING * sizes.max()]
    return []


def _suspects(target: Column, columns: Sequence[Column], rows: np.ndarray) -> list[Column]:
    """The columns that a few cases do not rule out. Sorted by what gives it, a variable seldom changes direction."""
    is_like_first = target.values[rows] == target.values[rows[0]]
    kinds = rows[is_like_first][:GLANCE], rows[~is_like_first][: 2 * GLANCE]
    few = np.concatenate(kinds)[
        np.argsort(np.concatenate([np.arange(len(kind)) / max(len(kind), 1) for kind in kinds]))
    ]
    y, x = target.values[few].astype(float), np.array([column.values[few] for column in columns], float)
    levels = np.array([len(column.variable.levels) for column in columns])
    x[(x < 0) & (levels > 0)[:, None]] = np.nan
    order, classes = np.argsort(x, axis=1, kind="stable"), len(target.variable.levels) or FEW_VALUES
    turns = _turns(np.where(np.isnan(np.take_along_axis(x, order, axis=1)), np.nan, y[order]))
    may_give = turns <= np.where(levels > 0, levels, max(classes, FEW_VALUES)) // 2
    may_follow = classes > 2 and _turns(x[:, np.argsort(y, kind="stable")]) <= np.maximum(levels, classes) // 2
    return [columns[at] for at in np.flatnonzero(may_give | may_follow).tolist()]


def _turns(rows: np.ndarray) -> np.ndarray:
    """In each row, the number of steps up or of steps down, whichever is less."""
    steps = rows[:, 1:], rows[:, :-1]
    return np.minimum(np.greater(*steps).sum(axis=1), np.less(*steps).sum(axis=1))


def _gives(source: Column, result: Column, rows: np.ndarray) -> bool:
    """Whether, where both are answered, one variable gives the other by a table, by bands, or by rising with it."""
    for part in (rows[:500], rows):
        a, b = source.values[part], result.values[part]
        both = _is_answered(source, a) & _is_answered(result, b)
        order = np.argsort(a[both], kind="stable")
        a, b = a[both][order], b[both][order]
        is_new, changes = a[1:] != a[:-1], b[1:] != b[:-1]
        if (changes & ~is_new).any():
            return False
        is_table = not source.variable.is_scale or is_new.sum() < FEW_VALUES
        if not (is_table or _turns(b[None])[0] == 0 or changes.sum() <= len(result.variable.levels)):
            return False
    sizes = np.unique(b, return_counts=True)[1]
    varies = len(b) - sizes.max(initial=0) >= max(FEWEST / 3, 0.02 * len(b))
    return bool(len(b) >= FEWEST and varies and (not is_table or is_new.sum() < len(b) / 5))


def _is_answered(column: Column, values: np.ndarray) -> np.ndarray:
    return np.isfinite(values) if column.variable.is_scale else values >= 0
