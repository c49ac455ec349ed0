"""What runs on a timer: the heartbeat, taking over from the dead, due schedules, and the purge."""

import asyncio
import time
from datetime import UTC, datetime

import structlog
from sqlalchemy.exc import SQLAlchemyError

from bot.store import erasing, replicas, turns
from bot.work import digests
from bot.work.context import Work

log = structlog.get_logger()

_BEAT_SECONDS = 2
_SILENT_SECONDS = 10
_WATCH_SECONDS = 0.25
_WORKFLOW_RECORD_SECONDS = 3600
_PURGE_BATCHES_A_TICK = 20


async def take_over(work: Work, silent_since: float) -> None:
    dead = await work.database.read(replicas.silent_since, silent_since, work.running.replica)
    if dead:
        await work.queue.take_over(dead)
        await work.database.write(replicas.remove, dead)


async def keep_beating(work: Work) -> None:
    in_touch_since = last_beat = time.time()
    taking_over = asyncio.Lock()

    async def look_for_the_dead(silent_since: float) -> None:
        if not taking_over.locked():
            async with taking_over:
                await take_over(work, silent_since)

    while True:
        try:
            await work.inbox.write(replicas.beat, work.running.replica)
            now = time.time()
            if now - last_beat > _SILENT_SECONDS / 2:
                in_touch_since = now
            last_beat = now
            # Whatever kept us from the database may have kept the others from it too; only those that
            # have retired are known to be gone.
            since = now - _SILENT_SECONDS if now - in_touch_since > _SILENT_SECONDS / 2 else 0
            # Taking over much work is slow, and must not make us look dead in turn.
            work.slack.tasks.spawn(look_for_the_dead(since))
        except SQLAlchemyError:
            log.warning("the heartbeat could not be stored")
        await asyncio.sleep(_BEAT_SECONDS)


async def watch_for_stops(work: Work) -> None:
    """Stop and Delete may reach another replica than the one that has the stream."""
    while True:
        await asyncio.sleep(_WATCH_SECONDS)
        if work.running.asking:
            for turn_id in await work.database.read(turns.ended_among, list(work.running.asking)):
                work.running.halt(turn_id)


async def tick(work: Work) -> None:
    await digests.start_due(work)
    settings = work.settings
    before = datetime.fromtimestamp(work.clock() - _WORKFLOW_RECORD_SECONDS, UTC).isoformat()
    for _ in range(_PURGE_BATCHES_A_TICK):
        more = await work.database.write(
            erasing.purge, work.clock(), settings.factbot_keep_rows_days, settings.factbot_keep_questions_days
        )
        if not (await asyncio.to_thread(work.queue.purge, before) or more):
            break
    await work.database.scrub()
