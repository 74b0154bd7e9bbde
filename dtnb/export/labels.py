"""What segments are called in a data file, whose labels may have a limit in bytes."""

from collections import Counter

from dtnb.display import phrases
from dtnb.model import Model, Node
from dtnb.survey import Code
from dtnb.text.formats import fitting
from dtnb.text.words import Words


def within(text: str, room: float) -> str:
    """Text on one line, cut at the end to so many bytes."""
    line = " ".join(text.split())
    return line if _bytes(line) <= room else fitting(line, room - 3, _bytes) + "..."


def _bytes(text: str) -> int:
    return len(text.encode(errors="replace"))


def leaf_labels(model: Model, say: Words, room: float) -> dict[Code, str]:
    """Each leaf's name, or else its number and its rule. Those of different segments differ within `room` bytes."""
    cut = {name: within(name, room) for name in model.names.values()}
    uses, labels = Counter(cut.values()), dict[Code, str]()
    for leaf in model.leaves:
        number = model.segment_ids[model.segment_of[leaf.position]]
        if leaf.name:
            label = leaf.name if uses[cut[leaf.name]] == 1 else f"{number}. {leaf.name}"
        elif _bytes(label := f"{number}. {phrases.rule(leaf, say)}") > room:
            label = f"{number}. {_answers_first(leaf, say)}"
        labels[leaf.id] = within(label, room)
    return labels


def _answers_first(leaf: Node, say: Words) -> str:
    """A rule that will be cut. A long question would leave no room for the answers, which tell segments apart."""
    conditions, whole = leaf.rule.values(), leaf.model.info.whole
    answers = [phrases.answers(asked, say, 3, asked.variable.name in whole) for asked in conditions]
    return f"{' | '.join(answers)} ({' | '.join(asked.variable.title for asked in conditions)})"
