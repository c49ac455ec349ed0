"""Calls to a source: the limits on a stream, and the one rule for what may be tried again."""

import asyncio
import math
import random
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from contextlib import aclosing, suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from typing import Protocol, TypeVar

import aiohttp
import httpx
import structlog
from httpx_sse import EventSource

from bot.core.events import Event, Failed, Fault, Interrupted, Status
from bot.settings import Settings
from bot.sources.source import SourceError
from bot.sources.wire import Reply, parse

T = TypeVar("T")

log = structlog.get_logger()

# Waits before the second and third try, when the source names none.
PAUSES = (2.0, 4.0)
_LONGEST_PAUSE_SECONDS = 60
_FREE_CALL_SECONDS = 15
_NOTHING_WAS_DONE = (429, 500, 503)
_CONNECTION_ERRORS = (httpx.HTTPError, aiohttp.ClientError)


class Exchange(Protocol):
    """One source's side of one paid call."""

    @property
    def grace(self) -> float | None:
        """Once the answer looks whole: how many seconds to wait for another event before ending it."""

    async def request(self) -> httpx.Request:
        """The request, before each try."""

    def heard(self, headers: httpx.Headers) -> None:
        """The headers of each reply."""

    def replied(self, reply: Reply) -> list[Event]:
        """The meaning of a reply that is not a stream. The last event is an ending."""

    def read(self, name: str, data: str) -> Iterable[Event]:
        """The meaning of one event of the stream. Endings wait for `end`."""

    def end(self, broken: Interrupted | None) -> Iterable[Event]:
        """The last events, of which the very last is an ending. `broken` tells of a stream that was cut."""


class _PastLimit(Exception):
    def __init__(self, ending: Interrupted) -> None:
        self.ending = ending


class Caller:
    def __init__(self, http: httpx.AsyncClient, settings: Settings, title: str) -> None:
        self.http = http
        self._settings = settings
        self._title = title

    async def fetch(
        self, request: Callable[[], Awaitable[httpx.Request]], *, pauses: Iterable[float] | None = None
    ) -> Reply:
        """A call that asks no question. Raises `SourceError` when there is no reply."""
        waits = iter(PAUSES if pauses is None else pauses)
        while True:
            watch = _Watch(self._settings, self._title, _FREE_CALL_SECONDS)
            try:
                async with aclosing(
                    await watch.wait(self.http.send(await request(), stream=True))
                ) as response:
                    reply = await watch.whole(response)
            except _PastLimit as limit:
                raise SourceError(self._unreachable(limit.ending.cause)) from None
            except _CONNECTION_ERRORS as error:
                if not _never_sent(error) or (pause := next(waits, None)) is None:
                    raise SourceError(self._unreachable(_cause(error))) from None
            else:
                pause = _pause(reply, next(waits, None))
                if pause is None:
                    return reply
            await asyncio.sleep(pause)

    async def ask(self, exchange: Exchange) -> AsyncGenerator[Event, None]:
        """Make a paid call. It is repeated only after a refusal which shows that nothing was done."""
        waits = iter(PAUSES)
        while True:
            request = await exchange.request()
            watch = _Watch(self._settings, self._title, self._settings.factbot_max_stream_seconds)
            try:
                async with aclosing(await watch.wait(self.http.send(request, stream=True))) as response:
                    exchange.heard(response.headers)
                    if _is_stream(response):
                        async with aclosing(watch.events(response, exchange)) as stream:
                            async for event in stream:
                                yield event
                        break
                    reply = await watch.whole(response)
            except _PastLimit as limit:
                yield limit.ending
                return
            except _CONNECTION_ERRORS as error:
                if not _never_sent(error):
                    yield _cut(error)
                    return
                events: list[Event] = [self._unreachable(_cause(error))]
                pause = next(waits, None)
            else:
                events = exchange.replied(reply)
                passing = isinstance(events[-1], Failed) and events[-1].fault is Fault.TRANSIENT
                pause = _pause(reply, next(waits, None)) if passing else None
            if pause is None:
                for event in events:
                    yield event
                return
            yield Status(f"{self._title} is busy. Trying again in {_duration(pause)}…")
            await asyncio.sleep(pause)
        for event in exchange.end(watch.broken):
            yield event

    def _unreachable(self, cause: str) -> Failed:
        advice = "Try again in a minute; if it lasts, tell whoever runs this bot."
        return Failed(Fault.TRANSIENT, f"{self._title} could not be reached. {advice}", cause)


class _Watch:
    """Holds one call to its limits. No timeout spans a `yield`, where it would cancel the consumer."""

    def __init__(self, settings: Settings, title: str, seconds: float) -> None:
        self._title = title
        self._seconds = seconds
        self._silence = settings.factbot_max_silence_seconds
        self._max_bytes = settings.factbot_max_stream_bytes
        self._ends_at = time.monotonic() + seconds
        self._grace_ends_at = math.inf
        self.broken: Interrupted | None = None

    async def wait(self, step: Awaitable[T]) -> T:
        left = min(self._ends_at, self._grace_ends_at) - time.monotonic()
        try:
            async with asyncio.timeout(min(left, self._silence)):
                return await step
        except TimeoutError:
            if left <= self._silence:
                raise self._too_slow() from None
            raise self._past(f"was silent for {_duration(self._silence)}", "silence limit") from None

    async def whole(self, response: httpx.Response) -> Reply:
        content = b"".join([chunk async for chunk in self._chunks(response)])
        text = content.decode("utf-8-sig", errors="replace").strip()
        return Reply(response.status_code, response.headers, text, parse(text))

    async def events(self, response: httpx.Response, exchange: Exchange) -> AsyncGenerator[Event, None]:
        # The blank line delivers a last event that lacks its own; the encoding drops a byte order mark.
        limited = httpx.Response(
            200, headers={"Content-Type": "text/event-stream"}, content=self._chunks(response, then=b"\n\n")
        )
        limited.encoding = "utf-8-sig"
        try:
            async with aclosing(EventSource(limited).aiter_sse()) as stream:
                async for sent in stream:
                    if sent.event == "message" and not sent.data:
                        continue
                    for event in exchange.read(sent.event, sent.data):
                        yield event
                    if (grace := exchange.grace) == 0:
                        return
                    self._grace_ends_at = time.monotonic() + (grace or math.inf)
        except _PastLimit as limit:
            if time.monotonic() < self._grace_ends_at:
                self.broken = limit.ending
        except _CONNECTION_ERRORS as error:
            self.broken = _cut(error)

    async def _chunks(self, response: httpx.Response, then: bytes = b"") -> AsyncGenerator[bytes, None]:
        chunks, size = response.aiter_bytes(), 0
        while (chunk := await self.wait(anext(chunks, None))) is not None:
            size += len(chunk)
            if size > self._max_bytes:
                raise self._past(f"sent more than {self._max_bytes:,} bytes", "size limit")
            yield chunk
        yield then

    def _too_slow(self) -> _PastLimit:
        return self._past(f"took more than {_duration(self._seconds)}", "time limit")

    def _past(self, what: str, cause: str) -> _PastLimit:
        message = (
            f"The answer was interrupted because {self._title} {what}. Retry, or ask something narrower."
        )
        return _PastLimit(Interrupted(message, cause))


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
        when = _duration(_retry_after(reply) or 60)
        return Failed(Fault.TRANSIENT, f"{title} {what}. Try again in {when}.", cause)
    failure = Failed(Fault.SETUP, f"{title} gave a reply that this bot does not understand ({cause}).", cause)
    return for_operator(failure, f"check {title.upper()}_BASE_URL")


def for_operator(failure: Failed, fix: str) -> Failed:
    return replace(failure, message=f"{failure.message} Ask whoever runs this bot to {fix}.")


def _is_stream(response: httpx.Response) -> bool:
    return (
        response.status_code == 200
        and "text/event-stream" in response.headers.get("content-type", "").lower()
    )


def _never_sent(error: Exception) -> bool:
    """`ConnectError` also covers a hang-up after the request, which may have been paid for."""
    return isinstance(error.__cause__, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)


def _cause(error: Exception) -> str:
    return type(error.__cause__ or error).__name__


def _cut(error: Exception) -> Interrupted:
    return Interrupted(cause=_cause(error))


def _pause(reply: Reply, usual: float | None) -> float | None:
    """How long to wait before trying again, or None not to."""
    if usual is None or reply.status not in _NOTHING_WAS_DONE:
        return None
    asked = _retry_after(reply)
    if asked is None:
        # Calls that were refused together should not come back together.
        return usual * random.uniform(0.8, 1)
    return asked if asked <= _LONGEST_PAUSE_SECONDS else None


def _retry_after(reply: Reply) -> float | None:
    header = reply.headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, seconds) if math.isfinite(seconds := float(header)) else None
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return None


def _duration(seconds: float) -> str:
    size, unit = (3600, "hour") if seconds > 7200 else (60, "minute") if seconds >= 60 else (1, "second")
    count = max(1, math.ceil(seconds / size))
    return f"{count:,} {unit}{'' if count == 1 else 's'}"
