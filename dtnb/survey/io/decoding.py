"""From bytes to text."""

import codecs
import math
import re
from pathlib import Path

from dtnb.errors import Error

ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
ENOUGH = 2000  # bytes; in fewer, charset-normalizer finds no language and favours GBK
BLOCK = 1 << 18


def telling_part(path: Path) -> bytes:
    """As much of a file as shows its encoding."""
    telling = b""
    with path.open("rb") as file:
        if file.peek().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return file.read(2)  # the mark says it all
        while len(telling) < BLOCK and (block := file.read(BLOCK)):
            telling += b"" if block.isascii() else block + file.readline()
    return sample_of(telling)


def sample_of(data: bytes) -> bytes:
    """The cells that are not ASCII, each once, and repeated to a length. The rest would drown them."""
    cells = b"".join(cell + b" " for cell in dict.fromkeys(re.split(rb"[,;\t\r\n]", data)) if not cell.isascii())
    return cells * (1 + ENOUGH // (len(cells) + 1))


def encoding_of(data: bytes) -> str:
    """The likeliest encoding of those that can decode the bytes."""
    from charset_normalizer import from_bytes

    readings = from_bytes(
        data, chunk_size=10_000, threshold=math.inf, cp_isolation=ENCODINGS, preemptive_behaviour=False
    )
    # Best first, except that bytes which are valid UTF-8 are hardly ever anything else.
    for reading in sorted(readings, key=lambda reading: "utf_8" not in reading.could_be_from_charset):
        return reading.encoding.replace("_", "-")
    raise Error("The file is no text in UTF-8, UTF-16, GBK or cp1252. If it is text, name its encoding=.")
