"""Which encoding a file's text is in."""

import codecs

from chardetng_py import EncodingDetector

ENOUGH = 1 << 20  # bytes

# chardetng uses the web's names. Under these, Python would leave out characters that Windows writes.
CODECS = {"gbk": "gb18030", "big5": "cp950", "shift_jis": "cp932", "euc-kr": "cp949", "windows-874": "cp874"}


def encoding_of(data: bytes) -> str:
    """UTF-16 by its byte-order mark, UTF-8 if the bytes are valid as that, and else chardetng's verdict.

    The detector would confirm UTF-8 too, but that would double the time of reading.
    """
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    try:
        if not data.isascii():
            data.decode()
    except UnicodeDecodeError as problem:
        text, detector = data[max(0, data.rfind(b"\n", 0, problem.start)) : problem.start + ENOUGH], EncodingDetector()
        detector.feed(text, last=False)
        name = detector.guess(tld=None, allow_utf8=False).lower()
        return codecs.lookup(CODECS.get(name, name)).name.replace("_", "-")
    return "utf-8"
