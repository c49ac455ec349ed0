"""What `/healthz` checks."""

import asyncio
from collections.abc import Awaitable, Callable

from sqlalchemy.exc import SQLAlchemyError

from bot.store import replicas
from bot.work.context import Work

Check = Callable[[], Awaitable[bool]]

_CHECK_SECONDS = 3


async def report(work: Work, socket: Check | None) -> dict[str, bool]:
    """`socket` is given in Socket Mode only."""
    try:
        # A write, because a full database can still be read.
        await asyncio.wait_for(work.inbox.write(replicas.beat, work.running.replica), _CHECK_SECONDS)
        database = True
    except (TimeoutError, SQLAlchemyError):
        database = False
    checks = {"database": database, "queue": work.queue.taking, "token": not work.slack.api.token_refused}
    return checks | ({"socket": await socket()} if socket else {})
