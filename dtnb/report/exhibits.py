"""The charts and the picture of a report."""

import functools
from collections.abc import Sequence

import numpy as np

from dtnb.display import palette
from dtnb.display.picture import draw
from dtnb.display.tables.columns import FLAG
from dtnb.display.tables.profile import MOST_SEGMENTS
from dtnb.display.tables.profile_segments import Segment
from dtnb.report.content import Bars, Curve, Diagram, Label, Series
from dtnb.report.study import Study
from dtnb.text.formats import percent

LONGEST_LABEL = 200  # characters
MOST_SERIES = 12  # of a stacked bar; rarer answers are taken together


def colour(study: Study, value: float) -> str:
    """Warm above the overall figure and cool below it, as in the picture."""
    return "above" if value > study.overall else "below"


def class_colours(study: Study) -> list[str]:
    """Those of the picture: grey for answers off the scale, and for those that only other data has."""
    target = study.model.target
    steps = palette.classes(len(target.steps), target.measure == "ordinal")
    return steps + [palette.LINE] * (len(study.source.target.levels) - len(steps))


def label(study: Study, segment: Segment, aside: str = "") -> Label:
    """A segment's letter, with its name or else its rule."""
    return Label(segment.name or segment.who(study.say, LONGEST_LABEL), segment.tag, aside)


def _charted(study: Study) -> tuple[list[int], list[Label], str]:
    """The places and labels of the segments to chart, and a note on them."""
    say, rows = study.say, study.gains[: len(study.segments)]
    rows = rows[rows.n > 0].nlargest(MOST_SEGMENTS, "n").sort_index()
    sizes = [
        f"{FLAG if small else ''}{percent(share)}" for share, small in zip(rows.share, rows.small_base, strict=True)
    ]
    labels = [label(study, study.segments[int(id)], size) for id, size in zip(rows.node, sizes, strict=True)]
    notes = [study.base() + say("."), *small_note(study), *order_note(study)]
    if len(study.segments) > MOST_SEGMENTS:
        notes.append(say("These are the {n} largest of {all} segments.", n=MOST_SEGMENTS, all=len(study.segments)))
    return rows.index.tolist(), labels, say.joined(*notes)


def small_note(study: Study) -> list[str]:
    """What the star means, if any segment has one."""
    return [study.say("{flag} Too few respondents to rely on.", flag=FLAG)] if study.gains.small_base.any() else []


def order_note(study: Study) -> list[str]:
    """Why the segments are not in the order of their figures, if they are not."""
    say, values = study.say, study.gains.value[: len(study.segments)].dropna()
    if values.is_monotonic_decreasing or study.is_mixed:
        return []
    return [
        say("Segments keep their original order.") if study.is_tested else say("Segments are in their expected order.")
    ]


def rates(study: Study) -> Bars:
    """Each segment's rate or mean, against the overall one."""
    places, labels, note = _charted(study)
    values = study.gains.value[places].tolist()
    return Bars(
        study.by_segment,
        labels,
        [Series(study.subject, values, [*map(study.number, values)], [colour(study, value) for value in values])],
        study.format.excel,
        aside=study.say("Share of all"),
        reference=study.overall,
        reference_text=study.say("{value} overall", value=study.number(study.overall)),
        note=note,
    )


def answers(study: Study) -> Bars:
    """Every answer's share of each segment, and of everyone."""
    places, labels, note = _charted(study)
    shares = np.vstack([study.cases.shares[places], study.source.whole.shares])
    return stacked(study, [*labels, Label(study.say("Everyone"))], shares, aside=study.say("Share of all"), note=note)


def stacked(study: Study, labels: Sequence[Label], shares: np.ndarray, aside: str = "", note: str = "") -> Bars:
    """A bar for each row of `shares[row, class]`."""
    names, colours = [*map(str, study.source.target.answers)], class_colours(study)
    kept = np.sort(np.argsort(-study.source.whole.shares, kind="stable")[:MOST_SERIES])
    columns = [(names[i], shares[:, i], colours[i]) for i in kept]
    if len(kept) < len(names):
        columns.append((study.say("All other answers"), 1 - shares[:, kept].sum(axis=1), palette.LINE))
    series = [Series(name, own.tolist(), [*map(percent, own)], [hue] * len(own)) for name, own, hue in columns]
    return Bars(study.model.target.title, labels, series, "0%", is_stacked=True, aside=aside, note=note)


def distribution(study: Study) -> Bars:
    """The share of each answer among everyone."""
    whole = stacked(study, [], study.source.whole.shares[None]).series
    values = [series.values[0] for series in whole]
    series = Series(study.say("Everyone"), values, [*map(percent, values)], ["below"] * len(values))
    labels = [Label(one.name) for one in whole]
    return Bars(study.model.target.title, labels, [series], "0%", note=study.base() + study.say("."))


def gains(study: Study) -> Curve:
    """What is reached by taking the segments in order. A letter is left out where it would lie on the last."""
    say, rows, tags, last = study.say, study.gains, [], 0.0
    points = list(zip(rows.cumulative_share.tolist(), rows.cumulative_observed_gain.tolist(), strict=True))
    for id, (x, _) in zip(rows.node, points, strict=True):
        has_room = id in study.segments and x - last > 0.045
        tags.append(study.segments[int(id)].tag if has_room else "")
        last = x if has_room else last
    if study.focus is None:
        reached = say("Share of the total")
    else:
        reached = say("Share of all who answer {answer}", answer=study.answer(study.focus))
    title = say("What is reached by taking the segments in order")
    return Curve(title, points, tags, say("Share of respondents"), reached, say("Segments"), say("At random"))


def diagram(study: Study) -> Diagram:
    """The tree, with the figures of the report's own data and each segment's letter."""
    model, say = study.model, study.say
    tags = {int(model.ids[leaf]): segment.tag for segment in study.segments.values() for leaf in segment.leaves}
    drawn = functools.partial(
        draw,
        model,
        study.asked_focus,
        test=study.evaluation.by_node.cases if study.is_tested else None,
        only_test=True,
        tags=tags,
        heading=False,
        lang=say.lang,
        withhold=study.evaluation.withhold,
    )
    topic = say("each card gives its predicted answer") if drawn(depth=0).outline.classifies else study.topic
    return Diagram(say("The tree: {topic}", topic=topic), drawn)
