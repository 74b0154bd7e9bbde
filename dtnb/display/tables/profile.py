"""The profile of a tree's segments: a banner, with segments across and questions down."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import pandas as pd

from dtnb.analysis.evaluation import Evaluation
from dtnb.analysis.gains import Aim
from dtnb.analysis.profile import Banner
from dtnb.analysis.profile_questions import RARE, banner_of, is_tick_box
from dtnb.analysis.rates import SMALL_BASE
from dtnb.display import phrases
from dtnb.display.tables import parts
from dtnb.display.tables.columns import COUNT, FLAG, Format, decimals
from dtnb.display.tables.gains import gains_table
from dtnb.display.tables.grid import Cell, Grid, Heading, Row
from dtnb.display.tables.profile_segments import Segment, lettered
from dtnb.errors import check_number
from dtnb.survey import Variable
from dtnb.survey.infer.plain import plain_answer, plain_question
from dtnb.survey.infer.titles import shared_start
from dtnb.text import formats
from dtnb.text.words import Words

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_SEGMENTS = 60  # columns; a larger tree shows its largest
FULL_HEAT = 0.8  # standard deviations from the overall figure
SHARE = Format(formats.percent, "0%")


class Line(NamedTuple):
    """What a row of the banner is about."""

    variable: Variable
    answer: Any
    """None for a mean."""
    format: Format

    def words(self, say: Words) -> str:
        """The answer as a client reads it."""
        if self.answer is None:
            return average(self.variable, say)
        return say("Rare answers, taken together") if self.answer == RARE else plain_answer(str(self.answer))


@dataclass(frozen=True, eq=False, repr=False)
class Profile:
    """Who is in each segment. It shows itself as a banner; `frame` has its numbers, and `plot` draws a heat map.

    >>> profile = tree.profile(["GENDER", "TVDAY"])
    >>> profile.frame[["variable", "answer", "segment", "n", "value", "letters"]].shape
    (12, 6)
    """

    evaluation: Evaluation
    variables: str | Iterable[str] | None
    focus: object
    say: Words
    with_demographics: bool = False
    """Whether to add sex, age and the like to the questions that are chosen."""

    def __post_init__(self) -> None:
        self.banner  # noqa: B018  # so that a mistake is raised by the call, and not when its result is shown

    @cached_property
    def _gains(self) -> pd.DataFrame:
        aim = Aim.of(self.evaluation.fit.model, self.focus)
        return gains_table(self.evaluation, aim, "node", False, self.say).frame

    @cached_property
    def _all_segments(self) -> list[Segment]:
        return lettered(self.evaluation.fit.model, self._gains, self.say)

    @cached_property
    def sizes(self) -> dict[float, float]:
        """The respondents in each segment, by its id."""
        return dict(zip(self._gains.node, self._gains.n, strict=True))

    @cached_property
    def segments(self) -> list[Segment]:
        """The columns."""
        largest = {
            segment.id for segment in sorted(self._all_segments, key=lambda s: -self.sizes[s.id])[:MOST_SEGMENTS]
        }
        return [segment for segment in self._all_segments if segment.id in largest]

    @cached_property
    def banner(self) -> Banner:
        """The figures, as arrays."""
        shown = {segment.id for segment in self.segments}
        others = [leaf for segment in self._all_segments if segment.id not in shown for leaf in segment.leaves]
        groups = [*(segment.leaves.tolist() for segment in self.segments), others]
        return banner_of(self.evaluation, self.variables, groups, self.with_demographics)

    @cached_property
    def lines(self) -> list[Line]:
        """The rows."""
        lines: list[Line] = []
        for crosstab in self.banner.crosstabs:
            variable = crosstab.variable
            if variable.is_scale:
                lines.append(Line(variable, None, _of_means(self.banner.spread[len(lines)])))
            else:
                lines += [Line(variable, variable.answers[answer], SHARE) for answer in crosstab.answers]
        return lines

    @cached_property
    def letters(self) -> list[list[str]]:
        """By row and segment, the letters of the segments that it is significantly above."""
        above = [[list[str]() for _ in self.segments] for _ in self.lines]
        for row, segment, other in np.argwhere(self.banner.is_above).tolist():
            above[row][segment].append(self.segments[other].tag)
        return [list(map(" ".join, row)) for row in above]

    @cached_property
    def frame(self) -> pd.DataFrame:
        """A row for each answer in each segment. `n` is the base, and `value` a share from 0 to 1 or a mean."""
        banner, segments = self.banner, self.segments

        def down(values: Sequence[Any], dtype: type) -> np.ndarray:
            return np.repeat(np.array(values, dtype), len(segments))

        def across(values: Sequence[Any], dtype: type) -> np.ndarray:
            return np.tile(np.array(values, dtype), len(self.lines))

        columns = {
            "variable": down([line.variable.name for line in self.lines], object),
            "answer": down(["Mean" if line.answer is None else line.answer for line in self.lines], object),
            "segment": across([segment.id for segment in segments], int),
            "n": banner.n.ravel(),
            "value": banner.values.ravel(),
            "letters": np.array(self.letters, object).ravel(),
            "letter": across([segment.tag for segment in segments], object),
            "name": across([segment.name for segment in segments], object),
            "overall": down(banner.overall.tolist(), float),
            "small_base": banner.is_small.ravel(),
        }
        return pd.DataFrame(columns)

    def withheld(self, under: float = 5) -> Self:
        """The profile without figures that rest on fewer respondents than this, or would reveal them."""
        check_number("under", under)
        return replace(self, evaluation=replace(self.evaluation, withhold=under))

    @cached_property
    def grid(self) -> Grid:
        """The banner as cells."""
        say, model, source = self.say, self.evaluation.fit.model, self.evaluation.by_node.source
        everyone = say("All shown") if self.evaluation.hidden.any() else say("All")
        names = [f"{segment.tag}\n{formats.shortened(segment.name, 40)}".strip() for segment in self.segments]
        return Grid(
            say("Profile of the segments"),
            parts.subtitle(model, source, say),
            [Heading("", is_figure=False), Heading(everyone), *map(Heading, names)],
            [self._respondents, *self._rows()],
            list(self._notes()),
            say.lang,
            heat_key=say("The stronger the tint, the further a figure is above or below the overall one."),
        )

    @cached_property
    def _respondents(self) -> Row:
        sizes = self.sizes
        n = [sum(sizes[segment.id] for segment in self._all_segments), *(sizes[s.id] for s in self.segments)]
        return Row([Cell(self.say("Respondents")), *(_cell(size, COUNT) for size in n)], "total")

    def _rows(self) -> Iterator[Row]:
        """A tick-all question is one block, with a row for each option. A base is given where not all answered."""
        say, banner, sizes = self.say, self.banner, [cell.text for cell in self._respondents.cells[1:]]
        for _, run in itertools.groupby(range(len(self.lines)), self._block):
            rows = list(run)
            title, labels = _worded([self.lines[row] for row in rows], say)
            yield Row([Cell(title)], "group")
            yield from (self._row(row, label) for row, label in zip(rows, labels, strict=True) if label)
            base = [_cell(n, COUNT) for n in (banner.overall_n[rows[0]], *banner.n[rows[0]])]
            if [cell.text for cell in base] != sizes:
                yield Row([Cell(say("Number who answered")), *base], "base")

    def _block(self, row: int) -> tuple[str, bytes]:
        variable = self.lines[row].variable
        return variable.group if is_tick_box(variable) else variable.name, self.banner.n[row].tobytes()

    def _row(self, row: int, label: str) -> Row:
        banner, shown = self.banner, self.lines[row].format
        heats = np.clip(banner.leanings[row] / FULL_HEAT, -1, 1).round(2)
        cells = [Cell(label), _cell(banner.overall[row], shown)]
        for value, letters, heat, is_small in zip(
            banner.values[row], self.letters[row], heats.tolist(), banner.is_small[row], strict=True
        ):
            cell = _cell(value, shown)
            cells.append(
                cell._replace(text=FLAG + cell.text) if is_small else cell._replace(letters=letters, heat=heat)
            )
        return Row(cells)

    def _notes(self) -> Iterator[str]:
        say, banner = self.say, self.banner
        yield say("Percentages are of those in a column who answered.")
        yield say("Letters name the segments that a figure is significantly above (95%, allowing for all comparisons).")
        if banner.is_small.any():
            yield say("{flag} Under {n} effective respondents: not tested.", flag=FLAG, n=SMALL_BASE)
        if self.evaluation.hidden.any() or np.isnan(banner.n).any():
            under = f"{self.evaluation.withhold:g}"
            yield say("Figures for groups of under {n} respondents, or that would reveal them, are left out.", n=under)
        if len(self.segments) < len(self._all_segments):
            yield say("These are the {n} largest of {all} segments.", n=MOST_SEGMENTS, all=len(self._all_segments))

    @cached_property
    def _keyed(self) -> Grid:
        """With a key to the letters, for a reader who has no table of the segments at hand."""
        say = self.say
        key = [say("{tag} (node {id}): {who}", tag=s.tag, id=s.id, who=s.who(say, 400)) for s in self.segments]
        mismatches = [mismatch.note(say) for mismatch in self.evaluation.by_node.source.mismatches]
        return replace(self.grid, notes=[*self.grid.notes, *mismatches, *key])

    def plot(self) -> "Figure":
        """The banner as a heat map."""
        from dtnb.display.charts.profile import heat_map

        return heat_map(self._keyed)

    def to_html(self) -> str:
        """The banner as a piece of HTML that needs nothing else."""
        return self._keyed.to_html()

    def to_text(self) -> str:
        """The banner as aligned plain text."""
        return self._keyed.to_text()

    _repr_html_ = to_html
    __repr__ = to_text


def average(variable: Variable, say: Words) -> str:
    """What a mean is called. One of codes says what its ends are."""
    ends = phrases.listing([f"{code} = {formats.shortened(label, 40)}" for code, label in variable.ends], say)
    return say("Average ({ends})", ends=ends) if ends else say("Average")


def _of_means(variance: float) -> Format:
    """One decimal; none for large amounts, and more for small ones."""
    spread = variance**0.5 if variance > 0 else 1
    return decimals(0 if spread >= 100 else max(1, 1 - math.floor(math.log10(2 * spread))))


def _cell(value: float, shown: Format) -> Cell:
    return Cell(shown.write(value), (float(value),), shown.excel) if math.isfinite(value) else Cell(formats.BLANK)


def _worded(lines: Sequence[Line], say: Words) -> tuple[str, list[str]]:
    """A block's title, and the label of each of its rows. That of an unticked box is empty, and is not shown."""
    variable = lines[0].variable
    if lines[-1].variable is variable:
        return variable.title, [line.words(say) for line in lines]
    stem, options = _stem([line.variable.label or line.variable.name for line in lines])
    is_ticked = [line.answer == line.variable.answers[1] for line in lines]
    return plain_question(stem) or variable.group, [
        option if ticked else "" for option, ticked in zip(options, is_ticked, strict=True)
    ]


def _stem(labels: Sequence[str]) -> tuple[str, list[str]]:
    """The question that some labels open with, up to a mark that parts it from the option, and the options."""
    shared = "".join(shared_start(labels))
    end = max(shared.rfind(mark) + len(mark) if mark in shared else 0 for mark in (" - ", *":：?？—[(（/"))
    options = [label[end:].strip() for label in labels]
    if end and labels[0][end - 1] in "[(（":
        options = [option[:-1] if option.endswith(("]", ")", "）")) else option for option in options]
    return shared[:end].rstrip(" -:：—[(（/"), [option or label for option, label in zip(options, labels, strict=True)]
