"""The one reading of text as a number, in the ways that people and programs write one."""

import math
import re
import unicodedata
from typing import NamedTuple

CURRENCIES = ("R$", "US$", "$", "€", "£", "¥", "₹", "₩", "₽", "EUR", "USD", "GBP", "CHF", "元", "円")
UNITS = ("%", "cm", "kg", "km", "lbs", "岁", "歳", "厘米", "公斤")
SYMBOL = "|".join(map(re.escape, CURRENCIES + UNITS))
WITH_SYMBOL = re.compile(rf"([-+]?)({SYMBOL}) ?(.+)|(.+?) ?({SYMBOL})")
DEBT = re.compile(r"\((.*\d.*)\)|(.*\d)-")  # as accountants write one

# By decimal mark: what may stand between thousands, and the whole of a number.
GROUPING = {".": ", '’", ",": ". '’"}
NUMBER = {
    mark: re.compile(
        rf"[-+]?(([1-9]\d{{0,2}}([{grouping}]\d{{3}})+|\d+)([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?",
        re.ASCII | re.IGNORECASE,
    )
    for mark, grouping in GROUPING.items()
}
PLAIN = {mark: str.maketrans(mark, ".", grouping) for mark, grouping in GROUPING.items()}


class Amount(NamedTuple):
    """A number, and the currency, percent sign or unit that it was written with, if any."""

    number: int | float
    unit: str


def parse_number(text: str, decimal: str = ".") -> int | float | None:
    """The finite number that the whole text spells, or None. Plain digits give an exact int, however many.

    >>> parse_number("1,234.5"), parse_number("1.234,5", ","), parse_number("−３"), parse_number("1,2")
    (1234.5, 1234.5, -3, None)
    """
    text = _in_ascii(text)
    if len(text) > 100 or not NUMBER[decimal].fullmatch(text):
        return None
    digits = text.translate(PLAIN[decimal])
    if digits.lstrip("+-").isdecimal():
        return int(digits)
    return float(digits) if math.isfinite(float(digits)) else None


def parse_amount(text: str, decimal: str = ".") -> Amount | None:
    """As `parse_number`, for text that may have a currency, a percent sign or a unit. 12% is 12.

    >>> parse_amount("($1,200.50)"), parse_amount("12 %").number, parse_amount("18-24岁")
    (Amount(number=-1200.5, unit='$'), 12, None)
    """
    if (number := parse_number(text, decimal)) is not None:
        return Amount(number, "")
    if len(text) > 100:
        return None
    text, unit = _in_ascii(text), ""
    if debt := DEBT.fullmatch(text):
        text = f"-{debt[1] or debt[2]}"
    if found := WITH_SYMBOL.fullmatch(text):
        text, unit = found[4] or found[1] + found[3], found[2] or found[5]
    number = parse_number(text, decimal)
    return None if number is None else Amount(number, unit)


def _in_ascii(text: str) -> str:
    """Full-width digits, unbreakable spaces and the minus sign as their ordinary selves."""
    if text.isascii():
        return text.strip()
    return "" if re.search("[⁰¹²³⁴-⁹₀-₉]", text) else unicodedata.normalize("NFKC", text).replace("−", "-").strip()
