import json
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.values import Number, clean, dumps, loads, to_cell


@pytest.mark.parametrize(
    "text", ["9007199254740995", "12345678901234567.89", "0.00004", "1.50", "1E+5", "-0", "NaN", "9" * 5000]
)
def test_numbers_keep_every_character(text):
    assert loads(text) == Number(text)
    assert dumps(loads(f'{{"n": [{text}]}}')) == f'{{"n": [{text}]}}'


def test_only_finite_numbers_have_a_value():
    assert Number("0.1").value == Decimal("0.1")
    assert [Number(text).value for text in ("NaN", "-Infinity", "1e" + "9" * 30)] == [None] * 3


def test_cells_keep_their_kind():
    cells = map(to_cell, loads(r'[null, "", 0, false, "1e5", {"a": [1.10, "\u0000"]}, "a\u0000\ud83d"]'))
    assert list(cells) == [None, "", Number("0"), False, "1e5", r'{"a": [1.10, "\u0000"]}', "a␀\ufffd"]


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters() | st.sampled_from("\x00\ud800\udfff")))
def test_clean_text_can_be_stored_and_loses_nothing_else(text):
    cleaned = clean(text)
    assert b"\x00" not in cleaned.encode()
    assert all(a == b or a == "\x00" or "\ud800" <= a <= "\udfff" for a, b in zip(text, cleaned, strict=True))


@settings(derandomize=True, deadline=None)
@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
        max_leaves=10,
    )
)
def test_any_json_survives_a_round_trip(value):
    text = json.dumps(value, ensure_ascii=False)
    assert dumps(loads(text)) == text
