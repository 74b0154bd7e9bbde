"""Explain surveys with decision trees.

>>> survey = dtnb.example("cable_tv")
>>> tree = dtnb.cart(survey, "NEWSCHAN")
>>> int(tree.nodes.n[0])
442
"""

import importlib
from typing import TYPE_CHECKING

__version__ = "0.1.0"

_HOMES = {
    "errors": ("Error",),
    "survey": ("Survey", "Variable", "example", "read"),
    "tree": ("Tree",),
    "api.candidates": ("candidates",),
    "api.cart": ("cart",),
    "api.chaid": ("chaid",),
    "api.compare": ("compare",),
    "api.drivers": ("drivers",),
    "api.entropy": ("c45", "c50", "id3", "rc45"),
    "api.loading": ("load",),
    "api.quest": ("quest",),
    "api.segment": ("segment",),
    "api.sliq": ("sliq",),
    "display.remarks": ("remark",),
    "explorer": ("explore",),
}

if TYPE_CHECKING:
    from dtnb.public import *  # noqa: F403
else:
    __all__ = sorted(name for names in _HOMES.values() for name in names)

    def __getattr__(name: str) -> object:
        """A name's module is imported when it is first used, so that nobody waits for what they do not need."""
        if name == "sklearn":
            return importlib.import_module("dtnb.sklearn")
        for home, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(f"dtnb.{home}"), name)
        if not name.startswith("_") and name in importlib.import_module("dtnb.methods.registry").METHODS:
            return importlib.import_module("dtnb.api.growing").growing_function(name)
        raise AttributeError(f"module 'dtnb' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
