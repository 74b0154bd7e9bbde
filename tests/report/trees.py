"""Small trees whose figures can be worked out by hand."""

import pandas as pd

import dtnb

HOSTILE = ["=1+1", "{=A1}", "http://a.example", "<b>&amp;'); --", "</a:t></w:t></svg><script>{{ 7 }}"]


def counted(**groups):
    """Rows from each group's numbers of yes and no."""
    rows = [
        (name, y) for name, pair in groups.items() for y, n in zip(("yes", "no"), pair, strict=True) for _ in range(n)
    ]
    return pd.DataFrame(rows, columns=["group", "y"])


def by_group(frame, **options):
    """A leaf for each group, numbered from 1."""
    groups = [[name] for name in sorted(set(frame.group))]
    return dtnb.cart(frame, "y", ["group"], grow=False, **options).split(0, "group", groups=groups)


def three():
    """Segments at 80%, 50% and 10%, of 38% overall. Most of the first are owners."""
    frame = counted(P=(80, 20), Q=(50, 50), R=(20, 180))
    return by_group(frame.assign(owner=["Yes"] * 90 + ["No"] * 290 + ["Yes"] * 20))


def hostile():
    """Formulas, links and markup as answers, question and name, and a character that XML forbids."""
    frame = pd.DataFrame({"group": HOSTILE * 40, "y": HOSTILE * 40, "=2+2\x0b": HOSTILE * 40})
    return by_group(frame).name(1, "=3+3 <u>name</u>")
