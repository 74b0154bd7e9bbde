"""The order of common answer scales and of numeric bands, in English and Chinese."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from dtnb.survey.infer.wording import ASIDE, fold, gist

# Steps run from low to high. "|" parts the steps, and "," the ways of saying one.
LADDERS = (
    "never,not at all|almost never,hardly ever,very rarely|rarely|seldom|not often,once in a while|occasionally"
    "|sometimes,some of the time|about half the time|often|frequently,regularly|fairly often|very often,"
    "very frequently|usually,most of the time|almost always,nearly always|always,all the time,all of the time",
    "terrible,awful,extremely bad|very poor,very bad|poor,bad|below average,somewhat bad|fair,only fair|average,ok,"
    "okay,neutral,neither good nor bad,neither good nor poor|satisfactory,acceptable,adequate|above average,"
    "somewhat good|good|very good|excellent,extremely good|outstanding",
    "none|very low,lowest|low,lower|below average,lower middle,medium low|medium,middle,mid,moderate,average,normal"
    "|above average,upper middle,medium high|high,higher,upper|very high,highest",
    "none,not at all,nothing,none at all,nothing at all,no,no at all|very little,hardly any|not much,not too much"
    "|a little,slightly,only a little|some,only some,somewhat|a moderate amount,moderately,a fair amount"
    "|quite a bit,quite a lot|a lot,very,very much|a great deal,extremely|completely",
    "definitely not,definitely no,definitely will not,definitely would not|probably not,probably no,probably will not,"
    "probably would not|maybe,possibly,might or might not|probably,probably yes,probably will,probably would"
    "|definitely,definitely yes,definitely will,definitely would",
    "much worse|worse|somewhat worse,a little worse|slightly worse|about the same,the same,same,no change"
    "|slightly better|somewhat better,a little better|better|much better",
    "far too little|too little,too few,too low|about right,just right,just about right|too much,too many,too high"
    "|far too much",
    "not at all,not|very small|small,minor|medium,moderate,moderately big|large,big,major|very large,very big,"
    "extra large",
    "none|mild|moderate|severe|very severe",
    "very liberal|liberal|somewhat liberal|moderate|somewhat conservative|conservative|very conservative",
    "freshman|sophomore|junior|senior",
    "none,no schooling,no formal education|primary,primary school,elementary school|middle school,junior high school"
    "|less than high school,less than high school degree|some high school|secondary,secondary school,high school,"
    "high school degree,high school graduate,high school diploma|some college,some college or associate degree"
    "|junior college,associate,associate degree,2 year degree|college,college graduate,university,bachelor,bachelors,"
    "bachelor degree,bachelors degree,4 year degree|master,masters,master degree,masters degree|graduate,"
    "graduate degree,postgraduate,professional degree|doctorate,doctoral degree,phd",
    "从不,从来不,从未,从来没有,没有|几乎不,几乎没有,极少|很少,较少|偶尔|有时,有时候,一般|经常,常常,较多|频繁,很频繁|总是,一直,每天",
    "非常差,极差|很差|差,不好,不及格,不合格|较差,比较差,不太好|及格,合格|一般,中,中等,还可以|较好,比较好|好,良,良好|很好"
    "|非常好,极好,优,优秀",
    "非常低,极低|很低|低|较低,比较低,偏低,中下,中低|中,中等,一般,适中|较高,比较高,偏高,中上,中高|高|很高|非常高,极高",
    "没有,无,完全没有|非常少,非常小|很少,很小|少,小|较少,比较少,较小,比较小|一般,中,中等,适中|较多,比较多,较大,比较大|多,大"
    "|很多,很大|非常多,非常大",
    "肯定不会,一定不会,绝对不会|不会|可能不会,应该不会|不一定,一般|可能会,应该会|会|肯定会,一定会,绝对会",
    "文盲,未上过学,没上过学,不识字|小学,小学及以下|初中,初中及以下|中专,职高,技校|高中,高中及以下,高中/中专,高中或中专,高中/中专/技校"
    "|大专,专科,大学专科,大专及以下|本科,大学本科,大学,本科及以上,大学及以上|硕士,研究生,硕士研究生,硕士及以上,研究生及以上"
    "|博士,博士研究生,博士及以上",
    "大一|大二|大三|大四|大五|研一,研究生|研二|研三",
)
RUNGS = [
    {words: step for step, ways in enumerate(ladder.split("|")) for words in ways.split(",")} for ladder in LADDERS
]

STRENGTHS = {
    -6: "not at all,一点也不,一点都不,根本不",
    -1.5: "not very,not too,not so,not that,not really,不太,不大,不怎么,不是很,不很",
    1: "slightly,a little,a bit,mildly,有点,有点儿,有些,稍微,略",
    1.5: "somewhat,tend to,probably,基本,还算",
    2: "moderately,fairly,rather,pretty,比较,较,较为,比較",
    2.5: "quite,mostly",
    3: "",
    4: "very,highly,很,相当",
    5: "strongly,extremely,非常,十分,特别",
    6: "very strongly,completely,totally,entirely,absolutely,definitely,完全,极,极其,极为",
}
STRENGTH = {words: strength for strength, ways in STRENGTHS.items() for words in ways.split(",")}
RATING = re.compile(rf"({'|'.join(sorted(STRENGTH, key=len, reverse=True))}) ?(not |do not |不)?(.+)")
NEUTRAL = re.compile(
    r"neutral|neither( .*)?|undecided|uncertain|average|so so|ok(ay)?|一般般?|中立|普通|(无所谓|说不上).*|还行|还可以"
    r"|既不.*也不.*"
)
OPPOSITES = {
    "oppose": "support", "opposed": "support", "favor": "support", "favour": "support", "difficult": "easy",
    "hard": "easy", "negative": "positive", "bad": "good", "poor": "good", "false": "true", "weak": "strong",
    "反对": "同意", "赞成": "同意", "赞同": "同意", "支持": "同意", "困难": "容易", "讨厌": "喜欢",
}  # fmt: skip
SYNONYMS = ("favor", "favour", "赞成", "赞同", "支持")  # those above that are no opposites
RATED = re.compile(r"agree|satisfied|likely|important|like|approve|同意|满意|滿意|符合|重要|喜欢|愿意")

TIMES_A_YEAR = {"day|daily|天|日": 365, "week|周|星期": 52, "month|月": 12, "quarter|季": 4, "year|annual|年": 1}
TIMES = {
    "": 1, "once": 1, "once or twice": 1.5, "twice": 2, "a few times": 3, "several times": 3.5, "几次": 3, "数次": 3,
    "多次": 3.5,
}  # fmt: skip
HEDGES = {"less than": 0.6, "almost": 0.9, "nearly": 0.9, "几乎": 0.9, "about": 1, "at least": 1, "more than": 1.4}
VAGUE_RATES = {
    "never": 0, "从不": 0, "从未": 0, "rarely": 0.1, "seldom": 0.1, "很少": 0.1, "less often": 0.2, "most days": 300,
}  # fmt: skip
RATE = re.compile(
    rf"(?P<hedge>{'|'.join(HEDGES)}|) ?(?P<times>.*?) ?(a |per |every |每个?)?"
    rf"(?P<period>{'|'.join(TIMES_A_YEAR)})(ly)?(?P<after>[^a-z]*)"
)

NUMERALS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9}
NUMERALS["ten"] = 10
NUMERALS |= dict(zip("一二三四五六七八九", range(1, 10), strict=True), 两=2)
NUMERAL = re.compile(rf"\b({'|'.join(list(NUMERALS)[:10])})\b|(?<!十)[{''.join(list(NUMERALS)[10:])}](?=[年次个天人])")
NUMBER = re.compile(r"(?<![\d.])((?:(?<!\S)-)?\d+(?:\.\d+)?) ?(k\b|m\b|million|千|万|亿)?")
MULTIPLES = {"k": 1e3, "千": 1e3, "万": 1e4, "m": 1e6, "million": 1e6, "亿": 1e8}
MINUTES = {
    "min|分钟": 1,
    "hour|hr|小时": 60,
    "day|天": 1440,
    "week|周": 10080,
    "month|月": 43830,
    "year|yr|年": 525960,
}
BELOW = re.compile(
    r"\b(under|less|fewer|below|up to|younger|at most)\b|[<≤]|以下|以内|之内|不到|不足|少于|低于|小于|未满|不满"
)
ABOVE = re.compile(r"\b(over|more|above|older|greater|higher|at least|and up)\b|>|≥|\d\w?\+|以上|超过|多于|高于|大于")
AMOUNT = re.compile(
    r"[$€£¥]? ?# ?(%|st|nd|rd|th|(year|yr|month|week|day|hour|minute|time|star)s?( old)?"
    r"|[岁元次年天人个分]|个月|小时|分钟|年级)?"
)
ZERO = re.compile(r"none|never|zero|no income|无|没有|从不|从未|无收入")


def scale_order(answers: Sequence[str]) -> list[int] | None:
    """The positions of the answers from lowest to highest, or None if they are no scale that is known.

    >>> scale_order(["Agree", "Strongly disagree", "Neutral"]), scale_order(["18-29", "Under 18", "30+"])
    ([1, 2, 0], [1, 0, 2])
    """
    order = _order(tuple(answers)) if len(answers) > 1 else None
    return None if order is None else list(order)


@lru_cache(maxsize=256)  # the items of a grid share their answers
def _order(answers: tuple[str, ...]) -> list[int] | None:
    for ranks in _readings(answers):
        if ranks and None not in ranks and len(set(ranks)) == len(ranks):
            return sorted(range(len(ranks)), key=ranks.__getitem__)
    return None


def _readings(answers: Sequence[str]) -> Iterator[list[Any] | None]:
    """The answers' ranks under each kind of scale, with None for an answer that has no place on it."""
    bare = (ASIDE.sub("", gist(answer)) for answer in answers)
    said = [" ".join(words.replace("'", "").replace("-", " ").split()).strip(" .,。") for words in bare]
    for phrases in (said, _without_shared_noun(said)):
        yield from ([rungs.get(words) for words in phrases] for rungs in RUNGS)
    yield _ratings(said)
    yield [_rate(words) for words in said]
    yield _anchored(answers)
    yield _bands(answers)


def _without_shared_noun(said: list[str]) -> list[str]:
    """The amounts alone, of answers such as "a great deal of trust" and "no trust at all"."""
    shared = set.intersection(*(set(words.split()) for words in said)) - {"a"}
    if len(shared) != 1 or len(said) < 3:
        return said
    noun = re.compile(rf"^a (?=(very|small|big|m[a-z]+) )| (of |an? )?{re.escape(shared.pop())}\b")
    return [noun.sub("", words) for words in said]


def _rate(words: str) -> float | None:
    """How many times a year: "2-3 times a week", "less than monthly" or "每月一次"."""
    if words in VAGUE_RATES or not (found := RATE.fullmatch(words)):
        return VAGUE_RATES.get(words)
    count = _in_digits(found["times"] + found["after"])
    stated = re.fullmatch(
        r"(\d+)(?:(?: to | or |[ ~–到至])\d+| or more|\+)? ?(?:times?|days?|次|天)(?:及?以上)?", count
    )
    times = int(stated[1]) if stated else TIMES.get(count)
    period = next(n for names, n in TIMES_A_YEAR.items() if found["period"] in names.split("|"))
    return times and times * period * HEDGES.get(found["hedge"], 1)


def _in_digits(words: str) -> str:
    return NUMERAL.sub(lambda numeral: str(NUMERALS[numeral[0]]), words)


def _ratings(said: list[str]) -> list[float] | None:
    """Scores of answers that grade one word, from "not at all likely" to "very likely"."""
    parts = [None if NEUTRAL.fullmatch(words) else _graded(words) for words in said]
    stems = {stem for _, stem in filter(None, parts)}
    stem = min(stems, key=len, default="")
    if not stems <= {prefix + stem for prefix in ("", "un", "dis", "in", "im", "ir")}:
        return None
    scores = [0 if part is None else part[0] if part[1] == stem else -part[0] for part in parts]
    is_graded = any(abs(score) != STRENGTH[""] for score in scores)  # unlike "employed" and "unemployed"
    is_negative = re.match(r"un(?!der|ique)|dis", stem)
    return [-score if is_negative else score for score in scores] if is_graded or RATED.fullmatch(stem) else None


def _graded(words: str) -> tuple[float, str]:
    """The signed strength of an answer, and the word that it grades."""
    words = re.sub(r"^not (.+) at all$", r"not at all \1", words)
    words = re.sub(r"^(.+) (strongly|somewhat|slightly|completely|a little)$", r"\2 \1", words)
    if not (found := RATING.fullmatch(words)):
        return 0, words
    adverb, negation, stem = found.groups()
    is_opposed = bool(negation) != (stem in OPPOSITES and stem not in SYNONYMS)
    return STRENGTH[adverb] * (-1 if is_opposed else 1), OPPOSITES.get(stem, stem)


def _anchored(answers: Sequence[str]) -> list[int] | None:
    """The points of a scale such as "1 - Poor", "2", "3", "4 - Excellent"."""
    points = [re.fullmatch(r"(\d+)(?: ?[-=:.(]? ?[^\d+]+)?|\D+?[ (](\d+)\)?", fold(answer)) for answer in answers]
    ranks = [int(found[1] or found[2]) for found in points if found]
    bare = sum(answer.isdecimal() for answer in answers)
    return ranks if 11 >= len(ranks) == len(answers) > max(bare, 2) and bare else None


def _bands(answers: Sequence[str]) -> list[tuple[float, float]] | None:
    """The ends of bands that do not overlap, such as "Under $10,000" and "1万-2万元"."""
    said = [_in_digits(gist(answer)).replace("半", "0.5") for answer in answers]
    said = [re.sub(r"(?<=\d)[, ](?=\d{3}(?!\d))", "", words) for words in said]
    in_minutes = len({minutes for words in said for minutes in _time_units(words)}) > 1
    ends = [band for words in said if (band := _band(words, in_minutes))]
    if len(ends) < len(said) or all(answer.isdecimal() for answer in answers):
        return None
    are_amounts = all(AMOUNT.fullmatch(NUMBER.sub("#", words)) or ZERO.fullmatch(words) for words in said)
    has_range = any(low < high for low, high in ends)  # which "Region 1" and "Region 2" lack
    are_apart = all(high <= low or start == -math.inf for (start, high), (low, _) in pairwise(sorted(ends)))
    return ends if (are_amounts or has_range) and are_apart else None


def _band(words: str, in_minutes: bool) -> tuple[float, float] | None:
    if ZERO.fullmatch(words):
        return -math.inf, -math.inf
    numbers = list(NUMBER.finditer(re.sub(r"(?<=\d) -(?=\d)", " - ", words)))
    if len(numbers) not in (1, 2):
        return None
    low, high = (_amount(number, numbers[-1], in_minutes) for number in (numbers[0], numbers[-1]))
    if len(numbers) == 2:
        is_shortened = high % 1000 == 0 and high / 4 <= 1000 * low < high  # "10 to under $20,000"
        return (low * (1000 if is_shortened else 1), high) if low < high else None
    return (-math.inf, high) if BELOW.search(words) else (low, math.inf) if ABOVE.search(words) else (low, low)


def _amount(number: re.Match[str], last: re.Match[str], in_minutes: bool) -> float:
    """A number times its multiple and its unit of time. In "1-2万" the first borrows from the last."""
    borrowed = last[2] if float(number[1]) < float(last[1]) else None
    units = _time_units(number.string[number.end() :]) if in_minutes else []
    return float(number[1]) * MULTIPLES.get(number[2] or borrowed or "", 1) * (units[0] if units else 1)


def _time_units(words: str) -> list[int]:
    """The length of each unit of time that is named, in order. The week of "hours a week" is none."""
    words = re.sub(r"(\b(per|an?|each) |[/每])(day|week|month|year|天|周|月|年)", "", words)
    found = [(at.start(), minutes) for unit, minutes in MINUTES.items() if (at := re.search(unit, words))]
    return [minutes for _, minutes in sorted(found)]
