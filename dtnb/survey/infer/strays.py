"""Cells that do not belong among a column's numbers."""

from collections.abc import Mapping

RARE = 5  # rows. A word that so many gave is an answer


def are_strays(words: Mapping[str, int], n_numbers: int) -> bool:
    """Whether a few words among numbers are slips, to be read as missing. Both are counted in rows.

    >>> are_strays({"forty": 1}, 499), are_strays({"5 or more": 30}, 470), are_strays({"x": 1}, 3)
    (True, False, False)
    """
    return max(words.values()) < max(RARE, n_numbers / 100) and sum(words.values()) <= n_numbers / 12
