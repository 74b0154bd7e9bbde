"""`dtnb.read` beside the bare readers, on simulated surveys: a large one, and a platform's export of 1 MB."""

import csv
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat

import dtnb
from benchmarks.harness import Row, race

AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree", "Don't know"]
REGIONS = ["North", "South", "East", "West"]


def simulated(n: int) -> tuple[pd.DataFrame, dict[str, dict[float, str]]]:
    """60 rating scales with 3% empty, 30 nominal questions, 5 ages and 5 amounts, and their labels."""
    random = np.random.default_rng(0)
    labels: dict[str, dict[float, str]] = {f"rating{i}": dict(enumerate(AGREEMENT, 1)) for i in range(60)}
    labels |= {f"choice{i}": dict(enumerate(REGIONS, 1)) for i in range(30)}
    frame = pd.DataFrame({name: random.integers(1, len(found) + 1, n) for name, found in labels.items()})
    ratings = frame.filter(like="rating").astype("Int64").mask(random.random((n, 60)) < 0.03)
    ages = {f"age{i}": random.integers(18, 90, n) for i in range(5)}
    amounts = {f"amount{i}": random.lognormal(6, 1, n).round(2) for i in range(5)}
    return pd.concat([ratings, frame.filter(like="choice"), pd.DataFrame(ages | amounts)], axis=1), labels


def export(n: int) -> pd.DataFrame:
    """In LimeSurvey's layout: its records, 90 tick boxes, 55 ratings, and 12 comments with line breaks."""
    random = np.random.default_rng(0)
    times = pd.Timestamp("2024-01-31") + pd.to_timedelta(random.integers(0, 10**6, n), "s")
    columns = {"Response ID": range(n), "Date submitted": times, "Last page": 2, "Start language": "en"}
    columns |= {f"Which of these, {i // 9}? [Option {i}]": random.choice(["Yes", "No", "N/A"], n) for i in range(90)}
    columns |= {f"How far do you agree, {i // 11}? [Item {i}]": random.choice(AGREEMENT, n) for i in range(55)}
    words = np.array(["the", "build", "was", "slow,", "and", "tools", "often", "broke.\n", '"simple"', "library"])
    for i in range(12):
        comments = (" ".join(random.choice(words, random.integers(3, 60))) for _ in range(n))
        columns[f"Why do you say so, {i}?"] = [text if random.random() < 0.15 else "" for text in comments]
    return pd.DataFrame(columns)


def rows(n: int = 30_000) -> Iterator[Row]:
    """Write the surveys, and time the readers on each."""
    frame, labels = simulated(n)
    with tempfile.TemporaryDirectory() as folder:
        sav, text = Path(folder, "survey.sav"), Path(folder, "survey.csv")
        pyreadstat.write_sav(frame.astype(float), sav, variable_value_labels=labels, row_compress=True)
        peer = {"pyreadstat": partial(pyreadstat.read_sav, sav)}
        yield race(f"Read a .sav, {n:,} x 100", partial(dtnb.read, sav), peer, 1 / 1.15)

        ours, peer = partial(dtnb.read, text), {"pandas.read_csv": partial(pd.read_csv, text)}
        frame.assign(**{name: frame[name].map(found) for name, found in labels.items()}).to_csv(text, index=False)
        yield race(f"Read a CSV of labels, {n:,} x 100", ours, peer, 1 / 5)
        export(650).to_csv(text, index=False, quoting=csv.QUOTE_ALL)
        yield race("Read an export with line breaks in its cells, 650 x 161", ours, peer, 1 / 5)
