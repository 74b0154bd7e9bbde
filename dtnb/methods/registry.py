"""The methods by name. The command, the builder, the estimators and saved trees all ask here.

A method's module is imported only when it is asked for, so that nobody waits for those that they do not use.
"""

import math
import pkgutil
from typing import TYPE_CHECKING, Any, TypeVar

from dtnb.errors import unknown
from dtnb.methods.description import Description, Statistic
from dtnb.text.words import Words

if TYPE_CHECKING:
    from dtnb.methods.method import Method
    from dtnb.model import Model

M = TypeVar("M", bound="type[Method]")

DEFAULT = "segment"
METHODS: "dict[str, str | type[Method]]" = {
    "segment": "dtnb.methods.smooth.segment:Segment",
    "cart": "dtnb.methods.binary.cart:Cart",
    "chaid": "dtnb.methods.chaid:Chaid",
    "quest": "dtnb.methods.quest.method:Quest",
    "c50": "dtnb.methods.entropy.family:C50",
    "c45": "dtnb.methods.entropy.family:C45",
    "rc45": "dtnb.methods.entropy.family:Rc45",
    "id3": "dtnb.methods.entropy.family:Id3",
    "sliq": "dtnb.methods.binary.sliq:Sliq",
}
"""Each method's class, or where to import it from, in the order of menus."""


def register(method: M) -> M:
    """A class decorator that adds a method from outside the package. `dtnb.<its name>` then grows it."""
    METHODS[method.name] = method
    return method


def method_class(name: str) -> "type[Method]":
    """The class of the method with this name.

    >>> method_class("chaid").takes_scale_target
    True
    """
    if name not in METHODS:
        raise unknown("method", name, METHODS)
    found = METHODS[name]
    return pkgutil.resolve_name(found) if isinstance(found, str) else found


def describe(model: "Model", say: Words) -> Description:
    """What the method of a tree says of itself. A tree from a file may name a method that is not known here.

    >>> describe(tree.model, Words()).title
    'CART'
    """
    info = model.info
    if info.method in METHODS:
        return method_class(info.method).describe({**info.options, "design": info.design}, model.target.is_scale, say)
    return Description(info.method.upper(), tuple(map(Statistic.named, info.statistics)))


def settings(model: "Model", method: "Method | None" = None) -> dict[str, Any]:
    """The options that had a bearing on a tree. Given its `method`, a default size limit is stated in cases.

    >>> settings(tree.model)["prune"], settings(tree.model, tree.fit.method)["min_child"]
    ('cv', 15)
    """
    options, idle = dict(model.info.options), describe(model, Words()).idle_options
    if method is not None and method.min_child is None:
        options["min_child"] = math.ceil(method.least_child)
    algorithm = method_class(model.info.method) if model.info.method in METHODS else None
    return {
        name: value
        for name, value in options.items()
        if name not in idle and (value is not None or getattr(algorithm, name, None) is not None)
    }


def menu(say: Words) -> dict[str, str]:
    """Each method's name, with a line by which to choose it.

    >>> menu(Words())["cart"]
    'CART: two-way splits, pruned by cross-validation'
    """
    described = {name: method_class(name).describe({}, False, say) for name in METHODS}
    return {name: description.summary or description.title for name, description in described.items()}
