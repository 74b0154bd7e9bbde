"""Starting from nothing: the choices that grow a first tree, and the Python that repeats them."""

from dataclasses import dataclass, field
from typing import Any

from dtnb.api.cart import cart
from dtnb.api.chaid import chaid
from dtnb.api.entropy import c45, c50, id3, rc45
from dtnb.api.sliq import sliq
from dtnb.errors import Error
from dtnb.explorer.source import call, literal
from dtnb.survey import Survey
from dtnb.text.words import Words
from dtnb.tree import Tree

GROWERS: dict[str, Any] = {grow.__name__: grow for grow in (cart, chaid, c50, c45, rc45, id3, sliq)}


@dataclass
class Form:
    """What has been chosen so far."""

    survey: Survey
    source: str
    """The survey, as Python."""
    target: str = ""
    method: str = "cart"
    weight: str | None = ""
    """None while it is open whether the file's whole-number weight is a weight or a frequency."""
    frequency: str = ""
    holdout: float = 0
    grow: bool = True
    ticked: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.weight, self.frequency = self.survey.weight or "", self.survey.frequency or ""
        if not self.survey.is_weight_settled:
            self.weight, self.frequency = None, ""
        self.ticked = set(self.survey.predictors())

    @property
    def taken(self) -> tuple[str | None, ...]:
        """The columns that have another role than predictor."""
        return self.target, self.weight, self.frequency

    @property
    def numeric(self) -> list[str]:
        """The columns that could be a weight or a frequency."""
        return [name for name in self.survey.names if self.survey.column(name).is_numeric]

    @property
    def predictors(self) -> list[str]:
        """Those ticked, in the survey's order."""
        return [name for name in self.survey.names if name in self.ticked and name not in self.taken]

    def grown(self, say: Words) -> tuple[Tree, Survey | None, list[str]]:
        """The tree, the cases held out if any, and the statements that make both."""
        if not self.target:
            raise Error(say("Choose a target first."))
        if not self.predictors:
            raise Error(say("Tick at least one predictor."))
        if self.weight is None and not self.frequency:
            raise Error(say("The file is weighted by whole numbers. Say whether they are a weight or a frequency."))
        data, test, source, lines, roles = self.survey, None, self.source, [], self._roles()
        if self.holdout:
            data, test = data.weighted(**roles).holdout(self.holdout)
            whole = call(f"{source}.weighted", [], roles) if roles else source
            lines, source, roles = [f"train, test = {whole}.holdout({self.holdout})"], "train", {}
        is_default = self.predictors == data.weighted(**roles).predictors(self.target)
        chosen = [self.target] if is_default else [self.target, self.predictors]
        options = roles | ({} if self.grow else {"grow": False})
        line = call(f"tree = dtnb.{self.method}", [source, *map(literal, chosen)], options)
        return GROWERS[self.method](data, *chosen, **options), test, [*lines, line]

    def _roles(self) -> dict[str, Any]:
        """The weight and frequency, where they are not simply the survey's own."""
        survey = self.survey
        pairs = {"weight": (self.weight, survey.weight), "frequency": (self.frequency, survey.frequency)}
        return {
            role: chosen or False
            for role, (chosen, own) in pairs.items()
            if (chosen or None) != own or not survey.is_weight_settled
        }
