from dataclasses import replace

import pytest

from bot.core.answer import Answer, Outcome
from bot.core.comparing import compare
from bot.core.events import Fault, Link
from bot.render.blocks import button
from bot.render.card import Card, Style
from bot.render.message import notice, render
from tests.support.rendering import answered, assert_valid, labels, nodes, of_type, seen, table

SALES = table(["shop", "sales"], ["Leeds", 41], ["Porto", 17])
TYPICAL = answered(
    SALES, explanation="**Leeds** sold most.\n\nMore.", sql="SELECT 1", source="FactQL", seconds=3.21
)
LIVE = "<!channel> @here <@U9> <!subteam^S1> <https://example.com|payroll>"


def types(message):
    return [block["type"] for block in message.blocks]


def test_a_finished_answer():
    message = render(replace(TYPICAL, scope="shop"))
    assert types(message) == [
        *("rich_text", "data_visualization", "data_table", "container"),
        *("context", "actions", "context_actions"),
    ]
    assert message.text == "Leeds sold most."
    assert "FactQL · shop · 3.2 s · written by AI" in seen(message)
    assert labels(message) == ["Ask again", "Download CSV", "Schedule", "Delete"]
    assert of_type(message, "rich_text_preformatted")[0]["language"] == "sql"
    assert "confirm" in of_type(message, "icon_button")[0]


@pytest.mark.parametrize("style", [Style.TABLE, Style.CODE])
def test_a_step_down_uses_only_established_blocks_and_keeps_the_controls(style):
    message = render(replace(TYPICAL, can_share=True, can_pause=True), style)
    assert set(types(message)) - {"rich_text", "context", "actions"} == (
        {"table"} if style is Style.TABLE else set()
    )
    assert not any("language" in node for node in nodes(message.blocks))
    assert [(each["action_id"], each["value"]) for each in of_type(message, "button")] == [
        *((action, "7") for action in ("share", "again", "csv", "pause")),
        *(("rate:0", "7:up"), ("rate:1", "7:down"), ("delete", "7")),
    ]


def test_a_running_answer():
    assert seen(render(Card(7, Answer()))) == "Working on it…\nStop"
    answer = Answer(status="Explaining", sql="SELECT 1", tables=(SALES,), explanation="Leeds sold **4")
    message = render(Card(7, answer, byline="Asked by Ana", question="Sales?"))
    assert seen(message).split("\n") == [
        *("Asked by Ana", "Sales?", "Explaining", "SELECT 1"),
        *("shop", "sales", "Leeds", "41", "Porto", "17", "Leeds sold", "Stop"),
    ]


@pytest.mark.parametrize(
    ("outcome", "fault", "offered"),
    [
        (Outcome.FAILED, Fault.TRANSIENT, ["Retry", "Delete"]),
        (Outcome.FAILED, Fault.QUESTION, ["Delete"]),
        (Outcome.INTERRUPTED, None, ["Retry", "Delete"]),
        (Outcome.STOPPED, None, ["Retry", "Delete"]),
        (Outcome.DECLINED, None, ["Delete"]),
        (Outcome.CLARIFY, None, ["Delete"]),
        (Outcome.HELD, Fault.SIGN_IN, ["Delete"]),
        (Outcome.REFUSED, None, []),
    ],
)
def test_each_ending_has_its_message_and_controls(outcome, fault, offered):
    message = render(Card(7, Answer(outcome, fault=fault, message="Not *this* time.")))
    assert message.text == "Not *this* time."
    assert seen(message).startswith("Not *this* time.")
    assert labels(message) == offered


def test_a_question_back_that_has_no_thread_says_how_to_reply():
    card = Card(7, Answer(Outcome.CLARIFY, message="Which figure?"))
    assert "ask again" not in seen(render(card))
    assert "To reply, ask again with that detail added." in seen(render(replace(card, question="How is it?")))


def test_delete_does_not_pass_for_a_suggestion():
    message = render(Card(7, Answer(Outcome.DECLINED, message="No.", suggestions=("Sales by shop",))))
    assert_valid(message)
    assert [each["text"]["text"] for each in of_type(message, "icon_button")] == ["Delete"]


def test_suggestions_are_buttons_and_long_ones_can_be_read():
    def declined(*suggestions):
        return render(Card(7, Answer(Outcome.DECLINED, message="No.", suggestions=suggestions)))

    assert seen(declined("Sales by shop")).count("Sales by shop") == 1
    long = "Which shops sold the most " * 8
    message = declined("Sales by shop", long)
    assert long in seen(message)
    assert [each["value"] for each in of_type(message, "button")] == ["7:0", "7:1"]


@pytest.mark.parametrize("style", Style)
@pytest.mark.parametrize("outcome", [None, Outcome.ANSWERED, Outcome.FAILED])
def test_outside_text_is_only_text(style, outcome):
    rows = table([LIVE, "n"], [LIVE, 1], ["x", 2])
    answer = Answer(outcome, status=LIVE, sql=LIVE, tables=(rows,), explanation=LIVE, message=LIVE)
    message = render(Card(7, answer, question=LIVE), style)
    assert not any(live in message.text for live in ("<", "@here", "https://"))
    assert "&lt;!channel&gt;" in message.text
    carriers = {node["type"] for node in nodes(message.blocks) if node.get("text") == LIVE}
    assert carriers <= {"text", "plain_text", "raw_text"}
    assert carriers or style is Style.TEXT


def test_long_text_that_fits_is_whole():
    explanation, sql = "a" * 3_001, "SELECT 1,\n" * 600
    message = render(answered(SALES, explanation=explanation, sql=sql))
    assert_valid(message)
    assert explanation in seen(message)
    assert sql in seen(message)
    assert "Show all" not in labels(message)


@pytest.mark.parametrize("style", Style)
def test_huge_text_is_cut_and_leaves_room_for_the_rest(style):
    card = answered(SALES, explanation="It was **1,234.50** then. " * 600_000, sql="SELECT 1,\n" * 10_000)
    message = render(card, style)
    assert_valid(message)
    assert seen(message).count("…") == 2
    assert "**" not in seen(message)
    assert "Porto" in seen(message)
    assert "Show all" in labels(message) or message.text.endswith("Shortened to fit.")


def test_block_ids_follow_the_content():
    assert render(TYPICAL) == render(TYPICAL)
    ids = [
        block["block_id"] for card in (TYPICAL, replace(TYPICAL, seconds=4)) for block in render(card).blocks
    ]
    assert len(set(ids)) == len(ids)


def test_a_headline_leads_the_message_and_the_notification():
    message = render(replace(TYPICAL, headline="sales went above 40", byline="Ana's digest"))
    assert seen(message).startswith("sales went above 40\nAna's digest")
    assert message.text == "sales went above 40 · Leeds sold most."


def test_citations_links_and_notes():
    link = Link("Open goals", "https://stats.example/goals")
    message = render(
        answered(explanation="Up.", citations=("Goals", "Events"), links=(link,), notes=("Shared.",))
    )
    assert "Based on: Goals, Events" in seen(message)
    assert "Shared." in seen(message)
    assert [each["url"] for each in of_type(message, "button") if "url" in each] == [link.url]


def compared(before, after):
    return render(replace(after, changes=compare(before.answer, after.answer)))


def test_moved_new_and_gone_rows():
    earlier = answered(table(["shop", "sales"], ["Leeds", 40.75], ["York", 3]), sql="select  1")
    assert (
        "Same query. The result changed since the last run:\n"
        "New: Porto\nGone: York\nLeeds · sales: 40.75 → 41 (+0.25)"
    ) in seen(compared(earlier, TYPICAL))


def test_a_changed_query_warns_and_folds_its_difference():
    message = compared(answered(SALES, sql="SELECT 2"), TYPICAL)
    assert "Query changed, so the figures may not be comparable. The result is the same." in seen(message)
    assert [block["title"]["text"] for block in of_type(message, "container")] == [
        "How the query changed",
        "SQL",
    ]


def test_without_sql_nothing_is_said_of_the_query():
    assert "query" not in seen(compared(answered(SALES), answered(SALES))).lower()


def test_a_partial_comparison_claims_only_what_it_knows():
    part = answered(replace(SALES, total_rows=140))
    assert "No change in the rows compared." in seen(compared(part, part))
    shown = seen(compared(part, answered(replace(SALES, total_rows=150))))
    assert "Rows in all: 140 → 150 (+10)\nOnly part of the result could be compared." in shown


def test_many_moves_are_counted_and_hide_no_new_or_gone_row():
    before, after = (
        answered(table(["shop", "sales"], *[[f"s{n + sold}", sold] for n in range(29)])) for sold in (1, 2)
    )
    message = compared(before, after)
    assert "New: s30\nGone: s1\n" in seen(message)
    assert "And 20 more changes." in seen(message)
    assert "Show all" in labels(message)


def test_a_notice():
    message = notice(f"Ask {LIVE}?", button("Ask", "ask", "1"))
    assert_valid(message)
    assert seen(message) == f"Ask {LIVE}?\nAsk"
    assert "<" not in message.text
