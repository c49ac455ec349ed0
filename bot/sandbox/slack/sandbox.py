"""The stand-in as a whole: its life as a server, and the ways to make it fail."""

from collections.abc import Callable, Collection, Sequence
from typing import Self

from aiohttp import web

from bot.sandbox.slack.faults import Fault
from bot.sandbox.slack.files import MOST_BYTES
from bot.sandbox.slack.model import Json
from bot.sandbox.slack.people import People
from bot.sandbox.slack.server import METHODS, URL_METHODS, Server


class SlackSandbox(People):
    def __init__(
        self,
        manifest: Json,
        *,
        latency: float = 0.0,
        rate_limits: bool = True,
        retry_delays: Sequence[float] = (0, 60, 300),
        ack_timeout: float = 3.0,
    ) -> None:
        super().__init__(manifest)
        self.latency = latency
        self.rate_limits = rate_limits
        self.retry_delays = tuple(retry_delays)
        self.ack_timeout = ack_timeout

    async def __aenter__(self) -> Self:
        app = web.Application(client_max_size=MOST_BYTES)
        app.add_routes([*Server(self).routes(), web.get(self.socket_path, self._delivery.serve_socket)])
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=2048).start()
        self.base_url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        self._stop_events()
        await self._delivery.close()
        await self._runner.cleanup()

    @property
    def api_url(self) -> str:
        return f"{self.base_url}/api/"

    @property
    def connections(self) -> int:
        return len(self._delivery.sockets)

    async def connected(self, count: int = 1, timeout: float = 30) -> None:
        await self.until(lambda: self.connections >= count, timeout)

    async def delivered(self, timeout: float = 10) -> None:
        """Wait until every event so far has been acknowledged or given up on."""
        await self.until(lambda: not self._delivery.events_in_flight, timeout)

    def fail(
        self,
        method: str,
        *,
        error: str | None = None,
        status: int = 200,
        retry_after: float | None = None,
        times: int | None = 1,
        after_effect: bool = False,
        drop: bool = False,
        when: Callable[[Json], object] | None = None,
    ) -> None:
        """Make the next calls of a method fail. `method` may also be "response_url", "upload" or "*".

        `times=None` lasts until `heal`. `after_effect` applies the write first, `drop` closes the connection
        with no reply, `when` picks calls by their arguments, and `retry_after` alone means a 429.
        """
        if method not in ("*", *METHODS, *URL_METHODS):
            raise ValueError(f"There is no method {method!r} to fail")
        self.faults.ordered.append(Fault(method, error, status, retry_after, times, after_effect, drop, when))

    def fail_randomly(
        self,
        seed: int,
        *,
        rate: float = 0.02,
        methods: Collection[str] | None = None,
        event_rate: float = 0.02,
    ) -> None:
        """Until `heal`, fail this share of calls, and deliver this share of events twice.

        A failure is a 429, a 5xx, an internal error or a dropped connection; some come after the write.
        """
        self.faults.randomise(seed, rate, methods, event_rate)

    def heal(self) -> None:
        """End every fault."""
        self.faults.clear()
        self.refused_blocks = set()
        self.answer_pings = True
        self.token_revoked = False

    def drop_sockets(self) -> None:
        """Cut every Socket Mode connection with no goodbye."""
        self._delivery.drop_sockets()

    def refresh_sockets(self) -> None:
        """Ask every connection to reconnect, as Slack does every few hours."""
        self._delivery.refresh_sockets()

    def revoke_token(self) -> None:
        self.token_revoked = True
        self._events.send({"type": "tokens_revoked", "tokens": {"oauth": [], "bot": [self.bot_user_id]}})
