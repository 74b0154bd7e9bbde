import csv
import io
import struct

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import dtnb
from tests.survey.cells import cells, essence

POLL = """
DATA LIST LIST /town (A300) sat (F2.0) pay (F4.0) tv (F1.0) radio (F1.0) w (F4.1).
BEGIN DATA
"Ayr" 0 -9 1 0 2
"Bath" 5 100 1 1 3
"" 98 999 0 1 1
"Ayr" . 200 0 0 2
END DATA.
VALUE LABELS sat 0 'Awful' 10 'Superb' 98 'Skipped it'.
MISSING VALUES sat (98) pay (LO THRU -1, 999).
VARIABLE LEVEL sat (ORDINAL).
MRSETS /MDGROUP NAME=$media LABEL='Media used' VARIABLES=tv radio VALUE=1.
WEIGHT BY w.
"""


@pytest.mark.parametrize("name", ["a.sav", "a.zsav"])
def test_a_file_that_pspp_wrote(pspp, tmp_path, name):
    pspp(f"{POLL}SAVE OUTFILE='{name}' /{'Z' * ('z' in name)}COMPRESSED.")
    survey = dtnb.read(tmp_path / name)
    assert essence(survey) == {
        "town": ("nominal", ("Ayr", "Bath"), ["Ayr", "Bath", None, "Ayr"]),
        "sat": ("ordinal", ("Awful", 5, "Superb"), ["Awful", 5, None, None]),
        "pay": ("scale", (), [None, 100, None, 200]),
        "tv": ("nominal", ("No", "Yes"), ["Yes", "Yes", "No", "No"]),
        "radio": ("nominal", ("No", "Yes"), ["No", "Yes", "Yes", "No"]),
        "w": ("scale", (), [2, 3, 1, 2]),
    }
    assert (survey.weight, survey["tv"].group) == ("w", "Media used")
    assert dtnb.read(tmp_path / name, columns=["sat"]).names == ("sat", "w")


def test_a_portable_file(pspp, tmp_path):
    pspp(POLL.replace("A300", "A8") + "EXPORT OUTFILE='a.por'.")
    survey = dtnb.read(tmp_path / "a.por")
    assert survey.weight == "W" and cells(survey.frame["PAY"]) == [None, 100, None, 200]
    assert cells(survey.frame["SAT"]) == [0, 5, None, None]


def test_a_weight_of_whole_numbers_asks_which_it_is(pspp, tmp_path):
    pspp(f"{POLL}SAVE OUTFILE='a.sav'.")
    with pytest.raises(dtnb.Error, match=r"Which is it.*frequency='w'.*weight='w'"):
        dtnb.read(tmp_path / "a.sav").weights()
    assert dtnb.read(tmp_path / "a.sav", frequency="w").weights()[1] is None
    assert dtnb.read(tmp_path / "a.sav", weight="w").weights()[1].tolist() == [2, 3, 1, 2]


def test_dates_and_durations(tmp_path):
    seconds = {"day": [13797216000, 6.3e12], "took": [108900, -60.25]}
    pyreadstat.write_sav(pd.DataFrame(seconds), tmp_path / "a.sav", variable_format={"day": "QYR8", "took": "TIME11"})
    frame = dtnb.read(tmp_path / "a.sav").frame
    assert cells(frame["day"]) == [pd.Timestamp("2020-01-01"), None]
    assert cells(frame["took"]) == [pd.Timedelta("30h15min"), pd.Timedelta("-60.25s")]


def test_an_old_file_that_names_no_encoding(tmp_path):
    path, city = tmp_path / "a.sav", "北京和深圳".encode("gbk")
    pyreadstat.write_sav(pd.DataFrame({"city": ["#" * len(city)]}), path)
    data = path.read_bytes().replace(b"#" * 8, city[:8]).replace(b"##", city[8:])
    data = data.replace(struct.pack("<4i", 7, 20, 1, 5) + b"UTF-8", b"")
    path.write_bytes(data.replace(struct.pack("<i", 65001), struct.pack("<i", 2)))
    assert dtnb.read(path)["city"].levels == ("北京和深圳",)
    assert dtnb.read(path, encoding="latin-1")["city"].levels == (city.decode("latin-1"),)


@pytest.mark.parametrize("name", ["a.sav", "a.zsav"])
def test_a_file_cut_anywhere_is_refused(tmp_path, name):
    path = tmp_path / name
    dtnb.Survey(pd.DataFrame({"x": np.arange(200) / 7, "t": ["a", "b"] * 100})).save(path)
    whole = path.read_bytes()
    for size in range(20, len(whole) - 60, 97):
        path.write_bytes(whole[:size])
        with pytest.raises(dtnb.Error, match="cut short"):
            dtnb.read(path)


def test_a_file_from_a_big_endian_machine(tmp_path):
    header = b"$FL2" + b" " * 60 + struct.pack(">5id", 2, 1, 1, 0, 3, 100) + b"01 Jan 9512:00:00" + b" " * 67
    variable = struct.pack(">6i", 2, 0, 0, 0, 0x050802, 0x050802) + b"X".ljust(8)
    cases = bytes([101, 253, 255, 252, 0, 0, 0, 0]) + struct.pack(">d", 2.5)
    (tmp_path / "a.sav").write_bytes(header + variable + struct.pack(">2i", 999, 0) + cases)
    assert cells(dtnb.read(tmp_path / "a.sav").codes["X"]) == [1, 2.5, None]


def test_labels_for_a_variable_that_is_not_there_are_refused(tmp_path):
    path = tmp_path / "a.sav"
    dtnb.Survey(pd.DataFrame({"x": [1, 2]})).declare("x", labels={1: "Yes"}).save(path)
    path.write_bytes(path.read_bytes().replace(struct.pack("<3i", 4, 1, 1), struct.pack("<3i", 4, 1, 7), 1))
    with pytest.raises(dtnb.Error, match="labels for a variable that it lacks"):
        dtnb.read(path)


@pytest.mark.parametrize("name", ["zh_utf8.sav", "zh_utf8.zsav", "zh_gbk.sav", "zh_gbk_undeclared.sav"])
def test_the_chinese_files(shared, name):
    survey = dtnb.read(shared / "files/spss-made" / name)
    assert cells(survey.codes["city"]) == ["北京", "上海", None, "拒答", "深圳堃", "北京"]
    assert cells(survey.frame["city"]) == ["首都", "上海", None, None, "深圳堃", "首都"]
    assert (survey["sat"].label, survey["sat"].measure, survey["sat"].levels) == ("总体满意度", "ordinal", (0, 5, 10))
    assert survey.codebook().frame.loc["sat", ["non_answers", "empty"]].tolist() == ["不知道 (98): 1, 拒答 (99): 1", 1]
    assert survey["party"].answers == ("甲", "乙", "其他 (3)", "其他 (4)", "无人选")
    assert cells(survey.frame["inc"]) == [None, 100, 200, None, None, 300]
    assert (survey.weight, survey["q2"].group, survey["q2"].answers) == ("wt", "媒体", ("否", "是"))
    assert survey.predictors("sat") == ["city", "party", "inc", "q1", "q2", "q3"]


def test_long_strings_weights_sets_and_dates(shared):
    def read(name):
        return dtnb.read(shared / "files" / name)

    assert read("spss-made/long.sav").codes["txt"][0] == "a" + "满" * 200 + "END"
    long = read("spss-made/long_weighted.sav")
    assert (long.weight, long.predictors(), read("spss-made/weighted.por").weight) == ("w", ["x"], "W")
    assert read("spss/pyreadstat_simple_alltypes.sav")["bool2"].group == "My multiple response set"
    assert read("spss-made/mr_counted.sav")["x"].measure == "nominal"
    assert cells(read("spss/haven_datetime.sav").frame["date.posix"]) == [None, pd.Timestamp("2014-09-23 15:59:20")]
    day = pd.Timestamp("2020-01-01")
    expected = [day, day + pd.Timedelta("10h"), pd.Timedelta("30h15min"), day, day, "Monday"]
    assert read("spss-made/dates.sav").frame.iloc[0].tolist() == expected


def test_frequencies_agree_with_pspp_in_every_file(shared, pspp):
    paths = sorted(path for path in (shared / "files").glob("spss*/*") if path.suffix in (".sav", ".zsav", ".por"))
    assert len(paths) > 25
    paths.remove(shared / "files/spss-made/weighted.por")  # which PSPP wrote, but refuses to read
    for path in paths:
        survey = dtnb.read(path)
        encoding = " /ENCODING='GBK'" * ("undeclared" in path.name)
        opening = f"{'IMPORT' if path.suffix == '.por' else 'GET'} FILE='{path}'{encoding}."
        output = pspp(f"{opening}\nWEIGHT OFF.\nSET TVARS=NAMES TNUMBERS=VALUES.\nFREQUENCIES ALL /STATISTICS=NONE.")
        tables = dict(zip(survey, frequency_tables(output), strict=True))
        for name in (name for name in survey if not survey.column(name).is_time):
            column, (valid, missing) = survey.column(name), tables[name]
            ours = sorted(count for code, count in column.counts.items() if not survey[name].is_missing(code))
            assert (ours, len(survey) - sum(ours)) == (sorted(valid), missing), (path.name, name)


def frequency_tables(output):
    """For each variable, the counts of its valid values, and its count of missing or blank ones."""
    for table in output.split("Table: ")[1:]:
        _, _, *rows = csv.reader(io.StringIO(table.strip()))
        valid, missing, part = [], 0, ""
        for row in rows:
            part = row[0] or part if row else ""
            if part == "Valid" and row[1].strip():
                valid.append(int(row[2]))
            elif part in ("Valid", "Missing"):
                missing += int(row[2])
        yield valid, missing
