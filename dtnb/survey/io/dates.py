"""Dates as people type them: 2024-01-31, 2024年1月31日, 31/01/2024, 1/31/24 or 31 Jan 2024."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtnb.survey.io.numbers import has_match

MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
YEAR_FIRST = r"^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?"
YEAR_LAST = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4})"
SHORT_YEAR = r"^(\d\d?/\d\d?/|\d\d\.\d\d\.)\d\d\b"
IN_WORDS = rf"^(\d\d?[- ]{MONTH}|{MONTH} \d\d?,)[- ]\d{{4}}"
ZONE = r" (GMT|UTC)([-+]\d\d?(:\d\d)?)?$"  # as Google Forms writes it; the local time is kept
CLOCK = r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[AaPp][Mm]|Z|[-+]\d\d:?\d\d)?"
DATE = f"({YEAR_FIRST}|{YEAR_LAST}|{SHORT_YEAR}|{IN_WORDS})([ T]{CLOCK}({ZONE})?)?$"


def typed_dates(texts: pa.Array) -> pd.DatetimeIndex | None:
    """The dates, or None if one is impossible or nothing shows whether the day or the month comes first."""
    texts = pc.replace_substring_regex(pc.replace_substring_regex(texts, ZONE, ""), YEAR_FIRST, r"\1-\2-\3")
    day_first = has_match(texts, r"^(1[3-9]|[23]\d)[-/.]\d")
    month_first = has_match(texts, r"^\d\d?[-/.](1[3-9]|[23]\d)[-/.]")
    if has_match(texts, r"^\d\d?[-/.]\d") and day_first == month_first:
        return None
    texts = pc.replace_substring_regex(texts, YEAR_LAST, r"\3-\2-\1" if day_first else r"\3-\1-\2")
    day_first = day_first and has_match(texts, SHORT_YEAR)
    times = pd.to_datetime(texts.to_pylist(), errors="coerce", dayfirst=day_first, format="mixed", utc=True)
    return times.tz_localize(None) if times.isna().sum() == texts.null_count else None
