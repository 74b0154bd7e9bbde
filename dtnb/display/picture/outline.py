"""What a picture says, before any of it has a place: its cards, in reading order, and the words for their figures."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

from dtnb.analysis.rates import SMALL_BASE, focus_of
from dtnb.display import palette, phrases
from dtnb.display.picture import folding
from dtnb.display.picture.options import PictureOptions
from dtnb.display.picture.readings import Fold, Reading, folds, readings
from dtnb.display.picture.scene import Blend, Colour
from dtnb.model import Model, Node
from dtnb.model.disclosure import withheld
from dtnb.text.words import Words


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
        self.model, self.options, self.say = model, options, Words(options.lang)
        self.focus = focus_of(model, options.focus)
        self.classes = [] if model.target.is_scale else list(map(str, model.target.answers))
        self.is_mixed = len(self.classes) > 2 and options.focus is None
        """Whether it is about all the classes, and not about one rate or mean."""
        self.selected = None if options.selected is None else model.node(options.selected)
        self.path = set(self.selected.lineage if self.selected else ())
        self._read(folding.shown(model, options))

    def _read(self, nodes: list[Node]) -> None:
        arrays, test, under = self.model.arrays, self.options.test, self.options.withhold
        positions, parents = [0, *(node.position for node in nodes)], {node.parent for node in nodes}
        sums, test = (test, None) if test and self.options.only_test else (arrays.sums, test)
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
        if self.is_mixed:
            return palette.classes(len(self.classes), self.model.target.measure == "ordinal")
        return ["above" if i == self.focus else "line" for i in range(len(self.classes))]

    def colour(self, card: Card) -> Colour:
        """That of the predicted class; or warm above the overall figure and cool below it."""
        if math.isnan(card.main.value):
            return "neutral"
        if self.is_mixed:
            return self.class_colours[self.predicted(card)]
        lean = 1.8 * (card.main.value - self.overall.value) / (self.spread or 1)
        return Blend("neutral", "above" if lean > 0 else "below", round(min(abs(lean), 1), 2))

    # Words.

    def predicted(self, card: Card) -> int:
        """The position of the class that a card predicts."""
        return int(self.model.predictions[card.node.position])

    def number(self, value: float) -> str:
        """A rate or a mean. A rare class gets a decimal."""
        if self.classes:
            return phrases.percent(value, int(not self.is_mixed and 0 < self.overall.value < 0.05))
        return phrases.mean(value, 2 * self.spread)

    def figure(self, card: Card, reading: Reading) -> str:
        """A card's main figure: its rate or mean, or the share of the class that it predicts."""
        if self.is_mixed and card.main.withheld:
            return phrases.BLANK
        return self.number(reading.classes[self.predicted(card)] if self.is_mixed else reading.value)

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
        title = node.split.variable.title
        return self.say("{question} (by hand)", question=title) if node.split.by_hand else title

    def folded(self, fold: Fold) -> str:
        """What a folded card stands for."""
        leaves = phrases.count(fold.leaves)
        if self.is_mixed or math.isnan(fold.low):
            return self.say("{n} segments", n=leaves)
        low, high = self.number(fold.low), self.number(fold.high)
        span = self.say("{first} to {last}", first=low, last=high) if fold.low < 0 else f"{low.rstrip('%')}–{high}"
        return self.say("{n} segments, {span}", n=leaves, span=span)

    def summary(self, card: Card, reading: Reading) -> str:
        """A card's figure and base in one sample."""
        if reading.withheld:
            return self.base(reading)
        is_named = self.is_mixed and not card.main.withheld
        predicted = f"{self.classes[self.predicted(card)]} " if is_named else ""
        return f"{predicted}{self.figure(card, reading)}, {self.base(reading)}"

    @cached_property
    def title(self) -> str:
        """The user's, or the target with its focus class."""
        if self.options.title is not None:
            return str(self.options.title)
        target = self.model.target
        if self.focus is None or self.is_mixed:
            return target.title
        return phrases.asked(target, self.classes[self.focus], self.say)

    @cached_property
    def facts(self) -> list[str]:
        """What goes under the title."""
        say, overall = self.say, self.number(self.overall.value)
        facts = phrases.facts(self.model, say)
        if self.overall.withheld:
            return facts[:1]
        if self.overall_beside:
            facts.insert(2, say("{n} test cases", n=phrases.count(self.overall_beside.n)))
            overall = say("{figure} ({test} in test)", figure=overall, test=self.number(self.overall_beside.value))
        elif self.options.test:
            facts[1] = say("{n} test cases", n=phrases.count(self.overall.n))
        if self.is_mixed:
            return [*facts, say("each node gives its predicted class")]
        return [*facts, say("{rate} overall", rate=overall) if self.classes else say("mean {x} overall", x=overall)]

    @cached_property
    def notices(self) -> list[str]:
        """Sentences on the tree, and on where in it the picture starts."""
        top, told = self.cards[0].node, [] if self.overall.withheld else phrases.notices(self.model, self.say)
        if top.parent:
            told.insert(0, self.say("From node {id}. {rule}", id=top.id, rule=phrases.rule(top, self.say, most=6)))
        return [*told, *self.options.remarks]

    @cached_property
    def footnotes(self) -> list[str]:
        """What the marks on the cards mean."""
        say, notes = self.say, []
        shown = [reading for card in self.cards for reading in (card.main, card.beside) if reading]
        if any(reading.small for reading in shown):
            notes.append(say("* Small base: fewer than {n} effective cases.", n=SMALL_BASE))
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
