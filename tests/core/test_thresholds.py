import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.thresholds import parse_threshold


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        (" 1500 ", "1500"),
        ("−2.50", "-2.50"),
        ("- $1,200.50", "-1200.50"),
        ("$ -5", "-5"),
        ("+.5", "0.5"),
        ("10,000", "10000"),
        ("1\u202f234,56\xa0€", "1234.56"),
        ("1.234.567", "1234567"),
        ("1.234,5", "1234.5"),
        ("1’000", "1000"),
        ("₹1,00,000", "100000"),
        ("１２．５", "12.5"),
        ("0.050", "0.050"),
        ("1.125", "1.125"),
        ("12345678901234567890123456789012.89", "12345678901234567890123456789012.89"),
    ],
)
def test_numbers_as_people_type_them(typed, number):
    assert parse_threshold(typed) == number


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("25.000", "25000 or 25"),
        ("-1.500", "-1500 or -1.5"),
        ("5%", "as the column shows it"),
        ("9" * 101, "limit is 100"),
        *((typed, "separators") for typed in ("1,5", "0,125", "12,34,5", "1.2.3", "1 2")),
        *((typed, "in digits") for typed in ("", "$", ".", "10k", "NaN", "1e9", "10²", "--5", "1_000")),
    ],
)
def test_a_doubtful_number_is_refused_with_the_reason(typed, message):
    with pytest.raises(ValueError, match=message):
        parse_threshold(typed)


@settings(derandomize=True, deadline=None)
@given(st.integers(-(10**40), 10**40), st.sampled_from(["", ",", " ", "'"]), st.sampled_from(["", ".25"]))
def test_grouping_changes_no_digit(whole, separator, decimals):
    assert parse_threshold(f"{whole:,}".replace(",", separator) + decimals) == f"{whole}{decimals}"
