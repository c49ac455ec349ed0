import pytest
from wcwidth import wcswidth

from bot.core.values import Number
from bot.render.card import Style
from bot.render.message import render
from bot.render.text import cell_text, text_table
from tests.support.rendering import answered, assert_valid, grid, labels, of_type, seen, table

EXACT = table(
    ["order_id", "zip", "year", "rate", "amount", "code"],
    *[[9007199254740995, "00731", 2027, Number("0.00004"), Number("12345678901234567.89"), "1e5"]] * 2,
)


@pytest.mark.parametrize("style", Style)
def test_every_digit_is_shown_as_sent(style):
    shown = seen(render(answered(EXACT), style)).split()
    assert {"9007199254740995", "00731", "2027", "0.00004", "12345678901234567.89", "1e5"} <= set(shown)


def test_values_that_are_easily_confused_differ():
    cells = [None, "", " ", "null", "NULL", "(null)", "(empty)", Number("0"), False]
    assert len({cell_text(cell).strip() for cell in cells}) == len(cells)


@pytest.mark.parametrize("style", [Style.NATIVE, Style.TABLE])
def test_empty_names_and_cells_are_accepted(style):
    message = render(answered(table(["", "n", "n"], [None, 0, 1], ["", False, 2], ["x", None, 3])), style)
    assert_valid(message)
    assert grid(message) == [
        ["(empty)", "n", "n"],
        ["(null)", "0", "1"],
        ["(empty)", "false", "2"],
        ["x", "(null)", "3"],
    ]


def test_a_column_with_a_null_still_sorts_as_numbers():
    (block,) = of_type(render(answered(table("ab", ["x", 10], ["y", None], ["z", -9.5]))), "data_table")
    cells = sorted((row[1] for row in block["rows"][1:]), key=lambda cell: cell["value"])
    assert [cell["text"] for cell in cells] == ["(null)", "-9.5", "10"]


def test_no_rows():
    message = render(answered(table("ab")))
    assert "No rows." in seen(message)
    assert "Download CSV" not in labels(message)


def test_a_single_value_is_a_headline():
    message = render(answered(table(["revenue"], [Number("1200.50")])))
    assert [block["text"]["text"] for block in of_type(message, "header")] == ["1200.50"]
    assert not of_type(message, "data_table")
    assert message.text == "revenue: 1200.50"


def test_one_wide_row_is_a_list_of_fields():
    message = render(answered(table("abcd", [1, 2, None, "x"])), Style.TEXT)
    assert message.text.startswith("a: 1\nb: 2\nc: (null)\nd: x\n")
    assert not of_type(render(answered(table("abcd", [1, 2, None, "x"]))), "data_table")


def test_hidden_columns_are_named():
    message = render(answered(table([f"c{n}" for n in range(25)], *[range(25)] * 10)))
    assert "5 columns not shown: c20, c21, c22, c23, c24" in seen(message)
    assert len(grid(message)) == 11
    assert "Show all" in labels(message)


def test_long_text_is_shortened_before_any_row_or_number():
    message = render(answered(table("ab", *[["word " * 400, Number("1" * 40)]] * 10)))
    assert [(text[-1], number) for text, number in grid(message)[1:]] == [("…", "1" * 40)] * 10
    assert "Show all" in labels(message)


def test_a_number_too_long_to_show_is_not_shown_in_part():
    message = render(answered(table("ab", ["x", Number("1" * 20_000)], ["y", 2])))
    assert grid(message)[1] == ["x", "(long number)"]
    assert "Show all" in labels(message)


def test_part_of_a_result_says_so_everywhere():
    rows = [[f"Shop {n}", 100 - n] for n in range(10)]
    message = render(answered(table(["shop", "sales"], *rows, total=140, partial_advice="Narrow it.")))
    assert "10 of 140 rows. Narrow it." in seen(message)
    assert of_type(message, "data_visualization")[0]["title"] == "Sales by shop (10 of 140)"
    assert "Download CSV (10 of 140)" in labels(message)


def test_an_unknown_total_is_not_invented():
    assert "First 2 rows." in seen(render(answered(table("ab", "xy", "zw", truncated=True))))


def test_rows_left_out_are_counted():
    message = render(answered(table("ab", *[["x", n] for n in range(100_000)])))
    assert "200 of 100000 rows." in seen(message)
    assert "Show all" in labels(message)


def test_only_the_first_table_is_a_table_block():
    message = render(answered(table("ab", "xy", "zw"), table("cd", "pq", "rs", title="Second")))
    assert grid(message)[0] == ["a", "b"]
    assert "Second" in seen(message)
    assert "r    s" in seen(message)


def test_a_text_table_is_aligned_with_each_value_whole():
    values = ["東京支店", "a|b", r"C:\tmp", "👩‍👩‍👧", "1 High St\nLeeds", "\x1b[31m", "  x"]
    lines = text_table(table(["name", "n"], *[[value, 1] for value in values])).splitlines()
    assert len({wcswidth(line) for line in lines}) == 1
    shown = [line.removesuffix("1").rstrip() for line in lines[2:]]
    assert shown == [*values[:4], "1 High St↵Leeds", "␛[31m", "  x"]


def test_one_long_cell_does_not_pad_every_row():
    assert len(text_table(table("ab", ["x" * 100_000, 1], *[["y", 2]] * 1_000))) < 110_000
