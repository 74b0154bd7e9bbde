"""Sentences in a notebook that are made from its results, and so stay true when its settings change."""

from dataclasses import dataclass
from html import escape


@dataclass(frozen=True, repr=False)
class Remark:
    """A paragraph that shows itself like the prose around it. Labels such as "$10-$20" stay plain text in it."""

    text: str
    lead: str = ""

    def __repr__(self) -> str:
        return f"{self.lead} {self.text}".strip()

    def _repr_html_(self) -> str:
        lead = f"<b>{escape(self.lead)}</b> " if self.lead else ""
        return f'<p class="tex2jax_ignore mathjax_ignore">{lead}{escape(self.text)}</p>'


def remark(*sentences: str, lead: str = "") -> Remark:
    """Show sentences as a paragraph of prose, after a `lead` in bold. Empty ones are skipped.

    >>> dtnb.remark(f"The tree has {tree.n_leaves} segments.", lead="It is small.")
    It is small. The tree has 4 segments.
    """
    return Remark(" ".join(str(sentence) for sentence in sentences if sentence), str(lead))
