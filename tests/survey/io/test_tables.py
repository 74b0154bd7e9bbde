import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dtnb
from dtnb.survey import limits
from dtnb.survey.io.tables.delimited import Delimited
from tests.survey.cells import cells, essence

ROWS = [
    ["age", "income", "city", "trams"],
    ["31", "1234.5", "Leeds, UK", "Agree"],
    ["45", "", "Zürich", "Disagree"],
    ["27", "-980.25", "Zürich", "Strongly agree"],
    ["60", "20500", "Genève", "Agree"],
]
EXPECTED = {
    "age": ("scale", (), [31, 45, 27, 60]),
    "income": ("scale", (), [1234.5, None, -980.25, 20500]),
    "city": ("nominal", ("Genève", "Leeds, UK", "Zürich"), ["Leeds, UK", "Zürich", "Zürich", "Genève"]),
    "trams": ("ordinal", ("Disagree", "Agree", "Strongly agree"), ["Agree", "Disagree", "Strongly agree", "Agree"]),
}


def written(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def with_incomes(*incomes):
    return [[row[0], income, *row[2:]] for row, income in zip(ROWS, ["income", *incomes], strict=True)]


CLEAN = written(ROWS)
FORMS = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "tabs": written(ROWS, delimiter="\t"),
    "bars": written(ROWS, delimiter="|"),
    "sep line": "sep=;\n" + written(ROWS, delimiter=";"),
    "all quoted": "\ufeff" + written(ROWS, quoting=csv.QUOTE_ALL),
    "space after commas": "\n".join(", ".join(f'"{cell}"' for cell in row) for row in ROWS),
    "stray spaces": written([[f" {cell}\xa0" for cell in row] for row in ROWS]),
    "decimal commas": written(with_incomes("1234,5", "", "-980,25", "20500"), delimiter=";"),
    "thousands points": written(with_incomes("1.234,5", "", "-980,25", "20.500"), delimiter=";"),
    "thousands spaces": written(with_incomes("1\xa0234,5", "", "−980,25", "20 500"), delimiter=";"),
    "accounts": written(with_incomes("$1,234.50", "-", "($980.25)", "$20,500")),
    "percent": written(with_incomes("1234.5%", "#N/A", "-980.25 %", "２０５００%")),
    "NA": written(with_incomes("1234.5", "NA", "-980.25", "2.05e4")),
    "refused": written(with_incomes("1234.5", "Refused", "-980.25", "20500")),
    "title": "Tram poll, 2024\n\n" + CLEAN,
    "padded title": "Tram poll,,,\n,,,\n" + CLEAN,
    "title on two lines": '"Tram poll\nof 2024",,,\n' + CLEAN,
    "export details": "Exported:,2024-01-31,by Ann\n" + CLEAN,
    "empty rows": written([*ROWS[:2], [], ["", "", " ", ""], *ROWS[2:], [""] * 4]),
    "empty columns": written([["", *row[:2], "", *row[2:], ""] for row in ROWS]),
    "trailing comma in rows only": written([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
    "total and source": CLEAN + "Total,20754.25,,\n\nSource: our poll\n",
    "questions under names": written(
        [ROWS[0], ["How old are you?", "What do you earn?", "Where?", "More trams?"], *ROWS[1:]]
    ),
    "units": written([ROWS[0], ["-"] * 4, *ROWS[1:]]),
    "case": written([*ROWS[:4], [*ROWS[4][:3], "AGREE."]]),
    "decomposed accents": CLEAN.replace("ü", "u\u0308"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_variation_gives_the_clean_survey(read_text, form):
    assert essence(read_text(FORMS[form])) == EXPECTED


def test_the_same_tree_from_every_kind_of_file(tmp_path, read_text):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"pay": random.uniform(500, 9000, 400).round(2), "trams": random.choice(["Agree", "Neutral", "Disagree"], 400)}
    )
    frame["votes"] = np.where(frame.pay / 9000 + (frame.trams == "Agree") + random.random(400) > 1.2, "Yes", "No")
    clean = read_text(frame.to_csv(index=False))
    untidy = frame.assign(votes=frame.votes.mask(frame.index % 9 == 0, frame.votes.str.lower() + " "))[::-1]
    text = "Our poll\n\n" + untidy.to_csv(index=False, sep=";", decimal=",")
    others = [read_text(text, written_in="utf-16")]
    for name in ("a.sav", "a.xlsx", "a.tsv"):
        clean.save(tmp_path / name)
        others.append(dtnb.read(tmp_path / name))
    tree = dtnb.cart(clean, "votes")
    assert tree.n_leaves > 2
    for other in others:
        pd.testing.assert_frame_equal(dtnb.cart(other, "votes").nodes, tree.nodes)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "utf-8-sig"])
def test_encodings(read_text, encoding):
    assert essence(read_text(FORMS["tabs"], "poll.txt", encoding)) == EXPECTED


def test_gbk_and_chinese_scales(read_text):
    survey = read_text("城市,满意度\n北京,满意\n深圳堃,非常不满意\n北京,一般\n上海,不知道\n", written_in="gbk")
    assert cells(survey.frame["城市"]) == ["北京", "深圳堃", "北京", "上海"]
    assert (survey["满意度"].levels, survey["满意度"].missing) == (("非常不满意", "一般", "满意"), ("不知道",))
    assert "gb18030" in repr(survey.codebook())


@pytest.mark.parametrize("text", ["é", "≥5", "Meë Lédî", "−1 ℃", "€5"])
def test_utf8_is_never_taken_for_another_encoding(read_text, text):
    assert read_text(f"n,x\n1,{text}\n2,b\n")["x"].levels in (("b", text), (text, "b"))


WORDS = {
    "cp932": ["はい", "いいえ", "どちらともいえない", "①そう思う"],
    "cp950": ["滿意", "不滿意", "非常滿意"],
    "gbk": ["满意", "不满意", "深圳堃"],
    "cp949": ["예", "아니요", "보통이다"],
    "cp1250": ["Tak", "Może", "Raczej się zgadzam"],
    "cp1251": ["Да", "Нет", "Затрудняюсь ответить"],
    "cp1254": ["Evet", "Hayır", "Katılıyorum"],
    "cp1252": ["Très satisfait", "Déçu"],
    "cp874": ["ใช่", "ไม่ใช่"],
    "utf-16": ["是", "Peña"],
}


@pytest.mark.parametrize("encoding", WORDS)
@pytest.mark.parametrize("rows", [12, 400])
def test_the_bytes_tell_the_encoding(read_text, encoding, rows):
    words = (WORDS[encoding] * rows)[:rows]
    assert cells(read_text(written([("id", "q1"), *enumerate(words)]), written_in=encoding).codes["q1"]) == words


@pytest.mark.parametrize(
    ("encoding", "words"),
    [("gbk", ["男", "女"]), ("gbk", ["是", "否"]), ("cp1252", ["Under £20,000", "£20,000 or more"])],
)
def test_a_file_with_too_few_words_to_judge_by_is_read_as_it_is_told(read_text, encoding, words):
    survey = read_text(written([("id", "q1"), *enumerate(words * 6)]), written_in=encoding, encoding=encoding)
    assert cells(survey.codes["q1"]) == words * 6


@pytest.mark.parametrize("word", ["São Paulo", "Peña", "It’s fine", "âge", "Köln", "Größe", "18–24", "20°C"])
def test_one_western_cell_far_down(read_text, word):
    text = "n,city\n" + "1,London\n" * 400 + f"2,{word}\n"
    assert set(read_text(text, written_in="cp1252")["city"].levels) == {"London", word}


def test_an_encoding_can_be_named(read_text):
    assert read_text("город\nМосква\n", written_in="cp1251", encoding="cp1251")["город"].levels == ("Москва",)


def test_words_for_nothing_are_answers_except_among_numbers(read_text):
    survey = read_text("pets,code,age,cars\nNone,01,NA,None\nDog,02,30,1\nN/A,10,41,2\nCat,01,n/a,1\n")
    assert cells(survey.frame["pets"]) == ["None", "Dog", "N/A", "Cat"]
    assert cells(survey.frame["code"]) == ["01", "02", "10", "01"]
    assert cells(survey.frame["age"]) == [None, 30, 41, None]
    assert survey["cars"].levels == ("None", "1", "2")


@pytest.mark.parametrize("token", ["NA", "#NULL!", "#N/A", "NULL", "nan", "NaN", ".", "<NA>", r"\N"])
@pytest.mark.parametrize("answers", [('"Yes"', '"No"'), ("YES", "NO"), ("M", "F"), ("TRUE", "FALSE"), ("1", "0")])
def test_a_programs_token_for_no_value_is_missing(read_text, token, answers):
    rows = [answers[0]] * 32 + [answers[1]] * 36 + [token] * 32
    survey = read_text("id,q\n" + "".join(f"{at},{cell}\n" for at, cell in enumerate(rows)))
    assert sorted(survey.frame["q"].value_counts()) == [32, 36] and repr(token) in " ".join(survey["q"].notes)


@pytest.mark.parametrize("places", ["ZA NA DE NO", "NA BW", "NA EMEA APAC"])
def test_na_among_places_is_a_place(read_text, places):
    survey = read_text("place,q\n" + "".join(f"{place},Yes\n{place},NA\n" for place in places.split()))
    assert survey["place"].levels == tuple(sorted(places.split())) and survey["q"].levels == ("Yes",)


@pytest.mark.parametrize(("late", "number"), [("01", 1), ("12345678901234567", None), ("many", None), ("TRUE", None)])
@pytest.mark.parametrize("values", [3, 300])
def test_one_odd_cell_costs_no_variable_wherever_it_stands(read_text, late, number, values):
    rows = [f"{i % values},1" for i in range(500)]
    for at in (0, 500):
        survey = read_text("x,y\n" + "\n".join([*rows[:at], f"{late},2", *rows[at:]]))
        assert survey["x"].is_scale and cells(survey.frame["x"])[at] == number


def test_a_file_large_enough_to_be_parsed_in_parts(read_text):
    n = 400_000
    rows = [f"{i % 7},{'none' if i < 5000 else '1.50'},{i}.25,padding padding\n" for i in range(n)]
    survey = read_text('"two\nlines",words,amount,pad\n' + "".join(rows) + "NA,1.50,0,x\n")
    assert len(survey) == n + 1 and survey["words"].levels == ("none", "1.50")
    assert np.nansum(survey.values("two\nlines")) == sum(i % 7 for i in range(n))
    assert survey.values("amount").sum() == n * (n - 1) / 2 + n / 4


CELLS = [
    "",
    " ",
    "a",
    "a b",
    "是",
    "5'11\"",
    'a""b',
    '""',
    '"a,b"',
    ' "a,b"',
    '"a\nb"',
    '"a\r\n,"',
    '"""a"""',
    '"a,""\n"',
]


@settings(max_examples=200)
@given(
    rows=st.lists(st.lists(st.sampled_from(CELLS), max_size=3), max_size=12),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    positions=st.sampled_from([[0, 1, 2], [2], [0, 2]]),
)
def test_cells_are_cut_as_the_csv_module_cuts_them(rows, ending, positions):
    text = "".join(",".join(row) + ending for row in [["x", "y", "z"], *rows])
    _, *parsed = csv.reader(io.StringIO(text, newline=""), skipinitialspace=True)
    expected = [row + [""] * 3 for row in parsed if "".join(row).strip()]
    columns = Delimited(text.encode(), ",").columns(1, 3, positions)
    for position, (places, texts) in zip(positions, columns, strict=True):
        assert [text.strip(" ") for text in texts.take(places).to_pylist()] == [row[position] for row in expected]


def test_a_quoted_footer_as_wide_as_the_table(read_text):
    assert cells(read_text('x,y\n1,a\n2,b\n"Source: Smith, 2020",\n').frame["x"]) == [1, 2]


def test_bytes_far_down_that_are_not_in_the_named_encoding(read_text):
    with pytest.raises(dtnb.Error, match="not in utf-8"):
        read_text("x,y\n" + "1,a\n" * 9000 + "2,é\n" + "1,a\n", written_in="cp1252", encoding="utf-8")


@pytest.mark.filterwarnings("error")
def test_infinity_in_the_first_cell_raises_no_warning(read_text):
    frame = pd.DataFrame({"ratio": [np.inf, *range(1, 60)]})
    assert dtnb.Survey(frame).codebook().frame.index.tolist() == ["ratio"]
    assert cells(read_text(frame.to_csv(index=False)).frame["ratio"]) == [None, *range(1, 60)]


def test_merged_spellings_and_renamed_columns_are_shown(read_text):
    survey = read_text("Q1,Q1\nYes,1\nyes,2\nYes ,3\nNo,4\n")
    assert cells(survey.codes["Q1"]) == ["Yes", "Yes", "Yes", "No"] and cells(survey.codes["Q1_2"]) == [1, 2, 3, 4]
    notes = survey.codebook().frame["notes"]
    assert "'yes'" in notes["Q1"] and "Renamed" in notes["Q1_2"]


def test_a_stray_word_among_amounts_is_missing_and_noted(read_text):
    survey = read_text("pay;x\n" + "".join(f"{n},50 €;{n % 3}\n" for n in range(2, 60, 2)) + "about 5;1\n")
    assert np.nansum(survey.values("pay")) == 884.5 and "about 5" in repr(survey.codebook())


def test_a_word_among_ids_is_an_id(read_text):
    survey = read_text("short_id\n" + "\n".join(map(str, range(7000, 7300, 3))) + "\nlaura\n")
    assert cells(pd.Series(survey.given["short_id"].codes))[-2:] == ["7297", "laura"] and not survey.predictors()


def test_many_words_among_numbers_are_neither_dropped_nor_categories(read_text):
    survey = read_text("hours\n" + "\n".join(map(str, range(2, 60, 2))) + "\nabout 5" * 6)
    assert not survey.predictors() and "about 5" in repr(survey.codebook())
    mended = survey.declare("hours", measure="scale", missing=["about 5"])
    assert mended.predictors() == ["hours"] and np.nansum(mended.values("hours")) == 870


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("1.200 €|25.000 €|950 €", [1200, 25000, 950]),
        ("€1.200|€2.500", [1200, 2500]),
        ("1.200|25.000|950", [1200, 25000, 950]),
        ("$1,200|$25,350", [1200, 25350]),
        ("1.200,50 €|950 €", [1200.5, 950]),
        ("12.50 €|950 €", [12.5, 950]),
    ],
)
def test_amounts_of_money(read_text, separator, typed, read):
    rows = [("pay", "x"), *((cell, "a") for cell in typed.split("|"))]
    assert cells(read_text(written(rows, delimiter=separator)).codes["pay"]) == read


def test_three_decimals_that_are_no_thousands(read_text):
    survey = read_text("petrol,ratio\n1.789 €,1.200\n1.659 €,25.000\n1.700 €,950.000\n")
    assert (cells(survey.codes["petrol"]), cells(survey.codes["ratio"])) == ([1.789, 1.659, 1.7], [1.2, 25, 950])


def test_ticked_codes_are_no_decimals(read_text):
    rows = [("modes", "ratio"), *[("1,2", "1.234"), ("2", "2"), ("1,3", "3"), ("2,3", "4")] * 6]
    survey = read_text(written(rows))
    assert survey.codes.iloc[0].to_dict() == {"modes - 1": 1, "modes - 2": 1, "modes - 3": 0, "ratio": 1.234}
    with pytest.raises(dtnb.Error, match=r"'1,2' in 'modes' could be a number, or two answers"):
        read_text(written(rows, delimiter=";"))
    assert "modes - 3" in read_text(written(rows, delimiter=";"), decimal=".")
    assert read_text(written(rows, delimiter=";"), decimal=",").codes["modes"][0] == 1.2
    assert "modes - 3" in read_text(written([*rows, ("1,2,3", "5")], delimiter=";"), columns=["modes"])


@pytest.mark.parametrize(
    "dates",
    ["2024-01-31|2024-02-01", "31/01/2024|1/2/2024", "1/31/24|2/1/24", "31.01.24|01.02.24",
     "2024/01/31 12:00:00 AM GMT+1|2024/02/01 12:00:00 AM GMT-5", "31.01.2024|01.02.2024",
     "2024年1月31日|2024/2/1", "31 Jan 2024|1 Feb 2024", "01/31/2024 12:00 AM|02/01/2024 00:00"],
)  # fmt: skip
def test_dates(read_text, dates):
    survey = read_text("day\n" + dates.replace("|", "\n"))
    assert cells(survey.frame["day"]) == [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-01")]


def test_an_unclear_date_is_not_guessed(read_text):
    survey = read_text("day\n01/02/2024\n03/04/2024\n")
    assert cells(survey.codes["day"]) == ["01/02/2024", "03/04/2024"] and not survey.predictors("y")


def test_an_unclear_number_asks(read_text):
    text = "a;b\n1.234;x\n5.678;y\n"
    with pytest.raises(dtnb.Error, match=r"'1.234' in 'a'.*decimal="):
        read_text(text)
    assert cells(read_text(text, decimal=",").frame["a"]) == [1234, 5678]
    assert cells(read_text(text, decimal=".").frame["a"]) == [1.234, 5.678]
    assert cells(read_text("a;b\n1.234;0,5\n5.678;1\n", columns=["a"]).frame["a"]) == [1234, 5678]


def test_headers(read_text):
    assert read_text("1.5,a\n2.5,b\n3.5,a\n", header=False).names == ("V1", "V2")
    assert read_text("a,b\nc,d\ne,f\n", header=2).names == ("c", "d")
    assert read_text("sex,2019,2020\nm,1,2\nf,3,4\n").names == ("sex", "2019", "2020")
    assert read_text(",x\n0,a\n1,b\n").names == ("Unnamed 1", "x")


def test_a_title_with_a_comma_above_a_narrow_table(read_text):
    for rows in ("m,31\nf,45\n", "m,yes\nf,no\n" * 15):
        assert read_text("Tram poll, second wave, by post\n\nsex,x\n" + rows).names == ("sex", "x")
        assert read_text("sex,x\n\n" + rows).names == ("sex", "x")


def test_total_is_an_answer_unless_it_is_a_sum(read_text):
    assert cells(read_text("loss,n\nNone,10\nPartial,5\nTotal,3\n").frame["n"]) == [10, 5, 3]
    assert cells(read_text("loss,n\nNone,10\nPartial,5\nTotal,15\n").frame["n"]) == [10, 5]


def test_shares_among_percentages_are_not_taken_for_them(read_text):
    assert cells(read_text("x,y\n50%,1\n0.2,2\n").codes["x"]) == ["50%", "0.2"]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("18岁|25|40 岁", [18, 25, 40]),
        ("170cm|165 cm", [170, 165]),
        ("170cm|65kg", ["170cm", "65kg"]),
        ("12,5|k. A.|#NV|#WERT!|Weiß nicht", [12.5, None, None, None, None]),
        ("(1)|(2)", ["(1)", "(2)"]),
        ("35-44|35 - 44|35–44|35-44", ["35-44"] * 4),
    ],
)
def test_typed_cells(read_text, written, read):
    assert cells(read_text("x;y\n" + written.replace("|", ";a\n") + ";b\n").codes["x"]) == read


def test_names_under_a_merged_cell(read_text):
    survey = read_text("age,Media,,\n,TV,Radio,Web\n30,1,0,1\n31,0,1,1\n33,1,1,0\n")
    assert [survey[name].title for name in survey] == ["age", "Media (TV)", "Radio", "Web"]


def test_what_is_no_quantity(read_text):
    rows = [f"{13800000000 + 7919 * i},{10115 + i % 3},9:{i:02},{i % 2}" for i in range(40)]
    survey = read_text("Phone,Zip code,start,x\n" + "\n".join(rows))
    assert survey.predictors() == ["Zip code", "x"] and survey["Zip code"].levels == (10115, 10116, 10117)


def test_columns_reads_those_and_the_weight_in_every_row(read_text):
    survey = read_text("a,b,c,w\n1,,x,0.5\n,,,\n2,5,y,1.5\n", columns=["b"], weight="w")
    assert survey.names == ("b", "w") and cells(survey.frame["b"]) == [None, 5]


def test_short_rows_are_noted(read_text):
    survey = read_text("a,b,c\n1,2,3\n4,5\n6,7,8\n")
    assert cells(survey.frame["c"]) == [3, None, 8] and "too few cells" in survey.notes[-1]


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("a.csv", "", {}, "empty"),
        ("a.csv", "\n,,\n", {}, "empty"),
        ("a.csv", "a,b\n", {}, "no rows"),
        ("a.csv", "a,b\n1,2\n3,4,5\n6,7\n", {}, "Line 3 has 3 cells"),
        ("a.csv", "a,b\n1,2\n3,4,5\n6,7\n", {"columns": "a"}, "Line 3 has 3 cells"),
        ("a.csv", 'a,b\n1,x\n2,"y\n3,z\n', {}, "line 3 is never closed"),
        ("a.csv", 'a,b\n1,x\n2,"y\n3,"z"\n', {}, "line 3 is never closed"),
        ("a.csv", 'a,b\r1,x\r2,"y\r3,"z"\r', {}, "line 3 is never closed"),
        ("a.csv", "a,b\n" + "1,2\n" * 200 + "3,4,5\n6\n", {"columns": "a"}, "Line 202 has 3 cells"),
        ("a.csv", "a,b,c\n1,2,3\n4,5,6\n7,", {}, "cut short"),
        ("a.csv", "1.5,a\n2.5,b\n3.5,a\n", {}, "header=False"),
        ("a.csv", "x\n1,5\n2,25\n3,1\n", {}, "separator="),
        ("a.csv", "a\0,\0b\0\n\0", {}, "utf-16-le"),
        ("a.csv", CLEAN, {"encoding": "ascii"}, "encoding="),
        ("a.csv", CLEAN, {"encoding": "utf9"}, "Did you mean"),
        ("a.csv", CLEAN, {"columns": ["agee"]}, "Did you mean 'age'"),
        ("a.csv", CLEAN, {"sheet": 1}, "does not apply"),
        ("a.csv", CLEAN, {"seperator": ";"}, "Did you mean 'separator'"),
        ("a.csv", CLEAN, {"header": 9}, "header=9"),
        ("a.sav", CLEAN, {}, "looks like a text file. Rename it to a.csv"),
        ("a.xlsx", "PK\3\4 and no more", {}, "damaged"),
        ("a.parquet", "PAR1 and no more", {}, "damaged"),
        ("a.docx", CLEAN, {}, "Save it as one of"),
        ("a.csv", "," * 60_000 + "a\n1\n", {}, "limit is 50,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_broken_files_and_options(read_text, name, text, options, message):
    with pytest.raises(dtnb.Error, match=message):
        read_text(text, name, **options)


def test_paths(tmp_path):
    (tmp_path / "wave1.csv").write_text(CLEAN, encoding="utf-8")
    for path, message in [(tmp_path, "folder"), (tmp_path / "wave.csv", "Did you mean.*wave1"), (3, "not int")]:
        with pytest.raises(dtnb.Error, match=message):
            dtnb.read(path)


def test_too_many_rows_are_refused(read_text, monkeypatch):
    monkeypatch.setattr(limits, "MOST_ROWS", 3)
    with pytest.raises(dtnb.Error, match="4 rows, and the limit is 3"):
        read_text(CLEAN)


def test_parquet(tmp_path):
    frame = pd.DataFrame({name: values for name, (_, _, values) in EXPECTED.items()}, index=[5, 3, 9, 1])
    frame.assign(size=pd.Categorical(list("SLSM"), list("SML"), ordered=True)).to_parquet(tmp_path / "a.parquet")
    assert essence(dtnb.read(tmp_path / "a.parquet", columns=list(EXPECTED))) == EXPECTED
    assert essence(dtnb.read(tmp_path / "a.parquet")).pop("size")[:2] == ("ordinal", ("S", "M", "L"))


def test_parquet_dictionaries_long_integers_and_lists(tmp_path):
    frame = pd.DataFrame(
        {
            "trams": pd.Categorical(["Agree", "Disagree", "Neutral"]),
            "city": pd.Categorical(["York", "Bath", "York"], ["York", "Bath"]),
            "key": pd.array([2**60 + 1, 2**60 + 2, None]),
            "tags": [[1], [1, 2], []],
            "sent": pd.date_range("2024-01-31", periods=3, tz="Asia/Shanghai"),
        }
    )
    frame.to_parquet(tmp_path / "a.parquet")
    survey = dtnb.read(tmp_path / "a.parquet")
    assert (survey["trams"].levels, survey["city"].levels) == (("Disagree", "Neutral", "Agree"), ("York", "Bath"))
    assert cells(survey.codes["sent"]) == cells(frame.sent)
    survey.save(tmp_path / "a.csv", labels=False)
    assert cells(dtnb.read(tmp_path / "a.csv").codes["key"]) == [str(2**60 + 1), str(2**60 + 2), None]


ANSWERS = ["a,b", 'say "hi"', "x;y", "two\nlines", "None", "$10-$20", "<5 & x", "是：否", "Zürich", "1|2"]
ANSWERS += ["São Paulo", "深圳堃"]


@settings(max_examples=60)
@given(
    rows=st.lists(
        st.tuples(st.sampled_from(ANSWERS), st.none() | st.integers(-(10**8), 10**8), st.integers(0, 99)),
        min_size=1,
        max_size=12,
    ),
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from([(".", ""), (".", ","), (",", ""), (",", "."), (",", " ")]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gbk", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n"]),
    title=st.sampled_from([[], [["Our poll"], []], [["Our poll", "", ""]]]),
)
def test_generated_tables_keep_their_values(tmp_path_factory, rows, separator, marks, encoding, ending, title):
    foreign = {"gbk": ("Zürich", "São Paulo"), "cp1252": ("是：否", "深圳堃")}.get(encoding, ())
    rows = [("Bath", 150, 7), *(row for row in rows if row[0] not in foreign)]
    style = str.maketrans({".": marks[0], ",": marks[1]})
    typed = [(text, "" if cents is None else f"{cents / 100:,.2f}".translate(style), n) for text, cents, n in rows]
    path = tmp_path_factory.getbasetemp() / "generated.csv"
    text = written([*title, ["answer", "amount", "n"], *typed], delimiter=separator, lineterminator=ending)
    path.write_bytes(text.encode(encoding))
    survey = dtnb.read(path, encoding=None if "utf" in encoding else encoding)
    frame = pd.DataFrame({name: column.codes for name, column in survey.given.items()})
    assert list(zip(*map(cells, (frame.answer, (frame.amount * 100).round(), frame.n)), strict=True)) == rows
