"""What the FactQL and HitKeep stand-ins share: a loopback server whose streams can be paced and broken."""

import abc
import asyncio
import enum
import json
import random
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, ClassVar, Self

from aiohttp import web


class Cut(enum.Enum):
    CUT = "cut"


CUT = Cut.CUT


@dataclass(frozen=True)
class Until:
    """Wait until this long after the request came, so that one late step does not delay the rest."""

    seconds: float


Step = tuple[str, Any] | bytes | float | Until | Cut


@dataclass(kw_only=True)
class StreamCall:
    """One request for an answer. Times are `time.monotonic()`; `status` is None if no reply was sent."""

    status: int | None = None
    paid: bool = False
    closed_early: bool = False
    cut: bool = False
    time: float = field(default_factory=time.monotonic)
    ended: float | None = None


class Gate:
    """Holds one stream after a named event."""

    def __init__(self, event: str) -> None:
        self.event = event
        self._reached = asyncio.Event()
        self._released = asyncio.Event()

    async def reached(self) -> None:
        await self._reached.wait()

    def release(self) -> None:
        self._released.set()

    async def hold(self) -> None:
        self._reached.set()
        await self._released.wait()


@dataclass(frozen=True)
class Failure:
    status: int
    body: Any = None
    headers: Mapping[str, str] | None = None

    def response(self) -> web.Response:
        if isinstance(self.body, dict | list):
            reply = web.json_response(self.body, status=self.status)
        elif isinstance(self.body, bytes):
            reply = web.Response(status=self.status, body=self.body)
        else:
            reply = web.Response(status=self.status, text=self.body)
        reply.headers.update(self.headers or {})
        return reply


def to_json(value: Any) -> str:
    """JSON in which a Decimal is a number with every digit it has, trailing zeros included."""
    if isinstance(value, Decimal):
        return str(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{to_json(key)}: {to_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(to_json, value)) + "]"
    return _encode(value)


_encode = json.JSONEncoder(ensure_ascii=False).encode


class StreamingSandbox(abc.ABC):
    """`script`, `fail` and `hang_up` queue up, and each call takes the next in the order given."""

    stream_headers: ClassVar[Mapping[str, str]]
    random_failures: ClassVar[Sequence[Failure]]

    def __init__(self, seconds: float | Callable[[str], float]) -> None:
        self.seconds = seconds
        self.base_url = ""
        self._planned: deque[Failure | Cut | Sequence[Step]] = deque()
        self._failures_by_path: dict[str, deque[Failure]] = {}
        self._gates: deque[Gate] = deque()
        self._streams: set[asyncio.Task[Any] | None] = set()
        self._dice = random.Random(0)
        self._fault_rate = 0.0

    async def __aenter__(self) -> Self:
        self._runner = web.AppRunner(
            self._application(), access_log=None, handler_cancellation=True, shutdown_timeout=0.01
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=4096).start()
        self.base_url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._runner.cleanup()

    @property
    def open_streams(self) -> int:
        return len(self._streams)

    def pause_after(self, event_name: str) -> Gate:
        """Make the next stream wait after its first such event. Call again for the stream after that."""
        self._gates.append(gate := Gate(event_name))
        return gate

    def script(self, *steps: Step) -> None:
        """Play these in place of the next valid call's answer."""
        self._planned.append(steps)

    def fail(
        self,
        status: int,
        *,
        body: Any = None,
        headers: Mapping[str, str] | None = None,
        times: int = 1,
        path: str | None = None,
    ) -> None:
        """Refuse the next calls for an answer, or those to `path`. A dict or list body is sent as JSON."""
        failures = [Failure(status, body, headers)] * times
        if path is None:
            self._planned.extend(failures)
        else:
            self._failures_by_path.setdefault(path, deque()).extend(failures)

    def hang_up(self) -> None:
        """Take the next call for an answer and drop its connection without a reply."""
        self._planned.append(CUT)

    def random_faults(self, *, seed: int, rate: float = 0.1) -> None:
        """From now on refuse about `rate` / 2 of the calls, and cut as many streams. 0 turns it off."""
        self._dice = random.Random(seed)
        self._fault_rate = rate

    @abc.abstractmethod
    def _application(self) -> web.Application: ...

    def _frame(self, event: str, data: str) -> str:
        return f"event: {event}\ndata: {data}\n\n"

    def _duration(self, query: str) -> float:
        return self.seconds(query) if callable(self.seconds) else self.seconds

    def _failure_at(self, path: str) -> web.Response | None:
        waiting = self._failures_by_path.get(path)
        return waiting.popleft().response() if waiting else None

    def _injected_failure(self, request: web.Request, call: StreamCall) -> web.Response | None:
        failure = self._planned[0] if self._planned else None
        if isinstance(failure, Failure | Cut):
            self._planned.popleft()
        elif failure is None and self._dice.random() < self._fault_rate / 2:
            failure = self._dice.choice(self.random_failures)
        else:
            return None
        if isinstance(failure, Cut):
            _drop(request, call)
            return web.Response()
        call.status = failure.status
        return failure.response()

    def _next_script(self) -> Sequence[Step] | None:
        if not self._planned or isinstance(steps := self._planned[0], Failure | Cut):
            return None
        self._planned.popleft()
        return steps

    def _cut_at_random(self, steps: list[Step], *, before: int) -> list[Step]:
        if self._dice.random() < self._fault_rate / 2:
            return [*steps[: self._dice.randint(1, before)], CUT]
        return steps

    async def _play(
        self, request: web.Request, call: StreamCall, steps: Sequence[Step]
    ) -> web.StreamResponse:
        gate = self._gates.popleft() if self._gates else None
        response = web.StreamResponse(headers=self.stream_headers)
        call.status, call.paid = 200, True
        self._streams.add(task := asyncio.current_task())
        try:
            await response.prepare(request)
            for step in steps:
                if isinstance(step, Cut):
                    _drop(request, call)
                    break
                await self._take(step, response, call)
                if gate and isinstance(step, tuple) and step[0] == gate.event:
                    await gate.hold()
        except ConnectionError:
            call.closed_early = True
        except asyncio.CancelledError:
            call.closed_early = True
            raise
        finally:
            call.ended = time.monotonic()
            self._streams.discard(task)
        return response

    async def _take(self, step: Step, response: web.StreamResponse, call: StreamCall) -> None:
        match step:
            case (event, data):
                frame = self._frame(event, data if isinstance(data, str) else to_json(data))
                # Half a surrogate pair becomes its JSON escape.
                await response.write(frame.encode(errors="backslashreplace"))
            case bytes():
                await response.write(step)
                await asyncio.sleep(0)  # lets a reader on this loop see each piece alone
            case Until(seconds):
                if (left := call.time + seconds - time.monotonic()) > 0:
                    await asyncio.sleep(left)
            case int() | float():
                await asyncio.sleep(step)
            case _:
                raise TypeError(f"Not a step of a script: {step!r}")


def _drop(request: web.Request, call: StreamCall) -> None:
    call.cut = True
    if request.transport:
        request.transport.close()
