"""What the words of an answer mean, in English and Chinese."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from dtnb.survey.notes import listed as listed
from dtnb.survey.variable import Code, natural

NON_ANSWER = re.compile(
    r"(i )?(do ?n[o']?t|did ?n[o']?t) (know|recall|remember|recogni[sz]e|apply|answer)|dk|dk ?(na|ref|rf)|ref"
    r"|refus(ed|al|e)( to (answer|say))?"
    r"|(not|in) ?applicable|does ?n[o']?t apply|n ?a|nap|iap|no (answer|response|opinion|data)"
    r"|not (sure|asked( .*)?|answered|stated|ascertained|reported|available|in universe)|unsure|unknown"
    r"|missing( data| value)?|(never|not|have ?n[o']?t) heard( of| enough)?|skip(ped)?( on web)?|web blank|blank"
    r"|(can ?not|can'?t|hard to|difficult to|unable to) (say|choose|tell|remember|rate|judge|answer)"
    r"|(i('d| would)? )?(prefer|rather) not (to )?(say|answer|disclose|respond)|declined?( to (answer|state|say))?"
    r"|我?(不知道|不清楚|不确定|不记得)|说不清楚?|说不好|不好说|很?难说|记不清|拒绝?回?答|拒绝|不适用|未回?答|无回答"
    r"|没有?回答|不回答|不愿意?(回答|透露)|不方?便(回答|透露)|无法(回答|选择|判断)|缺失值?|跳过|未填写?|不详|未知"
    r"|不適用|拒絕回?答|不確定|保密|不想回答"
    r"|keine angabe|weiss nicht|verweigert|ne sai[st] pas|nsp|sans réponse|no sabe|no contesta"
)
UNDECIDED = re.compile(r"not sure|unsure|no opinion|hard to say|不确定|不確定|说不清|说不好|不好说|难说")
ASIDE = re.compile(r"\(.*?\)|\[.*?\]|\bvol\b\.?|do not read")
NUMBERING = re.compile(r"^\(?(-?\d{1,3}|[a-z])(\s*[)、=]|[.:](?!\d)|\s+-\s+(?!\d))\s*(?=[^\W_]|[$<>])")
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
    """Folded text without the numbering in front, as in "3. Agree"."""
    return NUMBERING.sub("", fold(text))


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
    parts = [part.strip(" .-:。") for part in re.split(r"[/,;、或]| or | - ", said)]
    return all(NON_ANSWER.fullmatch(part) for part in parts)


def non_answers(texts: Mapping[Code, str]) -> list[Code]:
    """The codes whose texts are non-answers. "3 = Not sure" is none when it is the midpoint of 1 to 5."""
    suspects = [code for code, text in texts.items() if is_non_answer(text)]
    valid = [code for code in texts if code not in suspects and not isinstance(code, str)] if suspects else []
    middle = (min(valid) + max(valid)) / 2 if valid else None
    return sorted(
        (code for code in suspects if not (code == middle and UNDECIDED.match(gist(texts[code])))), key=natural
    )


def is_no_number(text: str) -> bool:
    """Whether text in a column of numbers only marks the lack of one."""
    return bool(PLACEHOLDER.fullmatch(fold(text))) or is_non_answer(text)


def guarded(text: str) -> str:
    """Text that a spreadsheet would compute gains the apostrophe which says that it is text."""
    return f"'{text}" if FORMULA.match(text) else text


def unguarded(text: str) -> str:
    """The reverse of `guarded`."""
    return text[1:] if text.startswith("'") and FORMULA.match(text, 1) else text


def yes_no(question: str) -> dict[Code, str]:
    """Labels for the codes 0 and 1, in the language of the question."""
    return {0: "否", 1: "是"} if re.search("[一-鿿]", question) else {0: "No", 1: "Yes"}
