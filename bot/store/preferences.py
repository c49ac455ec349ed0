"""The source and targets set for a channel, or by a person for themselves."""

from dataclasses import dataclass, field

from sqlalchemy.orm import Session

from bot.core.question import Target
from bot.store.database import lock
from bot.store.models import Preference


@dataclass(frozen=True)
class Choices:
    source: str | None = None
    targets: dict[str, Target] = field(default_factory=dict)


def get(session: Session, owner: str) -> Choices:
    row = session.get(Preference, owner)
    if row is None:
        return Choices()
    return Choices(row.source, {source: Target(*target) for source, target in row.targets.items()})


def set_source(session: Session, owner: str, source: str | None) -> None:
    _row(session, owner).source = source


def set_target(session: Session, owner: str, source: str, target: Target | None) -> None:
    row = _row(session, owner)
    others = {name: value for name, value in row.targets.items() if name != source}
    row.targets = others | ({source: [target.id, target.label]} if target else {})


def _row(session: Session, owner: str) -> Preference:
    lock(session, f"preference:{owner}")
    row = session.get(Preference, owner)
    if row is None:
        row = Preference(owner=owner, targets={})
        session.add(row)
    return row
