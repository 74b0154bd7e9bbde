"""The product's own words, in English and Chinese. The English is the key to the catalogues in zh/."""

import functools
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from dtnb.errors import check_choice


@dataclass(frozen=True)
class Words:
    """Fills in a phrase in one language. Users' text goes in as a fact, never as the phrase.

    >>> say = Words("zh")
    >>> say("All")
    '全部'
    """

    lang: str = "en"

    def __post_init__(self) -> None:
        check_choice("lang", self.lang, "en", "zh")

    @classmethod
    def suiting(cls, lang: str | None, *texts: object) -> "Words":
        """The language that was asked for; or else Chinese, if these texts of the user's mostly are.

        >>> Words.suiting(None, "您满意吗？", "是").lang, Words.suiting(None, "Quality 质量").lang
        ('zh', 'en')
        """
        if lang is not None:
            return cls(lang)
        text = "".join(map(str, texts))
        han, others = len(re.findall("[一-鿿]", text)), len(re.findall(r"[^\W\d_一-鿿]", text))
        return cls("zh" if han > others and not re.search("[ぁ-ヿ]", text) else "en")  # kana mark Japanese

    def __call__(self, phrase: str, /, **facts: object) -> str:
        return (chinese()[phrase] if self.lang == "zh" else phrase).format(**facts)

    def joined(self, *sentences: str) -> str:
        """Sentences as a paragraph. Chinese puts no space between them."""
        return (" " if self.lang == "en" else "").join(filter(None, sentences))


@functools.cache
def chinese() -> dict[str, str]:
    """Every phrase with its translation."""
    catalogues = sorted(Path(__file__).with_name("zh").glob("*.toml"))
    return {key: text for path in catalogues for key, text in tomllib.loads(path.read_text("utf-8")).items()}
