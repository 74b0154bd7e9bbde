"""Cut the fonts in dtnb/display/fonts from Noto Sans CJK SC (SIL Open Font License 1.1).

    apt-get install fonts-noto-cjk && python data/scripts/fonts.py

The regular face covers GBK, so simplified and traditional Chinese, kana, Greek and Cyrillic. The bold one covers
GB2312, and borrows rarer characters from the regular.
"""

from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

SOURCE = Path("/usr/share/fonts/opentype/noto")
TARGET = Path(__file__).parents[2] / "dtnb" / "display" / "fonts"
SIMPLIFIED_CHINESE = 2  # the face's place in the collection
FULL_WIDTH = "‘’“”·…"  # Chinese typography widens these, which would tear holes in English


def characters(encoding: str) -> set[int]:
    """The code points of a Chinese encoding, and those of western European text."""
    chinese = {point for point in range(0x80, 0xFFF0) if chr(point).encode(encoding, "ignore")}
    return (chinese | {*range(0x20, 0x180), *map(ord, "–—•€−†")}) - {*map(ord, FULL_WIDTH)}


def cut(weight: str, encoding: str) -> None:
    """Write one face, under a name of its own since it is a modified version."""
    font = TTFont(SOURCE / f"NotoSansCJK-{weight}.ttc", fontNumber=SIMPLIFIED_CHINESE, recalcTimestamp=False)
    cutter = subset.Subsetter(subset.Options(layout_features=[], hinting=False, name_IDs=[*range(7), 13, 14]))
    cutter.populate(unicodes=characters(encoding))
    cutter.subset(font)
    name = f"DtnbSans-{weight}"
    for record in font["name"].names:
        record.string = {1: "Dtnb Sans", 3: name, 4: name, 6: name}.get(record.nameID, record.string)
    font["CFF "].cff.fontNames = [name]
    font.save(TARGET / f"{name}.otf")


if __name__ == "__main__":
    cut("Regular", "gbk")
    cut("Bold", "gb2312")
