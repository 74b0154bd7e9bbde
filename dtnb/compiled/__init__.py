"""What it takes to write a fast loop. With NUMBA_DISABLE_JIT=1 all run as Python, to be stepped through."""

from dtnb.compiled.instructions import AHEAD, add_pair, prefetch, signed, unsigned
from dtnb.compiled.kernels import called, inlined, kernel, view

__all__ = ["AHEAD", "add_pair", "called", "inlined", "kernel", "prefetch", "signed", "unsigned", "view"]
