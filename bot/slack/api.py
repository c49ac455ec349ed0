"""Calls to Slack, with every failure sorted into three kinds."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar
from urllib.parse import urlsplit
from urllib.request import proxy_bypass

import aiohttp
import structlog
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from bot import metrics
from bot.slack import rate_limits
from bot.slack.budget import Budget
from bot.slack.rate_limits import Claim

T = TypeVar("T")

log = structlog.get_logger()

TOKEN_ERRORS = frozenset({"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"})
_PASSING_ERRORS = frozenset(
    {"internal_error", "fatal_error", "service_unavailable", "request_timeout", "update_failed"}
    | {"external_channel_migrating", "team_added_to_org"}
)
_THROTTLE_ERRORS = frozenset({"ratelimited", "rate_limited"})
_DEFAULT_RETRY_AFTER = 10.0
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 10.0


class Throttled(Exception):
    """Nothing happened, and the budget now knows how long to wait."""


class Unavailable(Exception):
    """Slack may or may not have done it."""


class NotTaken(Unavailable):
    """Slack is away, and certainly did not do it."""


class Refusal(Exception):
    """Slack said no, and would again."""

    def __init__(self, error: str, details: str = "") -> None:
        super().__init__(error)
        self.error = error
        self.details = details


async def persist(attempt: Callable[[], Awaitable[T]]) -> T:
    """Try until Slack takes it or refuses it, however long Slack is away."""
    pause = _FIRST_PAUSE
    while True:
        try:
            return await attempt()
        except Throttled:
            continue
        except Unavailable:
            await asyncio.sleep(pause)
            pause = min(pause * 2, _LONGEST_PAUSE)


def web_client(token: str, base_url: str, session: aiohttp.ClientSession) -> AsyncWebClient:
    # The SDK's own retry would post a message twice.
    client = AsyncWebClient(token, base_url=f"{base_url}/", session=session, retry_handlers=[])
    # It reads HTTPS_PROXY, but not NO_PROXY.
    if proxy_bypass(urlsplit(base_url).netloc):
        client.proxy = None
    return client


def web_session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        timeout=aiohttp.ClientTimeout(total=120, sock_connect=10, sock_read=20),
        connector=aiohttp.TCPConnector(limit=0),
        cookie_jar=aiohttp.DummyCookieJar(),
    )


class Api:
    def __init__(self, client: AsyncWebClient, session: aiohttp.ClientSession, budget: Budget) -> None:
        self.budget = budget
        self.token_refused = False
        self._client = client
        self._session = session

    async def call(self, method: str, **arguments: Any) -> dict[str, Any]:
        """For calls that are safe to repeat. Raises only `Refusal`."""
        return await persist(lambda: self.call_once(method, **arguments))

    async def call_once(self, method: str, **arguments: Any) -> dict[str, Any]:
        claim = rate_limits.call(method)
        await self.budget.take(claim)
        return await self.send(claim, method, **arguments)

    async def send(self, claim: Claim, method: str, **arguments: Any) -> dict[str, Any]:
        """One call, whose `claim` has been taken."""
        try:
            response = await getattr(self._client, method.replace(".", "_"))(**arguments)
        except SlackApiError as error:
            failure = await self._sort(claim, method, error.response)
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            failure = NotTaken(type(error).__name__)
        except (aiohttp.ClientError, TimeoutError) as error:
            failure = Unavailable(type(error).__name__)
        else:
            self.token_refused = False
            metrics.SLACK_CALLS.labels(method, "ok").inc()
            return dict(response.data)
        result = "unavailable" if isinstance(failure, Unavailable) else type(failure).__name__.lower()
        metrics.SLACK_CALLS.labels(method, result).inc()
        log.warning("a call to Slack failed", method=method, cause=str(failure))
        raise failure

    async def send_to(self, url: str, **body: Any) -> None:
        """One POST to a response or upload URL that Slack gave us."""
        try:
            async with self._session.post(
                url, allow_redirects=False, proxy=self._client.proxy, **body
            ) as reply:
                text = await reply.text(errors="replace")
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Unavailable(type(error).__name__) from None
        if reply.status == 200 and '"ok":false' not in text.replace(" ", ""):
            return
        log.warning("Slack refused a reply", status=reply.status)
        for known in ("invalid_blocks", "msg_blocks_too_long", "msg_too_long"):
            if known in text:
                raise Refusal(known, text)
        raise Unavailable(reply.status) if reply.status >= 500 or reply.status == 429 else Refusal("bad_url")

    async def _sort(self, claim: Claim, method: str, response: Any) -> Exception:
        # For a body that is not JSON the SDK hands over aiohttp's response, not its own.
        status = getattr(response, "status_code", None) or response.status
        data = getattr(response, "data", None)
        body: Mapping[str, Any] = data if isinstance(data, dict) else {}
        error = body.get("error")
        if status == 429 or error in _THROTTLE_ERRORS:
            metrics.RATE_LIMITED.labels(method).inc()
            wait = response.headers.get("Retry-After", "")
            await self.budget.block(claim, float(wait) if wait.isdecimal() else _DEFAULT_RETRY_AFTER)
            return Throttled("ratelimited")
        if error in TOKEN_ERRORS:
            # The work keeps until the operator brings a new token.
            self.token_refused = True
            return NotTaken(f"{error}: replace SLACK_BOT_TOKEN")
        if status >= 500 or not error or error in _PASSING_ERRORS:
            return Unavailable(error or status)
        return Refusal(error, json.dumps([body.get("errors"), body.get("response_metadata")]))
