from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.markup import attached_text, decode, mentioned_channels, mentioned_users, without_mention


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        (
            "R&amp;D orders &gt; 500 from <http://example.com|example.com>",
            "R&D orders > 500 from example.com",
        ),
        ("closed by <@U2>, <@U3|bo> or <@U4>", "closed by Ana &amp; co, bo or @U4"),
        ("<#C1> <#C1|> <#C2|ops> <#C3>", "#sales #sales #ops #C3"),
        ("<!here> <!subteam^S1|@data> <!subteam^S2>", "@here @data @S2"),
        ("since <!date^1798761600^{date}|1 Jan>", "since 1 Jan"),
        ("<https://example.com/?a=1&amp;b=2|Q&amp;A>", "Q&A (https://example.com/?a=1&b=2)"),
        (
            "<https://example.com/a> <mailto:a@example.com|a@example.com>",
            "https://example.com/a a@example.com",
        ),
        ("<http://orders.id|Orders.ID>", "Orders.ID"),
        ("&amp;lt; &lt;@U2&gt; &copy;", "&lt; <@U2> &copy;"),
        ("a < 5 and b > 3, c <> d, e<f or g>h", "a < 5 and b > 3, c <> d, e<f or g>h"),
    ],
)
def test_decode(text, plain):
    assert decode(text, {"U2": "Ana &amp; co", "C1": "sales"}) == plain


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["<", ">", "&", "amp;", "lt;", "<@U2>", "|"]) | st.text()).map("".join))
def test_typed_text_comes_back_unchanged(typed):
    assert decode(escape(typed, quote=False), {"U2": "Ana"}) == typed


def test_ids_to_look_up():
    text = "<@U2> <@W3|bo> <@U2> &lt;@U9&gt; <#C1> <#C2|> <#C3|ops> <#C1>"
    assert (mentioned_users(text), mentioned_channels(text)) == (["U2", "W3"], ["C1", "C2"])


@pytest.mark.parametrize(
    ("text", "question"),
    [
        *((text, "") for text in ("<@BOT>", " <@BOT> ?", "<@BOT>!", "<@BOT>: <@BOT>")),
        *(
            (f"<@BOT>{mark}revenue", "revenue")
            for mark in (" ", ", ", ": ", ":", " - ", "\xa0— ", "\n", "：")
        ),
        ("*<@BOT|factbot>* revenue", "revenue"),
        ("revenue, <@BOT>?", "revenue?"),
        ("revenue? <@BOT>", "revenue?"),
        ("hey <@BOT>, revenue\n  by month", "hey revenue\n  by month"),
        ("<@BOT> -5 or less", "-5 or less"),
        ("<@BOT> .5 or less", ".5 or less"),
        ("<@BOT> :+1:", ":+1:"),
        ("<@BOT> R&amp;D by <@BOT2>", "R&amp;D by <@BOT2>"),
    ],
)
def test_without_mention(text, question):
    assert without_mention(text, "BOT") == question


def rich(*elements):
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": list(elements)}]}


def test_a_pasted_table_is_read_wherever_it_arrives():
    owner = rich({"type": "text", "text": "led by "}, {"type": "user", "user_id": "U2"})
    link = rich({"type": "link", "url": "http://example.com", "text": "example.com"})
    rows = [
        [{"type": "raw_text", "text": "R&D <@U9>"}, owner, link],
        [{"type": "raw_number", "value": 1.5, "text": "1.50"}, None, {"type": "raw_text", "text": "a|b\nc"}],
    ]
    blocks = [rich({"type": "text", "text": "the question"}), {"type": "table", "rows": rows}]
    for event in ({"blocks": blocks}, {"attachments": [{"blocks": blocks}]}):
        text, unread = attached_text(event)
        assert decode(text, {"U2": "Ana"}) == 'R&D <@U9> | led by Ana | example.com\n1.50 |  | "a|b c"'
        assert unread == ()


def test_forwards_are_read_previews_ignored_and_the_rest_named():
    forward = {
        "is_share": True,
        "from_url": "https://example.com",
        "text": "R&amp;D",
        "files": [{"name": "b.png"}],
    }
    preview = {"from_url": "https://example.com", "text": "A page"}
    event = {"files": [{"name": "a.csv"}, {}], "attachments": [preview, forward, {"is_msg_unfurl": True}, {}]}
    assert attached_text(event) == (
        "Forwarded message:\nR&amp;D",
        ("a.csv", "a file", "b.png", "a forwarded message", "an attachment"),
    )
    assert attached_text({"text": "revenue", "attachments": [preview]}) == ("", ())
