"""The path that every growing function takes."""

from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

from dtnb.engine.interface import Sample
from dtnb.engine.lazy import is_lazy
from dtnb.engine.memory.sample import MemorySample
from dtnb.errors import Error, check_choice
from dtnb.methods.fit import Fit
from dtnb.methods.method import Method
from dtnb.survey import as_survey
from dtnb.tree import Tree


def fit_tree(
    algorithm: type[Method],
    data: Any,
    target: str,
    predictors: Sequence[str] | None,
    weight: str | bool | None,
    frequency: str | bool | None,
    grow: bool,
    **options: Any,
) -> Tree:
    """Take the sample, apply the algorithm with its options, and wrap the result."""
    check_choice("grow", grow, True, False)
    take = _lazy_intake(algorithm, grow, options) if is_lazy(data) else MemorySample.of
    if not algorithm.takes_scale_target:
        data = as_survey(data).as_target(target, needs_classes=True)
    if is_lazy(options.get("test")) and not is_lazy(data):
        raise Error("test= is a lazy frame, but the training rows are in memory. Collect it first.")
    method = algorithm(sample=take(data, target, predictors, weight, frequency, options.get("folds")), **options)
    return Tree(Fit(method.fit(grow), method))


def _lazy_intake(algorithm: type[Method], grow: bool, options: dict[str, Any]) -> Callable[..., Sample]:
    """What takes a sample from a lazy frame. Whatever cannot work there is refused before any query runs."""
    from dtnb.engine.lazy.sample import LazySample

    if algorithm.name not in ("cart", "chaid"):
        raise Error(f"{algorithm.name} cannot grow on a lazy frame. Use cart or chaid, or collect the rows first.")
    folds = options.get("folds")
    if grow and options.get("prune") == "cv" and options["test"] is None and not isinstance(folds, str):
        given = f"folds={folds}" if isinstance(folds, Real) else "folds with one id a row"
        raise Error(
            f"{given} cannot work on a lazy frame, whose rows are not dealt here. Pass folds= the name of a column "
            'of fold ids, or prune="test" with test= other rows, or prune="training", or prune=None.'
        )
    return LazySample.of
