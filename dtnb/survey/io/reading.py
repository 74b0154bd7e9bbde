"""From a path, or whatever else holds data, to a Survey."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from dtnb.errors import Error, spellchecked, unknown
from dtnb.files import PathLike
from dtnb.survey.io.formats import FORMATS, TEXT, Format
from dtnb.survey.io.options import ReadOptions, names_in
from dtnb.survey.survey import Survey, WeightName


@spellchecked
def read(
    path: PathLike,
    *,
    weight: WeightName = None,
    frequency: WeightName = None,
    strata: WeightName = None,
    cluster: Any = None,
    fpc: Any = None,
    replicates: Any = None,
    replication: str | Literal[False] | None = None,
    scale: Any = None,
    columns: Iterable[str] | None = None,
    codebook: PathLike | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: int | Literal[False] | None = None,
    sheet: str | int | None = None,
) -> Survey:
    """A Survey from a file of SPSS, Stata or SAS, a CSV file, a spreadsheet, or a Parquet file.

    Args:
        weight, frequency: override the file's WEIGHT BY.
        strata, cluster, fpc, replicates, replication, scale: the sample's design, as in `Survey.weighted`.
        columns: read only these names or `*` patterns, with the weights and the design.
        codebook: a spreadsheet of labels, as `survey.codebook().save` writes it, or REDCap's data dictionary.
        encoding, separator, decimal: are found out unless they are given.
        header, sheet: a row's number or False, and a sheet's name or number. Both count from 1.

    >>> _ = open("poll.csv", "w").write("age;trams\\n31;Agree\\nNA;Strongly disagree\\n45;agree\\n")
    >>> trams = dtnb.read("poll.csv")["trams"]
    >>> trams.measure, trams.answers
    ('ordinal', ('Strongly disagree', 'Agree'))
    """
    design = {"strata": strata, "cluster": cluster, "fpc": fpc, "replicates": replicates}
    if columns is not None:
        weighting = (name for given in (weight, frequency, *design.values()) for name in names_in(given))
        columns = (*map(str, [columns] if isinstance(columns, str) else columns), *weighting)
    options = ReadOptions(columns, encoding, separator, decimal, header, sheet)
    file = existing(path)
    kind = format_of(file)
    for option, given in vars(options).items():
        if given is not None and option not in ("columns", *kind.options):
            raise Error(f"{option}= does not apply to {kind.title}. Leave it out.")
    survey = kind.module.read(file, options).read_from(file)
    if not len(survey):
        raise Error(f"{file.name} has a header but no rows of answers.")
    if codebook is not None:
        from dtnb.survey.io.codebook_file import labelled

        book = existing(codebook)
        survey = labelled(survey, book, format_of(book), is_partial=columns is not None).read_from(file, book)
    return survey.weighted(weight, frequency, replication=replication, scale=scale, **design)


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


def format_of(file: Path) -> Format:
    """What the file is, if its first bytes agree with its name."""
    named = next((kind for kind in FORMATS if file.suffix.lower() in kind.suffixes), None)
    if named is None:
        known = ", ".join(suffix for kind in FORMATS for suffix in kind.suffixes)
        raise Error(f"Cannot tell how to read {file.name}. Save it as one of: {known}.")
    with file.open("rb") as opened:
        start = opened.read(600)
    fitting = [kind for kind in FORMATS if re.match(kind.signature, start, re.DOTALL)]
    if named is TEXT:  # which may speak of SPSS in any way
        fitting = [kind for kind in fitting if kind.suffixes != (".por",)]
    found = fitting[0]
    if found is named:
        return named
    if b"ENCRYPTED" in start[:20] or (found.suffixes == (".xls",) and ".xlsx" in named.suffixes):
        raise Error(f"{file.name} has a password, or is an old .xls workbook. Save it again without, or rename it.")
    if found is TEXT and b"\0\0" in start:
        raise Error(f"{file.name} is not {named.title}, or its start is damaged. Copy or export it again.")
    renamed = file.stem + found.suffixes[0]
    raise Error(f"{file.name} is not {named.title}: it looks like {found.title}. Rename it to {renamed}.")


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
