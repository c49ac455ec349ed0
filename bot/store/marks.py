"""Things that happened in a place, kept without their text."""

from enum import StrEnum

from sqlalchemy import bindparam, exists, select
from sqlalchemy.orm import Session

from bot.store.models import Mark


class Kind(StrEnum):
    ASIDE = "aside"  # someone talked past the bot in a thread
    HINT = "hint"  # a person had their one hint in a thread
    SPENT = "spent"  # a message with no turn must not be heard again: it was deleted, or it said `new`
    NEW = "new"  # a person ended their DM conversation
    SHARED = "shared"  # an event said that a channel is shared with another organisation


_ANY_BETWEEN = select(
    exists().where(
        Mark.kind == bindparam("kind"),
        Mark.place == bindparam("place"),
        Mark.at > bindparam("after"),
        Mark.at <= bindparam("until"),
    )
)


def add(session: Session, kind: Kind, place: str, at: float) -> None:
    session.merge(Mark(kind=kind, place=place, at=at))


def any_between(session: Session, kind: Kind, place: str, after: float = 0, until: float = 1e18) -> bool:
    return bool(session.scalar(_ANY_BETWEEN, {"kind": kind, "place": place, "after": after, "until": until}))
