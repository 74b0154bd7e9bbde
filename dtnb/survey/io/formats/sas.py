"""SAS data sets and transport files, with the value labels of a catalog beside them."""

import re
from pathlib import Path
from typing import Any

import pandas as pd
import pyreadstat

from dtnb.survey.io.formats.stata import DAYS, EPOCH
from dtnb.survey.io.labelled.dictionary import Clock, Dictionary, iconv_name, likeliest_encoding
from dtnb.survey.io.notes import FileNote
from dtnb.survey.io.options import ReadOptions, damaged
from dtnb.survey.survey import Survey
from dtnb.survey.variable import Code, as_code

BUILT_IN = re.compile(r"\$?(|BEST|F|Z|CHAR|COMMAX?|DOLLARX?|EUROX?|PERCENTN?|E|D|NLNUM|UPCASE|HEX)", re.IGNORECASE)


def read(path: Path, options: ReadOptions) -> Survey:
    """A .sas7bdat or .xpt file."""
    if path.suffix.lower() == ".xpt":
        encoding = options.encoding or likeliest_encoding(path, pyreadstat.read_xport)
        file = Sas(path, pyreadstat.read_xport, encoding=iconv_name(encoding))
    else:
        file = Sas(path, pyreadstat.read_sas7bdat, user_missing=True, encoding=iconv_name(options.encoding))
        encoding = options.encoding or (file.meta.file_encoding or "ascii").lower()
    notes = [FileNote.FORMAT_AND_ENCODING(format="SAS", encoding=encoding)]
    shapes = {file.format_of(name) for name in file.meta.column_names}
    own = sorted(shape for shape in shapes if not (BUILT_IN.fullmatch(shape) or file.clock(shape)))
    if own and (catalog := _catalog_of(path)):
        try:
            formats = pyreadstat.read_sas7bcat(catalog, encoding=iconv_name(options.encoding))[1].value_labels
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as problem:
            raise damaged(catalog, problem) from None
        file.catalog = {shape.rstrip("0123456789."): labels for shape, labels in formats.items()}
        notes.append(FileNote.CATALOG(name=catalog.name))
    elif own:
        notes.append(FileNote.NO_CATALOG(formats=own))
    return file.survey(options, notes)


class Sas(Dictionary):
    """A SAS file's dictionary."""

    program = "SAS"
    clocks = {  # noqa: RUF012
        r"(DATETIME|DATEAMPM|[EB]8601D[TN]|IS8601DT)\d*(\.|$)": Clock(1, EPOCH),
        r"(DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM)[BCDNPS]?|(WEEK|WORD)DAT[EX]|MONYY|([EB]|IS)8601DA)\d*(\.|$)": DAYS,
        r"(TIME|HHMM|TOD|TIMEAMPM|([EB]|IS)8601TM)\d*(\.|$)": Clock(1),
    }
    catalog: Any = None

    def format_of(self, name: str) -> str:
        """The name of a variable's format, without its width."""
        return (self.meta.original_variable_types.get(name) or "").rstrip("0123456789.")

    def labels(self, name: str, cells: pd.Series) -> dict[Code, str]:
        labels = (self.catalog or {}).get(self.format_of(name), {})
        return {as_code(code): text for code, text in labels.items() if text and code == code}


def _catalog_of(path: Path) -> Path | None:
    """The catalog with the data's name, or with SAS's usual one."""
    catalogs = {file.stem.lower(): file for file in path.parent.iterdir() if file.suffix.lower() == ".sas7bcat"}
    return catalogs.get(path.stem.lower()) or catalogs.get("formats")
