"""What finding follow-ups, filters and restatements adds to a default tree, on a simulated questionnaire with skips."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import dtnb
from benchmarks.harness import Row, race
from dtnb.survey.infer.restating import restatements
from dtnb.survey.infer.routing import Routing

ANSWERS = ["Never", "Rarely", "Sometimes", "Often", "Always"]


def questionnaire(size: int, width: int) -> dtnb.Survey:
    """Every question has blanks, and every fourth is asked only after some answers to the one before."""
    random = np.random.default_rng(0)
    codes = random.integers(0, len(ANSWERS), (width, size))
    y = codes[0] + codes[1] + random.normal(0, 2, size) > 4
    codes[random.random(codes.shape) < 0.03] = -1
    for later in range(3, width, 4):
        codes[later, codes[later - 1] < 2] = -1
    columns = {f"q{n}": pd.Categorical.from_codes(row, ANSWERS, ordered=True) for n, row in enumerate(codes)}
    return dtnb.Survey(pd.DataFrame(columns | {"y": y}))


def checks(survey: dtnb.Survey) -> None:
    """All that compares the rows of one column with another's before a tree is grown."""
    target, columns = survey.column("y"), list(map(survey.column, survey.predictors("y")))
    routing = Routing(columns, cases := np.ones(len(survey), bool))
    restatements(target, columns, cases)
    routing.follow_ups(target)
    routing.filters(columns)


def rows() -> Iterator[Row]:
    survey = questionnaire(5_000, 160)
    for grow in (dtnb.segment, dtnb.cart):
        tree = {f"a whole {grow.__name__} tree": partial(grow, survey, "y")}
        yield race("Routing checks, 5,000 x 160", partial(checks, survey), tree, target=6)  # a fifth of the rest
