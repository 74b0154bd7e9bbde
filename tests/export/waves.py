"""Simulated waves with every awkwardness that a file can have, and trees of every method on them."""

import numpy as np
import pandas as pd

import dtnb
from tests.surveys import METHODS

TEXTS = ["a,b", "Don't know", '<5 & "x"', "$10-$20", "=1+1", "是：否", "'); --", "<b>", "two\nlines.", "back\\slash"]
TEXTS += ["ÉCOLE", "{braces} %s", "long " * 60 + "end"]
NAME = 'Q1. "how" `much`?\n是'
SHARING = ("id3", "c45", "rc45", "c50")
GROWERS = [(method, {"missing": "largest"} if method.__name__ in SHARING else {}) for method in METHODS]
GROWERS += [(dtnb.cart, {"missing": "surrogate"})]
IDS = ["-".join([method.__name__, *options.values()]) for method, options in GROWERS]


def wave(seed, rows=400, target="classes", later=False):
    """A `later` wave also has unseen codes, other spellings and numbers that are not finite."""
    random = np.random.default_rng(seed)
    text, coded = random.integers(len(TEXTS), size=rows), random.choice([1, 2, 3, 4, 8, 9], rows)
    rating, ticked = random.integers(-2, 3, rows), random.random(rows) < 0.5
    income = np.where(random.random(rows) < 0.2, random.choice([-1, 997, 999], rows), random.lognormal(6, 1, rows))
    tiny = random.integers(1, 9, rows) / 1000 + np.log1p(np.abs(income)) / 1e4
    signal = np.sin(text * 2.0) + np.cos(coded * 2.0) + rating / 2 + ticked + (income > 500) + 200 * tiny
    signal += random.normal(size=rows) / 3
    frame = pd.DataFrame(
        {
            NAME: pd.Series(np.array(TEXTS, object)[text]),
            "by": coded.astype(float),
            "select": rating / 2,
            "2 cars": pd.Series(ticked, dtype=object),
            "income": income,
            "tiny": tiny.astype(np.float32),
        }
    )
    if later:
        odd = {
            NAME: ["new", "", "  A,B ", "DON'T KNOW"],
            "by": [5.0, 0.0],
            "select": [7.0],
            "income": [np.inf, -np.inf],
        }
        for name, cells in odd.items():
            chosen = random.random(rows) < 0.06
            frame.loc[chosen, name] = random.choice(cells, chosen.sum())
    frame = frame.mask(random.random(frame.shape) < 0.15)
    classes = np.searchsorted(np.quantile(signal, [0.3, 0.7]), signal)
    outcomes = {"classes": classes + 1, "text": np.array(TEXTS[6:9])[classes], "bool": classes > 0, "scale": signal}
    survey = dtnb.Survey(frame.assign(y=outcomes[target]))
    if target == "classes":
        survey = survey.declare("y", measure="nominal", labels={1: "it's low", 2: "<b>\n=1+1", 3: "高"})
    return (
        survey.declare("by", measure="nominal", labels={1: "其他", 2: "其他", 3: "O'Neil", 6: "unused"}, missing=[8, 9])
        .declare("select", measure="ordinal", label="*/ rating.\nERASE FILE='x'.")
        .declare("income", missing=[-1, (997, 999)])
    )


def grown(method, options, survey):
    """A bushy tree, so that every kind of split occurs."""
    return method(survey, "y", [name for name in survey if name != "y"], min_child=4, prune=None, **options)
