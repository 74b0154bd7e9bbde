"""What the tests and the docstring examples share."""

import functools
import os
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

import dtnb

os.environ["DTNB_QUIET"] = "1"
os.environ.setdefault("DTNB_COMPILE_FIRST", "1")  # test the machine code, not the interpreted kernels
matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's files that DTNB_REFERENCE names."""
    if not (folder := os.environ.get("DTNB_REFERENCE")):
        pytest.skip("DTNB_REFERENCE is unset, so the reference files are out of reach")
    assert Path(folder).is_dir(), f"DTNB_REFERENCE names {folder}, which is not a folder"
    return Path(folder).resolve()


@functools.cache
def _examples():
    survey = dtnb.example("cable_tv")
    return {"dtnb": dtnb, "np": np, "pd": pd, "survey": survey, "tree": dtnb.cart(survey, "NEWSCHAN")}


@pytest.fixture(autouse=True)
def _docstring_examples(request, doctest_namespace):
    """Examples may use the cable TV `survey` and its `tree`, and write their files in a scratch folder."""
    if isinstance(request.node, pytest.DoctestItem):
        doctest_namespace.update(_examples())
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
