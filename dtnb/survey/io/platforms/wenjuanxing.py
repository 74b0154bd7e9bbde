"""Wenjuanxing (问卷星): one row of numbered questions. Only the first item of a grid has the question's stem."""

import re
from itertools import groupby

from dtnb.survey.column import Column
from dtnb.survey.io.tables.cells import TextCells
from dtnb.survey.io.tables.layout import Heading, Holds, Layout, Rows

RECORD = re.compile(r"序号|提交答卷时间|所用时间|来源(详情)?|来自IP|用户(ID|名)|微信.*|昵称|总分")
NUMBERED = re.compile(r"Q?(\d+)\s*[、.．]\s*")
KIND = re.compile(r"[\[【(（][单多]选题?[\]】)）]")
SKIPPED = re.compile(r"\s*[(（](跳过|空)[)）]\s*")
SKIP_CODES = ("-2", "-3")
REMARK = re.compile("〖([^〗]*)〗?")  # typed beside an option
TYPED = " - 填空"
OPTION = re.compile(r"(.*?)\((.+)\)")  # in an export of codes, each option has a column


class Wenjuanxing(Layout):
    """An export by text or by codes."""

    platform = "Wenjuanxing"

    @classmethod
    def of(cls, rows: Rows) -> "Wenjuanxing | None":
        names = rows[0]
        if "序号" not in names[:2] or not ("提交答卷时间" in names or any(map(NUMBERED.match, names))):
            return None
        headings = list(map(_heading, names))
        for number, items in groupby(headings, lambda heading: (found := NUMBERED.match(heading.name)) and found[1]):
            if number:
                _share_the_stem([item for item in items if item.holds is not Holds.TYPED])
        return cls(headings)

    def parted(self, heading: Heading, cells: TextCells) -> tuple[TextCells, dict[str, TextCells]]:
        texts = cells.texts.to_pylist()
        has_negatives = any(re.match(r"-\d", text) and text not in SKIP_CODES for text in texts)

        def answer(text: str) -> str:
            is_skipped = SKIPPED.fullmatch(text) or (text.strip() in SKIP_CODES and not has_negatives)
            return "" if is_skipped else REMARK.sub("", text)

        if not any(map(REMARK.search, texts)):
            return cells.mapped(answer), {}
        return cells.mapped(answer), {TYPED: cells.mapped(lambda text: "; ".join(REMARK.findall(text)))}

    def joint(self, heading: Heading, column: Column) -> str:
        return "┋" if heading.holds is Holds.JOINED or any("┋" in str(cell) for cell in column.distinct[1]) else ""


def _heading(name: str) -> Heading:
    heading = Heading(name, KIND.sub("", NUMBERED.sub("", name, count=1)).strip(" ：:") if NUMBERED.match(name) else "")
    if RECORD.fullmatch(name):
        heading.holds = Holds.RECORD
    elif name.endswith(TYPED):
        heading.holds = Holds.TYPED
    elif re.search("多选(?!.* - )", name):  # "question - option" is an option that dtnb saved
        heading.holds = Holds.JOINED
    return heading


def _share_the_stem(items: list[Heading]) -> None:
    """Give the later items of a grid, or the later options of a tick-all question, the stem of the first."""
    options = [found for item in items if (found := OPTION.fullmatch(item.label))]
    if len(options) == len(items) > 1 and all(option[1] in ("", options[0][1]) for option in options):
        stem = options[0][1].strip(" ：:")
        for item, option in zip(items, options, strict=True):
            item.label, item.group, item.holds = f"{stem} - {option[2]}", stem, Holds.FLAG
    elif items and "—" in items[0].label:
        stem = items[0].label.partition("—")[0]
        for item in items:
            item.group = stem.strip(" ：:")
            item.label = f"{item.group} - {item.label.removeprefix(stem + '—').lstrip('—')}"
