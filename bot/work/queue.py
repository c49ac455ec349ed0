"""The durable queue, on DBOS. Work in one lane runs in order, on one replica at a time.

A workflow carries a row's id and has no steps: the row records how far it got. So it can be run again from
the top at any time, by any release.
"""

import asyncio
import contextvars
import threading
from collections.abc import Callable, Coroutine, Mapping, Sequence
from enum import StrEnum
from functools import partial
from typing import Any

import structlog
from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer
from sqlalchemy import event
from sqlalchemy.orm import Session

from bot.store.database import POSTGRES_CONNECTION, Database

log = structlog.get_logger()

Job = Callable[[int], Coroutine[Any, Any, None]]

_APPLICATION = "factbot"
# DBOS strands the work of any other version.
_VERSION = "1"
_LIVE, _BACKGROUND = "live", "background"
_POLL_SECONDS = 0.25
_SCHEDULED_AT_ONCE = 48
# DBOS frees a lane just after its workflow returns.
_LANE_FREED_SECONDS = 0.02
_PURGE_BATCH = 1000
_PAUSES_AFTER_FAILURE = (0.5, 5, 30)


class Workflow(StrEnum):
    ANSWER = "answer"
    DIGEST = "digest"
    ERRAND = "errand"


class Queue:
    def __init__(self, database: Database, replica: str) -> None:
        serializer = DBOSPortableJSONSerializer()
        # Whether work can be added: from the launch until a shutdown.
        self.open = False
        self._url = database.url
        connection = {} if database.file else {"connect_args": dict(POSTGRES_CONNECTION)}
        self._dbos = DBOS(
            config={
                "name": _APPLICATION,
                "system_database_url": database.url,
                "application_version": _VERSION,
                "executor_id": replica,
                "serializer": serializer,
                "max_executor_threads": 4,
                "sys_db_pool_size": 10,
                "db_engine_kwargs": {"hide_parameters": True, **connection},
                "scheduler_polling_interval_sec": 1,
                "run_migrations": False,
                "log_level": "WARNING",
            }
        )
        self._client = DBOSClient(
            system_database_engine=database.engine,
            serializer=serializer,
            application_name=_APPLICATION,
            retry_connection_errors=False,
        )

    def add(self, session: Session, workflow: Workflow, row_id: int, lane: str) -> None:
        """Part of the caller's transaction, so nothing is stored without being queued."""
        queue = _BACKGROUND if workflow is Workflow.DIGEST else _LIVE
        self._client.enqueue_in_transaction(
            session,
            {
                "workflow_name": workflow.value,
                "queue_name": queue,
                # Ties within a lane are broken by id.
                "workflow_id": f"{row_id:012}-{workflow}",
                "queue_partition_key": lane,
                "app_version": _VERSION,
            },
            row_id,
        )
        event.listen(session, "after_commit", lambda _: DBOS.wake_queue(queue))

    async def launch(
        self, jobs: Mapping[Workflow, Job], tick: Callable[[], Coroutine[Any, Any, None]], cron: str
    ) -> None:
        for workflow, job in jobs.items():
            DBOS.workflow(name=workflow.value, max_recovery_attempts=None)(_workflow(job))

        @DBOS.workflow(name="tick", max_recovery_attempts=None)
        async def on_tick(_at: Any, _context: Any) -> None:
            await _outside_dbos(tick)

        def prepare() -> None:
            DBOS.migrate(self._url)
            # Before the launch, or the first question would wait for DBOS to notice them.
            self._client.register_queue(_LIVE, partition_concurrency=1, polling_interval_sec=_POLL_SECONDS)
            self._client.register_queue(
                _BACKGROUND,
                partition_concurrency=1,
                worker_concurrency=_SCHEDULED_AT_ONCE,
                polling_interval_sec=2 * _POLL_SECONDS,
            )

        await asyncio.to_thread(prepare)
        DBOS.launch()
        await DBOS.apply_schedules_async(
            [{"schedule_name": "tick", "workflow_fn": on_tick, "schedule": cron}]
        )
        self.open = True

    def stop_taking(self) -> None:
        """Leave what is queued to other replicas, or to the next start."""
        self.open = False
        for stop in self._dbos.background_thread_stop_events:
            stop.set()

    async def take_over(self, replicas: list[str]) -> None:
        if unfinished := await DBOS.recover_workflows_async(replicas):
            log.info("taking over unfinished work", workflows=len(unfinished))
        DBOS.wake_queue(_LIVE)

    @property
    def taking(self) -> bool:
        """Whether it is open, and DBOS's thread for live work is there."""
        return self.open and any(thread.name == f"queue-worker-{_LIVE}" for thread in threading.enumerate())

    def purge(self, before: str) -> bool:
        """Forget one batch of workflows that ended before then. Blocks; true if there may be more."""
        ended = self._client.list_workflows(
            status=["SUCCESS", "ERROR", "CANCELLED"],
            completed_before=before,
            limit=_PURGE_BATCH,
            load_input=False,
            load_output=False,
        )
        if ended:
            self._client.delete_workflows([workflow.workflow_id for workflow in ended])
        return len(ended) == _PURGE_BATCH


def _workflow(job: Job) -> Job:
    async def run(row_id: int) -> None:
        await _outside_dbos(partial(job, row_id), _PAUSES_AFTER_FAILURE)
        asyncio.get_running_loop().call_later(_LANE_FREED_SECONDS, DBOS.wake_queue, _LIVE)

    return run


async def _outside_dbos(work: Callable[[], Coroutine[Any, Any, None]], pauses: Sequence[float] = ()) -> None:
    """DBOS would replay a workflow's own calls to it as steps, and store an error's text and give up."""
    for pause in (0, *pauses):
        await asyncio.sleep(pause)
        try:
            await asyncio.create_task(work(), context=contextvars.Context())
            return
        except Exception:
            log.exception("queued work failed")
