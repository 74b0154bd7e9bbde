import re

import numpy as np
import pandas as pd
import pytest

import dtnb
from tests.survey.cells import essence

CODES = "q1,q2,age\n1,3,30\n2,1,999\n9,2,41\n1,1,52\n"


@pytest.fixture
def survey(read_text):
    survey = read_text(CODES).declare("age", missing=[(900, 999)], label="Age")
    survey = survey.declare("q1", measure="nominal", labels={1: "=Yes", 2: "<b>No", 9: "Refused"}, missing=[9])
    return survey.declare("q2", labels={1: "Tea", 2: "Milk", 3: "Gin"}, order=[2, 1, 3], label="<i>Drink")


def test_the_frame_counts_answers_and_non_answers(survey):
    frame = survey.codebook().frame
    assert frame.loc["q1", ["measure", "valid", "missing", "non_answers"]].tolist() == [
        "nominal",
        3,
        1,
        "Refused (9): 1",
    ]
    assert frame["answers"].tolist() == ["=Yes, <b>No", "Milk < Tea < Gin", "30 to 52, mean 41"]
    assert list(survey.codebook("milk").frame.index) == ["q2"] and survey.codebook("nothing").frame.empty


def test_the_page_is_inert_and_holds_no_respondent(survey):
    page = survey.assign(id=["R_a", "R_b", "R_c", "R_d"]).codebook()._repr_html_()
    assert "&lt;b&gt;No" in page and "<i>" not in page and "R_a" not in page and page.count("<img") == 3


def test_a_code_far_from_the_rest_is_pointed_out(read_text):
    assert "missing=[999]" in read_text(CODES).codebook().frame.loc["age", "notes"]


def test_five_hundred_variables_make_a_small_page():
    frame = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (50, 500)))
    page = dtnb.Survey(frame).codebook()._repr_html_()
    assert page.count("<img") == 500 and len(page) < 360_000


def test_a_survey_without_rows_has_a_codebook(survey):
    assert survey.where([False] * 4).codebook()._repr_html_().count("<img") == 0


@pytest.mark.parametrize("name", ["book.xlsx", "book.csv"])
def test_a_saved_codebook_labels_a_file_of_codes(survey, read_text, tmp_path, name):
    survey.codebook().save(tmp_path / name)
    back = read_text(CODES, codebook=tmp_path / name)
    assert essence(back) == essence(survey) and back["q2"].label == "<i>Drink"
    assert read_text(CODES, codebook=tmp_path / name, columns=["q2"])["q2"].answers == ("Milk", "Tea", "Gin")
    survey.save(tmp_path / "words.csv")
    assert essence(dtnb.read(tmp_path / "words.csv", codebook=tmp_path / name)) == essence(survey)


def test_a_codebook_typed_by_hand(read_text, tmp_path):
    book = tmp_path / "book.csv"
    book.write_text("Variable;Value;Label\nq1;1;Agree\n;2;Disagree\n;9;Don't know\nq2;1;Tea\nq2;2;Milk\nq2;3;Gin\n")
    survey = read_text(CODES, codebook=book)
    assert (survey["q1"].measure, survey["q1"].missing) == ("ordinal", (9,))
    assert (survey["q2"].measure, survey["q2"].answers) == ("nominal", ("Tea", "Milk", "Gin"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "no codebook"),
        ("variable,code,answer\nagee,1,Yes\n", "Did you mean 'age'"),
        ("variable,code,answer\nq1,one,Yes\n", "holds numbers"),
        ("variable,code,answer\nq1,1,Yes\nq1,1,No\n", "twice"),
        ("variable,code,missing\nq1,1,perhaps\n", "yes or nothing"),
        ("variable,measure\nq1,nomnal\n", "Did you mean 'nominal'"),
    ],
)
def test_mistakes_in_a_codebook(read_text, tmp_path, text, message):
    (tmp_path / "book.csv").write_text(text)
    with pytest.raises(dtnb.Error, match=message):
        read_text(CODES, codebook=tmp_path / "book.csv")


def test_the_codebook_speaks_chinese(read_text):
    survey = read_text("序号,评价,年龄\n1,满意,30\n2,不满意,41\n3,不知道,\n")
    book = survey.codebook(lang="zh")
    assert book.frame.loc["序号", "set_aside"] == "编号" and book.frame.loc["评价", "notes"].startswith(
        "测量尺度系推断"
    )
    assert not re.search("[a-z]{4}", repr(book.frame.notes.tolist())) and "已搁置" in book._repr_html_()


def test_the_questions_come_before_what_is_set_aside():
    page = dtnb.Survey(pd.DataFrame({"id": range(30), "colour": ["red", "blue"] * 15})).codebook()._repr_html_()
    assert page.index("<b>colour") < page.index("<b>id") and "max-height" not in page
