"""Reading a design from the columns that state it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dtnb.errors import Error, check_choice, check_number, unknown
from dtnb.survey import design_replicates
from dtnb.survey.column import Column
from dtnb.survey.design import Design, DesignInfo, Linearised

Columns = Mapping[str, Column]
REPLICATIONS = ("brr", "fay", "jackknife", "bootstrap")


class Stage(NamedTuple):
    """One stage of sampling, which drew clusters within strata. A later stage's strata are the clusters before it."""

    stratum: np.ndarray
    """[row]."""
    cluster: np.ndarray
    """[row]."""
    stratum_of_cluster: np.ndarray
    drawn: np.ndarray
    """[stratum]: its clusters in the sample."""
    fraction: np.ndarray
    """[stratum]: the share of the population's clusters that those are; 0 if it is not known."""


def restated(info: DesignInfo, columns: Columns, options: Mapping[str, Any]) -> DesignInfo:
    """A design with the user's options in place of its own. None keeps what it has, and False turns that off."""
    changes: dict[str, Any] = {}
    for option, given in options.items():
        if given is None:
            continue
        if option == "replication":
            changes[option] = given or None
        elif option == "scale":
            changes[option] = _scales(given)
        else:
            changes[option] = _names(columns, option, given)
    if strata := changes.pop("strata", None):
        if len(strata) > 1:
            raise Error(f"strata is one column, not {list(strata)}. Join them into one with assign first.")
        changes["strata"] = strata[0]
    elif strata is not None:
        changes["strata"] = None
    if options.get("replicates") is False:
        changes = {"replication": None, "scale": ()} | changes
    return _checked(replace(info, **changes, raked=()))


def _names(columns: Columns, option: str, given: Any) -> tuple[str, ...]:
    if given is False:
        return ()
    names: list[str] = []
    for name in given if isinstance(given, list | tuple | pd.Index) else [given]:
        if not pd.api.types.is_scalar(name) or name is True:
            raise Error(f"{option} must name columns. Add the values with assign({option}=...) first.")
        found = [str(name)] if str(name) in columns else [own for own in columns if fnmatchcase(own, str(name))]
        if not found:
            raise unknown(f"{option} column", name, columns)
        names += found
    return tuple(dict.fromkeys(names))


def _scales(given: Any) -> tuple[float, ...]:
    if given is False:
        return ()
    scales = list(given) if isinstance(given, Iterable) and not isinstance(given, str | Real) else [given]
    for scale in scales:
        check_number("scale", scale, 1e-12)
    return tuple(map(float, scales))


def _checked(info: DesignInfo) -> DesignInfo:
    if info.replication is not None:
        check_choice("replication", info.replication, *REPLICATIONS)
    if info.replicates and info.replication is None:
        raise Error(f"Say how the replicate weights were made, with replication= one of {list(REPLICATIONS)}.")
    if info.replicates and info.fpc:
        raise Error("Replicate weights take no fpc. If they lack the correction, multiply it into scale=.")
    if not info.replicates and (info.scale or info.replication not in (None, "jackknife")):
        raise Error("Name the replicate weights with replicates=. For strata and clusters alone, leave the rest out.")
    if info.replication and not (info.replicates or info.cluster):
        raise Error("A jackknife needs replicates=, or cluster= to make them from.")
    if len(info.fpc) > max(len(info.cluster), 1):
        raise Error(f"fpc names {len(info.fpc)} columns. Give at most one for each stage in cluster=.")
    return info


def design_of(info: DesignInfo, columns: Columns, cases: np.ndarray, weights: np.ndarray) -> Design:
    """The design over rows that stand for so many `cases`, which is 0 for a row without a usable weight."""
    first, *_ = stages = stages_of(info, columns, cases)
    info = replace(
        info,
        n_strata=len(first.drawn),
        n_clusters=len(first.stratum_of_cluster) if info.cluster else 0,
        lonely=int(np.count_nonzero((first.drawn == 1) & (first.fraction < 1))),
    )
    clusters = first.cluster if info.cluster else None
    if info.replicates:
        return design_replicates.given(
            info, [columns[name] for name in info.replicates], weights, first.stratum, clusters
        )
    if info.replication:
        return design_replicates.jackknife(info, *first)
    units, coefficients, reached = [], list[np.ndarray](), np.ones(len(cases))
    for stage in stages:
        inherited = np.zeros(len(stage.drawn))
        inherited[stage.stratum] = reached
        # A stratum's only cluster is set against the whole sample's mean, not against its stratum's.
        factor = inherited * (1 - stage.fraction) * stage.drawn / np.maximum(stage.drawn - 1, 1)
        for unit, coefficient in (
            (stage.cluster, factor[stage.stratum_of_cluster]),
            (stage.stratum, np.where(stage.drawn > 1, -factor / np.maximum(stage.drawn, 1), 0)),
        ):
            units.append(unit + sum(map(len, coefficients)))
            coefficients.append(coefficient)
        reached = reached * stage.fraction[stage.stratum]
    return Linearised(
        info=info,
        strata=first.stratum,
        clusters=clusters,
        units=np.array(units, np.int32),
        coefficients=np.concatenate(coefficients),
        stratum_of_cluster=first.stratum_of_cluster,
    )


def stages_of(info: DesignInfo, columns: Columns, cases: np.ndarray) -> list[Stage]:
    """The stages that bear on the variance: the first, and each that follows one whose fraction is known."""
    if not cases.any():
        raise Error("No row has a positive weight, so there is no sample for the design.")
    stratum = _ids(columns[info.strata], cases) if info.strata else np.zeros(len(cases), np.int64)
    stages = []
    for depth, name in enumerate(info.cluster[: len(info.fpc) + 1] or [""]):
        cluster = np.arange(len(cases))
        if name:  # clusters of different strata may have the same id
            ids = _ids(columns[name], cases)
            cluster = pd.factorize(stratum * (ids.max() + 1) + ids, sort=True)[0]
        stratum_of_cluster = np.zeros(cluster.max() + 1, np.int64)
        stratum_of_cluster[cluster] = stratum
        drawn = np.bincount(stratum_of_cluster, None if name else cases).astype(float)
        fraction = np.zeros(len(drawn))
        if depth < len(info.fpc):
            fraction = _fractions(columns[info.fpc[depth]], cases, stratum, drawn)
        stages.append(Stage(stratum, cluster, stratum_of_cluster, drawn, fraction))
        stratum = cluster
    return stages


def weights_of(stages: list[Stage]) -> np.ndarray:
    """Each row's weight from its chance of being drawn, at the stages for which that is known."""
    return 1 / np.prod([stage.fraction[stage.stratum] for stage in stages if stage.fraction.any()], axis=0)


def _ids(column: Column, cases: np.ndarray) -> np.ndarray:
    """The codes, numbered in their order. A row that is left out anyway joins any other."""
    cells = column.codes if column.is_numeric else canonical(column).mask(column.distinct[0] < 0)
    ids = pd.factorize(cells, sort=True)[0]
    if lacking := np.count_nonzero((ids < 0) & (cases > 0)):
        raise Error(
            f"{column.name!r} is part of the design, but is empty in {lacking:,} rows. "
            "Fill them with assign, or leave them out with where."
        )
    return np.where(ids < 0, 0, ids)


def _fractions(column: Column, cases: np.ndarray, stratum: np.ndarray, drawn: np.ndarray) -> np.ndarray:
    """The column has the population's number of clusters or, if none is above 1, the sampling fraction itself."""
    if not column.is_numeric:
        raise Error(f"The fpc {column.name!r} must hold numbers: the size of each stratum in the population.")
    given, stratum, sizes = column.codes[cases > 0].astype(float), stratum[cases > 0], np.full(len(drawn), np.inf)
    sizes[stratum] = given
    if not (np.allclose(sizes[stratum], given) and (given > 0).all()):
        raise Error(f"The fpc {column.name!r} must be one positive number throughout each stratum.")
    fractions = np.where(np.isinf(sizes), 0, sizes) if given.max() <= 1 else drawn / sizes
    if fractions.max() > 1 + 1e-9:
        raise Error(
            f"The fpc {column.name!r} gives {sizes[fractions.argmax()]:g} for a stratum in which "
            f"{drawn[fractions.argmax()]:g} were drawn. It is the number in the population, or else a fraction up to 1."
        )
    return np.minimum(fractions, 1)


def canonical(column: Column) -> pd.Series:
    """Cells that sort and hash alike whether a file held them as integers, floats, text or categories."""
    if column.is_numeric or column.is_time:
        return pd.Series(column.codes.astype(float) if column.is_numeric else column.codes)
    places, found = column.distinct
    return pd.Series(np.array([*map(str, found), ""], object).take(places))
