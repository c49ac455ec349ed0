"""The endpoints that a bot calls, with their checks in HitKeep's order."""

import asyncio
import contextlib
import json
import re
import secrets
import time
import uuid
from collections import Counter, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any, Literal, Self

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.sandbox.hitkeep.accounts import Account, Clock
from bot.sandbox.hitkeep.answers import answer
from bot.sandbox.hitkeep.directory import Directory, id_of
from bot.sandbox.hitkeep.guards import Bucket, passes_origin_check
from bot.sandbox.hitkeep.request import Ask, read_ask
from bot.sandbox.hitkeep.sessions import Sessions, send_cookies
from bot.sandbox.hitkeep.stream import answer_steps, error_step
from bot.sandbox.hitkeep.traffic import DAYS, PAGES, traffic
from bot.sandbox.hitkeep.wire import Refusal
from bot.sandbox.streaming import Failure, Step, StreamCall, StreamingSandbox

_SIGN_IN_PATHS = ("/api/login", "/api/logout", "/api/auth/mfa/", "/api/auth/session/extend")
_NO_ROUTE = "404 page not found"
_NEWEST = (2, 19)


@dataclass(kw_only=True)
class Call(StreamCall):
    """`site` is a domain, `body` is as sent, and `history` is what HitKeep keeps of the body's."""

    site: str | None
    body: Any = None
    email: str | None = None
    history: list[dict[str, str]] = field(default_factory=list)


_CALL = web.RequestKey("call", Call)


class HitKeepSandbox(StreamingSandbox):
    stream_headers = {  # noqa: RUF012
        "Content-Type": "text/event-stream; charset=utf-8",
        "Cache-Control": "no-cache",
        "Connection": "keep-alive",
        "X-Accel-Buffering": "no",
    }
    random_failures = (
        Failure(429, "Too Many Requests\n"),
        Failure(500, "Internal server error\n"),
        Failure(503, "Service not available on this node\n"),
    )

    def __init__(
        self,
        *,
        seconds: float | Callable[[str], float] = 0.0,
        deltas: int = 12,
        prefix: str = "",
        version: str = "2.19.0",
    ) -> None:
        super().__init__(seconds)
        self.deltas = deltas
        self.version = version
        self.sites = {domain: id_of(domain) for domain in PAGES}
        self.rate_limits = False
        self.state: Literal["available", "disabled", "not_configured", "budget_exhausted"] = "available"
        self.daily_limit: int | None = None
        self.calls: list[Call] = []
        self.requests: list[tuple[str, str]] = []
        self._prefix = f"/{prefix.strip('/')}".rstrip("/")
        self._clock = Clock()
        self.today = self._clock.utc().date()
        self._sessions = Sessions(self._clock)
        self._api_bucket = Bucket(self._clock, per_second=10, burst=20)
        self._sign_in_bucket = Bucket(self._clock, per_second=2, burst=5)
        self._answers_on: Counter[date] = Counter()
        self._one_at_a_time = asyncio.Lock()
        self._errors: deque[str] = deque()

    async def __aenter__(self) -> Self:
        await super().__aenter__()
        self.base_url += self._prefix
        return self

    def add_account(
        self,
        email: str,
        password: str,
        *,
        sites: Iterable[str] = tuple(PAGES),
        totp: bool = False,
        password_login: bool = True,
        passkey: bool = False,
    ) -> Account:
        account = self._sessions.accounts[email] = Account(
            email=email,
            password=password,
            sites=list(sites),
            totp=totp,
            passkey=passkey,
            password_login=password_login,
            recovery_codes=[secrets.token_hex(8) for _ in range(8 * totp)],
            clock=self._clock,
            remembered=self._sessions.remembered,
        )
        return account

    def expire_tokens(self) -> None:
        """End every `hk_token`, as a restart does. Remember-me cookies survive."""
        self._sessions.tokens.delete_all()

    def revoke(self, email: str) -> None:
        """End a person's remember-me cookies, as a password change does. Their `hk_token` lives on."""
        self._sessions.remembered.delete_all(email)

    def advance(self, seconds: float) -> None:
        self._clock.ahead += seconds

    def fail_in_stream(self, status: str) -> None:
        """End the next answer, after its deltas, with an `error` event of this status."""
        self._errors.append(status)

    @property
    def _release(self) -> tuple[int, ...]:
        found = re.match(r"v?(\d+)\.(\d+)", self.version)
        return tuple(map(int, found.groups())) if found else _NEWEST

    @property
    def _reworked(self) -> bool:
        return self._release >= (2, 14)

    def _application(self) -> web.Application:
        @web.middleware
        async def guarded(request: web.Request, handler: Handler) -> web.StreamResponse:
            try:
                return await self._guard(request, handler)
            except Refusal as refusal:
                if call := request.get(_CALL):
                    call.status = refusal.failure.status
                return refusal.failure.response()

        app = web.Application(middlewares=[guarded], client_max_size=2**24)
        app.on_response_prepare.append(send_cookies)
        api, sessions = f"{self._prefix}/api", self._sessions
        directory = Directory(sessions, self)
        app.add_routes(
            [
                web.post(api + "/login", sessions.login),
                web.post(api + "/auth/mfa/{factor:totp|recovery-code}/verify", sessions.verify),
                web.get(api + "/auth/session", sessions.session),
                web.post(api + "/auth/session/extend", sessions.extend),
                web.post(api + "/logout", sessions.logout),
                web.get(api + "/auth/sso", directory.sso),
                web.get(api + "/status", self._status),
                web.get(api + "/user/profile", directory.profile),
                web.get(api + "/user/teams", directory.teams),
                web.get(api + "/sites", directory.sites),
                web.get(api + "/sites/{id}/ask-ai/status", self._site_status),
                web.post(api + "/sites/{id}/ask-ai/events", self._ask, name="ask"),
            ]
        )
        return app

    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self.requests.append((request.method, request.path))
        path = request.path.removeprefix(self._prefix)
        if request.match_info.route.name == "ask":
            call = request[_CALL] = Call(site=self._domain(request))
            self.calls.append(call)
            with contextlib.suppress(ValueError):
                call.body = json.loads(await request.read())
        if (failure := self._failure_at(path)) is not None:
            return failure
        if not passes_origin_check(request, self._release, self.base_url):
            raise Refusal(404, "Not found")
        if request.match_info.http_exception is not None or ("/ask-ai/" in path and self._release < (2, 9)):
            raise Refusal(404, _NO_ROUTE)
        bucket = self._sign_in_bucket if path.startswith(_SIGN_IN_PATHS) else self._api_bucket
        if self.rate_limits and not bucket.take():
            raise Refusal(429, "Too Many Requests")
        return await handler(request)

    async def _status(self, _: web.Request) -> web.Response:
        ask_ai = {"ask_ai": self._instance_status()} if self._release >= (2, 9) else {}
        return web.json_response({"version": self.version, "needs_setup": False, **ask_ai})

    async def _site_status(self, request: web.Request) -> web.Response:
        if not self._reworked:
            raise Refusal(404, _NO_ROUTE)
        self._admit(request)
        return web.json_response(self._team_status())

    async def _ask(self, request: web.Request) -> web.StreamResponse:
        call = request[_CALL]
        if (failure := self._injected_failure(request, call)) is not None:
            return failure
        domain = self._admit(request)
        if self.state != "available":
            raise Refusal(429 if self.state == "budget_exhausted" else 409, self._instance_status())
        first_day = self.today - timedelta(days=DAYS - 1)
        ask = read_ask(await request.read(), first_day, self.today, reworked=self._reworked)
        call.history = ask.history
        async with contextlib.nullcontext() if self.daily_limit is None else self._one_at_a_time:
            if not (status := self._team_status())["available"]:
                raise Refusal(429, status)
            call.time = time.monotonic()  # the answer's own time starts when its turn comes
            steps = self._next_script()
            if steps is None:
                steps = self._reply(ask, domain)
            response = await self._play(request, call, steps)
            if not call.closed_early and any(
                isinstance(step, tuple) and step[0] == "final" for step in steps
            ):
                self._answers_on[self._clock.utc().date()] += 1
            return response

    def _domain(self, request: web.Request) -> str | None:
        asked = request.match_info["id"].lower()
        return next((domain for domain, site_id in self.sites.items() if site_id == asked), None)

    def _admit(self, request: web.Request) -> str:
        caller = self._sessions.caller(request)
        if call := request.get(_CALL):
            call.email = caller.account.email
        try:
            uuid.UUID(request.match_info["id"])
        except ValueError:
            raise Refusal(400, "Invalid site ID") from None
        if caller.token is None:
            raise Refusal(403, "Ask AI requires a dashboard session")
        if (domain := self._domain(request)) is None:
            raise Refusal(404, "Site not found")
        if domain not in caller.account.visible_sites:
            raise Refusal(403, "Access denied")
        return domain

    def _reply(self, ask: Ask, domain: str) -> list[Step]:
        steps = answer_steps(
            answer(ask, traffic(domain, self.today)),
            query=ask.query,
            site_id=self.sites[domain],
            seconds=self._duration(ask.query),
            deltas=self.deltas,
            reworked=self._reworked,
        )
        if self._errors:
            steps[-1] = error_step(self._errors.popleft())
        return self._cut_at_random(steps, before=len(steps) - 1)

    def _instance_status(self) -> dict[str, Any]:
        return {
            "enabled": self.state != "disabled",
            "available": self.state == "available",
            "budget_exhausted": self.state == "budget_exhausted",
            "status": self.state,
        }

    def _team_status(self) -> dict[str, Any]:
        status = self._instance_status()
        if self.daily_limit is None:
            return status
        today = self._clock.utc().date()
        remaining = max(self.daily_limit - self._answers_on[today], 0)
        if status["available"] and not remaining:
            status |= {"available": False, "status": "daily_limit_exhausted"}
        return status | {
            "daily_limit": self.daily_limit,
            "daily_used": self._answers_on[today],
            "daily_remaining": remaining,
            "daily_reset_at": f"{today + timedelta(days=1)}T00:00:00Z",
        }
