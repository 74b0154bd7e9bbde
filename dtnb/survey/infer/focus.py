"""The answer that a tree is about, unless the user names one."""

import numpy as np

from dtnb.survey.infer.ordering import steps_among
from dtnb.survey.infer.wording import is_non_answer, says
from dtnb.survey.variable import Variable

RARE = 0.1  # a share at the top of a scale below which segments would show little but zeros


def default_box(target: Variable, shares: np.ndarray) -> list[int]:
    """The positions of the default focus: the favourable answer, or the top two of a scale if few gave that.

    >>> default_box(Variable("q", "ordinal", levels=(1, 2, 3, 4, 5)), np.array([0.2, 0.2, 0.3, 0.25, 0.05]))
    [4, 3]
    """
    best, last = default_focus(target, shares), len(target.steps) - 1
    is_end = target.measure == "ordinal" and last >= 3 and best in (0, last) and target.focus is None
    return [best, 1 if best == 0 else last - 1] if is_end and shares[best] < RARE else [best]


def default_focus(target: Variable, shares: np.ndarray) -> int:
    """The position of the favourable or affirmative answer. `shares` are those of the target's levels.

    That is what a recode singled out; or "yes"; or the top of a scale, by its words if they tell; or, of two, the one
    that is no "no", or else the rarer; or the most common. It is never "don't know".

    >>> default_focus(Variable("q", "ordinal", levels=("Very satisfied", "Satisfied", "Dissatisfied")), np.ones(3))
    0
    """
    if target.focus in target.levels:
        return target.levels.index(target.focus)
    answers = list(map(str, target.answers))
    real = [at for at in range(len(target.steps)) if not is_non_answer(answers[at])] or list(range(len(answers)))
    worded = [at for at in real if any(map(str.isalpha, answers[at]))]
    if yes := [at for at in (real if len(real) <= 2 else worded) if says(answers[at], "yes")]:
        return max(yes, key=shares.__getitem__)
    order = steps_among(tuple(answers[at] for at in worded))
    if len(order) >= max(2, 0.6 * len(worded)):
        low, high = worded[order[0]], worded[order[-1]]
        is_as_coded = target.measure == "ordinal" and len(order) < len(real)
        return (real[-1] if high > low else real[0]) if is_as_coded else high
    if len(real) == 2:
        not_no = [at for at in real if not says(answers[at], "no")]
        return not_no[0] if len(not_no) == 1 else real[int(shares[real[1]] <= shares[real[0]])]
    if target.measure == "ordinal":
        return real[0] if says(answers[real[-1]], "no") else real[-1]
    return max(real, key=shares.__getitem__)
