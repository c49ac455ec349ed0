"""The log of calls to Slack and the edits reserved, which all replicas spend from together."""

import time
from collections.abc import Sequence

from sqlalchemy import bindparam, delete, func, select
from sqlalchemy.orm import Session

from bot.core.pacing import Limit
from bot.store.database import lock
from bot.store.models import RateLog, Reservation

_LOGS = select(RateLog).where(RateLog.key.in_(bindparam("keys", expanding=True)))
_RESERVED = select(func.count()).where(Reservation.turn_id != bindparam("but"))
_RELEASE = delete(Reservation).where(Reservation.turn_id == bindparam("id"))


def take(session: Session, limits: Sequence[Limit], turn_id: int | None, reserve: bool) -> tuple[float, str]:
    """Spend from every limit or from none. Returns the seconds to wait, and the key that is short.

    A turn's own reservation never stands in its way: it is made (`reserve`) or else used up.
    """
    logs = _locked(session, [limit.key for limit in limits])
    now = time.time()
    reserved = _reserved(session, turn_id) if any(limit.after_reservations for limit in limits) else 0
    wait, key = max(
        (
            max(limit.wait(logs[limit.key].calls, now, reserved), logs[limit.key].blocked_until - now),
            limit.key,
        )
        for limit in limits
    )
    if wait > 0:
        return wait, key
    for limit in limits:
        if limit.spends:
            logs[limit.key].calls = limit.logged(logs[limit.key].calls, now)
    if turn_id is not None:
        release(session, turn_id)
        if reserve:
            session.add(Reservation(turn_id=turn_id))
    return 0.0, key


def block(session: Session, key: str, seconds: float) -> None:
    log = _locked(session, [key])[key]
    log.blocked_until = max(log.blocked_until, time.time() + seconds)


def release(session: Session, turn_id: int) -> None:
    session.connection().execute(_RELEASE, {"id": turn_id})


def used_and_reserved(session: Session, limit: Limit) -> tuple[int, int]:
    log = session.get(RateLog, limit.key)
    since = time.time() - limit.span
    return sum(at > since for at in log.calls) if log else 0, _reserved(session, None)


def _reserved(session: Session, but: int | None) -> int:
    return session.scalar(_RESERVED, {"but": but or 0}) or 0


def _locked(session: Session, keys: Sequence[str]) -> dict[str, RateLog]:
    for key in sorted(keys):
        lock(session, key)
    logs = {log.key: log for log in session.scalars(_LOGS, {"keys": keys})}
    for key in set(keys) - logs.keys():
        logs[key] = RateLog(key=key, calls=[], blocked_until=0.0)
        session.add(logs[key])
    return logs
