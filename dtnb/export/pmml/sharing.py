"""C4.5's sharing of a case among branches, as arithmetic.

PMML has a name for it, weightedConfidence, which JPMML does not score. So each node gets a field for the part of the
case that reaches it, and a class's probability is the sum of its leaves' parts times their shares of that class.
"""

from math import inf
from xml.etree.ElementTree import Element

from dtnb.errors import Error
from dtnb.export.pmml.xml import add
from dtnb.export.routes import Field
from dtnb.model import Condition, Model, Node, Split
from dtnb.model.tree_arrays import UNPLACED

TIE = 1e-12  # of two classes that are equally likely, the first is predicted


def add_blend(regression: Element, model: Model) -> None:
    """Fill a RegressionModel, so that it gives what `predict` and `predict_proba` give."""
    has_surrogates = any(node.split and node.split.surrogates for node in model.nodes)
    if model.priors_and_costs.costs is not None or has_surrogates or model.target.is_scale:
        raise Error(
            "This tree shares cases among its branches, which PMML cannot do together with costs, surrogates or a "
            'scale target. Grow it with missing="largest", or use tree.score(data).'
        )
    regression.set("normalizationMethod", "none")
    fields = add(regression, "LocalTransformations")
    for node in model.nodes:
        field = add(fields, "DerivedField", name=_reach(node), optype="continuous", dataType="double")
        if node.parent and (split := node.parent.split):
            product = add(field, "Apply", function="*")
            add(product, "FieldRef", field=_reach(node.parent))
            branch = node.position - node.parent.children[0].position
            _add_part(product, split, branch, float(model.arrays.shares[node.position]))
        else:
            _add_number(field, 1)
    target, classes = Field(model.target), len(model.target.levels)
    for level in range(classes):
        edge = TIE * (classes - 1 - 2 * level)
        table = add(regression, "RegressionTable", targetCategory=target.code(level), intercept=edge)
        for leaf in model.leaves:
            add(table, "NumericPredictor", name=_reach(leaf), coefficient=float(model.forecasts[leaf.position, level]))


def _reach(node: Node) -> str:
    return f"reach(node {node.id})"


def _add_part(parent: Element, split: Split, branch: int, share: float) -> None:
    """How much of a case goes down a branch: all, none, or if the test cannot place it, the branch's share."""
    test, variable = split.primary, split.variable
    unplaced = share if split.default is None else float(split.default == branch)
    choice = add(parent, "Apply", function="if")
    add(add(choice, "Apply", function="isMissing"), "FieldRef", field=variable.name)
    _add_number(choice, unplaced)
    for child, part in ((branch, 1.0), (UNPLACED, unplaced)):
        if not (condition := Condition.of_test(test, child)).admits_no_answer:
            choice = add(choice, "Apply", function="if")
            _add_condition(choice, condition)
            _add_number(choice, part)
    _add_number(choice, 0)


def _add_condition(parent: Element, condition: Condition) -> None:
    variable, field = condition.variable, Field(condition.variable)
    if not variable.is_scale:
        among = add(parent, "Apply", function="isIn")
        add(among, "FieldRef", field=variable.name)
        for level in condition.levels:
            add(among, "Constant", field.code(level), dataType=field.data_type)
        return
    both = add(parent, "Apply", function="and")
    for function, end in (("greaterThan", condition.low), ("lessOrEqual", condition.high)):
        if abs(end) < inf:
            comparison = add(both, "Apply", function=function)
            add(comparison, "FieldRef", field=variable.name)
            _add_number(comparison, end)
        else:
            add(both, "Constant", True, dataType="boolean")


def _add_number(parent: Element, number: float) -> None:
    add(parent, "Constant", number, dataType="double")
