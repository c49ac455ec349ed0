"""Calls to a source, within the limits on a stream and the rule for retries."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Protocol

import httpx
import structlog

from bot.core.events import Event, Failed, Fault, Interrupted, Status
from bot.settings import Settings
from bot.sources.limits import CONNECTION_ERRORS, PastLimit, Reader, Watch, cut
from bot.sources.retries import Retries, never_sent, retry_after
from bot.sources.source import SourceError
from bot.sources.wire import Reply, duration

log = structlog.get_logger()

_FREE_CALL_SECONDS = 15

_ASK_OPERATOR = "Ask whoever runs this bot to"


class Exchange(Reader, Protocol):
    """One source's side of one paid call."""

    async def request(self) -> httpx.Request:
        """The request, before each try."""

    async def heard(self, headers: httpx.Headers) -> None:
        """The headers of each reply."""

    async def replied(self, reply: Reply) -> list[Event]:
        """What a reply that is not a stream means, the ending last. Nothing, to send a mended request."""

    def end(self, broken: Interrupted | None) -> Iterable[Event]:
        """The stream's last events, the ending last. `broken` tells of a stream that was cut."""


class Caller:
    """`throttled_pauses` are the waits after a 429, for a source whose limiter deserves more tries."""

    def __init__(
        self, http: httpx.AsyncClient, settings: Settings, title: str, throttled_pauses: Sequence[float] = ()
    ) -> None:
        self.http = http
        self._settings = settings
        self._title = title
        self._throttled_pauses = throttled_pauses

    async def fetch(self, request: Callable[[], Awaitable[httpx.Request]], *, once: bool = False) -> Reply:
        """A call that asks no question. Raises `SourceError` when there is no reply."""
        retries = Retries(self._throttled_pauses)
        while True:
            sending = await request()
            watch = Watch(self._settings, self._title, _FREE_CALL_SECONDS)
            try:
                async with aclosing(await watch.wait(self.http.send(sending, stream=True))) as response:
                    reply = await watch.whole(response)
            except PastLimit as limit:
                raise SourceError(self._unreachable(limit.ending.cause)) from None
            except CONNECTION_ERRORS as error:
                if once or not never_sent(error) or (pause := retries.pause(None)) is None:
                    raise SourceError(self._unreachable(cut(error).cause)) from None
            else:
                if once or (pause := retries.pause(reply)) is None:
                    return reply
            await asyncio.sleep(pause)

    async def ask(self, exchange: Exchange) -> AsyncGenerator[Event, None]:
        """Make a paid call. It is repeated only after a refusal which shows that nothing was done."""
        retries = Retries(self._throttled_pauses)
        while True:
            request = await exchange.request()
            watch = Watch(self._settings, self._title, self._settings.factbot_max_stream_seconds)
            try:
                async with aclosing(await watch.wait(self.http.send(request, stream=True))) as response:
                    await exchange.heard(response.headers)
                    if _is_stream(response):
                        async with aclosing(watch.events(response, exchange)) as stream:
                            async for event in stream:
                                yield event
                        break
                    reply = await watch.whole(response)
            except PastLimit as limit:
                yield limit.ending
                return
            except CONNECTION_ERRORS as error:
                if not never_sent(error):
                    yield cut(error)
                    return
                events: list[Event] = [self._unreachable(cut(error).cause)]
                pause = retries.pause(None)
            else:
                if not (events := await exchange.replied(reply)):
                    continue
                passing = isinstance(events[-1], Failed) and events[-1].fault is Fault.TRANSIENT
                pause = retries.pause(reply) if passing else None
            if pause is None:
                for event in events:
                    yield event
                return
            yield Status(f"{self._title} can't take the question yet. Trying again in {duration(pause)}…")
            await asyncio.sleep(pause)
        for event in exchange.end(watch.broken):
            yield event

    def _unreachable(self, cause: str) -> Failed:
        advice = "Try again in a minute; if it lasts, tell whoever runs this bot."
        return Failed(Fault.TRANSIENT, f"{self._title} could not be reached. {advice}", cause)


async def always_ending(events: AsyncGenerator[Event, None]) -> AsyncGenerator[Event, None]:
    """Turn whatever goes wrong into an ending."""
    try:
        async with aclosing(events):
            async for event in events:
                yield event
    except SourceError as error:
        yield error.failure
    except Exception as error:
        log.exception("an answer could not be read")
        yield Interrupted(cause=type(error).__name__)


def unexpected(title: str, reply: Reply) -> Failed:
    """Words for a reply that means the same from any source."""
    cause = f"HTTP {reply.status}"
    if reply.status in (408, 429) or reply.status >= 500:
        what = "is getting too many requests" if reply.status == 429 else f"is having trouble ({cause})"
        when = duration(retry_after(reply) or 60)
        return Failed(Fault.TRANSIENT, f"{title} {what}. Try again in {when}.", cause)
    failure = Failed(Fault.SETUP, f"{title} gave a reply that this bot does not understand ({cause}).", cause)
    return for_operator(failure, f"check {title.upper()}_BASE_URL")


def for_operator(failure: Failed, fix: str) -> Failed:
    return replace(failure, message=f"{failure.message} {_ASK_OPERATOR} {fix}.")


def fix_for(title: str, failure: Failed) -> str:
    """The failure as told to the operator themselves."""
    if failure.fault is Fault.TRANSIENT:
        return f"Check {title.upper()}_BASE_URL and the network, or try again in a minute."
    return to_operator(failure.message)


def to_operator(message: str) -> str:
    return message.replace(_ASK_OPERATOR, "Please")


def _is_stream(response: httpx.Response) -> bool:
    return (
        response.status_code == 200
        and "text/event-stream" in response.headers.get("content-type", "").lower()
    )
