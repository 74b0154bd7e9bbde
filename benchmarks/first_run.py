"""A new process that reads, grows and draws a small survey, with an empty kernel cache and with a full one."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from benchmarks.harness import Row
from dtnb.methods.registry import METHODS
from dtnb.survey import bundled

FILE = str(bundled("data") / "cable_tv.sav")
OUR_SESSION = f"import dtnb; dtnb.{{method}}(dtnb.read({FILE!r}), 'NEWSCHAN').to_svg()"
THEIR_SESSION = f"""
import io, pandas, matplotlib.pyplot as pyplot
from sklearn import tree
x = pandas.read_spss({FILE!r}, convert_categoricals=False)
y = x.pop("NEWSCHAN")
tree.plot_tree(tree.DecisionTreeClassifier(max_leaf_nodes=4).fit(x, y))
pyplot.savefig(io.StringIO(), format="svg")
"""
PEER = "pandas and scikit-learn"


def session(code: str, **settings: str) -> float:
    """The seconds from the start of a process to its end."""
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", code], env=os.environ | settings, check=True)
    return time.perf_counter() - began


def rows() -> Iterator[Row]:
    theirs, cart = min(session(THEIR_SESSION) for _ in range(2)), OUR_SESSION.format(method="cart")
    warm = min(session(cart, DTNB_COMPILE_FIRST="1") for _ in range(2))
    yield Row("a new process: import, read, grow, draw", warm, PEER, theirs, 1)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for method in METHODS:
            empty = {"NUMBA_CACHE_DIR": f"{folder}/{method}", "DTNB_COMPILE_FIRST": ""}
            ours = session(OUR_SESSION.format(method=method), **empty)
            yield Row(f"the same with an empty cache, `{method}`", ours, PEER, theirs, 1 / 1.5)
