"""A table of answers, with what its codes mean and how its rows are weighted."""

import copy
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from dtnb.errors import Error, check_number, spellchecked, unknown
from dtnb.files import PathLike
from dtnb.survey import weighting
from dtnb.survey.column import Column
from dtnb.survey.declaring import declared
from dtnb.survey.design import Design, DesignInfo
from dtnb.survey.frames import as_frame, as_rows, assigned, columns_of, renamed
from dtnb.survey.infer import screening
from dtnb.survey.infer.columns import as_labelled
from dtnb.survey.infer.multiple import stand_in
from dtnb.survey.matching import Match
from dtnb.survey.notes import Note, Remark, SetAside
from dtnb.survey.variable import Variable

if TYPE_CHECKING:
    from dtnb.survey.codebook import Codebook

WeightName = str | Literal[False] | None
FEW_CLASSES = 20


class Survey:
    """An immutable snapshot of respondents' answers. Every change returns a new Survey.

    In a DataFrame, text, bool and unordered categories are nominal, ordered categories ordinal, and numbers
    scale. `weight` names a survey weight; `frequency` names a count of identical respondents.

    >>> survey = dtnb.Survey(pd.DataFrame({"age": [30, 41, 99], "owns": ["Yes", "No", "Yes"]}))
    >>> survey
    <Survey: 3 rows, 2 variables>
    >>> survey["owns"].measure, survey["owns"].levels
    ('nominal', ('No', 'Yes'))
    """

    @spellchecked
    def __init__(self, frame: Any, *, weight: WeightName = None, frequency: WeightName = None) -> None:
        self._source = as_frame(frame)  # while this lives, pandas copies before the caller's next write
        self._columns = columns_of(self._source)
        self._index = self._source.index
        self._weighting = weighting.Weighting().overridden(self._columns, weight, frequency)
        self._notes: tuple[Note, ...] = ()
        self.sources: tuple[Path, ...] = ()
        """The files that it was read from, which no output may replace."""

    @classmethod
    def of(cls, columns: Iterable[Column], weight_by: str | None = None, notes: Iterable[Note] = ()) -> "Survey":
        """The survey that a reader found: its columns, the file's WEIGHT BY, and remarks on the file."""
        named = {column.name: column for column in renamed(columns)}
        rows = next((len(column.codes) for column in named.values()), 0)
        applied = weighting.Weighting.of_file(named[weight_by]) if weight_by else weighting.Weighting()
        return cls(pd.DataFrame(index=range(rows)))._but(_columns=named, _weighting=applied, _notes=tuple(notes))

    def read_from(self, *paths: Path) -> "Survey":
        """The survey with a record of the files that it came from."""
        return self._but(sources=tuple(path.resolve() for path in paths))

    def __len__(self) -> int:
        return len(self._index)

    def __contains__(self, name: object) -> bool:
        return str(name) in self._columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __getitem__(self, name: object) -> Variable:
        return self.column(name).variable

    def __repr__(self) -> str:
        return f"<Survey: {', '.join(self.facts)}>"

    def _ipython_key_completions_(self) -> list[str]:
        return list(self._columns)

    @property
    def names(self) -> tuple[str, ...]:
        """The variables' names, in questionnaire order."""
        return tuple(self._columns)

    @property
    def index(self) -> pd.Index:
        """The rows' labels, which `where` and `holdout` keep."""
        return self._index

    @property
    def weight(self) -> str | None:
        """The name of the survey weight, or of a WEIGHT BY that has yet to be told from a frequency."""
        return self._weighting.weight

    @property
    def frequency(self) -> str | None:
        """The name of the variable that counts identical respondents."""
        return self._weighting.frequency

    @property
    def is_weight_settled(self) -> bool:
        """False while a file's WEIGHT BY of whole numbers has not been named as a weight or a frequency."""
        return not self._weighting.unsettled

    @property
    def facts(self) -> list[str]:
        """The size and the weights, in words."""
        sizes = [(len(self), "row"), (len(self._columns), "variable")]
        return [f"{count:,} {unit}{'s' * (count != 1)}" for count, unit in sizes] + self._weighting.described()

    @property
    def notes(self) -> tuple[Note, ...]:
        """How the file was read: its encoding, its layout, and what was skipped."""
        return self._notes

    @property
    def frame(self) -> pd.DataFrame:
        """The answers as people read them: labels in their order, and NaN for non-answers."""
        return pd.DataFrame({name: column.labelled() for name, column in self._columns.items()}, self._index)

    @property
    def codes(self) -> pd.DataFrame:
        """The file's own codes, non-answers included. Typed numbers are parsed, and spellings merged."""
        return pd.DataFrame({name: column.codes for name, column in self._columns.items()}, self._index)

    def codebook(self, search: str = "") -> "Codebook":
        """One row a variable: its answers, its non-answers, and what was inferred or set aside, and why.

        `search` keeps the variables whose name, label, answers or notes hold that text.

        >>> dtnb.Survey(pd.DataFrame({"age": [30, 41, None]})).codebook().frame.loc["age", "missing"]
        np.int64(1)
        """
        from dtnb.survey.codebook import Codebook

        return Codebook(self, search)

    @spellchecked
    def declare(
        self,
        name: str | list[str],
        *,
        measure: str | None = None,
        order: Iterable[Any] | None = None,
        labels: Mapping[Any, str] | None = None,
        missing: Any = None,
        label: str | None = None,
    ) -> "Survey":
        """Say what the codes of a variable, or of a list of variables, mean.

        `order` lists the answers, and makes the variable ordinal unless `measure` says otherwise. `labels`
        adds to the labels; numbers that all have one become categories. `missing` replaces the non-answers by
        a list of codes, labels and (low, high) ranges, so `missing=[]` puts them all back. Stating a measure
        makes a set-aside variable a predictor.

        >>> survey = dtnb.Survey(pd.DataFrame({"owns": [1, 2, 9]}))
        >>> survey.declare("owns", measure="nominal", labels={1: "Yes", 2: "No"}, missing=[9])["owns"].answers
        ('Yes', 'No')
        """
        columns = map(self.column, name if isinstance(name, list) else [name])
        changed = (declared(column, measure, order, labels, missing, label) for column in columns)
        return self.replacing(as_labelled(column, missing) if labels else column for column in changed)

    def where(self, mask: Any) -> "Survey":
        """The rows for which `mask` is true. It may be a function of `frame`.

        >>> dtnb.Survey(pd.DataFrame({"age": [17, 30, 41]})).where(lambda frame: frame.age >= 18)
        <Survey: 2 rows, 1 variable>
        """
        return self.take(as_rows(mask(self.frame) if callable(mask) else mask, self._index))

    def assign(self, /, **columns: Any) -> "Survey":
        """Add or replace variables. Each is an array, a Series, one value, or a function of `frame`.

        >>> survey = dtnb.Survey(pd.DataFrame({"age": [17, 30, 41]}))
        >>> survey.assign(adult=lambda frame: frame.age >= 18)["adult"].levels
        (False, True)
        """
        survey = self
        for name, given in columns.items():
            cells = given(survey.frame) if callable(given) else given
            survey = survey.replacing([assigned(name, cells, self._index, survey._columns.get(name))])
        return survey

    @spellchecked
    def holdout(self, share: float = 0.3, seed: int = 0) -> tuple["Survey", "Survey"]:
        """A training and a test part, the second with `share` of the cases, whatever the order of rows.

        >>> [len(part) for part in dtnb.Survey(pd.DataFrame({"x": range(10)})).holdout(0.3)]
        [7, 3]
        """
        check_number("share", share, 0, 1)
        check_number("seed", seed, whole=True)
        parts = self._weighting.dealt(self._columns, share, int(seed))
        if not all(cases.any() for cases in parts):
            raise Error(f"A share of {share:g} leaves one part of these {len(self):,} rows empty.")
        training, test = (self._holding(cases) for cases in parts)
        return training, test

    def save(self, path: PathLike, *, labels: bool = True) -> None:
        """Write a .sav, .zsav, .csv, .tsv or .xlsx file. In the last three, `labels=False` writes codes.

        >>> dtnb.Survey(pd.DataFrame({"age": [30, 41]})).save("ages.sav")
        >>> dtnb.read("ages.sav")
        <Survey: 2 rows, 1 variable>
        """
        from dtnb.survey.io.saving import save

        save(self, path, labels)

    # What the growing functions ask of a survey.

    def column(self, name: object) -> Column:
        """The codes and the Variable of one column."""
        try:
            return self._columns[str(name)]
        except KeyError:
            raise unknown("column", name, self._columns) from None

    def matching(self, wanted: Any) -> list[str]:
        """The names of the variables that a name or a `*` pattern, or a list of them, stands for."""
        names: list[str] = []
        for text in map(str, wanted if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]):
            pattern = re.compile(".*".join(map(re.escape, text.split("*"))), re.IGNORECASE | re.DOTALL)
            found = [] if text in self else list(filter(pattern.fullmatch, self))
            names += found or [self[text].name]
        return list(dict.fromkeys(names))

    def values(self, name: object) -> np.ndarray:
        """Positions in the levels with -1 for missing, or numbers with NaN. Not to be written to."""
        return self.column(name).values

    def match(self, variable: Variable) -> Match:
        """This survey's column of that name, in the terms of another survey's Variable."""
        absent = None if variable.name in self else stand_in(variable, self._columns)
        return Match(absent or self.column(variable.name), variable)

    def predictors(self, target: object = None) -> list[str]:
        """The default predictors: all but the target, the weights and what is set aside."""
        taken = (str(target), *self._weighting.names)
        return [
            name
            for name, column in self._columns.items()
            if name not in taken and (not column.variable.set_aside or self._is_tabulated(column))
        ]

    def as_target(self, name: object, needs_classes: bool = False) -> "Survey":
        """The survey with this variable made categorical, if it is a scale that evidently holds classes.

        To a method that `needs_classes`, any few whole numbers are evidence enough.
        """
        column = self.column(name)
        variable = column.variable
        if not variable.is_scale or column.is_time or variable.has(Remark.MEASURE_DECLARED):
            return self
        allowed = [*variable.labels] if len(variable.labels) > 1 else [0, 1]
        values = column.values
        if needs_classes and len(found := np.unique(values[np.isfinite(values)].round())) <= FEW_CLASSES:
            allowed = found.tolist()
        for part in (values[: screening.HEAD], values):
            if not (np.isin(part, allowed) | np.isnan(part)).all():
                return self
        return self.declare(column.name, measure="nominal")

    @spellchecked
    def weighted(
        self,
        weight: WeightName = None,
        frequency: WeightName = None,
        *,
        strata: WeightName = None,
        cluster: Any = None,
        fpc: Any = None,
        replicates: Any = None,
        replication: str | Literal[False] | None = None,
        scale: Any = None,
    ) -> "Survey":
        """The survey under other weights, or with its design. None keeps what it has, and False turns that off.

        Args:
            strata, cluster: the columns of their ids. `cluster` may be a list, with a column for each stage.
            fpc: the column of each stratum's number of clusters in the population, or a list with one a stage.
            replicates: the columns of replicate weights, as a list or as a pattern such as "brr_*".
            replication: how those were made: "brr", "fay", "jackknife" or "bootstrap".
            scale: the factor on their squared deviations, or one for each, if it is not the method's usual one.

        >>> dtnb.Survey(pd.DataFrame({"school": list("AABBC"), "w": [1, 2, 2, 1, 3]})).weighted("w", cluster="school")
        <Survey: 5 rows, 2 variables, weight 'w', 3 clusters>
        """
        design = {"strata": strata, "cluster": cluster, "fpc": fpc}
        design |= {"replicates": replicates, "replication": replication, "scale": scale}
        overridden = self._weighting.overridden(self._columns, weight, frequency)
        return self._under(*overridden.designed(self._columns, **design))

    @spellchecked
    def rake(self, margins: Mapping[str, Mapping[Any, float]], *, trim: Any = None) -> "Survey":
        """The survey weighted to the population's {variable: {answer: share}}, by a new column `raked_weight`.

        `trim` is the greatest weight as a multiple of the mean, or (least, greatest). State a design first.

        >>> survey = dtnb.Survey(pd.DataFrame({"sex": ["F", "F", "F", "M"]}))
        >>> survey.rake({"sex": {"F": 0.5, "M": 0.5}}).frame.raked_weight.round(2).tolist()
        [0.67, 0.67, 0.67, 2.0]
        """
        return self._under(*self._weighting.raked(self._columns, margins, trim))

    def designed_like(self, info: DesignInfo | None) -> "Survey":
        """The survey under a tree's design, if it has none of its own and has the columns."""
        return self._under(self._weighting.designed_like(self._columns, info), [])

    def _under(self, applied: weighting.Weighting, added: list[Column]) -> "Survey":
        return self if applied == self._weighting else self.replacing(added)._but(_weighting=applied)

    @property
    def design(self) -> Design | None:
        """The strata, clusters, replicate weights or raking, if there are any. Its `info` names their columns."""
        return self._weighting.design

    def weights(self) -> tuple[np.ndarray | None, np.ndarray | None]:
        """The frequencies and the survey weights, as floats with NaN for missing, or None for either."""
        return self._weighting.arrays(self._columns)

    def unapplied_weights(self) -> list[str]:
        """The columns that look like a survey weight, when none is applied."""
        if self.weight:
            return []
        return [name for name in self if self[name].set_aside == SetAside.WEIGHT and name != self.frequency]

    def _is_tabulated(self, column: Column) -> bool:
        """In a table of counts, a value that stands in one row alone can still be many people's answer."""
        if not self.frequency or column.variable.set_aside != SetAside.FREE_TEXT or column.is_unlisted:
            return False
        return np.nansum(self.column(self.frequency).codes) >= 2 * len(self)

    def _but(self, **attributes: Any) -> "Survey":
        other = copy.copy(self)
        vars(other).update(attributes)
        return other

    def replacing(self, columns: Iterable[Column]) -> "Survey":
        """The survey with these columns added, or in place of those with their names."""
        return self._but(_columns=self._columns | {column.name: column for column in columns})

    def take(self, rows: np.ndarray) -> "Survey":
        """The rows at these positions."""
        columns = {name: column.take(rows) for name, column in self._columns.items()}
        return self._but(
            _columns=columns, _index=self._index[rows], _source=None, _weighting=self._weighting.take(rows)
        )

    def _holding(self, cases: np.ndarray) -> "Survey":
        """The part that has so many cases of each row."""
        rows = np.flatnonzero(cases)
        part = self.take(rows)
        if not self.frequency:
            return part
        return part.replacing([Column(self.frequency, cases[rows], self[self.frequency])])
