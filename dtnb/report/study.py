"""What a report is about, and the figures that all its parts share. Each passes through a withholding `Evaluation`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from dtnb.analysis.evaluation import Evaluation, Source
from dtnb.analysis.gains import Aim
from dtnb.analysis.rates import Focus, focus_of
from dtnb.display import phrases
from dtnb.display.picture.outline import NOTICEABLE, has_several_answers
from dtnb.display.tables.columns import Format, fitted
from dtnb.display.tables.gains import gains_table
from dtnb.display.tables.profile import Profile, average
from dtnb.display.tables.profile_segments import Segment, lettered
from dtnb.errors import Error
from dtnb.model import Model, Moments
from dtnb.survey.infer.plain import plain_answer
from dtnb.text import formats
from dtnb.text.words import Words

LONGEST_ASIDE = 125  # characters, of a rule within a sentence
LONGEST_RULE = 400  # after a sentence
LONGEST_QUOTE = 110
LONGEST_TOPIC = 70
AMOUNT = 0.6  # the least coefficient of variation of an amount, such as spending


@dataclass(frozen=True, eq=False)
class Study:
    """A tree on its training data or on other data, seen from one focus, in one language."""

    evaluation: Evaluation
    asked_focus: object
    say: Words
    profiled: str | Iterable[str] | Literal[False] | None = None
    """The questions to describe the segments by."""
    _gains: dict[tuple[int, ...], pd.DataFrame] = field(default_factory=dict, init=False)

    @property
    def model(self) -> Model:
        """The tree."""
        return self.evaluation.fit.model

    @property
    def source(self) -> Source:
        """The data that the figures are on."""
        return self.evaluation.by_node.source

    @property
    def trained(self) -> Source:
        """The data that the tree was grown on."""
        return Source.training(self.model)

    @property
    def sources(self) -> list[Path]:
        """The files that the data came from."""
        other = () if self.evaluation.data is None else self.evaluation.sample.questionnaire.sources
        return [*self.model.info.sources, *other]

    @cached_property
    def focus(self) -> Focus | None:
        """The answers that the segments are ranked by; None for a mean."""
        return focus_of(self.model, self.asked_focus)

    @property
    def shows_all_answers(self) -> bool:
        """Whether the question has three answers or more, and none was singled out."""
        return self.asked_focus is None and has_several_answers(self.model.target)

    @property
    def is_mixed(self) -> bool:
        """Whether each answer has findings of its own. Of a rating scale, only the favourable end has."""
        return self.shows_all_answers and self.model.target.measure == "nominal"

    @property
    def is_tested(self) -> bool:
        """Whether the figures are on other data than the tree was grown on."""
        return self.source.kind == "test"

    @property
    def is_split(self) -> bool:
        """Whether there are segments to compare."""
        return len(self.model.segments) > 1

    @property
    def is_withholding(self) -> bool:
        """Whether any segment's figures are withheld."""
        return bool(self.gains.node.isna().any())

    @property
    def has_total(self) -> bool:
        """Whether a share of the total means something. Unlike a rating, an amount varies much against its mean."""
        whole = self.model.root.sums
        if self.focus is not None:
            return True
        return not self.model.target.ends and bool(np.sqrt(whole.variance) >= AMOUNT * whole.mean > 0)

    # Figures.

    def gains_of(self, focus: Focus | None) -> pd.DataFrame:
        """A row for each segment, from the best down, and a last one for any that are withheld.

        `value` is the rate or the mean, and `before` the best guess at it from the training data alone.
        """
        key, name = focus.classes if focus is not None else (), "mean" if focus is None else "rate"
        if key not in self._gains:
            frame = gains_table(self.evaluation, Aim.of(self.model, focus), "node", False, self.say).frame
            self._gains[key] = frame.assign(value=frame[name], before=frame.get(f"training_{name}", frame.expected))
        return self._gains[key]

    @property
    def gains(self) -> pd.DataFrame:
        """The gains of the focus."""
        return self.gains_of(self.focus)

    @cached_property
    def segments(self) -> dict[int, Segment]:
        """By id, those whose figures may be told, in the order of `gains`."""
        return {segment.id: segment for segment in lettered(self.model, self.gains, self.say)}

    @cached_property
    def cases(self) -> Moments:
        """The totals of each of `segments`."""
        places = np.full(len(self.model.arrays), -1)
        for place, segment in enumerate(self.segments.values()):
            places[segment.leaves] = place
        return self.evaluation.by_node.cases.pooled(places, len(self.segments))

    @staticmethod
    def value_of(cases: Moments, focus: Focus | None) -> float:
        """The rate or the mean of one group."""
        return float(cases.mean if focus is None else focus.share(cases.shares))

    @cached_property
    def overall(self) -> float:
        """The rate or the mean of all the cases."""
        return self.value_of(self.source.whole, self.focus)

    @cached_property
    def profile(self) -> Profile | None:
        """The banner, unless there is nothing to compare. Questions that were asked for are never left out."""
        if self.profiled is False or not self.is_split or not self.segments:
            return None
        try:
            return Profile(self.evaluation, self.profiled, self.asked_focus, self.say, with_demographics=True)
        except Error:  # the tree was loaded without its rows, or the data has no other questions
            if self.profiled is None:
                return None
            raise

    # Words.

    @cached_property
    def format(self) -> Format:
        """That of a rate or a mean, as the picture writes it."""
        whole = self.model.root.sums
        if self.focus is None:
            spread = 2 * float(np.sqrt(whole.variance))
            return Format(lambda value: formats.mean(value, spread), fitted(spread or 100, 3).excel)
        digits = 1 if 0 < self.overall < 0.05 else 0
        return Format(lambda value: formats.percent(value, digits), "0.0%" if digits else "0%")

    def number(self, value: float) -> str:
        """A rate or a mean."""
        return self.format.write(value)

    def is_corrected(self, row: Any) -> bool:
        """Whether what to expect of a row of the gains is worth telling beside its figure, as in the picture."""
        variance = self.model.root.sums.variance if self.focus is None else self.overall * (1 - self.overall)
        is_far = abs(row.expected - row.value) >= NOTICEABLE * np.sqrt(variance)
        return bool(is_far) and self.number(row.expected) != self.number(row.value)

    def quoted(self, text: object) -> str:
        """A question or an answer, as it stands in a sentence."""
        return self.say("“{text}”", text=formats.shortened(str(text), LONGEST_QUOTE))

    def answer(self, focus: Focus) -> str:
        """The answers in focus, as they stand in a sentence."""
        named = [self.quoted(plain_answer(str(self.model.target.answers[i]))) for i in focus.classes]
        return self.say(" or ").join(named) if len(named) <= 3 else self.quoted(focus.label)

    @cached_property
    def subject(self) -> str:
        """What a rate or a mean is of, as a column's heading."""
        return self.say("Average") if self.focus is None else formats.shortened(self.focus.label, 50)

    @cached_property
    def topic(self) -> str:
        """What the figures are of. A long question is left to the report's title."""
        say, target = self.say, self.model.target
        if self.focus is None:
            return phrases.asked(target, average(target, say), say) if self.is_brief else average(target, say)
        if self.is_brief:
            return phrases.asked(target, self.focus.label, say)
        return say("Share who answer {answer}", answer=self.answer(self.focus))

    @property
    def is_brief(self) -> bool:
        """Whether the question is short enough to repeat."""
        return formats.text_width(self.model.target.title) <= LONGEST_TOPIC

    @property
    def question(self) -> str:
        """The question, as it stands in a sentence."""
        return self.quoted(self.model.target.title) if self.is_brief else self.say("the question")

    @property
    def by_segment(self) -> str:
        """The title of the chart and the table of the segments."""
        return self.say("{topic}, by segment", topic=self.topic)

    def base(self, source: Source | None = None) -> str:
        """How many respondents the figures rest on, and which."""
        say, source = self.say, source or self.source
        n = formats.count(float(source.whole.n))
        if source.kind == "test":
            base = say("Base: {n} respondents in the new data", n=n)
        elif self.is_tested:
            base = say("Base: {n} respondents in the original data", n=n)
        else:
            base = say("Base: {n} respondents", n=n)
        return say("{base}, weighted", base=base) if source.weight else base

    def introduced(self, segment: Segment) -> tuple[str, str]:
        """A segment as the subject of a sentence; and who is in it, if that has no room there."""
        say, who = self.say, segment.who(self.say)
        if segment.name:
            named = say("{name} (segment {tag})", name=self.quoted(segment.name), tag=segment.tag)
            return named, segment.who(say, LONGEST_RULE) if len(segment.leaves) == 1 else ""
        if formats.text_width(who) <= LONGEST_ASIDE:
            return say("Segment {tag} ({who})", tag=segment.tag, who=who), ""
        return say("Segment {tag}", tag=segment.tag), segment.who(say, LONGEST_RULE)

    def tags(self, ids: Iterable[float]) -> str:
        """The letters of some segments, as a list in a sentence."""
        return self.listed([self.segments[int(id)].tag for id in ids])

    def listed(self, items: list[str], most: int = 6) -> str:
        """Items in a sentence, with "and" before the last."""
        if not 1 < len(items) <= most:
            return phrases.listing(items, self.say, most)
        return self.say("{first} and {last}", first=self.say(", ").join(items[:-1]), last=items[-1])
