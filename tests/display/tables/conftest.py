import pandas as pd
import pytest

import dtnb


def segments(**counts):
    """Rows of x and y, from each answer's (yes, no) counts."""
    rows = [(x, y) for x, (yes, no) in counts.items() for y in ["yes"] * yes + ["no"] * no]
    return pd.DataFrame(rows, columns=["x", "y"])


@pytest.fixture
def rows():
    return segments


@pytest.fixture
def by_hand():
    """Grows a tree with a leaf for each of A (node 1), B (node 2) and C (node 3); 40 of its 100 cases say yes."""

    def grow(frame=None, **options):
        frame = segments(A=(5, 45), B=(15, 5), C=(20, 10)) if frame is None else frame
        return dtnb.cart(frame, "y", "x", grow=False, **options).split(0, "x", groups=[["A"], ["B"], ["C"]])

    return grow
