import pytest
from hypothesis import given
from hypothesis import strategies as st

from dtnb.survey.numbers import parse_amount, parse_number


@given(st.floats(allow_nan=False, allow_infinity=False) | st.integers(-(10**30), 10**30))
def test_whatever_python_prints_is_read_back(number):
    assert parse_number(repr(number)) == parse_number(repr(number).replace(".", ","), ",") == number


@given(st.integers(-(10**12), 10**12), st.sampled_from([".,", ". ", ".'", ",.", ",\xa0"]))
def test_thousands_in_every_style(cents, marks):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(".,", marks))
    assert parse_number(text, marks[0]) == cents / 100


@pytest.mark.parametrize(
    "text", ["", "-", "nan", "inf", "1e999", "1,2", "1,23", "1_000", "1-2", "10²", "$5", "9" * 5000]
)
def test_what_is_no_number(text):
    assert parse_number(text) is None


@pytest.mark.parametrize(
    ("text", "amount"),
    [("-$5", (-5, "$")), ("$-5", (-5, "$")), ("5-", (-5, "")), ("R$ 1,200", (1200, "R$")), ("１８岁", (18, "岁")),
     ("2.5 %", (2.5, "%")), ("$5%", None), ("$", None), ("5 or more", None), ("(a)", None)],
)  # fmt: skip
def test_amounts(text, amount):
    assert parse_amount(text) == amount
