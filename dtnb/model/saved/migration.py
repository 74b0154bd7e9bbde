"""Files of earlier versions, as the present version would have them."""

from dtnb.model.saved.schema import SavedTree
from dtnb.survey.notes import SetAside


def migrate(tree: SavedTree, version: int) -> None:
    """Bring a file up to date, in place. What a version added has a default, so only what it changed is here."""
    if version == 1:
        reasons = {reason.value: reason.name.lower() for reason in SetAside}
        for variable in (tree.target, *tree.predictors):
            variable["set_aside"] = reasons.get(str(variable.get("set_aside")))
        tree.origin["statistics"] = tree.origin.pop("figures", None)
