"""What pyreadstat does not read or write of an SPSS file, such as its WEIGHT BY and its roles.

The layout follows the PSPP Developers Guide, "System File Format" and "Portable File Format".
"""

import re
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

WEIGHT_AT, DICTIONARY_AT = 76, 176
VARIABLE, VALUE_LABELS, LABELLED_VARIABLES, DOCUMENT, EXTENSION, END = 2, 3, 4, 6, 7, 999
SETS, LONG_NAMES, ATTRIBUTES, ENCODING = 7, 13, 18, 20


@dataclass
class Header:
    """The dictionary of a .sav file, as far as it is needed."""

    product: bytes
    weight_slot: int
    """Counted from 1 in the 8-byte slots of a case; 0 if there is no weight."""
    numeric_slots: list[int] = field(default_factory=list)
    extensions: dict[int, bytes] = field(default_factory=dict)
    end: int = 0
    """The byte at which the dictionary's closing record starts."""

    def weight(self, numeric_names: list[str]) -> str | None:
        """The name of the WEIGHT BY variable. Strings take many slots, so only numbers are counted."""
        return dict(zip(self.numeric_slots, numeric_names, strict=False)).get(self.weight_slot)

    def roles(self, encoding: str) -> dict[str, str]:
        """The digit for each variable's role, where that is not Input."""
        attributes = self.extensions.get(ATTRIBUTES, b"").decode(encoding, errors="replace")
        return dict(re.findall(r"(?:^|/)([^/:]+):[^/]*?\$@Role\('([1-5])'", attributes))

    def short_names(self) -> dict[str, str]:
        """The eight bytes by which older records know each variable, in a file in UTF-8."""
        pairs = (pair.partition("=") for pair in self.extensions[LONG_NAMES].decode(errors="replace").split("\t"))
        return {long: short for short, _, long in pairs}


def sav_header(path: Path) -> Header:
    """Walk the records in front of the cases. Raises struct.error if they are damaged."""
    with path.open("rb") as file:
        start = file.read(DICTIONARY_AT)
        order = "<" if struct.unpack_from("<i", start, 64)[0] in (2, 3) else ">"
        header = Header(start[4:64], struct.unpack_from(f"{order}i", start, WEIGHT_AT)[0])
        _walk(file, order, header, path.stat().st_size)
    return header


def _walk(file: BinaryIO, order: str, header: Header, size: int) -> None:
    def take(length: int) -> bytes:
        if not 0 <= length <= size - file.tell():
            raise struct.error("its dictionary ends too soon")
        return file.read(length)

    def integers(count: int) -> tuple[int, ...]:
        data = take(4 * count)
        return struct.unpack(f"{order}{count}i", data)

    widths: list[int] = []  # by slot: 0 for a number, a string's bytes, and -1 where a string goes on
    while (record := integers(1)[0]) != END:
        if record == VARIABLE:
            width, has_label, n_missing, *_ = integers(7)
            widths.append(width)
            take((-(-integers(1)[0] // 4) * 4 if has_label else 0) + 8 * abs(n_missing))
        elif record == VALUE_LABELS:
            for _ in range(integers(1)[0]):
                take((take(9)[8] + 8) // 8 * 8 - 1)
        elif record == LABELLED_VARIABLES:
            _check_labelled(integers(integers(1)[0]), widths)
        elif record == DOCUMENT:
            take(80 * integers(1)[0])
        elif record == EXTENSION:
            kind, unit, count = integers(3)
            header.extensions[kind] = take(unit * count)
        else:
            raise struct.error(f"its dictionary has a record of the unknown type {record}")
    if widths != [slot for width in widths if 0 <= width < 256 for slot in [width] + [-1] * ((width - 1) // 8)]:
        raise struct.error("its variables' widths do not add up")
    header.end = file.tell() - 4
    header.numeric_slots = [slot for slot, width in enumerate(widths, 1) if width == 0]


def _check_labelled(slots: tuple[int, ...], widths: list[int]) -> None:
    """pyreadstat crashes the process on labels that belong to no variable."""
    if not slots or not all(0 < slot <= len(widths) and widths[slot - 1] >= 0 for slot in slots):
        raise struct.error("it has labels for a variable that it lacks")


def set_weight(path: Path, numeric_position: int) -> None:
    """Make a .sav file that was just written be weighted by one of its numeric variables."""
    slot = sav_header(path).numeric_slots[numeric_position]
    with path.open("r+b") as file:
        file.seek(WEIGHT_AT)
        file.write(struct.pack("=i", slot))


def amend(path: Path, names: dict[str, str], extensions: dict[int, str]) -> None:
    """In a .sav file that was just written, exchange names for others as long, and add some records."""
    end, data = sav_header(path).end, path.read_bytes()
    dictionary, cases = data[: end + 8], bytearray(data[end + 8 :])
    for old, new in names.items():
        before = re.escape(struct.pack("=i", len(old.encode())))
        pattern = rb"(?<==)%b(?=[\t\x07\xe7])|(?<=%b)%b" % (re.escape(old.encode()), before, re.escape(old.encode()))
        dictionary = re.sub(pattern, new.encode(), dictionary)
    bodies = {kind: text.encode() for kind, text in extensions.items() if text}
    added = b"".join(struct.pack("=4i", EXTENSION, kind, 1, len(body)) + body for kind, body in bodies.items())
    if data.startswith(b"$FL3"):  # compressed cases come with their own places in the file
        trailer = struct.unpack_from("=q", cases, 8)[0] - len(dictionary)
        for block in (0, *range(trailer + 24, len(cases), 24)):
            struct.pack_into("=2q", cases, block, *(at + len(added) for at in struct.unpack_from("=2q", cases, block)))
    path.write_bytes(dictionary[:end] + added + dictionary[end:] + cases)


def por_weight(path: Path) -> str | None:
    """The name in a .por file's weight record. Its fields are a tag, a base-30 number and a slash."""
    with path.open("rb") as file:
        text = "".join(line.decode("latin-1").ljust(80) for line in file.read(4096).splitlines())
    rest = text.partition("SPSSPORT")[2][1:]
    for tagged in (False, False, *[True] * 6):  # the date, the time, and the records before the variables
        if not (found := re.match(r"([1-6])([0-9A-T]+)/" if tagged else r"()([0-9A-T]+)/", rest)):
            break
        end = found.end() + (0 if found[1] in ("4", "5") else int(found[2], 30))
        if found[1] == "6":
            return rest[found.end() : end]
        rest = rest[end:]
    return None
