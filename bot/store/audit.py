"""What an operator reads from outside the bot: the audit trail, and where a person is recorded."""

from collections import defaultdict
from typing import Any

from sqlalchemy import func, select, union
from sqlalchemy.orm import Session

from bot.store.models import Feedback, Turn
from bot.store.sign_ins import SignIn, SignInAttempt, SignInLink

_PAGE = 500
_COLUMNS = (
    *(Turn.id, Turn.asked_at, Turn.team, Turn.user, Turn.channel, Turn.thread_ts, Turn.via, Turn.route),
    Turn.message_channel.label("answered_in"),
    Turn.source,
    Turn.target_label.label("target"),
    # A question that never reached a source is there only as it was typed.
    func.coalesce(Turn.question, Turn.typed).label("question"),
    *(Turn.sql, Turn.outcome, Turn.ended_at, Turn.erased_at, Turn.deleted_at, Turn.deleted_by),
)
FIELDS: tuple[str, ...] = (*(column.key for column in _COLUMNS), "feedback")


def page(session: Session, after_id: int) -> list[dict[str, Any]]:
    """The next turns, oldest first. Each page is its own transaction, so a slow reader holds no lock."""
    turns = select(*_COLUMNS).where(Turn.id > after_id).order_by(Turn.id).limit(_PAGE)
    rows = session.execute(turns).all()
    if not rows:
        return []
    feedback: defaultdict[int, list[dict[str, Any]]] = defaultdict(list)
    on_page = Feedback.turn_id.between(rows[0].id, rows[-1].id)
    for given in session.scalars(select(Feedback).where(on_page).order_by(Feedback.turn_id, Feedback.at)):
        rating = "up" if given.good else "down"
        feedback[given.turn_id].append({"user": given.user, "rating": rating, "reason": given.reason})
    return [dict(zip(FIELDS, (*row, feedback[row.id]), strict=True)) for row in rows]


def askers(session: Session, user: str) -> list[str]:
    """The ids under which a person has sign-in records. They name the workspace, so Slack is not needed."""
    theirs = (
        select(asker).where(asker.endswith(f":{user}", autoescape=True))
        for asker in (SignIn.asker, SignInLink.asker, SignInAttempt.asker)
    )
    return list(session.scalars(union(*theirs)))
