"""Delete, purge and forget. Each leaves a turn as a stub: who, where, when and how it ended."""

import time
from typing import Any

from sqlalchemy import ColumnElement, delete, func, select, update
from sqlalchemy.orm import Session

from bot.core.answer import Outcome
from bot.store import marks, sign_ins
from bot.store.models import Errand, Feedback, Mark, Preference, Route, Schedule, Turn, Via

# Who deleted the turns of a person who was forgotten.
FORGET = "forget"

_BATCH = 2000
_DAY = 86400
# Longer than Slack redelivers an event for.
_ERRAND_DAYS = 2
_DRAWING_SECONDS = 3600

_ROWS: dict[str, Any] = dict.fromkeys(("answer", "explanation", "headline"))
_TEXT: dict[str, Any] = {
    **dict.fromkeys(("typed", "edited", "question", "notes", "sql", "session_id", "response_url")),
    "context": [],
    "options": {},
}


def delete_turn(session: Session, turn_id: int, by: str, now: float) -> list[int]:
    """Erase a turn with every attempt that used its message. Returns their ids."""
    family = _family(session, session.get_one(Turn, turn_id))
    _delete(session, Turn.id.in_(family), by, now)
    return family


def forget(session: Session, user: str, now: float) -> dict[str, int]:
    """Erase what a person asked and was answered, and what they set up. Returns how many of each."""
    theirs = (Turn.user == user) & Turn.erased_at.is_(None)
    counts = {
        "questions": session.scalar(select(func.count()).where(theirs)) or 0,
        "schedules": len(
            session.scalars(delete(Schedule).where(Schedule.user == user).returning(Schedule.id)).all()
        ),
    }
    _delete(session, theirs, FORGET, now)
    session.execute(delete(Feedback).where(Feedback.user == user))
    session.execute(delete(Errand).where(Errand.user == user))
    session.execute(delete(Preference).where(Preference.owner == user))
    return counts


def purge(session: Session, now: float, rows_days: int, questions_days: int) -> bool:
    """Erase one batch of what is past its time. True if there may be more."""
    # A live schedule compares its next run with its last. A paused one may never run again.
    compared_with = select(Schedule.last_answered_id).where(
        Schedule.last_answered_id.is_not(None), Schedule.next_run_at.is_not(None)
    )
    # A run takes its predecessor's place before its message, which shows the comparison, is drawn.
    being_shown = select(Turn.previous_id).where(
        Turn.previous_id.is_not(None), Turn.via == Via.SCHEDULE, Turn.asked_at > now - _DRAWING_SECONDS
    )
    unneeded = Turn.delivered_at.is_not(None) & Turn.id.not_in(compared_with) & Turn.id.not_in(being_shown)

    def batch(condition: ColumnElement[bool], days: int) -> list[int]:
        old = select(Turn.id).where(condition, Turn.asked_at < now - days * _DAY, unneeded)
        return list(session.scalars(old.limit(_BATCH)))

    with_rows = batch(Turn.answer.is_not(None), rows_days)
    with_text = batch(Turn.erased_at.is_(None), questions_days)
    if with_rows:
        session.execute(update(Turn).where(Turn.id.in_(with_rows)).values(_ROWS))
    if with_text:
        _erase(session, Turn.id.in_(with_text), erased_at=now)
    session.execute(
        delete(Errand).where(Errand.created_at < now - _ERRAND_DAYS * _DAY, Errand.done_at.is_not(None))
    )
    # These are stamped with the real time, which `now` need not be.
    session.execute(delete(Mark).where(Mark.kind == marks.Kind.SHARED, Mark.at < time.time() - _DAY))
    sign_ins.purge(session, time.time())
    return _BATCH in (len(with_rows), len(with_text))


def _delete(session: Session, which: ColumnElement[bool], by: str, now: float) -> None:
    _erase(
        session,
        which & Turn.deleted_at.is_(None),
        erased_at=now,
        deleted_at=now,
        deleted_by=by,
        ended_at=func.coalesce(Turn.ended_at, now),
        outcome=func.coalesce(Turn.outcome, Outcome.STOPPED),
    )


def _erase(session: Session, which: ColumnElement[bool], **fields: Any) -> None:
    session.execute(
        update(Feedback).where(Feedback.turn_id.in_(select(Turn.id).where(which))).values(reason=None)
    )
    session.execute(update(Turn).where(which).values(**_ROWS, **_TEXT, **fields))


def _family(session: Session, turn: Turn) -> list[int]:
    """A private answer goes with its shared copy too: once shared, it has no message to be deleted from."""
    family = [turn.id]
    earlier = turn
    while earlier.via in (Via.RETRY, Via.SHARE) and earlier.origin_id:
        origin = session.get_one(Turn, earlier.origin_id)
        if earlier.via == Via.SHARE and origin.route != Route.PRIVATE:
            break
        family.append(origin.id)
        earlier = origin
    later = [turn.id]
    while later := list(
        session.scalars(select(Turn.id).where(Turn.origin_id.in_(later), Turn.via == Via.RETRY))
    ):
        family += later
    return family
