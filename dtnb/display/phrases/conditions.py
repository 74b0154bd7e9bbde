"""Conditions and rules in words."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from dtnb.methods import registry
from dtnb.model import Condition, Missing, Model, Node, Split
from dtnb.survey import Variable
from dtnb.survey.infer.plain import plain_answer
from dtnb.survey.infer.wording import is_non_answer
from dtnb.text.formats import count, mean, p_value, text_width, threshold
from dtnb.text.words import Words

LONG_STEM = 40
AMOUNT = r"[$£€¥]?\d[\d,.]*[kK]?"
BAND = re.compile(
    rf"(?P<low>{AMOUNT}) ?(-|–|to) ?(?P<under>(under|less than|below) )?(?P<high>{AMOUNT})"
    r"(?P<unit> [^\W\d]+|[一-鿿]{1,2})?"
)
LOWEST = re.compile(r"^(<|≤|(less|fewer|under|below|up to|none|never|low(est)?|primary)\b)|以下|从不|^低$|小学", re.I)
HIGHEST = re.compile(r"^(>|≥|(more than|over|above|high(est)?)\b)|(or|and) (more|over|above)$|\+$|以上|^高$", re.I)


def answers(condition: Condition, say: Words, most: int | None = None, whole: bool = False) -> str:
    """The answers that a condition admits, without the question. A list stops after `most` of them.

    >>> answers(Condition(survey["AGE"], high=28, missing=Missing.YES), Words())
    '28 or under, or no answer'
    >>> [answers(Condition(survey["AGE"], low=28.5, high=high), Words(), whole=True) for high in (29.5, 40, math.inf)]
    ['29', '29 to 40', '29 or over']
    """
    variable = condition.variable
    if condition.admits_no_answer:
        return say("None") if condition.missing == Missing.NO else variable.blank_name(say) or say("No answer")
    if condition.admits_any_answer:
        return say("Everyone") if condition.missing == Missing.YES else _answered(condition, say)
    if variable.is_scale:
        given = _whole_numbers(condition, say) if whole else _interval(condition, say)
    else:
        given = _levels(condition, say, most)
    if condition.missing != Missing.YES:
        return given
    blank = say("not asked") if variable.filter else say("no answer")
    if variable.blank and not is_non_answer(variable.blank):
        blank = variable.blank
    if _is_most(condition):  # "all except A, or no answer" reads two ways
        return say("{answers} ({blank} too)", answers=given, blank=blank)
    return say("{answers}, or {blank}", answers=given, blank=blank)


def _answered(condition: Condition, say: Words) -> str:
    """Those with any answer: if a filter decided who was asked, the people whom it let through."""
    variable = condition.variable
    if variable.blank and _is_run(condition):  # the others may have given an odd answer, so these need their range
        return say("{first} to {last}", first=_named(variable, 0), last=_named(variable, condition.levels[-1]))
    if not variable.filter or not variable.filter.answers:
        return say("Answered")
    question, answers = variable.filter
    return say("Asked ({question}: {answers})", question=question, answers=" / ".join(answers))


def clause(condition: Condition, say: Words, most: int | None = None, whole: Collection[str] = ()) -> str:
    """The question with its answers, in words that select the very same cases. `whole` names scales of whole numbers.

    >>> over = Condition(Variable("q1", "scale", label="Age"), low=28.5)
    >>> clause(over, Words()), clause(over, Words(), whole=["q1"])
    ('Age: Over 28.5', 'Age: 29 or over')
    """
    variable = condition.variable if most is None else in_short(condition.variable)
    return asked(variable, answers(condition, say, most, whole=variable.name in whole), say)


def in_short(variable: Variable) -> Variable:
    """A grid's item without its long stem, where worded answers such as "Very satisfied" say what was asked."""
    item, stem = variable.title.partition(" – ")[::2]
    is_worded = len(variable.levels) > 2 and all(isinstance(answer, str) for answer in variable.answers)
    return replace(variable, short_label=item) if is_worded and text_width(stem) > LONG_STEM else variable


def asked(variable: Variable, given: str, say: Words) -> str:
    """A question followed by an answer to it."""
    question = variable.title.rstrip(":： ")
    if question.endswith(("?", "？", ".", "。", "!", "！")) and not question.endswith("..."):
        return f"{question} {given}"
    return say("{question}: {answers}", question=question, answers=given)


def rule(node: Node, say: Words, most: int | None = None) -> str:
    """Who is in a node, as one sentence with no full stop.

    >>> rule(tree.model.root, Words())
    'All cases'
    """
    clauses = [clause(condition, say, most, node.model.info.whole) for condition in node.rule.values()]
    return say("; and ").join(clauses) or say("All cases")


def _interval(condition: Condition, say: Words) -> str:
    """A cut is written in full, since a rounded one would take in other cases; but not a float's every digit."""
    ends = condition.low, condition.high
    digits = 14 if all(float(f"{end:.9g}") == end for end in ends) or math.isclose(*ends, rel_tol=1e-4) else 6
    low, high = (threshold(end, digits) if math.isfinite(end) else "" for end in ends)
    if low and high:
        return say("Over {low}, up to {high}", low=low, high=high)
    return say("Over {low}", low=low) if low else say("{high} or under", high=high)


def _whole_numbers(condition: Condition, say: Words) -> str:
    first, last = max(condition.low, -1) // 1 + 1, condition.high
    if last == math.inf:
        return say("{low} or over", low=threshold(first))
    if first == (last := last // 1):
        return threshold(first)
    if condition.low == -math.inf:
        return say("{high} or under", high=threshold(last))
    return say("{first} to {last}", first=threshold(first), last=threshold(last))


def _levels(condition: Condition, say: Words, most: int | None) -> str:
    variable, levels = condition.variable, condition.levels
    named = [_named(variable, level) for level in levels]
    if odd := [level for level in levels if level >= len(variable.steps)]:  # such as "Don't know", beside a run
        on_scale = replace(condition, levels=levels[: -len(odd)])
        if _is_run(on_scale):
            return listing([_levels(on_scale, say, most), *named[-len(odd) :]], say, most)
    is_open = _is_run(condition, least=2) and _ascends(variable)
    first, last = BAND.fullmatch(named[0]), BAND.fullmatch(named[-1])
    if is_open and levels[0] == 0 and last and last["under"]:
        return say("Under {amount}", amount=_end_of(last, "high"))
    if is_open and levels[0] == 0 and (len(levels) > 2 or last):
        return say("{answer} or less", answer=_end_of(last, "high") if last else named[-1])
    if is_open and levels[-1] == len(variable.steps) - 1 and (len(levels) > 2 or first):
        return say("{answer} or more", answer=_end_of(first, "low") if first else named[0])
    if is_open and first and last and first["unit"] == last["unit"]:
        start = _end_of(first, "low").removesuffix(first["unit"] or "")
        return say("{first} to {last}", first=start, last=(last["under"] or "") + _end_of(last, "high"))
    if _is_run(condition):
        is_plain = not any(
            re.search(r"\bto\b|\d ?[-–] ?\D?\d|\d\w* \w+ \D?\d|至|到", answer) for answer in (named[0], named[-1])
        )
        span = say("{first} to {last}", first=named[0], last=named[-1])
        return span if is_plain else say("From “{first}” to “{last}”", first=named[0], last=named[-1])
    if _is_most(condition):
        return say("All except {answers}", answers=listing(_others(condition), say, most))
    return listing(named, say, most)


def _end_of(band: re.Match[str], end: str) -> str:
    """One end of a band, with what its ends share: "40 to under $50,000" starts at "$40,000"."""
    low, high, amount = band["low"], band["high"], band[end]
    if end == "low" and low[0].isdigit():
        amount = re.sub(r"\d.*", "", high) + low
        thousands = re.fullmatch(r"\D?(\d+)(,000|[kK])", high)
        if thousands and low.isdigit() and 0 < int(low) < int(thousands[1]):
            amount += thousands[2]
    elif end == "high" and high[0].isdigit():
        amount = re.sub(r"\d.*", "", low) + high
    unit = band["unit"] or ""
    if end == "low" and len(low) > len(high):  # in "5000-1万元", only the upper end counts in 万
        unit = unit.lstrip("万千")
    return amount + unit


def _is_run(condition: Condition, least: int = 3) -> bool:
    variable, levels = condition.variable, condition.levels
    is_unbroken = least <= len(levels) == levels[-1] - levels[0] + 1
    return variable.measure == "ordinal" and is_unbroken and levels[-1] < len(variable.steps)


def _is_most(condition: Condition) -> bool:
    """Whether it is shortest to name the answers that are left out."""
    inside = len(condition.levels)
    return inside > max(3, len(condition.variable.levels) - inside + 1) and not _is_run(condition)


def _others(condition: Condition) -> list[str]:
    inside = set(condition.levels)
    levels = range(len(condition.variable.levels))
    return [_named(condition.variable, level) for level in levels if level not in inside]


def _named(variable: Variable, level: int) -> str:
    """An answer without its instructions to the interviewer."""
    return plain_answer(str(variable.answers[level]))


def _ascends(variable: Variable) -> bool:
    """Whether the answers plainly run from little to much. "Neutral or less" would mislead if 1 is "Agree"."""
    first, last = variable.answers[0], variable.answers[len(variable.steps) - 1]
    if isinstance(first, str) or isinstance(last, str):
        ends = str(first), str(last)
        return bool(LOWEST.search(ends[0]) or HIGHEST.search(ends[1])) and not LOWEST.search(ends[1])
    return first < last


def listing(items: Sequence[str], say: Words, most: int | None = None) -> str:
    """Items in a row; parted by semicolons if they have commas of their own.

    >>> listing(["North", "East", "South", "West"], Words(), most=2)
    'North, East and 2 more'
    """
    shown = (say("; ") if any("," in item or "、" in item for item in items) else say(", ")).join(items[:most])
    if most is None or len(items) <= most:
        return shown
    return say("{items} and {n} more", items=shown, n=count(len(items) - most))


def evidence(model: Model, split: Split, say: Words) -> str:
    """The statistic by which the method chose a split.

    >>> evidence(tree.model, tree.model.root.split, Words())[:25]
    'adjusted improvement 0.08'
    """
    criterion = registry.describe(model, say).criterion
    if criterion is None or math.isnan(value := split.primary.statistics.get(criterion.name, math.nan)):
        return ""
    if criterion.format == "log_p":
        return "p " + (p.replace("<", "< ") if "<" in (p := p_value(value)) else f"= {p}")
    return f"{criterion.heading.lower()} {mean(value)}"
