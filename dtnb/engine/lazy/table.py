"""A user's lazy frame under plain column names, and the few shapes of query that are asked of it."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from operator import mul
from typing import Any, TypeVar

import narwhals as nw
import numpy as np
import pandas as pd

from dtnb.errors import Error, unknown
from dtnb.survey.frames import unique_names

T = TypeVar("T")
BATCH = 64  # columns in one query: the time to plan it grows faster than their number
DICE = 1_000_000_007  # a hash is taken as a fraction with this denominator


class LazyTable:
    """The engine sees the columns as c0, c1 and so on, so that no name can be read as syntax."""

    def __init__(self, data: Any) -> None:
        self._is_wrapped = isinstance(data, nw.LazyFrame)
        self._frame = frame = nw.from_native(data)
        if frame.implementation.is_duckdb() and not hasattr(nw.get_native_namespace(frame), "SQLExpression"):
            raise Error("This needs DuckDB 2.0 or later. Run: pip install --upgrade duckdb")
        names = frame.collect_schema().names() if frame.implementation.is_polars() else frame.to_native().columns
        self._places = {name: place for place, name in enumerate(unique_names(names))}
        self._types = _picked(frame, {place: f"c{place}" for place in self._places.values()}).collect_schema()

    @property
    def names(self) -> list[str]:
        """The user's names for the columns."""
        return list(self._places)

    def key(self, name: object) -> str:
        """The engine's name for a column."""
        if str(name) not in self._places:
            raise unknown("column", name, self._places)
        return f"c{self._places[str(name)]}"

    def narrowed(self, names: Iterable[str]) -> nw.LazyFrame:
        """Some of the columns, under their keys, with what else it takes to `read` them."""
        keys = {name: self.key(name) for name in names}
        frame = _picked(self._frame, {self._places[name]: key for name, key in keys.items()})
        return _with_exact_text(frame, [key for name, key in keys.items() if self._is_text(name)])

    def _is_text(self, name: str) -> bool:
        return self.dtype(name) in (nw.String, nw.Categorical, nw.Enum, nw.Boolean)

    def dtype(self, name: str) -> Any:
        """A column's narwhals type."""
        return self._types[self.key(name)]

    def is_numeric(self, name: str) -> bool:
        """Whether a column holds numbers."""
        return self.dtype(name).is_numeric()

    def is_readable(self, name: str) -> bool:
        """Whether a column holds numbers, text or truth values, and not dates, lists or the like."""
        return self.is_numeric(name) or self._is_text(name)

    def read(self, name: str) -> nw.Expr:
        """A column as finite doubles or as text, with null for missing."""
        if not self.is_readable(name):
            raise Error(
                f"{name!r} holds {self.dtype(name)}. Make a number or text of it in the query, or leave it out."
            )
        if not self.is_numeric(name):
            return nw.col(f"{self.key(name)}_text")
        number = nw.col(self.key(name)).cast(nw.Float64)
        return nw.when(number.is_finite()).then(number) if self.dtype(name).is_float() else number

    def extended(self, frame: nw.LazyFrame, added: Mapping[str, nw.Expr]) -> Any:
        """The user's kind of frame, with their columns and then these, which are worked out on `frame`."""
        taken = {name.casefold(): name for name in self.names}
        if clashes := [taken[name.casefold()] for name in added if name.casefold() in taken]:
            raise Error(f"The frame already has a column {clashes[0]!r}. Rename it or drop it first.")
        new = {f"new{i}": column for i, column in enumerate(added.values())}
        result = _picked(frame.select(*map(self.key, self.names), **new), dict(enumerate([*self.names, *added])))
        return result if self._is_wrapped else result.to_native()


def _picked(frame: nw.LazyFrame, names: Mapping[int, str]) -> nw.LazyFrame:
    """Select and name columns by place. By name, Spark would parse dots and backticks, and DuckDB expand a star."""
    native = frame.to_native()
    if frame.implementation.is_spark_like():
        plain = native.toDF(*(f"c{place}" for place in range(len(native.columns))))
        return nw.from_native(plain.select(*(f"c{place}" for place in names)).toDF(*names.values()))
    engine = nw.get_native_namespace(frame)
    column = engine.nth if frame.implementation.is_polars() else lambda place: engine.SQLExpression(f"#{place + 1}")
    return nw.from_native(native.select(*(column(place).alias(name) for place, name in names.items())))


def _with_exact_text(frame: nw.LazyFrame, keys: Sequence[str]) -> nw.LazyFrame:
    """Add each column as text that compares as Python's does, as c0_text and so on.

    A table or a session may have a collation under which "a" is "A", or "é" is "e".
    """
    if not keys:
        return frame
    if frame.implementation.is_polars():
        return frame.with_columns(**{f"{key}_text": nw.col(key).cast(nw.String) for key in keys})
    native, is_spark = frame.to_native(), frame.implementation.is_spark_like()
    columns = [
        "*",
        *(f"CAST({key} AS STRING) COLLATE {'UTF8_BINARY' if is_spark else 'C'} AS {key}_text" for key in keys),
    ]
    return nw.from_native(native.selectExpr(*columns) if is_spark else native.select(", ".join(columns)))


def thinned(frame: nw.LazyFrame, keys: Sequence[str], share: float, seed: int) -> nw.LazyFrame:
    """The different rows of a frame whose column "n" counts cases, with about this `share` of the cases left.

    Each count is rounded up or down by a hash of the row, so every run draws the same cases.
    """
    native = frame.group_by(keys).agg(nw.col("n").sum()).to_native()
    engine = nw.get_native_namespace(frame)
    if frame.implementation.is_spark_like():
        hashed = native.selectExpr("*", f"abs(xxhash64({', '.join(keys)}, {int(seed)}) % {DICE}) AS dice")
    elif frame.implementation.is_polars():
        hashed = native.with_columns(dice=engine.struct(keys).hash(seed) % DICE)
    else:
        hashed = native.select(f"*, hash(hash({', '.join(keys)}, {int(seed)})) % {DICE} AS dice")
    drawn = (nw.col("n") * share + nw.col("dice").cast(nw.Float64) / DICE).floor()
    return nw.from_native(hashed).select(*keys, n=drawn).filter(nw.col("n") > 0)


def batches(columns: Sequence[T]) -> list[Sequence[T]]:
    """Columns in groups for one query each."""
    return [columns[start : start + BATCH] for start in range(0, len(columns), BATCH)]


def fetch(query: nw.LazyFrame) -> pd.DataFrame:
    """Run a query. Every result that leaves the engine passes through here."""
    return query.collect(backend="pyarrow").to_pandas()


def stacked(frame: nw.LazyFrame, columns: Sequence[str], beside: Sequence[str] = ()) -> nw.LazyFrame:
    """Columns of one type, one below the other, as "column" and "value". An engine may drop the nulls."""
    return frame.select(*beside, *columns).unpivot(
        list(columns), index=list(beside), variable_name="column", value_name="value"
    )


def moment(load: Container[str], weight_power: int, value: str, power: int) -> nw.Expr:
    """The sum of count x weight ** `weight_power` x value ** `power`, in a frame that has the columns of `load`."""
    factors = ["weight"] * weight_power + [value] * power
    if "count" in load:
        factors.insert(0, "count")
    return reduce(mul, map(nw.col, factors)).sum() if factors else nw.len()


def by_type(frame: nw.LazyFrame, columns: Sequence[str]) -> Iterator[list[str]]:
    """The columns in groups that can be stacked: the numbers, and the text."""
    schema = frame.collect_schema()
    for numeric in (True, False):
        if group := [column for column in columns if schema[column].is_numeric() == numeric]:
            yield group


def among(value: nw.Expr, edges: Sequence[float] | np.ndarray, options: Sequence[nw.Expr]) -> nw.Expr:
    """The option of the first edge that `value` does not exceed, or else the last, by binary search."""
    if len(options) == 1:
        return options[0]
    half = len(options) // 2
    below, above = among(value, edges[:half], options[:half]), among(value, edges[half:], options[half:])
    return nw.when(value <= float(edges[half - 1])).then(below).otherwise(above)
