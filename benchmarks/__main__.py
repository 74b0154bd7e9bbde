"""Run the benchmarks, and print their results as a Markdown table."""

import importlib
import os
import sys

os.environ["DTNB_QUIET"] = "1"
TOPICS = ["segment", "drivers", "cart", "chaid", "quest", "entropy", "sliq", "designs", "profile", "first_run", "using"]
TOPICS += ["builder", "features", "export", "reading", "routing", "scaling", "databases"]

print("| job | dtnb | against | ratio | target | |\n|---|--:|---|--:|--:|---|")
for topic in sys.argv[1:] or TOPICS:
    for row in importlib.import_module(f"benchmarks.{topic}").rows():
        print(row, flush=True)
