"""The first use of a kernel, in a process of its own."""

import os
import subprocess
import sys

import pytest

TWO_KERNELS = """
import numpy as np
import dtnb
from dtnb.model.cells import _whole_numbers_to_bytes, by_rows

columns = np.empty((1, 2), np.uint8)
assert _whole_numbers_to_bytes(np.array([4.0, np.nan]), columns[0])
assert by_rows(columns)[:, 0].tolist() == [5, 0]
"""

NOTHING_IS_WRITABLE = """
from numba.core import caching

def refuse(locator):
    raise PermissionError

caching._CacheLocator.ensure_cache_path = refuse
"""


def notices(script, cache, quiet=""):
    settings = os.environ | {"NUMBA_CACHE_DIR": str(cache), "DTNB_QUIET": quiet}
    run = subprocess.run([sys.executable, "-c", script], env=settings, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
    return run.stderr.count("is compiling")


def test_the_notice_is_given_once_and_not_when_the_kernels_are_cached(tmp_path):
    assert [notices(TWO_KERNELS, tmp_path) for _ in range(2)] == [1, 0]


@pytest.mark.parametrize(("quiet", "expected"), [("", 1), ("1", 0)])
def test_kernels_run_where_no_folder_is_writable(quiet, expected, tmp_path):
    assert notices(NOTHING_IS_WRITABLE + TWO_KERNELS, tmp_path, quiet) == expected
    assert not any(tmp_path.iterdir())
