import numpy as np
import pandas as pd
import pytest

import dtnb
from dtnb import Variable
from dtnb.model import Wave

OWNS = Variable("q", "nominal", levels=(2, 1), labels={1: "Yes", 2: "No", 9: "Refused"}, missing=(9,))
WORDS = Variable("q", "nominal", levels=("No", "Yes"))
AGE = Variable("q", "scale", labels={97: "97 or older", 99: "Not telling"}, missing=(99,), missing_ranges=((-9, -1),))


def wave(values, **declared):
    return dtnb.Survey(pd.DataFrame({"q": values})).declare("q", **declared)


@pytest.mark.parametrize(
    "values",
    [
        [1, 2, 9, None],
        ["1", "2.0", " 9", ""],
        ["Yes", "No", "Refused", None],
        ["yes ", "NO", "refused", " "],
        pd.Categorical(["Yes", "No", None, None], ["Maybe", "Yes", "No"]),
        ["Yes", 2, 9.0, None],
    ],
)
def test_codes_and_labels_in_any_form(values):
    match = wave(values).match(OWNS)
    assert match.values.tolist() == [1, 0, -1, -1] and match.unseen == {}


def test_labelled_codes_match_a_variable_of_words():
    assert wave([1, 2, 9], labels=OWNS.labels, missing=[9]).match(WORDS).values.tolist() == [1, 0, -1]


def test_unseen_answers_are_told_from_missing_ones():
    match = wave([3, 1, None, 3, 4], measure="nominal", labels={3: "Maybe"}).match(OWNS)
    assert match.values.tolist() == [-1, 1, -1, -1, -1]
    assert {answer: rows.tolist() for answer, rows in match.unseen.items()} == {"Maybe": [0, 3], 4: [4]}


def test_labels_that_look_like_codes():
    cars = Variable("q", "ordinal", levels=(1, 2, 3), labels={1: "0", 2: "1", 3: "2"})
    for values in ([1, 2, 3], ["0", "1", "2"], [0, 1, 2]):
        assert wave(values).match(cars).values.tolist() == [0, 1, 2]
    for values in (["1"], [1, 2], [0, 1, 3]):
        with pytest.raises(dtnb.Error, match="codes or labels"):
            wave(values).match(cars)
    assert wave([1, 2], labels=cars.labels).match(cars).values.tolist() == [0, 1]
    assert wave(pd.Categorical(["1", "2"], cars.answers)).match(cars).values.tolist() == [1, 2]


def test_a_scale_whose_labels_are_other_numbers():
    likely = Variable("q", "scale", labels={code: str(code - 1) for code in range(1, 12)})
    assert (
        wave([0, 5, 10]).match(likely).values.tolist() == wave([1, 6, 11]).match(likely).values.tolist() == [1, 6, 11]
    )
    with pytest.raises(dtnb.Error, match="codes or labels"):
        wave([5, 6]).match(likely)


def test_a_shared_label_needs_its_code():
    party = Variable("q", "nominal", levels=(3, 4), labels={3: "Other", 4: "Other"})
    assert wave(["Other (4)", "Other (3)"]).match(party).values.tolist() == [1, 0]
    with pytest.raises(dtnb.Error, match="more than one code"):
        wave(["Other"]).match(party)


def test_a_changed_meaning_is_refused_but_not_a_changed_spelling():
    assert wave([1, 2], labels={1: "1. YES", 2: "no"}).match(OWNS).values.tolist() == [1, 0]
    with pytest.raises(dtnb.Error, match="meant 'Yes' and now means 'No'"):
        wave([1, 2], labels={1: "No", 2: "Yes"}).match(OWNS)


@pytest.mark.parametrize("values", [[30, 97, 99, -8], ["30", "97 or older", "Not telling", "NA"]])
def test_non_answers_are_never_numbers(values):
    np.testing.assert_array_equal(wave(values).match(AGE).values, [30, 97, np.nan, np.nan])


def test_this_waves_own_non_answers_and_measure():
    np.testing.assert_array_equal(wave([30, 888], measure="nominal", missing=[888]).match(AGE).values, [30, np.nan])


@pytest.mark.parametrize("empty", [[None, None], [np.nan, np.nan], pd.Series([None, None], dtype="str")])
def test_an_empty_column_is_missing(empty):
    assert wave(empty).match(OWNS).values.tolist() == [-1, -1] and np.isnan(wave(empty).match(AGE).values).all()


def test_text_for_numbers_and_absent_columns():
    with pytest.raises(dtnb.Error, match=r"'q' should hold numbers.*'thirty'"):
        Wave(wave(["30", "thirty"])).matched([AGE], [0])
    with pytest.raises(dtnb.Error, match="no column 'height'"):
        wave([1]).match(Variable("height", "scale"))


def test_a_spelling_that_the_reader_merged(read_text):
    grown_on = read_text("q\nYes\nYes\nyes.\nNo\n")["q"]
    assert wave(["yes.", "No"]).match(grown_on).values.tolist() == [1, 0]


def test_a_code_that_lost_its_zero():
    assert wave([2, 1]).match(Variable("q", "nominal", levels=("01", "02"))).values.tolist() == [1, 0]
