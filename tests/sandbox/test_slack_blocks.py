"""The stand-in's rules for blocks and views, on both sides of each limit."""

import pytest

from bot.sandbox.slack import Version
from bot.sandbox.slack.blocks import check_message, check_view
from bot.sandbox.slack.live import find_live


def pt(text):
    return {"type": "plain_text", "text": text}


def md(text, verbatim=True):
    return {"type": "mrkdwn", "text": text, "verbatim": verbatim}


def section(text):
    return {"type": "section", "text": md(text)}


def markdown(text):
    return {"type": "markdown", "text": text}


def rich(*elements):
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": list(elements)}]}


def words(text):
    return rich({"type": "text", "text": text})


def cell(text):
    return {"type": "raw_text", "text": text}


def table(rows=2, columns=1, text="x"):
    return {"type": "table", "rows": [[cell(text)] * columns] * rows}


def data_table(rows=2, columns=1, text="x"):
    return table(rows, columns, text) | {"type": "data_table", "caption": "c"}


def chart(labels=("Jan",), series=1):
    points = [{"label": label, "value": -3} for label in labels]
    plot = {
        "type": "bar",
        "series": [{"name": f"s{n}", "data": points} for n in range(series)],
        "axis_config": {"categories": list(labels)},
    }
    return {"type": "data_visualization", "title": "Orders", "chart": plot}


def pie(value):
    return chart() | {"chart": {"type": "pie", "segments": [{"label": "EMEA", "value": value}]}}


def actions(*elements):
    return {"type": "actions", "elements": list(elements)}


def button(label="Go", **fields):
    return {"type": "button", "text": pt(label), **fields}


def menu(kind, count):
    return {"type": kind, "options": [{"text": pt("o"), "value": str(n)} for n in range(count)]}


def container(*children):
    return {"type": "container", "title": pt("SQL"), "child_blocks": list(children)}


def modal(*blocks, title="Form"):
    return {"type": "modal", "title": pt(title), "submit": pt("Save"), "blocks": list(blocks)}


def field(element):
    return {"type": "input", "label": pt("Field"), "element": element}


LIMITS = {
    "blocks": (50, lambda n: [{"type": "divider"}] * n),
    "blocks made of markdown": (50, lambda n: [markdown("# h\n" * (n - 1) + "one\n\nrun of prose")]),
    "section": (3000, lambda n: [section("x" * n)]),
    "section in UTF-16 units": (1500, lambda n: [section("😀" * n)]),
    "fields": (10, lambda n: [{"type": "section", "fields": [md("x")] * n}]),
    "context": (10, lambda n: [{"type": "context", "elements": [pt("x")] * n}]),
    "header": (150, lambda n: [{"type": "header", "text": pt("x" * n)}]),
    "block id": (255, lambda n: [{"type": "divider", "block_id": "x" * n}]),
    "buttons": (25, lambda n: [actions(*[button()] * n)]),
    "button label": (75, lambda n: [actions(button("x" * n))]),
    "button value": (2000, lambda n: [actions(button(value="x" * n))]),
    "overflow": (5, lambda n: [actions(menu("overflow", n))]),
    "select": (100, lambda n: [actions(menu("static_select", n))]),
    "markdown": (12_000, lambda n: [markdown("x" * n)]),
    "table rows": (100, lambda n: [table(n)]),
    "table columns": (20, lambda n: [table(columns=n)]),
    "table characters": (10_000, lambda n: [table(1, text="x" * n)]),
    "data table rows": (201, lambda n: [data_table(n)]),
    "tables": (1, lambda n: [table(), data_table()][:n]),
    "pipe tables": (1, lambda n: [markdown("a|b\n-|-\n1|2\n\n" * n)]),
    "folded tables": (1, lambda n: [table(), container(table())][:n]),
    "charts": (2, lambda n: [chart()] * n),
    "points": (20, lambda n: [chart([str(i) for i in range(n)])]),
    "series": (12, lambda n: [chart(series=n)]),
    "chart label": (20, lambda n: [chart(["x" * n])]),
    "children": (10, lambda n: [container(*[section("x")] * n)]),
    "total": (11_340, lambda n: [data_table(text="x" * 5000), words("x" * (n - 10_001))]),
    "total beside markdown": (13_200, lambda n: [markdown("x" * 10_000), words("x" * (n - 10_000))]),
}


@pytest.mark.parametrize("name", LIMITS)
def test_each_limit_admits_its_figure_and_no_more(name):
    most, build = LIMITS[name]
    assert check_message(build(most), "text") == []
    assert check_message(build(most + 1), "text")


@pytest.mark.parametrize(
    ("blocks", "complaint"),
    [
        ([], "no_text"),
        ({"type": "divider"}, "invalid_blocks_format"),
        (["divider"], "must provide an object"),
        ([section("")], "must be more than 0 characters [json-pointer:/blocks/0/text/text]"),
        ([words("")], "must be more than 0 characters"),
        ([table(text="")], "must be more than 0 characters"),
        ([table(text=12)], "must provide a string"),
        ([table() | {"rows": [[{"type": "raw_number", "text": "1"}]]}], "missing required field: value"),
        ([data_table(1)], "at least 2"),
        ([data_table() | {"rows": [[cell("a")], [cell("a"), cell("b")]]}], "same number of cells"),
        ([data_table() | {"rows": [[words("a")], [cell("a")]]}], "header"),
        ([data_table() | {"column_settings": []}], "invalid additional property"),
        ([chart(["Jan", "Jan"])], "unique"),
        ([pie(0)], "greater than 0"),
        ([pie(float("nan"))], "must provide a number"),
        ([container(data_table())], "unsupported type"),
        ([{"type": "alert", "text": md("x")}], "unsupported type"),
        ([actions(button(action_id="a"), button(action_id="a"))], "action_id already exists"),
        ([{"type": "divider", "block_id": "a"}] * 2, "block_id already exists"),
    ],
)
def test_a_malformed_message_is_refused_with_its_reason(blocks, complaint):
    assert complaint in check_message(blocks, None)[0]


def test_the_text_of_an_edit_is_counted_in_bytes():
    assert check_message([], "é" * 2000) == []
    assert check_message([], "é" * 2001)[0].startswith("msg_too_long")


@pytest.mark.parametrize(
    ("view", "complaint"),
    [
        (modal(title="x" * 25), "less than 25"),
        (modal(table()), "unsupported type"),
        ({"type": "home", "blocks": [chart()]}, "unsupported type"),
        ({"type": "home", "blocks": [section("x")] * 101}, "no more than 100"),
        ({"type": "home", "blocks": [section("x" * 3000)] * 90}, "view_too_large"),
        ({"type": "modal", "title": pt("t"), "blocks": [field({"type": "timepicker"})]}, "submit"),
        (modal(field({"type": "timepicker", "initial_time": "9:00"})), "pattern"),
        (modal(field({"type": "number_input"})), "is_decimal_allowed"),
        (modal(field({"type": "plain_text_input", "initial_value": "x" * 3001})), "less than 3001"),
        (
            modal(field(menu("radio_buttons", 2) | {"initial_option": {"text": pt("z"), "value": "0"}})),
            "match",
        ),
        (modal(field({"type": "conversations_select", "filter": {"include": ["dm"]}})), "valid enum"),
    ],
)
def test_a_malformed_view_is_refused_with_its_reason(view, complaint):
    assert complaint in check_view(view)[0]


def test_sound_views_pass():
    assert check_view(modal(words("x"), field(menu("radio_buttons", 2)))) == []
    assert check_view({"type": "home", "blocks": [data_table(), container(table())]}) == []


def test_plain_is_what_a_reader_would_read():
    blocks = [section("a &lt; <https://example.com|b>"), table(1, 2, "&lt;"), pie(12), actions(button())]
    version = Version(0, "only for the notification", blocks)
    assert version.plain == "a < b\n&lt; | &lt;\nOrders\nEMEA: 12\nGo"
    assert version.buttons == ["Go"]


@pytest.mark.parametrize(
    ("block", "live"),
    [
        (section("<!channel>"), [("ping", "<!channel>")]),
        (section("&lt;!channel&gt; @here https://example.com"), []),
        ({"type": "section", "text": md("@here", verbatim=False)}, [("ping", "@here")]),
        (markdown("[a](https://example.com/x)"), [("unfurl", "https://example.com/x")]),
        (rich({"type": "user", "user_id": "U0SAMPLE01"}), [("ping", "<@U0SAMPLE01>")]),
        (words("<!channel> https://example.com"), []),
        (table(text="<!channel>"), []),
    ],
)
def test_only_markup_is_live(block, live):
    assert list(find_live("", [block], {})) == live
