"""Memory while growing, and what comes after it: predicting, pictures and tables."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial

import dtnb
from benchmarks import peers
from benchmarks.cart import unpruned
from benchmarks.harness import Row, race
from benchmarks.simulated import as_numbers, measurements, questions

# Linux's high-water mark of resident memory is reset once the data is made and the code is loaded.
PEAK_MEMORY = """
import pathlib
from benchmarks.cart import *
from benchmarks.harness import megabytes
from benchmarks.using import release
frame = questions(1_000_000)
warm_up, work = ({work} for frame in (frame[:50_000], frame))
warm_up(), release(), pathlib.Path("/proc/self/clear_refs").write_text("5")
before = megabytes("VmRSS")
work()
print(megabytes("VmHWM") - before)
"""


def release() -> None:
    """Give freed memory back to the system, so that using it again counts."""
    import ctypes

    ctypes.CDLL(None).malloc_trim(0)


def python(code: str) -> str:
    return subprocess.check_output([sys.executable, "-c", code], text=True)


def show(tree: dtnb.Tree) -> None:
    fresh = tree.name(0, "")  # a new tree has none of its nodes' views yet
    fresh.to_svg()
    for table in (fresh.gains(), fresh.gains(by="decile"), fresh.confusion(), fresh.rules(), fresh.importance()):
        table.to_html()


def rows() -> Iterator[Row]:
    if sys.platform == "linux":
        works = ("partial(unpruned, frame, 8)", "peers.scikit_learn(frame, 8)")
        ours, theirs = (float(python(PEAK_MEMORY.format(work=work))) for work in works)
        yield Row("extra memory while growing, 1,000,000 x 40", ours, "scikit-learn", theirs, 2, "MB")

    survey = questions(1_000_000)
    for kind, frame in [("40 questions", survey), ("20 continuous", measurements(1_000_000))]:
        tree, model = unpruned(frame[:100_000], 8), peers.scikit_learn(frame[:100_000], 8)()
        theirs = {"scikit-learn": partial(model.predict, as_numbers(frame).drop(columns="y"))}
        yield race(f"`predict`, 1,000,000 x {kind}", partial(tree.predict, frame), theirs, 2)

    tree = unpruned(survey, 9)
    job = f"picture and five tables of a tree of {tree.n_leaves} leaves"
    yield race(job, partial(show, tree), {"growing it on 1,000,000 rows": partial(unpruned, survey, 9)}, 1)
