"""What can be chosen in the builder's form."""

from dataclasses import dataclass, field
from typing import Literal

from dtnb.methods import registry

Role = Literal["weight", "frequency", "strata", "cluster"]
Limit = Literal["leaves", "max_depth", "min_child"]


@dataclass(frozen=True)
class Choices:
    """Plain values, which a notebook can keep. Each mapping holds only what the user has changed."""

    target: str = ""
    method: str = registry.DEFAULT
    ticks: dict[str, bool] = field(default_factory=dict)
    """Whether a variable is a predictor."""
    roles: dict[Role, str] = field(default_factory=dict)
    """The variable that has a role; empty for none."""
    limits: dict[Limit, int] = field(default_factory=dict)
    holdout: float = 0
    grow: bool = True
