"""Calls to Slack, with every failure sorted into three kinds."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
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

NO_REPLY = "no_reply"
TOKEN_ERRORS = frozenset({"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"})
TOO_BIG = frozenset({"msg_too_long", "msg_blocks_too_long", "msg_blocks_too_many"})
BAD_BLOCKS = frozenset({"invalid_blocks", "invalid_blocks_format"})
_PASSING_ERRORS = frozenset(
    {"internal_error", "fatal_error", "service_unavailable", "request_timeout", "update_failed"}
    | {"external_channel_migrating", "team_added_to_org", "org_login_required"}
)
_THROTTLE_ERRORS = frozenset({"ratelimited", "rate_limited", "message_limit_exceeded"})
_DEFAULT_RETRY_AFTER = 10.0
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 10.0
_FEW_TRIES = 3


class Throttled(Exception):
    """Nothing happened. Try again: the wait is over, or the budget knows of it."""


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


def body_of(response: Any) -> Mapping[str, Any]:
    # For a body that is not JSON the SDK hands over text, or aiohttp's response in place of its own.
    data = getattr(response, "data", None)
    return data if isinstance(data, dict) else {}


def retry_after(response: Any, default: float = _DEFAULT_RETRY_AFTER) -> float:
    wait = response.headers.get("Retry-After", "")
    return float(wait) if wait.isdecimal() else default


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

    async def pages(self, method: str, **arguments: Any) -> AsyncIterator[dict[str, Any]]:
        cursor = None
        while True:
            page = await self.call(method, cursor=cursor, **arguments)
            yield page
            if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
                return

    async def try_a_few_times(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """For what can fail for good while the rest of Slack works. Raises only `Refusal`."""
        failures = 0
        while True:
            try:
                return await attempt()
            except Throttled:
                continue
            except Unavailable:
                failures += 1
                if failures == _FEW_TRIES:
                    raise Refusal(NO_REPLY) from None
                await asyncio.sleep(_FIRST_PAUSE * failures)
                # An outage is waited out on another call, so that it uses up no tries.
                await self.call("auth.test")

    async def call_once(self, method: str, **arguments: Any) -> dict[str, Any]:
        claim = rate_limits.call(method)
        await self.budget.take(claim)
        return await self.send(claim, method, **arguments)

    async def send(self, claim: Claim, method: str, **arguments: Any) -> dict[str, Any]:
        """One call, whose `claim` has been taken."""
        await self.budget.keep_pace(claim)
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
            cause = type(error).__name__
            log.warning("can't reach a host of Slack's", host=urlsplit(url).hostname, cause=cause)
            raise Unavailable(cause) from None
        # The body may be JSON or the bare name of an error.
        refusals = [word for word in re.findall(r"\w+", text) if word in TOO_BIG | BAD_BLOCKS]
        if reply.status == 200 and not refusals and '"ok":false' not in text.replace(" ", ""):
            return
        log.warning(
            "Slack refused a reply or an upload", status=reply.status, cause=next(iter(refusals), None)
        )
        if refusals:
            raise Refusal(refusals[0], text)
        if reply.status == 429:
            await asyncio.sleep(retry_after(reply))
            raise Throttled("ratelimited")
        raise Unavailable(reply.status) if reply.status >= 500 else Refusal("bad_url")

    async def _sort(self, claim: Claim, method: str, response: Any) -> Exception:
        status = getattr(response, "status_code", None) or response.status
        body = body_of(response)
        error = body.get("error")
        if status == 429 or error in _THROTTLE_ERRORS:
            metrics.RATE_LIMITED.labels(method).inc()
            await self.budget.block(claim, retry_after(response))
            return Throttled(error or status)
        if error in TOKEN_ERRORS:
            # The work keeps until the operator brings a new token.
            self.token_refused = True
            return NotTaken(f"{error}: replace SLACK_BOT_TOKEN")
        if status >= 500 or not error or error in _PASSING_ERRORS:
            return Unavailable(error or status)
        return Refusal(error, json.dumps([body.get("errors"), body.get("response_metadata")]))
