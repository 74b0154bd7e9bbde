"""What the builder tells its user, who has buttons and not Python at hand."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from dtnb.errors import Error
from dtnb.model import Model, Node, Stop
from dtnb.survey.notes import Notice, listed
from dtnb.text.words import Words


class Refusal(Error):
    """A mistake, worded for the builder and in its language."""


class Message(NamedTuple):
    """A line to show, and the words of the error behind it, which are in English and may name Python."""

    text: str = ""
    detail: str = ""

    @classmethod
    def of(cls, error: Error, say: Words) -> "Message":
        """The message for a mistake."""
        if isinstance(error, Refusal):
            return cls(str(error), str(error.__cause__ or ""))
        return cls(say("That cannot be done with this tree and data."), str(error))


@contextmanager
def refused_as(text: str) -> Iterator[None]:
    """Word any mistake in the block as this text."""
    try:
        yield
    except Refusal:
        raise
    except Error as error:
        raise Refusal(text) from error


def unapplied_roles(model: Model, has_form: bool, say: Words) -> list[str]:
    """Sentences on a weight or a design that the survey seems to have, and the tree has not."""
    info, told = model.info, []
    if info.unapplied_weights and info.weight is None:
        told.append(
            say("Looks like a weight, but is not applied: {names}.", names=listed(info.unapplied_weights, say=say))
        )
    if any(notice.kind in (Notice.DESIGN, Notice.DESIGN_IN_MEMORY) for notice in info.notices):
        told.append(say("This looks like a complex sample, but its design is not applied."))
    return [*told, say("New tree… can apply it.")] if told and has_form else told


def why_leaf(node: Node, say: Words) -> str:
    """Why a node is not split, and which button changes that."""
    if node.parent is None and node.model.info.explainable == 0 and node.stopped != Stop.COLLAPSED:
        return say("Nothing was found: these questions predict no better than chance.")
    match node.stopped:
        case Stop.EMPTY:
            return say("No training case came here, so it predicts as its parent does.")
        case Stop.PURE:
            return say("All its cases have the same outcome.")
        case Stop.MIN_PARENT | Stop.MIN_CHILD:
            return say("It has too few cases for the size limits. Split goes past them.")
        case Stop.MAX_DEPTH:
            return say("It is at the depth limit. Split goes past it.")
        case Stop.PRUNED:
            return say("Its splits were pruned away. Grow one level, or Prune, brings them back.")
        case Stop.COLLAPSED:
            return say("It was collapsed by hand.")
        case Stop.NOT_GROWN:
            return say("It has not been grown yet.")
    return say("The method finds no split here that is good enough. Split makes one all the same.")
