import pytest

import dtnb


@pytest.fixture(scope="session")
def cable():
    return dtnb.example("cable_tv")


@pytest.fixture(scope="session")
def start(cable):
    """AGE at 40.5; then TVDAY (nodes 3 and 4) and EDUCATE (5 and 6)."""
    return dtnb.cart(cable, "NEWSCHAN")


@pytest.fixture
def builder(start):
    return dtnb.explore(start)
