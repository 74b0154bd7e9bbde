"""A column's texts as numbers. One cell can be read in two ways, so the column and the file decide."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtnb.errors import Error
from dtnb.survey.infer.multiple import could_be_lists
from dtnb.survey.numbers import CURRENCIES, Amount, parse_amount

MOST_DIGITS = 15  # of a whole number that a float or a spreadsheet keeps exactly
OTHER_MARK = {".": ",", ",": "."}
GAPS, NULL = pa.array(["", "NA"], pa.string()), pa.scalar(None, pa.string())


class Decimal(NamedTuple):
    """A file's decimal mark, if it is known. Unless it `is_stated`, a column may show that it has the other."""

    mark: str | None
    is_stated: bool = False
    could_be_comma: bool = False
    """Whether the file's own cells speak for decimal commas."""

    @classmethod
    def shown_by(cls, cells: Iterable[str], separator: str) -> "Decimal":
        """The mark that more cells need. If none does, only the separator can tell."""
        marked = [cell for cell in cells if len(cell) < 30 and ("." in cell or "," in cell)]
        if separator == ",":
            marked = [cell for cell in marked if not re.fullmatch(r"[1-9]\d?,[1-9]\d?", cell)]  # perhaps two ticks
        fits = {mark: {cell for cell in marked if parse_amount(cell, mark)} for mark in ".,"}
        points, commas = len(fits["."] - fits[","]), len(fits[","] - fits["."])
        if points or commas:
            return cls("." if points >= commas else ",", could_be_comma=points < commas)
        has_commas = any("," in cell for cell in fits["."])
        return cls("." if separator == "," or (separator != ";" and not has_commas) else None)


def is_number(cell: str) -> bool:
    """Whether a cell holds a number under either decimal mark."""
    return bool(parse_amount(cell) or parse_amount(cell, ","))


def plain_numbers(texts: pa.Array) -> np.ndarray | None:
    """The numbers, if all are as a program writes them, with "" or NA for none. Arrow converts such at once."""
    if not all(text in ("", "NA", None) or is_number(text) for text in texts[:3].to_pylist()):
        return None  # a cast is slow to fail
    try:
        numbers = pc.if_else(pc.is_in(texts, GAPS), NULL, texts).cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    values, is_whole = numbers.to_numpy(zero_copy_only=False), pc.ascii_is_decimal(pc.ascii_ltrim(texts, "+-"))
    if np.isfinite(values).sum() < len(values) - numbers.null_count or _has_codes(texts.filter(is_whole)):
        return None
    return values if is_whole.false_count else values.astype(int)


def _has_codes(digits: pa.Array) -> bool:
    """Whether some of these whole numbers are no quantities: the code 01, or an id too long for a float."""
    lengths, has_zero = pc.binary_length(digits).to_numpy(), np.asarray(pc.starts_with(digits, "0"), bool)
    return bool((lengths > np.where(has_zero, 1, MOST_DIGITS)).any())


def are_lists(name: str, texts: list[str], decimal: Decimal) -> bool:
    """Whether cells such as "1,2" are the codes that were ticked, and no decimals."""
    joined = [text for text in texts if "," in text]
    if not joined or (decimal.is_stated and decimal.mark == ","):
        return False
    if decimal.is_stated and not decimal.could_be_comma:
        return all(re.fullmatch(r"\d\d?(,\d\d?)+", text) for text in joined)
    if not could_be_lists(texts) or all(re.fullmatch(r"\d+,\d\d", text) for text in joined):  # as cents are
        return False
    if decimal.could_be_comma and not decimal.is_stated and all(text.count(",") == 1 for text in joined):
        raise Error(
            f"{max(texts, key=len)!r} in {name!r} could be a number, or two answers that were ticked. "
            "Say decimal=',' for numbers, or decimal='.' for answers."
        )
    return True


def amounts_of(name: str, texts: list[str], decimal: Decimal) -> list[Amount | None]:
    """What each text amounts to, or None. Where units are mixed, only bare numbers count."""
    if all(re.fullmatch(r"\(\d\d?\)", text) for text in texts):  # (1), (2) and (3) are no debts
        return [None] * len(texts)
    mark = _mark_of(name, texts, decimal)
    amounts = [_exact(parse_amount(text, mark)) for text in texts]
    units = {amount.unit for amount in amounts if amount} - {""}
    has_shares = "%" in units and any(amount and not amount.unit and 0 < amount.number < 1 for amount in amounts)
    if len(units) > 1 or has_shares:
        return [amount if amount and not amount.unit else None for amount in amounts]
    return amounts


def _exact(amount: Amount | None) -> Amount | None:
    """So many digits are an id, which a float would round."""
    is_id = amount and isinstance(amount.number, int) and abs(amount.number) >= 10**MOST_DIGITS
    return None if is_id else amount


def _mark_of(name: str, texts: list[str], decimal: Decimal) -> str:
    """The column's decimal mark."""
    marked = [text for text in texts if "." in text or "," in text]
    if not marked or (decimal.is_stated and not decimal.could_be_comma):
        return decimal.mark or "."
    fits = {mark: [text for text in marked if parse_amount(text, mark)] for mark in ".,"}
    if decimal.is_stated and decimal.mark and fits[decimal.mark]:
        return decimal.mark
    if len(fits["."]) != len(fits[","]):
        return max(fits, key=lambda mark: len(fits[mark]))
    for mark, other in OTHER_MARK.items():
        if (
            fits[mark]
            and all(mark in text for text in fits[mark])
            and fits[mark] == fits[other]
            and _parts_thousands(mark, texts)
        ):
            return other
    if decimal.mark is None and fits["."] and sum(map(is_number, texts)) > len(texts) / 2:
        raise Error(
            f"{fits['.'][0]!r} in {name!r} could have a decimal mark or a thousands separator. "
            "Say which with decimal='.' or decimal=','."
        )
    return decimal.mark or "."


def _parts_thousands(mark: str, texts: list[str]) -> bool:
    """Whether a mark that is always followed by three digits is no decimal one.

    Money has no thousandths, except at the petrol pump. And nobody writes 1.200 for 1.2 beside a bare 950.
    """
    amounts = {text: amount for text in texts if (amount := parse_amount(text, mark))}
    marked = [amount for text, amount in amounts.items() if mark in text]
    round_ones = sum(bool(re.search(rf"[{mark}]\d\d0", text)) for text in amounts)
    if any(amount.unit in CURRENCIES for amount in marked):
        return 2 * round_ones > len(marked) or any(abs(amount.number) >= 10 for amount in amounts.values())
    return round_ones > 0 and any(mark not in text and amount.number >= 100 for text, amount in amounts.items())
