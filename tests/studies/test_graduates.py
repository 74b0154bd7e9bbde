"""The R-C4.5 paper's figures, from the reconstructed table."""

import shutil
import subprocess
import warnings

import pandas as pd
import pytest
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

import dtnb
from dtnb.display.figures import style
from dtnb.survey import bundled

ORDER = ["Collective", "Major", "Score", "Part_time", "Correlation", "Sex", "Leader", "P_ability", "Contacts"]
GAINS = {"Sex": "0.308", "Major": "0.17", "Score": "0.35", "P_ability": "0.28"}
GAINS |= {"Collective": "0.44", "Contacts": "0.28", "Part_time": "0.12", "Correlation": "0.16"}
RULES = [
    "Collective 高, Major 专业1, Sex 男: 高",
    "Collective 高, Major 专业1, Sex 女: 中",
    "Collective 高, Major 专业2: 高",
    "Collective 高, Major 专业3: 中",
    "Collective 一般, Score 好: 高",
    "Collective 一般, Score 较好: 高",
    "Collective 一般, Score 一般, Part_time 多: 中",
    "Collective 一般, Score 一般, Part_time 少: 中",
    "Collective 一般, Score 一般, Part_time 无, Correlation 有相关性: 低",
    "Collective 一般, Score 一般, Part_time 无, Correlation 一点不相关: 中",
    "Collective 低: 低",
]


@pytest.fixture(scope="module")
def graduates():
    return dtnb.example("graduates")


@pytest.fixture(scope="module")
def tree(graduates):
    return dtnb.rc45(graduates, "quality", ORDER, prune=None, min_child=1)


def as_printed(rule, prediction):
    """A rule in the paper's words. The Chinese is the last word of each answer."""
    conditions = [condition.split() for condition in rule.split(" AND ")]
    return ", ".join(f"{words[0]} {words[-1]}" for words in conditions) + f": {prediction.split()[-1]}"


def rules_of(tree):
    rules = tree.rules().frame
    return sorted(map(as_printed, rules.rule, rules.prediction))


def test_the_classes_and_their_entropy_are_as_printed(graduates):
    assert graduates.frame.quality.value_counts().to_dict() == {"High 高": 9, "Medium 中": 8, "Low 低": 3}
    assert round(dtnb.candidates(graduates, "quality").entropy, 2) == 1.46


def test_the_eight_possible_gains_are_as_printed(graduates):
    gains = dtnb.candidates(graduates, "quality").frame.set_index("variable").gain
    assert {name: f"{gains[name]:.{len(printed) - 2}f}" for name, printed in GAINS.items()} == GAINS


def test_rc45_grows_the_eleven_rules(tree):
    assert rules_of(tree) == sorted(RULES)
    assert tree.risk().estimate == 0


def test_the_rules_that_the_notebook_quotes_are_the_papers():
    quoted = pd.read_csv(bundled("data") / "graduates_rules.csv", index_col="rule")
    predictions = quoted.pop("printed")
    conditions = [" AND ".join(map(" = ".join, rule.dropna().items())) for _, rule in quoted.iterrows()]
    assert list(map(as_printed, conditions, predictions)) == RULES


def test_the_notebooks_verdicts_fail_on_other_rows(run, graduates, tmp_path):
    swapped = graduates.frame.quality.iloc[[*range(1, 20), 0]].set_axis(graduates.index)
    graduates.assign(quality=swapped).save(tmp_path / "other.sav")
    names = run("graduates", FILE=tmp_path / "other.sav")
    assert "All 11" not in names["said"] and "do not give all that the paper prints" in names["said"]
    figures, rules = names["figures"], names["rules"]
    assert "differs" in map(names["verdict"], figures.printed, figures.computed)
    assert not rules.printed.eq(rules.computed).all()


def test_the_papers_own_order_settles_a_tie_otherwise(graduates):
    grown = rules_of(dtnb.rc45(graduates, "quality", prune=None, min_child=1))
    assert set(RULES) - set(grown) == set(RULES[6:10])
    assert "Collective 一般, Score 一般, Sex 女: 中" in grown


@pytest.fixture
def no_installed_fonts(monkeypatch):
    """Leave matplotlib only the fonts that come with it and with dtnb."""
    style()  # makes dtnb's known
    manager = font_manager.fontManager
    own = [font for font in manager.ttflist if "mpl-data" in font.fname or "DtnbSans" in font.fname]
    monkeypatch.setattr(manager, "ttflist", own)


@pytest.mark.parametrize("layout", ["sideways", "down"])
def test_a_png_has_a_glyph_for_every_chinese_character(tree, layout, tmp_path, no_installed_fonts):
    figure = tree.plot(layout=layout)
    with warnings.catch_warnings(action="error"):  # matplotlib warns of each glyph that it lacks
        figure.savefig(tmp_path / "tree.png")
    chinese = [text for text in figure.findobj(Text) if "就业质量" in text.get_text()]
    assert chinese
    for text in chinese:
        font = FT2Font(font_manager.findfont(text.get_fontproperties()))
        assert font.family_name == "Dtnb Sans" and font.get_char_index(ord("质"))


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext (Poppler) is not installed")
def test_a_pdf_holds_the_chinese_labels(tree, tmp_path, no_installed_fonts):
    with warnings.catch_warnings(action="error"):
        tree.draw(withhold=0).save(tmp_path / "tree.pdf")
    text = subprocess.run(["pdftotext", tmp_path / "tree.pdf", "-"], capture_output=True, check=True).stdout.decode()
    assert all(label in "".join(text.split()) for label in ["就业质量", "集体活动积极性", "一点不相关", "专业1"])
