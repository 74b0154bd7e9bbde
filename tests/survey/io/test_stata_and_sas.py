from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import dtnb
from tests.survey.cells import cells, essence


@pytest.mark.parametrize("version", [114, 117, 118, 119])
def test_a_stata_file_that_pandas_wrote(tmp_path, version):
    frame = pd.DataFrame(
        {
            "trams": pd.Categorical(["Agree", "Disagree", None, "Neutral"], ["Disagree", "Neutral", "Agree"]),
            "town": ["São Paulo", "", "Genève", "Zürich"],
            "pay": [1.5, np.nan, 3, 4],
            "day": pd.to_datetime(["2024-01-31", "1955-05-01", None, "2024-02-01"]),
            "sent": pd.to_datetime(["2024-01-31 10:30:05"] * 4),
        }
    )
    options = {"convert_dates": {"day": "td", "sent": "tc"}, "variable_labels": {"trams": "Más trams?"}}
    frame.to_stata(tmp_path / "a.dta", write_index=False, version=version, **options)
    survey = dtnb.read(tmp_path / "a.dta")
    assert {name: cells(survey.frame[name]) for name in survey} == {n: cells(frame.replace("", None)[n]) for n in frame}
    assert (survey["trams"].measure, survey["trams"].label) == ("ordinal", "Más trams?")
    assert dtnb.read(tmp_path / "a.dta", columns=["d*"]).names == ("day",)


@pytest.fixture
def lettered(tmp_path):
    frame = pd.DataFrame({"owns": [1, 2, "r", "d", None], "pay": [-20_000.5, "b", 7.0, 8.0, 9.0]}, dtype=object)
    labels = {"owns": {1: "Yes", 2: "No", "d": "Skipped it", "r": "Refused"}}
    missing = {"owns": ["d", "r"], "pay": ["b"]}
    pyreadstat.write_dta(frame, tmp_path / "a.dta", variable_value_labels=labels, missing_user_values=missing)
    return dtnb.read(tmp_path / "a.dta")


def test_stata_letters_are_kinds_of_missing(lettered):
    assert essence(lettered) == {
        "owns": ("nominal", ("Yes", "No"), ["Yes", "No", None, None, None]),
        "pay": ("scale", (), [-20_000.5, None, 7, 8, 9]),
    }
    assert [lettered["owns"].labels[code] for code in lettered["owns"].missing] == ["Skipped it", "Refused"]


def test_stata_letters_go_out_as_they_came(lettered, tmp_path):
    lettered.save(tmp_path / "b.dta")
    dtnb.read(tmp_path / "b.dta").save(tmp_path / "c.dta")
    (cases, before), (back, after) = (pyreadstat.read_dta(tmp_path / n, user_missing=True) for n in ("a.dta", "c.dta"))
    assert cells(back["owns"]) == [1, 2, "r", "d", None] and cells(back["pay"]) == cells(cases["pay"])
    assert after.variable_value_labels == before.variable_value_labels


def test_pandas_reads_a_saved_stata_file(tmp_path):
    frame = pd.DataFrame({"owns a car": [1, 2, 9], "story": ["长" * 900, "b", None], "if": [0.25, 1, 2]})
    frame["day"] = pd.to_datetime(["2024-01-31", "1890-05-01", None])
    survey = dtnb.Survey(frame).declare("owns a car", labels={1: "Yes", 2: "No", 9: "Refused"}, missing=[9])
    survey.save(tmp_path / "a.dta")
    back = pd.read_stata(tmp_path / "a.dta")
    assert list(back) == ["owns_a_car", "story", "vif", "day"] and cells(back["owns_a_car"]) == ["Yes", "No", None]
    assert back["story"][0] == "长" * 900 and cells(back["day"]) == cells(frame["day"])
    assert dtnb.read(tmp_path / "a.dta").codes.equals(survey.codes.astype({"owns a car": float, "day": "M8[us]"}))


def test_legal_stata_names_stay(tmp_path):
    names = ["_merge", "a" * 32, "年龄", "age", "Age"]
    dtnb.Survey(pd.DataFrame([range(7)], columns=[*names, "a" * 40, "_n"])).save(tmp_path / "a.dta")
    assert list(pd.read_stata(tmp_path / "a.dta")) == [*names, "a" * 30 + "_2", "v_n"]


def test_a_sas_catalog_beside_the_data_gives_the_labels(tmp_path, monkeypatch):
    """No free library writes a catalog, so its reader's result is given here."""
    frame = pd.DataFrame({"SEX": [1.0, 2]})
    pyreadstat.write_xport(frame, tmp_path / "a.xpt", variable_format={"SEX": "SEXF6."})
    (tmp_path / "FORMATS.sas7bcat").touch()
    catalog = SimpleNamespace(value_labels={"SEXF.": {1.0: "Female", 2.0: "Male"}})
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda path, encoding: (None, catalog))
    assert cells(dtnb.read(tmp_path / "a.xpt").frame["SEX"]) == ["Female", "Male"]


def test_extras_are_dropped_once_stata_has_saved_the_file(tmp_path):
    path = tmp_path / "a.dta"
    dtnb.Survey(pd.DataFrame({"a b": [1, 2]})).save(path)
    data = path.read_bytes()
    at = data.index(b"</timestamp>") - 10
    path.write_bytes(data[:at] + b"1999" + data[at + 4 :])
    assert dtnb.read(path).names == ("a_b",)


def test_more_kinds_of_missing_than_stata_has(tmp_path):
    survey = dtnb.Survey(pd.DataFrame({"x": range(40)})).declare("x", missing=[(10, 39)])
    with pytest.raises(dtnb.Error, match="26 kinds of missing, and 'x' needs 30"):
        survey.save(tmp_path / "a.dta")


@pytest.mark.parametrize("version", [5, 8])
def test_a_sas_transport_file(tmp_path, version):
    frame = pd.DataFrame({"AGE": [30, np.nan], "TOWN": ["Ayr", ""], "SEEN": [23_406.0, 0], "SEX": [1.0, 2]})
    options = {"column_labels": {"AGE": "Age"}, "variable_format": {"SEEN": "DATE9", "SEX": "SEXF"}}
    pyreadstat.write_xport(frame, tmp_path / "a.xpt", file_format_version=version, **options)
    survey = dtnb.read(tmp_path / "a.xpt")
    assert survey.frame.iloc[0].tolist() == [30, "Ayr", pd.Timestamp("2024-01-31"), 1] and survey["AGE"].label == "Age"
    assert survey.frame.iloc[1, :2].isna().all() and "'SEXF' are in a .sas7bcat file" in survey.notes[-1]


def test_a_stata_file_cut_anywhere_is_refused(tmp_path):
    path = tmp_path / "a.dta"
    dtnb.Survey(pd.DataFrame({"x": np.arange(200) / 7, "t": ["a", "b"] * 100})).save(path)
    whole = path.read_bytes()
    for size in range(20, len(whole) - 80, 197):
        path.write_bytes(whole[:size])
        with pytest.raises(dtnb.Error, match="cut short"):
            dtnb.read(path)
