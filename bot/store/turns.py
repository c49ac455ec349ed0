"""A turn's life: waiting, started, ended, delivered. Each step is taken once, whoever tries first."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Text, bindparam, func, or_, select, update
from sqlalchemy.orm import Session, defer

from bot.core.answer import Answer, Outcome
from bot.store import answers
from bot.store.models import Replica, Route, Turn, Via

# Older turns would not fit in any source's history.
_THREAD_DEPTH = 100

WITHOUT_ROWS = defer(Turn.answer, raiseload=True)

# Every question runs these, and building a query costs more than running it.
_KEY = bindparam("key", type_=Text)
_IS_OPEN = Turn.delivered_at.is_(None)
_BY_KEY = select(Turn).where(Turn.key == _KEY)
_IN_THREAD = (
    select(Turn)
    .options(WITHOUT_ROWS)
    .where(or_(Turn.thread == _KEY, Turn.shown_in == _KEY, Turn.key == _KEY))
    .order_by(Turn.id.desc())
    .limit(_THREAD_DEPTH)
)
_OPEN_IN_LANE = select(Turn).options(WITHOUT_ROWS).where(Turn.lane == _KEY, _IS_OPEN).order_by(Turn.id)
_ITS_LANE = select(Turn.lane).where(Turn.id == bindparam("id")).scalar_subquery().correlate(None)
_NEXT_BESIDE = select(func.min(Turn.id)).where(Turn.lane == _ITS_LANE, _IS_OPEN)
_WRITER = select(Turn.writer).where(Turn.id == bindparam("id"))
_COUNT_ASKED = select(func.count()).where(
    Turn.user == bindparam("user"),
    Turn.asked_at >= bindparam("since"),
    Turn.via != Via.SHARE,
    Turn.due_at.is_(None),
    Turn.outcome.is_distinct_from(Outcome.REFUSED),
)


class LeaseLost(Exception):
    """We were silent for so long that another replica has taken the turn over."""


def get(session: Session, turn_id: int) -> Turn | None:
    return session.get(Turn, turn_id)


def existing(session: Session, turn_id: int) -> Turn:
    return session.get_one(Turn, turn_id)


def by_key(session: Session, key: str) -> Turn | None:
    return session.scalar(_BY_KEY, {"key": key})


def in_thread(session: Session, thread: str) -> list[Turn]:
    """The turns asked in a thread, shown in it or at its root, oldest first."""
    return list(reversed(session.scalars(_IN_THREAD, {"key": thread}).all()))


def open_in_lane(session: Session, lane: str) -> list[Turn]:
    return list(session.scalars(_OPEN_IN_LANE, {"key": lane}))


def next_beside(session: Session, turn_id: int) -> int | None:
    """The oldest open turn in this turn's lane."""
    return session.scalar(_NEXT_BESIDE, {"id": turn_id})


def count_open(session: Session) -> int:
    return session.scalar(select(func.count(Turn.lane)).where(_IS_OPEN)) or 0


def asked_since(session: Session, user: str, since: float) -> list[Turn]:
    """A person's turns, oldest first."""
    theirs = (Turn.user == user) & (Turn.asked_at >= since)
    return list(session.scalars(select(Turn).options(WITHOUT_ROWS).where(theirs).order_by(Turn.asked_at)))


def latest_inline(session: Session, user: str, channel: str, since: float) -> Turn | None:
    """The last turn at the top level of a person's DM."""
    inline = (Turn.channel == channel) & (Turn.route == Route.DIRECT) & Turn.thread_ts.is_(None)
    theirs = select(Turn).where(Turn.user == user, Turn.asked_at >= since, inline)
    return session.scalar(theirs.options(WITHOUT_ROWS).order_by(Turn.asked_at.desc()).limit(1))


def count_asked_since(session: Session, user: str, since: float) -> int:
    """The paid questions that a person set off themselves, which a schedule's timed runs are not."""
    return session.scalar(_COUNT_ASKED, {"user": user, "since": since}) or 0


def following(session: Session, turn_id: int, via: Via) -> list[Turn]:
    return list(session.scalars(select(Turn).where(Turn.origin_id == turn_id, Turn.via == via)))


def compared_with(session: Session, turn_ids: Collection[int]) -> list[Turn]:
    """The later runs that show figures of these turns."""
    showing = select(Turn).where(Turn.previous_id.in_(turn_ids), Turn.deleted_at.is_(None))
    return list(session.scalars(showing.options(WITHOUT_ROWS)))


def ended_among(session: Session, turn_ids: Collection[int]) -> list[int]:
    return list(session.scalars(select(Turn.id).where(Turn.id.in_(turn_ids), Turn.ended_at.is_not(None))))


def change(session: Session, /, turn_id: int, *conditions: ColumnElement[bool], **fields: Any) -> Turn | None:
    """The changed turn, or None if it did not meet the conditions."""
    statement = update(Turn).where(Turn.id == turn_id, *conditions).values(fields).returning(Turn)
    return session.scalar(
        statement, execution_options={"synchronize_session": False, "populate_existing": True}
    )


def claim(session: Session, turn_id: int, replica: str) -> Turn | None:
    """Become the writer of the turn's message, unless another living replica is."""
    free = or_(Turn.writer.is_(None), Turn.writer == replica, Turn.writer.not_in(select(Replica.id)))
    return change(session, turn_id, free, writer=replica)


def release(session: Session, turn_id: int, replica: str) -> None:
    change(session, turn_id, leased_to(replica), writer=None)


def leased_to(replica: str | None) -> ColumnElement[bool]:
    return Turn.writer == replica


def check_lease(session: Session, turn_id: int, replica: str | None) -> None:
    if session.scalar(_WRITER, {"id": turn_id}) != replica:
        raise LeaseLost


def start(
    session: Session, /, turn_id: int, now: float, *conditions: ColumnElement[bool], **fields: Any
) -> Turn | None:
    """Record the one attempt. None means that the source must not be called."""
    fresh = Turn.started_at.is_(None) & Turn.ended_at.is_(None)
    return change(session, turn_id, fresh, *conditions, started_at=now, **fields)


def ending_fields(answer: Answer, now: float) -> dict[str, Any]:
    return {
        "ended_at": now,
        "outcome": answer.outcome,
        "session_id": answer.session_id,
        "sql": answer.sql or None,
        "explanation": answer.explanation or None,
        "answer": answers.encode(answer),
    }


def end(
    session: Session,
    /,
    turn_id: int,
    answer: Answer,
    now: float,
    *conditions: ColumnElement[bool],
    **fields: Any,
) -> Turn:
    """The first ending stands. Returns the turn with whichever that was."""
    ended = change(
        session, turn_id, Turn.ended_at.is_(None), *conditions, **ending_fields(answer, now), **fields
    )
    return ended or session.get_one(Turn, turn_id)


def begin_post(session: Session, turn_id: int, replica: str | None, now: float) -> Turn | None:
    """None for a turn that has been deleted."""
    begun = change(session, turn_id, Turn.deleted_at.is_(None), leased_to(replica), posting_at=now)
    if begun is None:
        check_lease(session, turn_id, replica)
    return begun
