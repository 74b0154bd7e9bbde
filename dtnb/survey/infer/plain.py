"""A question or an answer without its number, its markup, and what was meant for the interviewer."""

import html
import re
from functools import lru_cache

from dtnb.survey.infer.wording import says

GAP = "…"  # where the interviewer was to read an item or the answers
MARKUP = re.compile(r"</?(b|i|u|p|br|em|strong|span|div|font)\b[^<>]*>")
ENTITY = re.compile(r"&(nbsp|amp|lt|gt|quot|#39);")
NUMBER = re.compile(
    r"""(?:Q|Question\ |Frage\ |[A-Z]\.(?=[A-Z]?\d))\.?[A-Z]?\d\w*(?:\.\d+)*(?:\ ?[-.:)、]\ ?|\ )  # Q.A14a
      | Q\.[A-Z]+\  | [A-Z]{1,3}\d{1,3}[a-z]{0,2}[.:)]\  | \w+\[\w+\]\.\                       # B2. Ag[SQ1].
      | (?:[A-Z][A-Z\d_]{2,}[a-z]?|[A-Z][a-z]+[A-Z]\w*)\.\ (?=\W*[A-Z])                          # AGE. PuLQ1.
      | \d{1,3}(?:\.\d{1,2})*[a-z]?(?:\ ?[.)、．]\ ?|\ -\ )(?!\d)                                # 12. 3、""",
    re.VERBOSE,
)
BRACKETS = re.compile(r" ?(?:\[([^\[\]]*)(?:\]|$)|[(（【{]([^()（）【】{}]*)[)）】}])")
SENTENCE = re.compile(
    r"(?<=[.?!])(?<!\b[A-Z]\.)(?<!\.[a-z]\.) +(?![a-z\]…])|(?<=[。？！])|\s*\n\s*"
    r"|(?<=[A-Z\d)]:) +|(?<=\.\.\.)(?=[A-Z])"
)
SHOUTED = re.compile(
    r"\W*(ASK|IF|READ|SHOW|CODE|PROBE|RANDOMI[SZ]E|ROTATE|DO NOT|NOTE|RECORD|SELECT"
    r"|SINGLE|MULTI|INSTRUCTION|INTERVIEWER|ENTER|BASE|PROGRAMMER|SCRIPTER|VOL|FORM|ALL RESP)[^a-z]*"
)
LETTERED = re.compile(r"^(?:[A-Za-z]\) ?|[A-H]\.(?![\x21-\x7e])|\d{1,2}\. (?=[A-Z][a-z]))")
MARK = re.compile(r"[(\[](?:VOL|(?i:or)[)\]]|DO NOT READ|SPECIFY|SPONT)[^a-z()\[\]]*[)\]]?|,? OR$")


def plain_question(text: str, name: str = "") -> str:
    """A label as a respondent would hear it.

    >>> plain_question("Q.B46 Has the party changed [RANDOMIZE: for better/for worse]? (Select one) [READ]")
    'Has the party changed for better/for worse?'
    """
    words = ENTITY.sub(lambda found: html.unescape(found[0]), MARKUP.sub(" ", text[:2000])).strip()
    if " " not in words and words.count(".") > 2:  # as R makes a name of a question
        words = words.replace(".", " ")
    first, _, rest = words.partition(" ")
    if first.rstrip(".:)").casefold() == name.casefold() and not first[1:].islower() and rest.strip()[:1].isupper():
        words = rest.strip()
    for _ in range(2):  # brackets may hold brackets
        words = BRACKETS.sub(_unbracketed, words)
    parts = [_unnumbered(" ".join(sentence.split())) for sentence in sentences(_unnumbered(words))]
    has_lower_case = re.search("[a-z]", words)
    kept = [part for part in parts if not (says(part, "instruction") or (has_lower_case and SHOUTED.fullmatch(part)))]
    words = re.sub(r"(?<=[。？！]) |(?<=\?) ?\?|\.\.\.(?= …)", "", " ".join(filter(None, kept))).strip(" :：")
    return words if re.search(r"[^\W\d_]", words) else text


@lru_cache(maxsize=1024)
def plain_answer(text: str) -> str:
    """An answer without its letter in the list, or the marks that tell an interviewer how to read it.

    >>> plain_answer("(VOL.) Don't know"), plain_answer("Liberal [OR]"), plain_answer("Never (0 days)")
    ("Don't know", 'Liberal', 'Never (0 days)')
    """
    return " ".join(MARK.sub(" ", LETTERED.sub("", text)).split()) or text


def sentences(text: str) -> list[str]:
    """The text's sentences and lines."""
    return [sentence for sentence in SENTENCE.split(text) if sentence]


def _unnumbered(text: str) -> str:
    found = NUMBER.match(f"{text} ")
    return text[found.end() :].lstrip() if found else text


def _unbracketed(found: re.Match[str]) -> str:
    """What to show for words in brackets."""
    inside, before, after = (found[1] or found[2] or "").strip(), *found.string.partition(found[0])[::2]
    if inside == "OR":
        return "; or"
    if choice := re.fullmatch(r"[^a-z]*(?:RANDOMI[SZ]E|ROTATE)[^a-z]*: (.+)", inside):
        return f" {choice[1]}"
    ends_question = before[-1:].isalpha() and after[:1] in ("?", "")
    if re.match(r"INSERT|ITEM\b", inside) or (inside.startswith("READ") and ends_question):
        return f" {GAP}"
    shouted = SHOUTED.match(inside)
    is_optional_start = found[1] and not before and after.strip()
    return "" if is_optional_start or (shouted and shouted[0].isupper()) or says(inside, "instruction") else found[0]
