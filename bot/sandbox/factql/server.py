"""The two endpoints that a bot calls, and the chats behind them."""

import functools
import re
import secrets
import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any, Literal

from aiohttp import web

from bot.sandbox.factql.answers import Answer, answer
from bot.sandbox.factql.grammar import Intent, split_account, understand
from bot.sandbox.factql.refusals import ACCOUNT_STATES, Refusal, check_body, read_object
from bot.sandbox.factql.shop import Shop
from bot.sandbox.factql.stream import Reply
from bot.sandbox.factql.variants import Variants
from bot.sandbox.streaming import Failure, Step, StreamCall, StreamingSandbox, Until

_END_USER = re.compile(r"[A-Za-z0-9._:@+-]{1,128}")


@dataclass(kw_only=True)
class Call(StreamCall):
    """The fields are as the request gave them; `chat_id` is the chat that took the question."""

    query: str
    end_user: str | None
    session_id: str | None
    new_session: bool
    workspace_id: str | None
    chat_id: str | None = None


@dataclass(slots=True)
class _Chat:
    end_user: str | None
    workspace_id: str | None
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    intent: Intent = field(default_factory=Intent)


class FactQLSandbox(StreamingSandbox):
    stream_headers = {"Content-Type": "text/event-stream"}  # noqa: RUF012
    random_failures = (
        Failure(429, {"detail": "Too many requests."}, {"Retry-After": "1"}),
        Failure(500, "Internal Server Error"),
        Failure(503),
    )

    def __init__(
        self,
        *,
        seconds: float | Callable[[str], float] = 0.0,
        workspaces: Iterable[str] = (),
        today: date | None = None,
    ) -> None:
        super().__init__(seconds)
        self.api_key = f"fl_sample_{secrets.token_hex(12)}"
        self.client_id = "tenant-sample"
        self.workspaces = tuple(workspaces)
        self.bound_workspace: str | None = None
        self.ask_only = True
        self.account_state: Literal["no_data", "preparing", "email_unverified", "budget"] | None = None
        self.state_form: Literal["http", "event", "json"] = "http"
        self.variants = Variants()
        self.shop = Shop(today or datetime.now(UTC).date())
        self.calls: list[Call] = []
        self._chats: dict[str, _Chat] = {}
        self._default_chats: dict[tuple[str | None, str | None], _Chat] = {}
        self._answer = functools.lru_cache(maxsize=256)(self._compute)

    def forget_sessions(self) -> None:
        self._chats.clear()
        self._default_chats.clear()

    def _application(self) -> web.Application:
        app = web.Application()
        app.router.add_get("/whoami", self._whoami)
        app.router.add_post("/clients/{client_id}/ask/stream", self._ask)
        return app

    def _frame(self, event: str, data: str) -> str:
        end = self.variants.line_end
        extra = f": ping{end}{end}id: 1{end}retry: 1000{end}" if self.variants.keep_alives else ""
        return f"{extra}event: {event}{end}data: {data}{end}{end}"

    async def _whoami(self, request: web.Request) -> web.Response:
        if (failure := self._failure_at(request.path)) is not None:
            return failure
        try:
            self._check_headers(request)
        except Refusal as refusal:
            return refusal.failure.response()
        if self.account_state == "email_unverified":
            return web.json_response(ACCOUNT_STATES[self.account_state].body, status=403)
        reachable = [self.bound_workspace] if self.bound_workspace else self.workspaces
        return web.json_response(
            {
                "client_id": self.client_id,
                "has_data": self.account_state != "no_data",
                "workspaces": [{"workspace_id": name, "name": name} for name in reachable],
            }
        )

    async def _ask(self, request: web.Request) -> web.StreamResponse:
        body = read_object(await request.read())
        call = Call(
            query=body.get("query", ""),
            end_user=request.headers.get("X-End-User-Id"),
            session_id=body.get("session_id"),
            new_session=body.get("new_session") is True,
            workspace_id=body.get("workspace_id"),
        )
        self.calls.append(call)
        if (failure := self._injected_failure(request, call)) is not None:
            return failure
        try:
            chat = self._admit(request, body, call)
        except Refusal as refusal:
            call.status = refusal.failure.status
            return refusal.failure.response()
        if self.account_state and self.state_form != "event":
            state = ACCOUNT_STATES[self.account_state]
            call.status = state.status if self.state_form == "http" else 200
            return web.json_response(state.body, status=call.status, headers=state.headers)

        self._chats[chat.id] = chat
        call.chat_id, before = chat.id, chat.intent
        steps = self._next_script()
        if steps is None:
            steps = self._reply(call, chat)
        else:
            self._adopt_sessions(steps, chat)
        try:
            return await self._play(request, call, steps)
        finally:
            if call.closed_early and self.variants.disconnect_stops_work:
                chat.intent = before

    def _check_headers(self, request: web.Request) -> None:
        if request.headers.get("X-API-Key") != self.api_key:
            raise Refusal(401, "The API key is missing or wrong.")
        end_user = request.headers.get("X-End-User-Id")
        if end_user is not None and not _END_USER.fullmatch(end_user):
            raise Refusal(400, "X-End-User-Id is 1 to 128 letters, digits and . _ : @ + -")

    def _admit(self, request: web.Request, body: dict[str, Any], call: Call) -> _Chat:
        self._check_headers(request)
        if request.match_info["client_id"] != self.client_id:
            raise Refusal(403, "This key belongs to another tenant.")
        if self.ask_only and call.end_user is None:
            raise Refusal(400, "An ask-only key needs X-End-User-Id.")
        check_body(body, request.content_type)
        workspace = self._workspace(call.workspace_id)
        if call.new_session:
            return _Chat(call.end_user, workspace)
        if call.session_id is None:
            return self._default_chats.setdefault((call.end_user, workspace), _Chat(call.end_user, workspace))
        chat = self._chats.get(call.session_id)
        if not chat or call.end_user not in (None, chat.end_user) or chat.workspace_id != workspace:
            raise Refusal(404, "No such session.")
        return chat

    def _workspace(self, asked: str | None) -> str | None:
        reachable = (self.bound_workspace,) if self.bound_workspace else self.workspaces
        workspace = self.bound_workspace if asked is None else asked
        if workspace is None and reachable:
            raise Refusal(422, "workspace_id is required.")
        if workspace is not None and workspace not in reachable:
            raise Refusal(422, "This key reaches no such workspace_id.")
        return workspace

    def _adopt_sessions(self, steps: Sequence[Step], chat: _Chat) -> None:
        """A session id that a script gives out can be followed up like any other."""
        for step in steps:
            match step:
                case (_, {"session_id": str(session_id)}):
                    self._chats[session_id] = chat

    def _reply(self, call: Call, chat: _Chat) -> list[Step]:
        steps = self._steps(call, chat)
        ending = max(n for n, step in enumerate(steps) if isinstance(step, Until))
        return self._cut_at_random(steps, before=ending)

    def _steps(self, call: Call, chat: _Chat) -> list[Step]:
        earlier, question = split_account(call.query)
        seconds = self._duration(call.query)
        reply = Reply(question, chat.id, is_new=call.new_session, seconds=seconds, variants=self.variants)
        if self.account_state:
            state = ACCOUNT_STATES[self.account_state]
            return reply.failed(state.message, **state.event_fields)
        for text in (*earlier, question):
            intent = understand(text, chat.intent, self.shop.today)
            chat.intent = intent or chat.intent
        if intent is None:
            return reply.declined()
        if intent.measure is None:
            return reply.unclear()
        return reply.answered(self._answer(intent, self.variants.leave_out == "rows", self.shop.revision))

    def _compute(self, intent: Intent, match_nothing: bool, _revision: int) -> Answer:
        return answer(intent, self.shop, match_nothing=match_nothing)
