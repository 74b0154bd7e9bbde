"""Opening a PMML file and scoring rows with it, against JPMML, which needs Java."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from jpmml_evaluator import make_evaluator
from jpmml_evaluator.py4j import Py4JBackend

import dtnb
from benchmarks.cart import unpruned
from benchmarks.harness import Row, race
from benchmarks.simulated import questions


def ours(path: str, frame: pd.DataFrame) -> None:
    dtnb.load(path).predict(frame)


def theirs(backend: Py4JBackend, path: str, frame: pd.DataFrame) -> None:
    make_evaluator(path, backend=backend).evaluateAll(frame)


def rows() -> Iterator[Row]:
    frame, backend = questions(50_000), Py4JBackend()
    tree = unpruned(frame, 5)
    frame = frame[[tree.model.predictors[i].name for i in tree.model.arrays.used]]
    with tempfile.TemporaryDirectory() as folder:
        tree.save(path := str(Path(folder, "tree.pmml")))
        theirs(backend, path, frame)  # so that Java has compiled its code
        for part in (frame[:1_000], frame):
            job = f"open PMML of {tree.n_leaves} leaves and score {len(part):,} rows"
            yield race(job, partial(ours, path, part), {"JPMML": partial(theirs, backend, path, part)}, 2)
    backend.destroyGateway()
