"""The exports written here are invented, in each platform's layout."""

import pandas as pd
import pytest

import dtnb
from tests.survey.cells import cells

NAMES = "StartDate,Status,IPAddress,Duration (in seconds),ResponseId,Q1,Q2,Q2_3_TEXT,Q3_1,Q3_2\n"
QUESTIONS = (
    "Start Date,Response Type,IP Address,Duration (in seconds),Response ID,How old are you?,"
    "Which do you use? - Selected Choice,Which do you use? - Other - Text,"
    '"Rate, please - Price","Rate, please - Speed"\n'
)
IMPORTS = ",".join(f'"{{""ImportId"":""QID{i}""}}"' for i in range(10)) + "\n"
RESPONSES = """\
2024-01-31 10:00:00,IP Address,1.1.1.1,50,R_1,31,"Bus,Tram, or metro",,Good,Poor
2024-01-31 11:00:00,Imported,1.1.1.2,70,R_2,45,"Bus,Other",Ferry,Poor,Fair
2024-01-31 12:00:00,IP Address,1.1.1.2,60,R_3,27,,,Excellent,Good
2024-01-31 13:00:00,IP Address,1.1.1.1,60,R_4,27,"Tram, or metro",,Good,Good
"""
WENJUANXING = """\
序号,提交答卷时间,所用时间,来源,来自IP,1、您的性别：,2、您的年龄：,3、您的专业：,4、您常用的媒体：[多选题]
1,2024/1/5 10:00:01,35秒,微信,1.1.1.1(北京),男,20,文科,微信┋微博
2,2024/1/5 10:02:11,48秒,链接,1.1.1.2(上海),女,(空),其他〖考古〗,微信┋其他〖报纸┋杂志〗
3,2024/1/6 9:00:00,35秒,微信,1.1.1.1(北京),女,22,(跳过),(跳过)
4,2024/1/6 9:30:00,48秒,微信,1.1.1.2(上海),男,23,其他〖园艺〗,微博
"""
MEDIA = "4、您常用的媒体：[多选题]"


@pytest.mark.parametrize("imports", [IMPORTS, ""])
def test_qualtrics(read_text, imports):
    survey = read_text(NAMES + QUESTIONS + imports + RESPONSES)
    assert survey.predictors() == ["Q1", "Q2 - Bus", "Q2 - Other", "Q2 - Tram, or metro", "Q3_1", "Q3_2"]
    assert (survey["Q1"].label, cells(survey.frame["Q1"])) == ("How old are you?", [31, 45, 27, 27])
    assert survey["Q2 - Bus"].label == "Which do you use? - Bus"
    assert cells(survey.frame["Q2 - Bus"]) == ["Yes", "Yes", None, "No"]
    assert (survey["Q3_1"].group, survey["Q3_1"].levels) == ("Rate, please", ("Poor", "Good", "Excellent"))


def test_qualtrics_codes_joined_by_commas_are_no_decimals(read_text):
    text = (NAMES + QUESTIONS + IMPORTS + RESPONSES).replace("Bus", "1").replace("Tram, or metro", "2")
    assert cells(read_text(text.replace(",Other", ",3")).frame["Q2 - 2"]) == ["Yes", "No", None, "Yes"]


def test_qualtrics_boxes_and_unanswered_questions_without_import_ids(read_text):
    survey = read_text(
        "StartDate,ResponseId,Q1_1,Q1_2,Q2,Q3_1,Q3_2\n"
        "Start Date,Response ID,Pets - Cat,Pets - Dog,Age,Rate - A,Rate - B\n"
        "2024-01-31,R_1,Cat,,31,5,4\n2024-01-31,R_2,Cat,Dog,-99,5,4\n2024-01-31,R_3,-99,-99,45,5,4\n"
    )
    assert cells(survey.frame["Q1_2"]) == ["No", "Yes", None]
    assert cells(survey.frame["Q2"]) == [31, None, 45] and "-99" in repr(survey.codebook())
    assert cells(survey.frame["Q3_1"]) == [5, 5, 5]


def test_qualtrics_saved_again_by_a_european_excel(read_text):
    text = "StartDate;ResponseId;Q1\nStart Date;Response ID;Hours?\n"
    text += "".join(f"2024-01-31;R_{at};{hours}\n" for at, hours in enumerate(["1,5", "2,5", "1", "2"]))
    assert cells(read_text(text).frame["Q1"]) == [1.5, 2.5, 1, 2]


@pytest.mark.parametrize("name", ["again.csv", "again.xlsx", "again.sav"])
@pytest.mark.parametrize("text", [NAMES + QUESTIONS + IMPORTS + RESPONSES, WENJUANXING], ids=["q", "w"])
def test_an_export_that_is_saved_and_read_again(read_text, tmp_path, text, name):
    survey = read_text(text)
    survey.save(tmp_path / name)
    again = dtnb.read(tmp_path / name)
    assert again.names == survey.names and set(again.predictors()) - {"Q2_3_TEXT"} == set(survey.predictors())
    assert all(cells(again.frame[name]) == cells(survey.frame[name]) for name in survey.predictors())


def test_wenjuanxing_negative_answers_and_options_with_commas(read_text):
    survey = read_text('序号,1、气温,2、年级,3、读物[多选题]\n1,-2,-2,"报纸,杂志"\n2,-7,1,"书┋报纸,杂志"\n3,-3,-3,书\n')
    assert (cells(survey.frame["1、气温"]), cells(survey.frame["2、年级"])) == ([-2, -7, -3], [None, 1, None])
    assert cells(survey.frame["3、读物[多选题] - 报纸,杂志"]) == ["是", "是", "否"] and len(survey.names) == 5


def test_surveymonkey(read_text):
    survey = read_text(
        "Respondent ID,Collector ID,Age?,Which pets?,,,,Rate us,,Why?\n"
        ",,Response,Cat,Dog,Eel,Other (please specify),Price,Speed,Open-Ended Response\n"
        "11,5,18-29,Cat,,,,Good,Poor,Because\n12,6,60+,Cat,Dog,,Rat,Poor,Good,\n13,5,30-59,,,,,Fair,Good,Because\n"
    )
    assert survey.predictors() == [
        "Age?",
        "Which pets? - Cat",
        "Which pets? - Dog",
        "Rate us - Price",
        "Rate us - Speed",
    ]
    assert cells(survey.frame["Which pets? - Dog"]) == ["No", "Yes", "No"]
    assert cells(survey.frame["Which pets? - Eel"]) == ["No"] * 3
    assert survey["Rate us - Speed"].group == "Rate us"


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_wenjuanxing(read_text, encoding):
    survey = read_text(WENJUANXING, written_in=encoding)
    options = [f"{MEDIA} - {option}" for option in ("其他", "微信", "微博")]
    assert survey.predictors() == ["1、您的性别：", "2、您的年龄：", "3、您的专业：", *options]
    assert (survey["3、您的专业："].label, survey[options[1]].label) == ("您的专业", "您常用的媒体 - 微信")
    assert cells(survey.frame["3、您的专业："]) == ["文科", "其他", None, "其他"]
    assert cells(survey.frame["3、您的专业： - 填空"]) == [None, "考古", None, "园艺"]
    assert cells(survey.frame["2、您的年龄："]) == [20, None, 22, 23]
    assert cells(survey.frame[options[1]]) == ["是", "是", None, "否"]


def test_an_option_that_a_later_wave_lacks(read_text):
    weibo = read_text(WENJUANXING)[f"{MEDIA} - 微博"]
    assert read_text(WENJUANXING.replace("微博", "抖音")).match(weibo).values.tolist() == [0, 0, -1, 0]
    raw = dtnb.Survey(pd.DataFrame({MEDIA: ["微信┋微博", "微信", None, "(跳过)"]}))
    assert raw.match(weibo).values.tolist() == [1, 0, -1, -1]


@pytest.mark.parametrize(("name", "width"), [("qualtrics_sample.csv", 20), ("qualtrics_legacy.csv", 15)])
def test_real_qualtrics_exports(shared, name, width):
    survey = dtnb.read(shared / "files/exports" / name)
    assert survey.codes.shape == (1, width) and survey["Q1"].label == "This is a multiple choice question."
    assert survey.codes[["Q1", "Q2"]].iloc[0].tolist() == [2, "Hello World!"]
    assert [name for name in survey if "platform" not in survey[name].set_aside] == ["Q1", "Q2"]


def test_a_real_surveymonkey_export(shared):
    path = shared / "files/exports/surveymonkey_starwars.csv"
    survey, raw = dtnb.read(path), pd.read_csv(path, header=None, skiprows=2, encoding="cp1252")
    assert survey.codes.shape == raw.shape == (1186, 38) and len(survey.predictors()) == 37
    for position, name in enumerate(survey):
        expected = raw[position].notna().astype(int) if 3 <= position <= 8 else raw[position]
        assert cells(survey.codes[name]) == cells(expected)
    yoda = survey[survey.names[28]]
    assert yoda.label.endswith("him/her. - Yoda") and yoda.missing == ("Unfamiliar (N/A)",)
    assert (yoda.levels[0], yoda.levels[-1]) == ("Very unfavorably", "Very favorably")
    assert survey["Age"].levels == ("18-29", "30-44", "45-60", "> 60")
