"""A small simulated poll, and what a tree's heading says of it."""

import numpy as np
import pandas as pd

import dtnb
from dtnb.survey.column import Column
from dtnb.survey.infer.columns import inferred
from dtnb.survey.variable import Variable

SATISFACTION = {1: "Very satisfied", 2: "Fairly satisfied", 3: "Fairly dissatisfied", 4: "Very dissatisfied"}


def poll(n=600, seed=0):
    """Older people own a car more often."""
    random = np.random.default_rng(seed)
    age = random.integers(18, 80, n)
    own = np.where(random.random(n) < np.where(age > 45, 0.75, 0.25), "Yes", "No")
    return pd.DataFrame({"age": age, "region": random.choice(["North", "South", "East"], n), "own": own})


def coded(name, codes, labels, label="", **fields):
    """A column as a file of labelled codes gives it."""
    return inferred(Column(name, np.array(codes, float), Variable(name, "scale", label, labels=labels, **fields)))


def with_columns(frame, *columns):
    return dtnb.Survey(frame).replacing(columns)


def said(tree):
    """The facts of each notice, by its kind."""
    return {note.kind.name: note.facts for note in tree.model.info.notices}


def predictors(tree):
    return [variable.name for variable in tree.model.predictors]
