"""The word lists in words/, one file a language, merged into one vocabulary when it is first needed."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

# The alphabets that put spaces between words. Naming the other scripts would make each pattern slow to compile.
LETTERS = "a-zA-ZÀ-ÖØ-öø-ԯḀ-ỿ"
CHARACTER = rf"[^\W\d_{LETTERS}]"  # of Chinese, Japanese, Korean or Thai


@cache
def _vocabulary() -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for path in sorted(Path(__file__).with_name("words").glob("*.toml")):
        _merge(merged, tomllib.loads(path.read_text("utf-8")))
    return merged


def _merge(whole: dict[str, Any], part: dict[str, Any]) -> None:
    for key, entry in part.items():
        if isinstance(entry, dict):
            _merge(whole.setdefault(key, {}), entry)
        else:
            whole[key] = whole.get(key, []) + entry if isinstance(entry, list) else entry


def entry(key: str) -> Any:
    """A list or a table, with the words of all languages."""
    return _vocabulary()[key]


@cache
def numbered(key: str) -> dict[str, float]:
    """A table that lists words under numbers, as each word's number."""
    return {word: float(number) for number, words in entry(key).items() for word in words}


@cache
def pattern(*keys: str) -> re.Pattern[str]:
    """Any of the regular expressions under these keys of [patterns]."""
    return re.compile("|".join(f"(?:{one})" for key in keys for one in entry("patterns")[key]))


def whole_words(expression: str) -> re.Pattern[str]:
    """An expression that is not found inside a longer word."""
    return re.compile(rf"(?<![{LETTERS}])(?:{expression})(?![{LETTERS}])")


def any_of(words: Iterable[str]) -> re.Pattern[str]:
    """Finds the longest of these words or phrases."""
    return whole_words("|".join(map(re.escape, sorted(set(words), key=len, reverse=True))))


@cache
def finder(*keys: str) -> re.Pattern[str]:
    """Finds the words of these lists or tables."""
    return any_of(word for key in keys for word in (numbered(key) if _is_numbered(key) else entry(key)))


def _is_numbered(key: str) -> bool:
    return isinstance(entry(key), dict) and all(isinstance(words, list) for words in entry(key).values())
