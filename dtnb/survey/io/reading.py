"""From a path, or whatever else holds data, to a Survey."""

import codecs
import importlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from dtnb.errors import Error, check_choice, check_number, spellchecked, unknown
from dtnb.files import PathLike
from dtnb.survey.io.options import ReadOptions
from dtnb.survey.limits import MOST_BYTES
from dtnb.survey.survey import Survey, WeightName

TEXT = (".csv", ".tsv", ".txt")
TABLE_OPTIONS = ("decimal", "header")

# For each kind of file: its suffixes, its module and reader, and the options that apply to it.
KINDS = {
    "an SPSS file": ((".sav", ".zsav"), "spss", "read_sav", ("encoding",)),
    "an SPSS portable file": ((".por",), "spss", "read_por", ()),
    "an Excel workbook": ((".xlsx", ".xlsm"), "tables", "read_workbook", ("sheet", *TABLE_OPTIONS)),
    "a Parquet file": ((".parquet",), "tables", "read_parquet", ()),
    "a text file": (TEXT, "tables", "read_delimited", ("encoding", "separator", *TABLE_OPTIONS)),
}
SIGNATURES = {
    b"$FL2": "an SPSS file",
    b"$FL3": "an SPSS file",
    b"PK\3\4": "an Excel workbook",
    b"PAR1": "a Parquet file",
}


@spellchecked
def read(
    path: PathLike,
    *,
    weight: WeightName = None,
    frequency: WeightName = None,
    columns: Iterable[str] | None = None,
    codebook: PathLike | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: int | Literal[False] | None = None,
    sheet: str | int | None = None,
) -> Survey:
    """A Survey from a .sav, .zsav, .por, .csv, .tsv, .txt, .xlsx or .parquet file.

    `weight` and `frequency` override the file's WEIGHT BY. `columns` reads only those, and the weights.
    `codebook` names a spreadsheet of labels, as `survey.codebook().save` writes it. The rest is found out
    unless it is given: `header` is a row's number, or False; `sheet` is a name or number; both count from 1.

    >>> _ = open("poll.csv", "w").write("age;trams\\n31;Agree\\nNA;Strongly disagree\\n45;agree\\n")
    >>> trams = dtnb.read("poll.csv")["trams"]
    >>> trams.measure, trams.answers
    ('ordinal', ('Strongly disagree', 'Agree'))
    """
    if columns is not None:
        weights = [name for name in (weight, frequency) if isinstance(name, str)]
        columns = tuple(map(str, [*([columns] if isinstance(columns, str) else columns), *weights]))
    options = ReadOptions(columns, encoding, separator, decimal, header, sheet)
    _check_options(options)
    file = existing(path)
    kind = _kind(file)
    _, module, reader, applicable = KINDS[kind]
    for option, given in vars(options).items():
        if given is not None and option not in ("columns", *applicable):
            raise Error(f"{option}= does not apply to {kind}. Leave it out.")
    survey = getattr(importlib.import_module(f"dtnb.survey.io.{module}"), reader)(file, options)
    if not len(survey):
        raise Error(f"{file.name} has a header but no rows of answers.")
    if codebook is not None:
        from dtnb.survey.io.codebook_file import labelled

        survey = labelled(survey, existing(codebook), is_partial=columns is not None)
    return survey.weighted(weight, frequency)


def existing(path: PathLike) -> Path:
    """The path of a file that can be read and has something in it."""
    if not isinstance(path, str | os.PathLike):
        raise Error(f"Expected the path of a file, not {type(path).__name__}. For a table, use dtnb.Survey(frame).")
    file = Path(path).expanduser()
    try:
        if file.is_dir():
            raise Error(f"{path} is a folder. Name a file in it.")
        if not file.parent.is_dir():
            raise Error(f"There is no file {str(path)!r}: the folder {str(file.parent)!r} does not exist.")
        if not file.is_file():
            raise unknown("file", str(path), sorted(str(other) for other in file.parent.glob("*.*")))
        with file.open("rb") as opened:
            if not opened.read(1):
                raise Error(f"{file.name} is empty (0 bytes). Copy or export it again.")
    except OSError as problem:
        raise Error(f"Cannot read {path}: {problem.strerror}.") from None
    return file


def _kind(file: Path) -> str:
    """What the file is, if its first bytes agree with its name."""
    suffix = file.suffix.lower()
    named = next((kind for kind, (suffixes, *_) in KINDS.items() if suffix in suffixes), None)
    if named is None:
        known = ", ".join(suffix for suffixes, *_ in KINDS.values() for suffix in suffixes)
        raise Error(f"Cannot tell how to read {file.name}. Save it as one of: {known}.")
    with file.open("rb") as opened:
        start = opened.read(600)
    if b"ENCRYPTED" in start[:20] or start.startswith(b"\xd0\xcf\x11\xe0"):
        raise Error(f"{file.name} has a password, or is an old .xls workbook. Save it again without, or as .xlsx.")
    is_portable = b"SPSS" in start and (b"PORT" in start or suffix == ".por") and suffix not in TEXT
    found = SIGNATURES.get(start[:4], "an SPSS portable file" if is_portable else "a text file")
    if found == named:
        if found == "a text file" and file.stat().st_size > MOST_BYTES:
            raise Error(f"{file.name} is over the limit of {MOST_BYTES / 1e9:g} GB. Save it as .parquet.")
        return found
    if found == "a text file" and b"\0\0" in start:
        raise Error(f"{file.name} is not {named}, or its start is damaged. Copy or export it again.")
    raise Error(f"{file.name} is not {named}: it looks like {found}. Rename it to {file.stem}{KINDS[found][0][0]}.")


def _check_options(options: ReadOptions) -> None:
    check_choice("decimal", options.decimal, None, ".", ",")
    if options.header is not None and options.header is not False:
        check_number("header", options.header, 1, whole=True)
    if options.columns == ():
        raise Error("columns= names no column. Leave it out to read them all.")
    if (mark := options.separator) is not None and not (
        isinstance(mark, str) and len(mark.encode()) == 1 and mark not in '"\r\n'
    ):
        raise Error(f"separator must be one plain character, such as ';', not {mark!r}.")
    try:
        codecs.lookup(options.encoding or "utf-8")
    except (LookupError, TypeError):
        raise unknown("encoding", options.encoding, ["utf-8", "utf-16", "gbk", "big5", "cp1252"]) from None


def as_survey(data: Any, *, weight: WeightName = None, frequency: WeightName = None) -> Survey:
    """A Survey from a Survey, a DataFrame or a path. `weight` and `frequency` override its own."""
    if isinstance(data, Survey):
        return data.weighted(weight, frequency)
    if isinstance(data, str | os.PathLike):
        return read(data, weight=weight, frequency=frequency)
    return Survey(data, weight=weight, frequency=frequency)


def bundled(folder: str) -> Path:
    """The "data" or "notebooks" folder: inside an installed package, or beside it in a checkout."""
    package = Path(__file__).resolve().parents[2]
    installed = package / "bundled" / folder
    return installed if installed.is_dir() else package.parent / folder


def example(name: str) -> Survey:
    """One of the bundled data sets. The Titanic is a table of counts, and comes with its frequency.

    >>> len(dtnb.example("cable_tv"))
    442
    """
    files = {path.stem: path for suffix in ("csv", "sav") for path in sorted(bundled("data").glob(f"*.{suffix}"))}
    if name not in files:
        raise unknown("example", name, files)
    return read(files[name], frequency="people" if name == "titanic" else None)
