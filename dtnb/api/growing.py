"""The path that every growing function takes."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any

from dtnb.engine.lazy import is_lazy
from dtnb.engine.samples import training_sample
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
    if is_lazy(data):
        _check_for_database(algorithm, grow, options)
    elif is_lazy(options.get("test")):
        raise Error("test= is a lazy frame, but the training rows are in memory. Collect it first.")
    elif not algorithm.takes_scale_target:
        data = as_survey(data).as_target(target, needs_classes=True)
    sample = training_sample(data, target, predictors, weight, frequency, options.get("folds"), exclude)
    method = algorithm(sample=sample, **options)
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


def _check_for_database(algorithm: type[Method], grow: bool, options: dict[str, Any]) -> None:
    """Refuse whatever cannot work on a lazy frame, before any query runs."""
    if not algorithm.grows_in_database:
        *others, last = (name for name in registry.METHODS if registry.method_class(name).grows_in_database)
        able = f"{', '.join(others)} or {last}"
        raise Error(f"{algorithm.name} cannot grow on a lazy frame. Use {able}, or collect the rows first.")
    if grow:
        algorithm.check_for_database(options)
