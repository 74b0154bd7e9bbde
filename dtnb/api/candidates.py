"""`dtnb.candidates`."""

from collections.abc import Sequence
from typing import Any, Literal

from dtnb.display.tables.textbook import Criteria, criteria_table
from dtnb.engine.samples import training_sample
from dtnb.errors import Error, spellchecked
from dtnb.survey import as_survey
from dtnb.text.words import Words


@spellchecked
def candidates(
    data: Any,
    target: str,
    predictors: Sequence[str] | None = None,
    *,
    exclude: str | Sequence[str] | None = None,
    mean: Literal["weighted", "plain"] = "weighted",
    weight: str | bool | None = None,
    frequency: str | bool | None = None,
    lang: str | None = None,
) -> Criteria:
    """The textbook table: entropy, gain, split information, gain ratio, modified gain and Gini for each predictor.

    Answers count as unordered, and no size limit applies. The table's `splits(variable)` lists all the binary
    splits of one predictor. For what a tree weighed at one of its nodes, see `tree.candidates(node)`.

    Args:
        exclude: names or `*` patterns to take out of the default predictors.
        mean: the average by which R-C4.5 pools branches for the modified gain, as in `dtnb.rc45`.
        weight, frequency: a survey weight, and a count of identical cases. They override the survey's.

    >>> frame = pd.DataFrame({"x": list("AABB"), "z": list("ABAB"), "y": ["no", "no", "yes", "yes"]})
    >>> dtnb.candidates(frame, "y").frame[["variable", "gain", "gini"]]
      variable  gain  gini
    0        x   1.0   0.0
    1        z   0.0   0.5
    """
    survey = as_survey(data).as_target(target, needs_classes=True)
    sample = training_sample(survey, target, predictors, weight, frequency, exclude=exclude)
    if sample.target.is_scale:
        raise Error(
            f"Entropy and Gini impurity need classes, but {target!r} is a scale. "
            "Declare it nominal, or use dtnb.cart(data, target).candidates(0)."
        )
    return criteria_table(sample, mean, Words.suiting(lang, sample.target.title, *map(str, sample.target.answers)).lang)
