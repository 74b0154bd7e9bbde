"""Readable titles: a question in plain words and without its preamble, and a grid's item before its stem."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import takewhile

from dtnb.survey.infer.lexicon import CHARACTER
from dtnb.survey.infer.plain import GAP, plain_question, sentences
from dtnb.survey.infer.wording import says
from dtnb.text.formats import fitting, text_width

SHORT = 60  # the width of a title that is shown whole everywhere
LONG = 100  # to which an item and its stem are cut
SHARED = 24  # the width of a few words
FEW = 5  # whole questions that start alike, below which they are no grid

ITEM = re.compile(r"(.{8,}?) ?\[([^\[\]]+)\]|(.+[?？:：.…\]]) [-/] (.+)")
BREAK = re.compile(r"(?:[?？:：…。—]+|\.+(?=[ -]))[ -]*| [-/–] ")
WORD = re.compile(rf"(?:(?!{CHARACTER})[^\s?？:：\[\]-])+ ?|.")
EDGES = " -–—/:：,，[]"
ASKS = ("?", "？")


def titles(questions: Mapping[str, str]) -> dict[str, str]:
    """The title of each question, by name, where it differs from the question. Different questions stay different.

    >>> stem = "Q7. READ OUT: How much do you trust each of these to tell the truth about prices? "
    >>> titles({"q7a": stem + "Banks", "q7b": stem + "Shops", "age": "Age"})
    {'q7a': 'Banks – How much do you trust each of these to tell the truth about prices?', 'q7b': 'Shops – How...'}
    """
    plain = {name: plain_question(text, name) for name, text in questions.items() if not _is_one_word(text)}
    long = {name: text for name, text in plain.items() if text_width(text) > SHORT}
    made = plain | {name: _gist(text) for name, text in long.items()}
    alone = dict(long)
    for stem, items in _stems(plain).items():
        items |= _items_first(items)
        made |= {name: with_item(stem, item) for name, item in items.items() if alone.pop(name, None)}
    made |= _items_first(alone)
    twins: dict[str, list[str]] = defaultdict(list)
    for name, title in made.items():
        twins[title].append(name)
    for title, names in twins.items():
        made |= _told_apart(title, {name: plain[name] for name in names}) if len(names) > 1 else {}
    return {name: title for name, title in made.items() if title != questions[name]}


def with_item(stem: str, item: str) -> str:
    """The title of one item of a question. If there is too much to show, the item comes first and the stem is cut."""
    if text_width(whole := f"{stem} - {item}") <= SHORT:
        return whole
    stem = _gist(stem, SHORT)
    before, gap, after = stem.partition(f" {GAP}")
    if gap and after.strip("?？") and text_width(before) < SHORT - SHARED:
        return _cut(f"{before.rstrip('.')} {item}{after}", max(LONG, text_width(before + item) + SHARED))
    return f"{item} – {_cut(stem, max(LONG - text_width(item), 2 * SHARED))}"


def shared_start(texts: Sequence[Sequence[str]]) -> list[str]:
    """The letters or words with which all the texts begin."""
    return [same[0] for same in takewhile(lambda same: len(set(same)) == 1, zip(*texts, strict=False))]


def _is_one_word(text: str) -> bool:
    return text.isascii() and " " not in text and text.count(".") < 3


def _cut(text: str, room: float) -> str:
    """The start of a text, to the last word that fits."""
    if text_width(text) <= room + 5:
        return text
    return "".join(WORD.findall(fitting(text, room))[:-1]).rstrip(EDGES) + GAP


def _gist(text: str, room: int = LONG) -> str:
    """Text that is too long as its first question, if that can be understood alone; and without "Next, ..."."""
    asked = next((sentence for sentence in sentences(text) if sentence.endswith(ASKS)), "")
    if text_width(text) > room and text_width(asked) > SHORT - SHARED:
        text = asked if text.endswith((*ASKS, "...", GAP)) or room < LONG else text[text.index(asked) :]
    while (lead := re.match(r"(.{2,30}?)(?:[,，] ?|\.\.\. ?|… ?)(?=.{12})", text)) and says(lead[1], "preamble"):
        text = text[lead.end()].upper() + text[lead.end() + 1 :]
    return text


def _stems(texts: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """The items of each stem, by name. An item is in brackets at the end, or follows a stop after words that recur."""
    starts = {name: [text[: stop.end()] for stop in BREAK.finditer(text, 8)] for name, text in texts.items()}
    uses = Counter(start for own in {texts[name]: own for name, own in starts.items()}.values() for start in own)
    grids: dict[str, dict[str, str]] = defaultdict(dict)
    for name, text in texts.items():
        shared = [start for start in starts[name] if uses[start] > 1 and start != text]
        asking = [start for start in shared if start.rstrip(" -–—/").endswith(ASKS)]
        stem = max(asking or shared, key=len, default="")
        if marked := ITEM.fullmatch(text):
            grids[marked[1] or marked[3]][name] = (marked[2] or marked[4]).strip()
        elif asking or (stem and not text.endswith(ASKS)):  # or else the stem is only a preamble
            grids[stem.rstrip(" -–—/[")][name] = text[len(stem) :].strip(EDGES)
    return grids


def _items_first(texts: Mapping[str, str]) -> dict[str, str]:
    """Titles for the texts that start alike for too long. Each begins with the words in which it differs."""
    grids: dict[str, dict[str, str]] = defaultdict(dict)
    for name, text in texts.items():
        grids[fitting(text, SHORT - SHARED)][name] = text
    made: dict[str, str] = {}
    for grid in grids.values():
        wordings = set(grid.values())
        are_few = len(wordings) == 2 or (len(wordings) < FEW and all(text.endswith(ASKS) for text in wordings))
        if len(wordings) > 1 and max(map(text_width, wordings)) > (LONG + SHARED if are_few else SHORT):
            stem, items = _differences(grid)
            made |= {name: with_item(stem, item) for name, item in items.items() if item}
    return made


def _told_apart(title: str, texts: Mapping[str, str]) -> dict[str, str]:
    """Titles for texts that were all given this one: with the words that differ, or failing those with their names."""
    differences, start = _differences(texts)[1], title.partition(" – ")[0]
    made = {name: f"{start} – {_cut(words, SHORT)}" if words else title for name, words in differences.items()}
    if len(set(made.values())) == len(made):
        return made
    return {name: f"{title} ({name})" if _is_one_word(name) else name for name in texts}


def _differences(texts: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    """What the texts share, with a gap; and what each has in the gap."""
    head = "".join(shared_start(list(map(WORD.findall, texts.values()))))
    rests = [WORD.findall(text[len(head) :]) for text in texts.values()]
    tail = "".join(reversed(shared_start([rest[::-1] for rest in rests])))
    tail = tail if text_width(tail) >= SHARED / 2 else ""
    everywhere = set.intersection(*map(set, rests))
    items = {name: _gapped(text[len(head) : len(text) - len(tail)], everywhere) for name, text in texts.items()}
    return f"{head.strip(EDGES)} {GAP} {tail.strip(EDGES)}".strip(), {
        name: item.strip(EDGES) for name, item in items.items()
    }


def _gapped(item: str, everywhere: set[str]) -> str:
    """A long item without the runs of words that all the items of its grid have."""
    if text_width(item) <= SHORT - 10:
        return item
    words = WORD.findall(item)
    marks = "".join("x" if word in everywhere else "-" for word in words)
    for run in reversed(list(re.finditer("x{5,}", marks))):
        words[run.start() : run.end()] = ["… "]
    return "".join(words)
