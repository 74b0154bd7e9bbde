"""Kernels' machine code on disk, in the folder that numba chooses.

Numba's own files will not do. It misses a change in a helper's module, fails for good on a damaged file, and
keeps an index that two processes can write at once. Here each entry is one file, with a checksum.
"""

import hashlib
import inspect
import pickle
import sys
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

COMPILED_LAYERS = ("compiled", "model", "engine", "methods")
DIGEST_SIZE = 8


class KernelCache(FunctionCache):
    """One kernel's entries: one for each set of argument types and each kind of processor."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file = _Entries(Path(self.cache_path), function)

    def holds(self, types: tuple, context: Any) -> bool:
        """Whether there is a sound entry. This is far quicker than to load it."""
        return self._cache_file.read(self._index_key(types, context.codegen())) is not None


class _Entries:
    def __init__(self, folder: Path, function: Any) -> None:
        self._folder, self._source = folder, Path(inspect.getfile(function))
        self._kernel = f"{self._source.stem}.{function.__qualname__}.{sys.implementation.cache_tag}"

    def _path(self, key: Any) -> Path:
        return self._folder / f"{self._kernel}.{_edition(self._source)}.{_digest(repr(key).encode()).hex()}.kernel"

    def read(self, key: Any) -> bytes | None:
        try:
            content = self._path(key).read_bytes()
        except OSError:
            return None
        checksum, pickled = content[:DIGEST_SIZE], content[DIGEST_SIZE:]
        return pickled if _digest(pickled) == checksum else None

    def load(self, key: Any) -> Any:
        return None if (pickled := self.read(key)) is None else pickle.loads(pickled)

    def save(self, key: Any, code: Any) -> None:
        """Write the entry whole or not at all, and drop those of other editions. A full disk only costs time."""
        pickled, draft = dumps(code), self._folder / f"{uuid.uuid4().hex}.tmp"
        with suppress(OSError):
            try:
                draft.write_bytes(_digest(pickled) + pickled)
                draft.replace(self._path(key))
            finally:
                draft.unlink(missing_ok=True)
            for entry in self._folder.glob(f"{self._kernel}.*.kernel"):
                if _edition(self._source) not in entry.name:
                    entry.unlink()


@cache
def _edition(source: Path) -> str:
    """A digest of all that the kernels of one file are made from."""
    return _digest(_layers() + source.read_bytes() + numba.__version__.encode()).hex()


@cache
def _layers() -> bytes:
    sources = (path for layer in COMPILED_LAYERS for path in (Path(__file__).parents[1] / layer).rglob("*.py"))
    return _digest(b"".join(map(Path.read_bytes, sorted(sources))))


def _digest(content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=DIGEST_SIZE).digest()
