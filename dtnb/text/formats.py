"""Numbers as people write them, and long text made short. NaN is written as a dash."""

import itertools
import math
import unicodedata
from collections.abc import Callable

BLANK = "–"
ELLIPSIS = "…"


def fixed(value: float, places: int = 0, thousands: str = ",") -> str:
    """A number with so many decimal places. All others are written through this: a half rounds up, as in SPSS.

    >>> fixed(6.25, 1), fixed(1234.5), fixed(-0.001, 2)
    ('6.3', '1,235', '0.00')
    """
    if not math.isfinite(value):
        return BLANK
    nudge = min(1e-12 * abs(value), 1e-4 * 10.0**-places)  # lifts a half that the float holds a hair too low
    return f"{value + math.copysign(nudge, value):z{thousands}.{places}f}"


def percent(share: float, digits: int = 0) -> str:
    """A share. One that is not quite none or all is never rounded to look so.

    >>> percent(0.4137), percent(0.0625, 1), percent(0.002), percent(0.999), percent(0)
    ('41%', '6.3%', '<1%', '>99%', '0%')
    """
    if not math.isfinite(share):
        return BLANK
    shown, step = fixed(100 * share, digits), 10.0**-digits
    if 1e-12 < share < 1 - 1e-12 and float(shown) in (0, 100):
        return f">{fixed(100 - step, digits)}%" if float(shown) else f"<{fixed(step, digits)}%"
    return f"{shown}%"


def count(n: float) -> str:
    """A number of cases, with a decimal only where fractional cases make a small one uneven.

    >>> count(2464), count(3.38), count(1250.4)
    ('2,464', '3.4', '1,250')
    """
    return "<0.1" if 1e-9 < n < 0.05 else fixed(n, 1 if n < 100 else 0).removesuffix(".0")


def mean(value: float, spread: float | None = None) -> str:
    """A value of a scale target, to three digits of `spread`, which keeps a column's decimals alike.

    >>> mean(30.128), mean(41250.7), mean(0.01234), mean(1985.26, spread=12)
    ('30.1', '41,251', '0.0123', '1,985.3')
    """
    if not math.isfinite(value):
        return BLANK
    size = abs(spread if spread and math.isfinite(spread) else value) or 100
    if not 1e-7 < size < 1e15:
        return f"{value:.3g}"
    return fixed(value, max(0, 2 - math.floor(math.log10(size))))


def p_value(log_p: float, exact: bool = False) -> str:
    """A p-value from its natural logarithm. If `exact`, a tiny one keeps its size, so that a table can rank them.

    >>> p_value(math.log(0.0312)), p_value(-20), p_value(-20, exact=True)
    ('0.031', '<0.001', '2.1e-09')
    """
    p = math.exp(min(log_p, 0))
    if not p < 0.001:
        return fixed(p, 3)
    if not exact:
        return "<0.001"
    return f"{p:.1e}" if p >= 1e-300 else "<1e-300"


def threshold(cut: float, digits: int = 4) -> str:
    """A cut, to at least this many digits and two decimals. Years get no comma.

    >>> threshold(28.0792058), threshold(1985.5), threshold(42500)
    ('28.08', '1985.5', '42,500')
    """
    if cut and not 1e-7 < abs(cut) < 1e15:
        return f"{cut:.{digits}g}"
    places = max(2, digits - 1 - math.floor(math.log10(abs(cut) or 1)))
    return fixed(cut, places, "," if abs(cut) >= 10_000 else "").rstrip("0").rstrip(".")


def text_width(text: str) -> int:
    """The places that a line takes in a fixed-width font, where a Chinese character takes two."""
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def shortened(text: str, room: float, width: Callable[[str], float] = text_width, tail: float = 0.5) -> str:
    """Text on one line within `room`, as `width` measures it. Its middle gives way, since endings tell items apart.

    `tail` is the share of the room that the ending gets.

    >>> shortened("How satisfied are you with the price of it?", 32), shortened("受教育年限", 9)
    ('How satisfied are … price of it?', '受教…年限')
    """
    line = " ".join(text.split())
    if width(line) <= room:
        return line
    room -= width(ELLIPSIS)
    end = fitting(line[::-1], room * tail, width)[::-1]
    end = _whole_words(end[::-1], line[::-1])[::-1]
    return _whole_words(fitting(line, room - width(end), width), line) + ELLIPSIS + end


def _whole_words(start: str, line: str) -> str:
    """The start of a line without a broken word at its end, unless that is half of it."""
    words, space, broken = start.rpartition(" ")
    return words + space if line[len(start) :][:1] != " " and len(broken) < min(12, len(words)) else start


def fitting(text: str, room: float, width: Callable[[str], float] = text_width) -> str:
    """As much of the start of a text as fits in `room`."""
    ends = itertools.accumulate(map(width, text))
    return text[: sum(1 for _ in itertools.takewhile(lambda end: end <= room, ends))]
