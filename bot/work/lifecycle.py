"""Starting to take work, and stopping so that all of it gets an ending."""

import asyncio
import contextlib
from functools import partial

import structlog
from sqlalchemy.exc import SQLAlchemyError

from bot.sources.source import Source
from bot.store import replicas
from bot.work import housekeeping, workflows
from bot.work.context import Work

log = structlog.get_logger()

# For the endings of the answers that a shutdown cuts short.
_LAST_WORDS_SECONDS = 4


async def start(work: Work, tick_cron: str) -> None:
    spawn = work.slack.tasks.spawn
    for source in work.sources.values():
        spawn(_check(source))
    await work.database.write(replicas.beat, work.running.replica)
    await work.queue.launch(workflows.jobs(work), partial(housekeeping.tick, work), tick_cron)
    if work.database.file:
        # We hold the file's lock, so whoever else it names is dead.
        await housekeeping.take_over(work, silent_since=float("inf"))
    else:
        spawn(housekeeping.keep_beating(work))
        spawn(housekeeping.watch_for_stops(work))


async def drain(work: Work) -> None:
    """Let running answers finish, mark the rest interrupted, and leave what waits to whoever comes next."""
    log.info("shutting down", running=len(work.running.asking))
    work.running.draining = True
    work.queue.stop_taking()
    await work.running.idle(work.settings.factbot_shutdown_seconds)
    for turn_id in list(work.running.asking):
        work.running.halt(turn_id)
    await work.running.idle(_LAST_WORDS_SECONDS)
    with contextlib.suppress(SQLAlchemyError, TimeoutError):
        await asyncio.wait_for(work.inbox.write(replicas.retire, work.running.replica), 1)


async def _check(source: Source) -> None:
    for finding in await source.check():
        if finding.fix:
            log.warning(finding.text, fix=finding.fix)
