import numpy as np
import pandas as pd
import pytest

import dtnb

random = np.random.default_rng(0)
N = 300
SENTENCES = [f"I liked the ride on line {i} a good deal" for i in range(60)]

KEPT = {
    "tick": random.choice([1, np.nan], N),
    "rare": np.arange(N) == N - 1,
    "age": np.arange(18, 78),
    "temperature": random.permutation(np.arange(60, 74)),
    "outlook": list("ABCDABCDABCDAB"),
    "height": random.normal(size=N),
    "income": random.permutation(np.arange(N) * 7),
    "x": np.arange(1, N),
    "county": [f"c{i % 92}" for i in range(184)],
    "region_id": random.integers(1, 9, N),
    "paid": random.permutation(np.arange(N) * 3),
    "weight": random.normal(75, 12, N).round(1),
    "weight_kg": random.normal(1, 0.1, N),
    "Weight": random.integers(1600, 5100, N),
    "wt": random.uniform(1.5, 5.4, N),
    "index": random.random(N),
    "location": random.choice(["home", "work"], N),
}
ASIDE = {
    "RespondentID": (random.permutation(N) * 17, "id"),
    "id": (np.arange(14), "id"),
    "序号": (np.arange(1, 9), "id"),
    "V1": (np.arange(1, N), "running number"),
    "day": ([f"D{i}" for i in range(14)], "free text"),
    "comment": (SENTENCES + ["none"] * 240, "free text"),
    "wave": (np.ones(N), "same"),
    "nothing": (np.full(N, np.nan), "empty"),
    "start": (pd.date_range("2024-01-01", periods=N), "date"),
    "interview_date": (random.integers(45000, 45100, N), "date"),
    "IP Address": (["1.2.3.4", "5.6.7.8"] * 10, "platform"),
    "weight": (random.lognormal(0, 0.4, N), "weight"),
    "WEIGHT_W12": (random.lognormal(8, 0.6, N), "weight"),
    "finalwt": (random.integers(20, 90, N), "weight"),
    "权重": (random.random(N) * 9, "weight"),
}


def in_any_order(name, values):
    frame = pd.DataFrame({name: values})
    return [dtnb.Survey(rows) for rows in (frame, frame.sort_values(name), frame.sample(frac=1, random_state=0))]


@pytest.mark.parametrize("name", KEPT)
def test_real_predictors_stay(name):
    for survey in in_any_order(name, KEPT[name]):
        assert survey.predictors("y") == [name] and not survey.unapplied_weights()


@pytest.mark.parametrize("name", ASIDE)
def test_others_are_set_aside_with_a_reason(name):
    values, reason = ASIDE[name]
    for survey in in_any_order(name, values):
        assert reason in survey[name].set_aside and not survey.predictors("y")
        assert survey.unapplied_weights() == [name] * (reason == "weight")


def test_a_row_of_a_table_of_counts_is_no_id():
    frame = pd.DataFrame({"county": [f"c{i}" for i in range(92)], "n": 10})
    assert dtnb.Survey(frame, frequency="n").predictors("y") == ["county"]


def test_stating_a_measure_brings_a_variable_back():
    assert dtnb.Survey(pd.DataFrame({"id": range(20)})).declare("id", measure="scale").predictors("y") == ["id"]
