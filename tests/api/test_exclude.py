"""`exclude=`, which every function that takes predictors has."""

import pytest

import dtnb
from tests.surveys import METHODS, random_frame


@pytest.mark.parametrize("grow", METHODS)
def test_names_and_patterns_leave_the_default_predictors(grow):
    tree = grow(random_frame(0), "y", exclude=["r*", "age"], grow=False)
    assert [variable.name for variable in tree.model.predictors] == ["owner", "spend"]


@pytest.mark.parametrize("table", [dtnb.drivers, dtnb.candidates])
def test_the_tables_take_it_too(table):
    assert set(table(random_frame(0), "y", exclude="r*").frame.variable) == {"owner", "age", "spend"}
