"""A tree from PMML: one that SPSS Statistics, Modeler or another program wrote, or dtnb itself."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from xml.etree.ElementTree import Element

import numpy as np

from dtnb.errors import Error
from dtnb.export.pmml import xml
from dtnb.export.pmml.predicates import split_of, values_of
from dtnb.export.pmml.totals import node_totals, predicting_as_scored
from dtnb.export.pmml.xml import Unreadable, attribute
from dtnb.files import PathLike
from dtnb.methods import registry
from dtnb.model import FitInfo, Model, PriorsAndCosts, Splits, Stop, TreeArrays, saved
from dtnb.model.split import SURROGATE_STATISTICS
from dtnb.survey import Code, Variable
from dtnb.survey.limits import MOST_LEVELS
from dtnb.survey.matching import loosely
from dtnb.survey.variable import Measure
from dtnb.text.words import Words

MEASURES: dict[str, Measure] = {"categorical": "nominal", "ordinal": "ordinal", "continuous": "scale"}
METHODS = {"crt": "cart", "c&rt": "cart", "c&r tree": "cart", "rpart": "cart", "c5": "c50", "exhaustive chaid": "chaid"}
STATISTICS = {"improvement": "improvement", "chiSquare": "statistic", "fStats": "statistic", "df1": "df", "df2": "df2"}
"""dtnb's names for those in SPSS's extension."""


def from_pmml(contents: bytes, path: PathLike) -> Model:
    """The model in a document, or an error that says why there is none."""
    try:
        root = xml.parse(contents)
        if root.tag != "PMML":
            raise Unreadable(f"is XML, but no PMML: it starts with <{root.tag}>")
        own = root.find("Extension[@extender='dtnb']")
        if own is not None and own.get("value") == xml.digest(root):  # nobody has changed the nodes since
            return saved.from_json((own.text or "").encode(), path)
        return _model(root)
    except RecursionError:
        problem: object = "nests its predicates too deeply"
    except Unreadable as unreadable:
        problem = unreadable
    raise Error(f"{path} {problem}. Save the tree from its program again, as a single tree in PMML.")


def _model(root: Element) -> Model:
    if (tree := root.find("TreeModel")) is None or tree.find("Node") is None:
        found = [part.tag for part in root if part.tag.endswith(("Model", "Network"))]
        raise Unreadable(f"holds no single tree, but {'a ' + found[0] if found else 'no model'}")
    target, predictors = _variables(root, tree)
    nodes = [tree.findall("Node")[0]]
    for node in nodes:
        nodes += node.findall("Node")
    info = _info(root, tree, target)
    by_name, strategy = {variable.name: variable for variable in predictors}, tree.get("missingValueStrategy", "none")
    splits = Splits.stack([_split(node, by_name, strategy, info.statistics) for node in nodes])
    stop = np.where(splits.arity > 0, Stop.SPLIT, Stop.IMPORTED).astype(np.int8)
    arrays = TreeArrays(splits, node_totals(tree, nodes, splits.arity, target), stop)
    if not arrays.sums.n[arrays.sharing].all():
        raise Unreadable("shares missing answers among branches that hold no cases")
    model = Model(target, predictors, arrays, _ids(nodes), PriorsAndCosts(), info)
    return predicting_as_scored(model, tree, nodes)


def _variables(root: Element, tree: Element) -> tuple[Variable, tuple[Variable, ...]]:
    """The target, and the predictors that the model names. A bare root may name none, and takes all the others."""
    fields = {attribute(field, "name"): field for field in root.iterfind("DataDictionary/DataField")}
    roles = {attribute(field, "name"): field for field in tree.iterfind("MiningSchema/MiningField")}
    targets = [name for name, field in roles.items() if field.get("usageType") in ("predicted", "target")]
    if len(targets) != 1 or targets[0] not in fields:
        raise Unreadable("does not name one target")
    for name, field in roles.items():
        if "missingValueReplacement" in field.attrib or field.get("outliers", "asIs") != "asIs":
            raise Unreadable(f"replaces values of {name!r} before the tree reads them")
    if any(key.startswith(("rescale", "cast", "min", "max")) for part in tree.iter("Target") for key in part.attrib):
        raise Unreadable("changes the tree's predictions afterwards")
    active = [name for name in fields if name in roles and roles[name].get("usageType", "active") == "active"]
    if not (names := active or [name for name in fields if name != targets[0]]):
        raise Unreadable("has no predictor")
    used: dict[str | None, list[str]] = {targets[0]: [part.get("value", "") for part in tree.iter("ScoreDistribution")]}
    for part in (*tree.iter("SimplePredicate"), *tree.iter("SimpleSetPredicate")):
        used.setdefault(part.get("field"), []).extend(values_of(part))
    target = _variable(fields[targets[0]], used[targets[0]], is_scale=tree.get("functionName") == "regression")
    if not (target.is_scale or target.levels):
        raise Unreadable(f"lists no classes of {target.name!r}")
    return target, tuple(_variable(fields[name], used.get(name, [])) for name in names)


def _variable(field: Element, used: Sequence[str], is_scale: bool | None = None) -> Variable:
    """A field's levels are its valid values or, if it lists none, those that the tree has `used`."""
    measure = MEASURES.get(field.get("optype", ""), "nominal")
    if is_scale is not None and is_scale != (measure == "scale"):
        measure = "scale" if is_scale else "nominal"
    is_text = field.get("dataType") == "string" and measure != "scale"

    def code(text: str) -> Code:
        return text if is_text else loosely(text)

    values = {code(attribute(value, "value")): value for value in field.iterfind("Value")}
    valid = [code for code, value in values.items() if value.get("property", "valid") == "valid"]
    levels = () if measure == "scale" else tuple(valid or dict.fromkeys(map(code, used)))
    if len(levels) > MOST_LEVELS:
        raise Unreadable(f"gives {field.get('name')!r} over {MOST_LEVELS:,} answers")
    return Variable(
        attribute(field, "name"),
        measure,
        field.get("displayName", ""),
        levels,
        {code: label for code, value in values.items() if (label := value.get("displayValue", "")) not in ("", code)},
        tuple(code for code, value in values.items() if value.get("property", "valid") != "valid"),
        _gaps(field) if measure == "scale" else (),
    )


def _gaps(field: Element) -> tuple[tuple[float, float], ...]:
    """The ranges of non-answers, which lie between a scale's valid intervals."""
    below_and_above = pairwise(field.iterfind("Interval"))
    return tuple(
        (xml.number(attribute(below, "rightMargin")), xml.number(attribute(above, "leftMargin")))
        for below, above in below_and_above
        if below.get("closure", "").endswith("Open") and above.get("closure", "").startswith("open")
    )


def _info(root: Element, tree: Element, target: Variable) -> FitInfo:
    """The method grows the tree on, once it has its data. CART stands in for one that dtnb lacks."""
    algorithm = tree.get("algorithmName", "").casefold()
    method = METHODS.get(algorithm, algorithm)
    if method not in registry.METHODS or method == "segment":
        method = "cart"
    description = registry.method_class(method).describe({}, target.is_scale, Words())
    application = root.find("Header/Application")
    program = "" if application is None else application.get("name", "")
    return FitInfo(
        method, {}, tuple(statistic.name for statistic in description.statistics), imported=program or "PMML"
    )


def _split(node: Element, variables: Mapping[str, Variable], strategy: str, names: Sequence[str]) -> Splits:
    if not (children := node.findall("Node")):
        return Splits.leaves(1)
    largest = int(np.argmax([xml.number(child.get("recordCount", "0")) for child in children]))
    split = split_of(node, variables, strategy, largest)
    given = _statistics(node)
    primary = replace(split.primary, statistics={name: given.get(name, math.nan) for name in names})
    blank = dict.fromkeys(SURROGATE_STATISTICS, math.nan)
    surrogates = tuple(replace(test, statistics=blank) for test in split.surrogates)
    return replace(split, primary=primary, surrogates=surrogates).pack(list(variables.values()))


def _statistics(node: Element) -> dict[str, float]:
    found = node.find("Extension/X-Node/X-NodeStats")
    given = {} if found is None else found.attrib
    statistics = {ours: xml.number(given[theirs]) for theirs, ours in STATISTICS.items() if theirs in given}
    if "adjPValue" in given:
        statistics["log_p"] = math.log(max(xml.number(given["adjPValue"]), 1e-300))
    return statistics


def _ids(nodes: Sequence[Element]) -> np.ndarray:
    """The file's own numbers, if it has a different one for each node."""
    ids = [node.get("id", "") for node in nodes]
    are_numbers = all(text.isdecimal() and len(text) < 18 for text in ids) and len(set(map(int, ids))) == len(ids)
    return np.array(list(map(int, ids))) if are_numbers else np.arange(len(ids))
