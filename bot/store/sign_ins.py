"""People's sign-ins at HitKeep, the links that make them, and their failed attempts."""

import secrets

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Mapped, Session, mapped_column

from bot.store.base import Base
from bot.store.database import lock


class SignIn(Base):
    __tablename__ = "sign_ins"

    asker: Mapped[str] = mapped_column(primary_key=True)
    account: Mapped[str]
    # Encrypted, for this asker and one server.
    cookies: Mapped[str]
    # New with each long-lived cookie, so that a reply to an older one can't overwrite or end it.
    version: Mapped[str]
    extend_at: Mapped[float | None]
    # A replica is extending it, and has until then.
    extending_until: Mapped[float] = mapped_column(default=0.0)


class SignInLink(Base):
    __tablename__ = "sign_in_links"

    # A hash, so that a copy of the database holds no link that works.
    digest: Mapped[str] = mapped_column(primary_key=True)
    asker: Mapped[str] = mapped_column(index=True)
    name: Mapped[str]
    expires_at: Mapped[float]


class SignInAttempt(Base):
    """Recorded before HitKeep is asked and withdrawn unless it fails, so that parallel guesses count."""

    __tablename__ = "sign_in_attempts"

    id: Mapped[str] = mapped_column(primary_key=True)
    asker: Mapped[str] = mapped_column(index=True)
    expires_at: Mapped[float]


def new_version() -> str:
    return secrets.token_hex(8)


def find(session: Session, asker: str) -> SignIn | None:
    return session.get(SignIn, asker)


def change(session: Session, asker: str, current: str, /, **values: str | float | None) -> bool:
    """False when `current` is no longer the sign-in's version."""
    changed = update(SignIn).filter_by(asker=asker, version=current).values(values)
    return session.scalar(changed.returning(SignIn.asker)) is not None


def claim_extension(session: Session, asker: str, version: str, now: float, until: float) -> bool:
    claimed = (
        update(SignIn)
        .filter_by(asker=asker, version=version)
        .where(SignIn.extend_at <= now, SignIn.extending_until <= now)
        .values(extending_until=until)
    )
    return session.scalar(claimed.returning(SignIn.asker)) is not None


def discard(session: Session, asker: str, version: str) -> None:
    session.execute(delete(SignIn).filter_by(asker=asker, version=version))


def remove(session: Session, asker: str) -> str | None:
    """Remove a person's sign-in and links, and return its cookies. Failed attempts still count."""
    _take_turn(session, asker)
    session.execute(delete(SignInLink).filter_by(asker=asker))
    return session.scalar(delete(SignIn).filter_by(asker=asker).returning(SignIn.cookies))


def add_link(session: Session, link: SignInLink) -> None:
    session.add(link)


def find_link(session: Session, digest: str, now: float) -> SignInLink | None:
    return session.scalar(select(SignInLink).filter_by(digest=digest).where(SignInLink.expires_at > now))


def use_link(session: Session, digest: str, now: float, sign_in: SignIn) -> tuple[bool, str | None]:
    """Whether the link was still good, and the cookies of the sign-in that this one replaces."""
    _take_turn(session, sign_in.asker)
    if find_link(session, digest, now) is None:
        return False, None
    replaced = remove(session, sign_in.asker)
    session.add(sign_in)
    return True, replaced


def start_attempt(session: Session, attempt: SignInAttempt, now: float, limit: int) -> float | None:
    """None if it may go ahead, or else when the next one may."""
    _take_turn(session, attempt.asker)
    counted = session.scalars(
        select(SignInAttempt.expires_at).filter_by(asker=attempt.asker).where(SignInAttempt.expires_at > now)
    ).all()
    if len(counted) >= limit:
        return min(counted)
    session.add(attempt)
    return None


def withdraw_attempt(session: Session, attempt_id: str) -> None:
    session.execute(delete(SignInAttempt).filter_by(id=attempt_id))


def forget(session: Session, asker: str) -> None:
    """Erase all that is kept about a person. HitKeep is not told: `Accounts.unlink` does that."""
    remove(session, asker)
    session.execute(delete(SignInAttempt).filter_by(asker=asker))


def purge(session: Session, now: float) -> None:
    session.execute(delete(SignInLink).where(SignInLink.expires_at <= now))
    session.execute(delete(SignInAttempt).where(SignInAttempt.expires_at <= now))


def _take_turn(session: Session, asker: str) -> None:
    lock(session, f"sign-in:{asker}")
