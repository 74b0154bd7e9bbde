"""What an edited tree remembers: the tree that it came from, and the edits that led from there."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import pandas as pd

from dtnb.methods.fit import Fit
from dtnb.model import Model
from dtnb.survey.variable import as_code

Path = tuple[str, ...]
"""The conditions from the root to a node."""
Option = Literal["at", "groups", "missing", "keep", "levels", "leaves"]


@dataclass(frozen=True)
class Edit:
    """One call of an editing method of `Tree`, in values that source code and JSON can spell."""

    verb: Literal["split", "grow", "collapse", "subtree", "name"]
    path: Path | None = None
    """None for an edit of the whole tree."""
    subject: str | None = None
    """The variable to split on, or the name to give."""
    options: dict[Option, Any] = field(default_factory=dict)
    """None stands for an option's default."""

    @property
    def arguments(self) -> list[Any]:
        """The call's positional arguments."""
        return [argument for argument in (self.path, self.subject) if argument is not None]

    @property
    def keywords(self) -> dict[str, Any]:
        """The call's keyword arguments."""
        return {name: value for name, value in self.options.items() if value is not None}

    def is_within(self, path: Path) -> bool:
        """Whether it changes nothing outside the branch at `path`."""
        return (self.path or ())[: len(path)] == path


@dataclass(frozen=True, eq=False, kw_only=True)
class EditedFit(Fit):
    """A fit that edits have changed. Its history is not saved with it."""

    origin: Fit
    edits: tuple[Edit, ...]


def unedited(fit: Fit) -> Fit:
    """The fit as it was grown, loaded or attached."""
    return fit.origin if isinstance(fit, EditedFit) else fit


def edits_of(fit: Fit) -> tuple[Edit, ...]:
    """The edits that lead from the unedited fit to this one."""
    return fit.edits if isinstance(fit, EditedFit) else ()


def recorded(fit: Fit, edit: Edit, model: Model) -> Fit:
    """The fit with the model that an edit has given it."""
    if isinstance(fit, EditedFit):
        return replace(fit, model=model, edits=(*fit.edits, edit))
    return EditedFit(**vars(replace(fit, model=model)), origin=fit, edits=(edit,))


def plain(given: Any) -> Any:
    """Arrays, tuples and NumPy's numbers as lists and Python's values.

    >>> plain((np.array([35.0, 40.5]), np.nan))
    [[35, 40.5], None]
    """
    if isinstance(given, Iterable) and not isinstance(given, str):
        return [plain(item) for item in given]
    return None if pd.isna(given) else as_code(given)
