"""One column: its codes, the Variable that describes them, and the array that trees are grown on."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dtnb.errors import Error
from dtnb.survey.infer.screening import reason_to_set_aside
from dtnb.survey.infer.wording import non_answers
from dtnb.survey.limits import MOST_LEVELS
from dtnb.survey.notes import Note, Remark, SetAside
from dtnb.survey.variable import Code, Variable, as_code, natural

NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")  # as pandas infers them from objects


class Column:
    """Codes, never written to. Whatever else is known about them is worked out when first needed."""

    written: Any = None
    """The texts, if the codes are numbers that were read from such as "$1,200" and "Refused"."""
    stored: Any = None
    """The reader's record of what the file itself declared, for writing it back."""

    def __init__(self, name: str, codes: Any, variable: Variable | None = None) -> None:
        self.name, self.codes, dtype = name, codes, codes.dtype
        self.is_numeric: bool = dtype.kind in "iuf"
        self.is_time: bool = dtype.kind in "mM" or isinstance(dtype, pd.PeriodDtype)
        """Whether the codes are dates or durations."""
        if variable is not None:
            self.variable = variable

    @classmethod
    def of(cls, name: str, series: pd.Series) -> "Column":
        """A pandas column, with numbers of any kind held as a NumPy array."""
        dtype = series.dtype
        if isinstance(dtype, np.dtype) and dtype.kind in "iufb":
            return cls(name, series.values)
        if isinstance(dtype, pd.CategoricalDtype | pd.StringDtype):
            return cls(name, series.array)
        if dtype.kind in "iu" and not series.hasnans:
            return cls(name, series.to_numpy())
        held = pd.api.types.infer_dtype(series)
        if held in NUMBERS:
            return cls(name, series.to_numpy(float, na_value=np.nan))
        if held in ("date", "datetime"):
            return cls(name, pd.to_datetime(series, errors="coerce", utc=dtype == np.dtype(object)).array)
        return cls(name, series.values if dtype == np.dtype(object) else series.array)

    @property
    def label(self) -> str:
        """The Variable's label, without working out a Variable that a bare frame does not give."""
        return self.variable.label if "variable" in vars(self) else ""

    @cached_property
    def distinct(self) -> tuple[np.ndarray, list[Code]]:
        """Each row's place among the distinct codes (-1 if empty), and those codes."""
        if isinstance(self.codes, pd.Categorical):
            places, found = self.codes.codes, self.codes.categories.array
            if isinstance(found, pd.arrays.ArrowStringArray):
                return places, pa.array(found).to_pylist()  # five times as quick, which small trees notice
        else:
            try:
                places, found = factorized(self.codes)
            except TypeError:  # cells that hold lists
                places, found = factorized(pd.Series(self.codes).map(str, na_action="ignore"))
        return places, [code if type(code) is str else as_code(code) for code in found.tolist()]

    @cached_property
    def counts(self) -> dict[Code, int]:
        """How many rows hold each code that occurs."""
        places, found = self.distinct
        tally = np.bincount(np.add(places, 1, dtype=np.intp), minlength=len(found) + 1)[1:]
        return {code: count for code, count in zip(found, tally.tolist(), strict=True) if count}

    @cached_property
    def variable(self) -> Variable:
        """What the type alone says: numbers are scale, ordered categories ordinal, the rest nominal."""
        if self.is_numeric or self.is_time:
            return Variable(self.name, "scale", set_aside=reason_to_set_aside(self))
        found, is_categorical = self.distinct[1], isinstance(self.codes, pd.Categorical)
        if len(found) > MOST_LEVELS:
            return Variable(self.name, "nominal", set_aside=SetAside.FREE_TEXT)
        if not (is_categorical and self.codes.ordered):
            levels = tuple(found if is_categorical else in_order(found))
            return Variable(self.name, "nominal", levels=levels, set_aside=reason_to_set_aside(self))
        missing = tuple(found[place] for place in _non_answers_among(tuple(map(str, found))))
        return Variable(
            self.name,
            "ordinal",
            levels=tuple(code for code in found if code not in missing) if missing else tuple(found),
            missing=missing,
            set_aside=reason_to_set_aside(self, is_coded=True),
            notes=(Remark.NON_ANSWERS(answers=missing),) if missing else (),
            undeclared=missing,
        )

    @property
    def is_unlisted(self) -> bool:
        """Whether there were too many different answers to list as levels, as there are of ids."""
        variable = self.variable
        if variable.is_scale or variable.levels or variable.is_open:
            return False
        return not all(map(variable.is_missing, self.distinct[1]))

    @cached_property
    def values(self) -> np.ndarray:
        """Positions in the levels with -1 for missing, or numbers with NaN for missing."""
        variable = self.variable
        if variable.is_scale:
            return self.numbers(variable)
        if variable.set_aside == SetAside.MIXED:
            raise Error(f"{self.name!r} holds {variable.set_aside}. {' '.join(variable.notes)}")
        if self.is_unlisted:
            raise Error(
                f"{self.name!r} has too many different answers: the limit is {MOST_LEVELS:,}. "
                "Group them, or leave the column out."
            )
        return self.positions(variable.levels)

    def positions(self, levels: Sequence[Code]) -> np.ndarray:
        """Each row's position in `levels`, or -1."""
        place = dict(zip(levels, range(len(levels)), strict=True))
        return self.recoded(list(map(place.get, self.distinct[1], repeat(-1))), len(levels))

    def recoded(self, table: list[int], n_levels: int) -> np.ndarray:
        """The rows, with each distinct code replaced by its entry in `table`."""
        places, smallest = self.distinct[0], np.min_scalar_type(-1 - n_levels)
        if table == list(range(len(table))):
            return places.astype(smallest, copy=False)
        return np.array([*table, -1], smallest).take(places)

    def numbers(self, *variables: Variable) -> np.ndarray:
        """The codes, with NaN for whatever any of `variables` calls a non-answer."""
        if not self.is_numeric:
            raise Error(
                f"{self.name!r} holds dates or times. Make a number of it first, such as "
                f"survey.assign(month=survey.frame[{self.name!r}].dt.month)."
            )
        numbers = self.codes.astype(float) if self.codes.dtype.char in "eg" else self.codes
        for variable in variables:
            points = [(code, code) for code in variable.missing if not isinstance(code, str)]
            for low, high in (*points, *variable.missing_ranges):
                numbers = np.where((numbers >= low) & (numbers <= high), np.nan, numbers)
        return numbers

    def labelled(self) -> Any:
        """The column as people read it: answers in their order, and NaN for non-answers."""
        variable = self.variable
        if variable.is_scale:
            return self.codes if self.is_time else self.values
        if self.is_unlisted:
            return self.codes
        ordered = variable.measure == "ordinal"
        return pd.Categorical.from_codes(self.positions(variable.levels), pd.Index(variable.answers), ordered)

    def changed(self, **fields: Any) -> "Column":
        """The same codes under an altered Variable."""
        return self.described(self.variable.but(**fields))

    def described(self, variable: Variable) -> "Column":
        """The same codes under another Variable."""
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        if "values" in vars(self) and _reading(variable) != _reading(self.variable):
            del other.values
        other.name, other.variable = variable.name, variable
        return other

    def noting(self, *notes: Note, **fields: Any) -> "Column":
        """As `changed`, with a record for the codebook."""
        return self.changed(notes=tuple(dict.fromkeys([*self.variable.notes, *notes])), **fields)

    def take(self, rows: np.ndarray) -> "Column":
        """Some of the rows, under the same Variable."""
        part = Column(self.name, self.codes[rows], self.variable)
        part.written = None if self.written is None else self.written[rows]
        part.stored = self.stored
        return part


@lru_cache(maxsize=256)  # the items of a grid share their answers
def _non_answers_among(steps: tuple[str, ...]) -> list[int]:
    return list(map(int, non_answers(dict(enumerate(steps)))))


def _reading(variable: Variable) -> tuple:
    """All that decides a column's values."""
    return variable.is_scale, variable.levels, variable.missing, variable.missing_ranges


def factorized(cells: Any) -> tuple[np.ndarray, Any]:
    """`pandas.factorize`, with the places in the smallest type that holds them."""
    places, found = pd.factorize(cells, size_hint=256)  # the default table is as long as the column
    return places.astype(np.min_scalar_type(-1 - len(found))), found


def in_order(codes: Iterable[Code]) -> list[Code]:
    """The different codes, in an order that does not depend on the rows."""
    return sorted(set(codes), key=natural)
