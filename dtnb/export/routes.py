"""A tree as plain steps on a file's own codes: the one description from which every export is written."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from math import inf

from dtnb.errors import Error, check_choice
from dtnb.model import Model, Node, Test
from dtnb.model.tree_arrays import UNPLACED
from dtnb.survey import Code, Variable
from dtnb.survey.matching import confusable, loosely
from dtnb.survey.notes import listed


@dataclass(frozen=True, eq=False)
class Field:
    """A variable as a file stores it: numbers or text."""

    variable: Variable

    @property
    def name(self) -> str:
        """The column's name."""
        return self.variable.name

    @cached_property
    def is_text(self) -> bool:
        """Whether some code is text, which makes them all text in a file."""
        variable = self.variable
        return not variable.is_scale and any(isinstance(code, str) for code in (*variable.levels, *variable.missing))

    @cached_property
    def is_folded(self) -> bool:
        """Whether text is compared without its case and padding, as it is unless codes differ only in those."""
        texts = [str(code) for code in (*self.variable.levels, *self.variable.missing)]
        is_padded_plainly = all(text.strip() == text.strip(" ") for text in texts)
        return self.is_text and is_padded_plainly and len(set(map(loosely, texts))) == len(texts)

    @cached_property
    def is_flag(self) -> bool:
        """Whether the codes are true and false."""
        return bool(self.variable.levels) and all(isinstance(code, bool) for code in self.variable.levels)

    @property
    def data_type(self) -> str:
        """The type of its codes, as XML names it."""
        return "string" if self.is_text else "boolean" if self.is_flag else "double"

    @property
    def is_closed(self) -> bool:
        """Whether its answers can all be listed, so that any other shows that the data is coded in another way."""
        return not (self.variable.is_scale or self.variable.is_open)

    @property
    def known(self) -> "Among":
        """Its answers and non-answers, apart from ranges of the latter."""
        return Among(self, tuple(map(self.stored, (*self.variable.levels, *self.variable.missing))))

    def stored(self, code: Code) -> Code:
        """A code as a file holds it."""
        return str(code) if self.is_text else code

    def code(self, level: int) -> Code:
        """A level as a file holds it."""
        return self.stored(self.variable.levels[level])


@dataclass(frozen=True)
class Among:
    """The answer is one of these codes."""

    field: Field
    codes: tuple[Code, ...]


@dataclass(frozen=True)
class Between:
    """The answer is a finite number with low < x <= high, in none of the closed ranges of non-answers."""

    field: Field
    low: float
    high: float
    holes: tuple[tuple[float, float], ...]


Check = Among | Between


@dataclass(frozen=True)
class Fork:
    """A case at `node` moves on by the first check that it meets, or else to `otherwise`.

    No check is met by a missing or unseen answer.
    """

    node: int
    moves: tuple[tuple[Check, int], ...]
    otherwise: int
    has_surrogates: bool


@dataclass(frozen=True)
class Routes:
    """What an export has to say."""

    root: int
    forks: list[Fork]
    """Every split of the tree, parents first."""
    fields: list[Field]
    """The columns that are read."""
    checked: list[Field]
    """Those in which an unknown answer leaves a row without a result.

    `predict` might match it by its label or its spelling, or refuse the data, and an export can do neither.
    """

    @classmethod
    def of(cls, model: Model, language: str, unseen: str, labels: bool | None = False) -> "Routes":
        """`labels` says whether the data holds labels or codes. If it is None they are codes, unless that is risky."""
        check_choice("unseen", unseen, "refuse", "missing")
        check_choice("labels", labels, None, True, False)
        by_name = {v.name: Field(_in_labels(v) if labels else v) for v in model.predictors}
        forks = [_fork(node, by_name, language) for node in model.nodes if not node.is_leaf]
        fields = list(dict.fromkeys(check.field for fork in forks for check, _ in fork.moves))
        for field in fields:
            if labels and field.variable.is_scale and confusable(field.variable):
                raise Error(
                    f"The tree cuts the codes of {field.name!r}, whose labels are other numbers. Load the codes."
                )
            if labels is None and (doubtful := confusable(field.variable)):
                raise Error(
                    f"In {field.name!r}, {listed(doubtful)} can be a code or a label, with another meaning, and "
                    f"{language} cannot tell which. Pass labels=False if the data holds codes, or labels=True."
                )
        return cls(model.root.id, forks, fields, [field for field in fields if field.is_closed and unseen == "refuse"])


def _in_labels(variable: Variable) -> Variable:
    """The variable of a file that holds each answer's label. Labels that are all numbers are stored as numbers."""
    if variable.is_scale or not variable.labels:
        return variable
    codes = dict.fromkeys(filter(variable.is_missing, (*variable.missing, *variable.labels)))
    others = [variable.labels.get(code, code) for code in codes]
    are_numbers = not any(isinstance(loosely(label), str) for label in (*variable.answers, *others))
    levels, missing = (tuple(map(loosely if are_numbers else str, part)) for part in (variable.answers, others))
    return replace(variable, levels=levels, labels={}, missing=missing, missing_ranges=())


def answer_of(leaf: Node) -> Code:
    """What `predict` gives in a leaf."""
    target, prediction = leaf.model.target, leaf.model.predictions[leaf.position]
    return float(prediction) if target.is_scale else target.answers[prediction]


def folded(text: str) -> tuple[str, bool]:
    """A code without padding or case, and whether the other program must lower it, as they differ beyond ASCII."""
    text = text.strip(" ")
    is_risky = any(letter.lower() != letter.upper() for letter in text if not letter.isascii())
    return text if is_risky else text.lower(), is_risky


def _fork(node: Node, fields: dict[str, Field], language: str) -> Fork:
    split = node.split
    assert split is not None
    if split.default is None:
        raise Error(
            f"Node {node.id} shares a case with no {split.variable.name!r} among its branches, which the {language} "
            'export cannot express. Grow the tree with missing="largest", or use tree.score(data).'
        )
    tests = (split.primary, *split.surrogates)
    moves = [move for test in tests for move in _moves(test, fields[test.variable.name], split.default)]
    while moves and moves[-1][1] == split.default:
        moves.pop()
    ids = [child.id for child in node.children]
    named = tuple((check, ids[branch]) for check, branch in moves)
    return Fork(node.id, named, ids[split.default], bool(split.surrogates))


def _moves(test: Test, field: Field, default: int) -> list[tuple[Check, int]]:
    """The checks of one test, which exclude one another. Those for the default branch come last."""
    moves = _intervals(test, field) if test.variable.is_scale else _groups(test, field)
    return sorted((move for move in moves if move[1] != UNPLACED), key=lambda move: move[1] == default)


def _intervals(test: Test, field: Field) -> Iterator[tuple[Check, int]]:
    points = [(float(code), float(code)) for code in test.variable.missing if not isinstance(code, str)]
    holes = [*points, *test.variable.missing_ranges]
    for (low, high), branch in zip(pairwise((-inf, *test.cuts, inf)), test.branches, strict=True):
        yield Between(field, low, high, tuple(hole for hole in holes if low < hole[1] and hole[0] <= high)), branch


def _groups(test: Test, field: Field) -> Iterator[tuple[Check, int]]:
    groups: dict[int, list[Code]] = {}
    for level, branch in enumerate(test.branches):
        groups.setdefault(branch, []).append(field.code(level))
    for branch, codes in sorted(groups.items()):
        yield Among(field, tuple(codes)), branch
