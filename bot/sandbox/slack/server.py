"""The HTTP side: every call passes the token, scope, fault and rate checks on its way to a method."""

import asyncio
import json
import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from aiohttp import web

from bot.sandbox.slack import chat, directory, files, views
from bot.sandbox.slack.access import require_scope
from bot.sandbox.slack.faults import Fault
from bot.sandbox.slack.limits import Limits
from bot.sandbox.slack.model import Call, Change, Json, Refusal
from bot.sandbox.slack.workspace import Workspace

TIER_3, TIER_4 = 50, 100


class Method(NamedTuple):
    run: Callable[[Workspace, Json], Json]
    a_minute: int | None
    scope: str | None = None  # Methods that read a conversation check the scope for its kind themselves.


METHODS = {
    "auth.test": Method(directory.auth_test, None),
    "apps.connections.open": Method(directory.open_connection, TIER_3),
    "assistant.threads.setStatus": Method(chat.set_thread_status, 600, "chat:write"),
    "chat.postMessage": Method(chat.post_message, 300, "chat:write"),
    "chat.postEphemeral": Method(chat.post_ephemeral, TIER_4, "chat:write"),
    "chat.update": Method(chat.update, TIER_3, "chat:write"),
    "chat.delete": Method(chat.delete, TIER_3, "chat:write"),
    "users.info": Method(directory.user_info, TIER_4, "users:read"),
    "conversations.info": Method(directory.conversation_info, TIER_3),
    "conversations.open": Method(directory.open_conversation, TIER_3, "im:write"),
    "conversations.members": Method(directory.members, TIER_4),
    "conversations.history": Method(directory.history, TIER_3),
    "conversations.replies": Method(directory.replies, TIER_3),
    "views.open": Method(views.open_modal, TIER_4),
    "views.update": Method(views.update, TIER_4),
    "views.publish": Method(views.publish, TIER_4),
    "files.getUploadURLExternal": Method(files.get_upload_url, TIER_4, "files:write"),
    "files.completeUploadExternal": Method(files.complete_upload, TIER_4, "files:write"),
    "files.delete": Method(files.delete, TIER_3, "files:write"),
}
# These two are not Web API methods: they take no token and fail with an HTTP status.
URL_METHODS = ("response_url", "upload")
_GONE = ("used_url", "expired_url", "message_not_found", "file_not_found")
_JSON_ARGUMENTS = ("blocks", "files", "view")


class Reply(NamedTuple):
    status: int  # 0 drops the connection.
    body: Json | None = None  # None is an HTML error page.
    retry_after: float | None = None


def _failure(fault: Fault) -> Reply:
    if fault.drop:
        return Reply(0)
    if fault.status == 429 or fault.retry_after is not None:
        wait = 1 if fault.retry_after is None else fault.retry_after
        status = 429 if fault.status == 200 else fault.status
        return Reply(status, Refusal(fault.error or "ratelimited").body(), wait)
    if fault.status != 200 and fault.error is None:
        return Reply(fault.status)
    return Reply(fault.status, Refusal(fault.error or "internal_error").body())


async def _arguments(request: web.Request) -> Json:
    arguments: Json = dict(request.query)
    if request.content_type != "application/json":
        arguments.update(await request.post())
    elif raw := await request.read():
        try:
            arguments |= json.loads(raw)
        except (ValueError, TypeError):
            raise web.HTTPBadRequest(text="invalid_json") from None
    for name in _JSON_ARGUMENTS:
        if isinstance(arguments.get(name), str):
            with suppress(ValueError):  # The method refuses the string in its own words.
                arguments[name] = json.loads(arguments[name])
    return {name: value for name, value in arguments.items() if value is not None}


class Server:
    def __init__(self, slack: Workspace) -> None:
        self._slack = slack
        self._limits = Limits()

    def routes(self) -> list[web.RouteDef]:
        return [
            web.route("*", "/api/{method}", self._api),
            web.post("/respond/{key}", self._respond),
            web.post("/upload/{file}", self._upload),
        ]

    async def _api(self, request: web.Request) -> web.Response:
        name, arguments = request.match_info["method"], await _arguments(request)
        token = request.headers.get("Authorization", "").removeprefix("Bearer ") or arguments.get("token")

        def call() -> Reply:
            if name not in METHODS:
                self._slack.violations.append(f"unknown_method: {name}")
                raise Refusal("unknown_method", req_method=name)
            self._authorise(name, token)
            if wait := self._wait(name, arguments):
                return _failure(Fault(retry_after=math.ceil(wait)))
            return Reply(200, {"ok": True, **METHODS[name].run(self._slack, arguments)})

        response = await self._serve(request, name, arguments, call)
        if token == self._slack.bot_token:
            response.headers["x-oauth-scopes"] = ",".join(sorted(self._slack.scopes))
        return response

    async def _respond(self, request: web.Request) -> web.Response:
        key, body = request.match_info["key"], await _arguments(request)
        return await self._serve(
            request,
            "response_url",
            body,
            lambda: Reply(200, {"ok": True, **chat.respond(self._slack, key, body)}),
        )

    async def _upload(self, request: web.Request) -> web.Response:
        file, content = request.match_info["file"], await request.read()
        return await self._serve(
            request,
            "upload",
            {"file": file},
            lambda: Reply(200, {"ok": True, **files.upload(self._slack, file, content)}),
        )

    def _authorise(self, name: str, token: str | None) -> None:
        slack = self._slack
        if not token:
            raise Refusal("not_authed")
        if token not in (slack.bot_token, slack.app_token):
            raise Refusal("invalid_auth")
        if token != (slack.app_token if name == "apps.connections.open" else slack.bot_token):
            raise Refusal("not_allowed_token_type")
        if token == slack.bot_token and slack.token_revoked:
            raise Refusal("token_revoked")
        if scope := METHODS[name].scope:
            require_scope(slack, scope)

    def _wait(self, name: str, arguments: Json) -> float:
        slack, a_minute = self._slack, METHODS[name].a_minute
        if not slack.rate_limits or a_minute is None:
            return 0
        if name == "apps.connections.open":
            a_minute = slack.unconfirmed.connections_a_minute
        elif slack.unconfirmed.history_restricted and name in (
            "conversations.history",
            "conversations.replies",
        ):
            a_minute = 1
        channel = arguments.get("channel")
        if channel in slack.users:
            channel = slack.dm(channel)
        return self._limits.take(name, a_minute, channel, time.monotonic())

    async def _serve(
        self, request: web.Request, name: str, arguments: Json, call: Callable[[], Reply]
    ) -> web.Response:
        slack = self._slack
        if slack.latency:
            await asyncio.sleep(slack.latency / 2)
        fault = slack.faults.next_for(name, arguments)
        if fault is None or fault.after_effect:
            try:
                reply = call()
            except Refusal as refusal:
                reply = Reply(200, refusal.body())
        if fault:
            reply = _failure(fault)
        error = (
            reply.body.get("error") if reply.body else f"http_{reply.status}" if reply.status else "dropped"
        )
        status = reply.status
        if error and status == 200 and name in URL_METHODS:
            status = 404 if error in _GONE else 400
        record = Call(
            name, time.monotonic(), status, error, arguments.get("channel") or arguments.get("channel_id")
        )
        slack.calls.append(record)
        slack.announce(Change("call", record))
        if slack.latency:
            await asyncio.sleep(slack.latency / 2)

        if status == 0 and request.transport:
            request.transport.abort()
        if reply.body is None:
            return web.Response(status=status or 500, text="<h1>Server error</h1>", content_type="text/html")
        headers = {} if reply.retry_after is None else {"Retry-After": f"{reply.retry_after:g}"}
        if name in URL_METHODS and slack.unconfirmed.url_replies_are_plain:
            return web.Response(status=status, text=error or "ok", headers=headers)
        return web.json_response(reply.body, status=status, headers=headers)
