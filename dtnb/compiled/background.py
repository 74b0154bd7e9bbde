"""Compiling kernels into the cache in another process, while this one goes on.

A thread would hold Python's lock, and could be inside LLVM at a fork or at exit. Nothing waits for the other
process. When this one ends, it finishes the kernel in hand and stops.
"""

import os
import pickle
import pkgutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from queue import SimpleQueue

GATHERING = 1.0  # seconds in which more orders come in; a process that ends sooner starts no other


@dataclass
class Order:
    """A kernel, as "module:name", to be compiled for some argument types."""

    kernel: str
    types: tuple
    is_done: bool = False
    """True even if it failed."""


def order(kernel: str, types: tuple) -> Order:
    """Have a kernel compiled."""
    _waiting(os.getpid()).put(placed := Order(kernel, types))
    return placed


def start(task: str, pipes: int = subprocess.DEVNULL) -> subprocess.Popen:
    """Call a function, given as "module:name", in a process that compiles every kernel that it meets."""
    settings = os.environ | {"DTNB_COMPILE_FIRST": "1", "DTNB_QUIET": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _CALL, task],
        stdin=pipes,
        stdout=pipes,
        stderr=subprocess.DEVNULL,
        env=settings,
        start_new_session=True,  # out of reach of a notebook's interrupt
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0) | getattr(subprocess, "IDLE_PRIORITY_CLASS", 0),
    )


_CALL = "import os, pkgutil, sys; os.name == 'posix' and os.nice(10); pkgutil.resolve_name(sys.argv[1])()"


@cache
def _waiting(process: int) -> SimpleQueue[Order]:
    """Threads do not survive a fork, so each process has its own queue and its own thread to serve it."""
    waiting = SimpleQueue[Order]()
    threading.Thread(target=_serve, args=[waiting], name="dtnb-compiling", daemon=True).start()
    return waiting


def _serve(waiting: SimpleQueue[Order]) -> None:
    while True:
        orders = [waiting.get()]
        time.sleep(GATHERING)
        orders += [waiting.get() for _ in range(waiting.qsize())]
        with suppress(OSError, pickle.PicklingError):
            message = pickle.dumps([(order.kernel, order.types) for order in orders])
            start(f"{__name__}:compile_orders", subprocess.PIPE).communicate(message)
        for order in orders:
            order.is_done = True


def compile_orders() -> None:
    """The other process's work."""
    for kernel, types in pickle.load(sys.stdin.buffer):
        print(kernel, flush=True)  # fails once the process that placed the orders has ended
        pkgutil.resolve_name(kernel).compile(types)
