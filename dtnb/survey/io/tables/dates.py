"""Dates as people type them: 2024-01-31, 2024年1月31日, 31/01/2024, 1/31/24 or 31 Jan 2024."""

import re

import pandas as pd

MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
YEAR_FIRST = r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?"
YEAR_LAST = r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})"
DAY_AND_MONTH = r"(\d\d?/\d\d?/|\d\d\.\d\d\.)"
SHORT_YEAR = rf"{DAY_AND_MONTH}\d\d\b"
IN_WORDS = rf"(\d\d?[- ]{MONTH}|{MONTH} \d\d?,)[- ]\d{{4}}"
ZONE = r" (GMT|UTC)([-+]\d\d?(:\d\d)?)?$"  # as Google Forms writes it; the local time is kept
DOTTED_CLOCK = r" (\d\d?)\.(\d\d)\.(\d\d)$"
CLOCK = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[AaPp][Mm]|Z|[-+]\d\d:?\d\d)?")
DATE = re.compile(f"({YEAR_FIRST}|{YEAR_LAST}|{SHORT_YEAR}|{IN_WORDS})([ T]{CLOCK.pattern}({ZONE})?|{DOTTED_CLOCK})?$")


def typed_dates(texts: list[str]) -> pd.DatetimeIndex | None:
    """The dates, or None if one is impossible or nothing shows whether the day or the month comes first.

    Each text is a `DATE`, or empty.
    """
    lines = "\n".join(texts)  # so that each pattern is applied once

    def has(pattern: str) -> bool:
        return bool(re.search(f"\n{pattern}", f"\n{lines}"))

    day_first, month_first = has(r"(1[3-9]|[23]\d)[-/.]\d"), has(r"\d\d?[-/.](1[3-9]|[23]\d)[-/.]")
    if day_first == month_first and has(r"\d\d?[-/.]\d"):
        return None
    for pattern, replacement in (
        (ZONE, ""),
        (DOTTED_CLOCK, r" \1:\2:\3"),
        (rf"^(?!\d{{4}}-){YEAR_FIRST}", r"\1-\2-\3"),
        (rf"^{DAY_AND_MONTH}(?=[0-4]\d\b)", r"\g<1>20"),
        (rf"^{DAY_AND_MONTH}(?=[5-9]\d\b)", r"\g<1>19"),
        (f"^{YEAR_LAST}", r"\3-\2-\1" if day_first else r"\3-\1-\2"),
    ):
        lines = re.sub(pattern, replacement, lines, flags=re.MULTILINE)
    times = pd.to_datetime(lines.split("\n"), errors="coerce", format="mixed", utc=True, cache=False)
    return times.tz_localize(None) if times.isna().sum() == texts.count("") else None
