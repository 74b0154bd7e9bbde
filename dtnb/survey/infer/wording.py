"""What the words of an answer mean."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from dtnb.survey.infer import lexicon
from dtnb.survey.numbers import parse_number
from dtnb.survey.variable import Code, natural
from dtnb.text.words import Words

ASIDE = re.compile(r"\(.*?\)|\[.*?\]|\bvol\b\.?|do not read")
NUMBERING = re.compile(
    r"^\(?(-?\d{1,3}|[a-z])(\s*[)、=]|[.:](?!\d)|(?<=[a-h])\.|\s+-\s+(?!\d)|(?<=\d)-(?=[^\W\d]{2}))\s*(?=[^\W_]|[$<>])"
)
DECORATION = re.compile("^[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff ]+")  # an emoji in front
FORMULA = re.compile(r"'*\s*([-+](?![\d.]*$)|[=@].)", re.DOTALL)
PLACEHOLDER = re.compile(r"[-.?/*–—]*|nan|null|<na>|n\.a\.|k\. ?a\.?|#(n/[ad]|nv|[a-z/0]+[!?])|\(空\)")


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """Text without the differences that carry no meaning: case, spacing, character width, kind of quote."""
    return " ".join(unicodedata.normalize("NFKC", re.sub("[’´`]", "'", text)).casefold().split())


def spelling(text: str) -> str:
    """What the spellings of one answer share: folded text with one kind of dash and no last full stop."""
    return re.sub(r"(?<=\d) ?[-–—~] ?(?=\D?\d)", "-", fold(text)).removesuffix(".").removesuffix("。") or text


def gist(text: str) -> str:
    """Folded text without accents, or the numbering in front, as in "3. Agree"."""
    words = NUMBERING.sub("", DECORATION.sub("", fold(text)) or fold(text))
    if words.isascii():
        return words
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", words)))


@lru_cache(maxsize=4096)
def says(text: str, *kinds: str) -> bool:
    """Whether the text, apart from any asides, is one of these kinds of the word lists' patterns.

    >>> says("Oui (VOL.)", "yes"), says("Nothing else.", "nothing"), says("Yesterday", "yes")
    (True, True, False)
    """
    said = gist(text)
    return any(lexicon.pattern(*kinds).fullmatch(words.strip(" ()[].-:!。")) for words in {said, ASIDE.sub("", said)})


@lru_cache(maxsize=4096)
def is_non_answer(text: str) -> bool:
    """Whether a label says don't know, refused or not applicable, and nothing else.

    >>> is_non_answer("(VOL) Don't know/Refused"), is_non_answer("Refused a loan")
    (True, False)
    """
    said = gist(text).replace("n/a", "na")
    if said.endswith("(na)"):
        return True
    said = ASIDE.sub("", said).strip() or said.strip("()[]")
    parts = [part.strip(" .-:。") for part in re.split(r",? or |[/,;、・或]| - ", said)]
    return all(map(lexicon.pattern("dont_know", "no_data", "not_applicable", "not_asked").fullmatch, parts))


def non_answers(texts: Mapping[Code, str]) -> list[Code]:
    """The codes whose texts are non-answers. "3 = Not sure" is none when it is the midpoint of 1 to 5."""
    suspects = [code for code, text in texts.items() if is_non_answer(text)]
    valid = [code for code in texts if code not in suspects and not isinstance(code, str)] if suspects else []
    middle = (min(valid) + max(valid)) / 2 if valid else None
    midpoints = [code for code in suspects if code == middle and lexicon.pattern("undecided").match(gist(texts[code]))]
    return sorted(set(suspects).difference(midpoints), key=natural)


def is_no_number(text: str) -> bool:
    """Whether text in a column of numbers only marks the lack of one."""
    return bool(PLACEHOLDER.fullmatch(fold(text))) or is_non_answer(text)


def guarded(text: str) -> str:
    """Text that a spreadsheet would compute gains the apostrophe which says that it is text."""
    return f"'{text}" if FORMULA.match(text) else text


def unguarded(text: str) -> str:
    """The reverse of `guarded`."""
    return text[1:] if text.startswith("'") and FORMULA.match(text, 1) else text


def number_in(code: Code) -> float | None:
    """A code as a number. That of "10 - Extremely likely" is 10, and "18-24" has none."""
    if not isinstance(code, str):
        return code
    digits = re.findall(r"(?:(?<!\S)-)?\d(?:[\d.,]*\d)?", code)
    return parse_number(digits[0]) if len(digits) == 1 else None


def in_language_of(text: str, phrase: str) -> str:
    """A label of dtnb's own making, in Chinese if it goes with Chinese text."""
    return Words.suiting(None, re.sub("[A-Za-z]", "", text))(phrase)


def yes_no(question: str) -> dict[Code, str]:
    """Labels for the codes 0 and 1, in the language of the question."""
    return {0: in_language_of(question, "No"), 1: in_language_of(question, "Yes")}
