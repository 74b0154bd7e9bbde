"""Each report's time against its leaves: `python -m benchmarks.report_scaling`."""

import tempfile
import time
from pathlib import Path

import dtnb
from benchmarks.simulated import questions

LEAVES = (10, 100, 1000)


def tree_of(leaves: int) -> dtnb.Tree:
    """One split into so many branches, of 40 respondents each."""
    frame = questions(40 * leaves, 10).assign(branch=lambda rows: rows.index % leaves)
    return dtnb.cart(frame, "y", ["branch"], grow=False).split(0, "branch", at=range(leaves - 1))


def seconds(tree: dtnb.Tree, path: Path) -> float:
    began = time.process_time()
    tree.report(path)
    return time.process_time() - began


if __name__ == "__main__":
    trees = list(map(tree_of, LEAVES))
    print("| leaves", *(f"| {leaves:,}" for leaves in LEAVES), "|\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for suffix in (".html", ".pptx", ".docx", ".xlsx"):
            seconds(trees[0], path := Path(folder, f"report{suffix}"))  # which imports the libraries
            print("|", suffix, *(f"| {seconds(tree, path):.1f} s" for tree in trees), "|", flush=True)
