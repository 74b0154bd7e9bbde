"""The room that text takes, from a table and never from a font, so that a picture is the same on every machine."""

import functools
import re
import unicodedata

from dtnb.text.formats import ELLIPSIS, fitting, shortened

# Hundredths of an em for ASCII from the space on: the wider of Arial (as Helvetica) and Noto Sans CJK.
_REGULAR = (
    "28 32 47 56 56 92 68 28 34 34 47 58 28 35 28 39 56 56 56 56 56 56 56 56 56 56 28 28 58 58 58 56 "
    "102 67 67 72 72 67 61 78 73 29 54 67 56 83 72 78 67 78 72 67 61 72 67 94 67 67 61 34 39 34 56 56 "
    "61 56 62 51 62 56 32 56 61 28 28 55 28 93 61 61 62 62 39 50 38 61 52 80 50 52 50 34 27 34 58"
)
_BOLD = (
    "28 37 57 59 59 96 74 32 38 38 51 59 32 37 32 39 59 59 59 59 59 59 59 59 59 59 33 33 59 59 59 61 "
    "101 72 72 72 72 67 61 78 76 33 57 72 61 85 75 78 67 78 72 67 62 75 67 94 67 67 61 38 39 38 59 57 "
    "63 59 64 56 64 58 37 61 64 30 31 60 32 96 64 63 64 64 44 56 42 64 58 86 58 58 51 39 30 39 59"
)
_ASCII = [[int(width) / 100 for width in table.split()] for table in (_REGULAR, _BOLD)]
_NARROW = {"–": 0.59, "·": 0.38, "‘": 0.38, "’": 0.38, "“": 0.66, "”": 0.66}
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")
_CJK = "\u2e80-\ud7a3\uf900-\ufaff\uff00-\uffef"
_WORD = re.compile(
    rf"or no answer|up to [-\d.,]{{1,9}} ?|"
    rf"[（《「]*(?:(?<= )[{_CJK}]{{2,10}}$|[{_CJK}]|[^ /{_CJK}]+/?|/)[，。、；：？！）》」,;)]* ?| "
)
"""What a line may break after. Chinese breaks anywhere, except on the wrong side of a punctuation mark, and in
the short gloss that ends a bilingual label."""


def printable(text: str) -> str:
    """Text on one line, without the characters that XML forbids."""
    return _UNPRINTABLE.sub(" ", text).strip()


@functools.lru_cache(4096)
def _ems(character: str, bold: bool) -> float:
    base = unicodedata.normalize("NFD", character)[0]
    if " " <= base <= "~" and (base == character or base.isalpha()):
        return _ASCII[bold][ord(base) - 32] + 0.05 * (base != character)
    if unicodedata.combining(character):
        return 0
    if character.islower():
        return 1.0 if character in "æœжмфшщыю" else 0.72
    is_chinese = re.match(f"[{_CJK}]", character)
    return _NARROW.get(character, 1.0 if is_chinese or character in "…—" else 1.3 if base > "\u25ff" else 1.1)


@functools.lru_cache(8192)
def width(text: str, size: float, bold: bool = False) -> float:
    """The most pixels that a line takes.

    >>> width("年龄", 12), round(width("Age", 12), 1)
    (24.0, 21.5)
    """
    return size * sum(_ems(character, bold) for character in text)


def wrap(
    text: str, room: float, size: float, bold: bool = False, most: int | None = None, taken: float = 0
) -> list[str]:
    """Lines that fit in `room`. Past `most` of them the middle is left out, since endings tell items apart.

    Of the first line, `taken` is not free.

    >>> wrap("How satisfied are you, all in all, with the food?", 110, 12, most=2)
    ['How satisfied are', '… with the food?']
    """
    text = printable(text)
    lines = _lines(text, room, size, bold, taken)
    if most is None or len(lines) <= most:
        return lines
    measure = functools.partial(width, size=size, bold=bold)
    if most == 1:
        return [shortened(text, room - taken, measure, tail=0)]
    end = fitting(text[::-1], room - measure(f"{ELLIPSIS} "), measure)[::-1]
    return [*lines[: most - 1], f"{ELLIPSIS} " + (end.partition(" ")[2] if " " in end[:12] else end)]


def _lines(text: str, room: float, size: float, bold: bool, taken: float) -> list[str]:
    if width(text, size, bold) <= room - taken:
        return [text] if text else []
    lines, used = [""], taken
    for word in _WORD.findall(text):
        for piece in [word] if width(word.rstrip(), size, bold) <= room - (0 if lines[0] else taken) else word:
            if lines[-1] and used + width(piece.rstrip(), size, bold) > room:
                lines.append("")
                used = 0.0
            lines[-1] += piece
            used += width(piece, size, bold)
    return [line.strip() for line in lines if line.strip()]
