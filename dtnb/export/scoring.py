"""A new wave with a tree's answers for it."""

from collections.abc import Iterator
from functools import cached_property
from html import escape
from itertools import chain, count
from math import inf

import pandas as pd

from dtnb.analysis.drift import drift
from dtnb.analysis.rates import focus_of
from dtnb.display.tables import Table
from dtnb.display.tables.drift import drift_table
from dtnb.engine.lazy import is_lazy
from dtnb.errors import Error, spellchecked
from dtnb.export.audit import answers_table
from dtnb.export.labels import leaf_labels
from dtnb.files import PathLike, check_output
from dtnb.model import Model, Wave, predicting
from dtnb.survey import Code, Survey, Variable
from dtnb.survey.column import Column
from dtnb.survey.io.saving import LABELLED, save
from dtnb.survey.io.spss_names import ANSWER_BYTES
from dtnb.text import formats
from dtnb.text.words import Words


class Score:
    """What `tree.score` gives. It shows itself as an audit of the wave: the tables `answers` and `drift`.

    >>> score = tree.score(survey)
    >>> score.frame.segment.equals(tree.apply(survey)), bool(score.drift.frame.share_drifted.any())
    (True, False)
    """

    def __init__(self, model: Model, wave: Wave, focus: object, lang: str) -> None:
        if is_lazy(wave.data):
            raise Error("score takes rows in memory. Collect them, or use tree.predict or tree.to_sql in the database.")
        wave = wave.weighted_like(model.info)
        self._model, self._say, self._wave = model, Words(lang), wave.survey
        self._arrived = predicting.arrivals(model, wave)
        self._segments = model.segment_ids[model.segment_of[predicting.leaf_positions(self._arrived, len(self._wave))]]
        self._drift = drift(model, wave, focus_of(model, focus))

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Each row's `segment`, `prediction` and probability `p_<answer>` of each class, under the data's index."""
        segment, prediction, *shares = self._columns()
        predicted = prediction.codes if self._model.target.is_scale else pd.Series(prediction.labelled()).to_numpy()
        columns = {"segment": segment.codes, "prediction": predicted} | {share.name: share.codes for share in shares}
        return pd.DataFrame(columns, self._wave.index)

    @cached_property
    def answers(self) -> Table:
        """The answers that are new to the tree, respelt or missing, and where their rows went."""
        return answers_table(self._model, self._wave, self._segments, self._say)

    @cached_property
    def drift(self) -> Table:
        """Each segment's size and, if the wave has the target, its rate or mean, against those in training."""
        return drift_table(self._model, self._drift, self._say)

    @cached_property
    def survey(self) -> Survey:
        """The wave with the new columns, labelled. A name that the wave has already gains a number."""
        return _extended(self._wave, self._columns())

    @spellchecked
    def save(self, path: PathLike, *, labels: bool = True, overwrite: bool = False) -> None:
        """Write `survey` as `Survey.save` does. A file without value labels gets the segment's id and its label.

        Only with `overwrite=True` may it replace the wave's own file, or the one that the tree was grown on.

        >>> tree.score(survey).save("scored.sav")
        >>> dtnb.read("scored.sav").names[-4:]
        ('segment', 'prediction', 'p_No', 'p_Yes')
        """
        segment, *others = self._columns()
        if check_output(path, sources=() if overwrite else self._model.info.sources).suffix.lower() in LABELLED:
            segment = segment.changed(labels=self._labels(ANSWER_BYTES))
        elif labels:
            segment, others = segment.changed(labels={}), [segment.changed(name="segment_label"), *others]
        save(_extended(self._wave, [segment, *others]), path, labels, overwrite)

    def _labels(self, room: float = inf) -> dict[Code, str]:
        labels = leaf_labels(self._model, self._say, room)
        return {segment: labels[segment] for segment in self._model.segment_ids.tolist()}

    def _columns(self) -> list[Column]:
        model, target, say, rows = self._model, self._model.target, self._say, len(self._wave)
        names = self._labels()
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
        if len(self.answers.frame):
            yield self.answers
        else:
            rows = formats.count(len(self._wave))
            yield self._say("{n} rows scored. No new or missing answers in the questions that the tree asks.", n=rows)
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
