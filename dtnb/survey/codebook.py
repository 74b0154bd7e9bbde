"""The codebook: one row a variable, as a DataFrame, as text and as HTML."""

import math
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dtnb.files import PathLike
from dtnb.survey.column import Column
from dtnb.survey.infer import screening
from dtnb.survey.infer.wording import fold
from dtnb.survey.variable import Code, Variable, natural

if TYPE_CHECKING:
    from dtnb.survey.survey import Survey

MOST_BARS = 24
MOST_ANSWERS = 60
PERSONAL = (screening.ID, screening.ROW_NUMBER, screening.FREE_TEXT, screening.TYPED, screening.ADMINISTRATIVE)
SENTINELS = (-9999, -999, -99, -9, 9, 98, 99, 998, 999, 9998, 9999, 99999, 999999)


@dataclass(frozen=True)
class CodebookRow:
    """What the codebook says of one variable. Counts are rows, unweighted."""

    variable: Variable
    role: str
    valid: int
    empty: int
    non_answers: dict[str, int]
    answers: dict[str, int]
    summary: str
    bars: list[int]
    notes: tuple[str, ...]

    @property
    def missing(self) -> int:
        """Empty cells and non-answers together."""
        return self.empty + sum(self.non_answers.values())


class Codebook:
    """Every variable's label, measure, answers and non-answers, and what was inferred or set aside.

    >>> dtnb.Survey(pd.DataFrame({"age": [30, 41, None], "owns": ["Yes", "No", "Yes"]})).codebook()
    Codebook: 3 rows, 2 variables
    age   scale    30 to 41, mean 35.5; 1 missing
    owns  nominal  No, Yes
    """

    def __init__(self, survey: "Survey", search: str = "") -> None:
        self._survey = survey
        roles = {survey.weight: "weight", survey.frequency: "frequency"}
        entries = (_entry(survey.column(name), roles.get(name, "")) for name in survey)
        self.entries = [entry for entry in entries if fold(str(search)) in _searchable(entry)]

    @cached_property
    def frame(self) -> pd.DataFrame:
        """A plain DataFrame by variable name."""
        rows = [
            (
                entry.variable.name,
                entry.variable.label,
                entry.variable.group,
                entry.variable.measure,
                entry.summary,
                entry.valid,
                entry.missing,
                entry.empty,
                ", ".join(f"{answer}: {count}" for answer, count in entry.non_answers.items()),
                entry.role or entry.variable.set_aside,
                " ".join(entry.notes),
            )
            for entry in self.entries
        ]
        names = "name label group measure answers valid missing empty non_answers set_aside notes"
        return pd.DataFrame(rows, columns=names.split()).set_index("name")

    def save(self, path: PathLike) -> None:
        """Write an .xlsx or .csv file to edit in a spreadsheet and give to `dtnb.read(..., codebook=)`."""
        from dtnb.survey.io.codebook_file import save_codebook

        save_codebook([self._survey.column(entry.variable.name) for entry in self.entries], path)

    def __len__(self) -> int:
        return len(self.entries)

    def __repr__(self) -> str:
        width = min(30, max((len(entry.variable.name) for entry in self.entries), default=0))
        lines = [f"Codebook: {', '.join(self._facts())}", *self._survey.notes]
        for entry in self.entries:
            variable, aside = entry.variable, entry.variable.set_aside
            facts = [variable.label, entry.summary, f"{entry.missing:,} missing" * bool(entry.missing)]
            facts += [entry.role or f"set aside: {aside}" * bool(aside), " ".join(entry.notes)]
            lines.append(f"{variable.name:{width}}  {variable.measure:7}  {'; '.join(filter(None, facts))}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        import jinja2

        loader = jinja2.PackageLoader("dtnb.survey", ".")
        pages = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
        return pages.get_template("codebook.html").render(
            entries=self.entries, facts=self._facts(), notes=self._survey.notes, rows=len(self._survey)
        )

    def _facts(self) -> list[str]:
        aside = sum(bool(entry.variable.set_aside) and not entry.role for entry in self.entries)
        shown = [f"{len(self):,} shown"] * (len(self) < len(self._survey.names))
        return self._survey.facts + [f"{aside:,} set aside"] * bool(aside) + shown


def _searchable(entry: CodebookRow) -> str:
    variable = entry.variable
    aside = f"set aside {variable.set_aside}" * bool(variable.set_aside)
    return fold(" ".join([variable.name, variable.label, variable.group, aside, *entry.answers, *entry.notes]))


def _entry(column: Column, role: str) -> CodebookRow:
    variable = column.variable
    counted = column.counts if variable.missing or variable.missing_ranges or not variable.is_scale else {}
    off_scale = sorted(filter(variable.is_missing, counted), key=natural)
    non_answers = {_shown(variable, code): counted[code] for code in off_scale}
    empty = int(pd.isna(column.codes).sum())
    valid = len(column.codes) - empty - sum(non_answers.values())
    entry = partial(CodebookRow, variable, role, valid, empty, non_answers)
    if variable.set_aside in (*PERSONAL, screening.MIXED, screening.TIME) or column.is_unlisted:
        return entry({}, f"{pd.Series(column.codes).nunique():,} different", [], variable.notes)
    if variable.is_scale:
        numbers = column.values[np.isfinite(column.values)].astype(float)
        return entry({}, *_spread(numbers), variable.notes + _doubts(numbers))
    counts = [counted.get(code, 0) for code in variable.levels]
    answers = list(map(str, variable.answers))
    summary = (" < " if variable.measure == "ordinal" else ", ").join(answers[:MOST_ANSWERS])
    summary += f" and {len(answers) - MOST_ANSWERS:,} more" * (len(answers) > MOST_ANSWERS)
    return entry(dict(zip(answers, counts, strict=True)), summary, _bars(counts, variable), variable.notes)


def _bars(counts: list[int], variable: Variable) -> list[int]:
    """Of many levels, neighbours are pooled if they have an order, and otherwise the commonest are shown."""
    if len(counts) <= MOST_BARS:
        return counts
    if variable.measure == "nominal":
        return sorted(counts, reverse=True)[:MOST_BARS]
    step = math.ceil(len(counts) / MOST_BARS)
    return [sum(counts[at : at + step]) for at in range(0, len(counts), step)]


def _shown(variable: Variable, code: Code) -> str:
    return f"{variable.labels[code]} ({code})" if code in variable.labels else str(code)


def _spread(numbers: np.ndarray) -> tuple[str, list[int]]:
    """The range and mean in words, and a histogram whose bars span equally many whole numbers."""
    if not numbers.size:
        return "", []
    low, high = numbers.min(), numbers.max()
    step = (high - low) / (MOST_BARS - 0.01) if (numbers % 1).any() else np.ceil((high - low + 1) / MOST_BARS)
    bars = np.bincount(((numbers - low) // (step or 1)).astype(int))
    return f"{_figure(low)} to {_figure(high)}, mean {_figure(numbers.mean())}", bars.tolist()


def _figure(number: float) -> str:
    return f"{number:,.0f}" if 10_000 <= abs(number) < 1e15 else f"{number:.4g}"


def _doubts(numbers: np.ndarray) -> tuple[str, ...]:
    """A code such as 99 that lies far from the other values may be an undeclared non-answer."""
    rest = numbers[~np.isin(numbers, SENTINELS)]
    if not rest.size or rest.min() == rest.max():
        return ()
    gap = max(np.ptp(rest) / 2, 2)
    far = np.unique(numbers[(numbers > rest.max() + gap) | (numbers < rest.min() - gap)]).astype(int).tolist()
    return (f"Far from the other values: if these are non-answers, declare missing={far}.",) * bool(far)
