"""Running a kernel's source in Python, with the results that its machine code gives."""

import math
from collections.abc import Callable
from functools import cache
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np
from numba.core.registry import CPUDispatcher

from dtnb.compiled.instructions import add_pair, prefetch, signed, unsigned


@cache
def interpreted(compiled: Any) -> Callable[..., Any]:
    """A kernel or a helper as a Python function, which calls its own helpers as Python functions."""
    function = compiled.py_func
    names = function.__globals__.copy()
    for name in names.keys() & function.__code__.co_names:
        value = names[name]
        names[name] = interpreted(value) if isinstance(value, CPUDispatcher) else _STAND_INS.get(id(value), value)
    return FunctionType(function.__code__, names, function.__name__, function.__defaults__, function.__closure__)


def _add_pair(pairs: np.ndarray, index: int, first: float, second: float) -> None:
    pairs[index, 0] += first
    pairs[index, 1] += second


def _never_failing(name: str) -> Callable[[float], float]:
    """Python's `math.log(0)` and `1 / math.log(1)` raise errors, where machine code and NumPy give infinities."""
    usual, at_the_edge = getattr(math, name), getattr(np, name)

    def function(x: float) -> float:
        try:
            return np.float64(usual(x))
        except (ValueError, OverflowError):
            return at_the_edge(x)

    return function


_MATH = vars(math) | {name: _never_failing(name) for name in ("exp", "log", "log1p", "log2", "log10", "sqrt")}
_STAND_INS = {
    id(signed): int,
    id(unsigned): int,
    id(prefetch): lambda array, index: None,
    id(add_pair): _add_pair,
    id(math): SimpleNamespace(**_MATH),
}
