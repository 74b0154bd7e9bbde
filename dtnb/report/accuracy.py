"""How well the segments predict one person's answer: a finding, and the table that its figures come from."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dtnb.analysis.accuracy import right_and_wrong
from dtnb.analysis.evaluation import Evaluation, GroupedPredictions
from dtnb.analysis.rates import Focus, estimate, sides
from dtnb.display.tables import Table, TableColumn
from dtnb.display.tables.accuracy import Confusion, confusion_table, risk_table
from dtnb.display.tables.columns import counted
from dtnb.display.tables.profile import SHARE
from dtnb.errors import Error
from dtnb.report.content import Finding
from dtnb.report.study import Study
from dtnb.text.formats import percent
from dtnb.text.words import Words

MOST_VALIDATED = 100_000  # cases; beyond this, ten more trees would keep the user waiting


def accuracy(study: Study) -> tuple[Finding, Table] | None:
    """On other data if there is any, or else cross-validated, or else on the training cases."""
    if not (evaluation := _fairest(study)):
        return None
    say, source = study.say, evaluation.by_forecast.source
    if source.kind == "cv":
        how = say("Each person was judged by a tree that was grown without them (cross-validation).")
    elif study.is_tested:
        how = say("This is on the new data, which played no part in forming the segments.")
    else:
        how = say("This is on the people who formed the segments, so expect a little less of others.")
    if source.kind != "cv" and evaluation.hidden.any():
        how = say.joined(how, say("Withheld segments are left aside."))
    finding, table = (_explained if study.focus is None else _hits)(study, evaluation)
    frame = table.frame.drop(columns=table.frame.filter(like="training_").columns)
    table = replace(table, subtitle=study.base(source), frame=frame, charts={})
    return finding._replace(detail=say.joined(how, finding.detail)), table


def _fairest(study: Study) -> Evaluation | None:
    may_validate = not study.is_tested and study.model.root.sums.n <= MOST_VALIDATED
    for evaluation in (Evaluation(study.evaluation.fit, cv=True), study.evaluation)[0 if may_validate else 1 :]:
        try:
            return evaluation if evaluation.by_forecast.source.whole.n > 0 else None
        except Error:  # the tree was shaped by hand, or its rows are out of reach
            continue
    return None


def _hits(study: Study, evaluation: Evaluation) -> tuple[Finding, Table]:
    say, model, table = study.say, study.model, confusion_table(evaluation, study.say)
    trained, judged, answers = model.root.sums, evaluation.by_forecast.source.whole, list(model.target.answers)
    subject = say("their answer")
    if study.focus is not None and len(answers) > 2 and not study.is_mixed:
        trained, judged = sides(trained, study.focus), sides(judged, study.focus)
        answers = [study.focus.label, say("Any other answer")]
        table = _of_focus(table, evaluation.by_forecast, study.focus, answers, say)
        subject = say("whether they answer {answer}", answer=study.answer(study.focus))
    commonest = int(trained.shares.argmax())
    plain = float(judged.shares[commonest])
    facts = {"share": percent(table.accuracy), "plain": percent(plain), "answer": study.quoted(answers[commonest])}
    guess = say("Always guessing {answer} would be right {plain} of the time.", **facts)
    if model.priors_and_costs.priors is not None or model.priors_and_costs.costs is not None:
        guess = say.joined(guess, say("A tree with priors or costs does not aim to be right most often."))
    if table.totals["low"] > plain:
        claim = say("A person's segment predicts {what} {share} of the time.", what=subject, **facts)
    else:
        claim = say("The segments describe groups, not individuals: they predict {share} of single answers.", **facts)
    columns = [
        *(column for column in table.columns if column.key == "actual" or column.key.startswith("predicted_")),
        TableColumn("recall", say("Predicted rightly"), SHARE),
        TableColumn("low", say("95% range"), SHARE, until="high"),
    ]
    title = say("Predicted and actual answers: {subject}", subject=model.target.title)
    return Finding(claim, guess, figure=facts["share"]), replace(table, title=title, columns=columns, notes=[])


def _of_focus(table: Confusion, grouped: GroupedPredictions, focus: Focus, answers: list, say: Words) -> Confusion:
    """The table for the focus against all other answers, with each group given the likelier of the two."""
    matrix = sides(grouped.cases, focus).pooled(focus.share(grouped.forecasts) <= 0.5, 2).transposed()
    keys = [f"predicted_{answer}" for answer in answers]
    frame = pd.DataFrame(np.vstack([matrix.counts, matrix.counts.sum(axis=0)]), columns=keys)
    recall, low, high = estimate(right_and_wrong(matrix), 0)
    frame = frame.assign(actual=[*answers, say("All")], recall=recall, low=low, high=high)
    cells = [
        TableColumn(key, text, counted(matrix.counts), say("Predicted"))
        for key, text in zip(keys, answers, strict=True)
    ]
    columns, totals = [TableColumn("actual", say("Actual")), *cells], frame.iloc[-1].to_dict()
    return replace(table, frame=frame[:-1], columns=columns, totals=totals, accuracy=float(recall[-1]), base="")


def _explained(study: Study, evaluation: Evaluation) -> tuple[Finding, Table]:
    say, table = study.say, risk_table(evaluation, study.say)
    frame = table.frame.tail(1).reset_index(drop=True)
    frame = frame.assign(error=frame.estimate**0.5, root_error=frame.root_risk**0.5, question=study.model.target.title)
    row = frame.iloc[0]
    if row.reduction > 0:
        claim = say("The segments account for {share} of the differences between people.", share=percent(row.reduction))
    else:
        claim = say("The segments describe groups, not individuals: they do not help to predict one person's answer.")
    detail = say(
        "A prediction is typically off by {error}, against {plain} without the segments.",
        error=study.number(row.error),
        plain=study.number(row.root_error),
    )
    columns = [
        TableColumn("question", say("Question")),
        TableColumn("error", say("With the segments"), study.format, say("Typical error")),
        TableColumn("root_error", say("Without"), study.format, say("Typical error")),
        TableColumn("reduction", say("Accounted for"), SHARE),
    ]
    notes = [say("The typical error is the root mean squared error.")]
    table = replace(table, title=say("Errors of prediction"), frame=frame, columns=columns, notes=notes, highlighted=())
    return Finding(claim, detail, figure=percent(max(row.reduction, 0))), table
