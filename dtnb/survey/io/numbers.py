"""Numbers as people type them: 1,234.5 or 1.234,5 or 12% or (3)."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtnb.errors import Error

SIGNS = "$€£¥%"
UNITS = ("cm", "kg", "km", "lbs", "岁", "元", "厘米", "公斤")
SYMBOL = f"(?:[{SIGNS}]|{'|'.join(UNITS)})"
REWRITES = (
    (r"^\((.*\d.*)\)$|^(.*\d)-$", r"-\1\2"),
    ("−", "-"),
    (rf"^([-+]?){SYMBOL} ?| ?{SYMBOL}$", r"\1"),
)
EMPTY, NA, NULL = pa.array(["", "NA", None], pa.large_string())
SHARE = r"^0?[.,]\d*[1-9]\d*$"  # 0.2, which may mean 20%
THOUSANDS = {".": "[, '’]", ",": "[. '’]"}
STYLES = {
    mark: rf"^[-+]?((\d+|[1-9]\d{{0,2}}({group}\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?$"
    for mark, group in THOUSANDS.items()
}


def decimal_mark(cells: Iterable[str], separator: str) -> str | None:
    """The mark that a file's cells show it to use. Without a sign, only comma-separated files are certain."""
    bare = {cell.strip(f"{SIGNS} ") for cell in cells}
    fits = {mark: set(filter(re.compile(style).match, bare)) for mark, style in STYLES.items()}
    points, commas = len(fits["."] - fits[","]), len(fits[","] - fits["."])
    if points or commas:
        return "." if points >= commas else ","
    has_commas = any("," in cell for cell in fits["."])
    return "." if separator == "," or (separator != ";" and not has_commas) else None


def is_number(cell: str) -> bool:
    """Whether a cell holds a number in either style."""
    return any(re.match(style, cell.strip(f"{SIGNS} ")) for style in STYLES.values())


def plain_numbers(texts: pa.Array) -> np.ndarray | None:
    """The numbers, if they are all as a program writes them, so that there is nothing to tidy or to note."""
    if any(text not in ("", "NA", None) and text[-1] not in "0123456789." for text in texts[:3].to_pylist()):
        return None  # a cast is slow to fail
    is_gap = pc.or_(pc.equal(texts, EMPTY), pc.equal(texts, NA))
    try:
        numbers = (pc.if_else(is_gap, NULL, texts) if is_gap.true_count else texts).cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    if not pc.all(pc.is_finite(numbers)).as_py() or _are_codes(texts):
        return None
    values = numbers.to_numpy(zero_copy_only=False)
    whole = _narrowed(values)
    return whole if whole is values or not has_match(texts, r"\.") else values  # 1.0 stays a float


def typed_numbers(name: str, texts: pa.Array, mark: str | None, is_certain: bool) -> tuple[np.ndarray, str]:
    """The number in each text, or NaN, and a note on how they were written.

    `mark` is the file's decimal mark, if known. Unless it `is_certain`, a column may show that it has another.
    """
    are_items = pc.all(pc.match_substring_regex(texts, r"^\(\d\d?\)$")).as_py()  # (1), (2) and (3) are no debts
    if are_items or _are_codes(texts):
        return np.full(len(texts), np.nan), ""
    bare, symbols = _without_symbols(texts)
    fits = {m: pc.match_substring_regex(bare, style).to_numpy(zero_copy_only=False) for m, style in STYLES.items()}
    if not is_certain and fits["."].sum() != fits[","].sum():
        mark = "." if fits["."].sum() > fits[","].sum() else ","
    numbers = bare.filter(fits[mark or "."])
    marked = numbers.filter(pc.match_substring_regex(numbers, "[.,]"))
    if mark is None and len(marked) and len(numbers) > len(texts) / 2:
        raise Error(
            f"{marked[0].as_py()!r} in {name!r} could have a decimal mark or a thousands separator. "
            "Say which with decimal='.' or decimal=','."
        )
    digits = pc.replace_substring_regex(numbers, THOUSANDS[mark or "."], "")
    values = np.full(len(texts), np.nan)
    values[fits[mark or "."]] = pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy()
    found = ["decimal commas"] * (mark == "," and has_match(digits, ","))
    found += ["thousands separators"] * (not digits.equals(numbers))
    found += [f"the unit {symbol}" if symbol in UNITS else f"{symbol} signs" for symbol in symbols]
    values[np.isinf(values)] = np.nan
    return _narrowed(values), f"Numbers written with {' and '.join(found)}." * bool(found)


def has_match(texts: pa.Array, pattern: str) -> bool:
    """Whether any of the texts holds the pattern."""
    return bool(len(texts) and pc.match_substring_regex(texts, pattern).true_count)


def _narrowed(values: np.ndarray) -> np.ndarray:
    """Integers, if all the numbers are whole."""
    return values.astype(int) if ((values == np.floor(values)) & (abs(values) < 2**53)).all() else values


def _are_codes(texts: pa.Array) -> bool:
    """Whether a text is all digits but no quantity: the code 01, or an id too long for a float."""
    return has_match(texts.filter(pc.ascii_is_decimal(texts)), r"^0.|^.{16}")


def _without_symbols(texts: pa.Array) -> tuple[pa.Array, list[str]]:
    """Signs in front, and no currency, percent sign or unit, unless the column mixes them."""
    bare = pc.utf8_normalize(texts, "NFKC")
    if not has_match(bare, rf"{SYMBOL}|[(−]|-$"):
        return bare, []
    symbols = [symbol for symbol in (*SIGNS, *UNITS) if pc.any(pc.match_substring(bare, symbol)).as_py()]
    has_shares = "%" in symbols and has_match(bare, SHARE)
    has_one_unit = len(symbols) == 1 and not has_shares
    for pattern, replacement in REWRITES[: 3 if has_one_unit else 2]:
        bare = pc.replace_substring_regex(bare, pattern, replacement)
    return bare, symbols if has_one_unit else []
