"""Getting payloads to the app, over Socket Mode or signed HTTP, and getting its acks back."""

import asyncio
import hashlib
import hmac
import itertools
import json
import time
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import aiohttp
from aiohttp import web

from bot.sandbox.slack.model import APP_ID, Ack, Change, Json
from bot.sandbox.slack.workspace import Workspace

MOST_CONNECTIONS = 10


class NotAcknowledged(TimeoutError):
    """The person saw Slack's own error, because the app did not answer in time."""


@dataclass(eq=False)
class _Socket:
    transport: asyncio.Transport
    outbox: asyncio.Queue[str] = field(default_factory=asyncio.Queue)


@dataclass
class _Attempt:
    kind: str
    ts: str | None
    sent_at: float = field(default_factory=time.monotonic)
    # The ack's payload, or the reason why there was none.
    outcome: asyncio.Future[Json | str] = field(default_factory=asyncio.Future)


class Delivery:
    def __init__(self, slack: Workspace) -> None:
        self._slack = slack
        self.sockets: list[_Socket] = []
        self.events_in_flight = 0
        self._turn = itertools.count()
        self._unacknowledged: dict[str, _Attempt] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._http: aiohttp.ClientSession | None = None

    async def close(self) -> None:
        self.drop_sockets()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        if self._http:
            await self._http.close()

    def send_event(self, payload: Json, *, first_attempt: int = 0) -> None:
        self.events_in_flight += 1
        attempt = self._offer("events_api", payload, first_attempt, "timeout")
        self._spawn(self._retry(payload, attempt))

    async def ask(self, envelope_type: str, payload: Json) -> Json:
        """Send a command or an interaction. There is no second try."""
        attempt = self._offer(envelope_type, payload)
        outcome = await self._outcome(attempt)
        if isinstance(outcome, str):
            raise NotAcknowledged(f"The app did not acknowledge the {attempt.kind}: {outcome}")
        return outcome

    def drop_sockets(self) -> None:
        for socket in self.sockets:
            socket.transport.abort()
        self.sockets.clear()

    def refresh_sockets(self) -> None:
        for socket in self.sockets:
            socket.outbox.put_nowait(json.dumps({"type": "disconnect", "reason": "refresh_requested"}))

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _retry(self, payload: Json, attempt: _Attempt) -> None:
        try:
            for number, delay in enumerate(self._slack.retry_delays, 1):
                outcome = await self._outcome(attempt)
                if not isinstance(outcome, str) or outcome == "no_retry":
                    return
                await asyncio.sleep(delay)
                attempt = self._offer("events_api", payload, number, outcome)
            await self._outcome(attempt)
        finally:
            self.events_in_flight -= 1

    async def _outcome(self, attempt: _Attempt) -> Json | str:
        await asyncio.wait([attempt.outcome], timeout=self._slack.ack_timeout)
        return attempt.outcome.result() if attempt.outcome.done() else "timeout"

    def _acknowledge(self, attempt: _Attempt, payload: Json) -> None:
        """A late ack is recorded too, though nobody waits for it any more."""
        ack = Ack(attempt.kind, time.monotonic() - attempt.sent_at, attempt.ts)
        self._slack.acks.append(ack)
        attempt.outcome.set_result(payload)
        self._slack.announce(Change("ack", ack))

    def _offer(self, envelope_type: str, payload: Json, retry: int = 0, reason: str = "") -> _Attempt:
        subject = payload.get("event", payload)
        attempt = _Attempt(subject.get("type", "command"), subject.get("ts"))
        if url := self._slack.request_url:
            self._spawn(self._post(url, attempt, *self._signed(envelope_type, payload, retry, reason)))
        elif self.sockets:
            envelope_id = self._slack.new_id("envelope-")
            is_event = envelope_type == "events_api"
            envelope = {
                "type": envelope_type,
                "envelope_id": envelope_id,
                "accepts_response_payload": not is_event,
                "payload": payload,
            }
            if is_event:
                envelope |= {"retry_attempt": retry, "retry_reason": reason if retry else ""}
            self._unacknowledged[envelope_id] = attempt
            self.sockets[next(self._turn) % len(self.sockets)].outbox.put_nowait(json.dumps(envelope))
        return attempt

    def _signed(
        self, envelope_type: str, payload: Json, retry: int, reason: str
    ) -> tuple[bytes, dict[str, str]]:
        if envelope_type == "events_api":
            body, content_type = json.dumps(payload), "application/json"
        else:
            form = payload if envelope_type == "slash_commands" else {"payload": json.dumps(payload)}
            body, content_type = urlencode(form), "application/x-www-form-urlencoded"
        now = int(time.time())
        digest = hmac.new(self._slack.signing_secret.encode(), f"v0:{now}:{body}".encode(), hashlib.sha256)
        headers = {
            "content-type": content_type,
            "x-slack-request-timestamp": str(now),
            "x-slack-signature": f"v0={digest.hexdigest()}",
        }
        if retry:
            headers["x-slack-retry-num"] = str(retry)
            headers["x-slack-retry-reason"] = "http_timeout" if reason == "timeout" else reason
        return body.encode(), headers

    async def _post(self, url: str, attempt: _Attempt, body: bytes, headers: dict[str, str]) -> None:
        self._http = self._http or aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))
        try:
            async with self._http.post(url, data=body, headers=headers, allow_redirects=False) as response:
                text = await response.text()
        except (aiohttp.ClientError, TimeoutError):
            attempt.outcome.set_result("connection_failed")
            return
        if response.status >= 300:
            attempt.outcome.set_result(
                "no_retry" if response.headers.get("x-slack-no-retry") else "http_error"
            )
        elif text and response.content_type == "application/json":
            self._acknowledge(attempt, json.loads(text))
        else:
            self._acknowledge(attempt, {"text": text} if text else {})

    async def serve_socket(self, request: web.Request) -> web.StreamResponse:
        link = web.WebSocketResponse(autoping=False, compress=False)
        await link.prepare(request)
        if len(self.sockets) >= MOST_CONNECTIONS or request.transport is None:
            await link.send_json({"type": "disconnect", "reason": "too_many_websockets"})
            return link
        socket = _Socket(request.transport)
        self.sockets.append(socket)
        hello = {"type": "hello", "num_connections": len(self.sockets), "connection_info": {"app_id": APP_ID}}
        socket.outbox.put_nowait(json.dumps(hello))
        writer = asyncio.create_task(self._write(link, socket))
        self._slack.announce(Change("connection", None))
        try:
            with suppress(ConnectionError):
                await self._read(link)
        finally:
            writer.cancel()
            if socket in self.sockets:
                self.sockets.remove(socket)
            self._slack.announce(Change("connection", None))
        return link

    async def _read(self, link: web.WebSocketResponse) -> None:
        async for frame in link:
            if frame.type is aiohttp.WSMsgType.PING and self._slack.answer_pings:
                await link.pong(frame.data)
            elif frame.type is aiohttp.WSMsgType.TEXT:
                ack = json.loads(frame.data)
                if attempt := self._unacknowledged.pop(ack.get("envelope_id"), None):
                    self._acknowledge(attempt, ack.get("payload") or {})

    @staticmethod
    async def _write(link: web.WebSocketResponse, socket: _Socket) -> None:
        with suppress(ConnectionError):
            while True:
                await link.send_str(await socket.outbox.get())
