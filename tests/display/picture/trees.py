"""Simulated trees that are hard to draw, and ways to read a picture back."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd

import dtnb
from tests.surveys import METHODS

SVG = "{http://www.w3.org/2000/svg}"
WORDS = [
    *[
        "how",
        "satisfied were you",
        "with the",
        "WWW",
        "Ministry's",
        "$10-$20",
        "<b> &",
        "Überweisungsträger",
        "Широкий",
    ],
    *["您对目前工作的总体满意程度", "（含奖金、补贴）", "深圳堃", "，", "就業", "x" * 45, "a/b", "line\nbreak"],
]


def wordy(random, most):
    """Up to `most` words of English and Chinese."""
    return " ".join(random.choice(WORDS, random.integers(1, most + 1)))


def wordy_survey(random, classes, rows=400):
    """Long questions and answers. The target `y` has this many classes, or is a scale if that is 0."""
    columns, signal = {}, random.normal(size=rows)
    for i, levels in enumerate([2, 4, 6, 24]):
        codes = random.integers(levels, size=rows)
        answers = [f"{wordy(random, 7)} {level}" for level in range(levels)]
        signal += random.normal(size=levels)[codes]
        columns[f"q{i}"] = pd.Categorical.from_codes(codes, answers, ordered=i == 2)
    columns["q4"] = (signal + random.normal(size=rows) * 3) * 10.0 ** random.integers(-5, 8)
    frame = pd.DataFrame(columns).mask(random.random((rows, 5)) < 0.05)
    names = np.array([f"{wordy(random, 5)} {i}" for i in range(classes)])
    y = names[signal.argsort().argsort() * classes // rows] if classes else signal * 10.0 ** random.integers(-4, 10)
    survey = dtnb.Survey(frame.assign(y=y, w=random.uniform(0.2, 3, rows)), weight="w")
    for name in [*columns, "y"]:
        survey = survey.declare(name, label=wordy(random, 40))
    return survey


def wordy_picture(seed):
    """A random method's tree on a wordy survey, drawn with random options."""
    random = np.random.default_rng(seed)
    classes = [2, 0, 3, 12][seed % 4]
    survey = wordy_survey(random, classes)
    grow = random.choice(METHODS) if classes else dtnb.cart
    tree = grow(survey, "y", [f"q{i}" for i in range(5)], prune=None, max_depth=4, min_child=3)
    node = int(random.choice(tree.model.ids))
    return tree.name(node, wordy(random, 9)).draw(
        survey["y"].answers[0] if classes and random.random() < 0.3 else None,
        layout=["sideways", "down"][seed // 4 % 2],
        lang=["en", "zh"][random.integers(2)],
        max_leaves=[4, 20, None][random.integers(3)],
        data=survey.holdout(0.2)[1] if random.random() < 0.4 else None,
        withhold=5 if random.random() < 0.3 else None,
        node=node if random.random() < 0.2 else None,
    )


def table(**groups):
    """A frame of `group` and `y`, from each group's counts of yes and no."""
    rows = [(name, y) for name, (yes, no) in groups.items() for y in ["yes"] * yes + ["no"] * no]
    return pd.DataFrame(rows, columns=["group", "y"])


def by_group(frame, **options):
    """The tree with one leaf for each group."""
    return dtnb.id3(frame, "y", ["group"], **options)


def nodes(svg):
    """Each node's group, by id."""
    groups = ElementTree.fromstring(svg).iter(f"{SVG}g")
    return {int(group.get("data-node")): group for group in groups if group.get("data-node")}


def texts(svg):
    """The visible text of a picture or of one of its groups."""
    element = ElementTree.fromstring(svg) if isinstance(svg, str) else svg
    return [text.text for text in element.iter(f"{SVG}text")]


def having(svg, state):
    """The ids of the nodes with a class."""
    return {node for node, group in nodes(svg).items() if f"dtnb-{state}" in group.get("class").split()}
