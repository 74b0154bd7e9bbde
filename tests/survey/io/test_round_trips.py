"""A file goes out as it came in. What went out is judged by other readers: pyreadstat, pandas, openpyxl and PSPP."""

import csv
import itertools

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

import dtnb
from tests.survey.cells import cells

SUFFIXES = ["sav", "zsav", "dta", "csv", "tsv", "xlsx"]
STEPS = ["Never", "Rarely", "Sometimes", "Often", "Always"]
DICTIONARY = ["column_names", "column_labels", "variable_value_labels", "missing_ranges", "variable_measure"]
DICTIONARY += ["original_variable_types", "variable_display_width", "file_label"]


def clients_sav(path, seed):
    """A simulated file in which much is left undeclared that dtnb would infer."""
    random = np.random.default_rng(seed)

    def drawn(*values):
        return np.array([*values, *random.choice(np.array(values, object), 60 - len(values))], object)

    numbers = {
        "owns": drawn(1, 2, 9, None),
        "often": drawn(1, 2, 3, 4, 5, 8, 9),
        "age": drawn(*range(18, 45), 98, 99, None),
        "rating": drawn(*range(11), -99),
        "รายได้": drawn(*random.lognormal(6, 1, 20).round(2), -1),
        "seen": drawn(*(13_900_000_000 + 86_400 * random.integers(0, 999, 9)), None),
    }
    frame = pd.DataFrame(numbers).astype(float).assign(town=drawn("Ayr", "北京", "=1+1", 'a,"b', "x", ""))
    frame["steps"] = drawn(*STEPS)
    frame.loc[[58, 59]] = [np.nan] * 6 + ["", ""]
    labels = {
        "owns": {1: "Yes", 2: "No", 9: "Don't know"},
        "often": dict(enumerate(STEPS, 1)) | {8: "Don't know", 9: "Refused"},
        "age": {98: "Don't know", 99: "Refused"},
        "town": {"x": "Elsewhere"},
    }
    missing = {"often": [9], "age": [{"lo": 98, "hi": 99}], "รายได้": [{"lo": -np.inf, "hi": -1}], "town": ["x"]}
    pyreadstat.write_sav(
        frame,
        path,
        file_label="Wave 1",
        note=["The client's own remark."],
        column_labels={name: f"About {name}?" for name in frame if random.random() < 0.7},
        variable_value_labels=labels,
        missing_ranges={name: codes for name, codes in missing.items() if random.random() < 0.6},
        variable_measure={name: random.choice(["nominal", "ordinal", "scale", "unknown"]).item() for name in numbers},
        variable_format={"seen": "ADATE10", "รายได้": "DOLLAR9.2", "owns": "F1.0"},
        variable_display_width={"town": 17},
    )
    return dtnb.read(path)


def assert_same_sav(one, other):
    (cases, before), (back, after) = (pyreadstat.read_sav(path, user_missing=True) for path in (one, other))
    pd.testing.assert_frame_equal(back[cases.columns], cases)
    for field in DICTIONARY:
        was, now = getattr(before, field), getattr(after, field)
        now = {name: now[name] for name in now if name in cases} if isinstance(now, dict) else now[: len(was)]
        assert now == was, field
    assert after.notes[: len(before.notes)] == before.notes


@pytest.mark.parametrize("seed", range(6))
def test_a_clients_sav_keeps_its_dictionary_through_scoring_and_saving_again(tmp_path, seed):
    survey = clients_sav(tmp_path / "wave.sav", seed)
    dtnb.chaid(survey, "steps", ["age"]).score(survey).save(tmp_path / "scored.sav")
    assert_same_sav(tmp_path / "wave.sav", tmp_path / "scored.sav")
    again = dtnb.read(tmp_path / "scored.sav")
    assert all(again[name] == survey[name] and again[name].undeclared == survey[name].undeclared for name in survey)
    again.save(tmp_path / "again.zsav")
    assert_same_sav(tmp_path / "wave.sav", tmp_path / "again.zsav")


def said(survey):
    """Each row's answer in words, or its number."""

    def words(column):
        variable, codes = column.variable, cells(pd.Series(column.codes))
        written = [None] * len(codes) if column.written is None or column.is_time else cells(pd.Series(column.written))
        kept = {
            code: text for code, text in variable.labels.items() if not variable.is_scale or variable.is_missing(code)
        }
        return [text if code is None else kept.get(code, code) for code, text in zip(codes, written, strict=True)]

    return {name: words(column) for name, column in survey.given.items()}


@pytest.mark.parametrize(("seed", "suffixes"), list(enumerate(itertools.product(SUFFIXES[1:], SUFFIXES))))
def test_no_answer_is_lost_from_any_format_to_any_other(tmp_path, seed, suffixes):
    survey = clients_sav(tmp_path / "wave.sav", seed).declare("age", measure="scale")
    expected = said(survey)
    for step, suffix in enumerate(suffixes):
        survey.save(tmp_path / f"{step}.{suffix}")
        survey = dtnb.read(tmp_path / f"{step}.{suffix}")
        assert said(survey) == expected


def test_what_the_user_declares_is_written(tmp_path):
    survey = clients_sav(tmp_path / "wave.sav", 0).declare("owns", missing=[9], measure="nominal", labels={2: "Not"})
    survey.save(tmp_path / "a.sav")
    meta = pyreadstat.read_sav(tmp_path / "a.sav", user_missing=True)[1]
    assert (meta.missing_ranges["owns"], meta.variable_measure["owns"]) == ([{"lo": 9, "hi": 9}], "nominal")
    assert meta.variable_value_labels["owns"] == {1: "Yes", 2: "Not", 9: "Don't know"}


@pytest.mark.parametrize("name", ["b.sav", "b.zsav"])
def test_names_sets_and_roles_as_pspp_sees_them(pspp, tmp_path, name):
    pspp(
        "DATA LIST LIST /@1.income (F4.0) z1.income (F1.0) รายได้ (F1.0) television radio (F1.0) @text (A12).\n"
        "BEGIN DATA\n-5 1 2 1 0 longerthan8\n700 2 2 0 1 b\nEND DATA.\n"
        "MISSING VALUES @1.income (LO THRU -1).\nVALUE LABELS @text 'longerthan8' 'Long'.\n"
        "MRSETS /MDGROUP NAME=$media LABEL='Média' VARIABLES=television radio VALUE=1.\n"
        "VARIABLE ROLE /TARGET @1.income /NONE radio.\nSAVE OUTFILE='a.sav'."
    )
    dtnb.read(tmp_path / "a.sav").save(tmp_path / name)
    show = "GET FILE='{}'.\nDISPLAY DICTIONARY.\nMRSETS /DISPLAY NAME=ALL.\nLIST."
    before = pspp(show.format("a.sav"))
    assert "LOWEST THRU -1" in before and "Média" in before and "Output" in before
    assert pspp(show.format(name)).replace("Left", "Right") == before.replace("Left", "Right")
    assert dtnb.read(tmp_path / name).codes.equals(dtnb.read(tmp_path / "a.sav").codes)


@pytest.mark.parametrize(("name", "read"), [("a.sav", pyreadstat.read_sav), ("a.dta", pyreadstat.read_dta)])
def test_a_scale_of_words_becomes_codes_in_order(read_text, tmp_path, name, read):
    survey = read_text("often\n" + "\n".join([*sorted(STEPS), "Don't know"]))
    survey.save(tmp_path / name)
    frame, meta = read(tmp_path / name)
    assert meta.variable_value_labels["often"] == dict(enumerate([*STEPS, "Don't know"], 1))
    assert frame["often"].tolist() == [5, 1, 4, 2, 3, 6]
    assert cells(dtnb.read(tmp_path / name).frame["often"]) == cells(survey.frame["often"])
    survey.save(tmp_path / name, labels=False)
    assert read(tmp_path / name)[0]["often"].tolist() == survey.codes["often"].tolist()


def test_a_csv_keeps_its_words_units_and_joined_options(read_text, tmp_path):
    rows = [["age", "pay", "share", "modes"]]
    rows += [["30", "$1,200", "12%", "Bus;Bike"], ["Refused", "$80", "7.5%", "Bike"], ["41", "", "0%", "Car;Bus"]] * 6
    survey = read_text("\n".join(",".join(f'"{cell}"' for cell in row) for row in [*rows, ["5", "$1", "1%", "Bus"]]))
    survey.save(tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file))[:-1] == rows
    survey.save(tmp_path / "a.xlsx")
    _, first, second, *_ = openpyxl.load_workbook(tmp_path / "a.xlsx").active.rows
    assert [cell.value for cell in first] == [30, 1200, 0.12, "Bus;Bike"] and second[0].value == "Refused"
    assert dtnb.read(tmp_path / "a.xlsx").codes.equals(survey.codes) and "modes - Bus" in survey.names
    survey.save(tmp_path / "a.csv", labels=False)
    assert {"modes", "modes - Bus"} <= set(pd.read_csv(tmp_path / "a.csv"))


def test_decimal_commas_are_not_written_where_they_would_be_thousands(read_text, tmp_path):
    read_text("x;y\n1,234;0,5\n2,345;1\n").save(tmp_path / "a.csv")
    assert cells(dtnb.read(tmp_path / "a.csv").codes["x"]) == [1.234, 2.345]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("labels", [True, False])
@pytest.mark.parametrize("first", [[1, None, 3, None, 5], ["a", None, "b", None, None]])
def test_empty_rows_are_respondents_too(tmp_path, suffix, labels, first):
    dtnb.Survey(pd.DataFrame({"x": first})).save(tmp_path / f"a.{suffix}", labels=labels)
    assert cells(dtnb.read(tmp_path / f"a.{suffix}").codes["x"]) == first


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
def test_long_ids_and_early_dates(tmp_path, suffix):
    days = pd.to_datetime(["1890-05-01", "1900-02-28", "2024-01-31"])
    frame = pd.DataFrame({"id": [1234567890123456781, 1234567890123456782, 3], "born": days})
    dtnb.Survey(frame).save(tmp_path / f"a.{suffix}")
    back = dtnb.read(tmp_path / f"a.{suffix}").codes
    assert cells(back["id"]) == list(map(str, frame["id"])) and cells(back["born"]) == cells(frame["born"])


def test_no_output_replaces_its_input(read_text, tmp_path, monkeypatch):
    survey, path = read_text("age,owns\n" + "30,Yes\n50,No\n" * 20), tmp_path / "poll.csv"
    survey.codebook().save(tmp_path / "book.csv")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    monkeypatch.chdir(tmp_path)
    part = dtnb.read("poll.csv", columns=["age"], codebook="book.csv")
    monkeypatch.chdir(tmp_path.parent)
    for save, target in [
        (part.save, path),
        (part.save, tmp_path / "book.csv"),
        (survey.where(survey.frame.age > 40).assign(x=1).save, path),
        (survey.codebook().save, path),
        (dtnb.cart(survey, "owns").score(path).save, path),
    ]:
        with pytest.raises(dtnb.Error, match="the data came from"):
            save(target)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
    part.save(path, overwrite=True)
    assert dtnb.read(path).names == ("age",)
