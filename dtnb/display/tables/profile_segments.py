"""A tree's segments as a client meets them: lettered from the best down, each with who is in it."""

import functools
import itertools
import math
import string
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtnb.display import phrases
from dtnb.display.tables import parts
from dtnb.model import Condition, Model
from dtnb.text.formats import ELLIPSIS, shortened, text_width
from dtnb.text.words import Words

MOST_CLAUSES = 8  # of a rule that has to be shortened
BRIEF_QUESTION, BRIEF_ANSWERS = 44, 56  # characters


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
    brief_rules: Sequence[Sequence[str]]
    """The same, with long questions and lists of answers shortened."""

    def who(self, say: Words, room: float = math.inf) -> str:
        """Its conditions on one line. To fit `room` they are shortened, and then those in the middle give way."""
        for rules in self._shorter_and_shorter():
            texts = [say("; ").join(rule) or say("Everyone") for rule in rules]
            text = texts[0] if len(texts) == 1 else say(" or ").join(say("({text})", text=one) for one in texts)
            if text_width(text) <= room:
                break
        return shortened(text, room)

    def _shorter_and_shorter(self) -> Iterator[Sequence[Sequence[str]]]:
        yield self.rules
        for kept in range(MOST_CLAUSES, 1, -1):
            yield [rule if len(rule) <= kept else [rule[0], ELLIPSIS, *rule[1 - kept :]] for rule in self.brief_rules]


def lettered(model: Model, gains: pd.DataFrame, say: Words) -> list[Segment]:
    """The segments of a gains table, in its order. Those that it withholds are not among them."""

    def in_brief(condition: Condition) -> str:
        title = phrases.in_short(condition.variable).title
        variable = replace(condition.variable, short_label=shortened(title, BRIEF_QUESTION))
        given = phrases.answers(condition, say, 3, whole=variable.name in model.info.whole)
        return phrases.asked(variable, shortened(given, BRIEF_ANSWERS), say)

    leaves_of = dict(zip(model.segment_ids.tolist(), model.segments, strict=True))
    ids = [int(node) for node in gains.node if node in leaves_of]
    nodes = [model.nodes[leaf] for id in ids for leaf in leaves_of[id]]
    in_full = functools.partial(phrases.clause, say=say, most=parts.MOST_ANSWERS, whole=model.info.whole)
    wordings = [iter(parts.worded_rules(nodes, word)) for word in (in_full, in_brief)]
    segments = []
    for id, tag in zip(ids, _letters(), strict=False):
        rules, brief_rules = (list(itertools.islice(wording, len(leaves_of[id]))) for wording in wordings)
        segments.append(Segment(id, tag, model.names.get(id, ""), leaves_of[id], rules, brief_rules))
    return segments


def _letters() -> Iterator[str]:
    """A to Z, and then AA and so on, as a spreadsheet's columns go."""
    for length in itertools.count(1):
        yield from map("".join, itertools.product(string.ascii_uppercase, repeat=length))
