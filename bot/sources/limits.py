"""The limits on one call: its bytes, its seconds and its silences."""

import asyncio
import math
import time
from collections.abc import AsyncGenerator, Awaitable, Iterable
from contextlib import aclosing
from typing import Protocol, TypeVar

import aiohttp
import httpx
from httpx_sse import EventSource

from bot.core.events import Event, Interrupted
from bot.settings import Settings
from bot.sources.wire import Reply, duration, parse

T = TypeVar("T")

# The transport passes some of aiohttp's errors on as they are.
CONNECTION_ERRORS = (httpx.HTTPError, aiohttp.ClientError)


class Reader(Protocol):
    @property
    def grace(self) -> float | None:
        """Once the answer looks whole: how many seconds to wait for another event before ending it."""

    def read(self, name: str, data: str) -> Iterable[Event]:
        """What one event of the stream means. Never an ending."""


class PastLimit(Exception):
    def __init__(self, ending: Interrupted) -> None:
        self.ending = ending


def cut(error: Exception) -> Interrupted:
    return Interrupted(cause=type(error.__cause__ or error).__name__)


class Watch:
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
                raise self._past(f"took more than {duration(self._seconds)}", "time limit") from None
            raise self._past(f"was silent for {duration(self._silence)}", "silence limit") from None

    async def whole(self, response: httpx.Response) -> Reply:
        content = b"".join([chunk async for chunk in self._chunks(response)])
        text = content.decode("utf-8-sig", errors="replace").strip()
        return Reply(response.request, response.status_code, response.headers, text, parse(text))

    async def events(self, response: httpx.Response, reader: Reader) -> AsyncGenerator[Event, None]:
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
                    for event in reader.read(sent.event, sent.data):
                        yield event
                    if (grace := reader.grace) == 0:
                        return
                    self._grace_ends_at = time.monotonic() + (grace or math.inf)
        except PastLimit as limit:
            if time.monotonic() < self._grace_ends_at:
                self.broken = limit.ending
        except CONNECTION_ERRORS as error:
            self.broken = cut(error)

    async def _chunks(self, response: httpx.Response, then: bytes = b"") -> AsyncGenerator[bytes, None]:
        chunks, size = response.aiter_bytes(), 0
        while (chunk := await self.wait(anext(chunks, None))) is not None:
            size += len(chunk)
            if size > self._max_bytes:
                raise self._past(f"sent more than {self._max_bytes:,} bytes", "size limit")
            yield chunk
        yield then

    def _past(self, what: str, cause: str) -> PastLimit:
        message = (
            f"The answer was interrupted because {self._title} {what}. Retry, or ask something narrower."
        )
        return PastLimit(Interrupted(message, cause))
