"""Which processes are alive."""

import time

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from bot.store.models import Replica


def beat(session: Session, replica: str) -> None:
    session.merge(Replica(id=replica, seen_at=time.time()))


def retire(session: Session, replica: str) -> None:
    """Let the others take over at once."""
    session.merge(Replica(id=replica, seen_at=0.0))


def silent_since(session: Session, since: float, but: str) -> list[str]:
    return list(session.scalars(select(Replica.id).where(Replica.seen_at <= since, Replica.id != but)))


def remove(session: Session, replicas: list[str]) -> None:
    session.execute(delete(Replica).where(Replica.id.in_(replicas)))
