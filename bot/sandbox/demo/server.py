"""The chat page's server. It may spend a real key, so it talks only to its own page on this machine."""

import asyncio
import socket
import zoneinfo
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError

from bot.sandbox.demo.actions import ACTIONS
from bot.sandbox.demo.scene import Scene
from bot.sandbox.slack import NotAcknowledged

_STATIC = Path(__file__).parent / "static"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_FRAME_SECONDS = 0.03
# A thread status runs out with no announcement.
_RECHECK_SECONDS = 5


@asynccontextmanager
async def serve_page(scene: Scene, listener: socket.socket) -> AsyncIterator[str]:
    """Serves on a socket that is bound to loopback, and gives the page's address."""
    page = _Page(scene)
    app = web.Application(middlewares=[_own_page_only])
    app.on_response_prepare.append(_add_headers)
    app.add_routes(
        [
            web.get("/", page.index),
            web.static("/static", _STATIC),
            web.get("/files/{id}", page.file),
            web.get("/api/live", page.live),
            web.post("/api/{action}", page.act),
        ]
    )
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.SockSite(runner, listener).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
    finally:
        await runner.cleanup()


@web.middleware
async def _own_page_only(request: web.Request, handler: Handler) -> web.StreamResponse:
    # Another site's name can be made to resolve to loopback. Any port will do, so that forwarding works.
    if request.host.lower().partition(":")[0] not in ("127.0.0.1", "localhost"):
        raise web.HTTPForbidden(text="The demo answers only at 127.0.0.1 or localhost.")
    own = f"http://{request.host}"
    if request.headers.get("Origin", own) != own:
        raise web.HTTPForbidden(text="The demo answers only its own page.")
    return await handler(request)


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


class _Page:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._zones = zoneinfo.available_timezones()

    async def index(self, _: web.Request) -> web.FileResponse:
        return web.FileResponse(_STATIC / "index.html")

    async def file(self, request: web.Request) -> web.Response:
        file = self._scene.slack.files.get(request.match_info["id"])
        if file is None or file.deleted:
            raise web.HTTPNotFound(text="That file is gone.")
        return web.Response(
            body=file.content,
            content_type="image/png" if file.name.endswith(".png") else "application/octet-stream",
            headers={"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file.name, safe='')}"},
        )

    async def act(self, request: web.Request) -> web.Response:
        kind = ACTIONS.get(request.match_info["action"])
        if kind is None:
            raise web.HTTPNotFound(text="There is no such action.")
        # A form on another site can't send this type.
        if request.content_type != "application/json":
            raise web.HTTPUnsupportedMediaType(text="Send JSON.")
        try:
            action = kind.model_validate_json(await request.read())
            if action.person not in self._scene.people:
                raise LookupError("There is no such person.")
            return web.json_response(await action.run(self._scene) or {})
        except ValidationError as error:
            first = error.errors()[0]
            raise web.HTTPBadRequest(text=" ".join([*map(str, first["loc"]), first["msg"]])) from None
        except (LookupError, ValueError) as error:
            raise web.HTTPBadRequest(text=str(error)) from None
        except NotAcknowledged:
            raise web.HTTPGatewayTimeout(text="The bot did not respond in time. Try again.") from None

    async def live(self, request: web.Request) -> web.WebSocketResponse:
        """Sends all that one person sees, and again whenever it changes."""
        people = self._scene.people
        person = request.query["person"] if request.query.get("person") in people else people[0]
        if (zone := request.query.get("zone", "")) in self._zones:
            for each in people:  # The reader plays both, so schedules use the reader's clock.
                self._scene.slack.users[each].tz = zone
        connection = web.WebSocketResponse(compress=False)
        await connection.prepare(request)
        sender = asyncio.create_task(self._send_changes(connection, person))
        try:
            async for _ in connection:
                pass
        finally:
            sender.cancel()
        return connection

    async def _send_changes(self, connection: web.WebSocketResponse, person: str) -> None:
        changed = asyncio.Event()
        unsubscribe = self._scene.slack.subscribe(lambda _: changed.set())
        sent = None
        try:
            with suppress(ConnectionError):
                while True:
                    changed.clear()
                    if (seen := self._scene.seen_by(person)) != sent:
                        await connection.send_json(sent := seen)
                    await asyncio.sleep(_FRAME_SECONDS)
                    with suppress(TimeoutError):
                        async with asyncio.timeout(_RECHECK_SECONDS):
                            await changed.wait()
        finally:
            unsubscribe()
