"""Numbers as people write them. Each gives a dash for NaN."""

import math

BLANK = "–"


def percent(share: float, digits: int = 0) -> str:
    """A share. One that is not quite none or all is never rounded to look so.

    >>> percent(0.4137), percent(0.4137, 1), percent(0.002), percent(0.999), percent(0)
    ('41%', '41.4%', '<1%', '>99%', '0%')
    """
    if math.isnan(share):
        return BLANK
    step, shown = 10.0**-digits, round(100 * share, digits)
    if shown in (0, 100) and 1e-12 < share < 1 - 1e-12:
        return f">{100 - step:.{digits}f}%" if shown else f"<{step:.{digits}f}%"
    return f"{shown:,.{digits}f}%"


def count(n: float) -> str:
    """A number of cases, with a decimal only where fractional cases make a small one uneven.

    >>> count(2464), count(3.38), count(1250.4)
    ('2,464', '3.4', '1,250')
    """
    if 1e-9 < n < 0.05:
        return "<0.1"
    return BLANK if math.isnan(n) else f"{n:,.{int(n < 100)}f}".removesuffix(".0")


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
    return f"{value:z,.{max(0, 2 - math.floor(math.log10(size)))}f}"


def p_value(log_p: float) -> str:
    """A p-value from its natural logarithm, which survives where the value would underflow.

    >>> p_value(math.log(0.0312)), p_value(-2000)
    ('0.031', '<0.001')
    """
    if math.isnan(log_p):
        return BLANK
    return "<0.001" if log_p < math.log(0.001) else f"{math.exp(min(log_p, 0)):.3f}"


def threshold(cut: float, digits: int = 4) -> str:
    """A cut, to at least this many digits and two decimals. Years get no comma.

    >>> threshold(28.0792058), threshold(1985.5), threshold(42500)
    ('28.08', '1985.5', '42,500')
    """
    if cut and not 1e-7 < abs(cut) < 1e15:
        return f"{cut:.{digits}g}"
    decimals = max(2, digits - 1 - math.floor(math.log10(abs(cut) or 1)))
    return f"{cut:z{',' * (abs(cut) >= 10_000)}.{decimals}f}".rstrip("0").rstrip(".")
