"""Finding variables by name, by label, by a part of the label, or by a pattern."""

import difflib
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from dtnb.errors import Error, unknown
from dtnb.survey.infer.lexicon import CHARACTER, LETTERS
from dtnb.survey.infer.wording import fold
from dtnb.survey.variable import Variable
from dtnb.text.formats import shortened


def find(wanted: object, variables: Collection[Variable], kind: str = "column") -> Variable:
    """The variable with this name; or else the only one with this label, or with these words in its label.

    >>> find("trust", [Variable("q1", "scale", "How old are you?"), Variable("q2", "scale", "Trust in banks")]).name
    'q2'
    """
    text = fold(str(wanted))
    is_question = not re.fullmatch(r"[a-z_.]*\d[a-z\d_.]*|\W*", text)  # "q1" is no part of "Ask if q1 is yes"
    part = re.compile(rf"(?<![\d{LETTERS}]){re.escape(text)}(?![\d{LETTERS}])|(?={CHARACTER}){re.escape(text)}")
    for fits in (
        lambda variable: variable.name == str(wanted),
        lambda variable: text in _wordings(variable),
        lambda variable: is_question and any(map(part.search, _wordings(variable))),
    ):
        found = list(filter(fits, variables))
        names = {variable.name for variable in found}
        found = [variable for variable in found if names.isdisjoint(_origins(variable))]
        if len(found) > 1:
            raise Error(f"{wanted!r} fits {len(found):,} questions: {_shown(found)}. Give the name, or more words.")
        if found:
            return found[0]
    raise _not_found(wanted, variables, kind)


def matching(pattern: str, variables: Iterable[Variable]) -> list[str]:
    """The names that fit a pattern in which `*` stands for any text; or, if none does, those whose labels do."""
    variables = list(variables)
    parts = fold(pattern).split("*")

    def fits(text: str) -> bool:
        at = len(parts[0]) if text.startswith(parts[0]) else -1
        for part in parts[1:-1]:
            at = text.find(part, at) + len(part) if at >= 0 and part in text[at:] else -1
        return at >= 0 and text[at:].endswith(parts[-1])

    by_name = [variable.name for variable in variables if fits(fold(variable.name))]
    if found := by_name or [variable.name for variable in variables if any(map(fits, _wordings(variable)))]:
        return found
    raise Error(f"No variable fits the pattern {pattern!r}. The codebook lists their names and labels.")


def relabelled(variables: Sequence[Variable], labels: Mapping[object, str]) -> tuple[Variable, ...]:
    """The variables with new labels, which are shown as they are given.

    >>> relabelled([Variable("q1", "scale", "How old are you?")], {"old": "Age"})[0].title
    'Age'
    """
    if not (isinstance(labels, Mapping) and all(isinstance(label, str) for label in labels.values())):
        raise Error(f"Give each variable's new label, as in {{'q5': 'Satisfaction'}}, not {labels!r}.")
    new = {find(wanted, variables, "variable").name: label for wanted, label in labels.items()}
    asked = {variable.title: new[variable.name] for variable in variables if variable.name in new}

    def changed(variable: Variable) -> Variable:
        if variable.filter and variable.filter.question in asked:
            variable = replace(variable, filter=variable.filter._replace(question=asked[variable.filter.question]))
        return replace(variable, label=new[variable.name], short_label="") if variable.name in new else variable

    return tuple(map(changed, variables))


def _origins(variable: Variable) -> tuple[str, ...]:
    """The questions whose words a recode or an option shares."""
    return (*variable.made_from, variable.group) if variable.group != variable.name else variable.made_from


def _wordings(variable: Variable) -> list[str]:
    """The question in each of its forms. In a table, it is often the name."""
    is_worded = " " in variable.name or not variable.name.isascii()
    return [fold(text) for text in (variable.label, variable.short_label, variable.name if is_worded else "") if text]


def _not_found(wanted: object, variables: Collection[Variable], kind: str) -> Error:
    """The error that suggests the nearest name or, failing that, the questions with the most of these words."""
    names, words = [variable.name for variable in variables], _words(fold(str(wanted)))
    known = {variable.name: {word for text in _wordings(variable) for word in _words(text)} for variable in variables}
    vocabulary = set().union(*known.values())
    alike = [set(difflib.get_close_matches(word, vocabulary, cutoff=0.8)) for word in words[:12]]
    scores = {name: sum(not near.isdisjoint(has) for near in alike) for name, has in known.items()}
    best = max(scores.values(), default=0)
    if not best or difflib.get_close_matches(fold(str(wanted)), map(fold, names), cutoff=0.75):
        return unknown(kind, wanted, names)
    nearest = [variable for variable in variables if scores[variable.name] == best]
    return Error(f"There is no {kind} {wanted!r}. The nearest questions are {_shown(nearest, 3)}.")


def _words(text: str) -> list[str]:
    """Words of three letters or more, and pairs of Chinese or Japanese characters."""
    return re.findall(rf"[\d{LETTERS}]{{3,}}", text) + re.findall(rf"(?=({CHARACTER}{{2}}))", text)


def _shown(variables: Sequence[Variable], most: int = 5) -> str:
    shown = [f"{v.name!r} ({shortened(v.title, 60)})" if v.label else repr(v.name) for v in variables[:most]]
    return ", ".join(shown) + (", ..." if len(variables) > most else "")
