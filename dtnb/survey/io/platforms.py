"""The exports of Qualtrics, SurveyMonkey and Wenjuanxing, known by their header rows."""

import re
from collections import Counter
from itertools import groupby

import numpy as np
import pyarrow.compute as pc

from dtnb.survey.column import Column
from dtnb.survey.infer.multiple import BAR, SKIPPED, choices, tick_box
from dtnb.survey.infer.screening import ADMINISTRATIVE
from dtnb.survey.infer.wording import fold
from dtnb.survey.io.cells import TextCells
from dtnb.survey.io.layout import Heading, Layout, Rows
from dtnb.survey.io.numbers import has_match

QUALTRICS_RECORD = re.compile(
    r"(Start|End|Recorded)Date|Status|IPAddress|Progress|Duration\W*_*in.seconds.?|Finished|ResponseI[dD]"
    r"|Recipient(LastName|FirstName|Email)|External(Data)?Reference|Location(Latitude|Longitude|Accuracy)"
    r"|DistributionChannel|UserLanguage|Q_(Recaptcha|Relevant|Total|Ballot|Duplicate|Terminate|Straight|Unanswered|URL).*"
    r"|.*_DO(_.*)?|.*_(First.Click|Last.Click|Page.Submit|Click.Count)"
    r"|.*_(Browser|Version|Operating.System|Resolution)|.* - (Parent )?Topics"
)
SURVEYMONKEY_RECORD = re.compile(
    r"(respondent|collector) ?id|(start|end) ?date|(ip|email) address|(first|last) ?name|custom data.*"
)
WENJUANXING_RECORD = re.compile(r"序号|提交答卷时间|所用时间|来源(详情)?|来自IP|用户(ID|名)|微信.*|昵称|总分")
NUMBERED = re.compile(r"Q?\d+\s*[、.．]\s*")


def platform_layout(rows: Rows) -> Layout | None:
    """The layout of a platform's export whose header is the first of `rows`, if it is one."""
    first, second, third = (rows + [[""] * len(rows[0])] * 2)[:3]
    if any('"ImportId"' in cell or "'ImportId'" in cell for cell in third):
        return _qualtrics(first, second, third)
    has_two_rows = first[:2] == ["V1", "V2"] and fold(second[0]).replace(" ", "") == "responseid"
    if has_two_rows or (
        qualtrics_records(first) and not any(re.match(r"R_|\d{4}-", cell) for cell in second) and all(second)
    ):
        return _qualtrics(first, second, None)
    has_items = "Response" in second or "Open-Ended Response" in second
    if (
        not second[0]
        and any(second)
        and SURVEYMONKEY_RECORD.fullmatch(fold(first[0]))
        and (has_items or not all(first))
    ):
        return _surveymonkey(first, second)
    if "序号" in first[:2] and ("提交答卷时间" in first or any(map(NUMBERED.match, first))):
        return _wenjuanxing(first)
    return None


def qualtrics_records(names: list[str]) -> list[str]:
    """The columns that Qualtrics adds to the answers, if the names show that the file is from there."""
    is_export = "StartDate" in names and ("ResponseId" in names or "ResponseID" in names)
    return list(filter(QUALTRICS_RECORD.fullmatch, names)) if is_export else []


def _qualtrics(names: list[str], questions: list[str], imports: list[str] | None) -> Layout:
    headings = []
    for name, question, source in zip(names, questions, imports or [""] * len(names), strict=True):
        heading = Heading(name, " ".join(question.replace(" - Selected Choice", "").split()))
        if QUALTRICS_RECORD.fullmatch(name) or (names[0] == "V1" and re.fullmatch(r"V([1-9]|10)", name)):
            heading.set_aside = ADMINISTRATIVE
        if "_TEXT" in name + source:
            heading.kind = "typed"
        elif re.search(r"_\d+$", name) and " - " in heading.label:
            heading.group = heading.label.rpartition(" - ")[0]
            heading.kind = "box" if "choiceId" in source or not imports else ""
        headings.append(heading)
    return Layout(headings, 3 if imports else 2, "Qualtrics")


def _surveymonkey(questions: list[str], items: list[str]) -> Layout:
    headings, question = [], ""
    for position, (asked, item) in enumerate(zip(questions, items, strict=True)):
        question, item = " ".join((asked or question).split()), " ".join(item.split())
        is_alone = item in ("", "Response", "Open-Ended Response")
        name = "" if not (asked or item) else question if is_alone else f"{question} - {item}"
        heading = Heading(name, name, "" if is_alone else question)
        if not item and position < 12 and SURVEYMONKEY_RECORD.fullmatch(fold(question)):
            heading.set_aside = ADMINISTRATIVE
        is_typed = item == "Open-Ended Response" or "please specify" in fold(item)
        heading.kind = "typed" if is_typed else "" if is_alone else "box"
        headings.append(heading)
    return Layout(headings, 2, "SurveyMonkey")


def _wenjuanxing(names: list[str]) -> Layout:
    headings = []
    for name in names:
        label = re.sub(r"[\[【(（][单多]选题?[\]】)）]", "", NUMBERED.sub("", name, count=1)).strip(" ：:")
        heading = Heading(name, label if NUMBERED.match(name) else "")
        # In a file that dtnb saved, "question - option" is split already.
        heading.kind = "typed" if name.endswith(" - 填空") else "multiple" if re.search("多选(?!.* - )", name) else ""
        heading.set_aside = ADMINISTRATIVE if WENJUANXING_RECORD.fullmatch(name) else ""
        heading.group = heading.label.partition("—")[0].strip(" ：:") if "—" in heading.label else ""
        headings.append(heading)
    return Layout(headings, 1, "Wenjuanxing")


def without_remarks(cells: TextCells) -> tuple[TextCells, TextCells | None]:
    """Wenjuanxing's cells without its marks for skipped and empty, and apart from them any text in 〖〗."""
    places, texts = cells
    is_skipped = pc.match_substring_regex(texts, SKIPPED.pattern)
    if has_match(texts.filter(pc.invert(is_skipped)), r"^-\d"):  # among other negative numbers, -2 is one too
        is_skipped = pc.and_not(is_skipped, pc.starts_with(texts, "-"))
    texts, is_remarked = pc.if_else(is_skipped, None, texts), pc.match_substring(texts, "〖")
    if not is_remarked.true_count:
        return TextCells(places, texts), None
    remarks = pc.replace_substring_regex(pc.if_else(is_remarked, texts, None), "^[^〖]*〖|〗[^〖]*$", "")
    remarks = pc.replace_substring_regex(remarks, "〗[^〖]*〖", "; ")
    return TextCells(places, pc.replace_substring_regex(texts, "〖[^〗]*〗", "")), TextCells(places, remarks)


def without_unanswered(cells: TextCells) -> tuple[TextCells, list[str]]:
    """Qualtrics's cells without its code for a question that was seen and not answered, and a note of that."""
    is_unanswered = pc.equal(cells.texts, "-99")
    answers = TextCells(cells.places, pc.if_else(is_unanswered, None, cells.texts))
    return answers, ["Read as missing: '-99'."] * bool(is_unanswered.true_count)


def is_multiple(column: Column, heading: Heading, platform: str) -> bool:
    """Whether cells join several options. Qualtrics's commas count only if the options recur."""
    if column.is_numeric or column.is_time or heading.set_aside or heading.kind == "typed":
        return False
    cells = column.distinct[1]
    if heading.kind == "multiple" or any(BAR in str(cell) for cell in cells[:1000]):
        return True
    uses = Counter(option for cell in choices(column) for option in cell) if platform == "Qualtrics" else Counter()
    return len(cells) < uses.total() and len(uses) <= 100 and sum(n > 1 for n in uses.values()) >= len(uses) / 3


def with_boxes(columns: list[tuple[Column, Heading]], platform: str) -> list[Column]:
    """The columns, with those of a question whose items each hold one value or nothing as yes/no."""
    done = []
    for (group, kind), members in groupby(columns, lambda pair: (pair[1].group, pair[1].kind)):
        items = [column for column, _ in members]
        # Numbers that fill every row are the ratings of a few respondents, not ticks.
        are_ratings = kind == "box" and all(item.is_numeric and not np.isnan(item.codes).any() for item in items)
        if kind == "box" and not are_ratings and all(map(_is_box, items)):
            ticks = np.array([item.distinct[0] >= 0 for item in items], float)
            if platform == "Qualtrics" and len(items) > 1:
                ticks[:, ~ticks.any(axis=0)] = np.nan
            note = "A tick box: unticked is read as no."
            items = [
                tick_box(item.name, item.variable.label, group, row, note)
                for item, row in zip(items, ticks, strict=True)
            ]
        done += items
    return done


def _is_box(column: Column) -> bool:
    """A ticked box holds the option's own text, or its number."""
    found = column.distinct[1]
    ticked = fold(str(found[0])) if found else ""
    return len(found) <= 1 and (column.is_numeric or fold(column.variable.label).endswith(ticked))
