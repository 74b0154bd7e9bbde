"""The split that a node's children describe by their predicates.

Programs write one split in many ways. So the predicates are not matched with patterns, but tried on cases: each answer
of each variable, each pair of answers, and none. The split is what gives every such case the same child.
"""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import reduce
from itertools import combinations, groupby
from xml.etree.ElementTree import Element

import numpy as np

from dtnb.export.pmml.xml import Unreadable, attribute, number
from dtnb.model import Split, Test
from dtnb.model.tree_arrays import SHARED, UNPLACED
from dtnb.survey import Code, Variable
from dtnb.survey.matching import loosely

FALSE, UNKNOWN, TRUE = 0, 1, 2  # in this order, "and" is the least and "or" the greatest
MOST_TRIALS = 200_000_000  # cases times predicates, for one node
PREDICATES = ("SimplePredicate", "SimpleSetPredicate", "CompoundPredicate", "True", "False")
JOINTS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "and": np.minimum,
    "or": np.maximum,
    "surrogate": lambda first, second: np.where(first == UNKNOWN, second, first),
}
COMPARISONS = {
    "equal": operator.eq,
    "notEqual": operator.ne,
    "lessThan": operator.lt,
    "lessOrEqual": operator.le,
    "greaterThan": operator.gt,
    "greaterOrEqual": operator.ge,
}

Cases = Mapping[str, np.ndarray]
"""By variable, each case's level or interval; -1 for a missing answer."""


def code_of(text: str, variable: Variable) -> Code:
    """A value in the type of a variable's codes."""
    return text if any(isinstance(code, str) for code in variable.levels[:1]) else loosely(text)


def values_of(predicate: Element) -> list[str]:
    """What a simple predicate compares with."""
    if predicate.tag == "SimplePredicate":
        return [predicate.attrib["value"]] if "value" in predicate.attrib else []
    items = re.findall(r'"((?:\\"|[^"])*)"|(\S+)', predicate.findtext("Array", ""))
    return [bare or quoted.replace('\\"', '"') for quoted, bare in items]


def split_of(node: Element, variables: Mapping[str, Variable], strategy: str, largest: int) -> Split:
    """The split of a node. A missing answer that the file gives no route goes to the `largest` child."""
    children = node.findall("Node")
    predicates = [next((part for part in child if part.tag in PREDICATES), Element("False")) for child in children]
    simple = [part for predicate in predicates for part in predicate.iter() if part.tag.startswith("Simple")]
    names = dict.fromkeys(attribute(part, "field") for part in simple)
    if len(children) < 2 or not names:
        raise Unreadable(f"has no choice of branches at node {node.get('id')}")
    if derived := [name for name in names if name not in variables]:
        raise Unreadable(f"splits on {derived[0]!r}, which is no column of the data but is worked out from them")
    axes = {name: Axis.of(variables[name], [part for part in simple if part.get("field") == name]) for name in names}
    cases = _cases(axes, cost=len(simple))

    named = [at for at, child in enumerate(children) if child.get("id", "") == node.get("defaultChild")]
    fallback = {"none": largest, "defaultChild": named[0] if named else largest}.get(strategy, SHARED)
    taken, is_open = np.full(len(next(iter(cases.values()))), fallback), True
    for branch, predicate in enumerate(predicates):
        truth = _truth(predicate, axes, cases)
        taken[is_open & (truth == TRUE)] = branch
        is_open &= truth != TRUE if strategy == "none" else truth == FALSE

    default = int(taken[0])
    if not (tests := _tests(axes, cases, taken, default)):
        raise Unreadable(f"has a split at node {node.get('id')} that is no test of one variable with its surrogates")
    met_missing = any(part.get("operator") == "isMissing" for part in simple)
    return Split(tests[0], len(children), None if default == SHARED else default, tuple(tests[1:]), met_missing)


@dataclass(frozen=True)
class Axis:
    """The answers of one variable that a node's predicates can tell apart: its levels, or intervals of a scale."""

    variable: Variable
    cuts: tuple[float, ...] = ()

    @classmethod
    def of(cls, variable: Variable, predicates: Sequence[Element]) -> "Axis":
        """A cut is an interval's last number, so x < c cuts just below c."""
        cuts = set()
        for predicate in predicates if variable.is_scale else ():
            kind = predicate.get("operator")
            for value in map(_cut, values_of(predicate)):
                if kind not in ("lessThan", "greaterOrEqual"):
                    cuts.add(value)
                if kind not in ("lessOrEqual", "greaterThan"):
                    cuts.add(float(np.nextafter(value, -np.inf)))
        return cls(variable, tuple(sorted(cuts)))

    def __len__(self) -> int:
        return len(self.cuts) + 1 if self.variable.is_scale else len(self.variable.levels)

    def compare(self, kind: str, text: str) -> np.ndarray:
        """Whether each answer stands in this relation to a value. An ordinal's order is that of its levels."""
        variable = self.variable
        if kind not in COMPARISONS:
            raise Unreadable(f"is damaged: there is no operator {kind!r}")
        if variable.is_scale:
            return COMPARISONS[kind](np.array([*self.cuts, np.inf]), _cut(text))
        code, levels = code_of(text, variable), variable.levels
        if kind in ("equal", "notEqual") or (variable.measure == "ordinal" and code in levels):
            return COMPARISONS[kind](np.arange(len(levels)), levels.index(code) if code in levels else -1)
        return COMPARISONS[kind](np.array([number(str(level)) for level in levels]), number(text))


def _cut(text: str) -> float:
    """SPSS cuts at a case's own value, but writes 15 digits of it. That case must not fall on the other side."""
    value = number(text)
    digits = Decimal(repr(value)).normalize()
    is_rounded = 12 <= len(digits.as_tuple().digits) <= 15 and not value.is_integer()
    return value + 5 * 10.0 ** (digits.adjusted() - 15) if is_rounded else value


def _cases(axes: Mapping[str, Axis], cost: int) -> Cases:
    """No answer at all; then all answers to each variable and to each pair; then some mixtures of all."""
    sizes = [len(axis) for axis in axes.values()]
    groups = list(combinations(range(len(sizes)), min(2, len(sizes))))
    if (sum(sizes) ** 2 - sum(size**2 for size in sizes) + sum(sizes)) * cost > MOST_TRIALS:
        raise Unreadable(f"has a split on {next(iter(axes))!r} with too many answers and surrogates")
    blocks = []
    for group in groups:
        grid = np.indices([sizes[i] + 1 for i in group], np.int32).reshape(len(group), -1) - 1
        blocks.append(np.full((len(sizes), grid.shape[1]), -1, np.int32))
        blocks[-1][list(group)] = grid
    blocks.append(np.random.default_rng(0).integers(-1, sizes, (256, len(sizes)), np.int32).T)
    return dict(zip(axes, np.concatenate(blocks, axis=1), strict=True))


def _truth(predicate: Element, axes: Mapping[str, Axis], cases: Cases) -> np.ndarray:
    """A predicate's value for each case, in PMML's logic of three values."""
    if predicate.tag in ("True", "False"):
        return np.array(TRUE if predicate.tag == "True" else FALSE)
    if predicate.tag == "CompoundPredicate":
        parts = [part for part in predicate if part.tag in PREDICATES]
        if (kind := attribute(predicate, "booleanOperator")) not in JOINTS or not parts:
            raise Unreadable(f"joins {len(parts)} predicates by {kind!r}, which no tree of dtnb's can")
        return reduce(JOINTS[kind], (_truth(part, axes, cases) for part in parts))
    axis, answers = axes[predicate.attrib["field"]], cases[predicate.attrib["field"]]
    if predicate.tag == "SimpleSetPredicate":
        is_in = reduce(
            np.logical_or, (axis.compare("equal", v) for v in values_of(predicate)), np.zeros(len(axis), bool)
        )
        holds = is_in == (attribute(predicate, "booleanOperator") == "isIn")
    elif (kind := attribute(predicate, "operator")) in ("isMissing", "isNotMissing"):
        return np.where((answers < 0) == (kind == "isMissing"), TRUE, FALSE)
    else:
        holds = axis.compare(kind, attribute(predicate, "value"))
    return np.append(np.where(holds, TRUE, FALSE), UNKNOWN).astype(np.int8)[answers]


def _tests(axes: Mapping[str, Axis], cases: Cases, taken: np.ndarray, default: int) -> list[Test]:
    """Tests that, tried in order, give each case the branch that it has `taken`; none if there are no such tests."""
    tests, is_open = [], np.ones(len(taken), bool)
    for name, axis in axes.items():
        answers, branches = cases[name], np.full(len(axis) + 1, UNPLACED)
        branches[answers[is_open]] = taken[is_open]
        branches[answers[is_open & (branches[answers] != taken)]] = UNPLACED  # it depends on other variables
        branches[-1] = UNPLACED
        is_open &= branches[answers] == UNPLACED
        runs = [(branch, len(list(run))) for branch, run in groupby(branches[:-1].tolist())]
        if not axis.variable.is_scale:
            tests.append(Test(axis.variable, tuple(branches[:-1].tolist())))
        elif len(dict(runs)) == len(runs):
            ends = np.cumsum([length for _, length in runs])[:-1]
            tests.append(Test(axis.variable, tuple(dict(runs)), tuple(axis.cuts[end - 1] for end in ends)))
        else:
            return []
    return tests if (taken[is_open] == default).all() else []
