"""A tree as SPSS syntax. IF skips a case whose condition is missing, which DO IF would drop from every branch."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from math import inf

from dtnb.analysis.rates import focus_of
from dtnb.errors import Error
from dtnb.export.routes import Among, Between, Check, Field, Fork, fields_of, folded, forks_of, segment_labels
from dtnb.model import Model
from dtnb.survey import Code
from dtnb.survey.io.saving_spss import ANSWER_BYTES, LABEL_BYTES, spss_names

WIDTH = 100  # bytes; a longer word has a line to itself, which stays under SPSS's 251
PIECE = 50  # characters of a string between its quotes
CONTROLS = r"\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff"
HEADING = """\
* Encoding: UTF-8.
* A decision tree, written by dtnb. Each case starts at the root, and moves on by the first condition it meets.
* Missing and unseen answers meet no condition, and take the last line of their node.
"""


def to_spss(model: Model, prefix: str, focus: object, columns: Sequence[str]) -> str:
    """Syntax that adds the segment, the prediction and a probability to a file with these `columns`."""
    forks = forks_of(model, "SPSS")
    known = tuple(dict.fromkeys([*columns, *(variable.name for variable in (*model.predictors, model.target))]))
    names = dict(zip(known, spss_names(known), strict=True))
    segment, prediction, probability = _new_names(prefix, names.values())
    for field in fields_of(forks):
        _check_strings(field, forks)
    commands = [["COMPUTE", segment, "=", str(model.root.id)]]
    for fork in forks:
        at = ["IF", f"({segment} = {fork.node}"]
        for check, child in fork.moves:
            commands.append([*at, "AND", *_check(check, names[check.field.name]), ")", f"{segment} = {child}"])
        commands.append([*at, ")", f"{segment} = {fork.otherwise}"])
    commands += _described(segment, "F8.0", f"Segment: {model.target.title}", segment_labels(model), "NOMINAL")
    commands += _prediction(model, segment, prediction)
    if (position := focus_of(model, focus)) is not None:
        shares = {leaf.id: float(model.forecasts[leaf.position, position]) for leaf in model.leaves}
        commands.append(_recode(segment, shares, probability))
        commands += _described(probability, "F8.3", f"Probability: {model.target.answers[position]}", {}, "SCALE")
    return HEADING + "".join(map(_wrapped, [*commands, ["EXECUTE"]]))


def _new_names(prefix: str, taken: Iterable[str]) -> list[str]:
    names = [f"{prefix}{suffix}" for suffix in ("segment", "prediction", "probability")]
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


def _prediction(model: Model, segment: str, name: str) -> Iterator[list[str]]:
    """The prediction has the target's own codes and labels."""
    target, field, title = model.target, Field(model.target), f"Predicted: {model.target.title}"
    code = float if target.is_scale else field.code
    predicted: dict[int, Code] = {leaf.id: code(model.predictions[leaf.position]) for leaf in model.leaves}
    codes = list(map(field.code, range(len(target.levels))))
    labels = {code: str(answer) for code, answer in zip(codes, target.answers, strict=True)}
    display = "F8.2" if target.is_scale or any(isinstance(code, float) for code in codes) else "F8.0"
    if field.is_text:
        display = f"A{max(1, *(len(str(code).encode()) for code in codes))}"
        labels = labels if target.labels else {}
        yield ["STRING", name, f"({display})"]
    yield _recode(segment, predicted, name)
    yield from _described(name, display, title, labels, target.measure.upper())


def _recode(segment: str, results: Mapping[int, Code], name: str) -> list[str]:
    pairs = [word for leaf, result in results.items() for word in (f"({leaf} =", *_literal(result), ")")]
    return ["RECODE", segment, *pairs, "INTO", name]


def _described(name: str, display: str, title: str, labels: Mapping[Code, str], level: str) -> Iterator[list[str]]:
    if display.startswith("F"):  # a string has the format that it was declared with
        yield ["FORMATS", name, f"({display})"]
    yield ["VARIABLE LEVEL", name, f"({level})"]
    yield ["VARIABLE LABELS", name, *_label(title, LABEL_BYTES)]
    if labels:
        pairs = [word for code, label in labels.items() for word in (*_literal(code), *_label(label, ANSWER_BYTES))]
        yield ["VALUE LABELS", name, *pairs]


def _label(text: str, size: int) -> list[str]:
    """A label on one line, within SPSS's limit."""
    encoded = " ".join(text.split()).encode()
    return _literal(encoded.decode() if len(encoded) <= size else encoded[: size - 3].decode(errors="ignore") + "...")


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
        if word in (",", ")"):
            lines[-1] += word
        elif len(f"{lines[-1]} {word}".encode()) > WIDTH:
            lines.append(f"    {word}")
        else:
            lines[-1] += f" {word}"
    return "\n".join(lines) + ".\n"
