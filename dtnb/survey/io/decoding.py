"""Which encoding a file's text is in."""

import codecs
import re

from chardetng_py import EncodingDetector

ENOUGH = 1 << 20  # bytes

# chardetng uses the web's names. Under these, Python would leave out characters that Windows writes.
CODECS = {"gbk": "gb18030", "big5": "cp950", "shift_jis": "cp932", "euc-kr": "cp949", "windows-874": "cp874"}

# It judges by words, so it slips where a file has none beyond ASCII but "£20", or but 男 and 女, or 是 and 否.
SLIPS = (
    ("windows-1250", rb".*\xa3\d", "cp1252"),
    ("windows-125[02]|iso-8859-5", rb"(?!.*[A-Za-z][\x80-\xff]).*[^\x80-\xff]([\xb0-\xf7][\xa1-\xfe])+[,;\s]", "gbk"),
)


def encoding_of(data: bytes) -> str:
    """UTF-16 by its byte-order mark, UTF-8 if the bytes are valid as that, and else chardetng's verdict."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    try:
        if not data.isascii():
            data.decode()
    except UnicodeDecodeError as problem:
        text, detector = data[max(0, data.rfind(b"\n", 0, problem.start)) : problem.start + ENOUGH], EncodingDetector()
        detector.feed(text, last=False)
        name = detector.guess(tld=None, allow_utf8=False).lower()
        name = next(
            (right for wrong, sign, right in SLIPS if re.match(wrong, name) and re.match(sign, text, re.S)), name
        )
        return codecs.lookup(CODECS.get(name, name)).name.replace("_", "-")
    return "utf-8"
