"""Why a node is a leaf."""

from dtnb.model import Model, Stop
from dtnb.text.words import Words


def stopped(model: Model, why: Stop | int, say: Words) -> str:
    """Why a node was not split, and which option changes that; empty for one that was.

    >>> stopped(tree.model, Stop.MAX_DEPTH, Words())
    'It is at the depth limit. Raise max_depth to go on.'
    """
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
        case Stop.NO_SPLIT if "confidence" in model.info.options:
            return say("No allowed split gets more of its cases right. Add predictors, or lower min_child.")
        case Stop.NO_SPLIT:
            return say("No allowed split separates its cases. Add predictors, or lower min_child.")
        case Stop.MIN_IMPROVEMENT:
            return say("Its best split improves too little. Lower min_improvement to go on.")
        case Stop.NOT_SIGNIFICANT:
            return say("No predictor is significant here. Raise {option} to go on.", option="alpha_split")
        case Stop.PRUNED:
            return _pruned(model, say)
        case Stop.COLLAPSED:
            return say("It was collapsed by hand. Use grow() to open it again.")
        case Stop.NOT_GROWN:
            return say("It has not been grown yet. Use grow() or split().")
    return ""


def _pruned(model: Model, say: Words) -> str:
    if model.info.options.get("global_pruning"):
        return say("Its splits did not earn their place. Raise confidence, or use global_pruning=False or prune=None.")
    if "confidence" in model.info.options:
        return say("Its splits did not lower the estimated error. Raise confidence, or use prune=None.")
    if model.pruning is not None and "se" in model.info.options:
        why = {
            "cv": say("Its splits did not hold up in cross-validation."),
            "test": say("Its splits did not hold up on the test sample."),
        }.get(model.pruning.judged_by, say("Its splits lowered the risk too little."))
        if model.edited:
            why = say("Its splits were pruned away.")
        return why + say(" Lower se, or use subtree() or prune=None, to keep more.")
    if model.info.options.get("prune") == "mdl":
        return say("Its splits cost more to describe than the errors they save. Use prune=None to keep them.")
    return say("Its splits were pruned away.") + say(" Use prune=None to keep them.")
