"""The table of key drivers."""

import math

import numpy as np
import pandas as pd

from dtnb.analysis.drivers.directions import Direction, Effect, effect_of, performance
from dtnb.analysis.drivers.shares import Outcome, Shares, shares_of
from dtnb.analysis.rates import Focus, focus_of
from dtnb.display import phrases
from dtnb.display.charts import drivers as charts
from dtnb.display.tables.columns import PERCENT, TableColumn
from dtnb.display.tables.table import Chart, Table
from dtnb.methods.fit import Fit
from dtnb.methods.smooth.model import SmoothModel, smooth_model
from dtnb.model import Model
from dtnb.survey import Variable
from dtnb.text.words import Words

MOST_CLASSES = 8  # of a nominal target, the largest, whose drivers are added up
NEGLIGIBLE = 0.01  # a share below this has no direction, unless its interval stays clear of zero


def drivers_table(fit: Fit, focus: object, say: Words) -> Table:
    """The predictors of a tree, used in it or not, by their share of what they explain together."""
    model, seed = fit.model, int(fit.model.info.options.get("seed", 0))
    smooth, chosen = smooth_model(fit.method.sample, seed), focus_of(model, focus)
    outcomes = _outcomes(smooth, chosen, is_named=focus is not None)
    shares = shares_of(outcomes, seed)
    frame = _frame(outcomes[0], shares, say)
    columns = [
        TableColumn("label", say("Question")),
        TableColumn("share", say("Share"), PERCENT, bar=frame.share.max() or None),
        TableColumn("low", say("95% interval"), PERCENT, until="high"),
        TableColumn("effect", say("Direction")),
    ]
    kinds: dict[str, Chart] = {"bars": charts.bars}
    if frame.performance.notna().any():
        columns.append(TableColumn("performance", say("Performance"), PERCENT))
        kinds["performance"] = charts.performance
    is_of_focus = chosen is not None and (focus is not None or len(model.target.levels) == 2)
    subject = model.target.title
    if chosen is not None and is_of_focus:
        subject = say("{question} = {answer}", question=subject.rstrip(":： "), answer=chosen.label)
    facts = [phrases.cases(model, say)]
    if shares.explained:
        facts.append(say("together they explain {share} of the variation", share=phrases.percent(shares.explained)))
    return Table(
        say("Key drivers: {subject}", subject=subject),
        " • ".join(facts),
        frame,
        columns,
        notes=_notes(fit, smooth, frame, None if is_of_focus else chosen, say),
        charts=kinds if shares.explained else {},
        lang=say.lang,
    )


def _outcomes(smooth: SmoothModel, focus: Focus | None, is_named: bool) -> list[Outcome]:
    """What is explained. The first outcome gives the directions."""
    if focus is None:
        return [Outcome(smooth, np.ones(1))]
    target, shares = smooth.sample.target, smooth.sample.sums.shares
    is_focus = np.isin(np.arange(len(shares)), focus.classes).astype(float)
    if is_named or len(shares) <= 2:
        values = [is_focus]
    elif target.measure == "ordinal":  # an answer off the scale counts as the mean step
        steps = np.arange(len(target.steps)) * (1 if focus.classes[0] >= len(target.steps) // 2 else -1)
        values = [np.pad(steps - np.average(steps, weights=shares[: len(steps)]), (0, len(target.off_scale)))]
    else:
        others = [i for i in np.argsort(-shares, kind="stable")[:MOST_CLASSES] if not is_focus[i] and shares[i]]
        values = [is_focus, *np.eye(len(shares))[others]]
    return [Outcome(smooth, np.diff(value) if len(shares) == 2 else value - value.mean()) for value in values]


def _frame(outcome: Outcome, shares: Shares, say: Words) -> pd.DataFrame:
    predictors = outcome.smooth.sample.predictors
    matters = (shares.share >= NEGLIGIBLE) | (shares.low >= NEGLIGIBLE / 10)
    effects = [effect_of(outcome, i) if it else Effect(Direction.NONE) for i, it in enumerate(matters)]
    frame = pd.DataFrame(
        {
            "variable": [variable.name for variable in predictors],
            "label": [variable.title for variable in predictors],
            "share": shares.share,
            "low": shares.low,
            "high": shares.high,
            "direction": [effect.direction.value for effect in effects],
            "effect": [_in_words(variable, effect, say) for variable, effect in zip(predictors, effects, strict=True)],
            "performance": performance(outcome),
        }
    )
    return frame.sort_values(["share", "high"], ascending=False, kind="stable", ignore_index=True)


def _in_words(variable: Variable, effect: Effect, say: Words) -> str:
    """Where the outcome is higher."""
    if effect.direction in (Direction.POSITIVE, Direction.NEGATIVE):
        end = -1 if effect.direction == Direction.POSITIVE else 0
        ends = [label for _, label in variable.ends] if variable.is_scale else variable.answers[: len(variable.steps)]
        if len(ends) == 2 and not variable.is_scale:
            return say("Higher for “{answer}”", answer=ends[end])
        if len(ends) >= 2:
            return say("Higher towards “{answer}”", answer=ends[end])
        return say("Higher as it rises") if end else say("Lower as it rises")
    if effect.answer is None:
        return ""
    if variable.is_scale and not math.isnan(effect.answer):
        digits = 4 if 1800 < effect.answer < 2200 else 2  # a year needs all of its own
        value = phrases.threshold(float(f"{effect.answer:.{digits}g}"))
        return say("Highest near {value}", value=value) if effect.is_high else say("Lowest near {value}", value=value)
    blank = variable.blank_name(say) or say("No answer")
    answer = blank if math.isnan(effect.answer) else variable.answers[round(effect.answer)]
    if effect.is_high:
        return say("Highest for “{answer}”", answer=answer)
    return say("Lowest for “{answer}”", answer=answer)


def _notes(fit: Fit, smooth: SmoothModel, frame: pd.DataFrame, towards: Focus | None, say: Words) -> list[str]:
    model = fit.model
    notes = [note.said(say) for note in fit.method.sample.notices]
    if not smooth.has_findings:
        return [say("Nothing was found: these questions predict no better than chance."), *notes]
    notes.append(
        say("Questions that overlap share the credit (Shapley values). They go with the result, and may not cause it.")
    )
    notes += _meaning_of_higher(model, towards, say)
    if frame.performance.notna().any():
        notes.append(say("Performance is the mean rating, from 0% at the worst answer to 100% at the best."))
    if (n := float(smooth.sample.sums.n)) < model.root.sums.n:
        notes.append(say("Estimated on {n} of the cases, drawn at random.", n=phrases.count(n)))
    return notes


def _meaning_of_higher(model: Model, towards: Focus | None, say: Words) -> list[str]:
    """What "higher" means, where the title does not say."""
    target = model.target
    if target.is_scale:
        return [say("Higher means nearer to “{answer}”.", answer=label) for _, label in target.ends[1:]]
    if towards is None:
        return []
    if target.measure == "ordinal":
        return [say("Higher means nearer to “{answer}”.", answer=towards.label)]
    return [say("Shares are of all the answers. Higher means more often “{answer}”.", answer=towards.label)]
