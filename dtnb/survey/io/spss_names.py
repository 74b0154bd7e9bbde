"""What SPSS takes as a name, and how long its labels may be."""

import re
import unicodedata
import zlib
from collections.abc import Iterable

from dtnb.survey.io.names import cut, legal_names

RESERVED = re.compile("all|and|by|eq|ge|gt|le|lt|ne|not|or|to|with", re.IGNORECASE)
NAME_BYTES, LABEL_BYTES, ANSWER_BYTES, MISSING_BYTES = 64, 255, 120, 8


def spss_names(names: Iterable[str]) -> list[str]:
    """Names that SPSS accepts and tells apart. A name that it accepts already stays.

    >>> spss_names(("age", "Age", "3 cars?", "by", "@1.income", "รายได้"))
    ['age', 'Age_2', 'v3_cars', 'vby', '@1.income', 'รายได้']
    """
    return legal_names(names, _legal, str.casefold)


def _legal(name: str, ending: str) -> str:
    """A name starts with a letter or @. Letters include the marks on them, of which Thai and Hindi are full."""
    plain = "".join(sign if sign in "_.@#$" or unicodedata.category(sign)[0] in "LMN" else " " for sign in name)
    if " " in plain or plain.endswith("."):
        plain = "_".join(plain.split()).strip("_.")
    is_allowed = (plain[:1].isalpha() or plain.startswith("@")) and not RESERVED.fullmatch(plain)
    whole = plain if is_allowed else f"v{plain}"
    if len(whole.encode()) > NAME_BYTES:  # numbering the names that are cut alike would depend on the other columns
        ending = f"_{zlib.crc32(name.encode(errors='replace')):08x}"[:7] + ending
    return cut(whole, NAME_BYTES - len(ending)).rstrip(".") + ending
