"""Large samples take shortcuts: subtraction, threads, a packed sort and blocks. None may change a result."""

import ctypes
import multiprocessing
import platform
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dtnb
from dtnb import threads
from dtnb.engine.memory import frontier, scanning, subtraction
from dtnb.engine.memory.encoding import _sorted
from dtnb.engine.memory.sample import MemorySample
from dtnb.model import predicting
from dtnb.threads import each
from tests.surveys import METHODS, PREDICTORS, random_frame


@pytest.fixture
def as_if_large(monkeypatch):
    def pretend():
        monkeypatch.setattr(subtraction, "LEAST_CELLS", 0)
        monkeypatch.setattr(subtraction, "CELLS_PER_BIN", 0.1)
        monkeypatch.setattr(threads, "WORTH_THREADS", 100)
        monkeypatch.setattr(threads, "MOST_THREADS", 3)
        monkeypatch.setattr(predicting, "BLOCK_BYTES", 500)
        monkeypatch.setattr(frontier, "SEARCH_BYTES", 1500)
        monkeypatch.setattr(frontier, "SEARCH_BYTES_A_ROW", 0)

    return pretend


@pytest.mark.parametrize("missing", [0, 0.1])
@pytest.mark.parametrize("target", ["binary", "classes"])
@pytest.mark.parametrize("grow", METHODS)
def test_the_shortcuts_give_the_same_tree_and_predictions(grow, target, missing, as_if_large):
    frame = random_frame(4, rows=900, target=target, missing=missing).assign(count=np.arange(900) % 3)

    def results():
        tree = grow(frame, "y", PREDICTORS, frequency="count", **({"min_child": 10} if grow is dtnb.quest else {}))
        edited = tree.split(0, "region").grow()
        return tree, edited, tree.model.arrays.sums.moments.tolist(), tree.predict_proba(frame).to_numpy().tolist()

    plain = results()
    as_if_large()
    assert results() == plain and plain[1].n_leaves > 3


def test_a_large_tree_counts_what_pandas_counts():
    frame = random_frame(0, rows=150_000, target="classes", missing=0.05).drop(columns="spend")
    tree = dtnb.cart(frame, "y", max_depth=5, prune=None)
    assert tree == dtnb.cart(frame.assign(w=1.0), "y", max_depth=5, prune=None, weight="w")  # which never subtracts
    counts = pd.crosstab(tree.apply(frame), frame.y)
    assert all(leaf.sums.counts.tolist() == counts.loc[leaf.id].tolist() for leaf in tree.model.leaves)


@given(st.lists(st.floats(allow_nan=False, min_value=-1e308) | st.integers(0, 9).map(lambda i: 1 + i * 2e-16)))
def test_the_packed_sort_is_exact(numbers):
    order, values = _sorted(np.array(numbers, float))
    assert values.tolist() == [numbers[row] for row in order] == sorted(numbers)
    assert sorted(order) == list(range(len(numbers)))


@pytest.mark.skipif((platform.libc_ver()[0], platform.machine()) != ("glibc", "x86_64"), reason="sets x86 flags")
@pytest.mark.parametrize("rows", [10, 100])
def test_the_packed_sort_keeps_every_row_when_subnormals_are_flushed(rows):
    numbers = np.random.default_rng(0).normal(size=rows) * (np.arange(rows) % 2)
    libm, usual = ctypes.CDLL("libm.so.6"), (ctypes.c_uint32 * 8)()
    libm.fegetenv(usual)
    libm.fesetenv((ctypes.c_uint32 * 8)(*usual[:7], usual[7] | 0x8040))  # as code built with -ffast-math may
    try:
        order, values = _sorted(numbers)
    finally:
        libm.fesetenv(usual)
    assert sorted(order) == list(range(rows)) and values.tolist() == sorted(numbers)


@pytest.mark.parametrize(("rows", "classes"), [(2_000, 100), (20_000, 5)])
def test_no_thread_holds_bins_for_all_of_a_wide_survey(rows, classes, monkeypatch):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(200, size=(rows, 200), dtype=np.uint8)).add_prefix("x")
    root = MemorySample.of(frame.assign(y=pd.Categorical(np.arange(rows) % classes)), "y", list(frame)).root
    root.alone(0).scan(lambda histograms: None)  # compiling is not measured
    monkeypatch.setattr(scanning, "BLOCK_CELLS", 10_000)
    monkeypatch.setattr(threads, "WORTH_THREADS", 100)
    monkeypatch.setattr(threads, "MOST_THREADS", 4)
    tracemalloc.start()
    try:
        root.scan(lambda histograms: None)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 200 * 200 * classes * 16


@pytest.mark.parametrize("grow", [dtnb.c45, dtnb.id3])
def test_memory_keeps_in_step_with_the_rows_however_many_the_answers(grow):
    def peak(answers):
        random, town = np.random.default_rng(0), np.arange(20 * answers) % answers
        x = random.normal(size=len(town)).round(1)
        y = 2 * random.normal(size=answers)[town] + x > random.logistic(size=len(town))
        frame = pd.DataFrame({"town": pd.Categorical(town), "x": x, "y": y})
        tracemalloc.start()
        try:
            assert grow(frame, "y", ["town", "x"]).n_leaves > answers / 3
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(300)  # compiling is not measured
    assert peak(3000) < 500 * 60_000  # bytes a row, where a slot for each answer in each node would take 6,000


def test_threads_keep_the_order_pass_on_errors_and_can_nest(as_if_large):
    as_if_large()
    assert each(lambda i: each(lambda j: i * j, range(5), 999), range(9), 999) == np.outer(range(9), range(5)).tolist()
    with pytest.raises(ZeroDivisionError):
        each(lambda i: 1 / i, range(-50, 50), 999)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system does not fork")
def test_a_forked_process_can_grow(as_if_large):
    as_if_large()
    frame = random_frame(1)
    dtnb.cart(frame, "y")
    child = multiprocessing.get_context("fork").Process(target=dtnb.cart, args=(frame, "y"), daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0
