"""Kernels give the same results as Python as they do compiled."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

import dtnb
from dtnb.methods.registry import METHODS, method_class
from tests.engine.lazy.engines import plain_frame
from tests.surveys import PREDICTORS

CASES = [
    *((name, "binary", {}) for name in METHODS),
    *((name, "classes", {"weight": "w", "frequency": "times"}) for name in METHODS),
    *((name, "scale", {"weight": "w"}) for name in METHODS if method_class(name).takes_scale_target),
    ("cart", "classes", {"missing": "surrogate", "criterion": "entropy", "prune": None}),
    ("cart", "classes", {"criterion": "twoing", "prune": None}),
    ("chaid", "classes", {"resplit": True, "statistic": "likelihood", "alpha_merge": 0.001}),
    ("chaid", "binary", {"exhaustive": True}),
    ("sliq", "binary", {"ranges": 4}),
]


def results(case):
    name, target, options = CASES[case]
    frame = plain_frame(case, 120, target)
    tree = getattr(dtnb, name)(frame, "y", PREDICTORS, max_depth=3, min_child=5, **options)
    arrays = tree.model.arrays
    exact = [[node.path for node in tree.model.nodes], arrays.stop.tolist(), tree.apply(frame).tolist()]
    if name == "c45":
        exact.append(tree.rules(simplify=True).frame.to_csv())
    return exact, arrays.sums.moments, arrays.splits.statistics[~arrays.is_leaf, 0]


SCRIPT = """
import gc, pickle, sys
from dtnb.compiled.kernels import CPUDispatcher
from tests.compiled.test_interpreting import CASES, results

found = [results(case) for case in range(len(CASES))]
assert not any(item.overloads for item in gc.get_objects() if type(item).__mro__.count(CPUDispatcher))
pickle.dump(found, sys.stdout.buffer)
"""


@pytest.fixture(scope="module")
def without_jit(request):
    settings = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", SCRIPT]
    done = subprocess.run(command, env=settings, cwd=request.config.rootpath, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()
    return pickle.loads(done.stdout)


@pytest.mark.parametrize("case", range(len(CASES)), ids=[f"{name}-{target}" for name, target, _ in CASES])
def test_a_tree_is_the_same_without_the_compiler(case, without_jit):
    (exact, moments, statistics), expected = without_jit[case], results(case)
    assert exact == expected[0]
    np.testing.assert_array_equal(moments, expected[1])
    np.testing.assert_allclose(statistics, expected[2], rtol=1e-11, atol=1e-12)


def test_the_tests_run_machine_code():
    results(0)
    assert dtnb.engine.memory.node_rows.direct.overloads or os.environ.get("NUMBA_DISABLE_JIT")
