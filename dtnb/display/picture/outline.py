"""What a picture says, before any of it has a place: its cards, in reading order, and the words for their figures."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

import numpy as np

from dtnb.analysis.expected import are_training_sums, could_be_chance, training_sums
from dtnb.analysis.rates import SMALL_BASE, focus_of
from dtnb.analysis.scores import scores_of
from dtnb.display import palette, phrases
from dtnb.display.picture import folding
from dtnb.display.picture.options import PictureOptions
from dtnb.display.picture.readings import Fold, Reading, folds, readings
from dtnb.display.picture.scene import Blend, Colour
from dtnb.model import Model, Node
from dtnb.model.disclosure import withheld
from dtnb.survey import Variable
from dtnb.survey.infer.plain import plain_answer
from dtnb.survey.infer.wording import is_non_answer

NOTICEABLE = 0.04  # standard deviations between an observed and an expected figure: two points, near 50%
DECISIVE = 0.8  # the share of the cases that a tree must put in their own class to be read as a classifier
CHANCE = "†"


@dataclass(eq=False)
class Card:
    """A node that is shown."""

    node: Node
    level: int
    """Its depth below the first card."""
    main: Reading
    """Its figures in training, unless only the test data is shown."""
    beside: Reading | None
    """Its test figures, if both are shown."""
    fold: Fold | None
    children: list["Card"] = field(default_factory=list)


class Outline:
    """A model seen through some options."""

    def __init__(self, model: Model, options: PictureOptions) -> None:
        self.model, self.options, self.say = model, options, model.words(options.lang)
        self.focus = focus_of(model, options.focus)
        self.classes = [] if model.target.is_scale else [plain_answer(str(a)) for a in model.target.answers]
        self.is_mixed = options.focus is None and has_several_answers(model.target)
        """Whether it shows all the classes, and not only one rate or mean."""
        self.classifies = self.is_mixed and _is_classifier(model)
        """Whether each card gives its predicted class, and not the focus."""
        self.scores = scores_of(model) if self.is_mixed else None
        self.selected = None if options.selected is None else model.node(options.selected)
        self.path = set(self.selected.lineage if self.selected else ())
        self._read(folding.shown(model, options))

    def _read(self, nodes: list[Node]) -> None:
        arrays, test, under = self.model.arrays, self.options.test, self.options.withhold
        positions, parents = [0, *(node.position for node in nodes)], {node.parent for node in nodes}
        trained = training_sums(self.model)
        test = trained if test and are_training_sums(self.model, test) else test
        sums, test = (test, None) if test and self.options.only_test else (trained, test)
        hidden = withheld(arrays, arrays.sums, under) | withheld(arrays, sums, under)
        self.overall, *main = readings(sums, hidden, positions, self.focus)
        tested = readings(test, withheld(arrays, test, under), positions, self.focus) if test else []
        self.overall_beside = tested[0] if tested else None
        closed = [node.position for node in nodes if not node.is_leaf and node not in parents]
        folded = folds(arrays, sums, hidden, closed, self.focus)
        cards: dict[Node | None, Card] = {}
        for node, reading, other in zip_longest(nodes, main, tested[1:]):
            cards[node] = Card(node, node.depth - nodes[0].depth, reading, other, folded.get(node.position))
            if node.parent in cards:
                cards[node.parent].children.append(cards[node])
        self.cards = list(cards.values())
        self.rows = [card for card in self.cards if not card.children]
        self.is_folded = bool(closed)

    # Colours.

    @cached_property
    def spread(self) -> float:
        """The standard deviation of the target, or of being in the focus class."""
        if self.classes:
            return math.sqrt(max(self.overall.value * (1 - self.overall.value), 0))
        return math.sqrt(self.model.root.sums.variance)

    @cached_property
    def class_colours(self) -> list[str]:
        """A colour for each class. Where there is a focus, it alone stands out."""
        target = self.model.target
        if not self.is_mixed:
            return ["above" if self.focus and i in self.focus.classes else "line" for i in range(len(self.classes))]
        return palette.classes(len(target.steps), target.measure == "ordinal") + ["line"] * len(target.off_scale)

    def colour(self, card: Card) -> Colour:
        """That of the predicted class; or warm above the overall figure and cool below it."""
        if math.isnan(card.main.value):
            return "neutral"
        if self.classifies:
            return self.class_colours[self.predicted(card)]
        lean = 1.8 * (card.main.expected - self.overall.value) / (self.spread or 1)
        return Blend("neutral", "above" if lean > 0 else "below", round(min(abs(lean), 1), 2))

    # Words.

    def predicted(self, card: Card) -> int:
        """The position of the class that a card predicts."""
        return int(self.model.predictions[card.node.position])

    def number(self, value: float) -> str:
        """A rate or a mean. A rare class gets a decimal."""
        if self.classes:
            return phrases.percent(value, int(not self.classifies and 0 < self.overall.value < 0.05))
        return phrases.mean(value, 2 * self.spread)

    def figure(self, card: Card, reading: Reading) -> str:
        """A card's main figure: its rate or mean, or the share of the class that it predicts."""
        if self.classifies and card.main.withheld:
            return phrases.BLANK
        return self.number(reading.classes[self.predicted(card)] if self.classifies else reading.value)

    def expectation(self, card: Card) -> str:
        """What to expect of a segment in the population, if that differs from what was observed; else ""."""
        observed, expected = card.main.value, card.main.expected
        if self.classifies or card.children or not abs(observed - expected) >= NOTICEABLE * self.spread:
            return ""
        return "" if self.number(observed) == self.number(expected) else self.number(expected)

    def is_doubtful(self, node: Node | None) -> bool:
        """Whether chance could well have made a node's split. That says something of its branches' figures."""
        return node is not None and node.position in self._doubtful

    @cached_property
    def _doubtful(self) -> set[int]:
        by_chance = could_be_chance(self.model)
        opened = (card for card in self.cards if card.children and not any(c.main.withheld for c in card.children))
        return {card.node.position for card in opened if by_chance[card.node.position]}

    def base(self, reading: Reading) -> str:
        """The unweighted number of cases, starred if it is small."""
        return (
            self.say("withheld") if reading.withheld else f"n {phrases.count(reading.n)}{'*' if reading.small else ''}"
        )

    def tag(self, card: Card) -> str:
        """What marks a card: its node's id, unless the page has tags of its own."""
        return str(card.node.id) if self.options.tags is None else self.options.tags.get(card.node.id, "")

    def answers(self, card: Card, most: int | None = None) -> str:
        """The answers that lead to a card."""
        condition = card.node.condition
        if condition is None:
            return self.say("All")
        return phrases.answers(condition, self.say, most, whole=condition.variable.name in self.model.info.whole)

    def question(self, node: Node | None) -> str:
        """What a node's split asks."""
        if node is None or node.split is None:
            return ""
        return self.marked(node.split.variable.title, node)

    def marked(self, words: str, node: Node) -> str:
        """Words for a node's split, with a mark if it was made by hand, or could be chance."""
        if node.split and node.split.by_hand:
            words = self.say("{question} (by hand)", question=words)
        return words + CHANCE if self.is_doubtful(node) else words

    def folded(self, fold: Fold) -> str:
        """What a folded card stands for."""
        leaves = phrases.count(fold.leaves)
        if self.classifies or math.isnan(fold.low):
            return self.say("{n} segments", n=leaves)
        low, high = self.number(fold.low), self.number(fold.high)
        span = self.say("{first} to {last}", first=low, last=high) if fold.low < 0 else f"{low.rstrip('%')}–{high}"
        return self.say("{n} segments, {span}", n=leaves, span=span)

    def summary(self, card: Card, reading: Reading) -> str:
        """A card's figure and base in one sample."""
        if reading.withheld:
            return self.base(reading)
        is_named = self.classifies and not card.main.withheld
        predicted = f"{self.classes[self.predicted(card)]} " if is_named else ""
        figure = self.figure(card, reading)
        if reading is card.main and (expected := self.expectation(card)):
            figure = self.say("{figure} here, expect {expected}", figure=figure, expected=expected)
        return f"{predicted}{figure}, {self.base(reading)}"

    @cached_property
    def title(self) -> str:
        """The user's, or the target with its focus class."""
        if self.options.title is not None:
            return str(self.options.title)
        target = self.model.target
        if self.focus is None or self.classifies:
            return target.title
        return phrases.asked(target, self.focus.label, self.say)

    @cached_property
    def facts(self) -> list[str]:
        """What goes under the title."""
        say, overall = self.say, self.number(self.overall.value)
        facts = phrases.facts(self.model, say)
        if self.overall.withheld:
            return facts[:1]
        if self.overall_beside:
            facts.insert(2, say("{n} test cases", n=phrases.count(self.overall_beside.n)))
        elif self.options.test:
            facts[1] = say("{n} test cases", n=phrases.count(self.overall.n))
        if self.classifies:
            return [*facts, say("each node gives its predicted class")]
        overall = say("{rate} overall", rate=overall) if self.classes else say("mean {x} overall", x=overall)
        if self.overall_beside:
            overall = say("{figure} ({test} in test)", figure=overall, test=self.number(self.overall_beside.value))
        return [*facts, overall]

    @cached_property
    def notices(self) -> list[str]:
        """Sentences on the tree, and on where in it the picture starts."""
        top, told = self.cards[0].node, [] if self.overall.withheld else phrases.notices(self.model, self.say)
        if top.parent:
            told.insert(0, self.say("From node {id}. {rule}", id=top.id, rule=phrases.rule(top, self.say, most=6)))
        return [*told, *(mismatch.note(self.say) for mismatch in self.options.mismatches), *self.options.remarks]

    @cached_property
    def footnotes(self) -> list[str]:
        """What the marks on the cards mean."""
        say, notes = self.say, []
        shown = [reading for card in self.cards for reading in (card.main, card.beside) if reading]
        if any(reading.small for reading in shown):
            notes.append(say("* Small base: fewer than {n} effective cases.", n=SMALL_BASE))
        if any(map(self.expectation, self.rows)):
            notes.append(say("Segments found in a sample look more extreme than they are; “expect” allows for that."))
        splits = (card.node.split for card in self.cards if card.children and card.node.split)
        routed = (split.variable for split in splits if split.met_missing and not split.variable.blank)
        notes += dict.fromkeys(f"{variable.blank_name(say)}." for variable in routed if variable.filter)
        if self._doubtful:
            notes.append(say("{mark} Chance could well have made this split.", mark=CHANCE))
        test = self.options.test and self.options.test[0]
        is_test_weighted = test and not math.isclose(test.n, test.effective_n)
        if self.model.info.weight:
            notes.append(say("Figures are weighted; n is not."))
            if test and not is_test_weighted:
                notes.append(say("The test data is unweighted."))
        elif is_test_weighted:
            notes.append(say("The test figures are weighted; n is not."))
        if any(reading.withheld for reading in shown):
            under = f"{self.options.withhold:g}"
            notes.append(say("Withheld: segments of under {n} respondents, and any that would reveal them.", n=under))
        if self.is_folded:
            leaves = phrases.count(sum(card.fold.leaves if card.fold else 1 for card in self.rows))
            notes.append(say("{n} segments in all, some folded into groups.", n=leaves))
        return notes


def has_several_answers(target: Variable) -> bool:
    """Whether a target has three answers or more, besides such as "Don't know"."""
    return sum(not is_non_answer(str(answer)) for answer in target.answers[: len(target.steps)]) > 2


def _is_classifier(model: Model) -> bool:
    """Whether the leaves' predicted classes tell the story. On a rating scale they seldom do."""
    leaves = model.arrays.is_leaf & (model.arrays.sums.n > 0)
    if model.target.measure != "ordinal":
        return len(model.arrays) == 1 or len(np.unique(model.predictions[leaves])) > 1
    return bool(model.arrays.sums.counts[leaves].max(axis=1).sum() >= DECISIVE * model.root.sums.weight)
