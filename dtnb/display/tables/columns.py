"""A table's columns, and how their values are written."""

import math
from collections.abc import Callable, Collection
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import pandas as pd

from dtnb.text import formats

FLAG = "*"


@dataclass(frozen=True)
class Format:
    """How a value is written as text, and in a spreadsheet.

    >>> PERCENT.write(0.0625), COUNT.write(2464.0), P_VALUE.write(3e-9)
    ('6.3%', '2,464', '3.0e-09')
    """

    write: Callable[[Any], str]
    excel: str = "General"
    is_figure: bool = True
    """False for what names a row. That is aligned left, and never withheld."""


def decimals(places: int) -> Format:
    """A number with so many decimal places."""
    return Format(lambda value: formats.fixed(value, places), f"#,##0.{'0' * places}".rstrip("."))


def fitted(values: Any, digits: int = 4) -> Format:
    """The decimal places that give the largest of these values so many digits, so that a column lines up.

    >>> fitted([0.01234, 0.5]).write(0.01234), fitted([12345.6]).write(12345.6)
    ('0.0123', '12,346')
    """
    sizes = np.abs(np.asarray(values, float))
    largest = sizes[np.isfinite(sizes)].max(initial=0) or 1
    places = max(0, digits - 1 - math.floor(math.log10(largest)))
    return decimals(places) if places <= 9 and largest < 1e15 else Format("{:.3e}".format, "0.000E+00")


def counted(values: Any) -> Format:
    """For numbers of cases, which weights or shared cases may make fractional.

    >>> counted([15, 20.7]).write(15), counted([15, 2000]).write(15), counted([0.25]).write(0.25)
    ('15.0', '15', '0.2500')
    """
    numbers = np.nan_to_num(values)
    if np.allclose(numbers, numbers.round(), rtol=1e-9, atol=0):
        return decimals(0)
    return decimals(1) if 10 <= numbers.max() < 1000 else fitted(numbers)


TEXT = Format(str, "@", is_figure=False)
ID = Format("{:.0f}".format, "0", is_figure=False)
COUNT = Format(formats.count, "#,##0")
PERCENT = Format(lambda share: formats.percent(share, 1), "0.0%")
P_VALUE = Format(lambda p: formats.p_value(math.log(p) if p else -math.inf, exact=True), "[<0.001]0.0E+00;0.000")


@dataclass(frozen=True)
class TableColumn:
    """One column as it is shown. `key`, `until`, `flag` and `base` name columns of the table's frame."""

    key: str
    heading: str
    format: Format = TEXT
    spanner: str = ""
    """A heading above this column and its neighbours that have the same."""
    _: KW_ONLY
    bar: float | None = None
    """Draw a bar under each value, which this value would fill."""
    until: str = ""
    """The upper end of an interval that starts at `key`."""
    flag: str = ""
    """Where this is true the value gets a star, which a note should explain."""
    base: str = ""
    """The respondents behind each value, if not the table's `base`."""
    highlighted: Collection[int] = ()
    """The positions of the rows whose value stands out."""

    def texts(self, frame: pd.DataFrame) -> list[str]:
        """Each row's value as text; empty where there is none."""
        texts = self._written(frame[self.key])
        if self.until:
            ends = zip(texts, self._written(frame[self.until]), strict=True)
            texts = [low and high and f"{low.removesuffix('%')} – {high}" for low, high in ends]
        if self.flag:
            flags = frame[self.flag].tolist()
            texts = [FLAG + text if text and flag is True else text for text, flag in zip(texts, flags, strict=True)]
        return texts

    def _written(self, values: pd.Series) -> list[str]:
        write, cells = self.format.write, zip(values.tolist(), values.isna().tolist(), strict=True)
        return ["" if is_blank else write(value) for value, is_blank in cells]
