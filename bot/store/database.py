"""Connections and transactions, on SQLite and PostgreSQL alike."""

import asyncio
import copy
import sqlite3
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, closing, nullcontext, suppress
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import structlog
from sqlalchemy import Engine, create_engine, event, func, make_url, select
from sqlalchemy.exc import DBAPIError, OperationalError
from sqlalchemy.orm import Session

P = ParamSpec("P")
T = TypeVar("T")

log = structlog.get_logger()

_RETRY_SECONDS = 0.5
_POSTGRES_THREADS = 4
POSTGRES_CONNECTION = {
    "connect_timeout": 3,
    # A server that vanishes without a word must not hold a thread for the system's quarter of an hour.
    "tcp_user_timeout": 10_000,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    # A replica that freezes inside a transaction must not keep its locks.
    "options": "-c idle_in_transaction_session_timeout=8000",
}


class Database:
    """Runs each transaction whole on a thread: one hop off the event loop, not one for each statement."""

    def __init__(self, url: str) -> None:
        self.url = url
        address = make_url(url)
        self.file = Path(address.database or "") if address.get_backend_name() == "sqlite" else None
        self.engine = _sqlite_engine(url, self.file) if self.file else _postgres_engine(url)
        # SQLite has one writer at a time; a queue of our own is fairer and quicker than its busy loop.
        self._writer_count = 1 if self.file else _POSTGRES_THREADS
        self._writers = ThreadPoolExecutor(self._writer_count, "database-write")
        self._readers = ThreadPoolExecutor(2, "database-read")
        self._patient = False
        self._synchronous = "FULL"
        self._turnstile: AbstractAsyncContextManager[None] = nullcontext()

    def patient(self) -> Self:
        """The same database for work already accepted, which waits out an outage rather than fail.

        Its writes queue outside, so that one that an ack is waiting for never stands behind many.
        """
        twin = copy.copy(self)
        twin._patient = True
        twin._turnstile = asyncio.Semaphore(self._writer_count + 1)
        return twin

    def fleeting(self) -> Self:
        """The same database for what a power cut makes void, so SQLite need not wait for the disk."""
        twin = copy.copy(self)
        twin._synchronous = "NORMAL"
        return twin

    async def read(self, query: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        def run() -> T:
            with Session(self.engine, expire_on_commit=False) as session:
                return query(session, *args, **kwargs)

        return await self._run(self._readers, run)

    async def write(
        self, change: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        def run() -> T:
            with Session(self.engine, expire_on_commit=False) as session, session.begin():
                if self.file:
                    session.connection().exec_driver_sql(f"PRAGMA synchronous={self._synchronous}")
                    session.connection().exec_driver_sql("BEGIN IMMEDIATE")
                return change(session, *args, **kwargs)

        async with self._turnstile:
            return await self._run(self._writers, run)

    async def scrub(self) -> None:
        """Empty SQLite's write-ahead log, which still holds what has been erased. The purge tries again."""

        def run() -> None:
            # Every write waits while this waits for a reader, such as a backup, so it soon gives up.
            with (
                closing(sqlite3.connect(str(self.file), timeout=0.2)) as connection,
                suppress(sqlite3.OperationalError),
            ):
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

        if self.file:
            await self._run(self._writers, run)

    async def _run(self, threads: ThreadPoolExecutor, transaction: Callable[[], T]) -> T:
        while True:
            try:
                return await asyncio.get_running_loop().run_in_executor(threads, transaction)
            except DBAPIError as error:
                if not (
                    self._patient and (isinstance(error, OperationalError) or error.connection_invalidated)
                ):
                    raise
                log.warning("the database is away or full; waiting", cause=type(error.orig).__name__)
                await asyncio.sleep(_RETRY_SECONDS)

    def close(self) -> None:
        self._writers.shutdown()
        self._readers.shutdown()
        self.engine.dispose()


def lock(session: Session, name: str) -> None:
    """Take turns with other replicas until the transaction ends. On SQLite every write already does."""
    if session.get_bind().dialect.name == "postgresql":
        session.execute(select(func.pg_advisory_xact_lock(zlib.crc32(name.encode()))))


def _sqlite_engine(url: str, file: Path) -> Engine:
    engine = create_engine(url, hide_parameters=True, pool_size=20, connect_args={"timeout": 30})

    @event.listens_for(engine, "do_connect")
    def keep_private(*_: Any) -> None:
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch(0o600)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        connection.isolation_level = "IMMEDIATE"
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("PRAGMA foreign_keys=ON")
        connection.execute("PRAGMA secure_delete=ON")

    return engine


def _postgres_engine(url: str) -> Engine:
    return create_engine(
        url,
        hide_parameters=True,
        pool_size=_POSTGRES_THREADS + 2,
        pool_pre_ping=True,
        connect_args=POSTGRES_CONNECTION,
    )
