"""Reconstruct data/graduates.sav: 20 rows that fit the figures of the R-C4.5 paper. No row is a real graduate.

The paper prints 11 rules and eight possible gains, but not its table. The rows are first dealt to the rules, which
fixes the answers that each rule names. Simulated annealing then fills in the rest of each column, until it has the
printed gain and beats no printed split. A deal for which some column cannot be filled is thrown away.
"""

import random
from collections import Counter
from functools import cache
from math import exp, log2
from pathlib import Path

import pandas as pd

import dtnb

HIGH, MEDIUM, LOW = "High 高", "Medium 中", "Low 低"
AVERAGE, MALE, FEMALE = "Average 一般", "Male 男", "Female 女"
MAJORS = ("Major 1 专业1", "Major 2 专业2", "Major 3 专业3")
SCORES = ("Good 好", "Fairly good 较好", AVERAGE)
JOBS = ("Much 多", "Little 少", "None 无")
MATCHES = ("Close 很对口", "Related 有相关性", "Unrelated 一点不相关")

# In the paper's order. The answers that no rule names are made up, and so is the Chinese of three questions.
ATTRIBUTES = {
    "Sex": ("Sex 性别", (MALE, FEMALE)),
    "Major": ("Major 专业", MAJORS),
    "Score": ("Marks 成绩", SCORES),
    "Leader": ("Student leader 学生干部", ("Yes 是", "No 否")),
    "P_ability": ("Practical ability 实践能力", ("Strong 强", AVERAGE, "Weak 弱")),
    "Collective": ("Collective activities 集体活动积极性", (HIGH, AVERAGE, LOW)),
    "Contacts": ("Contacts 人际交往", ("Wide 广", AVERAGE, "Few 少")),
    "Part_time": ("Part-time work 在校期间兼职经历", JOBS),
    "Correlation": ("Job matches major 工作与专业是否对口", MATCHES),
}
TIE_ORDER = ["Collective", "Major", "Score", "Part_time", "Correlation", "Sex", "Leader", "P_ability", "Contacts"]
GAINS = {"Sex": "0.308", "Major": "0.17", "Score": "0.35", "P_ability": "0.28"}
GAINS |= {"Collective": "0.44", "Contacts": "0.28", "Part_time": "0.12", "Correlation": "0.16"}

_AVERAGE = {"Collective": AVERAGE, "Score": AVERAGE}
RULES = [
    ({"Collective": HIGH, "Major": MAJORS[0], "Sex": MALE}, HIGH),
    ({"Collective": HIGH, "Major": MAJORS[0], "Sex": FEMALE}, MEDIUM),
    ({"Collective": HIGH, "Major": MAJORS[1]}, HIGH),
    ({"Collective": HIGH, "Major": MAJORS[2]}, MEDIUM),
    ({"Collective": AVERAGE, "Score": SCORES[0]}, HIGH),
    ({"Collective": AVERAGE, "Score": SCORES[1]}, HIGH),
    ({**_AVERAGE, "Part_time": JOBS[0]}, MEDIUM),
    ({**_AVERAGE, "Part_time": JOBS[1]}, MEDIUM),
    ({**_AVERAGE, "Part_time": JOBS[2], "Correlation": MATCHES[1]}, LOW),
    ({**_AVERAGE, "Part_time": JOBS[2], "Correlation": MATCHES[2]}, MEDIUM),
    ({"Collective": LOW}, LOW),
]

# The only tables against quality that fit the gains of 0.44 and 0.308.
BY_COLLECTIVE = {(HIGH, HIGH): 6, (HIGH, MEDIUM): 3, (AVERAGE, HIGH): 3, (AVERAGE, MEDIUM): 5, (AVERAGE, LOW): 1}
BY_COLLECTIVE |= {(LOW, LOW): 2}
BY_SEX = Counter({(MALE, HIGH): 4, (MALE, MEDIUM): 1, (MALE, LOW): 3, (FEMALE, HIGH): 5, (FEMALE, MEDIUM): 7})


@cache
def bits(classes):
    """The entropy of some cases, times their number."""
    return -sum(n * log2(n / len(classes)) for n in Counter(classes).values())


def gain(answers, classes, pool=False):
    """The information gain; with `pool`, R-C4.5's modified gain."""
    pairs = list(zip(answers, classes, strict=True))
    branches = [tuple(sorted(y for x, y in pairs if x == answer)) for answer in sorted(set(answers))]
    average = sum(map(bits, branches)) / len(classes)
    pure = [branch for branch in branches if bits(branch) / len(branch) < average - 1e-9]
    if pool and pure:
        branches = [*pure, tuple(sorted(y for branch in branches if branch not in pure for y in branch))]
    return (bits(tuple(classes)) - sum(map(bits, branches))) / len(classes)


def deal(dice):
    """One rule for each of the 20 rows, with every rule used."""
    rows = []
    for cell, n in BY_COLLECTIVE.items():
        fitting = [rule for rule in RULES if (rule[0]["Collective"], rule[1]) == cell]
        rows += fitting + dice.choices(fitting, k=n - len(fitting))
    return rows


def forks(rows):
    """For each printed split: its rows, their classes, its attribute and its modified gain."""
    members = {}
    for row, (path, _) in enumerate(rows):
        for depth, attribute in enumerate(path):
            members.setdefault((tuple(path.items())[:depth], attribute), []).append(row)
    for (_, attribute), inside in members.items():
        classes = [rows[row][1] for row in inside]
        yield inside, classes, attribute, gain([rows[row][0][attribute] for row in inside], classes, pool=True)


def misfit(name, column, quality, splits):
    """How far a column is from what the paper prints; 0 if it fits."""
    total = 0.1 * len(set(ATTRIBUTES[name][1]) - set(column))
    if printed := GAINS.get(name):
        total += max(0, abs(gain(column, quality) - float(printed)) - 0.49 * 10 ** (2 - len(printed)))
    if name == "Sex":
        total += 0.1 * (BY_SEX - Counter(zip(column, quality, strict=True))).total()
    for inside, classes, chosen, best in splits:
        margin = 1e-4 if TIE_ORDER.index(name) < TIE_ORDER.index(chosen) else -1e-9  # the earlier one wins a tie
        excess = gain([column[row] for row in inside], classes, pool=True) + margin - best
        total += 0.02 + excess if excess > 0 else 0
    return total


def anneal(name, rows, dice, steps=3000):
    """A column that fits, or None."""
    answers, quality, splits = ATTRIBUTES[name][1], [quality for _, quality in rows], list(forks(rows))
    column = [path.get(name) or dice.choice(answers) for path, _ in rows]
    free = [row for row, (path, _) in enumerate(rows) if name not in path]
    cost = misfit(name, column, quality, splits)
    for step in range(steps):
        if cost == 0 or not free:
            break
        changed = column.copy()
        changed[dice.choice(free)] = dice.choice(answers)
        rise = misfit(name, changed, quality, splits) - cost
        if rise <= 0 or dice.random() < exp(-rise / (0.04 * (1 - step / steps))):
            column, cost = changed, misfit(name, changed, quality, splits)
    return column if cost == 0 else None


def search(seed):
    """The columns of the first deal for which all of them can be filled."""
    dice = random.Random(seed)
    while True:
        rows, columns = deal(dice), {}
        for name in ATTRIBUTES:
            if (column := anneal(name, rows, dice)) is None:
                break
            columns[name] = column
        else:
            return columns, [quality for _, quality in rows]


def survey(seed=0):
    columns, quality = search(seed)
    frame = pd.DataFrame({name: pd.Categorical(columns[name], ATTRIBUTES[name][1]) for name in ATTRIBUTES})
    graduates = dtnb.Survey(frame.assign(quality=pd.Categorical(quality, [LOW, MEDIUM, HIGH], ordered=True)))
    for name, (question, _) in ATTRIBUTES.items():
        graduates = graduates.declare(name, label=question)
    return graduates.declare("quality", label="Employment quality 就业质量")


if __name__ == "__main__":
    survey().save(Path(__file__).parents[1] / "graduates.sav", labels=False)
