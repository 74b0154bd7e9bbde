"""Why a node is a leaf."""

from dtnb.methods import registry
from dtnb.model import Model, Stop
from dtnb.text.words import Words


def stopped(model: Model, why: Stop | int, say: Words) -> str:
    """Why a node was not split, and which option changes that; empty for one that was.

    >>> stopped(tree.model, Stop.MAX_DEPTH, Words())
    'It is at the depth limit. Raise max_depth to go on.'
    """
    if why == Stop.PRUNED and model.edited and model.pruning:  # the user chose the subtree
        return say("Its splits were pruned away.") + say(" Use subtree() to keep more.")
    return registry.describe(model, say).advice.get(Stop(why)) or _usual_advice(why, say)


def _usual_advice(why: Stop | int, say: Words) -> str:
    match why:
        case Stop.EMPTY:
            return say("No training case came here, so it predicts as its parent does.")
        case Stop.PURE:
            return say("All its cases have the same outcome.")
        case Stop.MIN_PARENT:
            return say("It has too few cases to split. Lower min_parent to go on.")
        case Stop.MAX_DEPTH:
            return say("It is at the depth limit. Raise max_depth to go on.")
        case Stop.MIN_CHILD:
            return say("A split would leave too few cases in a branch. Lower min_child to go on.")
        case Stop.NO_SPLIT:
            return say("No allowed split separates its cases. Add predictors, or lower min_child.")
        case Stop.MIN_IMPROVEMENT:
            return say("Its best split improves too little. Lower min_improvement to go on.")
        case Stop.NOT_SIGNIFICANT:
            return say("No predictor is significant here.")
        case Stop.PRUNED:
            return say("Its splits were pruned away.") + say(" Use prune=None to keep them.")
        case Stop.COLLAPSED:
            return say("It was collapsed by hand. Use grow() to open it again.")
        case Stop.NOT_GROWN:
            return say("It has not been grown yet. Use grow() or split().")
        case Stop.IMPORTED:
            return say("The program that grew the tree stopped here.")
    return ""
