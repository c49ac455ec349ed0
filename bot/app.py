"""`factbot serve`: builds every client once, wires the parts together, and sees them out."""

import asyncio
import contextlib
import fcntl
import gc
import os
import secrets
import signal
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import IO, NoReturn

import structlog
from aiohttp import web
from sqlalchemy.exc import DBAPIError

from bot import logs
from bot.listeners import bolt
from bot.listeners.socket import Socket
from bot.settings import Settings, SetupError
from bot.slack import connecting
from bot.slack.api import Api, web_client, web_session
from bot.slack.budget import Budget
from bot.slack.gateway import Slack
from bot.sources.registry import build_sources, http_client
from bot.sources.source import Source
from bot.store import replicas
from bot.store.database import Database
from bot.store.migrate import migrate
from bot.web import server
from bot.work import housekeeping, workflows
from bot.work.context import Work
from bot.work.queue import Queue
from bot.work.running import Running

log = structlog.get_logger()

_EVERY_MINUTE = "* * * * *"
# For the endings of the answers that a shutdown cuts short.
_LAST_WORDS_SECONDS = 4


def run(settings: Settings, clock: Callable[[], float] = time.time, tick_cron: str = _EVERY_MINUTE) -> None:
    """`clock` is the time that schedules, the purge and a DM's quiet spell go by."""
    logs.configure(settings.factbot_log_level)
    database = Database(settings.database_url)
    with _sole_use(database):
        migrate(database)
        asyncio.run(_serve(settings, database, clock, tick_cron))


async def _serve(settings: Settings, database: Database, clock: Callable[[], float], tick_cron: str) -> None:
    assert settings.slack_bot_token
    app_token = settings.slack_app_token.get_secret_value() if settings.slack_app_token else None
    replica, patient = secrets.token_hex(8), database.patient()
    async with web_session() as session, http_client(settings) as http:
        sources = build_sources(settings, http, patient)
        if settings.factbot_default_source not in (None, *sources):
            raise SetupError(
                f"FACTBOT_DEFAULT_SOURCE must be a source that is set up: {' or '.join(sources)}."
            )
        client = web_client(settings.slack_bot_token.get_secret_value(), settings.slack_api_url, session)
        workspace = await connecting.connect(client, app_token)
        slack = Slack(Api(client, session, Budget(patient)), workspace, settings, patient)
        work = Work(
            settings,
            clock,
            patient,
            database,
            Queue(database, replica),
            Running(patient, replica),
            slack,
            sources,
        )
        for source in sources.values():
            slack.tasks.spawn(_check(source))

        slack_app = bolt.build(work, client)
        socket = Socket(slack_app, app_token) if app_token else None
        runner = web.AppRunner(
            server.build(
                work, _health_checks(work, socket), slack_app if settings.slack_signing_secret else None
            ),
            access_log=None,
        )
        await runner.setup()
        await _check_port(settings)
        await _start_work(work, tick_cron)
        await web.TCPSite(runner, settings.factbot_host, settings.factbot_port).start()
        listening = asyncio.create_task(socket.keep_open()) if socket else None
        # What exists by now lives for good, and need not be walked by every collection.
        gc.freeze()
        log.info("serving", sources=list(sources), host=settings.factbot_host, port=settings.factbot_port)

        stop = asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        await stop.wait()
        if listening:
            listening.cancel()
        await _shut_down(work)


async def _start_work(work: Work, tick_cron: str) -> None:
    await work.database.write(replicas.beat, work.running.replica)
    await work.queue.launch(workflows.jobs(work), partial(housekeeping.tick, work), tick_cron)
    if work.database.file:
        # We hold the file's lock, so whoever else it names is dead.
        await housekeeping.take_over(work, silent_since=float("inf"))
    else:
        work.slack.tasks.spawn(housekeeping.watch_for_stops(work))
    work.slack.tasks.spawn(housekeeping.keep_beating(work))


async def _shut_down(work: Work) -> NoReturn:
    log.info("shutting down", running=len(work.running.asking))
    work.running.draining = True
    work.queue.stop_taking()
    await work.running.idle(work.settings.factbot_shutdown_seconds)
    for turn_id in list(work.running.asking):
        work.running.halt(turn_id)
    await work.running.idle(_LAST_WORDS_SECONDS)
    with contextlib.suppress(DBAPIError, TimeoutError):
        await asyncio.wait_for(work.inbox.write(replicas.retire, work.running.replica), 1)
    sys.stderr.flush()
    # Unwinding would cancel the unfinished workflows, and DBOS would record that as their end.
    os._exit(0)


def _health_checks(work: Work, socket: Socket | None) -> dict[str, server.Check]:
    async def database() -> bool:
        await work.inbox.write(replicas.beat, work.running.replica)
        return True

    async def queue() -> bool:
        return work.queue.taking and not work.running.draining

    async def token() -> bool:
        return not work.slack.api.token_refused

    return {"database": database, "queue": queue, "token": token} | (
        {"socket": socket.connected} if socket else {}
    )


async def _check(source: Source) -> None:
    for finding in await source.check():
        if finding.fix:
            log.warning(finding.text, fix=finding.fix)


async def _check_port(settings: Settings) -> None:
    """Before any work is taken on."""
    host, port = settings.factbot_host, settings.factbot_port
    try:
        (
            await asyncio.get_running_loop().create_server(asyncio.Protocol, host, port, start_serving=False)
        ).close()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise SetupError(
            f"Can't listen on {host}:{port} ({cause}); set FACTBOT_PORT or FACTBOT_HOST to another."
        ) from None


def _sole_use(database: Database) -> contextlib.AbstractContextManager[IO[str] | None]:
    if database.file is None:
        return contextlib.nullcontext()
    try:
        database.file.parent.mkdir(parents=True, exist_ok=True)
        lock = database.file.resolve().with_name(f"{database.file.resolve().name}.lock").open("w")
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise SetupError(
            f"Another factbot is serving from {database.file}. "
            "Stop it, or put DATABASE_URL on PostgreSQL to run several."
        ) from None
    except OSError as error:
        raise SetupError(f"The database can't be opened; check DATABASE_URL. ({error})") from None
    return lock
