"""The path that every growing function takes."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any

from dtnb.engine.interface import Sample
from dtnb.engine.lazy import is_lazy
from dtnb.engine.memory.sample import MemorySample
from dtnb.errors import Error, check_choice, unknown
from dtnb.methods import registry
from dtnb.methods.fit import Fit
from dtnb.methods.method import Method
from dtnb.survey import as_survey
from dtnb.tree import Tree


def fit_tree(
    algorithm: type[Method],
    data: Any,
    target: str,
    predictors: Sequence[str] | None = None,
    *,
    exclude: str | Sequence[str] | None = None,
    weight: str | bool | None = None,
    frequency: str | bool | None = None,
    grow: bool = True,
    **options: Any,
) -> Tree:
    """Take the sample, apply the algorithm with its options, and wrap the result."""
    check_choice("grow", grow, True, False)
    take = _lazy_intake(algorithm, grow, options) if is_lazy(data) else MemorySample.of
    if not algorithm.takes_scale_target and not is_lazy(data):
        data = as_survey(data).as_target(target, needs_classes=True)
    if is_lazy(options.get("test")) and not is_lazy(data):
        raise Error("test= is a lazy frame, but the training rows are in memory. Collect it first.")
    method = algorithm(sample=take(data, target, predictors, weight, frequency, options.get("folds")), **options)
    return Tree(Fit(method.fit(grow), method))


def growing_function(name: str) -> Callable[..., Tree]:
    """`dtnb.<name>`, for a registered method that has no function written out for it."""
    algorithm = registry.method_class(name)
    known = [field.name for field in fields(algorithm) if field.init and field.name != "sample"]
    known += ["exclude", "weight", "frequency", "grow"]

    def grow(data: Any, target: str, predictors: Sequence[str] | None = None, **options: Any) -> Tree:
        if strange := [option for option in options if option not in known]:
            raise unknown(f"{name} option", strange[0], known)
        return fit_tree(algorithm, data, target, predictors, **options)

    grow.__name__, grow.__doc__ = name, algorithm.__doc__
    return grow


def _lazy_intake(algorithm: type[Method], grow: bool, options: dict[str, Any]) -> Callable[..., Sample]:
    """What takes a sample from a lazy frame. Whatever cannot work there is refused before any query runs."""
    from dtnb.engine.lazy.sample import LazySample

    if not algorithm.grows_in_database:
        *others, last = (name for name in registry.METHODS if registry.method_class(name).grows_in_database)
        able = f"{', '.join(others)} or {last}"
        raise Error(f"{algorithm.name} cannot grow on a lazy frame. Use {able}, or collect the rows first.")
    if grow:
        algorithm.check_for_database(options)
    return LazySample.of
