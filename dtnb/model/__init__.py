"""What a tree is: its splits and totals, the conditions that they imply, and how a case is routed."""

from dtnb.model.conditions import Condition, Missing
from dtnb.model.model import FitInfo, Model, NodeName, Pruning
from dtnb.model.moments import Moments
from dtnb.model.node import Node
from dtnb.model.priors_and_costs import PriorsAndCosts
from dtnb.model.split import Split, Test
from dtnb.model.tree_arrays import Splits, Stop, TreeArrays
from dtnb.model.wave import Wave

__all__ = [
    "Condition",
    "FitInfo",
    "Missing",
    "Model",
    "Moments",
    "Node",
    "NodeName",
    "PriorsAndCosts",
    "Pruning",
    "Split",
    "Splits",
    "Stop",
    "Test",
    "TreeArrays",
    "Wave",
]
