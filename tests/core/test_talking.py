import pytest

from bot.core.talking import Heard, addresses_others, ends_in_question, hear, is_pleasantry


@pytest.mark.parametrize(
    "text",
    [
        "thanks!",
        ":+1:",
        ":+1::skin-tone-3:",
        "ok great, thank you 🙏",
        "👍🏽",
        "❤️",
        "👩\u200d💻",
        "+1",
        "THANKS A LOT :)",
        "*Perfect*",
        "got it.",
        "good to know",
        "That’s exactly what I needed",
        "thanks <@BOT>",
        "thank you so much &lt;3",
        "Merci beaucoup",
        "this is great",
    ],
)
def test_pleasantries(text):
    assert is_pleasantry(text)


@pytest.mark.parametrize(
    "text",
    [
        "yes",
        "no",
        "2026",
        "thanks, and by month?",
        "ok, EMEA",
        "ok do it",
        "all",
        "this",
        "ok?",
        "?",
        "€",
        "+10",
        "+1%",
        "10:30:00",
        "東京",
        "<@U2>",
        "",
        "no thanks",
        ":+1: by month",
        "goods",
        "great britain",
    ],
)
def test_anything_that_may_ask_or_answer_is_no_pleasantry(text):
    assert not is_pleasantry(text)


@pytest.mark.parametrize(
    ("text", "addressed"),
    [
        ("<@U2> is this right?", True),
        ("is this right <@U2>?", True),
        ("cc <@U2>", True),
        ("one for <@U2>", True),
        ("<!here> look", True),
        ("fyi <!subteam^S1|@data>", True),
        ("deals closed by <@U2>, right <@U3>?", True),
        ("and deals closed by <@U2>?", False),
        ("<@BOT> in <#C1> since <!date^1^{date}|1 Jan>", False),
        ("&lt;@U2&gt;", False),
    ],
)
def test_addresses_others(text, addressed):
    assert addresses_others(text, "BOT") == addressed


def test_ends_in_question():
    assert all(
        map(ends_in_question, ["why?", "why?! \n", "*why?*", "why? :thinking_face: 🤔 <@U2>", "なぜ？"])
    )
    assert not any(map(ends_in_question, ["", "why? never mind", "<https://example.com/?>"]))


@pytest.mark.parametrize(
    ("text", "has_asked", "talked_past", "heard"),
    [
        ("and by month?", True, False, Heard.FOLLOW_UP),
        ("yes", True, False, Heard.FOLLOW_UP),
        ("and by month?", False, False, Heard.ASIDE),
        ("and by month?", True, True, Heard.ASIDE),
        ("<@U2> is this right?", True, False, Heard.ASIDE),
        ("<@U2> :eyes:", True, False, Heard.ASIDE),
        ("thanks!", True, False, Heard.PLEASANTRY),
        (":+1:", False, True, Heard.PLEASANTRY),
        ("", True, False, Heard.PLEASANTRY),
    ],
)
def test_hear(text, has_asked, talked_past, heard):
    assert hear(text, bot_user_id="BOT", has_asked=has_asked, talked_past=talked_past) == heard
