"""What this process is in the middle of."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterator
from typing import Any
from weakref import WeakValueDictionary

import structlog

from bot.store import turns
from bot.store.database import Database
from bot.store.models import Turn

log = structlog.get_logger()

_LEASE_POLL_SECONDS = 0.05


class Running:
    def __init__(self, database: Database, replica: str) -> None:
        self.replica = replica
        self.draining = False
        # The tasks that are asking a source, by turn.
        self.asking: dict[int, asyncio.Task[Any]] = {}
        self._database = database
        self._locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self._busy = 0
        self._idle = asyncio.Event()
        self._idle.set()

    @contextlib.asynccontextmanager
    async def lease(self, turn_id: int) -> AsyncIterator[Turn]:
        """Be the only writer of a turn's message, on any replica. Gives the turn as it is now.

        The block ends early if another replica takes us for dead.
        """
        async with self._locks.setdefault(turn_id, asyncio.Lock()):
            with self.busy():
                while not (turn := await self._database.write(turns.claim, turn_id, self.replica)):  # noqa: ASYNC110
                    await asyncio.sleep(_LEASE_POLL_SECONDS)
                try:
                    yield turn
                except turns.LeaseLost:
                    log.warning("another replica has taken this question over")
                finally:
                    await self._database.write(turns.release, turn_id, self.replica)

    @contextlib.contextmanager
    def busy(self) -> Iterator[None]:
        """Marks work that a shutdown waits for."""
        self._busy += 1
        self._idle.clear()
        try:
            yield
        finally:
            self._busy -= 1
            if not self._busy:
                self._idle.set()

    async def idle(self, timeout: float) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._idle.wait(), timeout)

    async def hold_if_draining(self) -> None:
        """Never returns in a shutdown, so the workflow stays unfinished for whoever comes next."""
        if self.draining:
            await asyncio.Event().wait()

    def halt(self, turn_id: int) -> None:
        """Close a turn's stream, if it is open here."""
        if task := self.asking.pop(turn_id, None):
            task.cancel()
