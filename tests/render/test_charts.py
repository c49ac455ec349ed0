from datetime import date, timedelta

import pytest

from bot.core.table import Plot
from bot.core.values import Number
from bot.render.card import Style
from bot.render.message import render
from bot.render.pictures import draw, picture_specs
from tests.support.rendering import answered, assert_valid, labels, of_type, seen, table


def chart_of(result):
    """The kind, the categories and each series' values; or None."""
    for block in of_type(render(answered(result)), "data_visualization"):
        chart = block["chart"]
        series = {each["name"]: [point["value"] for point in each["data"]] for each in chart["series"]}
        return chart["type"], chart["axis_config"]["categories"], series
    return None


def daily(days, title="Visits by day", kind="line"):
    rows = [[str(date(2026, 1, 1) + timedelta(n)), 100 + n] for n in range(days)]
    return table(["day", "Visits"], *rows, title=title, plot=Plot(kind, 0, (1,)))


def test_categories_are_bars_named_by_name_and_not_by_id():
    result = table(["customer_id", "name", "spend"], [9, "Ana", 30.5], [4, "Bo", -2])
    assert chart_of(result) == ("bar", ["Ana", "Bo"], {"spend": [30.5, -2]})


@pytest.mark.parametrize(
    "periods",
    [
        [2024, 2025, 2026],
        ["2025-11", "2025-12", "2026-01"],
        ["2026-01-01", "2026-02-01", "2026-03-01"],
        ["2026-01-31", "2026-02-28", "2026-03-31"],
        ["2026-02-27", "2026-02-28", "2026-03-01"],
        ["2025-Q4", "2026-Q1", "2026-Q2"],
        ["2025-W52", "2026-W01", "2026-W02"],
        ["2026-01-01 23:00", "2026-01-02 00:00", "2026-01-02 01:00"],
    ],
)
def test_a_time_series_is_a_line_in_order(periods):
    result = table(["period", "sales"], *reversed(list(zip(periods, [1, 2, 3], strict=True))))
    assert chart_of(result) == ("line", list(map(str, periods)), {"sales": [1, 2, 3]})


def test_several_measures_are_several_series():
    result = table(["shop", "sales", "costs"], ["a", 10, 4], ["b", 20, 9])
    assert chart_of(result) == ("bar", ["a", "b"], {"sales": [10, 20], "costs": [4, 9]})


def test_a_second_label_splits_the_series():
    rows = [[f"2026-0{month}", shop, month * n] for month in (1, 2, 3) for n, shop in enumerate("ab", 1)]
    result = table(["month", "shop", "sales"], *rows)
    assert chart_of(result) == ("line", ["2026-01", "2026-02", "2026-03"], {"a": [1, 2, 3], "b": [2, 4, 6]})


MISLEADING = {
    "ids": table(["name", "order_id"], ["a", 1], ["b", 2]),
    "years": table(["name", "year"], ["a", 2020], ["b", 2021]),
    "a null": table(["name", "sales"], ["a", 1], ["b", None]),
    "a missing month": table(["month", "sales"], ["2026-01", 1], ["2026-02", 2], ["2026-04", 3]),
    "a missing pair": table(["shop", "kind", "sales"], ["a", "x", 1], ["a", "y", 2], ["b", "x", 3]),
    "repeated labels": table(["name", "sales"], ["a", 1], ["a", 2], ["b", 3]),
    "labels that collide": table(["name", "sales"], ["x" * 30 + "a", 1], ["x" * 30 + "b", 2]),
    "mixed scales": table(["name", "sales", "rate"], ["a", 9000, 0.2], ["b", 7000, 0.3]),
    "past a float": table(["name", "sales"], ["a", Number("12345678901234567.89")], ["b", 2]),
    "one row": table(["name", "sales"], ["a", 1]),
}


@pytest.mark.parametrize("why", MISLEADING)
def test_no_chart_where_it_would_mislead(why):
    assert chart_of(MISLEADING[why]) is None


def test_pictures_are_for_what_slack_cannot_draw():
    listed = table("ab", ["x", 1], ["y", 2], plot=Plot("table"))
    card = answered(daily(20), daily(21), listed, daily(3), daily(3))
    assert [position for position, _ in picture_specs(card.answer)] == [1, 4]
    assert len(of_type(render(card), "data_visualization")) == 2


@pytest.mark.parametrize("kind", ["line", "bar"])
def test_a_picture_has_every_point(kind):
    ((_, spec),) = picture_specs(answered(daily(120, kind=kind)).answer)
    assert [point["value"] for point in spec["data"]["values"]] == list(range(100, 220))
    assert draw(spec).startswith(b"\x89PNG")


def test_a_picture_leaves_gaps_and_its_rows_show_what_it_could_not():
    rows = [["a'); x", 1], ["a'); x", "12%"], ["c", None]]
    odd = table(["x", "a.b[0]"], *rows, plot=Plot("bar", 0, (1,)))
    card = answered(odd, daily(3), pictures=((0, "F0CHART001"),))
    ((_, spec),) = picture_specs(card.answer)
    points = [(point["label"], point["value"]) for point in spec["data"]["values"]]
    assert points == [("a'); x", 1), ("a'); x (2)", None), ("c", None)]
    assert draw(spec).startswith(b"\x89PNG")
    assert "12%" in seen(render(card))


def test_an_uploaded_picture_is_shown():
    message = render(answered(daily(120), pictures=((0, "F0CHART001"),)))
    assert_valid(message)
    assert of_type(message, "image")[0]["slack_file"] == {"id": "F0CHART001"}
    assert len(of_type(message, "data_table")[0]["rows"]) == 121


@pytest.mark.parametrize("style", Style)
def test_no_chart_is_silently_dropped(style):
    titles = [f"Chart {letter}" for letter in "ABCDEFGHI"]
    message = render(answered(*(daily(120, title) for title in titles)), style)
    shown = seen(message) + "".join(block["caption"] for block in of_type(message, "data_table"))
    assert [title for title in titles if title not in shown] == []
    assert style is Style.TEXT or {"Download CSV", "Show all"} <= set(labels(message))


def test_charts_that_stand_for_their_rows_say_once_where_those_are():
    message = render(answered(daily(3), daily(4)))
    assert len(of_type(message, "data_visualization")) == 2
    assert seen(message).count("Show all has the rows") == 1
    assert "Show all" in labels(message)
