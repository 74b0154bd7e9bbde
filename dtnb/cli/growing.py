"""From the arguments that `new` and `report` share to a tree."""

from argparse import Namespace
from dataclasses import fields
from typing import Any

import dtnb
from dtnb.errors import Error
from dtnb.methods import registry

DESIGN = ("strata", "cluster", "fpc", "replicates", "replication", "scale")
LAYOUT = ("sheet", "header", "separator", "decimal")
LIMITS = ("leaves", "max_depth", "min_child")


def reading_options(given: Namespace) -> dict[str, Any]:
    """The options of `dtnb.read` that a notebook has a setting for."""
    if given.unweighted and (given.weight or given.frequency):
        raise Error("--unweighted cannot go with --weight or --frequency. Leave one out.")
    weight = False if given.unweighted else given.weight
    return {"weight": weight, "frequency": given.frequency, "encoding": given.encoding}


def other_reading_options(given: Namespace) -> dict[str, Any]:
    """The options of `dtnb.read` that give the file's layout and the sample's design."""
    options = _typed(given, LAYOUT + DESIGN)
    if len(options.get("replicates", ())) == 1:
        options["replicates"] = given.replicates[0]
    return options


def limits(given: Namespace) -> dict[str, Any]:
    """The size limits, which the method must take."""
    options, known = _typed(given, LIMITS), {option.name for option in fields(registry.method_class(given.method))}
    if strange := [name for name in options if name not in known]:
        raise Error(f"{given.method} takes no --{strange[0].replace('_', '-')}. Leave that or --method out.")
    return options


def _typed(given: Namespace, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(given, name)) is not None}


def read(given: Namespace) -> dtnb.Survey:
    """The survey, under the weights and the design that were asked for."""
    survey = dtnb.read(given.file, **reading_options(given), **other_reading_options(given))
    if not survey.is_weight_settled:
        name = survey.weight
        raise Error(
            f"The file is weighted by {name!r}, which holds whole numbers. If each row stands for that many "
            f"respondents, add --frequency {name}. If it is a survey weight, add --weight {name}."
        )
    return survey


def read_test(given: Namespace) -> dtnb.Survey:
    """The test file, which is laid out as the survey is. It takes its weights and design from the tree."""
    options = _typed(given, ("encoding", *LAYOUT))
    return dtnb.read(given.test, weight=False if given.unweighted else None, **options)


def grow(survey: dtnb.Survey, given: Namespace, **options: Any) -> dtnb.Tree:
    """The tree of the method that was asked for."""
    options |= limits(given) | _typed(given, ("exclude",))
    return getattr(dtnb, given.method)(survey, given.target, given.predictors, **options)


def focus(tree: dtnb.Tree, given: Namespace) -> object:
    """The answer, or the answers, that --focus names. All that is typed is text, though a code may be a number."""
    if given.focus is None:
        return None
    target = tree.model.target
    names = {
        str(name): answer
        for pair in (target.levels, target.answers)
        for name, answer in zip(pair, target.answers, strict=True)
    }
    answers = [names.get(typed, typed) for typed in given.focus]
    return answers if len(answers) > 1 else answers[0]
