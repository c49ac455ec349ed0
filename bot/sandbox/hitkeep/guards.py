"""The checks that come before authentication: where a request is from, and how fast they are coming."""

from urllib.parse import urlsplit

from aiohttp import web

from bot.sandbox.hitkeep.accounts import Clock


def passes_origin_check(request: web.Request, release: tuple[int, ...], public_url: str) -> bool:
    fetch_site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    if release >= (2, 12):
        if request.method == "GET":
            return True
        if fetch_site:
            return fetch_site in ("same-origin", "none")
        return not origin or urlsplit(origin).netloc == request.host
    if fetch_site:
        return fetch_site == "same-origin"
    claimed = origin or request.headers.get("Referer", "")
    return request.method == "GET" or urlsplit(claimed)[:2] == urlsplit(public_url)[:2]


class Bucket:
    def __init__(self, clock: Clock, *, per_second: int, burst: int) -> None:
        self._clock = clock
        self._per_second = per_second
        self._burst = burst
        self._left = float(burst)
        self._counted = clock.now()

    def take(self) -> bool:
        now = self._clock.now()
        self._left = min(self._burst, self._left + (now - self._counted) * self._per_second)
        self._counted = now
        if self._left < 1:
            return False
        self._left -= 1
        return True
