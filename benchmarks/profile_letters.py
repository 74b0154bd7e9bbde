"""How often a banner of pure noise has any significance letter: `python -m benchmarks.profile_letters`."""

import numpy as np
import pandas as pd

import dtnb

DESIGNS = ("plain", "weights", "clusters", "segments of whole clusters")
QUESTIONS = ["even", "rare", "rating", "age", "spend"]
CLUSTERS = 60
CORRELATION = 0.15  # within a cluster, of the traits behind the answers


def noise(design: str, rows: int, seed: int) -> dtnb.Survey:
    """Four segments of unequal size, and questions that have nothing to do with them."""
    random = np.random.default_rng(seed)
    cluster = random.integers(CLUSTERS, size=rows)

    def trait(correlation: float = CORRELATION if "clusters" in design else 0) -> np.ndarray:
        shared, own = random.normal(size=CLUSTERS)[cluster], random.normal(size=rows)
        return correlation**0.5 * shared + (1 - correlation) ** 0.5 * own

    frame = pd.DataFrame(
        {
            "group": np.searchsorted([-1.1, -0.5, 0.3], trait(1) if "whole" in design else trait()),
            "y": random.normal(size=rows),
            "even": trait() > 0,
            "rare": trait() > 1.6,
            "rating": pd.Categorical(np.searchsorted([-1.5, -0.6, 0.2, 1], trait())),
            "age": 45 + 15 * trait(),
            "spend": np.exp(trait()),
            "w": np.exp(0.6 * trait()),
            "school": cluster,
        }
    )
    survey = dtnb.Survey(frame, weight=None if design == "plain" else "w")
    return survey.weighted(cluster="school") if "clusters" in design else survey


def shares_with_letters(design: str, draws: int, rows: int, banners: list[list[str]]) -> np.ndarray:
    """For each of these lists of questions, the share of its banners that have a letter anywhere."""
    wrong = np.zeros(len(banners))
    for seed in range(draws):
        tree = dtnb.cart(noise(design, rows, seed), "y", ["group"], grow=False).split(0, "group", at=[0, 1, 2])
        wrong += [tree.profile(questions).banner.is_above.any() for questions in banners]
    return wrong / draws


if __name__ == "__main__":
    print("| sample | all five questions | one of yes or no | one mean | one skewed mean |\n|---|--:|--:|--:|--:|")
    for design in DESIGNS:
        shares = shares_with_letters(design, 1000, 1200, [QUESTIONS, ["even"], ["age"], ["spend"]])
        print("|", design, *(f"| {share:.1%}" for share in shares), "|", flush=True)
