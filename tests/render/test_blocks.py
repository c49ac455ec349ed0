import pytest

from bot.render.blocks import actions, button, confirmation, context, header, paragraph, quote
from bot.render.limits import shorten
from bot.render.message import Message
from tests.support.rendering import assert_valid


@pytest.mark.parametrize(
    ("text", "limit", "shown"),
    [
        ("fits", 4, "fits"),
        ("too long", 5, "too …"),
        ("😀😀😀", 4, "😀…"),
        ("paid -$1,200.50 in all", 12, "paid …"),
        ("paid 1 200 000 euros", 10, "paid …"),
        ("about 12M users", 9, "about …"),
        ("rate 1.5e-10 a day", 10, "rate …"),
        ("10, 20, 30, 40", 10, "10, 20, …"),
        ("a\x00\ud800", 9, "a␀\ufffd"),
    ],
)
def test_shorten(text, limit, shown):
    assert shorten(text, limit) == shown


@pytest.mark.parametrize("text", ["", "😀" * 5_000])
def test_each_builder_keeps_within_the_limits(text):
    buttons = [button(text, f"go:{n}", confirm=confirmation(text, text, text)) for n in range(30)]
    for block in (
        paragraph(text),
        quote(text),
        header(text),
        context(*[text[:100]] * 12),
        actions(buttons[0]),
    ):
        assert_valid(Message("x", [block]))
    assert len(actions(*buttons)["elements"]) == 25


def test_a_value_is_never_shortened_into_another():
    with pytest.raises(ValueError, match="value holds at most 2000"):
        button("Go", "go", "1" * 2_001)
