"""The files that were made from an answer."""

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from bot.store.models import Turn, Upload

# In place of a picture's position, for a file that quotes the run before its own.
COMPARISON = -1


def add(session: Session, file_id: str, turn_id: int, position: int | None = None) -> None:
    session.merge(Upload(file_id=file_id, turn_id=turn_id, position=position))


def of(session: Session, turn_id: int) -> list[Upload]:
    return list(session.scalars(select(Upload).where(Upload.turn_id == turn_id)))


def pictures(session: Session, turn_id: int) -> tuple[tuple[int, str], ...]:
    """As (its table's position, file id)."""
    placed = ((each.position, each.file_id) for each in of(session, turn_id) if each.position is not None)
    return tuple(each for each in placed if each[0] != COMPARISON)


def adopt_comparisons(session: Session, turn_id: int) -> None:
    """Later runs' files that quote this turn become its own, and so go with it."""
    later = select(Turn.id).where(Turn.previous_id == turn_id)
    quoting = Upload.turn_id.in_(later) & (Upload.position == COMPARISON)
    session.execute(update(Upload).where(quoting).values(turn_id=turn_id))


def remove(session: Session, file_id: str) -> None:
    session.execute(delete(Upload).where(Upload.file_id == file_id))
