"""Raking: scaling the weights until the sample has the population's share of each answer."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from dtnb.errors import Error, check_number, unknown
from dtnb.survey.column import Column
from dtnb.survey.design import Calibration, Design, Entries, Linearised, Matrix, Replicated, added_up, dense

MOST_ROUNDS = 1000
PRECISION = 1e-11
NEAR_ENOUGH = 1e-4  # of a share, when the rounds run out


class Margin(NamedTuple):
    """One variable's answers in the sample, and their shares in the population."""

    name: str
    answer: np.ndarray
    """[row]: a place in `shares`. The last is for the rows without an answer, which keep the share that they have."""
    shares: np.ndarray

    @classmethod
    def of(cls, column: Column, shares: Any, weights: np.ndarray) -> "Margin":
        """Check the user's {answer: share}. Counts or percentages will do as shares."""
        if not hasattr(shares, "items"):
            raise Error(f"The margin of {column.name!r} must look like {{answer: share}}, not {shares!r}.")
        variable, answer = column.variable, column.values
        if variable.is_scale:
            found = np.unique(answer[np.isfinite(answer)])
            variable = replace(variable, measure="nominal", levels=tuple(found.tolist()))
            answer = np.where(np.isfinite(answer), np.searchsorted(found, answer), -1)
        wanted = np.zeros(len(variable.levels))
        for given, share in shares.items():
            check_number(f"The share of {given!r} in {column.name!r}", share)
            wanted[variable.position(given)] = share
        answer = np.where(answer < 0, len(wanted), answer.astype(np.int64))
        *held, unanswered = np.bincount(answer, weights, len(wanted) + 1) / weights.sum()
        if extra := [
            text for text, has, wants in zip(variable.answers, held, wanted, strict=True) if has and not wants
        ]:
            raise Error(f"The margin of {column.name!r} gives no share to {extra[:10]}. Add them, or recode first.")
        if absent := [
            text for text, has, wants in zip(variable.answers, held, wanted, strict=True) if wants and not has
        ]:
            raise Error(f"No one in the sample has {absent[:10]} in {column.name!r}. Merge them with other answers.")
        if not wanted.any():
            raise Error(f"No one in the sample has answered {column.name!r}, so it cannot be raked to.")
        return cls(column.name, answer, np.append(wanted / wanted.sum() * (1 - unanswered), unanswered))


def margins_of(columns: Mapping[str, Column], given: Any, weights: np.ndarray) -> list[Margin]:
    """Check the user's {variable: {answer: share}}."""
    if not isinstance(given, Mapping) or not given:
        raise Error(f"rake needs margins that look like {{variable: {{answer: share}}}}, not {given!r}.")
    for name in given:
        if str(name) not in columns:
            raise unknown("column", name, columns)
    return [Margin.of(columns[str(name)], shares, weights) for name, shares in given.items()]


def limits_of(trim: Any) -> tuple[float, float]:
    """The least and the greatest weight, as multiples of the mean. One number is the greatest."""
    if trim is None:
        return 0.0, np.inf
    low, high = trim if isinstance(trim, tuple | list) and len(trim) == 2 else (0, trim)
    check_number("trim's least weight, as a multiple of the mean,", low, 0, 1)
    check_number("trim's greatest weight, as a multiple of the mean,", high, 1)
    return low, high


def raked(weights: np.ndarray, cases: np.ndarray, margins: list[Margin], limits: tuple[float, float]) -> np.ndarray:
    """Weights with the same total that meet the margins, by iterative proportional fitting."""
    total, is_weighted = weights @ cases, weights > 0
    low, high = (limit * total / cases[is_weighted].sum() for limit in limits)

    def shares(margin: Margin) -> np.ndarray:
        return np.bincount(margin.answer, weights * cases, len(margin.shares)) / total

    for _ in range(MOST_ROUNDS):
        for margin in margins:
            held = shares(margin)
            weights = weights * (margin.shares / np.where(held > 0, held, 1))[margin.answer]
        weights = np.where(is_weighted, weights.clip(low, high), 0)
        gaps = [np.abs(shares(margin) - margin.shares).max() for margin in margins]
        if max(gaps) < PRECISION:
            break
    if max(gaps) > NEAR_ENOUGH:
        cure = (
            "Merge rare answers, or rake to fewer variables" if high == np.inf else "Loosen trim, or merge rare answers"
        )
        name = margins[int(np.argmax(gaps))].name
        raise Error(f"No weights meet these margins: {name!r} stays {100 * max(gaps):.2g} points off. {cure}.")
    return weights


def calibrated(
    design: Design,
    before: np.ndarray,
    after: np.ndarray,
    cases: np.ndarray,
    margins: list[Margin],
    limits: tuple[float, float],
) -> Design:
    """The design with the variance that is left once the margins are fixed. Replicates are each raked again."""
    info, divisor = replace(design.info, raked=tuple(m.name for m in margins)), np.where(after > 0, after, 1)
    if isinstance(design, Replicated):
        factors = [raked(before * factor, cases, margins, limits) / divisor for factor in design.factors.T]
        return replace(design, info=info, factors=np.stack(factors, axis=1))
    assert isinstance(design, Linearised)
    starts = np.cumsum([0, *(len(margin.shares) for margin in margins)])
    kept = np.flatnonzero(cases)
    row = np.tile(kept, len(margins))
    answer = np.concatenate([margin.answer[kept] + start for margin, start in zip(margins, starts, strict=False)])

    def by_answer(values: np.ndarray) -> Matrix:
        return added_up(values[row], row, answer, (len(cases), starts[-1]))

    products = dense(by_answer(before * cases).T @ by_answer(np.ones(len(cases))))
    totals = design.unit_totals(Entries(row, answer, (after * cases)[row], starts[-1], cases))
    inverse = np.linalg.pinv(products, 1e-10, hermitian=True)
    return replace(design, info=info, calibration=Calibration(by_answer(before / divisor), inverse, totals))
