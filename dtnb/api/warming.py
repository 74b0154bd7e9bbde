"""Filling the kernel cache before anyone waits for it."""

import numpy as np
import pandas as pd

import dtnb
from dtnb.compiled import background
from dtnb.methods.registry import METHODS


def warm_cache() -> None:
    """Start to compile every method's kernels, in a process of low priority that nothing waits for."""
    background.start(f"{__name__}:exercise")


def exercise() -> None:
    """Grow and use each method's tree on a small simulated survey, which has a column of every kind."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"age": random.integers(18, 80, 400).astype(float), "spend": random.lognormal(3, 1, 400)})
    frame["region"] = random.choice(["North", "South", "East"], 400)
    frame["buys"] = np.where((frame.age > 40) ^ (random.random(400) < 0.1), "Yes", "No")
    for name in METHODS:
        tree = getattr(dtnb, name)(frame, "buys", ["age", "spend", "region"])
        tree.predict(frame)
        tree.to_svg()
