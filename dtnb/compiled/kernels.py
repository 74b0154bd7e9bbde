"""Loops that numba compiles, and that Python runs from the same source until it has.

Compiling takes seconds, once for each installation. A small job does not wait for that: its kernels are interpreted
while another process fills the cache. A large job waits, and so does every job if DTNB_COMPILE_FIRST is set.
"""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.registry import CPUDispatcher

from dtnb.compiled import background
from dtnb.compiled.caching import KernelCache
from dtnb.compiled.interpreting import interpreted
from dtnb.progress import is_quiet

F = TypeVar("F", bound=Callable[..., Any])

PATIENCE = 2.0  # seconds of interpreting one kernel, after which it is quicker to compile it
MOST_STEPS = 1_000_000  # in one interpreted call, each of which takes about a microsecond

# Reference counting is off: in a hot loop it costs more than the work. So compiled code cannot allocate,
# and callers pass in the arrays to fill. (Nor can it use `:=`, which numba mistypes.)
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_HELPER_OPTIONS = _OPTIONS | {"no_cpython_wrapper": True}


def kernel(function: F) -> F:
    """Mark a loop that Python calls. Its machine code is cached on disk where a folder is writable."""
    return _dispatcher(Kernel, function, _OPTIONS)


def inlined(function: F) -> F:
    """Mark a helper that only kernels call."""
    return _dispatcher(CPUDispatcher, function, _HELPER_OPTIONS | {"forceinline": True})


def called(function: F) -> F:
    """Mark a helper that is too large to be copied into each of the kernels that call it."""
    return _dispatcher(CPUDispatcher, function, _HELPER_OPTIONS)


def view(function: F) -> F:
    """Mark a helper to paste into its caller: one that returns part of an array, or a long step that is used once."""
    return _dispatcher(CPUDispatcher, function, {"inline": "always"})


def _dispatcher(kind: Any, function: F, options: dict[str, Any]) -> F:
    return cast(F, kind(function, locals={}, targetoptions=options | {"nopython": True, "boundscheck": None}))


class Kernel(CPUDispatcher):
    """A function that numba calls at full speed once it is compiled for the types of its arguments."""

    def __init__(self, function: Any, **options: Any) -> None:
        super().__init__(function, **options)
        with suppress(RuntimeError):  # no folder is writable
            self._cache = KernelCache(function)
        self._interpreted_for = 0.0
        self._orders: dict[tuple, background.Order] = {}

    def _compile_for_args(self, *arguments: Any) -> Callable[..., Any]:
        """Numba asks this for the code to run whenever it has none for these arguments."""
        if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
            return self._interpret
        is_small = self._interpreted_for < PATIENCE and _steps(arguments) <= MOST_STEPS
        if is_small and not os.environ.get("DTNB_COMPILE_FIRST") and self._is_on_its_way(arguments):
            return self._interpret
        return super()._compile_for_args(*arguments)  # type: ignore[misc]

    def _is_on_its_way(self, arguments: tuple) -> bool:
        """Whether the cache lacks the machine code for now. If it does, the code is ordered."""
        if not isinstance(self._cache, KernelCache) or not all(order.is_done for order in self._orders.values()):
            return True
        types = tuple(map(numba.typeof, arguments))
        if types in self._orders or self._cache.holds(types, self.targetctx):
            return False
        self._orders[types] = background.order(f"{self.py_func.__module__}:{self.py_func.__qualname__}", types)
        return True

    def _interpret(self, *arguments: Any) -> Any:
        began = time.thread_time()
        with np.errstate(all="ignore"):  # as in machine code, a division by zero or an overflow is no error
            result = interpreted(self)(*arguments)
        self._interpreted_for += time.thread_time() - began
        return result


def _steps(argument: Any) -> int:
    """Roughly how much work a kernel's arguments hold: a step for each item, and any `extra_steps` that they state."""
    if isinstance(argument, tuple):
        return sum(map(_steps, argument)) + getattr(argument, "extra_steps", 0)
    return getattr(argument, "size", 0)


class _CompilingNotice(event.Listener):
    """Tells the user, once, why a call is slow."""

    told = False

    def on_start(self, compiling: Any) -> None:
        if not self.told and isinstance(compiling.data["dispatcher"], Kernel) and not is_quiet():
            self.told = True
            print("dtnb is compiling its kernels. This takes some seconds, once.", file=sys.stderr)

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _CompilingNotice())
