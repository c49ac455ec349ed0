"""Tell a chat about the turns that it has not seen, in the same call as the question."""

from collections.abc import Sequence

from bot.core.question import PastTurn
from bot.core.values import clean
from bot.sources.wire import shorten

_MAX_CHARACTERS = 4096
_OPENING = "Earlier in this conversation:\n\n"


def caught_up(question: str, turns: Sequence[PastTurn]) -> str:
    closing = f"New question: {question}"
    room = _MAX_CHARACTERS - len(_OPENING) - len(closing)
    accounts: list[str] = []
    for turn in reversed(turns):
        account = _account(turn)
        room -= len(account)
        if room < 0:
            break
        accounts.append(account)
    return clean(_OPENING + "".join(reversed(accounts)) + closing if accounts else question)


def _account(turn: PastTurn) -> str:
    """Each part is one line, so that no earlier turn can pose as the new question."""
    parts = (("Q", turn.question, 1200), ("SQL", turn.sql, 1600), ("A", turn.explanation, 400))
    return (
        "".join(f"{mark}: {shorten(' '.join(text.split()), limit)}\n" for mark, text, limit in parts) + "\n"
    )
