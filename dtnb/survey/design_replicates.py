"""Replicate weights: those that a file gives, and the jackknife that strata and clusters imply."""

from collections.abc import Sequence

import numpy as np

from dtnb.errors import Error
from dtnb.survey.column import Column
from dtnb.survey.design import DesignInfo, Replicated

MOST_REPLICATES = 1000
LOWERED = 0.75  # a factor below this means that a replicate drops a row's cluster, or lowers its weight


def given(
    info: DesignInfo, columns: Sequence[Column], weights: np.ndarray, strata: np.ndarray, clusters: np.ndarray | None
) -> Replicated:
    """The design of a file's replicate weights. Unless clusters are named, rows that they treat alike are one."""
    if not 2 <= len(columns) <= MOST_REPLICATES:
        raise Error(f"replicates must name from 2 to {MOST_REPLICATES:,} columns, not {len(columns):,}.")
    usable = weights > 0
    factors = np.ones((len(weights), len(columns)))
    for place, column in enumerate(columns):
        if not column.is_numeric or not np.isfinite(numbers := column.codes[usable].astype(float)).all():
            raise Error(f"The replicate weight {column.name!r} must hold a number in every row that has a weight.")
        factors[usable, place] = numbers / weights[usable]
    if not 0.5 < (size := np.average(factors.mean(axis=1), weights=weights)) < 2:
        raise Error(
            f"The replicate weights add up to {size:.3g} times the weight, where they should be about as large. Name "
            "the full sample's weight with weight=. If they are factors on it, multiply them by it with assign."
        )
    if clusters is None:
        lowered = np.packbits(factors < LOWERED, axis=1)
        clusters = np.unique(lowered.view(f"V{lowered.shape[1]}").ravel(), return_inverse=True)[1]
    patterns = (
        np.stack([np.bincount(clusters, column) for column in factors.T], axis=1) / np.bincount(clusters)[:, None]
    )
    scales = _scales(info, factors[usable])
    return Replicated(info=info, strata=strata, clusters=clusters, factors=factors, scales=scales, patterns=patterns)


def _scales(info: DesignInfo, factors: np.ndarray) -> np.ndarray:
    """The factor on each replicate's squared deviation.

    Under any right scales a row's squared changes of weight add up to about 1. That tells the kinds of jackknife
    apart, gives Fay's coefficient, and shows when the wrong method was named.
    """
    count, changes = factors.shape[1], (factors - 1) ** 2
    if info.scale:
        if len(info.scale) not in (1, count):
            raise Error(f"scale must be one number, or one for each of the {count} replicates.")
        return np.broadcast_to(info.scale, count).copy()
    fay = np.sqrt(changes.mean())  # one less Fay's coefficient, which is a round number unless it is seen exactly
    fay = max(round(fay, 2 if changes.std() < 0.01 else 1), 0.1)
    choices = {
        "brr": [1 / count],
        "fay": [1 / (count * fay**2)],
        "jackknife": [(count - 1) / count, 1, 1 / factors.max(axis=0)],  # JK1, JK2 and JKn
        "bootstrap": [1 / (count - 1)],
    }[str(info.replication)]
    scales = min((np.full(count, choice) for choice in choices), key=lambda own: np.abs(changes @ own - 1).mean())
    if not 0.6 < np.median(changes @ scales) < 1.6:
        raise Error(
            f"These weights vary too {'much' if np.median(changes @ scales) > 1 else 'little'} for "
            f"replication={info.replication!r}. Look up the method in the survey's documentation. If it is right, "
            "give the factor before the sum in its formula for the variance as scale=."
        )
    return scales


def jackknife(
    info: DesignInfo,
    stratum: np.ndarray,
    cluster: np.ndarray,
    stratum_of_cluster: np.ndarray,
    drawn: np.ndarray,
    fraction: np.ndarray,
) -> Replicated:
    """A replicate for each cluster, which drops it and gives its weight to the others of its stratum."""
    if len(stratum_of_cluster) > MOST_REPLICATES:
        raise Error(
            f"A jackknife of {len(stratum_of_cluster):,} clusters is over the limit of {MOST_REPLICATES:,} replicates. "
            "Leave replication out: with so many clusters, the variance is the same."
        )
    raised = (drawn / np.maximum(drawn - 1, 1))[stratum_of_cluster]
    patterns = np.where(stratum_of_cluster[:, None] == stratum_of_cluster, raised, 1.0)
    np.fill_diagonal(patterns, 0)
    scales = (1 - fraction[stratum_of_cluster]) / raised
    return Replicated(
        info=info, strata=stratum, clusters=cluster, factors=patterns[cluster], scales=scales, patterns=patterns
    )
