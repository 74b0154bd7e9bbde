"""`dtnb.drivers`."""

from collections.abc import Sequence
from typing import Any

from dtnb.api.segment import segment
from dtnb.display.tables import Table
from dtnb.display.tables.drivers import drivers_table
from dtnb.errors import spellchecked


@spellchecked
def drivers(
    data: Any,
    target: str,
    predictors: Sequence[str] | None = None,
    *,
    focus: object = None,
    exclude: str | Sequence[str] | None = None,
    weight: str | bool | None = None,
    frequency: str | bool | None = None,
    seed: int = 0,
    lang: str | None = None,
) -> Table:
    """What matters most: each question's share of what the questions explain, with an interval and a direction.

    Correlated questions share the credit. The table's `frame` has `variable`, `share`, `low`, `high` and `direction`
    ("positive", "negative", "mixed" or "none"). Its `plot` draws "bars" or, for rating items, "performance".

    Args:
        focus: the answer, or answers, to explain. By default an ordinal target is explained as a scale of steps,
            and a nominal one in all its answers.

    The other options are those of `dtnb.segment`.

    >>> dtnb.drivers(survey, "NEWSCHAN").frame[["variable", "direction"]].iloc[0].tolist()
    ['AGE', 'positive']
    """
    root = segment(data, target, predictors, exclude=exclude, weight=weight, frequency=frequency, seed=seed, grow=False)
    return drivers_table(root.fit, focus, root.model.words(lang))
