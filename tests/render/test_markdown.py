import pytest

from bot.render.draft import settled
from bot.render.flat import read
from bot.render.markdown import markdown
from tests.support.rendering import nodes


def styled(source):
    return [
        (node["text"], *node["style"]) for node in nodes(markdown(source)) if type(node.get("style")) is dict
    ]


def kinds(source):
    return [element["type"].removeprefix("rich_text_") for element in markdown(source)[0]["elements"]]


@pytest.mark.parametrize(
    "source",
    [
        "2*3*4 = 24",
        "2**3**2",
        "5 *3* 2",
        "2 **3** 4",
        "price*qty*1.2 and 5*(a+b)*2",
        "COUNT(*) over COUNT(*)",
        "SELECT o.*, c.* FROM o",
        "total_net_spend, __init__ and 1_000_000",
        "10~~20~~30, or ~5 to ~10",
        "5`10`",
        "> 100 orders\n>= 5 items",
        "- 5% since May",
        "100\n- 20\n+ 5\n= 85",
        "2024. That was the peak",
        "007. Bond",
        "# of orders: 5",
        "# 1 seller",
        "&#49;0 and AT&amp;T",
        r"C:\tmp\_old\*.csv on \\server\share, \d+\.\d+",
        "ends in C:\\tmp\\\nnext line",
        "**/tmp/** and src/**/a**/b",
        "[1]: 500",
        "a[1](2)",
        "<b>5</b> < 6 <!-- 7 -->",
        "https://example.com/_a_/b*c*",
        "| a | b |\n|---|---|\n| 1 | 2 | 3 |",
        ">" * 40 + " deep words",
    ],
)
def test_what_only_looks_like_markup_stays_as_typed(source):
    assert read(markdown(source)) == source
    assert styled(source) == []


def test_emphasis_and_code():
    assert styled("In 2024 **310** visits (*up*), ~~12~~, `a*b*c`, ***all***, $**5**, **3**x") == [
        ("310", "bold"),
        ("up", "italic"),
        ("12", "strike"),
        ("a*b*c", "code"),
        ("all", "bold", "italic"),
        ("5", "bold"),
        ("3", "bold"),
    ]


def test_a_page_can_be_bold():
    assert styled("**/pricing** beat **/** and **/posts/ten-tips**.") == [
        (page, "bold") for page in ("/pricing", "/", "/posts/ten-tips")
    ]


def test_an_escaped_marker_is_shown_without_its_backslash():
    assert read(markdown(r"5 \* 3 in total\_spend")) == "5 * 3 in total_spend"


def test_headings_lists_quotes_and_code():
    source = "## Sales\nUp.\n\n- north\n  - Leeds\n- south\n\n> So they say\n\n```sql\nSELECT  *\n```"
    assert kinds(source) == ["section", "list", "list", "list", "quote", "preformatted"]
    assert styled(source) == [("Sales", "bold")]
    assert read(markdown(source)) == "Sales\nUp.\n• north\n    • Leeds\n• south\n“So they say”\nSELECT  *"


def test_a_list_may_start_its_items_with_figures():
    assert read(markdown("- 5 were late\n- 3 were lost")) == "• 5 were late\n• 3 were lost"


@pytest.mark.parametrize("source", ["1. a\n2. b", "1. a\n1. b\n1. c", "3. a\n3. b\n5. c"])
def test_list_items_keep_their_numbers(source):
    assert set(kinds(source)) == {"list"}
    assert read(markdown(source)) == source


def test_a_table_is_aligned():
    assert read(
        markdown("| City | Visits |\n|---|---|\n| **Lisbon** | 310 |\n| Braga | 9.50 |")
    ).splitlines() == [
        "City      Visits",
        "------  --------",
        "Lisbon       310",
        "Braga       9.50",
    ]


def test_a_link_shows_its_address():
    source = "See [payroll](https://example.com/a?b=1) and ![x](https://example.com/x.png)"
    assert (
        read(markdown(source)) == "See payroll (https://example.com/a?b=1) and x (https://example.com/x.png)"
    )


@pytest.mark.parametrize(
    ("draft", "shown"),
    [
        ("Sales were 1,2", "Sales were "),
        ("Sales were -$1.", "Sales were "),
        ("Sales were 1,200 in", "Sales were 1,200 in"),
        ("Sales were **1,200", "Sales were "),
        ("Sales were **1,200*", "Sales were "),
        ("Sales were **1,200**", "Sales were **1,200**"),
        ("In `order_", "In "),
        ("Using COUNT(*) and a * b on net_spend", "Using COUNT(*) and a * b on net_spend"),
        ("See [the page](https://exa", "See "),
        ("Top:\n-", "Top:"),
        ("Top:\n| a | b |\n|--", "Top:"),
        ("| a |\n|---|\n| 1 |\n| 2", "| a |\n|---|\n| 1 |"),
        ("```\nLIMIT 1", "```\nLIMIT "),
    ],
)
def test_a_draft_holds_back_what_is_unfinished(draft, shown):
    assert settled(draft) == shown


def test_a_draft_read_one_character_at_a_time_only_grows():
    whole = (
        "Lisbon sent **1,310** visits, *up* 12.5% on `2026-01`.\n\n- Braga: 95 visits\n- Porto: 7 visits\n"
    )
    shown = [read(markdown(settled(whole[:end]))).rstrip() for end in range(len(whole) + 1)]
    assert all(shown[-1].startswith(text) for text in shown)
    assert shown == sorted(shown, key=len)
