"""A tree as one flat SQL CASE expression. Nested ones overflow the parsers of SQLite and SQL Server."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from math import inf
from typing import Any

from sqlglot import Dialect, Dialects, exp

from dtnb.analysis.rates import focus_of
from dtnb.errors import Error, check_choice
from dtnb.export.routes import Among, Between, Check, Field, Fork, Routes, answer_of, folded
from dtnb.model import Model
from dtnb.survey import Code

AND = "\n   AND "
LARGEST = 1e308  # infinity lies beyond it, and so does NaN in the databases that store one
NUMBER = "^([-+0-9.eE ]*|NaN|-?Infinity|true|false)$"

# What differs between dialects, beyond what sqlglot knows. "" is plain SQL.
NOT_SQL = ("dax", "prql", "tableau")
WITHOUT_NAN = ("tsql", "fabric", "mysql", "oracle")
STRICTLY_TYPED = ("", "duckdb", "postgres")  # their enums and empty columns are not text until they are cast
NATIONAL = ("tsql", "fabric")  # a literal is Unicode only as N'...'
BACKSLASHED = ("bigquery", "clickhouse")  # a quoted name has escapes, as a string has
UNTYPED = ("", "sqlite")  # any column may hold text, which compares with numbers without complaint
COERCING = ("mysql", "doris", "starrocks", "singlestore", "hive", "spark", "spark2", "databricks")  # to 0 or NULL
FOLDING = {  # what becomes of a name that is not quoted
    **dict.fromkeys(
        ("postgres", "materialize", "risingwave"), str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
    ),
    **dict.fromkeys(("oracle", "snowflake", "exasol"), str.maketrans(string.ascii_lowercase, string.ascii_uppercase)),
}


def to_sql(
    model: Model,
    dialect: str | None,
    value: str,
    focus: object,
    unseen: str = "refuse",
    labels: bool | None = None,
    quoted: bool = False,
) -> str:
    """The expression for each row's "segment", "prediction" or "probability"."""
    if dialect in NOT_SQL:
        raise Error(f"{dialect} is no SQL, and has no such expression. Use tree.score(data), or a dialect of SQL.")
    check_choice("dialect", dialect, None, *(known.value for known in Dialects if known.value not in ("", *NOT_SQL)))
    check_choice("quoted", quoted, False, True)
    routes, writer = Routes.of(model, "SQL", unseen, labels), Writer(dialect or "", quoted)
    _check_names(model, routes.fields)
    results = {leaf: writer.text(writer.literal(result)) for leaf, result in _results(model, value, focus).items()}
    *paths, (_, last) = _paths(routes.root, {fork.node: fork for fork in routes.forks}, writer)
    doubts = [doubt for field in routes.fields for doubt in writer.doubts(field, field in routes.checked)]
    cases = [f"  WHEN {writer.text(doubt)}\n    THEN NULL\n" for doubt in doubts]
    cases += [f"  WHEN {AND.join(conditions)}\n    THEN {results[leaf]}\n" for conditions, leaf in paths]
    return f"CASE\n{''.join(cases)}  ELSE {results[last]}\nEND" if cases else results[last]


def _results(model: Model, value: str, focus: object) -> dict[int, Code]:
    """What the expression gives in each leaf. Its results must all have one type."""
    check_choice("value", value, "segment", "prediction", "probability")
    if value == "probability":
        if not (chosen := None if model.target.is_scale else focus_of(model, focus)):
            raise Error(f'{model.target.name!r} is a scale, so it has no probabilities. Use value="prediction".')
        shares = chosen.share(model.forecasts)
        return {leaf.id: float(shares[leaf.position]) for leaf in model.leaves}
    if focus is not None:
        raise Error('focus names the class for value="probability". Add that, or leave the focus out.')
    if value == "segment":
        return {leaf.id: leaf.id for leaf in model.leaves}
    is_text = any(isinstance(answer, str) for answer in model.target.answers)
    return {leaf.id: str(answer_of(leaf)) if is_text else answer_of(leaf) for leaf in model.leaves}


def _check_names(model: Model, fields: list[Field]) -> None:
    uses = Counter(variable.name.lower() for variable in (model.target, *model.predictors))
    for field in fields:
        if uses[field.name.lower()] > 1 or not field.name:
            raise Error(
                f"A database cannot tell the column {field.name!r} by its name, which is empty or differs from "
                "another only in case. Rename it, and grow the tree again."
            )


def _paths(root: int, forks: dict[int, Fork], writer: "Writer") -> Iterator[tuple[tuple[str, ...], int]]:
    """Each leaf with its conditions. A default branch needs none, for it follows all of its siblings' leaves."""
    waiting: list[tuple[tuple[str, ...], int]] = [((), root)]
    while waiting:
        conditions, node = waiting.pop()
        if node not in forks:
            yield conditions, node
            continue
        waiting.append((conditions, forks[node].otherwise))
        waiting += [((*conditions, asked), child) for child, asked in reversed(writer.branches(forks[node]).items())]


class Writer:
    """Writes conditions in one dialect."""

    def __init__(self, dialect: str, quoted: bool) -> None:
        self.dialect, self.quoted = dialect, quoted

    def text(self, expression: exp.Condition) -> str:
        """An expression as SQL."""
        return expression.sql(self.dialect)

    def branches(self, fork: Fork) -> dict[int, str]:
        """The condition for each child but the default."""
        checks: dict[int, list[Check]] = {}
        for check, child in fork.moves:
            if child != fork.otherwise:
                checks.setdefault(child, []).append(check)
        if fork.has_surrogates:
            arms = [exp.If(this=self.check(check), true=self.literal(child)) for check, child in fork.moves]
            return {child: self.text(exp.Case(ifs=arms).eq(child)) for child in checks}
        either = {child: exp.or_(*map(self.check, found)) for child, found in checks.items()}
        return {child: self.text(exp.paren(c) if isinstance(c, exp.Or) else c) for child, c in either.items()}

    def doubts(self, field: Field, is_checked: bool) -> Iterator[exp.Condition]:
        """The conditions under which the database would not read a cell as `predict` does."""
        column = self._column(field)
        if field.is_text:
            for one, other in _lookalikes(field):  # its collation may take two answers for one
                yield exp.and_(self._among(Among(field, (one,))), self._among(Among(field, (other,))))
        elif self.dialect in UNTYPED and not field.is_flag:
            cell = exp.Coalesce(this=column, expressions=[self.literal(0)])  # as a bare column it would be converted
            yield cell.neq(cell + 0)
        elif self.dialect in COERCING:
            yield exp.not_(exp.RegexpLike(this=exp.cast(column, "text"), expression=self.literal(NUMBER)))
        if is_checked or field.is_flag:
            yield exp.and_(exp.not_(self._among(field.known)), *self._is_answer(field))

    def _is_answer(self, field: Field) -> Iterator[exp.Condition]:
        """What tells a code from a blank, from NaN and from the ranges of non-answers."""
        if field.is_text:
            yield exp.Length(this=exp.Trim(this=self._column(field))) > 0
        elif not field.is_flag:
            yield self._between(Between(field, -inf, inf, field.variable.missing_ranges))

    def check(self, check: Check) -> exp.Condition:
        """One check, which is false or NULL for a missing answer."""
        return self._among(check) if isinstance(check, Among) else self._between(check)

    def _among(self, check: Among) -> exp.Condition:
        column = self._column(check.field)
        if not check.field.is_folded:
            return exp.In(this=column, expressions=list(map(self.literal, check.codes)))
        keys = [folded(str(code)) for code in check.codes]
        literals = [exp.Lower(this=self.literal(key)) if lowers else self.literal(key) for key, lowers in keys]
        return exp.In(this=exp.Lower(this=exp.Trim(this=column)), expressions=literals)

    def _between(self, check: Between) -> exp.Condition:
        column, parts = self._column(check.field), list[exp.Condition]()
        end = inf if self.dialect in WITHOUT_NAN else LARGEST
        if (low := max(check.low, -end)) > -inf:
            parts.append(column > self.literal(low))
        if (high := min(check.high, end)) < inf:
            parts.append(column <= self.literal(high))
        for first, last in check.holes:
            ends = self.literal(first), self.literal(last)
            parts.append(column.neq(ends[0]) if first == last else exp.not_(exp.paren(column.between(*ends))))
        return exp.and_(*parts) if parts else exp.not_(column.is_(exp.null()))

    def _column(self, field: Field) -> exp.Condition:
        column: exp.Condition = exp.Column(this=exp.Var(this=self._identifier(field.name)))
        return exp.cast(column, "text") if field.is_text and self.dialect in STRICTLY_TYPED else column

    def _identifier(self, name: str) -> str:
        """A quoted name. sqlglot 25 would let a backtick in it end the quotes."""
        if self.dialect in FOLDING and not self.quoted and re.fullmatch(r"[^\W\d][\w$]*", name):
            name = name.translate(FOLDING[self.dialect])
        grammar = Dialect.get_or_raise(self.dialect)
        start, end = grammar.IDENTIFIER_START, grammar.IDENTIFIER_END
        if self.dialect == "sqlite":  # which takes "name" for a string if there is no such column, but not `name`
            start = end = "`"
        if self.dialect in BACKSLASHED:
            return start + name.replace("\\", "\\\\").replace(end, "\\" + end) + end
        return start + name.replace(end, end * 2) + end

    def literal(self, code: Code) -> Any:
        """A constant. An exponent makes a number a double, so that no database rounds it to a column's type."""
        if isinstance(code, str):
            return exp.National(this=code) if self.dialect in NATIONAL else exp.Literal.string(code)
        if isinstance(code, bool):
            return exp.Literal.number(int(code)) if self.dialect in NATIONAL else exp.Boolean(this=code)
        if isinstance(code, int) or (abs(code) < 2**20 and (code * 8).is_integer()):
            return exp.Literal(this=repr(code).removesuffix(".0"), is_string=False)
        return exp.Literal(this=repr(code) if "e" in repr(code) else f"{code!r}e0", is_string=False)


def _lookalikes(field: Field) -> Iterator[tuple[Code, Code]]:
    """Pairs of codes that differ only in case, accents or padding."""
    alike: dict[str, list[Code]] = {}
    for code in field.known.codes:
        letters = unicodedata.normalize("NFKD", str(code).strip().casefold())
        alike.setdefault("".join(letter for letter in letters if not unicodedata.combining(letter)), []).append(code)
    for codes in alike.values():
        yield from combinations(codes, 2)
