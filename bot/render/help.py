"""The short help."""

from collections.abc import Sequence

from bot.render.blocks import bullets, context, rich_text, section, span
from bot.render.message import Message

_LEAD = "Ask me a data question, in your own words:"


def help_message(examples: Sequence[str], personal_titles: Sequence[str], note: str = "") -> Message:
    ways = [
        ("@factbot …", "in a channel. I answer in the thread, which takes follow-ups."),
        ("/ask …", "for an answer that only you see, and can share."),
        ("/ask public: …", "for an answer in the channel."),
        ("/ask settings", "shows which data I use here."),
        *(
            (f"/ask {word}", f"signs you {way} {title}.")
            for title in personal_titles
            for word, way in (("connect", "in to"), ("disconnect", "out of"))
        ),
        ("new", "in our DM starts a fresh conversation."),
    ]
    body = rich_text(
        section(span(_LEAD, "bold")),
        bullets(*(section(span(example)) for example in examples)),
        section(span("Message me, or type:", "bold")),
        bullets(*(section(span(typed, "code"), span(f" {effect}")) for typed, effect in ways)),
    )
    return Message(_LEAD, [body, *([context(note)] if note else [])])
