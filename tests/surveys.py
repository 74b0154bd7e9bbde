"""Simulated surveys for property tests."""

import numpy as np
import pandas as pd

import dtnb

NAMES = ("cart", "chaid", "id3", "c45", "rc45", "c50", "sliq", "quest", "segment")
METHODS = [getattr(dtnb, name) for name in NAMES]
PREDICTORS = ["region", "owner", "rating", "age", "spend"]


def random_frame(seed, rows=300, target="binary", missing=0.1):
    """Five predictors of every kind, each with a random effect on `y`, which is "binary", "classes" or "scale"."""
    random = np.random.default_rng(seed)
    region, owner, rating = (random.integers(levels, size=rows) for levels in (5, 2, 4))
    age, spend = random.integers(18, 80, rows), random.lognormal(3, 1, rows).round(2)
    signal = (
        random.normal(size=5)[region]
        + random.normal() * owner * (age > 45)
        + random.normal() * rating / 2
        + random.choice([-1.5, 1.5]) * (spend > 20)
        + random.normal(size=rows) * 0.7
    )
    frame = pd.DataFrame(
        {
            "region": pd.Categorical.from_codes(region, ["North", "South", "East", "West", "Centre"]),
            "owner": pd.Categorical.from_codes(owner, ["No", "Yes"]),
            "rating": pd.Categorical.from_codes(rating, ["Poor", "Fair", "Good", "Great"], ordered=True),
            "age": age,
            "spend": spend,
        }
    )
    frame = frame.mask(random.random(frame.shape) < missing)
    if target == "scale":
        return frame.assign(y=(10 + signal).round(3))
    cuts, classes = ([0.6], ["no", "yes"]) if target == "binary" else ([0.3, 0.55, 0.8], list("abcd"))
    return frame.assign(y=np.array(classes)[np.searchsorted(np.quantile(signal, cuts), signal)])


def shape(tree):
    """What makes two trees the same, whatever the scale of their weights: each node's id, path and cases."""
    return [(node.id, node.path, round(float(node.sums.n), 6)) for node in tree.model.nodes]


def members_and_towns(seed):
    """200 rows. Members return at 68% and others at 32%; their 50 towns are pure noise."""
    random = np.random.default_rng(seed)
    member, town = random.random(200) < 0.5, pd.Categorical([f"town {i}" for i in random.integers(50, size=200)])
    return pd.DataFrame({"member": member, "town": town, "y": random.random(200) < np.where(member, 0.68, 0.32)})


def noise_columns(random, rows, columns):
    """Nominals, ordinals and scales that have nothing to do with anything."""

    def column(i):
        if i % 3 == 2:
            return random.integers(18, 80, rows)
        return pd.Categorical.from_codes(random.integers(2 + i % 5, size=rows), list("abcdef")[: 2 + i % 5], i % 3 == 1)

    return pd.DataFrame({f"q{i}": column(i) for i in range(columns)})


def rare_target(seed):
    """1,000 rows and 12 predictors, of which `age` and `owner` make segments at 2, 3, 5 and 18%."""
    random = np.random.default_rng(seed)
    age, owner = random.integers(18, 80, 1000), random.random(1000) < 0.5
    rate = np.where(age > 55, np.where(owner, 0.18, 0.05), np.where(owner, 0.03, 0.02))
    return noise_columns(random, 1000, 10).assign(age=age, owner=owner, y=random.random(1000) < rate)
