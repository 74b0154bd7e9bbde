"""A table of answers, with what its codes mean and how its rows are weighted."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from dtnb.errors import Error, check_number, spellchecked, unknown
from dtnb.files import PathLike
from dtnb.survey import naming, weighting
from dtnb.survey.column import Column
from dtnb.survey.declaring import declared, with_joint, worded
from dtnb.survey.design import Design, DesignInfo
from dtnb.survey.frames import as_frame, as_rows, assigned, called, columns_of, renamed
from dtnb.survey.infer.columns import as_labelled
from dtnb.survey.infer.multiple import stand_in
from dtnb.survey.limits import MOST_CASES
from dtnb.survey.matching import Match
from dtnb.survey.notes import Note, SetAside, listed
from dtnb.survey.predictor import without_typed_answers
from dtnb.survey.questionnaire import Questionnaire
from dtnb.survey.recoding import new_names, recoded
from dtnb.survey.target import as_target
from dtnb.survey.variable import Variable
from dtnb.text.formats import count
from dtnb.text.words import Words

if TYPE_CHECKING:
    from dtnb.survey.codebook import Codebook

WeightName = str | Literal[False] | None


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
        self._columns = Questionnaire(columns_of(self._source))
        self._index = self._source.index
        self._weighting = weighting.Weighting().overridden(self.given, weight, frequency)
        self._notes: tuple[Note, ...] = ()
        self.sources: tuple[Path, ...] = ()
        """The files that it was read from, which no output may replace."""

    @classmethod
    def of(cls, columns: Iterable[Column], weight_by: str | None = None, notes: Iterable[Note] = ()) -> "Survey":
        """The survey that a reader found: its columns, the file's WEIGHT BY, and remarks on the file."""
        named = {column.name: column for column in renamed(columns)}
        rows = next((len(column.codes) for column in named.values()), 0)
        applied = weighting.Weighting.of_file(named[weight_by]) if weight_by else weighting.Weighting()
        return cls(pd.DataFrame(index=range(rows)))._but(
            _columns=Questionnaire(named), _weighting=applied, _notes=tuple(notes)
        )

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
        return f"<Survey: {', '.join(self.described(Words()))}>"

    def _ipython_key_completions_(self) -> list[str]:
        return list(self._columns)

    @property
    def names(self) -> tuple[str, ...]:
        """The variables' names, in questionnaire order."""
        return tuple(self._columns)

    @property
    def given(self) -> Mapping[str, Column]:
        """The columns as the source had them, with the user's changes: tick-all questions are in one piece."""
        return self._columns.given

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

    def described(self, say: Words) -> list[str]:
        """The size, the weights and the design, in words."""
        rows, variables = len(self), len(self._columns)
        facts = [say("1 row") if rows == 1 else say("{n} rows", n=count(rows))]
        facts.append(say("1 variable") if variables == 1 else say("{n} variables", n=count(variables)))
        if self.weight:
            facts.append(f"{say('weight') if self.is_weight_settled else 'WEIGHT BY'} {self.weight!r}")
        if self.frequency:
            facts.append(f"{say('frequency')} {self.frequency!r}")
        return facts + self.design.info.facts(say) if self.design else facts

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

    def codebook(self, search: str = "", *, lang: str | None = None) -> "Codebook":
        """One row a variable: its answers, its non-answers, and what was inferred or set aside, and why.

        `search` keeps the variables whose name, label, answers or notes hold that text. `lang` is "en" or "zh";
        without it, the codebook is in Chinese if the questions are.

        >>> dtnb.Survey(pd.DataFrame({"age": [30, 41, None]})).codebook().frame.loc["age", "missing"]
        np.int64(1)
        """
        from dtnb.survey.codebook import Codebook

        return Codebook(self, search, lang)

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
        blank: str | None = None,
        multiple: str | bool | None = None,
    ) -> "Survey":
        """Say what the codes of a variable mean. `name` may be a list, or a pattern such as "q6*".

        Args:
            measure: "nominal", "ordinal" or "scale". Stating one makes a set-aside variable a predictor.
            order: all the answers. It makes the variable ordinal, unless `measure` says otherwise.
            labels: adds to the labels. Numbers that all have one become categories.
            missing: replaces the non-answers by codes, labels and (low, high) ranges; `[]` puts them all back.
            label: the question.
            blank: what trees call the cases with no answer, in place of "Missing".
            multiple: the text between the options of a tick-all question, or False to leave its cells whole.

        >>> survey = dtnb.Survey(pd.DataFrame({"owns": [1, 2, 9]}))
        >>> survey.declare("owns", measure="nominal", labels={1: "Yes", 2: "No"}, missing=[9])["owns"].answers
        ('Yes', 'No')
        """
        columns = list(map(self.column, self.matching(name)))
        if any(option is not None for option in (measure, order, labels, missing)):
            columns = [declared(column, measure, order, labels, missing) for column in columns]
            columns = [as_labelled(column, missing) for column in columns] if labels else columns
        return self.replacing(with_joint(worded(column, label, blank), multiple) for column in columns)

    @spellchecked
    def recode(
        self, name: str | list[str], groups: Mapping[Any, Any], *, others: Any = None, into: Any = None
    ) -> "Survey":
        """Merge answers. `groups` gives each new answer its old ones: labels, codes or (low, high) ranges.

        Unlisted answers stay, or become `others`. The not asked and the declared missing stay missing. Numbers as
        new answers make a scale. `into` names a new variable; for a list of names it is a list, or such as "*_top2".

        >>> survey = dtnb.Survey(pd.DataFrame({"q5": [10, 9, 8, 3, None]}))
        >>> survey.recode("q5", {100: [(9, 10)], -100: [(0, 6)]}, others=0, into="nps").frame.nps.tolist()
        [100.0, 100.0, 0.0, -100.0, nan]
        """
        names = self.matching(name)
        targets = new_names(names, into)
        for old, new in zip(names, targets, strict=True):
            if new != old and new in self and old not in self[new].made_from:
                raise Error(f"There is a variable {new!r} already, which into= would replace. Choose another name.")
        return self.replacing(recoded(list(map(self.column, names)), groups, others, targets))

    def rename(self, names: Mapping[str, str]) -> "Survey":
        """Give variables new names. Their labels stay.

        >>> dtnb.Survey(pd.DataFrame({"How old are you?": [30, 41]})).rename({"how old": "age"}).names
        ('age',)
        """
        if not (isinstance(names, Mapping) and all(isinstance(new, str) and new for new in names.values())):
            raise Error(f"Give each variable's new name, as in {{'Q5_1': 'price'}}, not {names!r}.")
        new = {self.column(old).name: name for old, name in names.items()}
        return self._but(_columns=self._columns.renamed(new), _weighting=self._weighting.renamed(new))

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
            cells, read = called(given, survey.frame) if callable(given) else (given, ())
            sources = [survey[source] for source in read if source in survey]
            survey = survey.replacing([assigned(name, cells, self._index, survey._columns.get(name), sources)])
        return survey

    @spellchecked
    def holdout(self, share: float = 0.3, seed: int = 0) -> tuple["Survey", "Survey"]:
        """A training and a test part, the second with `share` of the cases, whatever the order of rows.

        >>> [len(part) for part in dtnb.Survey(pd.DataFrame({"x": range(10)})).holdout(0.3)]
        [7, 3]
        """
        check_number("share", share, 0, 1)
        check_number("seed", seed, whole=True)
        parts = self._weighting.dealt(self.given, share, int(seed))
        if not all(cases.any() for cases in parts):
            raise Error(f"A share of {share:g} leaves one part of these {len(self):,} rows empty.")
        training, test = (self._holding(cases) for cases in parts)
        return training, test

    def save(self, path: PathLike, *, labels: bool = True, overwrite: bool = False) -> None:
        """Write a .sav, .zsav, .dta, .csv, .tsv or .xlsx file, with the source's variables as they came.

        `labels=False` writes `codes`, on which the exports run. `overwrite=True` allows the file that it was read from.

        >>> dtnb.Survey(pd.DataFrame({"age": [30, 41]})).save("ages.sav")
        >>> dtnb.read("ages.sav")
        <Survey: 2 rows, 1 variable>
        """
        from dtnb.survey.io.saving import save

        save(self, path, labels, overwrite)

    # What the growing functions ask of a survey.

    def column(self, name: object) -> Column:
        """The codes and the Variable of one column, named by its name, its label or a part of that."""
        try:
            return self._columns[str(name)]
        except KeyError:
            pass
        return self._columns[naming.find(name, self._variables()).name]

    def matching(self, wanted: Any) -> list[str]:
        """The variables that a name, a label or a `*` pattern stands for, or a list of those. See also `options`."""
        names: list[str] = []
        for text in map(str, wanted if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]):
            is_pattern = "*" in text and text not in self
            names += naming.matching(text, self._variables()) if is_pattern else [self.column(text).name]
        return list(dict.fromkeys(names))

    def options(self, names: Iterable[str]) -> list[str]:
        """The names, with a tick-all question's options in place of its own."""
        return list(dict.fromkeys(shown for name in names for shown in self._columns.options(name) or [name]))

    def _variables(self) -> list[Variable]:
        """All that can be named: each tick-all question, and its options too."""
        return [self._columns[name].variable for name in dict.fromkeys([*self.given, *self])]

    def values(self, name: object) -> np.ndarray:
        """Positions in the levels with -1 for missing, or numbers with NaN. Not to be written to."""
        return self.column(name).values

    def match(self, variable: Variable) -> Match:
        """This survey's column of that name, in the terms of another survey's Variable."""
        column = self.given.get(variable.name) or stand_in(variable, self.given) or self._columns.get(variable.name)
        if column is None:
            cure = f"If it has another name here, use survey.rename({{that name: {variable.name!r}}})."
            raise Error(f"{unknown('column', variable.name, self.given)} {cure}")
        return Match(column, variable)

    def predictors(self, target: object = None) -> list[str]:
        """The default predictors: all but the target, the weights and what is set aside."""
        taken = (str(target), *self._weighting.names)
        return [
            name
            for name, column in self._columns.items()
            if name not in taken and (not column.variable.set_aside or self._is_tabulated(column))
        ]

    def as_target(self, name: object, needs_classes: bool = False) -> "Survey":
        """The survey with this variable as a tree would take it for its target: see `target.as_target`."""
        column = self.column(name)
        if options := self._columns.options(column.name):
            raise Error(f"{column.name!r} takes several answers. Choose one as the target: {listed(options)}.")
        return self.analysed([as_target(column, needs_classes)])

    def discreet(self, name: object) -> Column:
        """A column whose levels may all be shown: rare typed answers are taken as missing."""
        return without_typed_answers(self.column(name), self.frequencies)

    def unsplit(self) -> "Survey":
        """The survey with one variable for each column of its source, even for a tick-all question."""
        return self._but(_columns=self._columns.unsplit())

    def analysed(self, columns: Iterable[Column]) -> "Survey":
        """The survey with these columns read in another way. What would be saved or matched does not change."""
        return self._but(_columns=self._columns.showing(columns))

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
        overridden = self._weighting.overridden(self.given, weight, frequency)
        return self._under(*overridden.designed(self.given, **design))

    @spellchecked
    def rake(self, margins: Mapping[str, Mapping[Any, float]], *, trim: Any = None) -> "Survey":
        """The survey weighted to the population's {variable: {answer: share}}, by a new column `raked_weight`.

        `trim` is the greatest weight as a multiple of the mean, or (least, greatest). State a design first.

        >>> survey = dtnb.Survey(pd.DataFrame({"sex": ["F", "F", "F", "M"]}))
        >>> survey.rake({"sex": {"F": 0.5, "M": 0.5}}).frame.raked_weight.round(2).tolist()
        [0.67, 0.67, 0.67, 2.0]
        """
        return self._under(*self._weighting.raked(self.given, margins, trim))

    def designed_like(self, info: DesignInfo | None) -> "Survey":
        """The survey under a tree's design, if it has none of its own and has the columns."""
        return self._under(self._weighting.designed_like(self.given, info), [])

    def _under(self, applied: weighting.Weighting, added: list[Column]) -> "Survey":
        return self if applied == self._weighting else self.replacing(added)._but(_weighting=applied)

    @property
    def design(self) -> Design | None:
        """The strata, clusters, replicate weights or raking, if there are any. Its `info` names their columns."""
        return self._weighting.design

    def weights(self) -> tuple[np.ndarray | None, np.ndarray | None]:
        """The frequencies and the survey weights, as floats with NaN for missing, or None for either."""
        return self._weighting.arrays(self.given)

    @property
    def frequencies(self) -> np.ndarray | None:
        """How many respondents each row stands for, in a table of counts."""
        return np.fmax(self.given[self.frequency].codes, 0) if self.frequency else None

    def counts(self) -> np.ndarray:
        """How many cases each row stands for: none if its weight or its frequency is not positive."""
        frequencies, weights = self.weights()
        usable = np.ones(len(self), bool)
        for numbers in (frequencies, weights):
            if numbers is not None:
                usable &= numbers > 0
        if frequencies is None:
            return usable.view(np.uint8)
        if frequencies.sum(where=usable) > MOST_CASES:
            raise Error(f"{self.frequency!r} counts over {MOST_CASES:g} cases. If it is a survey weight, use weight=.")
        return np.where(usable, frequencies, 0).astype(np.int64)

    def unapplied_weights(self) -> list[str]:
        """The columns that look like a survey weight, when none is applied."""
        if self.weight:
            return []
        weights = (name for name, column in self.given.items() if column.is_numeric and name != self.frequency)
        return [name for name in weights if self.given[name].variable.set_aside is SetAside.WEIGHT]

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
        return self._but(_columns=self._columns.replacing(columns))

    def take(self, rows: np.ndarray) -> "Survey":
        """The rows at these positions."""
        columns, weighting = self._columns.take(rows), self._weighting.take(rows)
        return self._but(_columns=columns, _index=self._index[rows], _source=None, _weighting=weighting)

    def _holding(self, cases: np.ndarray) -> "Survey":
        """The part that has so many cases of each row."""
        rows = np.flatnonzero(cases)
        part = self.take(rows)
        if not self.frequency:
            return part
        return part.replacing([Column(self.frequency, cases[rows], self[self.frequency])])
