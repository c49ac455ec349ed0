"""How the bot is used and rated."""

from dataclasses import dataclass

from sqlalchemy import func, literal_column, select
from sqlalchemy.orm import Session

from bot.core.answer import Outcome
from bot.store.database import lock
from bot.store.models import Feedback, Turn, Usage, Via
from bot.store.turns import WITHOUT_ROWS

_DAY = 86400
_RUNS_READ = 10


@dataclass(frozen=True)
class Summary:
    people: int
    outcomes: dict[str, int]
    # Means over answered questions: from the question to its ending, and the bot's own part of that.
    seconds: float
    added_seconds: float
    declined: list[Turn]
    disliked: list[tuple[Turn, str | None]]


def count(session: Session, turn: Turn, seconds: float, added_seconds: float) -> None:
    key = {"day": int(turn.asked_at // _DAY), "user": turn.user, "outcome": turn.outcome}
    lock(session, f"usage:{turn.user}")
    row = session.get(Usage, key)
    if row is None:
        row = Usage(**key, questions=0, seconds=0.0, added_seconds=0.0)
        session.add(row)
    row.questions += 1
    row.seconds += seconds
    row.added_seconds += added_seconds


def rate(session: Session, turn_id: int, user: str, good: bool, reason: str | None, now: float) -> None:
    session.merge(Feedback(turn_id=turn_id, user=user, good=good, reason=reason, at=now))


def recent(session: Session, user: str, most: int) -> list[Turn]:
    """A person's own latest questions, each once however often it was asked again."""
    theirs = select(Turn).where(
        Turn.user == user,
        Turn.question.is_not(None),
        Turn.schedule_id.is_(None),
        Turn.via != Via.SHARE,
        Turn.replaced.is_(False),
    )
    newest: dict[int, Turn] = {}
    for turn in session.scalars(
        theirs.options(WITHOUT_ROWS).order_by(Turn.id.desc()).limit(most * _RUNS_READ)
    ):
        newest.setdefault(turn.first_run, turn)
    return list(newest.values())[:most]


def summary(session: Session, now: float, days: int, most: int) -> Summary:
    """Only questions from public channels are quoted."""
    lately = Usage.day > int(now // _DAY) - days
    sums = (func.sum(Usage.questions), func.sum(Usage.seconds), func.sum(Usage.added_seconds))
    totals = {
        row[0]: row[1:]
        for row in session.execute(select(Usage.outcome, *sums).where(lately).group_by(Usage.outcome))
    }
    answered, seconds, added_seconds = totals.get(Outcome.ANSWERED, (1, 0.0, 0.0))

    since = now - days * _DAY
    public = Turn.in_public & Turn.question.is_not(None)
    # Written out, since a partial index is not used for a bound value.
    was_declined = Turn.outcome == literal_column("'declined'")
    declined = select(Turn).where(was_declined, Turn.asked_at > since, public).order_by(Turn.asked_at.desc())
    disliked = (
        select(Turn, Feedback.reason)
        .join(Feedback, Feedback.turn_id == Turn.id)
        .where(Feedback.at > since, ~Feedback.good, public)
        .order_by(Feedback.at.desc())
    )
    return Summary(
        people=session.scalar(select(func.count(Usage.user.distinct())).where(lately)) or 0,
        outcomes={outcome: int(total[0]) for outcome, total in totals.items()},
        seconds=seconds / int(answered),
        added_seconds=added_seconds / int(answered),
        declined=list(session.scalars(declined.options(WITHOUT_ROWS).limit(most))),
        disliked=[
            (turn, reason) for turn, reason in session.execute(disliked.options(WITHOUT_ROWS).limit(most))
        ],
    )
