"""The codebook: one row a variable, as a DataFrame, as text and as HTML."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dtnb.files import PathLike
from dtnb.survey.column import Column
from dtnb.survey.infer.strays import SENTINELS
from dtnb.survey.infer.typed import is_sentence
from dtnb.survey.infer.wording import fold
from dtnb.survey.notes import Note, Remark, SetAside
from dtnb.survey.variable import Code, Variable, natural
from dtnb.text.formats import count, threshold
from dtnb.text.templates import environment
from dtnb.text.words import Words

if TYPE_CHECKING:
    from dtnb.survey.survey import Survey

MOST_BARS = 24
MOST_ANSWERS = 60


@dataclass(frozen=True)
class CodebookRow:
    """What the codebook says of one variable. Counts are rows, unweighted, and words are in its language."""

    variable: Variable
    role: str
    set_aside: str
    valid: int
    empty: int
    non_answers: dict[str, int]
    answers: dict[str, int]
    summary: str
    bars: list[int]
    notes: tuple[str, ...]

    @property
    def is_noted(self) -> bool:
        """Whether there is anything to say beyond its answers."""
        return bool(self.role or self.set_aside or self.notes)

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

    def __init__(self, survey: "Survey", search: str = "", lang: str | None = None) -> None:
        say = Words.suiting(lang, *(column.label or name for name, column in survey.given.items()))
        self._survey, self._say = survey, say
        roles = dict.fromkeys(survey.design.info.columns if survey.design else (), say("sample design"))
        roles |= {survey.weight or "": say("weight"), survey.frequency or "": say("frequency")}
        entries = (_entry(survey.discreet(name), roles.get(name, ""), say) for name in survey)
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
                ", ".join(f"{answer}: {n}" for answer, n in entry.non_answers.items()),
                entry.role or entry.set_aside,
                " ".join(entry.notes),
            )
            for entry in self.entries
        ]
        names = "name label group measure answers valid missing empty non_answers set_aside notes"
        return pd.DataFrame(rows, columns=names.split()).set_index("name")

    def save(self, path: PathLike) -> None:
        """Write an .xlsx or .csv file to edit in a spreadsheet and give to `dtnb.read(..., codebook=)`."""
        from dtnb.survey.io.codebook_file import save_codebook

        save_codebook(
            [self._survey.discreet(entry.variable.name) for entry in self.entries], path, self._survey.sources
        )

    def __len__(self) -> int:
        return len(self.entries)

    def __repr__(self) -> str:
        say, width = self._say, min(30, max((len(entry.variable.name) for entry in self.entries), default=0))
        lines = [say("Codebook: {facts}", facts=say(", ").join(self._facts())), *_said(self._survey.notes, say)]
        for entry in self.entries:
            variable = entry.variable
            facts = [variable.label, entry.summary, say("{n} missing", n=count(entry.missing)) if entry.missing else ""]
            aside = say("set aside: {reason}", reason=entry.set_aside) if entry.set_aside else ""
            facts += [entry.role or aside, " ".join(entry.notes)]
            lines.append(f"{variable.name:{width}}  {say(variable.measure):7}  {'; '.join(filter(None, facts))}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        page = environment("dtnb.survey", ".").get_template("codebook.html")
        return page.render(
            say=self._say,
            used=[entry for entry in self.entries if not entry.set_aside],
            aside=[entry for entry in self.entries if entry.set_aside],
            facts=self._facts(),
            notes=_said(self._survey.notes, self._say),
            rows=len(self._survey),
        )

    def _facts(self) -> list[str]:
        say, facts = self._say, self._survey.described(self._say)
        if aside := sum(bool(entry.set_aside) for entry in self.entries):
            facts.append(say("{n} set aside", n=count(aside)))
        if len(self) < len(self._survey.names):
            facts.append(say("{n} shown", n=count(len(self))))
        return facts


def _said(notes: Iterable[Note], say: Words) -> tuple[str, ...]:
    return tuple(_without_sentences(note).said(say) for note in notes)


def _without_sentences(note: Note) -> Note:
    """A note may quote cells, but not those in which a respondent wrote a sentence."""
    quoted = {name: note.facts[name] for name in ("cells", "texts") if name in note.facts}
    masked = {name: ["…" if is_sentence(cell) else cell for cell in cells] for name, cells in quoted.items()}
    return note.kind(**note.facts | masked)


def _searchable(entry: CodebookRow) -> str:
    variable = entry.variable
    aside = f"set aside {entry.set_aside}" if entry.set_aside else ""
    return fold(" ".join([variable.name, variable.label, variable.group, aside, *entry.answers, *entry.notes]))


def _entry(column: Column, role: str, say: Words) -> CodebookRow:
    variable, reason = column.variable, column.variable.set_aside
    counted = column.counts if variable.missing or variable.missing_ranges or not variable.is_scale else {}
    non_answers = {
        _shown(variable, code): counted[code] for code in sorted(filter(variable.is_missing, counted), key=natural)
    }
    empty = int(pd.isna(column.codes).sum())
    valid = len(column.codes) - empty - sum(non_answers.values())
    entry = partial(CodebookRow, variable, role, say(reason) if reason and not role else "", valid, empty, non_answers)
    notes = _said(variable.notes, say)
    if reason.is_personal or reason in (SetAside.MIXED, SetAside.TIME) or column.is_unlisted:
        return entry(
            {},
            say("{n} different", n=count(pd.Series(column.codes).nunique())),
            [],
            () if reason.is_personal else notes,
        )
    if variable.is_scale:
        numbers = column.values[np.isfinite(column.values)].astype(float)
        return entry({}, *_spread(numbers, say), notes + _said(_doubts(numbers), say))
    counts = [counted.get(code, 0) for code in variable.levels]
    answers = list(map(str, variable.answers))
    return entry(dict(zip(answers, counts, strict=True)), _summary(variable, say), _bars(counts, variable), notes)


def _summary(variable: Variable, say: Words) -> str:
    """The answers in a row, the steps of a scale in their order."""
    answers, n_steps = list(map(str, variable.answers[:MOST_ANSWERS])), len(variable.steps)
    if variable.measure == "ordinal":
        answers[:n_steps] = [" < ".join(answers[:n_steps])]
    shown, hidden = ", ".join(answers), len(variable.levels) - MOST_ANSWERS
    return say("{items} and {n} more", items=shown, n=count(hidden)) if hidden > 0 else shown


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


def _spread(numbers: np.ndarray, say: Words) -> tuple[str, list[int]]:
    """The range and mean in words, and a histogram whose bars span equally many whole numbers."""
    if not numbers.size:
        return "", []
    low, high = numbers.min(), numbers.max()
    step = (high - low) / (MOST_BARS - 0.01) if (numbers % 1).any() else np.ceil((high - low + 1) / MOST_BARS)
    bars = np.bincount(((numbers - low) // (step or 1)).astype(int))
    ends = {"low": threshold(low, 3), "high": threshold(high, 3)}
    return say("{low} to {high}, mean {mean}", mean=threshold(numbers.mean(), 3), **ends), bars.tolist()


def _doubts(numbers: np.ndarray) -> list[Note]:
    """A code such as 9 that lies some way from the other values may be an undeclared non-answer."""
    rest = numbers[~np.isin(numbers, [9, *SENTINELS])]
    if not rest.size or rest.min() == rest.max():
        return []
    gap = max(np.ptp(rest) / 2, 2)
    far = np.unique(numbers[(numbers > rest.max() + gap) | (numbers < rest.min() - gap)]).astype(int).tolist()
    return [Remark.FAR_OFF(codes=", ".join(map(str, far)))] if far else []
