"""A new wave with a tree's answers for it."""

from collections.abc import Iterator
from functools import cached_property
from html import escape
from itertools import chain, count
from pathlib import Path
from typing import Any

import pandas as pd

from dtnb.analysis.drift import drift, unplaced_answers
from dtnb.analysis.rates import focus_of
from dtnb.display import phrases
from dtnb.display.tables import Table
from dtnb.display.tables.drift import answers_table, drift_table
from dtnb.engine.intake import weighted_like
from dtnb.errors import spellchecked
from dtnb.export.routes import segment_labels
from dtnb.files import PathLike
from dtnb.model import Model, predicting
from dtnb.survey import Survey, Variable
from dtnb.survey.column import Column
from dtnb.text.words import Words


class Score:
    """What `tree.score` gives. It shows itself as an audit of the wave: the tables `answers` and `drift`.

    >>> score = tree.score(survey)
    >>> score.frame.segment.equals(tree.apply(survey)), bool(score.drift.frame.share_drifted.any())
    (True, False)
    """

    def __init__(self, model: Model, data: Any, weight: Any, frequency: Any, focus: object, lang: str) -> None:
        self._model, self._focus, self._say = model, focus_of(model, focus), Words(lang)
        self._wave = weighted_like(data, model.info.weight, model.info.frequency).weighted(weight, frequency)
        self._arrived = predicting.arrivals(model, self._wave)
        self._segments = model.ids[predicting.leaf_positions(self._arrived, len(self._wave))]
        self._drift = drift(model, self._wave, self._arrived, self._focus)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Each row's `segment`, `prediction` and probability `p_<answer>` of each class, under the data's index."""
        segment, prediction, *shares = self._columns()
        predicted = prediction.codes if self._model.target.is_scale else pd.Series(prediction.labelled()).to_numpy()
        columns = {"segment": segment.codes, "prediction": predicted} | {share.name: share.codes for share in shares}
        return pd.DataFrame(columns, self._wave.index)

    @cached_property
    def answers(self) -> Table:
        """The answers that the tree has no branch for, new or missing, and where their rows went."""
        found = unplaced_answers(self._model, self._wave, self._segments)
        return answers_table(self._model, found, len(self._wave), self._say)

    @cached_property
    def drift(self) -> Table:
        """Each segment's size and, if the wave has the target, its rate or mean, against those in training."""
        return drift_table(self._model, self._wave, self._drift, self._focus, self._say)

    @cached_property
    def survey(self) -> Survey:
        """The wave with the new columns, labelled. A name that the wave has already gains a number."""
        return _extended(self._wave, self._columns())

    @spellchecked
    def save(self, path: PathLike, *, labels: bool = True) -> None:
        """Write `survey` as `Survey.save` does. A file without value labels gets the segment's id and its label.

        >>> tree.score(survey).save("scored.sav")
        >>> dtnb.read("scored.sav").names[-4:]
        ('segment', 'prediction', 'p_No', 'p_Yes')
        """
        segment, *others = self._columns()
        if labels and Path(path).suffix.lower() not in (".sav", ".zsav"):
            segment, others = segment.changed(labels={}), [segment.changed(name="segment_label"), *others]
        _extended(self._wave, [segment, *others]).save(path, labels=labels)

    def _columns(self) -> list[Column]:
        model, target, say, rows = self._model, self._model.target, self._say, len(self._wave)
        names = segment_labels(model)
        segment = Variable("segment", "nominal", say("Segment of {target}", target=target.title), tuple(names), names)
        predicted = predicting.predictions(model, self._arrived, rows)
        answers = {code: target.labels[code] for code in target.levels if code in target.labels}
        title = say("Predicted {target}", target=target.title)
        prediction = Variable("prediction", target.measure, title, target.levels, answers)
        columns = [Column("segment", self._segments, segment)]
        if target.is_scale:
            return [*columns, Column("prediction", predicted, prediction)]
        codes = Column.of("", pd.Series(pd.Index(target.levels).take(predicted))).codes
        columns.append(Column("prediction", codes, prediction))
        for answer, shares in zip(target.answers, predicting.forecasts(model, self._arrived, rows).T, strict=True):
            variable = Variable(f"p_{answer}", "scale", say("Probability of {answer}", answer=answer))
            columns.append(Column(variable.name, shares, variable))
        return columns

    def _parts(self) -> Iterator[Table | str]:
        say = self._say
        yield (
            self.answers
            if len(self.answers.frame)
            else say(
                "{n} rows scored. No new or missing answers in the questions that the tree asks.",
                n=phrases.count(len(self._wave)),
            )
        )
        yield self.drift

    def __repr__(self) -> str:
        return "\n\n".join(map(str, self._parts()))

    def _repr_html_(self) -> str:
        return "\n".join(f"<p>{escape(p)}</p>" if isinstance(p, str) else p._repr_html_() for p in self._parts())


def _extended(survey: Survey, columns: list[Column]) -> Survey:
    """The survey with more columns, under names that differ from its own even in a program that ignores case."""
    taken, added = {name.casefold() for name in survey}, []
    for column in columns:
        names = chain([column.name], (f"{column.name}_{number}" for number in count(2)))
        name = next(name for name in names if name.casefold() not in taken)
        taken.add(name.casefold())
        added.append(column.changed(name=name))
    return survey.replacing(added)
