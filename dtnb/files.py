"""Writing a file whole or not at all, and never over the file that it was made from."""

import os
import secrets
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from dtnb.errors import Error

PathLike = str | os.PathLike[str]


def check_output(path: PathLike, suffixes: Collection[str] = (), sources: Iterable[PathLike] = ()) -> Path:
    """The path of a file to write, unless it is one of its `sources` or ends in none of the `suffixes`.

    A source is known by the file itself, and so also through a link, from another folder, or in another case.
    """
    if not isinstance(path, str | os.PathLike):
        raise Error(f"Expected the path of a file to write, not {type(path).__name__}.")
    output = Path(path).expanduser()
    if any(is_same_file(output, source) for source in sources):
        raise Error(f"{output.name} is the file that the data came from, and would be lost. Choose another name.")
    if suffixes and output.suffix.lower() not in suffixes:
        *others, last = suffixes
        choices = f"{', '.join(others)} or {last}" if others else last
        raise Error(f"Cannot write this as {output.name!r}. End the name in {choices}.")
    return output


def is_same_file(one: PathLike, other: PathLike) -> bool:
    """Whether two paths lead to one file that exists."""
    try:
        return Path(one).expanduser().samefile(Path(other).expanduser())
    except OSError:
        return False


@contextmanager
def replacing(path: PathLike, suffixes: Collection[str] = (), sources: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield a scratch file that takes the place of `path` only if the block succeeds. See `check_output`.

    The scratch file has the same suffix and stands in the same folder, so it gets that folder's permissions.
    """
    output = check_output(path, suffixes, sources)
    final = output.resolve()
    scratch = final.with_name(f".dtnb-{secrets.token_hex(6)}{output.suffix}")
    try:
        scratch.touch(exist_ok=False)
        try:
            yield scratch
            if final.is_file():
                shutil.copymode(final, scratch)
            scratch.replace(final)
        except Exception:
            _check_room(scratch)
            raise
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as problem:
        raise Error(f"Cannot write {path}: {problem.strerror or problem}.") from problem


def _check_room(scratch: Path) -> None:
    """Libraries report a full disk as some error of their own. Writing a little more raises the system's."""
    with scratch.open("ab") as file:
        file.write(bytes(1 << 16))
