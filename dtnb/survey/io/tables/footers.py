"""Totals and footnotes below a table."""

import re
from collections.abc import Iterator

import numpy as np

from dtnb.survey.numbers import parse_amount

TOTAL = re.compile(r"((grand )?totals?|sum|合计|总计)[:：]?", re.IGNORECASE)
FOOTNOTE = re.compile(r"```|[#*] |(sources?|notes?|base|注|备注|数据来源|来源) ?[:：]", re.IGNORECASE)


def is_footer(row: list[str]) -> bool:
    """Whether a row would be a total or a footnote, if no data came after it."""
    first = next(filter(str.strip, row), "").strip()
    if not (len(row) > 1 and (TOTAL.fullmatch(first) or FOOTNOTE.match(first))):
        return False
    rest = "".join(row).replace(first, "", 1)
    return not (any(map(str.isalpha, rest)) if TOTAL.fullmatch(first) else rest.strip())


def is_below_the_data(footer: list[str], rows: Iterator[list[str]]) -> bool:
    """A full last row that says "Total" may be an answer. It is none if it sums a column or stands under numbers."""
    if not all(footer):
        return True
    sums = np.array([[_number(cell or "0") for cell in row] for row in rows]).sum(axis=0)
    stated = list(map(_number, footer))
    return bool(not sums.shape or not np.isnan(sums[0]) or np.isclose(sums, stated, rtol=1e-3).any())


def _number(cell: str) -> float:
    amount = parse_amount(cell) or parse_amount(cell, ",")
    return amount.number if amount else np.nan
