"""The files that were made from an answer."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from bot.store.models import Upload


def add(session: Session, file_id: str, turn_id: int, position: int | None = None) -> None:
    session.merge(Upload(file_id=file_id, turn_id=turn_id, position=position))


def of(session: Session, turn_id: int) -> list[Upload]:
    return list(session.scalars(select(Upload).where(Upload.turn_id == turn_id)))


def remove(session: Session, file_id: str) -> None:
    session.execute(delete(Upload).where(Upload.file_id == file_id))
