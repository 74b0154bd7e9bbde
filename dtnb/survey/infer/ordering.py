"""The order of the answers to a question, from their words: known scales, ratings, rates, step numbers and bands."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

from dtnb.survey.infer import lexicon
from dtnb.survey.infer.amounts import bands, times_a_year
from dtnb.survey.infer.wording import ASIDE, fold, gist

Ranks = Sequence[Any]
"""For each answer, something that sorts from low to high, or None if it has no place on the scale."""

MOST_WORDED = 16  # steps of a scale that is not made of numbers
UNGRADED = 3  # the strength of plain "agree", between "somewhat" and "strongly"
STEP = re.compile(r"\(?(?P<first>\d+)\)?(?: ?[-=:.(]? ?(?P<words>[^\d+]+))?|\D+?[ (]+(?P<last>\d+)\)?")


def scale_order(answers: Sequence[str]) -> list[int] | None:
    """The positions of the answers from lowest to highest, or None unless they are all steps of a known scale.

    >>> scale_order(["Agree", "Strongly disagree", "Neutral"]), scale_order(["18-29", "Under 18", "30+"])
    ([1, 2, 0], [1, 0, 2])
    """
    order = steps_among(tuple(answers))
    return list(order) if len(order) == len(answers) > 1 else None


@lru_cache(maxsize=256)  # the items of a grid share their answers
def steps_among(answers: tuple[str, ...]) -> tuple[int, ...]:
    """The positions, from lowest to highest, of as many of the answers as form one scale.

    >>> steps_among(("Often", "Ask my wife", "Never", "Rarely"))
    (2, 3, 0)
    """
    best: list[int] = []
    for ranks in _readings(answers) if len(answers) > 1 else ():
        placed = [at for at, rank in enumerate(ranks) if rank is not None]
        if len({ranks[at] for at in placed}) == len(placed) > max(len(best), 1):
            best = sorted(placed, key=ranks.__getitem__)
        if len(best) == len(answers):
            break
    return tuple(best)


def _readings(answers: Sequence[str]) -> Iterator[Ranks]:
    """The answers' ranks under each kind of scale."""
    if len(answers) <= MOST_WORDED:
        said = list(map(_bare, answers))
        yield from _in_words(said)
        if sum("/" in words for words in said) > len(said) / 2:  # in two languages
            yield from _in_words([words.rpartition("/")[2].strip() for words in said])
        yield _step_numbers(answers)
    yield bands(answers)


def _in_words(said: list[str]) -> Iterator[Ranks]:
    for phrases in (said, _without_shared_noun(said)):
        steps = list(map(_steps_of, phrases))
        yield from ([step.get(ladder) for step in steps] for ladder in sorted(set().union(*steps)))
    yield _ratings([re.sub(r"^(yes|no) (?=\w+ \w)", "", words) for words in said])
    yield list(map(times_a_year, said))


def _bare(answer: str) -> str:
    """An answer's words alone: no number, aside, punctuation or ending for the other gender."""
    words = re.sub(r"'|(?<=[a-z]{3})[/·][aeo]\b", "", ASIDE.sub("", gist(answer)))
    return " ".join(re.sub("[-,]", " ", words).split()).strip(" .。!")


@cache
def _ladders() -> dict[str, dict[int, int]]:
    """For each way of saying a step, its height on each known scale that has it."""
    heights: dict[str, dict[int, int]] = {}
    for ladder, steps in enumerate(lexicon.entry("ladders")):
        for height, ways in enumerate(steps.split(" < ")):
            for words in ways.split(", "):
                heights.setdefault(words, {})[ladder] = height
    return heights


@lru_cache(maxsize=4096)
def _steps_of(words: str) -> dict[int, int]:
    """An answer's height on each scale. An entry that ends in * takes any answer that starts with it."""
    starts = (f"{words[:end]}*" for end in range(min(len(words), 30), 4, -1))
    return next(filter(None, map(_ladders().get, starts)), {}) | _ladders().get(words, {})


def _without_shared_noun(said: list[str]) -> list[str]:
    """The amounts alone, of answers such as "a great deal of trust" and "no trust at all"."""
    shared = set.intersection(*(set(words.split()) for words in said)) - {"a"}
    if len(shared) != 1 or len(said) < 3:
        return said
    noun = re.compile(rf"^a (?=(very|small|big|m[a-z]+) )| (of |an? )?{re.escape(shared.pop())}\b")
    return [noun.sub("", words) for words in said]


def _ratings(said: list[str]) -> Ranks:
    """Scores of answers that grade one word, from "not at all likely" to "very likely"."""
    parts = [None if lexicon.pattern("neutral").fullmatch(words) else _graded(words) for words in said]
    stems = Counter(stem for _, stem in filter(None, parts) if stem)
    if not stems:
        return []
    prefixes = lexicon.entry("negative_prefixes")
    stem = max(sorted(stems), key=lambda stem: stems[stem] + sum(stems[prefix + stem] for prefix in {*prefixes}))
    signs = {prefix + stem: -1 for prefix in prefixes} | {stem: -1 if re.match("un(?!der|ique)|dis", stem) else 1}
    scores = [0 if part is None else part[0] * signs[part[1]] if part[1] in signs else None for part in parts]
    is_graded = any(score is not None and abs(score) != UNGRADED for score in scores)  # unlike "(un)employed"
    return scores if is_graded or stem in lexicon.entry("rated") else []


@lru_cache(maxsize=4096)
def _graded(words: str) -> tuple[float, str]:
    """The signed strength of an answer, and the word that it grades."""
    strengths, opposites, synonyms = lexicon.numbered("strengths"), *map(lexicon.entry, ("opposites", "synonyms"))
    strength, sign = float(UNGRADED), 1

    def remainder(found: re.Match[str]) -> str:
        nonlocal strength, sign
        word = found[0]
        strength = strengths.get(word, strength)
        if word in opposites or word in lexicon.entry("negations"):
            sign = -sign
        return opposites.get(word) or synonyms.get(word, "")

    stem = lexicon.finder("strengths", "negations", "opposites", "synonyms", "fillers").sub(remainder, words)
    return strength * sign, " ".join(stem.split())


def _step_numbers(answers: Sequence[str]) -> Ranks:
    """The points of a scale such as "1 - Poor", "2", "3", "4 - Excellent", or "Calm (1)" to "Tense (5)".

    Where every answer is a number followed by words of its own, the numbers may be only those of a list.
    """
    points = [STEP.fullmatch(fold(answer)) for answer in answers]
    found = [point for point in points if point]
    bare = sum(not (point["words"] or point["last"]) for point in found)
    are_bracketed = all(point[0].endswith(")") and not point["words"] for point in found)
    if not (3 <= len(found) <= 11 and (are_bracketed or 0 < bare < len(found))):
        return []
    return [int(point["first"] or point["last"]) if point else None for point in points]
