"""The one exception that dtnb raises, and the checks that word it."""

import difflib
import functools
import inspect
from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class Error(ValueError):
    """A mistake in the data or the options. The message says what was found, and the cure.

    >>> dtnb.Survey(pd.DataFrame({"age": [30, 41]}))["aeg"]
    Traceback (most recent call last):
    dtnb.errors.Error: There is no column 'aeg'. Did you mean 'age'?
    """


def unknown(kind: str, given: object, known: Iterable[object]) -> Error:
    """The error for a name that does not exist, with the nearest one that does."""
    choices = {str(choice).casefold(): choice for choice in known}
    if near := difflib.get_close_matches(str(given).casefold(), choices, n=1):
        return Error(f"There is no {kind} {given!r}. Did you mean {choices[near[0]]!r}?")
    listed = ", ".join(map(repr, list(choices.values())[:12])) + (", ..." if len(choices) > 12 else "")
    return Error(f"There is no {kind} {given!r}. Choose from: {listed or 'nothing'}.")


def check_choice(option: str, given: object, *choices: object) -> None:
    """Refuse an option's value unless it is one of `choices`."""
    if not any(isinstance(given, type(choice)) and given == choice for choice in choices):
        raise unknown(f"{option} setting", given, choices)


def check_number(option: str, given: Any, low: float = 0, high: float = float("inf"), *, whole: bool = False) -> None:
    """Refuse an option's value unless it is a finite number from `low` to `high`."""
    is_number = isinstance(given, Real) and not isinstance(given, bool) and given < 1e300
    if not (is_number and low <= given <= high and (not whole or given == int(given))):
        span = f"of at least {low:g}" if high == float("inf") else f"from {low:g} to {high:g}"
        raise Error(f"{option} must be a {'whole number' if whole else 'number'} {span}, not {given!r}.")


def spellchecked(function: Callable[P, T]) -> Callable[P, T]:
    """Make a misspelt keyword raise `Error` with the nearest option, in place of a bare `TypeError`.

    NumPy's scalars, such as a setting taken from an array, arrive as Python's.
    """
    options = [name for name in inspect.signature(function).parameters if name != "self"]

    @functools.wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> T:
        import numpy as np  # not above, where `dtnb --help` would wait for it

        for name, given in kwargs.items():
            if name not in options:
                raise unknown(f"{function.__name__} option", name, options)
            if isinstance(given, np.generic):
                kwargs[name] = given.item()
        return function(*args, **kwargs)

    return checked
