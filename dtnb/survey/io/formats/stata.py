"""Stata's .dta files."""

import re
import struct
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from dtnb.survey.io.labelled import extras
from dtnb.survey.io.labelled.dictionary import Clock, Dictionary, iconv_name, likeliest_encoding
from dtnb.survey.io.notes import FileNote
from dtnb.survey.io.options import ReadOptions
from dtnb.survey.survey import Survey

EPOCH = np.datetime64("1960-01-01", "us")
DAYS, MILLISECONDS = Clock(86400, EPOCH), Clock(0.001, EPOCH)
DURATION = "%tcHH:MM:SS"

# The layout of format 118 is in Stata's "help dta". A map gives the byte at which each section starts.
IN_UTF8 = re.compile(rb"<stata_dta><header><release>1(18|19|2\d)")
HEADER = re.compile(rb"<stata_dta><header><release>118.*?LSF.*?<timestamp>(.*?)</timestamp></header><map>", re.DOTALL)
MAP, NAMES, CHARACTERISTICS = struct.Struct("<14Q"), 3, 8
NAME_BYTES = 129


def read(path: Path, options: ReadOptions) -> Survey:
    """A .dta file. Before Stata 14 it does not say what its text is in."""
    with path.open("rb") as opened:
        is_utf8 = IN_UTF8.match(opened.read(40))
    encoding = options.encoding or ("utf-8" if is_utf8 else likeliest_encoding(path, pyreadstat.read_dta))
    file = Stata(path, pyreadstat.read_dta, user_missing=True, encoding=iconv_name(encoding))
    file.extras = _extras(path)
    return file.survey(options, [FileNote.FORMAT_AND_ENCODING(format="Stata", encoding=encoding)])


class Stata(Dictionary):
    """A Stata file's dictionary. Weeks, months and quarters stay the numbers that they are stored as."""

    program = "Stata"
    clocks = {f"{DURATION}$": Clock(0.001), "%-?t[cC]": MILLISECONDS, "%-?t?d": DAYS}  # noqa: RUF012

    def load(self, **settings: Any) -> tuple[pd.DataFrame, Any]:
        """In a column of integers, pyreadstat leaves chance bytes for a "." that comes after a letter such as .a."""
        frame, meta = super().load(**settings)
        if lettered := [name for name in meta.missing_user_values if "int" in meta.readstat_variable_types[name]]:
            numbers = super().load(usecols=lettered, user_missing=False)[0]
            for name in lettered:
                frame[name] = frame[name].where(frame[name].isin(meta.missing_user_values[name]), numbers[name])
        return frame, meta


def _extras(path: Path) -> extras.Extras | None:
    """Those among the file's characteristics, unless Stata has saved the file since, which changes its time stamp."""
    with path.open("rb") as file:
        if not (header := HEADER.match(start := file.read(1000))):
            return None
        first, last = MAP.unpack_from(start, header.end())[CHARACTERISTICS:][:2]
        file.seek(first)
        section = file.read(max(0, min(last, path.stat().st_size) - first))
    parts = re.findall(rb"dtnb\d+\0+([^\0]*)\0</ch>", section)
    return extras.unpacked(b"".join(parts[1:]).decode("latin-1")) if parts[:1] == [header[1][1:]] else None
