"""A tree as PMML 4.4.

Each branch's predicate says where missing answers go, as in SPSS's own files. An extension holds the saved tree, with
the weights and the settings that PMML has no place for.
"""

from collections.abc import Sequence
from importlib.metadata import version
from math import inf
from xml.etree.ElementTree import Element, indent, tostring

from dtnb.errors import Error, check_choice, check_number
from dtnb.export.pmml import xml
from dtnb.export.pmml.sharing import add_blend
from dtnb.export.pmml.xml import add
from dtnb.export.routes import Field
from dtnb.model import Condition, Model, Node, Test, saved
from dtnb.model.saved.privacy import redact
from dtnb.model.tree_arrays import UNPLACED
from dtnb.survey import Code, Variable

NAMESPACE = "http://www.dmg.org/PMML-4_4"
LARGEST = 1e308  # infinity is a missing value, and lies beyond this
OPTYPES = {"nominal": "categorical", "ordinal": "ordinal", "scale": "continuous"}


def to_pmml(model: Model, unseen: str, withhold: float) -> str:
    """The document. It tells no more of small leaves than a saved tree does."""
    check_choice("unseen", unseen, "refuse", "missing")
    check_number("withhold", withhold)
    if (depth := len(model.arrays.levels) - 1) > xml.MOST_DEPTH:
        raise Error(f"The tree has {depth} levels, and PMML is written for up to {xml.MOST_DEPTH}. Save it as .json.")
    model = redact(model, withhold)
    predictors = [model.predictors[i] for i in model.arrays.used]
    root = Element("PMML", xmlns=NAMESPACE, version="4.4")
    add(add(root, "Header", description=model.target.title), "Application", name="dtnb", version=version("dtnb"))
    dictionary = add(root, "DataDictionary", numberOfFields=len(predictors) + 1)
    for variable in (*predictors, model.target):
        _add_field(dictionary, variable)
    if not model.arrays.sharing.any():
        _add_tree(root, model, predictors, unseen)
    else:
        _add_tree_and_blend(root, model, predictors, unseen)
    copy = saved.to_json(model).decode().replace("\ufffe", r"\ufffe").replace("\uffff", r"\uffff")
    add(root, "Extension", copy, extender="dtnb", name="tree", value=xml.digest(root))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _add_field(dictionary: Element, variable: Variable) -> None:
    field = Field(variable)
    codes = dict.fromkeys((*variable.levels, *filter(variable.is_missing, (*variable.missing, *variable.labels))))
    if illegal := [code for code in codes if isinstance(code, str) and xml.ILLEGAL.search(code)]:
        raise Error(f"XML cannot hold the control character in {illegal[0]!r} of {variable.name!r}. Recode the answer.")
    element = add(
        dictionary,
        "DataField",
        name=variable.name,
        displayName=variable.label or None,
        optype="categorical" if field.is_flag else OPTYPES[variable.measure],
        dataType=field.data_type,
    )
    for low, high in _valid_ranges(variable) if variable.is_scale else ():
        add(element, "Interval", closure="openOpen", leftMargin=low, rightMargin=high)
    for code in (code for code in codes if field.is_text or not isinstance(code, str)):
        role = None if code in variable.levels else "missing"
        add(element, "Value", value=field.stored(code), displayValue=variable.labels.get(code), property=role)
    if field.is_text and "" not in codes:
        add(element, "Value", value="", property="missing")


def _valid_ranges(variable: Variable) -> list[tuple[float, float]]:
    """The open intervals between a scale's ranges of non-answers."""
    ranges, start = [], -LARGEST
    for low, high in (*sorted(variable.missing_ranges), (LARGEST, LARGEST)):
        if start < low:
            ranges.append((start, low))
        start = max(start, high)
    return ranges


def _add_model(parent: Element, tag: str, model: Model, predictors: Sequence[Variable], unseen: str) -> Element:
    """A model's element, with the columns that it reads and those that it gives."""
    target = model.target
    element = add(parent, tag, functionName="regression" if target.is_scale else "classification")
    schema = add(element, "MiningSchema")
    for variable in predictors:
        is_strict = unseen == "refuse" and Field(variable).is_closed
        treatment = "returnInvalid" if is_strict else "asMissing"
        add(schema, "MiningField", name=variable.name, invalidValueTreatment=treatment)
    add(schema, "MiningField", name=target.name, usageType="target")
    return element


def _add_outputs(element: Element, model: Model, with_node: bool) -> None:
    outputs, target = add(element, "Output"), Field(model.target)
    if with_node:
        add(outputs, "OutputField", name="node(id)", optype="categorical", dataType="string", feature="entityId")
    for code in map(target.stored, model.target.levels):
        name = f"probability({xml.written(code)})"
        add(
            outputs, "OutputField", name=name, optype="continuous", dataType="double", feature="probability", value=code
        )


def _add_tree(parent: Element, model: Model, predictors: Sequence[Variable], unseen: str) -> None:
    tree = _add_model(parent, "TreeModel", model, predictors, unseen)
    tree.attrib |= {"algorithmName": model.info.method, "missingValueStrategy": "nullPrediction"}
    _add_outputs(tree, model, with_node=parent.tag == "PMML")
    elements: list[Element] = []
    for node in model.nodes:
        elements.append(_add_node(elements[node.parent.position] if node.parent else tree, node))


def _add_tree_and_blend(root: Element, model: Model, predictors: Sequence[Variable], unseen: str) -> None:
    """The tree gives no prediction for a case that it would share among branches. A second model then blends."""
    both = _add_model(root, "MiningModel", model, predictors, unseen)
    choice = add(both, "Segmentation", multipleModelMethod="selectFirst", missingPredictionTreatment="skipSegment")
    first, second = (add(choice, "Segment", id=name) for name in ("tree", "shared"))
    add(first, "True")
    _add_tree(first, model, predictors, unseen)
    add(second, "True")
    blend = _add_model(second, "RegressionModel", model, predictors, unseen)
    _add_outputs(blend, model, with_node=False)
    add_blend(blend, model)


def _add_node(parent: Element, node: Node) -> Element:
    model, sums, target = node.model, node.sums, Field(node.model.target)
    prediction = model.predictions[node.position]
    score = float(prediction) if model.target.is_scale else target.code(prediction)
    element = add(parent, "Node", id=node.id, score=score, recordCount=float(sums.weight))
    if node.parent and (split := node.parent.split):
        branch = node.position - node.parent.children[0].position
        is_default = None if split.default is None else split.default == branch
        _add_route(element, (split.primary, *split.surrogates), branch, is_default)
    else:
        add(element, "True")
    if not model.target.is_scale:
        for level, (count, share) in enumerate(zip(sums.counts.tolist(), model.forecasts[node.position], strict=True)):
            add(element, "ScoreDistribution", value=target.code(level), recordCount=count, probability=float(share))
    return element


def _add_route(parent: Element, tests: Sequence[Test], branch: int, is_default: bool | None) -> None:
    """Whether a case takes a branch: by the first test that can place it, or else by default."""
    test, later = tests[0], tests[1:]
    unplaced = [level for level, child in enumerate(test.branches) if child == UNPLACED]
    if not later:
        if is_default:
            branches = tuple(branch if child == UNPLACED else child for child in test.branches)
            test = Test(test.variable, branches, test.cuts)
        if is_default is None:
            _add_condition(parent, Condition.of_test(test, branch))
        else:
            _add_or_if_missing(parent, Condition.of_test(test, branch), is_default)
    elif not unplaced:  # `surrogate` passes on a missing answer, and no other
        either = add(parent, "CompoundPredicate", booleanOperator="surrogate")
        _add_condition(either, Condition.of_test(test, branch))
        _add_route(either, later, branch, is_default)
    else:
        either = add(parent, "CompoundPredicate", booleanOperator="or")
        _add_or_if_missing(either, Condition.of_test(test, branch), False)
        passed_on = add(either, "CompoundPredicate", booleanOperator="and")
        _add_or_if_missing(passed_on, Condition.of_test(test, UNPLACED), True)
        _add_route(passed_on, later, branch, is_default)


def _add_or_if_missing(parent: Element, condition: Condition, holds: bool) -> None:
    either = add(parent, "CompoundPredicate", booleanOperator="surrogate")
    _add_condition(either, condition)
    add(either, str(holds))


def _add_condition(parent: Element, condition: Condition) -> None:
    """A predicate that is unknown for a missing answer, even if every answer meets it or none does."""
    variable, field = condition.variable, Field(condition.variable)
    comparisons: list[tuple[str, Code]]
    if condition.admits_no_answer:
        some = 0 if variable.is_scale else field.code(0)
        joint, comparisons = "and", [("equal", some), ("notEqual", some)]
    elif variable.is_scale and condition.admits_any_answer:
        joint, comparisons = "or", [("lessOrEqual", 0), ("greaterThan", 0)]
    elif variable.is_scale:
        ends = ("greaterThan", condition.low), ("lessOrEqual", condition.high)
        joint, comparisons = "and", [end for end in ends if abs(end[1]) < inf]
    else:
        joint, comparisons = "or", [("equal", field.code(level)) for level in condition.levels]
    if len(comparisons) > 1:
        parent = add(parent, "CompoundPredicate", booleanOperator=joint)
    for operator, value in comparisons:
        add(parent, "SimplePredicate", field=variable.name, operator=operator, value=value)
