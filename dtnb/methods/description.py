"""What a method says of itself, for headings, tables, reports and the builder."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from dtnb.model import Stop

Options = Mapping[str, Any]
"""The options that a tree was grown with, and its "design". Any may be absent, as in a menu or a foreign tree."""


@dataclass(frozen=True)
class Statistic:
    """A number that a method gives each of its splits."""

    name: str
    heading: str
    format: Literal["number", "count", "log_p"] = "number"
    """A "log_p" is the natural logarithm of a p-value. Its name starts with "log_", and it is shown as the value."""
    _: KW_ONLY
    ranks: bool = False
    """Whether the method ranks splits by it, if it is not the first of the statistics."""
    importance: Literal["per_sample", "per_node"] | None = None
    """Set if it adds up to a predictor's importance. One that is "per_node" is first scaled by the node's share."""

    @classmethod
    def named(cls, name: str) -> "Statistic":
        """One of which only the name is known."""
        is_log = name.startswith("log_")
        return cls(name, name.removeprefix("log_").replace("_", " "), "log_p" if is_log else "number")


@dataclass(frozen=True)
class Description:
    """A method under some options, in the reader's language."""

    title: str
    statistics: tuple[Statistic, ...]
    """In the order in which the method writes them into `Candidates.statistics`."""
    _: KW_ONLY
    summary: str = ""
    """A line for a menu, if the title is not enough."""
    growing: str = ""
    """A clause on how a group is split, which follows the title in a report."""
    ranking: str = ""
    """A sentence on how splits are ranked, if not simply by the `criterion`."""
    pruning: str = ""
    """A sentence on how the size of the tree was settled; empty if it was not pruned."""
    citation: str = ""
    """As it stands in a sentence, such as "Kass, 1980"."""
    reference: str = ""
    """As it stands in a list of references."""
    idle_options: tuple[str, ...] = ()
    """Options that had no bearing on this tree, and that a report therefore leaves out."""
    advice: "Mapping[Stop, str]" = field(default_factory=dict)
    """Why a node stops, and which option changes that, where the usual words do not fit this method."""

    @property
    def criterion(self) -> Statistic | None:
        """The statistic by which splits are ranked."""
        return max(self.statistics, key=lambda statistic: statistic.ranks, default=None)
