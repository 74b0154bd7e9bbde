"""Taking in DataFrames, masks and new columns."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dtnb.errors import Error
from dtnb.survey.column import Column
from dtnb.survey.declaring import with_levels
from dtnb.survey.limits import check_size
from dtnb.survey.notes import Remark
from dtnb.survey.variable import Variable


def as_frame(data: Any) -> pd.DataFrame:
    """A pandas frame that the caller's later changes do not reach."""
    if isinstance(data, pd.DataFrame):
        return data.copy(deep=pd.__version__ < "3")  # from 3.0, pandas copies when either side is written to
    import narwhals

    frame = narwhals.from_native(data, pass_through=True)
    if isinstance(frame, narwhals.LazyFrame):
        raise Error(
            "This needs the rows in memory, not a lazy frame. Collect it first; cart, chaid and predict take it "
            "as it is."
        )
    if not isinstance(frame, narwhals.DataFrame):
        raise Error(
            f"Expected a table of data, not {type(data).__name__}. Give a pandas, Polars or Arrow table, "
            "or read a file with dtnb.read(path)."
        )
    # Such categories come in the order in which the rows first name them, which means nothing.
    unordered = [name for name, dtype in frame.schema.items() if dtype == narwhals.Categorical]
    unordered = [name for name in unordered if not narwhals.is_ordered_categorical(frame[name])]
    return frame.with_columns(narwhals.col(name).cast(narwhals.String) for name in unordered).to_pandas()


def columns_of(frame: pd.DataFrame) -> dict[str, Column]:
    """The frame's columns by name."""
    check_size(*frame.shape)
    columns = [Column.of(str(name), series) for name, series in frame.items()]
    named = {column.name: column for column in columns}
    return named if len(named) == len(columns) else {column.name: column for column in renamed(columns)}


def unique_names(names: list[str]) -> list[str]:
    """The names, with a second Q1 as Q1_2."""
    taken, uses, unique = set(names), dict.fromkeys(names, 0), []
    for name in names:
        uses[name] += 1
        while uses[name] > 1 and f"{name}_{uses[name]}" in taken:
            uses[name] += 1
        unique.append(name if uses[name] == 1 else f"{name}_{uses[name]}")
        taken.add(unique[-1])
    return unique


def renamed(columns: Iterable[Column]) -> list[Column]:
    """The columns under names that differ, with each renaming noted."""
    columns = list(columns)
    return [
        column if name == column.name else column.noting(Remark.RENAMED(name=column.name), name=name)
        for column, name in zip(columns, unique_names([column.name for column in columns]), strict=True)
    ]


def as_rows(mask: Any, index: pd.Index) -> np.ndarray:
    """The positions at which a mask is true. Missing counts as false."""
    flags = _aligned("The mask", mask, index)
    if pd.api.types.infer_dtype(flags) != "boolean":
        raise Error("where needs True or False for each row, as in survey.where(survey.frame['age'] >= 18).")
    return np.flatnonzero(flags.to_numpy(bool, na_value=False))


def assigned(name: str, cells: Any, index: pd.Index, old: Column | None, sources: Iterable[Variable]) -> Column:
    """A new column, with a record of the variables that it is known to be made from."""
    column = Column.of(name, _aligned(repr(name), cells, index).copy())
    column = column if old is None else _in_place_of(old, column)
    origins = dict.fromkeys(origin for source in sources for origin in (*source.made_from, source.name))
    made_from = tuple(origin for origin in origins if origin != name)
    return column.noting(
        Remark.ASSIGNED(), *([Remark.MADE_FROM(names=made_from)] if made_from else []), made_from=made_from
    )


def called(function: Callable[[pd.DataFrame], Any], frame: pd.DataFrame) -> tuple[Any, list[str]]:
    """What a function makes of a frame, and the columns that it asked for by name."""
    read: list[str] = []

    class Watched(pd.DataFrame):
        def __getitem__(self, key: Any) -> Any:
            read.extend(name for name in (key if isinstance(key, list) else [key]) if isinstance(name, str))
            return super().__getitem__(key)

    return function(Watched(frame)), read


def _in_place_of(old: Column, column: Column) -> Column:
    """A column that replaces another keeps its label, and if it recodes it, the codes' meanings."""
    was = old.variable
    if isinstance(column.codes, pd.Categorical) or not _recodes(old, column):
        return column.changed(label=was.label, short_label=was.short_label, group=was.group)
    kept = replace(was, set_aside=column.variable.set_aside and was.set_aside)
    return with_levels(Column(column.name, column.codes, kept), was.levels)


def _recodes(old: Column, new: Column) -> bool:
    """Whether the new codes mean what the old did. In `frame.age + 1`, a 99 is no longer "Refused"."""
    was = old.variable
    if not was.is_scale:
        return all(code in was.levels or was.is_missing(code) for code in new.distinct[1])
    if not (old.is_numeric and new.is_numeric):
        return False
    is_same = old.codes == new.codes
    is_special = np.isin(new.codes, list(was.labels)) | (np.isnan(new.numbers(was)) & ~np.isnan(new.codes))
    return bool((is_special & is_same).any() or (is_same.any() and not is_special.any()))


def _aligned(what: str, cells: Any, index: pd.Index) -> pd.Series:
    """One cell a row. A Series is lined up by its index, and anything else by position."""
    if isinstance(cells, pd.Series):
        if cells.index.equals(index):
            return cells
        if not (cells.index.is_unique and index.isin(cells.index).all()):
            raise Error(f"{what} has another index than the survey. To go by position, pass its .to_numpy().")
        return cells.reindex(index)
    if not pd.api.types.is_scalar(cells) and np.shape(cells) != (len(index),):
        raise Error(f"{what} needs one value for each of the {len(index):,} rows, not the shape {np.shape(cells)}.")
    return pd.Series(cells, index)
