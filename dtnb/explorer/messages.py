"""What the builder tells its user, who has buttons and not Python at hand."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from dtnb.errors import Error
from dtnb.model import Node, Stop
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


def why_leaf(node: Node, say: Words) -> str:
    """Why a node is not split, and which button changes that."""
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
