"""dtnb beside its fastest peers. Run `python -m benchmarks [topic ...]` in a checkout."""

import os

os.environ.setdefault("DTNB_COMPILE_FIRST", "1")  # time the machine code, unless a benchmark is of the first run
