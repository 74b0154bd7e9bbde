"""The answers of a scored wave that the tree could not take as they were, and where their rows went."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtnb.display import phrases
from dtnb.display.tables.columns import COUNT, PERCENT, TableColumn
from dtnb.display.tables.table import Table
from dtnb.model import Model
from dtnb.survey import Code, Survey, Variable
from dtnb.text.formats import count
from dtnb.text.words import Words

KINDS = ("new", "respelt", "missing")  # in the order of the table


class Finding(NamedTuple):
    """Some rows with one such answer."""

    variable: Variable
    kind: str
    answer: Code | None
    said: str
    rows: np.ndarray


def answers_table(model: Model, survey: Survey, segments: np.ndarray, say: Words) -> Table:
    """A row for each new or respelt answer, and for each variable's missing ones."""
    found = [finding for i in model.arrays.used for finding in _findings(model, survey, model.predictors[i], say)]
    found = sorted((f for f in found if len(f.rows)), key=lambda f: (KINDS.index(f.kind), -len(f.rows)))
    went = [dict(Counter(segments[finding.rows].tolist()).most_common()) for finding in found]
    rows = np.array([len(finding.rows) for finding in found], int)
    frame = {
        "variable": [finding.variable.name for finding in found],
        "kind": [finding.kind for finding in found],
        "answer": pd.Series([finding.answer for finding in found], dtype=object),
        "rows": rows,
        "share": rows / max(len(survey), 1),
        "segments": went,
        "question": [finding.variable.title for finding in found],
        "found": [finding.said for finding in found],
        "went": [phrases.listing([f"{to} ({count(n)})" for to, n in counts.items()], say, 4) for counts in went],
    }
    columns = [
        TableColumn("question", say("Question asked")),
        TableColumn("found", say("Found")),
        TableColumn("rows", say("Rows found"), COUNT),
        TableColumn("share", say("Of all rows"), PERCENT),
        TableColumn("went", say("Went to segment (rows)")),
    ]
    return Table(
        say("New and missing answers"),
        say("{n} rows scored. An answer is new if no training case gave it.", n=count(len(survey))),
        pd.DataFrame(frame),
        columns,
        highlighted=range(sum(finding.kind == "new" for finding in found)),
        base="rows",
        lang=say.lang,
    )


def _findings(model: Model, survey: Survey, variable: Variable, say: Words) -> Iterator[Finding]:
    """A level is new too if no training case gave it. What respondents typed is not listed, but counts as missing."""
    match, never = survey.match(variable), model.info.unseen.get(variable.name, ())
    new = {variable.answers[at]: np.flatnonzero(match.values == at) for at in map(variable.levels.index, never)}
    is_missing = ~np.isfinite(match.values) if variable.is_scale else match.values < 0
    for answer, rows in (new if variable.is_open else new | match.unseen).items():
        is_missing[rows] = False
        yield Finding(variable, "new", answer, say("New: {answer}", answer=answer), rows)
    for (spelling, answer), rows in match.loose.items():
        said = say("Spelt “{spelling}”, taken as: {answer}", spelling=spelling, answer=answer)
        yield Finding(variable, "respelt", spelling, said, rows)
    yield Finding(variable, "missing", None, say("Missing"), np.flatnonzero(is_missing))
