"""Waiting for room under Slack's limits."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from functools import cache
from weakref import WeakValueDictionary

from bot.slack.rate_limits import Claim
from bot.store import rates
from bot.store.database import Database

# Room can come early, when a reservation is given back.
_LONGEST_SLEEP = 2.0
_YIELD_SECONDS = 0.5


class Budget:
    """Callers with the same limits form a line, and only its head asks the database."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lines: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()
        self._waiting_on: Counter[str] = Counter()
        self._sent: defaultdict[str, list[float]] = defaultdict(list)

    async def take(self, claim: Claim, on_wait: Callable[[], object] | None = None) -> None:
        """`on_wait` is called once, if there is no room at once."""
        # An ending with a reservation must not stand behind one that has none.
        if claim.turn_id is not None and not claim.reserves and (await self._attempt(claim))[0] == 0:
            return
        line = self._lines.setdefault(claim.limits, asyncio.Lock())
        tell = cache(on_wait or (lambda: None))
        if line.locked():
            tell()
        async with line:
            while True:
                wait, key = await self._attempt(claim)
                if wait == 0:
                    return
                tell()
                self._waiting_on[key] += not claim.yields
                try:
                    await asyncio.sleep(min(wait, _LONGEST_SLEEP))
                finally:
                    self._waiting_on[key] -= not claim.yields

    async def try_take(self, claim: Claim) -> bool:
        line = self._lines.get(claim.limits)
        return not (line and line.locked()) and (await self._attempt(claim))[0] == 0

    async def keep_pace(self, claim: Claim) -> None:
        """Awaited just before the call: in a busy process, calls taken well apart can set off together."""
        limits = [limit for limit in claim.limits if limit.spends]
        while wait := max(limit.wait(self._sent[limit.key], time.time(), 0) for limit in limits):  # noqa: ASYNC110
            await asyncio.sleep(wait)
        for limit in limits:
            self._sent[limit.key] = limit.logged(self._sent[limit.key], time.time())

    async def block(self, claim: Claim, seconds: float) -> None:
        await self._database.write(rates.block, claim.limits[0].key, seconds)

    async def _attempt(self, claim: Claim) -> tuple[float, str]:
        if claim.yields:
            for limit in claim.limits:
                if self._waiting_on[limit.key]:
                    return _YIELD_SECONDS, limit.key
        return await self._database.write(rates.take, claim.limits, claim.turn_id, claim.reserves)
