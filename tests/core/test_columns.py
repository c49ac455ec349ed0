import pytest

from bot.core.columns import measure_columns
from bot.core.table import Plot, Table
from bot.core.values import Number


def column(name, *digits):
    return Table((name,), tuple((Number(text),) for text in digits), len(digits))


@pytest.mark.parametrize(
    "name",
    [
        "orders",
        "paid",
        "order_count",
        "revenue_per_month",
        "count",
        "",
        "?column?",
        "COUNT(order_id)",
        "number_of_orders",
        "num_orders",
        "revenue_last_year",
        "orders this month",
        "revenue_2024",
        "days",
        "valid",
        "avg_day",
        "revenue_month",
        "売上",
        "# of orders",
    ],
)
def test_a_figure_that_looks_like_a_year_is_still_a_figure(name):
    assert measure_columns(column(name, "2024", "2025")) == (0,)


@pytest.mark.parametrize(
    ("name", "digits"),
    [
        ("id", "7"),
        ("order_id", "9007199254740995"),
        ("customerId", "7"),
        ("Customer ID", "7"),
        ("YEAR", "2027"),
        ("year", "2027.0"),
        ("fiscal_year", "2027"),
        ("order_month", "202701"),
        ("month", "3"),
        ("week_number", "52"),
        ("day_of_week", "6"),
        ("invoice_no", "1001"),
        ("zip", "10115"),
        ("postal_code", "10115"),
        ("status_code", "404"),
    ],
)
def test_numbers_that_name_something_are_labels(name, digits):
    assert measure_columns(column(name, digits)) == ()


def test_figures_may_have_gaps_but_nothing_else():
    one = Number("1")
    rows = (("a", True, None, one, one), ("b", False, None, "n/a", None))
    assert measure_columns(Table(("a", "b", "c", "d", "e"), rows, 2)) == (4,)
    assert measure_columns(Table(("orders",), (), 0)) == ()


def test_a_plot_says_which_columns_are_figures():
    rows = ((Number("1"), Number("2"), Number("3")),)
    columns = ("size", "year", "orders")
    assert measure_columns(Table(columns, rows, 1, plot=Plot("bar", 0, (1,)))) == (1,)
    assert measure_columns(Table(columns, rows, 1, plot=Plot("table"))) == (0, 2)
