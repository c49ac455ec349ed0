"""`factbot serve`: builds every client once, wires the parts together, and sees them out."""

import asyncio
import gc
import os
import secrets
import signal
import time
from collections.abc import Callable

import structlog
from slack_bolt.async_app import AsyncApp

from bot import logs
from bot.listeners import bolt
from bot.listeners.socket import Socket
from bot.settings import Settings
from bot.slack import connecting
from bot.slack.api import Api, web_client, web_session
from bot.slack.budget import Budget
from bot.slack.gateway import Slack
from bot.sources.registry import build_sources, http_client
from bot.store.database import Database
from bot.store.migrate import migrate
from bot.store.sole_use import sole_use
from bot.web import server
from bot.work import lifecycle
from bot.work.context import Work
from bot.work.queue import Queue
from bot.work.running import Running

log = structlog.get_logger()

_EVERY_MINUTE = "* * * * *"


def run(settings: Settings, clock: Callable[[], float] = time.time, tick_cron: str = _EVERY_MINUTE) -> None:
    """`clock` is the time that schedules, the purge and a DM's quiet spell go by."""
    logs.configure(settings.factbot_log_level)
    database = Database(settings.database_url)
    with sole_use(database):
        migrate(database)
        asyncio.run(_serve(settings, database, clock, tick_cron))


async def _serve(settings: Settings, database: Database, clock: Callable[[], float], tick_cron: str) -> None:
    assert settings.slack_bot_token
    app_token = settings.slack_app_token.get_secret_value() if settings.slack_app_token else None
    replica, patient = secrets.token_hex(8), database.patient()
    async with web_session() as session, http_client(settings) as http:
        sources = build_sources(settings, http, patient)
        settings.check_default_source(sources)
        client = web_client(settings.slack_bot_token.get_secret_value(), settings.slack_api_url, session)
        workspace = await connecting.connect(client, app_token)
        slack = Slack(Api(client, session, Budget(patient.fleeting())), workspace, settings, patient)
        work = Work(
            settings,
            clock,
            patient,
            database,
            Queue(database, replica),
            Running(patient.fleeting(), replica),
            slack,
            sources,
        )
        slack_app = bolt.build(work, client)
        await _until_stopped(work, slack_app, Socket(slack_app, app_token) if app_token else None, tick_cron)
        # Unwinding would cancel the unfinished workflows, and DBOS would record that as their end.
        os._exit(0)


async def _until_stopped(work: Work, slack_app: AsyncApp, socket: Socket | None, tick_cron: str) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    host, port = work.settings.factbot_host, work.settings.factbot_port
    # The port comes first, so that no work is taken on by a process that can't stay.
    await server.listen(server.build(work, slack_app, socket.connected if socket else None), host, port)
    await lifecycle.start(work, tick_cron)
    listening = asyncio.create_task(socket.keep_open()) if socket else None
    # What exists by now lives for good, and need not be walked by every collection.
    gc.freeze()
    log.info("serving", sources=list(work.sources), host=host, port=port)
    await stop.wait()
    if listening:
        listening.cancel()
    await lifecycle.drain(work)
