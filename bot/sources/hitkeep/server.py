"""Requests to the one configured HitKeep server, paced to its limiter."""

import asyncio
import time
from functools import partial
from typing import Any

import httpx

from bot.settings import Settings
from bot.sources.caller import Caller
from bot.sources.hitkeep.cookies import Cookies
from bot.sources.wire import Reply

# HitKeep's limiter counts by IP address, so other replicas can use up what the pacing here leaves.
THROTTLED_PAUSES = (1.0, 1.0, 2.0, 2.0, 4.0, 4.0, 8.0, 8.0)


class _Pacer:
    """A token bucket in which callers wait their turn."""

    def __init__(self, per_second: float, burst: int) -> None:
        self._step = 1 / per_second
        self._slack = burst * self._step
        self._full_at = 0.0

    async def wait(self) -> None:
        now = time.monotonic()
        self._full_at = max(self._full_at, now) + self._step
        if (delay := self._full_at - self._slack - now) > 0:
            await asyncio.sleep(delay)


class Server:
    def __init__(self, settings: Settings, http: httpx.AsyncClient, base_url: str) -> None:
        self.base_url = base_url
        self.caller = Caller(http, settings, "HitKeep", THROTTLED_PAUSES)
        # Releases before 2.12 demand an `Origin`. Later ones may refuse it behind a proxy.
        self.is_old = False
        url = httpx.URL(base_url)
        self._origin = f"{url.scheme}://{url.netloc.decode()}"
        # HitKeep's defaults, with room in the burst for requests that arrive closer than they left.
        self._api = _Pacer(per_second=10, burst=17)
        self._sign_in = _Pacer(per_second=2, burst=4)

    async def request(self, method: str, path: str, cookies: Cookies | None, body: Any) -> httpx.Request:
        await (self._sign_in if method == "POST" and not path.startswith("/api/sites") else self._api).wait()
        headers = {"Accept": "text/event-stream" if path.endswith("/events") else "application/json"}
        if cookies:
            headers["Cookie"] = cookies.header
        if self.is_old:
            headers["Origin"] = self._origin
        return self.caller.http.build_request(method, self.base_url + path, headers=headers, json=body)

    async def call(
        self, method: str, path: str, cookies: Cookies | None = None, body: Any = None, *, once: bool = False
    ) -> Reply:
        """Raises `SourceError` when there is no reply."""
        fetch = partial(self.caller.fetch, partial(self.request, method, path, cookies, body), once=once)
        reply = await fetch()
        return await fetch() if method == "POST" and self.mend_origin(reply) else reply

    def mend_origin(self, reply: Reply) -> bool:
        """If the cross-origin check refused a request, which it does before anything else, switch sides."""
        if refused := is_origin_refusal(reply):
            self.is_old = "origin" not in reply.request.headers
        return refused


def is_origin_refusal(reply: Reply) -> bool:
    return reply.status == 404 and reply.text == "Not found"
