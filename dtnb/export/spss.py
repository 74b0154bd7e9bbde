"""A tree as SPSS syntax. IF skips a case whose condition is missing, which DO IF would drop from every branch."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from math import inf

from dtnb.analysis.rates import focus_of
from dtnb.errors import Error
from dtnb.export.labels import leaf_labels, within
from dtnb.export.routes import Among, Between, Check, Field, Fork, Routes, folded
from dtnb.model import Model
from dtnb.survey import Code
from dtnb.survey.io.spss_names import ANSWER_BYTES, LABEL_BYTES, spss_names
from dtnb.text.words import Words

WIDTH = 100  # bytes; a longer word has a line to itself, which stays under SPSS's 251
PIECE = 50  # characters of a string between its quotes, of up to four bytes each
CONTROLS = r"\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff"
HEADING = """\
* Encoding: UTF-8.
* A decision tree, written by dtnb. Each case starts at the root, and moves on by the first condition it meets.
* Missing answers meet no condition, and take the last line of their node.
"""


def to_spss(
    model: Model, prefix: str, focus: object, columns: Sequence[str], unseen: str = "refuse", lang: str = "en"
) -> str:
    """Syntax that adds the segment, the prediction and a probability to a file with these `columns`."""
    routes, say, target = Routes.of(model, "SPSS", unseen), Words(lang), model.target
    known = tuple(dict.fromkeys([*columns, *(variable.name for variable in (*model.predictors, target))]))
    names = dict(zip(known, spss_names(known), strict=True))
    steps = [field.name for field in routes.fields if _may_be_coded(field)]
    suffixes = ["segment", "prediction", "probability", *(f"step{i}" for i in range(1, len(steps) + 1))]
    segment, prediction, probability, *spare = _new_names(prefix, suffixes, names.values())
    for field in routes.fields:
        _check_strings(field, routes.forks)
    commands = [["AUTORECODE", names[step], "/INTO", name] for step, name in zip(steps, spare, strict=True)]
    cells = names | {step: f"VALUELABEL({name})" for step, name in zip(steps, spare, strict=True)}
    commands += _routing(routes, segment, cells)
    title = say("Segment of {target}", target=target.title)
    commands += _described(segment, "F8.0", title, leaf_labels(model, say, ANSWER_BYTES), "NOMINAL")
    commands += _prediction(model, segment, prediction, say)
    if chosen := focus_of(model, focus):
        shares = chosen.share(model.forecasts)
        commands.append(_recode(segment, {leaf.id: float(shares[leaf.position]) for leaf in model.leaves}, probability))
        commands += _described(probability, "F8.3", say("Probability of {answer}", answer=chosen.label), {}, "SCALE")
    commands.append(["EXECUTE"])
    if spare:
        commands.append(["DELETE VARIABLES", *spare])
    return HEADING + "".join(map(_wrapped, commands))


def _may_be_coded(field: Field) -> bool:
    """A scale of words is text in an imported CSV, but labelled codes as dtnb saves it. AUTORECODE labels both."""
    return field.is_text and field.variable.measure == "ordinal" and not field.variable.labels


def _routing(routes: Routes, segment: str, cells: Mapping[str, str]) -> Iterator[list[str]]:
    """The commands that find each case's leaf. `cells` says how to read each column."""
    yield ["COMPUTE", segment, "=", str(routes.root)]
    for field in routes.checked:
        cell = cells[field.name]
        is_answer = [f"{cell} <> ''"]
        if not field.is_text:
            is_answer = _between(Between(field, -inf, inf, field.variable.missing_ranges), cell)
        yield ["IF", "(", *is_answer, "AND NOT", *_among(field.known, cell), ")", f"{segment} = $SYSMIS"]
    for fork in routes.forks:
        at = ["IF", f"({segment} = {fork.node}"]
        for check, child in fork.moves:
            yield [*at, "AND", *_check(check, cells[check.field.name]), ")", f"{segment} = {child}"]
        yield [*at, ")", f"{segment} = {fork.otherwise}"]


def _new_names(prefix: str, suffixes: Sequence[str], taken: Iterable[str]) -> list[str]:
    names = [f"{prefix}{suffix}" for suffix in suffixes]
    if not isinstance(prefix, str) or spss_names(tuple(names)) != names:
        raise Error(f"prefix must begin an SPSS variable name, as 'tree_' does, and {prefix!r} cannot.")
    if clashes := [name for name in taken if name.casefold() in map(str.casefold, names)]:
        raise Error(f"The syntax would overwrite the variable {clashes[0]!r}. Give another prefix=.")
    return names


def _check_strings(field: Field, forks: list[Fork]) -> None:
    """SPSS pads strings with blanks, and a blank one is missing. Refuse a tree that tells such answers apart."""
    if not field.is_text:
        return
    padded = [str(code).rstrip(" ") for code in (*field.variable.levels, *field.variable.missing)]
    alike = {"", *(text for text, uses in groupby(sorted(padded)) if len(list(uses)) > 1)}
    for check in (check for fork in forks for check, _ in fork.moves if check.field is field):
        assert isinstance(check, Among)
        stored = [str(code).rstrip(" ") for code in check.codes]
        for code, text in zip(check.codes, stored, strict=True):
            if text in alike and (not text or stored.count(text) < padded.count(text)):
                raise Error(
                    f"SPSS pads strings with blanks, so it cannot tell the answer {code!r} of {field.name!r} from "
                    f"{'the same with other padding' if text else 'a missing one'}, as the tree does. Strip the "
                    f"answers, or use survey.declare({field.name!r}, missing=[{code!r}]), and grow the tree again."
                )


def _check(check: Check, name: str) -> list[str]:
    return _among(check, name) if isinstance(check, Among) else _between(check, name)


def _among(check: Among, name: str) -> list[str]:
    """VALUE reads a code that is an answer to the tree even if the file calls it missing."""
    field = check.field
    words = [
        f"ANY(LOWER(LTRIM({name}))" if field.is_folded else f"ANY({name}" if field.is_text else f"ANY(VALUE({name})"
    ]
    for code in check.codes:
        key, lowers = folded(str(code)) if field.is_folded else (code, False)
        words += [",", "LOWER(", *_literal(key), ")"] if lowers else [",", *_literal(key)]
    return [*words, ")"]


def _between(check: Between, name: str) -> list[str]:
    parts = [[name, sign, *_literal(end)] for sign, end in ((">", check.low), ("<=", check.high)) if abs(end) < inf]
    for first, last in check.holes:
        ranged = [f"NOT RANGE({name}", ",", *_literal(first), ",", *_literal(last), ")"]
        parts.append([name, "<>", *_literal(first)] if first == last else ranged)
    return [word for part in parts for word in ("AND", *part)][1:] or [f"NOT MISSING({name})"]


def _prediction(model: Model, segment: str, name: str, say: Words) -> Iterator[list[str]]:
    """The prediction has the target's codes and labels. Text is numbered, as a string can be declared only once."""
    target = model.target
    codes: Sequence[Code] = range(1, len(target.levels) + 1) if Field(target).is_text else target.levels
    code = float if target.is_scale else codes.__getitem__
    yield _recode(segment, {leaf.id: code(model.predictions[leaf.position]) for leaf in model.leaves}, name)
    labels = {code: str(answer) for code, answer in zip(codes, target.answers, strict=True)}
    if len({within(label, ANSWER_BYTES) for label in labels.values()}) < len(labels):
        labels = {code: f"{code}. {label}" for code, label in labels.items()}
    display = "F8.2" if target.is_scale or any(isinstance(code, float) for code in codes) else "F8.0"
    yield from _described(name, display, say("Predicted {target}", target=target.title), labels, target.measure.upper())


def _recode(segment: str, results: Mapping[int, Code], name: str) -> list[str]:
    pairs = [word for leaf, result in results.items() for word in (f"({leaf} =", *_literal(result), ")")]
    return ["RECODE", segment, *pairs, "(ELSE = SYSMIS)", "INTO", name]


def _described(name: str, display: str, title: str, labels: Mapping[Code, str], level: str) -> Iterator[list[str]]:
    yield ["FORMATS", name, f"({display})"]
    yield ["VARIABLE LEVEL", name, f"({level})"]
    yield ["VARIABLE LABELS", name, *_label(title, LABEL_BYTES)]
    if labels:
        pairs = [word for code, label in labels.items() for word in (*_literal(code), *_label(label, ANSWER_BYTES))]
        yield ["VALUE LABELS", name, *pairs]


def _label(text: str, size: int) -> list[str]:
    """A label on one line, within SPSS's limit."""
    return _literal(within(text, size))


def _literal(code: Code) -> list[str]:
    """A number; or a string in pieces that fit a line, with control characters in hexadecimal."""
    if not isinstance(code, str):
        return [repr(code + 0).removesuffix(".0")]
    pieces = [
        f"X'{control.encode().hex().upper()}'" if control else "'" + plain.replace("'", "''") + "'"
        for control, plain in re.findall(rf"([{CONTROLS}])|([^{CONTROLS}]{{1,{PIECE}}})", code)
    ] or ["''"]
    return [f"{piece} +" for piece in pieces[:-1]] + pieces[-1:]


def _wrapped(words: list[str]) -> str:
    """A command on short lines. The later ones are indented, and only the last ends in a period."""
    lines = [words[0]]
    for word in words[1:]:
        if word in (",", ")") or lines[-1].endswith(" ("):
            lines[-1] += word
        elif len(f"{lines[-1]} {word}".encode()) > WIDTH:
            lines.append(f"    {word}")
        else:
            lines[-1] += f" {word}"
    return "\n".join(lines) + ".\n"
