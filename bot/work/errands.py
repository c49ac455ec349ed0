"""Accepting an errand, and the check that every click passes."""

import math
from collections.abc import Mapping
from enum import StrEnum
from typing import Any

from sqlalchemy.orm import Session

from bot.core.answer import Outcome
from bot.render.card import Action
from bot.render.message import notice
from bot.slack.audience import is_dm
from bot.slack.messages import Whereabouts
from bot.store import errands, turns
from bot.store.models import Errand, Route, Turn
from bot.work.context import Denied, Work
from bot.work.queue import Workflow

_REPEAT_SECONDS = 10
_REMEMBERED = ("turn_id", "argument", "channel", "thread_ts", "message_ts", "response_url")


class Chore(StrEnum):
    """An errand that no button starts. The rest are named by their `Action`."""

    HELP = "help"
    NEW = "new"
    THANKS = "thanks"
    SETTINGS = "settings"
    HINT = "hint"
    OFFER = "offer"
    NOTICE = "notice"
    WAITING = "waiting"
    DRAW = "draw"
    WITHDRAW = "withdraw"
    LINKED = "linked"
    SAVE_SETTINGS = "save_settings"
    SAVE_SCHEDULE = "save_schedule"
    REASON = "reason"


def errand_for(kind: Action | Chore, where: Whereabouts, **fields: Any) -> Errand:
    place = {"channel": where.channel, "thread_ts": where.thread_ts, "response_url": where.response_url}
    return Errand(kind=kind.value, user=where.user, **place, **{"argument": "", "details": {}, **fields})


def where_of(errand: Errand) -> Whereabouts:
    return Whereabouts(errand.user, errand.channel, errand.thread_ts, errand.response_url)


def memo_of(click: Errand) -> dict[str, Any]:
    """What a form has to remember of the click that opened it."""
    return {name: getattr(click, name) for name in _REMEMBERED}


def errand_from(kind: Chore, user: str, memo: Mapping[str, Any]) -> Errand:
    return Errand(kind=kind.value, user=user, details={}, **{name: memo[name] for name in _REMEMBERED})


def submit(session: Session, work: Work, errand: Errand, *, once: str | None = None) -> None:
    """Store and queue it, unless it repeats a click, or the one thing named by `once`."""
    errand.created_at = work.clock()
    errand.key = f"{errand.kind}:{once}" if once else _click_key(errand)
    if errands.add(session, errand, math.inf if once else _REPEAT_SECONDS):
        work.queue.add(session, Workflow.ERRAND, errand.id, _lane(errand))


def _click_key(errand: Errand) -> str:
    return f"{errand.kind}:{errand.turn_id}:{errand.argument}:{errand.user}"


def _lane(errand: Errand) -> str:
    """What touches an answer keeps its order, so that Delete leaves no file behind. Stop never waits."""
    if errand.kind in (Action.STOP, Chore.WAITING):
        return f"errand:{errand.id}"
    return f"turn:{errand.turn_id}" if errand.turn_id else f"person:{errand.user}"


def notify(
    session: Session, work: Work, user: str, text: str, *, once: str, channel: str | None = None
) -> None:
    """A DM, or a message in a channel, that goes out if the caller's transaction commits."""
    submit(
        session, work, errand_for(Chore.NOTICE, Whereabouts(user, channel), details={"text": text}), once=once
    )


async def reply(work: Work, errand: Errand, text: str, *buttons: dict[str, Any]) -> None:
    await work.slack.messages.tell(where_of(errand), notice(text, *buttons))


async def turn_down(work: Work, errand: Errand, text: str) -> None:
    """The person may put the cause right and click again at once."""
    await work.database.write(errands.free_key, errand.id, _click_key(errand))
    await reply(work, errand, text)


async def check_person(work: Work, user: str, channel: str | None) -> None:
    if refusal := await work.slack.audience.refusal(user, channel):
        raise Denied(refusal)


async def clicked_turn(work: Work, click: Errand) -> Turn:
    """The turn that a button names, if the button is that turn's and the person may use the bot."""
    turn = await work.database.read(turns.get, click.turn_id or 0)
    if turn is None or not _belongs_to(click, turn):
        raise Denied("That button doesn't belong to an answer that you can see.")
    await check_person(work, click.user, turn.channel)
    if turn.deleted_at:
        raise Denied("That answer has been deleted.")
    return turn


def _belongs_to(click: Errand, turn: Turn) -> bool:
    """A turn's message serves all who see it. Home, private replies and prompts serve only the asker."""
    if click.message_ts and turn.message_ts:
        return (click.channel, click.message_ts) == (turn.message_channel, turn.message_ts)
    if click.message_ts and turn.posting_at and turn.route == Route.PLACE:
        # Slack shows a post before we have stored its address.
        return click.channel == turn.channel
    prompted_in_dm = is_dm(click.channel or "") and turn.outcome == Outcome.HELD
    return turn.user == click.user and (click.channel in (None, turn.channel) or prompted_in_dm)


def private_url(click: Errand) -> str | None:
    """What replaces or removes the clicked message, if nobody else can see that."""
    return None if click.message_ts else click.response_url


def require_question(work: Work, turn: Turn) -> None:
    if turn.outcome == Outcome.REFUSED:
        raise Denied("I didn't keep that question. Type it again to ask it.")
    if turn.erased_at:
        days = work.settings.factbot_keep_questions_days
        raise Denied(f"I keep a question for {days} days, and this one is older. Type it again to ask it.")


def require_rows(work: Work, turn: Turn) -> None:
    if turn.outcome is None:
        raise Denied("That answer isn't finished yet.")
    if turn.answer is None:
        days = work.settings.factbot_keep_rows_days
        raise Denied(
            f"I keep an answer's rows for {days} days, and this one is older. Ask again for fresh ones."
        )
