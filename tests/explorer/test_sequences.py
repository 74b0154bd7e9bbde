"""Random sequences of edits, undos and replays, against the tree's own methods and a plain list of past trees."""

import random
import re

import numpy as np
import pytest

import dtnb
from tests.explorer.clicking import Page, replayed, segments, send
from tests.surveys import METHODS, PREDICTORS, random_frame

CASES = [(grow, "binary", {}) for grow in METHODS] + [
    (dtnb.cart, "scale", {"weight": "w"}),
    (dtnb.cart, "classes", {"missing": "surrogate"}),
    (dtnb.chaid, "scale", {}),
    (dtnb.c50, "classes", {"weight": "w"}),
]
every_kind_of_tree = pytest.mark.parametrize(
    ("grow", "target", "options"), CASES, ids=[f"{grow.__name__}-{target}" for grow, target, _ in CASES]
)


def grown(grow, target, options, seed):
    frame = random_frame(seed, target=target).assign(w=np.random.default_rng(seed).uniform(0.2, 3, 300))
    return grow(frame, "y", PREDICTORS, max_depth=3, **options)


def random_edit(dice, tree):
    path = list(dice.choice(tree.model.nodes).path)
    regions = dice.sample(["North", "South", "East", "West", None], 3)
    cuts = dice.sample(range(25, 70), 2)
    return dice.choice(
        [
            ("split", [path], {}),
            ("split", [path, dice.choice(PREDICTORS)], {}),
            ("split", [path, "age"], {"at": cuts, "missing": dice.choice([None, 0, 3]), "keep": dice.random() < 0.5}),
            ("split", [path[:1], "age"], {"at": cuts[:1], "keep": True}),
            ("split", [path, "region"], {"groups": [regions[:2], regions[2:]], "keep": dice.random() < 0.5}),
            ("grow", [path], {"levels": dice.choice([1, 1, None])}),
            ("grow", [[]], {"levels": 1}),
            ("collapse", [path], {}),
            ("subtree", [], {"leaves": dice.randint(2, 9)}),
            ("name", [path, dice.choice(["Fans", 'The "rest"', ""])], {}),
        ]
    )


@every_kind_of_tree
@pytest.mark.parametrize("seed", range(2))
def test_each_edit_does_what_the_trees_own_method_does_and_the_code_repeats_it(grow, target, options, seed):
    dice, start = random.Random(seed), grown(grow, target, options, seed)
    builder, history, edits = dtnb.explore(start), [start], 0
    for _ in range(25):
        before = builder.tree
        verb, arguments, settings = random_edit(dice, before)
        try:
            getattr(builder, verb)(*arguments, **settings)
        except dtnb.Error:
            assert builder.tree is before
            continue
        assert segments(builder.tree) == segments(getattr(before, verb)(*arguments, **settings))
        assert replayed(builder, tree=start) == builder.tree
        history, edits = [*history[: len(builder.session.bench.past)], builder.tree], edits + 1
        if len(history) > 2 and dice.random() < 0.3:
            for move, expected in [(builder.undo, -2), (builder.undo, -3), (builder.redo, -2)]:
                move()
                assert builder.tree == history[expected] == replayed(builder, tree=start)
            history.pop()
    assert edits > 8
    for earlier in reversed(history[:-1]):
        builder.undo()
        assert builder.tree == earlier
    assert (builder.tree, builder.code) == (start, "")


@every_kind_of_tree
def test_any_run_of_clicks_gives_a_sound_page_and_exact_code(grow, target, options, seed=5):
    dice, start = random.Random(f"{grow.__name__}{target}{seed}"), grown(grow, target, options, seed)
    test = random_frame(seed + 1, rows=40, target=target).assign(w=1.5)
    builder, codes = dtnb.explore(start, test=test, lang=dice.choice(["en", "zh"])), set()
    for _ in range(50):
        page = Page(builder)
        assert not re.search(r"\b(nan|inf)\b", page.html)
        actions = [*page.messages, *(["select", "consider", "send"] * 2), *["apply", "grow"] * 3]
        action = dice.choice([action for action in actions if action in page.messages])
        message, before = dice.choice(page.messages[action]), builder.tree
        if builder.session.bench.tab != "node" and dice.random() < 0.6:
            message = {"do": "tab", "value": "node"}
        previewed = message["do"] == "apply" and builder.session.bench.inspection.trying.outcome
        if send(builder, message):
            assert builder.tree is before
        elif previewed:
            assert builder.session.bench.node.split == previewed.split
        if builder.code not in codes:
            codes.add(builder.code)
            assert replayed(builder, tree=start) == builder.tree
    assert len(codes) > 2
