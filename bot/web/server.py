"""The bot's HTTP side: health, metrics, Slack's requests in HTTP mode, and sign-in pages."""

import os
from functools import partial

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.async_app import AsyncApp
from slack_sdk.signature import SignatureVerifier
from sqlalchemy.exc import SQLAlchemyError

from bot import metrics
from bot.resources import EVENTS_PATH
from bot.settings import SetupError
from bot.slack.rate_limits import EDITS
from bot.store import rates, turns
from bot.web import health, sign_in
from bot.work.accounts import on_linked
from bot.work.context import Work


def build(work: Work, slack_app: AsyncApp, socket: health.Check | None) -> web.Application:
    async def show_health(_: web.Request) -> web.Response:
        checks = await health.report(work, socket)
        return web.json_response(checks, status=200 if all(checks.values()) else 503)

    async def show_metrics(_: web.Request) -> web.Response:
        try:
            metrics.QUEUE_DEPTH.set(await work.inbox.read(turns.count_open))
            used, reserved = await work.inbox.read(rates.used_and_reserved, EDITS)
        except SQLAlchemyError:
            pass  # The counters are worth most when the database is away.
        else:
            metrics.EDIT_BUDGET.labels("used").set(used)
            metrics.EDIT_BUDGET.labels("reserved").set(reserved)
        return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def from_slack(verifier: SignatureVerifier, request: web.Request) -> web.Response:
        body = await request.read()
        # Slack's probe of the certificate comes unsigned, and wants only a 200.
        if request.content_type != "application/json" and b"ssl_check=1" in body.split(b"&"):
            return web.Response()
        # Bolt checks too, but only after it has parsed whatever was sent.
        if not _is_signed(verifier, body, request):
            return web.Response(status=401, text="The request's signature is missing, wrong or too old.")
        if not work.queue.open:
            return web.Response(status=503)
        return await to_aiohttp_response(await slack_app.async_dispatch(await to_bolt_request(request)))

    server = web.Application()
    server.add_routes([web.get("/healthz", show_health), web.get("/metrics", show_metrics)])
    server.add_routes(sign_in.routes(work.sources, partial(on_linked, work)))
    if secret := work.settings.slack_signing_secret:
        server.router.add_post(EVENTS_PATH, partial(from_slack, SignatureVerifier(secret.get_secret_value())))
    return server


async def listen(server: web.Application, host: str, port: int) -> None:
    """Raises `SetupError`."""
    runner = web.AppRunner(server, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, host, port).start()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise SetupError(
            f"Can't listen on {host}:{port} ({cause}); set FACTBOT_PORT or FACTBOT_HOST to another."
        ) from None


def _is_signed(verifier: SignatureVerifier, body: bytes, request: web.Request) -> bool:
    try:
        return verifier.is_valid_request(body, dict(request.headers))
    except (ValueError, TypeError, OverflowError):
        return False
