"""No text overlaps or is clipped: by the layout's own measure, and as real renderers set it."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest

import dtnb
from dtnb.display.picture.measure import width, wrap
from dtnb.display.picture.panel import Axis
from dtnb.display.picture.scene import Box, Group, Line, Text, flattened
from tests.display.picture.trees import wordy, wordy_picture


def extent(mark):
    if isinstance(mark, Box):
        return mark.x, mark.y, mark.x + mark.width, mark.y + mark.height
    left = mark.x - mark.width * {"start": 0, "middle": 0.5, "end": 1}[mark.anchor]
    return left, mark.y - 0.88 * mark.size, left + mark.width, mark.y + 0.22 * mark.size


def meeting(boxes, others):
    """For each pair, whether they overlap."""
    a, b = np.reshape(boxes, (-1, 1, 4)), np.reshape(others, (1, -1, 4))
    return (np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2]) > 0.01).all(axis=-1)


def inside(boxes, others):
    """For each pair, whether the first lies within the second."""
    a, b = np.reshape(boxes, (-1, 1, 4)), np.reshape(others, (1, -1, 4))
    return ((a[..., :2] >= b[..., :2]) & (a[..., 2:] <= b[..., 2:])).all(axis=-1)


def sheets(marks, x=0, y=0):
    """The extent of each card."""
    for mark in marks:
        if isinstance(mark, Group) and mark.node is None:
            yield from sheets(mark.marks, x + mark.x, y + mark.y)
        elif isinstance(mark, Group):
            yield extent(next(box for box in mark.marks if box.x == 0)._replace(x=x + mark.x, y=y + mark.y))


def assert_legible(scene, words):
    cards = list(sheets(scene.marks))
    assert meeting(words, words).sum() == len(words), "text overlaps text"
    assert meeting(cards, cards).sum() == len(cards), "cards overlap"
    assert (meeting(words, cards) == inside(words, cards)).all(), "text crosses the edge of a card"
    assert inside([*words, *cards], [0, 0, scene.width, scene.height]).all(), "something is clipped"


@pytest.mark.parametrize("seed", range(48))
def test_nothing_overlaps_in_random_trees_with_long_labels(seed):
    picture = wordy_picture(seed)
    marks = list(flattened(picture.scene.marks))
    words = [mark for mark in marks if isinstance(mark, Text)]
    assert min(text.size for text in words) >= 12
    assert_legible(picture.scene, [extent(text) for text in words])
    straight = [np.array(m.points) for m in marks if isinstance(m, Line) and len(m.points) == 2]
    rules = [(*(ends.min(axis=0) - 0.1), *(ends.max(axis=0) + 0.1)) for ends in straight]
    inner = np.array(list(sheets(picture.scene.marks))) + np.array([1, 1, -1, -1])
    assert not meeting(rules, inner).any(), "a row's line runs through a card"


@pytest.mark.parametrize("seed", [0, 6])
def test_matplotlib_sets_text_within_its_measure(seed):
    picture = wordy_picture(seed)
    figure = picture.plot()
    figure.set_dpi(192)
    measured = [mark for mark in flattened(picture.scene.marks) if isinstance(mark, Text)]
    for text, mark in zip(figure.axes[0].texts, measured, strict=True):
        assert text.get_text() == mark.text
        assert text.get_window_extent().width / 2 <= mark.width * 1.01 + 1


def test_chromium_sets_text_without_overlap():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    playwright = pytest.importorskip("playwright.sync_api")
    read = """texts => texts.map(text => {
        const box = text.getBoundingClientRect(), middle = (box.top + box.bottom) / 2;
        return [box.left, middle - 6, box.right, middle + 6];
    })"""
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        for picture in map(wordy_picture, range(8)):
            page.set_content('<body style="margin:0">' + picture._repr_mimebundle_()["image/svg+xml"])
            assert_legible(picture.scene, page.locator("text").evaluate_all(read))


@pytest.mark.parametrize("seed", range(20))
def test_wrapping_fits_and_loses_nothing(seed):
    random = np.random.default_rng(seed)
    text, room = wordy(random, 30), random.uniform(60, 300)
    whole, short = wrap(text, room, 13, True), wrap(text, room, 13, True, most=3)
    assert "".join("".join(whole).split()) == "".join(text.split())
    assert all(width(line, 13, True) <= room + 1e-9 for line in whole + short)
    assert len(short) <= 3
    assert short[-1][-1] == text[-1]


def test_chinese_lines_do_not_start_with_closing_punctuation():
    assert wrap("一二三，四五（六）", 36, 12) == ["一二", "三，四", "五", "（六）"]


@pytest.mark.parametrize(("low", "high"), [(0, 0), (5, 5), (-7, -2), (1e-6, 3e-6), (41_000, 1e9), (1985, 1986.5)])
def test_an_axis_spans_its_values_with_distinct_labels(low, high):
    axis = Axis.over(low, high, False)
    assert axis.ticks[0] <= low <= high <= axis.ticks[-1]
    assert len(set(axis.labels)) == len(axis.ticks) >= 2


@pytest.mark.parametrize("layout", ["sideways", "down"])
def test_fifteen_long_answers_under_a_question_of_300_characters(layout):
    answers = [f"A rather long answer, number {i} of the many that were offered" for i in range(30)]
    survey = dtnb.Survey(pd.DataFrame({"x": pd.Categorical(answers * 10, answers), "y": ["no", "yes"] * 150}))
    scene = dtnb.cart(survey.declare("x", label="How is it? " * 27 + "End"), "y", "x").draw(layout=layout).scene
    texts = [mark for mark in flattened(scene.marks) if isinstance(mark, Text)]
    assert_legible(scene, list(map(extent, texts)))
    words = " ".join(mark.text for mark in texts)
    assert len(re.findall("and 1[34] more", words)) == 2 and "End" in words and scene.width < 800
