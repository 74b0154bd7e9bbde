"""Files of earlier versions, as the present version would have them."""

import math

from dtnb.model.saved.schema import SavedTree
from dtnb.survey.notes import SetAside


def migrate(tree: SavedTree, version: int) -> None:
    """Bring a file up to date, in place. What a version added has a default, so only what it changed is here."""
    if version == 1:
        reasons = {reason.value: reason.name.lower() for reason in SetAside}
        for variable in (tree.target, *tree.predictors):
            variable["set_aside"] = reasons.get(str(variable.get("set_aside")))
        tree.origin["statistics"] = tree.origin.pop("figures", None)
        if tree.origin.get("method") == "cart":
            _keep_leaf_size(tree)


def _keep_leaf_size(tree: SavedTree) -> None:
    """CART's default leaf has since grown from three cases to five. A tree must grow on as it was grown."""
    options, counts = tree.origin.get("options"), tree.nodes[0].totals.count if tree.nodes else []
    cases = sum(counts if tree.centre is None else counts[:1])
    if isinstance(options, dict) and options.get("min_child") is None and 0 < cases <= 800:
        options["min_child"] = max(3, math.ceil(cases / 200))
