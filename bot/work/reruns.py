"""New turns that start from an old one. Each inherits its audience."""

from typing import Any

from sqlalchemy.orm import Session

from bot.core.answer import Outcome
from bot.slack.messages import Whereabouts
from bot.store import turns
from bot.store.database import lock
from bot.store.models import Route, Turn, Via
from bot.work import intake
from bot.work.context import Work

_SUBJECT = ("source", "target_id", "target_label", "target_channel", "options")
_QUESTION = ("typed", "question", "context")
_MESSAGE = ("message_channel", "message_thread_ts", "message_ts", "shown_in")


def same_question(origin: Turn) -> dict[str, Any]:
    return _copied(origin, *_SUBJECT, *_QUESTION) | {"origin_id": origin.id, "first_id": origin.first_run}


def ask_beside(
    session: Session, work: Work, origin: Turn, key: str, via: Via, where: Whereabouts, fields: dict[str, Any]
) -> Turn | None:
    """A new message in the old one's conversation. From Home it goes to the person's DM."""
    turn = intake.new_turn(work, key, where.user, via, origin.channel, **_copied(origin, *_SUBJECT) | fields)
    turn.thread_ts, turn.route, turn.response_url = origin.thread_ts, origin.route, where.response_url
    thread, turn.origin_id = origin.thread, origin.id
    if origin.route == Route.PLACE and origin.shown_in:
        thread, turn.thread_ts = origin.shown_in, origin.message_thread_ts or origin.message_ts
    if where.thread_ts and origin.route != Route.PRIVATE:
        # A private note belongs in the thread that was clicked in.
        turn.response_url = None
    if where.channel is None and origin.route != Route.DIRECT:
        turn.route = Route.DM
    intake.put_in_thread(turn, thread, turns.in_thread(session, thread))
    if origin.route == Route.DIRECT and origin.thread_ts is None:
        turn.lane = f"{work.team}:{origin.channel}"
    return intake.accept(session, work, turn)


def retry(session: Session, work: Work, origin_id: int, response_url: str | None = None) -> Turn | None:
    """Ask once more in the same message. None if that has been done already."""
    lock(session, f"retry:{origin_id}")
    origin = session.get_one(Turn, origin_id)
    if origin.replaced or origin.erased_at:
        return None
    attempt = len(turns.following(session, origin.id, Via.RETRY))
    turn = intake.new_turn(
        work,
        f"retry:{origin.id}:{attempt}",
        origin.user,
        Via.RETRY,
        origin.channel,
        **same_question(origin),
        **_copied(origin, "thread", "thread_ts", "lane", "route", "notes"),
        response_url=response_url or origin.response_url,
        replaces_reply=response_url is not None,
    )
    if origin.route == Route.PLACE and origin.shown_in and origin.thread_ts is None:
        turn.lane = origin.shown_in
    if intake.accept(session, work, turn) and turn.outcome != Outcome.REFUSED:
        origin.replaced = True
        for name in _MESSAGE:
            setattr(turn, name, getattr(origin, name))
    return turn


def share(session: Session, work: Work, origin: Turn, key: str) -> bool:
    """Post a stored answer where it was asked, with no new call. False if it is there already."""
    copies = turns.following(session, origin.id, Via.SHARE)
    if any(copy.deleted_at is None and copy.route == Route.PLACE for copy in copies):
        return False
    ending = _copied(origin, "outcome", "sql", "explanation", "answer", "thread_ts")
    turn = intake.new_turn(
        work, key, origin.user, Via.SHARE, origin.channel, **same_question(origin), **ending
    )
    turn.ended_at = turn.asked_at
    intake.accept(session, work, turn)
    return True


def _copied(turn: Turn, *names: str) -> dict[str, Any]:
    return {name: getattr(turn, name) for name in names}
