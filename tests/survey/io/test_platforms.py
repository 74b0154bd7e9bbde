"""The exports written here are invented, in each platform's layout."""

import pandas as pd
import pyreadstat
import pytest

import dtnb
from dtnb.survey.notes import Remark, SetAside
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


@pytest.mark.parametrize("imports", [IMPORTS, "", f"\n{IMPORTS}\n"], ids=["ids", "no ids", "spaced out"])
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


def records(survey):
    return [name for name in survey if survey[name].set_aside is SetAside.ADMINISTRATIVE]


@pytest.mark.parametrize("statuses", [("Survey Preview", "Survey Test", "Spam", "Offline"), ("1", "2", "8", "16")])
@pytest.mark.parametrize("columns", [None, ["Q1"]])
def test_qualtrics_previews_tests_and_spam_are_left_out_and_counted(read_text, statuses, columns):
    rows = [f"2024-01-31,{status},R_{at},{'Yes' if at > 2 else 'asdf'}\n" for at, status in enumerate(statuses)]
    head = "StartDate,Status,ResponseId,Q1\nStart Date,Response Type,Response ID,Do you?\n"
    survey = read_text(head + "".join(rows) + rows[3].replace("Yes", "No"), columns=columns)
    assert cells(survey.codes["Q1"]) == ["Yes", "No"] and survey["Q1"].levels == ("No", "Yes")
    assert "Previews, tests and spam left out: 3." in survey.notes
    only_tests = read_text(head + "".join(rows[:3]))
    assert len(only_tests) == 3 and "Every row is a preview, a test or spam." in only_tests.notes


def test_qualtrics_previews_in_its_spss_export(tmp_path):
    frame = pd.DataFrame({"StartDate": [1.0] * 3, "Status": [1.0, 0, 0], "ResponseId": list("abc"), "Q1": [9.0, 1, 2]})
    pyreadstat.write_sav(frame, tmp_path / "a.sav")
    assert cells(dtnb.read(tmp_path / "a.sav", columns="Q1").codes["Q1"]) == [1, 2]


def test_qualtrics_questions_with_names_like_its_records(read_text):
    questions = ["Ad_Version", "WHAT_TO_DO", "Screen_Resolution"]
    own = ["Q5_Browser", "Q5_Version", "Q5_Operating System", "Q5_Resolution", "Q1_DO_1", "FL_4_DO", "pets_DO"]
    labels = ["Text"] * 11 + ["Pets? - Display Order"]
    rows = [["StartDate", "ResponseId", *questions, *own], labels, *(["2024-01-31", "R_1", *x * 10] for x in "ab")]
    assert read_text("\n".join(map(",".join, rows))).predictors() == questions


def test_an_older_qualtrics_export_joins_tick_boxes_with_a_bare_dash(read_text):
    survey = read_text(
        "V1,V2,Q1_1,Q1_2,Q2_1,Q2_2\n"
        "ResponseID,ResponseSet,Which take-aways?-Stir-fry,Which take-aways?-Pizza,Rate-Price,Rate-Speed\n"
        "R_1,Default,1,,1,2\nR_2,Default,1,1,3,1\nR_3,Default,,1,2,\nR_4,Default,,,2,2\n"
    )
    assert cells(survey.frame["Q1_1"]) == ["Yes", "Yes", "No", None] and cells(survey.frame["Q2_2"]) == [2, 1, None, 2]
    assert (survey["Q1_1"].group, survey["Q1_1"].label) == ("Which take-aways?", "Which take-aways? - Stir-fry")


def test_surveymonkey_with_its_header_rows_joined(read_text):
    survey = read_text("RespondentID,Pets? - Cat,Pets? - Dog,Age\n11,Cat,,30\n12,,Dog,41\n13,Cat,Dog,52\n")
    assert cells(survey.frame["Pets? - Dog"]) == ["No", "Yes", "Yes"]


def test_wenjuanxing_items_keep_their_stems(read_text):
    names = ["1、请评价重要程度—薪资", "1、晋升", "2、请评价满意度—薪资", "2、晋升", "3、用什么(微信)", "3、(微博)"]
    survey = read_text(f"序号,{','.join(names)}\n1,1,2,3,4,1,0\n2,5,4,3,2,0,1\n3,1,1,2,2,-3,-3\n")
    labels = ["请评价重要程度 - 薪资", "请评价重要程度 - 晋升", "请评价满意度 - 薪资", "请评价满意度 - 晋升"]
    assert [survey[name].label for name in names] == [*labels, "用什么 - 微信", "用什么 - 微博"]
    assert survey["1、晋升"].title != survey["2、晋升"].title and cells(survey.frame["3、(微博)"]) == ["否", "是", None]


@pytest.mark.parametrize(
    "start",
    [
        "Response ID,Date submitted,Last page,Start language,Seed",
        "id,submitdate,lastpage,startlanguage,seed",
        "id. Response ID,submitdate. Date submitted,lastpage. Last page,startlanguage. Start language,seed. Seed",
        "Antwort ID,Datum Abgeschickt,Letzte Seite,Start-Sprache,Zufallsgeneratorstartwert",
    ],
)
def test_limesurvey(read_text, start):
    survey = read_text(
        f"{start},Seed type?,R&amp;D <b>roles</b>? [Lead],Roles? [Other],Total time,Question time: q1\n"
        "1,2024-01-31,2,en,881,Rye,Yes,,30.5,3\n2,,1,de,72,Oat,N/A,,12.1,4\n3,2024-01-31,2,en,5,Rye,No,Chef,44,5\n"
    )
    lead = "R&amp;D <b>roles</b>? [Lead]"
    assert survey.predictors() == ["Seed type?", lead] and cells(survey.frame[lead]) == ["Yes", None, "No"]
    assert survey[lead].label == "R&D roles ? - Lead" and survey["Roles? [Other]"].set_aside is SetAside.TYPED


def test_kobotoolbox(read_text):
    survey = read_text(
        "start;deviceid;_1_Age;water;water/tap;water/well;water.source;_gps_latitude;_uuid;_status;_index\n"
        "2024-01-31T10:08:54.905+03:00;collect:a;30;tap well;1;1;x;3.1;u1;submitted_via_web;1\n"
        "2024-01-31T10:18:54.905+03:00;collect:b;41;well;0;1;y;3.2;u2;submitted_via_web;2\n"
        "2024-01-31T10:28:54.905+03:00;collect:a;52;tap;1;0;x;3.3;u3;submitted_via_web;3\n"
    )
    assert survey.predictors() == ["_1_Age", "water/tap", "water/well", "water.source"]
    assert cells(survey.frame["water/tap"]) == ["Yes", "No", "Yes"] and survey["water/tap"].group == "water"


def test_redcap(read_text, tmp_path):
    text = (
        "record_id,redcap_event_name,intake_timestamp,course_complete,race___1,race___2,intake_complete,age,end_complete\n"
        "1,base,2024-01-31 10:00,1,1,0,2,30,0\n2,base,[not completed],0,0,1,0,41,2\n3,later,,1,1,1,2,52,1\n"
    )
    survey = read_text(text)
    assert survey.predictors() == ["course_complete", "race___1", "race___2", "age"]
    assert cells(survey.frame["race___2"]) == ["No", "Yes", "Yes"]
    survey.save(tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_text("utf-8-sig") == text
    labelled = read_text("Record ID,Race (choice=White),Complete?\n1,Checked,Complete\n2,Unchecked,Incomplete\n")
    assert [labelled[name].label for name in labelled.predictors()] == ["Race - White"]


def test_a_redcap_data_dictionary_serves_as_the_codebook(read_text, tmp_path):
    (tmp_path / "dictionary.csv").write_text(
        'Variable / Field Name,Form Name,Field Type,Field Label,"Choices, Calculations, OR Slider Labels"\n'
        'record_id,a,text,Id,\nintro,a,descriptive,Welcome,\nsex,a,radio,Your sex,"0, Female | 1, Male, or other"\n'
        'smokes,a,yesno,<b>Do you smoke?</b>,\npets,a,checkbox,Pets,"1, Cat | -2, Dog"\nbmi,a,calc,BMI,[a]/[b]\n'
    )
    text = "record_id,sex,smokes,pets___1,pets____2,bmi,a_complete\n1,0,1,1,0,22.5,2\n2,1,0,0,1,31,2\n"
    survey = read_text(text, codebook=tmp_path / "dictionary.csv")
    assert survey.frame.iloc[1].tolist()[1:6] == ["Male, or other", "No", "No", "Yes", 31]
    assert [survey[name].label for name in ("smokes", "pets____2")] == ["Do you smoke?", "Pets - Dog"]


def test_microsoft_forms(read_text):
    survey = read_text(
        "ID,Start time,Completion time,Email,Name,Last modified time,Modes?,Points - Modes?,Age?\n"
        "1,1/31/24 10:00:01,1/31/24 10:03:01,anonymous,,,Bus;Bike;,1,30\n"
        "2,1/31/24 11:00:01,1/31/24 11:03:01,a@b.example,Ann,,Bike;,0,41\n"
        "3,1/31/24 12:00:01,1/31/24 12:03:01,anonymous,,,Bus;,0,52\n"
    )
    assert survey.predictors() == ["Modes? - Bike", "Modes? - Bus", "Age?"]
    assert cells(survey.frame["Modes? - Bus"]) == ["Yes", "No", "Yes"]


@pytest.mark.parametrize("stamp", ["Timestamp", "Marca temporal", "タイムスタンプ"])
def test_google_forms(read_text, stamp):
    survey = read_text(
        f"{stamp},Email Address,Rate us [Price],Rate us [Speed]\n"
        "01/02/2024 10.00.01,a@b.example,Good,Poor\n01/02/2024 10.00.01,c@b.example,Poor,Fair\n"
    )
    assert records(survey) == [stamp, "Email Address"] and survey["Rate us [Speed]"].group == "Rate us"


def test_a_plain_table_is_no_platforms(read_text):
    survey = read_text("id,Timestamp,seed,start,end,task_complete,Status\n1,a,1,3,4,1,Spam\n2,b,2,5,7,0,Ham\n")
    assert len(survey) == 2 and not records(survey) and not any("export" in note for note in survey.notes)


def test_limesurvey_tick_boxes_are_told_from_grids(read_text):
    survey = read_text(
        "id,lastpage,Pets? [Cat],Pets? [Dog],Do you? [Run],Do you? [Swim],Rate [A],Rate [B]\n"
        "1,2,Oui,Non,Oui,,Bien,Mal\n2,2,N/A,N/A,Non,Oui,Mal,Mal\n3,2,Non,Oui,Oui,Non,Bien,Bien\n"
    )
    assert [name for name in survey if survey[name].has(Remark.TICK_BOX)] == ["Pets? [Cat]", "Pets? [Dog]"]
