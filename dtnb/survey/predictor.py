"""A variable as a predictor: what stands beside its scale floats free, and nobody's own words are among its levels."""

import numpy as np

from dtnb.survey.column import Column
from dtnb.survey.infer import typed
from dtnb.survey.infer.ordering import steps_among
from dtnb.survey.infer.plain import plain_answer
from dtnb.survey.infer.wording import in_language_of, says
from dtnb.survey.notes import Remark
from dtnb.survey.variable import Code, Filter


def as_predictor(column: Column, frequencies: np.ndarray | None) -> Column:
    """The column as a tree splits on it. An odd answer goes with the missing, which can join any branch."""
    column = without_typed_answers(column, frequencies)
    variable = column.variable
    if variable.off_scale:
        column = column.changed(levels=variable.steps, off_scale=(), missing=(*variable.missing, *variable.off_scale))
    has_codes = variable.off_scale or variable.missing or variable.missing_ranges
    return _with_blank_named(column, variable.off_scale) if has_codes and not variable.blank else column


def without_typed_answers(column: Column, frequencies: np.ndarray | None) -> Column:
    """The column without the levels that must not be shown. Their cases count as missing."""
    if not (private := private_answers(column, frequencies)):
        return column
    variable = column.variable
    return column.noting(
        Remark.RARE_TEXT(n=len(private)),
        levels=tuple(code for code in variable.levels if code not in private),
        off_scale=tuple(code for code in variable.off_scale if code not in private),
        is_open=True,
    )


def private_answers(column: Column, frequencies: np.ndarray | None) -> set[Code]:
    """The levels that may be a few respondents' own words. Those of a scale, or that someone listed, are not."""
    variable = column.variable
    if variable.is_scale or column.is_numeric or variable.has(Remark.ORDER_DECLARED):
        return set()
    unlisted = variable.off_scale if variable.measure == "ordinal" else variable.levels
    if not any(map(typed.is_sentence, unlisted)):
        return set()
    places, found = column.distinct
    cases = np.bincount(
        places.astype(np.intp) + 1, None if frequencies is None else np.fmax(frequencies, 0), len(found) + 1
    )
    counts = dict.fromkeys(variable.levels, 0) | dict(zip(found, cases[1:].tolist(), strict=True))
    private = typed.private(counts, cases.sum()).intersection(unlisted).difference(variable.labels)
    if private and len(steps := steps_among(tuple(map(str, variable.levels[:200])))) > 2:
        private -= {variable.levels[at] for at in steps}
    return private


def _tells_why(words: str) -> bool:
    """Whether a label says more than "Missing" does."""
    return any(map(str.isalpha, words)) and not says(words, "not_asked", "no_data")


def _with_blank_named(column: Column, odd: tuple[Code, ...]) -> Column:
    """The column with a name for its missing cases, if their labels give one."""
    variable = column.variable
    counts = {code: count for code, count in column.counts.items() if variable.is_missing(code)}
    missing = len(column.distinct[0]) - sum(column.counts.values()) + sum(counts.values())
    worded = {code: words for code in counts if isinstance(words := variable.labels.get(code, code), str)}
    skipped = sum(counts[code] for code, words in worded.items() if says(words, "not_asked"))
    if skipped and skipped >= 0.9 * missing:
        return column.changed(filter=Filter("", ()))
    said = [code for code, words in worded.items() if _tells_why(words)]
    said = sorted(said, key=lambda code: (code not in odd, -counts[code], str(code)))[:2]
    is_all = sum(map(counts.__getitem__, said)) == missing and not variable.is_open
    if not said or not (is_all or said[0] in odd):
        return column
    names = [plain_answer(worded[code]) for code in said if is_all or code in odd]
    return column.changed(blank=" / ".join(names if is_all else [*names, in_language_of(names[0], "no answer")]))
