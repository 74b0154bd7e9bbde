"""CSV and TSV files."""

import codecs
from pathlib import Path

import numpy as np
import pandas as pd

from dtnb.errors import Error
from dtnb.survey.column import Column
from dtnb.survey.infer.wording import guarded
from dtnb.survey.io.decoding import encoding_of
from dtnb.survey.io.notes import FileNote
from dtnb.survey.io.options import ReadOptions
from dtnb.survey.io.tables.delimited import SEPARATORS, Delimited
from dtnb.survey.io.tables.table import survey_of
from dtnb.survey.limits import MOST_BYTES
from dtnb.survey.survey import Survey


def read(path: Path, options: ReadOptions) -> Survey:
    """A .csv, .tsv or .txt file."""
    return survey_of(table_of(path, options), options)


def table_of(path: Path, options: ReadOptions) -> Delimited:
    """The cells of a text file in any encoding, which is noted."""
    if path.stat().st_size > MOST_BYTES:
        raise Error(f"{path.name} is over the limit of {MOST_BYTES / 1e9:g} GB. Save it as .parquet.")
    data = path.read_bytes()
    encoding = options.encoding or encoding_of(data)
    try:
        if options.encoding or encoding != "utf-8":
            data = data.decode(encoding).encode()
    except UnicodeError:
        raise Error(f"Part of the file is not in {encoding}. Name its encoding=, such as 'gbk' or 'cp1252'.") from None
    if b"\0" in data.removeprefix(codecs.BOM_UTF8)[:20]:
        raise Error(f"{path.name} is no text, or is UTF-16 with no byte-order mark: try encoding='utf-16-le'.")
    table = Delimited(data, options.separator)
    table.notes.append(FileNote.TEXT(encoding=encoding, separator=SEPARATORS.get(table.separator, table.separator)))
    return table


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """Write a .csv or .tsv file that Excel opens as UTF-8, and in which no text can become a formula."""
    table = pd.DataFrame({guarded(str(name)): _cells(cells) for name, cells in frame.items()})
    separator = "\t" if path.suffix.lower() == ".tsv" else ","
    table.to_csv(path, sep=separator, index=False, encoding="utf-8-sig", lineterminator="\r\n")


def _cells(cells: pd.Series) -> pd.Series:
    """Whole numbers without ".0", and guarded text."""
    if cells.dtype.kind == "f":
        is_whole = ((cells % 1 == 0) & (cells.abs() < 2**53) | cells.isna()).all()
        return cells.astype("Int64") if is_whole else cells
    if cells.dtype.kind != "O":
        return cells
    places, found = Column("", cells.values).distinct
    texts = [guarded(cell) if isinstance(cell, str) else cell for cell in found]
    return pd.Series(np.array([*texts, None], object).take(places), cells.index, object)
