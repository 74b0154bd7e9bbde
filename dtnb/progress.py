"""A progress bar for work that turns out to be long."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")

PATIENCE = 2.0  # seconds before a bar appears


def is_quiet() -> bool:
    """Whether DTNB_QUIET is set, as it is when notebooks are run to be compared or published."""
    return bool(os.environ.get("DTNB_QUIET"))


def progress(steps: Iterable[T], doing: str, total: int | None = None) -> Iterator[T]:
    """Yield the steps, with a bar from the moment that they have kept the user waiting."""
    began, remaining = time.monotonic(), iter(steps)
    for done, step in enumerate(remaining, start=1):
        yield step
        if time.monotonic() - began > PATIENCE and not is_quiet():
            from tqdm import tqdm

            place = {"file": _CellOutput(), "position": 0, "ncols": 80} if _is_in_notebook() else {}
            words = None if total else "{desc}: {n} steps done [{elapsed}]"
            yield from tqdm(remaining, doing, total, initial=done, leave=False, bar_format=words, **place)


def _is_in_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


class _CellOutput:
    """A line of a cell's output that each write replaces, and that ends empty.

    A widget would stay in the saved notebook, and show an error when that is opened again.
    """

    encoding = "utf-8"

    def __init__(self) -> None:
        from IPython.display import display

        self._handle: Any = display({"text/plain": ""}, raw=True, display_id=True)

    def write(self, text: str) -> None:
        if text:
            self._handle.update({"text/plain": text.strip()}, raw=True)
