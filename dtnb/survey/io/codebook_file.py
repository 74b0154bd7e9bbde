"""A codebook as a spreadsheet, with one row a code, that gives a file of bare codes its labels."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from dtnb.errors import Error, unknown
from dtnb.files import PathLike
from dtnb.survey.column import Column
from dtnb.survey.declaring import declared, with_levels
from dtnb.survey.infer.columns import inferred
from dtnb.survey.infer.wording import fold, unguarded
from dtnb.survey.io.formats import Format
from dtnb.survey.io.options import ReadOptions
from dtnb.survey.io.platforms import redcap
from dtnb.survey.io.saving import save_table
from dtnb.survey.matching import loosely
from dtnb.survey.notes import SetAside
from dtnb.survey.numbers import parse_number
from dtnb.survey.variable import Code, as_code, natural

if TYPE_CHECKING:
    from dtnb.survey.survey import Survey

FIELDS = {
    "variable": "variable|name|variable name|column|变量名?",
    "label": "label|question|variable label|题目|变量标签",
    "measure": "measure|level|测量|类型",
    "code": "code|value|编码|值",
    "answer": "answer|value label|选项|值标签",
    "missing": "missing|缺失",
}
YES, NO = re.compile(r"yes|y|x|1|true|是"), re.compile(r"no|n|0|false|否|")
RANGE = re.compile(r"(\S+) (?:to|thru) (\S+)")
MOST_CODES = 20  # an unlabelled scale with no more values may be codes that await labels

Row = dict[str, str]


def save_codebook(columns: list[Column], path: PathLike, sources: Iterable[PathLike] = ()) -> None:
    """Write a row for each code, with the variable's label and measure in its first."""
    rows = []
    for column in columns:
        variable = column.variable
        codes = [(code, variable.labels.get(code), variable.is_missing(code)) for code in _codes(column)]
        codes += [(f"{low:g} to {high:g}", None, True) for low, high in variable.missing_ranges]
        is_open = variable.is_scale and not variable.labels  # left blank, so that new labels decide it
        about = (variable.label or None, None if is_open else variable.measure)
        for position, (code, label, is_missing) in enumerate(codes or [(None, None, False)]):
            rows.append(
                (
                    variable.name,
                    *(about if position == 0 else (None, None)),
                    code,
                    label,
                    "yes" if is_missing else None,
                )
            )
    save_table(pd.DataFrame(rows, columns=list(FIELDS), dtype=object), path, sources)


def _codes(column: Column) -> list[Code]:
    variable = column.variable
    if variable.set_aside not in (SetAside.NO, SetAside.CONSTANT):
        return list(dict.fromkeys([*variable.labels, *variable.missing]))
    known = [*variable.labels, *variable.missing]
    if variable.is_scale and len(pd.unique(column.codes)) <= MOST_CODES:
        known += column.counts
    return list(dict.fromkeys([*variable.levels, *sorted(known, key=natural)]))


def labelled(survey: "Survey", path: Path, kind: Format, is_partial: bool) -> "Survey":
    """The survey as the codebook file describes it. If `is_partial`, the file may name other variables."""
    if "header" not in kind.options:
        raise Error(f"{path.name} is {kind.title}. A codebook is a spreadsheet or a CSV file.")
    table = kind.module.table_of(path, ReadOptions())
    top = next((position for position, row in enumerate(table.head) if sum(map(bool, row)) > 1), 0)
    header = table.head[top] if table.head else []

    def cells(places: Iterable[int]) -> Iterator[tuple[str, ...]]:
        columns = (texts.take(rows).to_pylist() for rows, texts in table.columns(top + 1, len(header), list(places)))
        return zip(*([unguarded(cell.strip()) for cell in column] for column in columns), strict=True)

    rows: Iterator[Row]
    if set(header).issuperset(redcap.DICTIONARY):  # which also lists what is never exported
        rows, is_partial = redcap.codebook_rows(cells(map(header.index, redcap.DICTIONARY))), True
    else:
        places = _places(header, path)
        rows = (dict(zip(places, row, strict=True)) for row in cells(places.values()))
    described = _by_variable(rows)
    for name in described:
        if name not in survey and not is_partial:
            raise Error(f"{path.name} describes a variable that the data lacks. {unknown('column', name, survey)}")
    return survey.replacing(_applied(survey.column(name), rows) for name, rows in described.items() if name in survey)


def _places(header: list[str], path: Path) -> dict[str, int]:
    """Which column holds each field."""
    places = {f: at for at, cell in enumerate(header) for f, names in FIELDS.items() if re.fullmatch(names, fold(cell))}
    if "variable" not in places or len(places) < 2:
        raise Error(
            f"{path.name} is no codebook: it needs the columns {', '.join(FIELDS)}. "
            "Write one to edit with survey.codebook().save(path)."
        )
    if "code" in places and "answer" not in places and places.get("label", -1) > places["code"]:
        places["answer"] = places.pop("label")  # as in: variable, code, label
    return places


def _by_variable(rows: Iterable[Row]) -> dict[str, list[Row]]:
    """A row with no name continues the variable above it."""
    described: dict[str, list[Row]] = {}
    name = ""
    for row in rows:
        name = row["variable"] or name
        described.setdefault(name, []).append(dict.fromkeys(FIELDS, "") | row)
    return described


def _applied(column: Column, rows: list[Row]) -> Column:
    """The column under the codebook's word. With no measure given, the new labels decide it."""
    label, measure = (next(filter(None, (row[field] for row in rows)), None) for field in ("label", "measure"))
    coded = [(_code(column, row), row) for row in rows if row["code"]]
    missing = [code for code, row in coded if _says_missing(column, row) or isinstance(code, tuple)]
    labels: dict[Code, str] = {}
    for code, row in coded:
        if row["answer"] not in ("", code) and labels.setdefault(code, row["answer"]) != row["answer"]:
            raise Error(f"The codebook labels code {code!r} of {column.name!r} twice. Delete one of the rows.")
    found = [code for code in missing if column.is_numeric or code in column.counts]
    column = declared(column, labels=labels or None, missing=found if coded else None, label=label)
    if measure is None:
        return inferred(column) if labels else column
    if fold(measure) != column.variable.measure:
        column = declared(column, measure=fold(measure))
    order = [code for code, _ in coded if code not in missing]
    is_complete = set(order).issuperset(column.variable.levels)
    return with_levels(column, order) if is_complete else column


def _says_missing(column: Column, row: Row) -> bool:
    if not (YES.fullmatch(fold(row["missing"])) or NO.fullmatch(fold(row["missing"]))):
        raise Error(f"The codebook's missing cell for {column.name!r} says {row['missing']!r}. Write yes or nothing.")
    return bool(YES.fullmatch(fold(row["missing"])))


def _code(column: Column, row: Row) -> Any:
    """The code or range that a row names. If the data holds the answers in place of numbers, the answer."""
    text = row["code"]
    if not column.is_numeric:
        known = {loosely(code): code for code in column.distinct[1]}
        holds_words = all(isinstance(key, str) for key in known) and not isinstance(loosely(text), str)
        wanted = (row["answer"] if holds_words else "") or text
        return wanted if wanted in column.counts else known.get(loosely(wanted), wanted)
    found = RANGE.fullmatch(fold(text))
    ends = [parse_number(end, "," if "," in end else ".") for end in (found.groups() if found else [text])]
    if None in ends:
        raise Error(f"The codebook gives {column.name!r} the code {text!r}, but that column holds numbers.")
    return tuple(ends) if found else as_code(ends[0])
