"""Readable titles: a question without its number and instructions, and a grid's item before its stem."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

from dtnb.survey.infer.lexicon import CJK
from dtnb.survey.infer.wording import says
from dtnb.text.formats import fitting, shortened, text_width

SHORT = 60  # the width of a title that is shown whole everywhere
LONG = 110  # to which an item and its stem are cut
SHARED = 24  # labels that start alike for so long are one grid

NUMBER = re.compile(
    r"""(?: (?:Q|Question\ |Frage\ |[A-Z]\.(?=[A-Z]?\d))\.?[A-Z]?\d\w*(?:\.\d+)*(?:\ ?[-.:)、]\ ?|\ )  # Q.A14a
      | [A-Z]{1,3}\d{1,3}[a-z]{0,2}[.:)]\ | [A-Z][A-Z\d_]{2,}[a-z]?\.\ (?=\W*[A-Z]) | \w+\[\w+\]\.\  # B2. AGE. A[SQ1].
      | \d{1,3}(?:\.\d{1,2})*[a-z]?(?:[.)、．]\ ?|\ -\ )(?!\d) )""",
    re.VERBOSE,
)
BRACKETS = re.compile(r" ?(?:\[([^\[\]]*)\]|[(（【{]([^()（）【】{}]*)[)）】}])")
SENTENCE = re.compile(
    r"(?<=[.?!])(?<![A-Z]\.)(?<!\.[a-z]\.) +|(?<=[。？！])|\s*\n\s*|(?<=[A-Z\d)]:) +|(?<=\.\.\.)(?=[A-Z])"
)
SHOUTED = re.compile(
    r"\W*(ASK|IF|READ|SHOW|CODE|PROBE|RANDOMI[SZ]E|ROTATE|DO NOT|NOTE|RECORD|SELECT|SINGLE|MULTI)[^a-z]*"
)
MARK = re.compile(r"[(\[](?:VOL|OR[)\]]|DO NOT READ|SPECIFY|SPONT)[^a-z()\[\]]*[)\]]?|,? OR$")
ITEM = re.compile(r"(.{12,}?) ?\[([^\[\]]+)\]|(.+[?？:：.…\]]) / (.+)|(.{12,}?)(?: - |—)(.+)")
BREAK = re.compile(r"[?？:：…。—\[]+[ -]*|\. |\.\.\.[ -]*| [-/–] ")
WORD = re.compile(rf"[{CJK}]|[^\s{CJK}?？:：\[\]-]+ ?|.")
EDGES = " -–—/:：,，[]"


def titles(questions: Mapping[str, str]) -> dict[str, str]:
    """The title of each question, by name, where it differs from the question. Different questions stay different.

    >>> stem = "Q7. READ OUT: How much do you trust each of these to tell the truth about prices? "
    >>> titles({"q7a": stem + "Banks", "q7b": stem + "Shops", "age": "Age"})
    {'q7a': 'Banks – How much do you trust each of these to tell the truth about prices?', 'q7b': 'Shops – How...'}
    """
    plain = {name: plain_question(text, name) for name, text in questions.items() if not _is_one_word(text)}
    long = {name: text for name, text in plain.items() if text_width(text) > SHORT}
    made = plain | {name: _alone(text) for name, text in long.items()}
    for grid in _grids({name: text for name, text in long.items() if not _stem_and_item(text)}):
        made |= zip(grid, _items_first([long[name] for name in grid]), strict=True)
    for grid in _grids({name: made[name] for name in long}, alike=SHORT - 10):
        made |= zip(grid, _items_first([made[name] for name in grid]), strict=True)
    uses = Counter(made.values())
    for name in [name for name, title in made.items() if uses[title] > 1]:
        made[name] = f"{made[name]} ({name})" if _is_one_word(name) else name
    return {name: title for name, title in made.items() if title != questions[name]}


def with_item(stem: str, item: str) -> str:
    """The title of one item of a question. If there is too much to show, the item comes first and the stem is cut."""
    if text_width(whole := f"{stem} - {item}") <= SHORT:
        return whole
    return f"{item} – {shortened(_without_preamble(stem), max(LONG - text_width(item), 40))}"


def plain_question(text: str, name: str = "") -> str:
    """A label without markup, its number, and what was meant for the interviewer.

    >>> plain_question("Q.B46 Has the party changed [RANDOMIZE: for better/for worse]? (Select one) [READ]")
    'Has the party changed for better/for worse?'
    """
    words = re.sub(r"</?(b|i|u|p|br|em|strong|span|div|font)\b[^<>]*>|&nbsp;", " ", text[:2000]).strip()
    if " " not in words and words.count(".") > 2:  # as R makes a name of a question
        words = words.replace(".", " ")
    if re.search(r"\d|^[A-Z_]+$", name) and re.match(rf"{re.escape(name)}[.:)]?\s+(?=[^a-z])", words, re.IGNORECASE):
        words = words[len(name) :].lstrip(".:) ")
    for _ in range(2):  # brackets may hold brackets
        words = BRACKETS.sub(_unbracketed, words)
    sentences = [_unnumbered(" ".join(sentence.split())) for sentence in SENTENCE.split(_unnumbered(words))]
    is_shouted = not re.search("[a-z]", words)
    kept = [s for s in sentences if s and not (says(s, "instruction") or (SHOUTED.fullmatch(s) and not is_shouted))]
    words = re.sub(r"(?<=[。？！]) ", "", " ".join(kept)).strip(" :：")
    return words if re.search(r"[^\W\d_]", words) else text


def plain_answer(text: str) -> str:
    """An answer without the marks that tell an interviewer how to read it.

    >>> plain_answer("(VOL.) Don't know"), plain_answer("Liberal [OR]"), plain_answer("Never (0 days)")
    ("Don't know", 'Liberal', 'Never (0 days)')
    """
    return " ".join(MARK.sub(" ", text).split()) or text


def shared_start(texts: Sequence[Sequence[str]]) -> list[str]:
    """The letters or words with which all the texts begin."""
    return [same[0] for same in takewhile(lambda same: len(set(same)) == 1, zip(*texts, strict=False))]


def _is_one_word(text: str) -> bool:
    return text.isascii() and " " not in text and text.count(".") < 3


def _unnumbered(text: str) -> str:
    found = NUMBER.match(f"{text} ")
    return text[found.end() :].lstrip() if found else text


def _unbracketed(found: re.Match[str]) -> str:
    inside = (found[1] or found[2] or "").strip()
    if inside == "OR":
        return " or"
    if re.match(r"INSERT|ITEM\b", inside):
        return " …"
    if choice := re.fullmatch(r"(?:RANDOMI[SZ]E|ROTATE)[^a-z]*: (.+)", inside):
        return f" {choice[1]}"
    is_for_interviewer = SHOUTED.fullmatch(inside.partition(":")[0]) or says(inside, "instruction")
    return "" if is_for_interviewer else found[0]


def _stem_and_item(text: str) -> tuple[str, str] | None:
    """The two parts of a label that marks its item, as in "Stem [Item]" and "Stem - Item"."""
    if not (found := ITEM.fullmatch(text)):
        return None
    stem, item = (part.strip() for part in found.groups() if part)
    is_item = found[2] or found[4] or not item.endswith(("?", "？")) or re.search("[?？]", stem)
    return (stem, item) if is_item and item else None


def _alone(text: str) -> str:
    """The title of a long question, without looking at the others."""
    parts = _stem_and_item(text)
    return with_item(*parts) if parts else _without_preamble(text)


def _without_preamble(text: str) -> str:
    """Long text from its first question on, if that question is long enough to be understood alone."""
    sentences = [sentence for sentence in SENTENCE.split(text) if sentence]
    first = next((at for at, sentence in enumerate(sentences) if sentence.endswith(("?", "？"))), 0)
    if first and text_width(text) > LONG and text_width(sentences[first]) > 40:
        text = text[text.index(sentences[first]) :]
    while (lead := re.match(r"(.{2,30}?)(?:[,，] ?|\.\.\. ?|… ?)(?=.{12})", text)) and says(lead[1], "preamble"):
        text = text[lead.end()].upper() + text[lead.end() + 1 :]
    return text


def _grids(texts: Mapping[str, str], alike: int = SHARED) -> Iterator[list[str]]:
    """The names of each set of different texts that start alike."""
    starts = defaultdict(list)
    for name, text in texts.items():
        starts[fitting(text, alike)].append(name)
    return (names for names in starts.values() if len({texts[name] for name in names}) > 1)


def _items_first(texts: Sequence[str]) -> list[str]:
    """Titles for texts that start alike, each beginning with the words in which it differs from the others."""
    words = [WORD.findall(text) for text in texts]
    head = "".join(shared_start(words))
    breaks = [found.end() for found in BREAK.finditer(head)]
    if breaks and text_width(head[breaks[-1] :]) < SHARED:
        head = head[: breaks[-1]]
    elif text_width(head) < SHORT - SHARED:  # what differs is in sight
        return list(map(_without_preamble, texts))
    rests = [WORD.findall(text[len(head) :]) for text in texts]
    tail = "".join(reversed(shared_start([rest[::-1] for rest in rests])))
    tail = tail if text_width(tail) >= SHARED / 2 else ""
    everywhere = set.intersection(*map(set, rests))
    items = [_gapped(text[len(head) : len(text) - len(tail)], everywhere).strip(EDGES) for text in texts]
    stem = f"{head.strip(EDGES)} … {tail.strip(EDGES)}" if tail else head.strip(EDGES)
    if not (tail or stem.endswith((*"?？.。…", "…")) or head.strip().endswith((":", "："))):
        stem += " …"
    return [with_item(stem, item) if item else text for item, text in zip(items, texts, strict=True)]


def _gapped(item: str, everywhere: set[str]) -> str:
    """A long item without the runs of words that all the items of its grid have."""
    if text_width(item) <= SHORT - 10:
        return item
    words = WORD.findall(item)
    marks = "".join("x" if word in everywhere else "-" for word in words)
    for run in reversed(list(re.finditer("x{5,}", marks))):
        words[run.start() : run.end()] = ["… "]
    return "".join(words)
