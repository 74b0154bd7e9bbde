"""A survey's columns by name. Each is looked over when it is first asked for, so that unused ones cost nothing."""

import copy
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from dtnb.errors import Error
from dtnb.survey.column import Column
from dtnb.survey.infer.multiple import options_of
from dtnb.survey.infer.plain import plain_question
from dtnb.survey.infer.strays import without_sentinels, without_strays
from dtnb.survey.infer.titles import titles


class Questionnaire(Mapping[str, Column]):
    """The columns as they are analysed: titled, rid of stray cells, and with tick-all questions as their options.

    `given` holds them as the source had them. A tick-all question is not listed, but can be asked for by name.
    """

    def __init__(self, given: dict[str, Column]) -> None:
        self.given = given
        self._seen: dict[str, Column] = {}
        self._options: dict[str, list[str]] = {}

    def __getitem__(self, name: str) -> Column:
        if name not in self._seen:
            if name in self.given:
                self._seen[name] = self._looked_over(self.given[name])
            elif name not in self:
                raise KeyError(name)
        return self._seen[name]

    def __contains__(self, name: object) -> bool:
        return name in self.given or name in self._seen or (" - " in str(name) and name in self._names)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    @cached_property
    def _names(self) -> dict[str, None]:
        return dict.fromkeys(shown for name in self.given for shown in self.options(name) or [name])

    @cached_property
    def _titles(self) -> dict[str, str]:
        """A recode may have its source's label, and is titled apart so that the two are not taken for twins."""
        questions = {name: column.label or name for name, column in self.given.items()}
        recodes = [name for name, column in self.given.items() if column.label and column.variable.made_from]
        return {name: plain_question(questions.pop(name)) for name in recodes} | titles(questions)

    def _looked_over(self, column: Column) -> Column:
        if not (column.is_numeric or column.is_time):
            column = without_strays(column)
        if column.is_numeric:
            column = without_sentinels(column)
        title = self._titles.get(column.name)
        return column.changed(short_label=title) if title else column

    def options(self, name: str) -> list[str]:
        """The names of the variables that stand for a tick-all question; none for any other column."""
        if name not in self._options:
            is_plain = name not in self.given or self.given[name].is_numeric
            options = [] if is_plain else options_of(self[name])
            self._seen |= {option.name: option for option in options if option.name not in self.given}
            self._options[name] = [option.name for option in options]
        return self._options[name]

    def replacing(self, columns: Iterable[Column]) -> "Questionnaire":
        """With these columns added, or in place of those with their names. They are taken as they are."""
        new = {column.name: column for column in columns}
        are_options = {option for options in self._options.values() for option in options} - self.given.keys()
        stale = {option for name in new for option in self._options.get(name, ())}
        other = Questionnaire(self.given | {name: column for name, column in new.items() if name not in are_options})
        other._seen = {name: column for name, column in self._seen.items() if name not in stale} | new
        other._options = {name: options for name, options in self._options.items() if name not in new}
        return other

    def showing(self, columns: Iterable[Column]) -> "Questionnaire":
        """With these columns under their names, while `given` stays."""
        other = copy.copy(self)
        other._seen, other._options = self._seen | {column.name: column for column in columns}, dict(self._options)
        return other

    def unsplit(self) -> "Questionnaire":
        """With tick-all questions left in one piece."""
        other = Questionnaire(self.given)
        other._seen = {name: column for name, column in self._seen.items() if name in self.given}
        other._options = {name: [] for name in self.given}
        return other

    def take(self, rows: np.ndarray) -> "Questionnaire":
        """Some of the rows, with all that was found out from the whole."""
        part = Questionnaire({name: column.take(rows) for name, column in self.given.items()})
        for name in {*self, *self.given}:
            column, given = self[name], self.given.get(name)
            shares_codes = given is not None and given.is_numeric == column.is_numeric
            part._seen[name] = part.given[name].described(column.variable) if shares_codes else column.take(rows)
        part._options = dict(self._options)
        return part

    def renamed(self, names: Mapping[str, str]) -> "Questionnaire":
        """With new names. The options of a tick-all question follow its name."""
        groups = {name: self.options(name) for name in self.given}
        follow = {
            o: names[old] + o.removeprefix(old) for old in names for o in groups.get(old, ()) if o.startswith(old)
        }
        names = follow | dict(names)
        uses = Counter(names.get(name, name) for name in {*self.given, *self})
        if twice := sorted(name for name, times in uses.items() if times > 1):
            raise Error(f"Two variables would be called {twice[0]!r}. Choose another name, or rename both.")

        def renamed(column: Column) -> Column:
            was = column.variable
            name, made_from = names.get(was.name, was.name), tuple(names.get(old, old) for old in was.made_from)
            title = was.short_label if was.label or name == was.name else ""
            now = replace(was, name=name, made_from=made_from, short_label=title, group=names.get(was.group, was.group))
            return column.described(now)

        other = Questionnaire({column.name: column for column in map(renamed, self.given.values())})
        other._seen = {column.name: column for column in map(renamed, self._seen.values())}
        other._options = {names.get(name, name): [names.get(o, o) for o in options] for name, options in groups.items()}
        return other
