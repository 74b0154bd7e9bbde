"""A tree's paths as a short list of rules: needless conditions go as in C4.5, and needless rules as in C5.0."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dtnb.engine.answers import answers_at
from dtnb.engine.interface import Rows, Sample
from dtnb.errors import Error
from dtnb.methods.entropy import rule_bitsets
from dtnb.methods.entropy.pessimistic_error import PessimisticError
from dtnb.methods.entropy.rule_bitsets import Cases, RuleBitsets, first_rules, masks_of, padded
from dtnb.methods.fit import Fit
from dtnb.model import Condition, Missing, Model, Moments, TreeArrays
from dtnb.model.cells import Cells
from dtnb.progress import progress
from dtnb.survey import Survey, Variable
from dtnb.threads import each

MOST_WORK = 2_000_000_000  # leaves times rows
THEORY_SHARE = 0.23  # C5.0 charges a rule only this part of its length, since many rules say the same thing


@dataclass(frozen=True, eq=False)
class RuleSet:
    """Rules in order, of which the first that a case meets decides. The last has no conditions."""

    target: Variable
    predictors: tuple[Variable, ...]
    rules: tuple[tuple[Condition, ...], ...]
    verdicts: np.ndarray
    """The position of each rule's class."""

    def apply(self, survey: Survey) -> np.ndarray:
        """The position of the rule that decides each row."""
        asked = {condition.variable.name for rule in self.rules for condition in rule}
        values = {i: survey.match(v).values for i, v in enumerate(self.predictors) if v.name in asked}
        return first_rules(self._over(Cells.of(self.predictors, values, len(survey))))[: len(survey)]

    def totals(self, sample: Sample) -> tuple[Moments, Moments]:
        """For each rule the cases that meet it, and those that it decides. The last meets only those."""
        rows = sample.rows("simplify=True")
        rules, (y, powers) = self._over(rows.cells), _weight_powers(rows)
        covered, decided = np.zeros((2, len(self.rules), 3, len(sample.target.levels)))
        rule_bitsets.total_covered(rules, y, powers, covered[:-1])
        np.add.at(decided.swapaxes(1, 2), (first_rules(rules), y), powers)
        covered[-1] = decided[-1]
        return Moments(covered), Moments(decided)

    def _over(self, cells: Cells) -> RuleBitsets:
        return _packed(self.rules[:-1], self.verdicts[:-1].tolist(), self.predictors, cells)[0]


def simplified(fit: Fit) -> RuleSet:
    """The rule set of a tree, judged on its training cases."""
    model, sample, rows = fit.model, fit.method.sample, _checked_rows(fit)
    nodes, paths = _sources(model.arrays), _paths(model)
    verdicts = model.predictions[nodes].tolist()
    rules, conditions = _packed([paths[node] for node in nodes], verdicts, model.predictors, rows.cells)
    y, powers = _weight_powers(rows)
    factors = model.priors_and_costs.splitting_factors(sample.sums)[y]
    scale = sample.sums.effective_n / (powers[:, 1] @ factors)
    cases = Cases(y, powers[:, 1] * factors * scale, powers[:, 2] * (factors * scale) ** 2)
    rules = _shortened(rules, cases, PessimisticError.of(model.info.options.get("confidence", 0.25)))
    rules = rules.take(_chosen(rules, cases, _prices(rules, conditions, model, sample)))
    merged = [_merged([conditions[i] for i in asked[:n]]) for asked, n in zip(rules.asked, rules.length, strict=True)]
    uncovered = np.bincount(y, powers[:, 1] * (first_rules(rules) == len(merged)), len(model.target.levels))
    return RuleSet(model.target, model.predictors, (*merged, ()), np.append(rules.verdict, _default(model, uncovered)))


def _checked_rows(fit: Fit) -> Rows:
    if fit.model.target.is_scale:
        raise Error(f"simplify=True needs classes, but {fit.model.target.name!r} is a scale. Use tree.rules().")
    cases = fit.method.sample.rows("simplify=True")
    leaves, rows = np.count_nonzero(fit.model.arrays.is_leaf & (fit.model.arrays.sums.n > 0)), len(cases.y)
    if leaves * rows > MOST_WORK:
        raise Error(
            f"simplify=True takes at most {MOST_WORK // rows:,} leaves on {rows:,} rows, and this tree has "
            f"{leaves:,}. Grow it with a larger min_child, or use tree.subtree(leaves=...)."
        )
    return cases


def _sources(arrays: TreeArrays) -> np.ndarray:
    """The nodes that give rules: the leaves and, to fall back on, those with mixed leaves or missing answers below."""
    unsure = np.where(arrays.is_leaf, ~arrays.sums.is_pure, arrays.splits.met_missing)
    for level in arrays.levels[:0:-1]:
        unsure[arrays.parent[level][unsure[level]]] = True
    nodes = np.flatnonzero((arrays.is_leaf | unsure) & (arrays.sums.n > 0))
    return nodes[nodes > 0]


def _paths(model: Model) -> list[tuple[Condition, ...]]:
    """By position, the conditions from the root, without those that a later one implies."""
    paths: list[tuple[Condition, ...]] = []
    for node in model.nodes:
        if node.parent is None or (asked := node.branch_condition) is None:
            paths.append(())
            continue
        if asked.missing != Missing.YES:
            asked = replace(asked, missing=Missing.NO)
        earlier = paths[node.parent.position]
        paths.append((*(c for c in earlier if c.variable is not asked.variable or c & asked != asked), asked))
    return paths


def _packed(
    rules: Sequence[Sequence[Condition]], verdicts: Sequence[int], predictors: Sequence[Variable], cells: Cells
) -> tuple[RuleBitsets, list[Condition]]:
    """Rules over the rows of `cells`, and the different conditions that they ask."""
    known: dict[tuple, tuple[int, Condition]] = {}
    asked = [
        [known.setdefault((c.variable.name, c.levels, c.low, c.high, c.missing), (len(known), c))[0] for c in rule]
        for rule in rules
    ]
    conditions = [condition for _, condition in known.values()]
    names = {condition.variable.name for condition in conditions}
    columns = {variable.name: cells.column(i) for i, variable in enumerate(predictors) if variable.name in names}
    return RuleBitsets.of(masks_of(conditions, columns, len(cells.narrow)), asked, verdicts), conditions


def _weight_powers(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Each row's class, and its count times its weight to the powers 0, 1 and 2; zeros for a row that is left out."""
    used = rows.counts > 0
    weights = padded(np.where(used, 1.0 if rows.weights is None else rows.weights, 0))
    y = padded(np.where(used, rows.y, 0).astype(np.int64))
    return y, padded(rows.counts)[:, None] * weights[:, None] ** np.arange(3)


def _shortened(rules: RuleBitsets, cases: Cases, caution: PessimisticError) -> RuleBitsets:
    """The different rules that are left when needless conditions are dropped, the most reliable first."""
    rates, longest = np.empty(len(rules.length)), rules.asked.shape[1]

    def shorten(block: slice) -> None:
        rule_bitsets.shorten(rules.take(block), cases, caution, np.empty((longest + 1, 3)), rates[block])

    blocks = [slice(top, top + 50) for top in range(0, len(rates), 50)]
    batches = [blocks[top : top + 8] for top in range(0, len(blocks), 8)]
    for batch in progress(batches, "Shortening rules", len(batches)):
        each(shorten, batch, len(rates) * len(cases.y))
    different: dict[tuple, int] = {}
    for rule in np.lexsort([rules.length, rates.round(9)]).tolist():
        different.setdefault((rules.verdict[rule], *sorted(rules.asked[rule, : rules.length[rule]])), rule)
    return rules.take(np.array(list(different.values()), np.int64))


def _prices(rules: RuleBitsets, conditions: Sequence[Condition], model: Model, sample: Sample) -> np.ndarray:
    """How many errors each rule must save: the bits that describe it, over the bits that point out an error."""
    tables = zip(sample.predictors, answers_at(sample.root), strict=True)
    values = {variable.name: len(table.values) for variable, table in tables}
    bits = np.array([_bits_to_state(condition, values[condition.variable.name]) for condition in conditions])
    places = np.arange(rules.asked.shape[1])
    each_asked = bits[rules.asked] + math.log2(len(values)) - np.log2(places + 1)  # their order tells nothing
    lengths = (each_asked * (places < rules.length[:, None])).sum(axis=1) + math.log2(len(model.target.levels))
    leaves, whole = model.arrays.sums[model.arrays.is_leaf], sample.sums
    error_rate = min(1 - leaves.counts.max(axis=1).sum() / whole.weight + 0.5 / whole.effective_n, 0.45)
    return THEORY_SHARE * np.maximum(lengths, 1) / math.log2((1 - error_rate) / error_rate)


def _bits_to_state(condition: Condition, values: int) -> float:
    """The bits that say which answers a condition admits, of a variable that takes so many `values`."""
    if condition.variable.is_scale:
        return 1 + math.log2(max(values, 1)) / 2
    levels, named = len(condition.variable.levels), len(condition.levels)
    return math.log2(math.comb(levels, named) if condition.variable.measure == "nominal" else levels)


def _chosen(rules: RuleBitsets, cases: Cases, prices: np.ndarray) -> np.ndarray:
    """The rules whose errors and prices add up to least, by hill climbing from none and from all.

    A case that no rule covers is charged as a guess by the class shares, so that every class earns its rules.
    """
    guess = 1 - (np.bincount(cases.y, cases.weight) / cases.weight.sum())[cases.y]

    def climb(start: bool) -> tuple[float, np.ndarray]:
        active, seen = np.full(len(prices), start), set()
        while active.tobytes() not in seen:
            seen.add(active.tobytes())
            errors = guess.copy()
            rule_bitsets.reconsider(rules, cases, first_rules(rules, active), prices, errors, active)
        return round(errors @ cases.weight + prices @ active, 6), active

    summits = each(climb, [False, True], len(prices) * len(cases.y))
    return np.flatnonzero(min(summits, key=lambda summit: summit[0])[1])


def _default(model: Model, uncovered: np.ndarray) -> np.ndarray:
    """The best class for the cases that no rule covers or, if there are none, for all."""
    whole = model.root.sums
    counts = (uncovered if uncovered.any() else whole.counts) * model.priors_and_costs.factors(whole)
    return model.priors_and_costs.decide(counts / counts.sum())


def _merged(conditions: Sequence[Condition]) -> tuple[Condition, ...]:
    merged: dict[str, Condition] = {}
    for asked in conditions:
        merged[asked.variable.name] = merged.get(asked.variable.name, asked) & asked
    return tuple(merged.values())
