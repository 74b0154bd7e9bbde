"""Taking a `Sample` from a user's data, wherever its rows are."""

from collections.abc import Sequence
from typing import Any

from dtnb.engine.interface import Sample
from dtnb.engine.lazy import is_lazy
from dtnb.engine.memory.sample import MemorySample
from dtnb.model import Model, Wave


def training_sample(
    data: Any,
    target: str,
    predictors: Sequence[str] | None,
    weight: Any = None,
    frequency: Any = None,
    folds: Any = None,
    exclude: Any = None,
) -> Sample:
    """The cases to grow a tree on. The classes are the answers that occur."""
    return _kind_for(data).of(data, target, predictors, weight, frequency, folds, exclude)


def sample_for(model: Model, data: Any, used: Sequence[int] | None = None) -> Sample:
    """Any data in the terms of a tree. By default only the predictors that the tree uses are read."""
    return _kind_for(data).for_model(model, data, used)


def respondents(model: Model, data: Any) -> Sample:
    """Every row of data in memory that has a usable weight, with or without the target, as cases of one class."""
    return MemorySample.of_respondents(model, data)


def _kind_for(data: Any) -> Any:
    if not is_lazy(Wave.of(data).data):
        return MemorySample
    from dtnb.engine.lazy.sample import LazySample

    return LazySample
