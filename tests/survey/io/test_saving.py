import csv
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dtnb
from tests.survey.cells import cells, essence

AWKWARD = [
    "a,b",
    "Don't know",
    '<5 & "x"',
    "$10-$20",
    "=1+1",
    "是：否",
    "@home",
    "-a",
    "{=A1}",
    "http://a.b",
    "<r>x</r>",
    "'=x",
]
TEXTS = st.sampled_from([*AWKWARD, "Agree", "Disagree", "很" * 100])
NAMES = st.sampled_from(
    ["q1", "Q1", "年龄", "3、您的专业：", "by", "a b", "x" * 70, "id", "weight", "@1.a", "รายได้", "_n"]
)


@st.composite
def surveys(draw):
    rows = draw(st.integers(1, 8))
    survey = dtnb.Survey(pd.DataFrame(index=range(rows)))
    for name in draw(st.lists(NAMES, min_size=1, max_size=4, unique=True)):
        is_text = draw(st.booleans())
        codes = draw(
            st.lists(TEXTS if is_text else st.sampled_from([-9, 0, 1, 2, 2.5, 97, 98, 99]), min_size=1, unique=True)
        )
        values = draw(st.lists(st.none() | st.sampled_from(codes), min_size=rows - 1, max_size=rows - 1))
        survey = survey.assign(**{name: [codes[0], *values]})
        known = st.sampled_from([code for code in codes if not is_text or code in survey[name].levels])
        survey = survey.declare(
            name,
            measure=draw(st.sampled_from(["nominal", "ordinal"] + ["scale"] * (not is_text))),
            label=draw(st.just("") | TEXTS),
            labels=draw(st.dictionaries(known, TEXTS)),
            missing=draw(st.lists(known, max_size=3)) + [(97, 99)] * (not is_text and draw(st.booleans())),
        )
        if survey[name].levels and draw(st.booleans()):
            survey = survey.declare(name, order=draw(st.permutations(survey[name].levels)))
    return survey


@settings(max_examples=60)
@given(survey=surveys(), suffix=st.sampled_from(["sav", "zsav", "dta"]))
def test_a_labelled_file_keeps_codes_labels_measures_and_missing_codes(tmp_path_factory, survey, suffix):
    path = tmp_path_factory.getbasetemp() / f"generated.{suffix}"
    survey.save(path, labels=False)
    back = dtnb.read(path)
    assert back.names == survey.names
    for name in survey:
        assert cells(back.codes[name]) == cells(survey.codes[name])
        assert back[name] == replace(survey[name], notes=())


@pytest.fixture
def survey():
    frame = pd.DataFrame(
        {
            "owns a car": [1, 2, 9, 1],
            "size": pd.Categorical(["S", "L", None, "M"], list("SML"), ordered=True),
            "adult": pd.array([True, None, False, True]),
            "seen": pd.to_datetime(["2024-01-31 10:30", None, "1900-05-01 00:00", "2024-02-01 00:00"]),
            "pay": [1.25, -8, 99999, -1],
            "n": [1, 2, 3, 4],
        }
    )
    survey = dtnb.Survey(frame, frequency="n").declare("pay", missing=[-9, -8, -1, 99999])
    return survey.declare("owns a car", measure="nominal", labels={1: "Yes", 2: "No", 9: "Refused"}, missing=[9])


@pytest.mark.parametrize("name", ["a.sav", "a.dta"])
def test_weights_designs_flags_dates_and_orders_survive(survey, tmp_path, name):
    for kept in (survey, survey.weighted(weight="n"), survey.weighted(weight="n", cluster="owns a car")):
        kept.save(tmp_path / name)
        back = dtnb.read(tmp_path / name)
        assert essence(back) == essence(kept) and repr(back) == repr(kept)


def test_pspp_reads_what_was_saved(survey, pspp, tmp_path):
    survey.assign(story=["长" * 200 + "end", "b", "c", "d"]).save(tmp_path / "a.sav")
    output = pspp("GET FILE='a.sav'.\nFREQUENCIES owns_a_car story.\nDESCRIPTIVES pay.")
    assert "warning" not in output and "长" * 200 + "end" in output
    assert "Valid,Yes,5," in output and "Missing,Refused,3," in output and "pay,1,1.25" in output


def test_more_missing_codes_than_spss_holds(tmp_path):
    survey = dtnb.Survey(pd.DataFrame({"x": [-9, -8, -7, 5, 99, 98]}))
    survey.declare("x", missing=[-9, -8, -7, 99]).save(tmp_path / "a.sav")
    assert cells(pyreadstat.read_sav(tmp_path / "a.sav")[0]["x"]) == [None, None, None, 5, None, 98]
    with pytest.raises(dtnb.Error, match="three missing codes"):
        survey.declare("x", missing=[-9, -8, 98, 99]).save(tmp_path / "b.sav")
    assert [path.name for path in tmp_path.iterdir()] == ["a.sav"]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx"])
@pytest.mark.parametrize("labels", [True, False])
def test_tables_keep_their_cells(survey, tmp_path, name, labels):
    survey.save(tmp_path / name, labels=labels)
    back, expected = dtnb.read(tmp_path / name).codes, survey.codes
    if labels:
        expected["owns a car"] = ["Yes", "No", "Refused", "Yes"]
    assert {name: cells(back[name]) for name in back} == {name: cells(expected[name]) for name in expected}


def test_text_never_becomes_a_formula(tmp_path):
    survey = dtnb.Survey(pd.DataFrame({"=SUM(A1)": AWKWARD, "n": -np.arange(len(AWKWARD)) / 2}))
    for name in ("a.csv", "a.xlsx"):
        survey.save(tmp_path / name)
        assert cells(dtnb.read(tmp_path / name).codes["=SUM(A1)"]) == AWKWARD
    column = next(openpyxl.load_workbook(tmp_path / "a.xlsx").active.columns)
    assert [(cell.value, cell.data_type) for cell in column] == [(text, "s") for text in ["=SUM(A1)", *AWKWARD]]
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        assert not any(row[0][0] in "=+-@" for row in csv.reader(file))


@pytest.mark.parametrize("name", ["a.sav", "a.dta"])
def test_flags_with_gaps_in_a_column_of_objects(tmp_path, name):
    dtnb.Survey(pd.DataFrame({"x": [True, None, False]})).save(tmp_path / name)
    assert list(map(repr, dtnb.read(tmp_path / name)["x"].answers)) == ["False", "True"]
