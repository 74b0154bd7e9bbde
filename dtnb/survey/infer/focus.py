"""The answer that a tree is about, unless the user names one."""

import numpy as np

from dtnb.survey.variable import Variable

AFFIRMATIVE = ("yes", "y", "true", "1", "1.0", "是", "有", "sí", "si", "oui", "ja")


def default_focus(target: Variable, shares: np.ndarray) -> int:
    """The position of the favourable or affirmative answer. `shares` are those of the target's levels."""
    answers = [str(answer).casefold() for answer in target.answers]
    if yes := [i for i, answer in enumerate(answers) if answer in AFFIRMATIVE[: None if len(answers) <= 2 else 3]]:
        return yes[0]
    if len(answers) == 2:
        return int(shares[1] <= shares[0])
    return len(target.steps) - 1 if target.measure == "ordinal" else int(shares.argmax())
