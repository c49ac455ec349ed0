"""The sources that exist, and the HTTP client that they share."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import TYPE_CHECKING
from urllib.request import getproxies, proxy_bypass

import httpx
from httpx_aiohttp import AiohttpTransport

from bot.settings import Settings
from bot.sources.factql import FactQL
from bot.sources.source import Source

if TYPE_CHECKING:
    from bot.store.database import Database

_CONNECT_SECONDS = 10
# Below the 5 s after which common servers drop an idle connection. A question sent on one just as it is
# dropped can't be told from one that was paid for.
_KEEP_ALIVE_SECONDS = 4


def _factql(settings: Settings, http: httpx.AsyncClient, _: Database | None) -> Source | None:
    key = settings.factql_api_key
    return FactQL(settings, http, key.get_secret_value()) if key else None


def _hitkeep(settings: Settings, http: httpx.AsyncClient, database: Database | None) -> Source | None:
    server, page, key = settings.hitkeep_base_url, settings.factbot_public_url, settings.factbot_secret_key
    if not (server and page and key and database):
        return None
    # Imported here, so that `factbot ask` starts without SQLAlchemy and cryptography.
    from bot.sources.hitkeep import HitKeep

    return HitKeep(settings, http, database, base_url=server, public_url=page, key=key.get_secret_value())


_BUILDERS: dict[str, Callable[[Settings, httpx.AsyncClient, Database | None], Source | None]] = {
    "factql": _factql,
    "hitkeep": _hitkeep,
}
SOURCE_NAMES: tuple[str, ...] = tuple(_BUILDERS)


def http_client(settings: Settings) -> httpx.AsyncClient:
    """It keeps no cookies, so one person's can't travel with another's request. `Caller` times the reads."""
    limits = httpx.Limits(max_connections=None, keepalive_expiry=_KEEP_ALIVE_SECONDS)
    direct, proxy = AiohttpTransport(limits=limits), getproxies().get("https")
    return httpx.AsyncClient(
        transport=direct,
        mounts={"https://": _ThroughProxy(proxy, direct)} if proxy else None,
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        follow_redirects=False,
        timeout=httpx.Timeout(None, connect=min(_CONNECT_SECONDS, settings.factbot_max_silence_seconds / 2)),
        # Compression makes proxies hold events back.
        headers={"User-Agent": "factbot", "Accept-Encoding": "identity"},
    )


class _ThroughProxy(httpx.AsyncBaseTransport):
    """HTTPS_PROXY and NO_PROXY. aiohttp would read them on every call, and `.netrc` with them."""

    def __init__(self, address: str, direct: AiohttpTransport) -> None:
        proxy = httpx.Proxy(address if "://" in address else f"http://{address}")
        self._proxied = AiohttpTransport(limits=direct.limits, proxy=proxy)
        self._direct = direct
        self._is_exempt = cache(proxy_bypass)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        transport = self._direct if self._is_exempt(request.url.netloc.decode()) else self._proxied
        return await transport.handle_async_request(request)

    async def aclose(self) -> None:
        await self._proxied.aclose()


def build_sources(
    settings: Settings, http: httpx.AsyncClient, database: Database | None
) -> dict[str, Source]:
    """The configured sources. Without a database, those that need sign-ins are left out."""
    built = {name: build(settings, http, database) for name, build in _BUILDERS.items()}
    return {name: source for name, source in built.items() if source}
