"""The numbers that an ordinal target's answers stand for."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from dtnb.engine.interface import Sample
from dtnb.errors import Error, check_number


def scores_of(sample: Sample, given: Any) -> np.ndarray:
    """A score for each step that the sample has. By default its place on the whole scale, counted from 1."""
    target = sample.target
    scale = sample.questionnaire[target.name]
    if not {*target.steps} <= {*scale.steps}:  # other data was attached, which spells the answers differently
        scale = target
    if given is None:
        given = range(1, len(scale.steps) + 1)
    if isinstance(given, Mapping):
        by_code = {scale.levels[scale.position(answer)]: score for answer, score in given.items()}
    elif np.ndim(given) == 1 and len(given) in (len(scale.steps), len(target.steps)):
        by_code = dict(zip(scale.steps if len(given) == len(scale.steps) else target.steps, given, strict=True))
    else:
        steps = list(scale.answers[: len(scale.steps)])
        raise Error(f"scores must look like {{answer: score}}, or list a number for each of {steps}, not {given!r}.")
    for code, answer in zip(target.levels, target.answers, strict=True):
        if code in target.off_scale and code in by_code:
            raise Error(f"{answer!r} is off the scale. To score it, give it a place with survey.declare(order=[...]).")
        if code not in target.off_scale:
            check_number(f"The score of {answer!r}", by_code.get(code), -1e15, 1e15)
    scores = np.array([by_code[code] for code in target.steps], float)
    if np.ptp(scores) == 0:
        raise Error(f"The scores of {target.name!r} are all the same, so no group could differ. Spread them out.")
    return scores
