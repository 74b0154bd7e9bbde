"""A tree's segments as a client meets them: lettered from the best down, each with who is in it."""

import functools
import itertools
import string
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtnb.display import phrases
from dtnb.display.tables import parts
from dtnb.model import Model
from dtnb.text.words import Words


class Segment(NamedTuple):
    """A leaf, or all the leaves of one name."""

    id: int
    tag: str
    """Its letter."""
    name: str
    leaves: np.ndarray
    """Their positions."""
    rules: Sequence[Sequence[str]]
    """For each leaf, the conditions that lead to it."""

    def who(self, say: Words) -> str:
        """Its conditions on one line."""
        rules = [say("; ").join(rule) or say("Everyone") for rule in self.rules]
        return rules[0] if len(rules) == 1 else say(" or ").join(say("({text})", text=rule) for rule in rules)


def lettered(model: Model, gains: pd.DataFrame, say: Words) -> list[Segment]:
    """The segments of a gains table, in its order. Those that it withholds are not among them."""
    leaves_of = dict(zip(model.segment_ids.tolist(), model.segments, strict=True))
    ids = [int(node) for node in gains.node if node in leaves_of]
    word = functools.partial(phrases.clause, say=say, most=parts.MOST_ANSWERS, whole=model.info.whole)
    rules = iter(parts.worded_rules((model.nodes[leaf] for id in ids for leaf in leaves_of[id]), word))
    return [
        Segment(id, tag, model.names.get(id, ""), leaves_of[id], [next(rules) for _ in leaves_of[id]])
        for id, tag in zip(ids, _letters(), strict=False)
    ]


def _letters() -> Iterator[str]:
    """A to Z, and then AA and so on, as a spreadsheet's columns go."""
    for length in itertools.count(1):
        yield from map("".join, itertools.product(string.ascii_uppercase, repeat=length))
