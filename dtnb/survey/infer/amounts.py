"""Answers that state an amount: bands such as "$10,000 to $19,999", and rates such as "2-3 times a week"."""

import math
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise

from dtnb.survey.infer import lexicon
from dtnb.survey.infer.wording import gist

Band = tuple[float, float]

YEAR = 365.25
GROUPING = re.compile(r"(?<=\d)[,. ](?=\d{3}(?!\d)|\d\d,\d{3})")


def has_open_top(words: str) -> bool:
    """Whether folded text says "or more"."""
    return bool(lexicon.finder("above").search(words) or re.search(r"[>≥]|\d\w? ?\+", words))


def bands(answers: Sequence[str]) -> list[Band | None]:
    """The ends of bands that do not overlap, such as "Under $10,000" and "1万-2万元"; None for other answers.

    >>> bands(["10 to under $20,000", "$20k+", "Ask my wife"])
    [(10000.0, 20000.0), (20000.0, inf), None]
    """
    if all(answer.isdecimal() for answer in answers):
        return []
    said = list(map(_in_digits, answers))
    in_days = len({days for words in said if re.search(r"\d", words) for days in _time_units(words)}) > 1
    ends = [_band(words, in_days) for words in said]
    found = sorted(filter(None, ends))
    are_amounts = all(_is_amount(words) for words, band in zip(said, ends, strict=True) if band)
    has_range = any(low < high for low, high in found)  # which "Region 1" and "Region 2" lack
    are_apart = all(high <= low or start == -math.inf for (start, high), (low, _) in pairwise(found))
    return ends if (are_amounts or has_range) and are_apart else []


@lru_cache(maxsize=4096)
def times_a_year(words: str) -> float | None:
    """How often something happens, or None if the words are no rate.

    >>> [round(times_a_year(words)) for words in ("twice a week", "every 2 months", "每天3次")]
    [104, 6, 1096]
    """
    for vague, times in lexicon.numbered("vague_rates").items():
        if re.fullmatch(vague, words):
            return times
    words = _in_digits(words)
    periods = list(lexicon.finder("days").finditer(words))
    if not (periods and lexicon.finder("rate_markers").search(words)):
        return None
    if (
        lexicon.finder("days", "times", "hedges", "rate_markers", "rate_fillers")
        .sub("", words)
        .strip("0123456789 .~–/+")
    ):
        return None
    lengths = [lexicon.numbered("days")[period[0]] for period in periods]
    if min(lengths) < 1:  # hours a day are an amount
        return None
    period = periods[lengths.index(max(lengths))]
    before, after = words[: period.start()], words[period.end() :]
    every = re.search(r"(?:\b(?:every|cada|alle|les) (.+)|([\d.]+)[个ヶかカ]?)$", before)  # every 2 weeks; 3个月1次
    times = _count(before[: every.start()] + after if every else f"{before} {after}")
    hedge = lexicon.finder("hedges").search(words)
    span = max(lengths) * (_count(every[1] or every[2]) if every else 1)
    return times * (lexicon.numbered("hedges")[hedge[0]] if hedge else 1) * YEAR / span if span else None


def _count(words: str) -> float:
    """The first number in digits or words, and 1 if there is none."""
    if digits := re.search(r"\d+(\.\d+)?", words):
        return float(digits[0])
    found = lexicon.finder("times").search(lexicon.finder("hedges").sub("", words))
    return lexicon.numbered("times")[found[0]] if found else 1


@lru_cache(maxsize=4096)
def _in_digits(answer: str) -> str:
    """Folded text with its numerals as plain digits. Those of Chinese count only before a unit."""
    numerals = lexicon.entry("numerals")

    def digits(found: re.Match[str]) -> str:
        before, after = found.string[: found.start()], found.string[found.end() :]
        is_number = found[0].isascii() or (not before.endswith("十") and re.match("[年次个天人周月小]", after))
        return str(numerals[found[0]]) if is_number else found[0]

    words = re.sub(
        r"(?<=than )an?(?= \w+$)", "1", lexicon.finder("numerals").sub(digits, gist(answer).replace("〜", "~"))
    )
    return re.sub(r"(?<=\d),(?=\d\d?(?!\d))", ".", GROUPING.sub("", words))


@cache
def _number() -> re.Pattern[str]:
    return re.compile(rf"(?<![\d.])((?:(?<!\S)-)?\d+(?:\.\d+)?) ?({lexicon.finder('multiples').pattern})?")


def _is_amount(words: str) -> bool:
    """Whether the words are a number with at most a currency and a unit."""
    rest = lexicon.finder("units", "days").sub("", _number().sub("", words))
    return words in lexicon.entry("zero") or not rest.strip("$€£¥% ")


def _band(words: str, in_days: bool) -> Band | None:
    if words in lexicon.entry("zero"):
        return -math.inf, -math.inf
    numbers = list(_number().finditer(re.sub(r"(?<=\d) -(?=\d)", " - ", words)))
    if len(numbers) not in (1, 2):
        return None
    low, high = (_amount(number, numbers[-1], in_days) for number in (numbers[0], numbers[-1]))
    if len(numbers) == 2:
        is_shortened = high % 1000 == 0 and high / 4 <= 1000 * low < high  # "10 to under $20,000"
        return (low * (1000 if is_shortened else 1), high) if low < high else None
    if lexicon.finder("below").search(words) or re.search(r"[<≤]|^bis\b|^~", words):
        return -math.inf, high
    return (low, math.inf) if has_open_top(words) or words.endswith("~") else (low, low)


def _amount(number: re.Match[str], last: re.Match[str], in_days: bool) -> float:
    """A number times its multiple and its unit of time. In "1-2万" the first borrows from the last."""
    borrowed = last[2] if float(number[1]) < float(last[1]) else None
    units = _time_units(number.string[number.end() :]) if in_days else []
    size = float(number[1]) * lexicon.entry("multiples").get(number[2] or borrowed, 1)
    return float(f"{size * units[0]:.2g}") if units else size  # 60 minutes are an hour, and 52 weeks a year


def _time_units(words: str) -> list[float]:
    """The length in days of each unit of time that is named, in order. The week of "hours a week" is none."""
    return [
        lexicon.numbered("days")[unit[0]]
        for unit in lexicon.finder("days").finditer(words)
        if not re.search(r"(\b(per|an?|each|por|al|par|pro) |[/每])$", words[: unit.start()])
    ]
