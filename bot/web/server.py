"""The bot's HTTP side: health, metrics, Slack's requests in HTTP mode, and sign-in pages."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from functools import partial

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.async_app import AsyncApp
from sqlalchemy.exc import DBAPIError

from bot import metrics
from bot.resources import EVENTS_PATH
from bot.slack.rate_limits import EDITS
from bot.store import rates, turns
from bot.web import sign_in
from bot.work.accounts import on_linked
from bot.work.context import Work

Check = Callable[[], Awaitable[bool]]

_CHECK_SECONDS = 3


def build(work: Work, checks: Mapping[str, Check], slack_app: AsyncApp | None) -> web.Application:
    """`slack_app` is given in HTTP mode only: without a signing secret there is no door for Slack."""

    async def health(_: web.Request) -> web.Response:
        results = dict(zip(checks, await asyncio.gather(*map(_passes, checks.values())), strict=True))
        return web.json_response(results, status=200 if all(results.values()) else 503)

    async def show_metrics(_: web.Request) -> web.Response:
        try:
            metrics.QUEUE_DEPTH.set(await work.inbox.read(turns.count_open))
            used, reserved = await work.inbox.read(rates.used_and_reserved, EDITS)
        except DBAPIError:
            pass  # The counters are worth most when the database is away.
        else:
            metrics.EDIT_BUDGET.labels("used").set(used)
            metrics.EDIT_BUDGET.labels("reserved").set(reserved)
        return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def from_slack(app: AsyncApp, request: web.Request) -> web.Response:
        if work.running.draining:
            return web.Response(status=503)
        return await to_aiohttp_response(await app.async_dispatch(await to_bolt_request(request)))

    server = web.Application()
    server.add_routes([web.get("/healthz", health), web.get("/metrics", show_metrics)])
    server.add_routes(sign_in.routes(work.sources, partial(on_linked, work)))
    if slack_app:
        server.router.add_post(EVENTS_PATH, partial(from_slack, slack_app))
    return server


async def _passes(check: Check) -> bool:
    try:
        return await asyncio.wait_for(check(), _CHECK_SECONDS)
    except (TimeoutError, DBAPIError):
        return False
