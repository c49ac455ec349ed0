"""Asking FactQL."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Any
from urllib.parse import quote

import httpx

from bot.core.events import Event, Failed, Fault, Note
from bot.core.question import Question, Target
from bot.core.values import clean
from bot.settings import Settings
from bot.sources.caller import Caller, always_ending, fix_for, unexpected
from bot.sources.factql.catch_up import caught_up
from bot.sources.factql.failures import NO_DATA, NOT_ALLOWED, refusal, wrong_workspace
from bot.sources.factql.reading import Reading
from bot.sources.source import Finding, SourceError
from bot.sources.wire import Reply, field, list_at, text_at

_CHAT_LOST = Failed(Fault.TRANSIENT, "FactQL no longer has this chat.", "HTTP 404")
_NEW_CHAT = Note(
    "FactQL no longer had this chat, so a new one was started with a summary of the earlier turns."
)
_NEW_EMPTY_CHAT = Note("FactQL no longer had this chat, so a new one was started without the earlier turns.")


class FactQL:
    name = "factql"
    title = "FactQL"
    target_noun = "workspace"
    examples: tuple[str, ...] = ("Top 5 customers by spend", "Revenue by month", "Orders last week")
    accounts = None

    def __init__(self, settings: Settings, http: httpx.AsyncClient, key: str) -> None:
        workspace = settings.factql_workspace_id
        self.default_target = Target(workspace, workspace) if workspace else None
        self._settings = settings
        self._key = key
        self._caller = Caller(http, settings, self.title)
        self._identity: Any = None
        self._identifying: asyncio.Task[Any] | None = None

    async def targets(self, asker: str) -> list[Target]:
        return _workspaces(await self._identify(asker))

    async def prepare(self, question: Question) -> Question:
        limit = self._settings.factbot_max_question_characters
        if not question.text.strip():
            raise SourceError(Failed(Fault.QUESTION, "There is no question here yet.", "empty question"))
        if len(question.text) > limit:
            message = (
                f"Shorten the question: it has {len(question.text):,} characters; the limit is {limit:,}."
            )
            raise SourceError(Failed(Fault.QUESTION, message, "question too long"))
        return replace(question, target=question.target or self.default_target, options={})

    def ask(self, question: Question) -> AsyncGenerator[Event, None]:
        return always_ending(self._ask(question))

    async def _ask(self, question: Question) -> AsyncGenerator[Event, None]:
        identity = self._identity or await self._identify(question.asker)
        path = f"/clients/{quote(text_at(identity, 'client_id'), safe='')}/ask/stream"
        body: dict[str, Any] = {"query": caught_up(question.text, question.unseen)}
        body |= {"session_id": question.session_id} if question.session_id else {"new_session": True}
        known = _workspaces(identity)
        # A key that is not bound to its only workspace still has to name it.
        if target := question.target or self.default_target or (known[0] if len(known) == 1 else None):
            body["workspace_id"] = target.id
        request = self._request("POST", path, question.asker, body)
        exchange = _Exchange(request, question.session_id, wrong_workspace(target, known))
        async with aclosing(self._caller.ask(exchange)) as events:
            async for event in events:
                if event is _CHAT_LOST:
                    break
                if event is NOT_ALLOWED:
                    self._identity = None  # The key may have moved to another tenant.
                yield event
            else:
                return
        yield _NEW_CHAT if question.history else _NEW_EMPTY_CHAT
        async with aclosing(self._ask(replace(question, session_id=None, unseen=question.history))) as events:
            async for event in events:
                yield event

    async def check(self) -> list[Finding]:
        try:
            identity = await self._identify(f"{self._settings.factbot_end_user_prefix}:check")
        except SourceError as error:
            return [
                Finding(f"FactQL can't be used ({error.failure.cause}).", fix_for("FactQL", error.failure))
            ]
        findings = [Finding(f"FactQL accepts the key, for the tenant {text_at(identity, 'client_id')}.")]
        if field(identity, "has_data") is False:
            findings.append(Finding("FactQL has no data.", NO_DATA.message))
        elif field(identity, "has_data") is True:
            findings.append(Finding("FactQL has data."))
        known = [workspace.id for workspace in _workspaces(identity)]
        choose = f"Set FACTQL_WORKSPACE_ID to one of: {', '.join(known)}."
        if self.default_target and known and self.default_target.id not in known:
            findings.append(
                Finding(f"The key does not reach the workspace {self.default_target.id}.", choose)
            )
        elif not self.default_target and len(known) > 1:
            findings.append(Finding("The key reaches several FactQL workspaces, and none is chosen.", choose))
        return findings

    async def _identify(self, asker: str) -> Any:
        """One call serves everyone who is waiting, and outlives any of them who stops."""
        if self._identifying is None or self._identifying.done():
            self._identifying = asyncio.create_task(self._whoami(asker))
            self._identifying.add_done_callback(lambda task: task.cancelled() or task.exception())
        return await asyncio.shield(self._identifying)

    async def _whoami(self, asker: str) -> Any:
        async def request() -> httpx.Request:
            return self._request("GET", "/whoami", asker)

        reply = await self._caller.fetch(request)
        if reply.status != 200 or not text_at(reply.body, "client_id"):
            raise SourceError(unexpected(self.title, reply) if reply.status == 404 else refusal(reply))
        self._identity = reply.body
        return reply.body

    def _request(
        self, method: str, path: str, asker: str, body: dict[str, Any] | None = None
    ) -> httpx.Request:
        accept = "text/event-stream" if body else "application/json"
        headers = {"X-API-Key": self._key, "X-End-User-Id": asker, "Accept": accept}
        url = self._settings.factql_base_url + path
        return self._caller.http.build_request(method, url, headers=headers, json=body)


class _Exchange(Reading):
    """`likely_cause` explains a refusal that would otherwise be blamed on the question."""

    def __init__(self, request: httpx.Request, session_id: str | None, likely_cause: Failed | None) -> None:
        super().__init__(session_id)
        self._request = request
        self._likely_cause = likely_cause

    async def request(self) -> httpx.Request:
        return self._request

    async def heard(self, headers: httpx.Headers) -> None:
        """FactQL's headers matter only on a refusal."""

    async def replied(self, reply: Reply) -> list[Event]:
        if reply.status == 404 and self._continued:
            return [_CHAT_LOST]
        if self._likely_cause and reply.status == 422 and refusal(reply).fault is Fault.QUESTION:
            return [self._likely_cause]
        return self.whole(reply)


def _workspaces(identity: Any) -> list[Target]:
    ids_and_names = (
        (clean(item) if isinstance(item, str) else text_at(item, "workspace_id", "id"), text_at(item, "name"))
        for item in list_at(identity, "workspaces")
    )
    return [Target(id_, name or id_) for id_, name in ids_and_names if id_]
