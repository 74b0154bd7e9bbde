"""Names and labels within a program's limits."""

from collections.abc import Callable, Iterable


def legal_names(names: Iterable[str], legal: Callable[[str, str], str], key: Callable[[str], str]) -> list[str]:
    """Names that a program accepts, and tells apart by their `key`. A name that it accepts already stays.

    `legal` makes such a name of a name and an ending.
    """
    names, given, taken = list(names), dict[str, str](), set[str]()
    for name in sorted(names, key=lambda name: legal(name, "") != name):
        new, number = legal(name, ""), 1
        while key(new) in taken:
            number += 1
            new = legal(name, f"_{number}")
        taken.add(key(new))
        given[name] = new
    return [given[name] for name in names]


def cut(text: str, size: int) -> str:
    """As much of the text as fits in so many bytes."""
    return text.encode()[:size].decode(errors="ignore")
