"""Which columns are no predictors: ids, free text, times, constants, weights and platforms' records.

Every verdict is independent of the order of the rows. The first rows serve only to rule a verdict out early.
"""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from dtnb.survey.infer.typed import is_open_question, is_sentence
from dtnb.survey.notes import SetAside

if TYPE_CHECKING:
    from dtnb.survey.column import Column


HEAD = 24
POSTCODE = r"(.* )?(zip|zip ?code|post(al)? ?code|plz)( \d)?|.*(邮编|邮政编码)"
A_CODE = re.compile(
    r"\b(code|zip|postcode|postal|fips|region|state|county|country|district|city|occ\w*|id)\b|[码省市区县]"
)
NAMES = {
    SetAside.ADMINISTRATIVE: r"ip( ?addr(ess)?)?|来自 ?ip|location (latitude|longitude|accuracy)|e ?mail address"
    r"|recipient (email|(first|last) name)|collector id|user agent"
    r"|(enumerator|interviewer)( (id|no|num|number|name|code))?",
    SetAside.ID: r"(.* )?(id|uuid|guid|identifier|serial)|id .*|(resp|respondent|case|user|record|person|hh|p|s|u|r) ?"
    r"(id|no|nr|num|number|key)|respondent|participant|subject|case|record|row|row ?names?|index|key|no|nr|obs"
    r"|serial (no|number)|seqn?|psraid|qkey|lfdn|unnamed \d+|#|(tele|cell ?|mobile )?phone( no| number)?"
    rf"|.*(序号|编号|学号|工号|手机号码?|电话(号码)?|联系方式|身份证号码?|[一-鿿]id)|{POSTCODE}",
    SetAside.TIME: r"(.* )?(date|datetime|timestamp|when)|date (of )?\w+|.*日期",
    SetAside.WEIGHT: r"(.* )?([a-z]*(weights?|wgt|wght|wt)|wt[a-z]*)( .*)?|w|p?wgtp|.*(权重|权数|加权).*",
}
DESIGN = {  # by name, and by label
    SetAside.REPLICATE: (
        r"(\w* ?rep(l|licate)? ?(wg?t|weight)\w*|brr\w*( \w+)?|bsr?w|(jk|boot) ?(wg?t|w)\w*|w fst(r|urwt)|p?wgtp"
        r"|wt\w*rep) \d+",
        r"replicate (\d+ )?weight|weight replicate",
    ),
    SetAside.STRATA: (
        r"(\w+ )?(v|var|se|w)?strat(a|um)?( id| \d+)?|sdmvstra|ststr|varstr|分层",
        r"(sampl\w+|variance|pseudo|design)[ -]strat(um|a)",
    ),
    SetAside.CLUSTER: (
        r"(\w+ )?(v|var|sdmv|p)?psu( id| \d+)?|varunit|secu|(sampl\w+ )?cluster( ?id| no)?",
        r"primary sampling unit|\bpsu\b|sampl\w+ cluster",
    ),
    SetAside.FPC: (r"fpc( \d)?", r"finite population"),
}
SURELY_A_WEIGHT = re.compile(
    r"\b(survey|sampl\w*|design|final|fin|post ?strat\w*|rak\w+|rim|case|pop\w*|person|household|hh|base|analysis"
    r"|replicate|p|d|psp|an|per) ?(weight|wgt|wght|wt)|\bwt(ss|int|mec|fin)|weight(ing)? (factor|variable)"
    r"|weighting|权重|权数|加权"
)
ON_THE_SCALES = re.compile(r"\b(kg|kilo\w*|lbs?|pounds?|grams?|g|oz|tons?|body|birth|curb|loss|gain)\b|体重")


@lru_cache(maxsize=4096)
def words(name: str) -> str:
    """A column name as lower-case words: ResponseId and response_id both give "response id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)", " ", name)
    return re.sub(r"[^\w#]+|_", " ", spaced).strip().lower()


@lru_cache(maxsize=4096)
def suggested_by(name: str) -> SetAside:
    """The reason that a column's name hints at, if any."""
    return next((reason for reason, pattern in NAMES.items() if re.fullmatch(pattern, words(name))), SetAside.NO)


def reason_to_set_aside(column: "Column", label: str = "", is_coded: bool = False) -> SetAside:
    """Why a column should not be a predictor by default. Labels or an order make it `is_coded`."""
    if column.is_time:
        return SetAside.TIME
    head = column.codes[:HEAD].tolist() if column.is_numeric else column.distinct[0][:HEAD].tolist()
    seen = {value for value in head if value == value}
    if len(seen) < 2 and (reason := _unvaried(column)):
        return reason
    hint = suggested_by(column.name)
    if hint == SetAside.ADMINISTRATIVE and (not column.is_numeric or len(column.name) > len("ip")):
        return hint
    if hint == SetAside.ID and _identifies(column):
        return SetAside.ID
    if role := _role_in_design(column, label):
        return role
    if is_coded:
        return SetAside.NO
    if not column.is_numeric:
        return _kind_of_text(column, label)
    if hint == SetAside.TIME and np.nanmin(column.codes) > 10_000:  # days since 1900, or 20240131
        return SetAside.TIME
    if (hint == SetAside.WEIGHT or label) and _is_weight(column, label):
        return SetAside.WEIGHT
    return SetAside.ROW_NUMBER if len(seen) == HEAD and _numbers_the_rows(column) else SetAside.NO


def _unvaried(column: "Column") -> SetAside:
    """A column with one code and some empty cells does vary: it is a tick box."""
    cells = column.codes if column.is_numeric else column.distinct[0]
    if (np.isnan(cells) if column.is_numeric else cells < 0).all():
        return SetAside.EMPTY
    return SetAside.CONSTANT if (cells == cells[0]).all() else SetAside.NO


def _identifies(column: "Column") -> bool:
    """A region_id with a few values is a category, and an index with fractions is a measurement."""
    counts = column.counts
    many = len(counts) > min(200, 0.8 * sum(counts.values()))
    return many and not any(isinstance(code, float) for code in counts)


def _numbers_the_rows(column: "Column") -> bool:
    """Every whole number of a run occurs once, and the run starts at 1 or is too long to be ages."""
    codes = column.codes
    if float(codes[0]) % 1 or re.fullmatch(r"[A-Za-z]|[xX]_?\d+", column.name):  # x = 1, 2, 3 is a made-up variable
        return False
    if np.ptp(codes[:HEAD].astype(float)) >= len(codes):
        return False
    low = float(codes.min())
    is_run = float(codes.max()) - low + 1 == len(codes) and (codes % 1 == 0).all()
    return low >= 1 and len(codes) > (30 if low == 1 else 120) and bool(is_run) and len(column.counts) == len(codes)


def _kind_of_text(column: "Column", label: str) -> SetAside:
    if _is_free_text(column):
        return SetAside.FREE_TEXT
    places, found = column.distinct
    is_typed = (len(found) > 20 or places.min() < 0 or any(map(is_sentence, found))) and is_open_question(
        column.counts, label or column.name, len(places)
    )
    return SetAside.TYPED if is_typed else SetAside.NO


def _role_in_design(column: "Column", label: str) -> SetAside:
    """A few "clusters" are more likely segments than sampling units."""
    role = named_role(column.name, label)
    if role is SetAside.CLUSTER and "cluster" in words(column.name) and len(column.counts) < 10:
        return SetAside.NO
    return role if column.is_numeric or role in (SetAside.STRATA, SetAside.CLUSTER) else SetAside.NO


@lru_cache(maxsize=4096)
def named_role(name: str, label: str) -> SetAside:
    """The part in a sample design that a column's name or label hints at, if any."""
    for role, (by_name, by_label) in DESIGN.items():
        if re.fullmatch(by_name, words(name)) or (0 < len(label) < 80 and re.search(by_label, label.lower())):
            return role
    return SetAside.NO


def _is_free_text(column: "Column") -> bool:
    """Few answers are given twice. Long answers need less proof of that than short ones."""
    places, found = column.distinct
    if len(found) <= 20 and len(places) > 50 * len(found):
        return False
    counts = column.counts
    answered, once = sum(counts.values()), [str(code) for code, count in counts.items() if count == 1]
    length = np.mean([len(text.encode(errors="replace")) for text in once]) if once else 0
    if len(once) >= 0.9 * answered:
        return bool(answered >= 10 or length > 60 or 3 <= answered < len(places) / 4)
    return len(once) > 0.7 * len(counts) and len(once) > (15 if length >= 20 else 100)


def _is_weight(column: "Column", label: str) -> bool:
    """Survey weights average about 1, gross up to a population, or have more decimals than any scales show."""
    wording = f"{words(column.name)} {words(label)}".strip()
    surely = SURELY_A_WEIGHT.search(wording) and len(label) < 80
    if ON_THE_SCALES.search(wording) or not (surely or suggested_by(column.name) == SetAside.WEIGHT):
        return False
    positive = column.codes[np.isfinite(column.codes) & (column.codes > 0)].astype(float)
    if not positive.size or (column.codes < 0).mean() > 0.05:
        return False
    mean, fractional = positive.mean(), bool((positive % 1).any())
    grosses_up = mean > 300 and (fractional or positive.max() > 10 * positive.min())
    is_computed = mean < 10 and len(column.name) > len("wt") and (abs(positive - positive.round(3)) > 1e-6).mean() > 0.5
    return bool(surely or (fractional and 0.5 <= mean <= 2) or is_computed or (grosses_up and column.name != "w"))
