"""Telling what respondents typed from the options that they chose."""

import re
from collections.abc import Mapping
from functools import lru_cache

from dtnb.survey.infer import lexicon
from dtnb.survey.infer.wording import gist, is_no_number, says
from dtnb.survey.variable import Code

FEWEST = 5  # respondents who must share a sentence before it is shown
SENTENCE = re.compile(rf"(?:\S+\s+){{3}}\S|(?:{lexicon.CHARACTER}\W*){{7}}|\s\S*[^\W\d][.!?]$|\S@\S|://")


@lru_cache(maxsize=4096)
def is_sentence(text: Code) -> bool:
    """Whether a text is long enough to be someone's own words, or is an address.

    >>> is_sentence("My boss never listens"), is_sentence("New South Wales"), is_sentence("Prefer not to say")
    (True, False, False)
    """
    return isinstance(text, str) and bool(SENTENCE.search(text[:300].strip())) and not is_no_number(text)


def is_open_question(counts: Mapping[Code, int], question: str, rows: int) -> bool:
    """Whether the answers are typed ones, once "none", "no comment" and the like are put aside.

    >>> is_open_question({"none": 400, "The bus is always late": 1, "More trams, and cheap": 1, "Ok": 1}, "q9", 500)
    True
    """
    once = [code for code, count in counts.items() if count == 1]
    if once and len(counts) > 1 and sum(counts.values()) < rows / 2 and _invites_text(question, "write_in"):
        return True
    if once and max(counts.values()) < 3 and (any(map(is_sentence, once[:1000])) or _invites_text(question)):
        return rows > 4 * FEWEST
    if len(once) < 3 or not (sum(map(is_sentence, once[:1000])) >= 2 or _invites_text(question)):
        return False
    common = {str(code): count for code, count in counts.items() if count >= FEWEST}
    nothing = sum(count for text, count in common.items() if says(text, "nothing") or is_no_number(text))
    said = sum(counts.values()) - nothing
    return (nothing > 0 or len(once) >= 2 * FEWEST or _invites_text(question)) and len(once) > 0.4 * said


def private(counts: Mapping[Code, float], respondents: float) -> set[Code]:
    """The texts that must not be shown: rare sentences and, where several show that people typed, all rare texts.

    >>> sorted(private({"Bus": 90, "Tram": 2, "I ride with my aunt": 1}, 93))
    ['I ride with my aunt']
    """
    fewest = min(FEWEST, max(2, respondents / 5))  # what a fifth of a handful of people say was offered to them
    rare: set[Code] = {code for code, count in counts.items() if count < fewest and isinstance(code, str)}
    sentences = set(filter(is_sentence, rare))
    were_typed = sum(counts[text] <= 1 for text in sentences) >= 2 and len(rare) < len(counts)
    return rare if were_typed else sentences


def _invites_text(question: str, kind: str = "open_question") -> bool:
    words = gist(question.replace("_", " ")).rstrip("])）")
    return bool(lexicon.whole_words(lexicon.pattern(kind).pattern).search(words))
