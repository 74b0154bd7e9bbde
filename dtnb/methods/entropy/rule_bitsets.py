"""Which rows a rule covers, as bits, and the kernels that shorten rules and choose among them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dtnb.compiled import inlined, kernel
from dtnb.methods.entropy.pessimistic_error import PessimisticError, upper_rate
from dtnb.model import Condition, Missing

WEIGHT, WRONG, SQUARES = range(3)
_ALL = np.uint64(2**64 - 1)
_PLACES = np.zeros(67, np.int64)  # the 64 powers of two have different remainders by 67
_PLACES[[2**place % 67 for place in range(64)]] = range(64)


class RuleBitsets(NamedTuple):
    """Rules over some rows. Rule r asks the conditions `asked[r, :length[r]]`."""

    masks: np.ndarray
    """uint64 [condition, word]: a bit for each row that meets it."""
    asked: np.ndarray
    length: np.ndarray
    verdict: np.ndarray
    """[rule]: the class that it predicts."""

    @classmethod
    def of(cls, masks: np.ndarray, asked: Sequence[Sequence[int]], verdicts: Sequence[int]) -> "RuleBitsets":
        """Pack rules that are lists of conditions' positions."""
        length = np.array([len(rule) for rule in asked], np.int64)
        packed = np.zeros((len(asked), length.max(initial=0)), np.int64)
        packed[np.arange(packed.shape[1]) < length[:, None]] = [condition for rule in asked for condition in rule]
        return cls(masks, packed, length, np.array(verdicts, np.int64))

    def take(self, rules: np.ndarray | slice) -> "RuleBitsets":
        """Some of the rules; a slice is a view."""
        return RuleBitsets(self.masks, self.asked[rules], self.length[rules], self.verdict[rules])


class Cases(NamedTuple):
    """Each row's class, its weight and the sum of its cases' squared weights, padded to whole words."""

    y: np.ndarray
    weight: np.ndarray
    squares: np.ndarray


def padded(values: np.ndarray) -> np.ndarray:
    """An item a row, with zeros up to a whole number of words."""
    return np.pad(values, (0, -len(values) % 64))


def masks_of(conditions: Sequence[Condition], columns: Mapping[str, np.ndarray], rows: int) -> np.ndarray:
    """The rows that meet each condition. A missing answer, which is NaN, meets only one that says "or missing"."""
    masks = np.empty((len(conditions), -(-rows // 64)), np.uint64)
    for mask, condition in zip(masks, conditions, strict=True):
        values = columns[condition.variable.name]
        if condition.variable.is_scale:
            meets = (condition.low < values) & (values <= condition.high)
        else:
            meets = np.isin(values, condition.levels)
        if condition.missing == Missing.YES:
            meets |= np.isnan(values)
        mask[:] = np.packbits(padded(meets), bitorder="little").view("<u8")
    return masks


@inlined
def _lowest(bits: np.uint64, word: int) -> tuple[int, np.uint64]:
    """The row of the lowest bit, and the other bits."""
    rest = bits & (bits - np.uint64(1))
    return 64 * word + _PLACES[(bits ^ rest) % np.uint64(67)], rest


@inlined
def _covered(rules: RuleBitsets, rule: int, word: int) -> np.uint64:
    bits = _ALL
    for i in range(rules.length[rule]):
        bits &= rules.masks[rules.asked[rule, i], word]
    return bits


@inlined
def _count(bits: np.uint64, word: int, verdict: int, cases: Cases, totals: np.ndarray, at: int) -> None:
    while bits:
        row, bits = _lowest(bits, word)
        totals[at, WEIGHT] += cases.weight[row]
        totals[at, WRONG] += cases.weight[row] * (cases.y[row] != verdict)
        totals[at, SQUARES] += cases.squares[row]


@kernel
def shorten(rules: RuleBitsets, cases: Cases, caution: PessimisticError, totals: np.ndarray, rates: np.ndarray) -> None:
    """Drop each rule's least useful condition while its pessimistic error rate does not rise, and note that rate."""
    for rule in range(len(rates)):
        while True:
            length = rules.length[rule]
            _count_near_misses(rules, rule, cases, totals)
            rates[rule] = _rate(totals, length, length, caution)
            if length <= 1:
                break
            needless, least = -1, rates[rule] + 2e-9
            for i in range(length):
                rate = _rate(totals, i, length, caution)
                if rate < least - 1e-9:
                    needless, least = i, rate
            if needless < 0:
                break
            for i in range(needless, length - 1):
                rules.asked[rule, i] = rules.asked[rule, i + 1]
            rules.length[rule] = length - 1


@inlined
def _count_near_misses(rules: RuleBitsets, rule: int, cases: Cases, totals: np.ndarray) -> None:
    """Total in line i the rows that fail condition i alone, and in the line after the last those that fail none."""
    length = rules.length[rule]
    for i in range(length + 1):
        totals[i, WEIGHT] = totals[i, WRONG] = totals[i, SQUARES] = 0
    for word in range(rules.masks.shape[1]):
        once = twice = np.uint64(0)
        for i in range(length):
            fails = ~rules.masks[rules.asked[rule, i], word]
            once, twice = once | fails, twice | (once & fails)
        if twice != _ALL:
            _count(~once, word, rules.verdict[rule], cases, totals, length)
            for i in range(length):
                _count(~(twice | rules.masks[rules.asked[rule, i], word]), word, rules.verdict[rule], cases, totals, i)


@inlined
def _rate(totals: np.ndarray, i: int, covered: int, caution: PessimisticError) -> float:
    """The pessimistic error rate of the rows that are covered, with those of line i."""
    weight, wrong, squares = totals[covered, WEIGHT], totals[covered, WRONG], totals[covered, SQUARES]
    if i != covered:
        weight, wrong, squares = weight + totals[i, WEIGHT], wrong + totals[i, WRONG], squares + totals[i, SQUARES]
    return upper_rate(wrong, weight, squares, caution) if weight else 1.0


def first_rules(rules: RuleBitsets, active: np.ndarray | None = None) -> np.ndarray:
    """For each row, padded, the first active rule that covers it; or, if none does, the number of rules."""
    active = np.ones(len(rules.length), bool) if active is None else active
    first = np.full(64 * rules.masks.shape[1], len(active))
    _claim(rules, active, np.full(rules.masks.shape[1], _ALL), first)
    return first


@kernel
def _claim(rules: RuleBitsets, active: np.ndarray, unclaimed: np.ndarray, first: np.ndarray) -> None:
    for rule in range(len(active)):
        if not active[rule]:
            continue
        for word in range(len(unclaimed)):
            bits = _covered(rules, rule, word) & unclaimed[word]
            unclaimed[word] ^= bits
            while bits:
                row, bits = _lowest(bits, word)
                first[row] = rule


@kernel
def reconsider(
    rules: RuleBitsets, cases: Cases, first: np.ndarray, prices: np.ndarray, errors: np.ndarray, active: np.ndarray
) -> None:
    """From the last rule to the first, keep each that saves more errors than its price, given all the others.

    `errors` starts as each row's chance of error under no rule, and ends as that under the rules that are kept.
    """
    for rule in range(len(active) - 1, -1, -1):
        saved = 0.0
        for word in range(rules.masks.shape[1]):
            bits = _covered(rules, rule, word)
            while bits:
                row, bits = _lowest(bits, word)
                if first[row] >= rule:
                    saved += cases.weight[row] * (errors[row] - (cases.y[row] != rules.verdict[rule]))
        active[rule] = saved > prices[rule] + 1e-6
        if not active[rule]:
            continue
        for word in range(rules.masks.shape[1]):
            bits = _covered(rules, rule, word)
            while bits:
                row, bits = _lowest(bits, word)
                errors[row] = cases.y[row] != rules.verdict[rule]


@kernel
def total_covered(rules: RuleBitsets, y: np.ndarray, powers: np.ndarray, sums: np.ndarray) -> None:
    """Add up each rule's rows, from `powers[row, weight power]` into the layout of `Moments`."""
    for rule in range(len(sums)):
        for word in range(rules.masks.shape[1]):
            bits = _covered(rules, rule, word)
            while bits:
                row, bits = _lowest(bits, word)
                for power in range(powers.shape[1]):
                    sums[rule, power, y[row]] += powers[row, power]
