"""The tables that Quinlan (1986) and Han and Kamber work by hand, and a way to write small ones."""

import pandas as pd

_DAYS = """sunny hot high weak no, sunny hot high strong no, overcast hot high weak yes, rain mild high weak yes,
rain cool normal weak yes, rain cool normal strong no, overcast cool normal strong yes, sunny mild high weak no,
sunny cool normal weak yes, rain mild normal weak yes, sunny mild normal strong yes, overcast mild high strong yes,
overcast hot normal weak yes, rain mild high strong no"""

TENNIS = pd.DataFrame(
    [day.split() for day in _DAYS.split(",")], columns=["outlook", "temperature", "humidity", "wind", "play"]
).astype("category")

# The computer buyers are the same 14 rows under other names.
BUYERS = pd.DataFrame(
    {
        "age": TENNIS.outlook.map({"sunny": "youth", "overcast": "middle", "rain": "senior"}),
        "income": TENNIS.temperature.map({"hot": "high", "mild": "medium", "cool": "low"}),
        "student": TENNIS.humidity.map({"high": "no", "normal": "yes"}),
        "credit": TENNIS.wind.map({"weak": "fair", "strong": "excellent"}),
        "buys": TENNIS.play,
    }
)


def counted(**answers):
    """Rows of `x` and `y`, from each answer's numbers of "yes" and "no"."""
    rows = [
        (x, y) for x, counts in answers.items() for y, n in zip(("yes", "no"), counts, strict=True) for _ in range(n)
    ]
    return pd.DataFrame(rows, columns=["x", "y"])


def branches(tree):
    return [str(child.condition) for child in tree.model.root.children]
