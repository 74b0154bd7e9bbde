"""A tree as a Python module that needs only the standard library."""

from math import inf

from dtnb.export.routes import Among, Check, Field, Routes, answer_of
from dtnb.model import Model

MODULE = '''\
"""A decision tree, written by dtnb. A row maps column names to the file's own codes.

A row with an answer that the tree does not know gets None, unless this was written with unseen="missing".
"""

import math
import numbers


def segment(row):
    """The id of the row's leaf. Missing answers meet no condition, and take their node's last line."""
    x = {{{readings}
    }}{guards}
    node = {root}{steps}
    return node


def predict(row):
    """The predicted answer, or mean."""
    return PREDICTIONS.get(segment(row))


def _number(cell):
    if isinstance(cell, numbers.Integral):
        return int(cell)
    try:
        number = float(cell.strip() or "nan" if isinstance(cell, str) else cell)
    except TypeError:
        return math.nan
    return number if math.isfinite(number) else math.nan


def _text(cell):
    return str(cell) if isinstance(cell, (str, numbers.Real)) and cell == cell else None


def _folded(cell):
    text = _text(cell)
    return text and text.strip().lower()


PREDICTIONS = {{{predictions}
}}
'''
PROBABILITIES = '''

def predict_proba(row):
    """The share of each class."""
    shares = SHARES.get(segment(row))
    return shares and dict(zip(CLASSES, shares))


CLASSES = {classes!r}
SHARES = {{{shares}
}}
'''


def to_python(model: Model, unseen: str = "refuse", labels: bool | None = None) -> str:
    """The source of `segment(row)`, `predict(row)` and, for classes, `predict_proba(row)`.

    The steps are not nested, since Python allows only 100 levels of indentation.
    """
    routes, steps = Routes.of(model, "Python", unseen, labels), []
    for fork in routes.forks:
        steps += [f"\n    if node == {fork.node} and {_check(c)}:\n        node = {child}" for c, child in fork.moves]
        steps.append(f"\n    if node == {fork.node}:\n        node = {fork.otherwise}")
    source = MODULE.format(
        readings="".join(
            f"\n        {field.name!r}: {_reader(field)}(row[{field.name!r}])," for field in routes.fields
        ),
        guards="".join(f"\n    if not ({_is_known(field)}):\n        return None" for field in routes.checked),
        root=routes.root,
        steps="".join(steps),
        predictions="".join(f"\n    {leaf.id}: {answer_of(leaf)!r}," for leaf in model.leaves),
    )
    if model.target.is_scale:
        return source
    shares = "".join(f"\n    {leaf.id}: {model.forecasts[leaf.position].tolist()}," for leaf in model.leaves)
    return source + PROBABILITIES.format(classes=list(model.target.answers), shares=shares)


def _reader(field: Field) -> str:
    return "_folded" if field.is_folded else "_text" if field.is_text else "_number"


def _is_known(field: Field) -> str:
    cell = f"x[{field.name!r}]"
    is_blank = f"not ({cell} or '').strip()" if field.is_text else f"math.isnan({cell})"
    ranges = [f"{low!r} <= {cell} <= {high!r}" for low, high in field.variable.missing_ranges if not field.is_text]
    return " or ".join([is_blank, _check(field.known), *ranges])


def _check(check: Check) -> str:
    cell = f"x[{check.field.name!r}]"
    if isinstance(check, Among):
        codes = [str(code).strip().lower() if check.field.is_folded else code for code in check.codes]
        return f"{cell} in {{{', '.join(map(repr, codes))}}}"
    low = f"{check.low!r} < " if check.low > -inf else ""
    high = f" <= {check.high!r}" if check.high < inf else ""
    parts = [f"{low}{cell}{high}" if low or high else f"not math.isnan({cell})"]
    parts += [f"{cell} != {a!r}" if a == b else f"not {a!r} <= {cell} <= {b!r}" for a, b in check.holes]
    return " and ".join(parts)
