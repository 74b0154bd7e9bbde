"""How well `segment` and `cart` predict beside CHAID: python -m benchmarks.segment_skill [--ctree]

Each tree is grown on 500 or 1,200 rows of a population and judged on up to 4,000 others. Skill is 1 less its Brier
score, or squared error, over the root's. The gap is the mean difference between the predictions of two samples' trees.
--ctree adds partykit's tree, and needs Rscript with that package on the path.
"""

import itertools
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import dtnb
from benchmarks import segment_surveys as surveys
from tests.surveys import members_and_towns, rare_target

SIZES, DRAWS, JUDGED, COMMON = (500, 1_200), 4, 4_000, 1_500

CTREE = """
suppressMessages(library(partykit))
rows <- read.csv("rows.csv")
for (name in scan("nominal", "", quiet = TRUE)) rows[[name]] <- factor(rows[[name]])
for (name in scan("ordinal", "", quiet = TRUE)) rows[[name]] <- ordered(rows[[name]])
training <- rows[rows$grown == 1, names(rows) != "grown"]
for (name in setdiff(names(Filter(is.factor, training)), "y")) {
  training[[name]] <- droplevels(training[[name]])
  rows[[name]] <- factor(rows[[name]], levels(training[[name]]))
}
told <- predict(ctree(y ~ ., training), rows, type = if (is.factor(rows$y)) "prob" else "response")
write.csv(told, "told.csv", row.names = FALSE)
"""

Predictor = Callable[[pd.DataFrame, np.ndarray], np.ndarray]
"""From a population and the positions of a sample, to [row, class or 1]: the predictions for the population."""


def ours(name: str) -> Predictor:
    def predict(population: pd.DataFrame, sample: np.ndarray) -> np.ndarray:
        tree = getattr(dtnb, name)(population.iloc[sample], "y", list(population.drop(columns="y")))
        if population.y.dtype == float:
            return tree.predict(population, unseen="missing").to_numpy()[:, None]
        shares = tree.predict_proba(population, unseen="missing")
        return shares.reindex(columns=population.y.cat.categories, fill_value=0).to_numpy()

    return predict


def ctree(population: pd.DataFrame, sample: np.ndarray) -> np.ndarray:
    rows = population.drop(columns="state", errors="ignore")  # ctree takes at most 31 levels
    rows = rows.set_axis([*(f"x{i}" for i in range(rows.shape[1] - 1)), "y"], axis=1)
    factors = rows.select_dtypes("category")
    ordinal = [name for name in factors if factors[name].cat.ordered and name != "y"]
    codes = {name: column.cat.codes.where(column.notna()) for name, column in factors.items()}
    with tempfile.TemporaryDirectory() as folder:
        rows.assign(**codes, grown=rows.index.isin(sample).astype(int)).to_csv(Path(folder, "rows.csv"), index=False)
        Path(folder, "ordinal").write_text(" ".join(ordinal))
        Path(folder, "nominal").write_text(" ".join(factors.columns.difference(ordinal)))
        Path(folder, "grow.R").write_text(CTREE)
        subprocess.run(["Rscript", "grow.R"], cwd=folder, check=True)
        return pd.read_csv(Path(folder, "told.csv")).to_numpy()


def judged(predict: Predictor, population: pd.DataFrame) -> dict[str, float]:
    """The mean skill and gap. A scale's gap is in standard deviations, halved."""
    y, skills, gaps = population.y, [], []
    answers, unit = (y.to_numpy()[:, None], y.std()) if y.dtype == float else (pd.get_dummies(y).to_numpy(float), 1)
    for size in SIZES:
        common = []
        for draw in range(DRAWS):
            sample, others = np.split(np.random.default_rng([size, draw]).permutation(len(y)), [size])
            told, others = predict(population, sample), others[:JUDGED]
            errors = [((answers[others] - guess) ** 2).sum() for guess in (told[others], answers[sample].mean(axis=0))]
            skills.append(1 - errors[0] / errors[1])
            common.append(told[:COMMON])
        gaps += [np.abs(one - other).sum(axis=1).mean() / 2 / unit for one, other in itertools.pairwise(common)]
    return {"skill": np.mean(skills), "gap": np.mean(gaps)}


def table(populations: dict[str, pd.DataFrame], methods: dict[str, Predictor]) -> pd.DataFrame:
    rows = {name: {m: judged(predict, rows) for m, predict in methods.items()} for name, rows in populations.items()}
    return pd.DataFrame({name: pd.DataFrame(row).stack() for name, row in rows.items()}).T


def main() -> None:
    os.environ["DTNB_QUIET"] = "1"
    methods = {name: ours(name) for name in ("segment", "cart", "chaid")}
    peers = {"ctree": ctree} if "--ctree" in sys.argv else {}
    tuning, others = table(surveys.tuning_surveys(), methods | peers), table(surveys.other_surveys(), methods | peers)
    real, trees = pd.concat([tuning, others]), table({seed: surveys.planted(seed) for seed in range(6)}, methods)
    means = {"tuning": tuning.mean(), "others": others.mean(), "all real": real.mean(), "planted": trees.mean()}
    print(real.round(3).to_string(), pd.DataFrame(means).T.round(4).to_string(), sep="\n\n")
    for name in ("segment", "cart"):
        grow = getattr(dtnb, name)
        roots = sum(grow(surveys.noise(seed), "y").n_leaves == 1 for seed in range(100))
        towns = sum(
            grow(members_and_towns(s), "y", ["town", "member"]).nodes.variable[0] == "member" for s in range(20)
        )
        rare = sum({"age", "owner"} <= set(grow(rare_target(seed), "y").nodes.variable) for seed in range(20))
        print(f"{name}: a root in {roots} of 100 on noise; of 20, members found in {towns}, the rare segment in {rare}")


if __name__ == "__main__":
    main()
