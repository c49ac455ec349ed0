"""Which processes are alive."""

import time

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from bot.store.database import lock
from bot.store.models import Replica


def beat(session: Session, replica: str) -> None:
    _set_seen(session, replica, time.time())


def retire(session: Session, replica: str) -> None:
    """Let the others take over at once."""
    _set_seen(session, replica, 0.0)


def silent_since(session: Session, since: float, but: str) -> list[str]:
    return list(session.scalars(select(Replica.id).where(Replica.seen_at <= since, Replica.id != but)))


def remove(session: Session, replicas: list[str]) -> None:
    session.execute(delete(Replica).where(Replica.id.in_(replicas)))


def _set_seen(session: Session, replica: str, at: float) -> None:
    """The row is missing at the start, and after the others took this replica for dead."""
    lock(session, replica)
    if not session.scalar(
        update(Replica).where(Replica.id == replica).values(seen_at=at).returning(Replica.id)
    ):
        session.add(Replica(id=replica, seen_at=at))
