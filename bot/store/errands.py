"""Accepted work that is not a question."""

from sqlalchemy import exists, or_, select, update
from sqlalchemy.orm import Session

from bot.store.database import lock
from bot.store.models import Errand


def add(session: Session, errand: Errand, repeat_after: float) -> bool:
    """False if the same errand is unfinished, or is younger than `repeat_after` seconds."""
    lock(session, errand.key)
    recent = or_(Errand.done_at.is_(None), Errand.created_at > errand.created_at - repeat_after)
    if session.scalar(select(exists().where(Errand.key == errand.key, recent))):
        return False
    session.add(errand)
    session.flush()
    return True


def get(session: Session, errand_id: int) -> Errand | None:
    return session.get(Errand, errand_id)


def free_key(session: Session, errand_id: int, key: str) -> None:
    """If that is its key, the next errand with it is no repeat."""
    session.execute(
        update(Errand).where(Errand.id == errand_id, Errand.key == key).values(key=f"freed:{key}")
    )


def finish(session: Session, errand_id: int, now: float) -> None:
    session.execute(
        update(Errand).where(Errand.id == errand_id).values(done_at=now, details={}, response_url=None)
    )
