"""`factbot` run as an operator runs it."""

import asyncio
import signal
import sys
from contextlib import asynccontextmanager, closing
from typing import NamedTuple

from sqlalchemy import insert
from sqlalchemy.orm import Session

from bot.sandbox.process import clean_environment
from bot.store.database import Database
from bot.store.migrate import migrate

CLOSED = "http://127.0.0.1:1"
# The defaults are the real services.
_NOWHERE = {"SLACK_API_URL": CLOSED, "FACTQL_BASE_URL": CLOSED}


class Ran(NamedTuple):
    code: int
    out: str
    err: str


@asynccontextmanager
async def started(directory, *arguments, python=(), **settings):
    """A setting of None is left out."""
    env = {name: str(value) for name, value in (_NOWHERE | settings).items() if value is not None}
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, *python, "-m", "bot", *arguments),
        cwd=directory,
        env=clean_environment() | env,
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
        # A shell starts background jobs with Ctrl-C ignored, and children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
            await process.communicate()


async def finished(process):
    out, err = await process.communicate()
    assert b"Traceback" not in err, err.decode()
    return Ran(process.returncode, out.decode(), err.decode())


async def factbot(directory, *arguments, **settings):
    async with started(directory, *arguments, **settings) as process:
        return await finished(process)


def settings_of(world, **options):
    """What a bot in this world would be started with."""
    return world.bot_process(**options).env


def files_in(directory):
    return {path.name: path.is_file() and path.read_bytes() for path in directory.rglob("*")}


def seed(url, *tables):
    """A migrated database that holds each (model, rows)."""
    with closing(Database(url.replace("postgresql://", "postgresql+psycopg://"))) as database:
        migrate(database)
        with Session(database.engine) as session, session.begin():
            for model, rows in tables:
                session.execute(insert(model), rows)


def turn(number, **fields):
    place = {"team": "T0SAMPLE1", "channel": "C0SAMPLE1", "thread": "thread", "lane": "lane"}
    asked = {"user": "U0SAMPLE1", "via": "message", "asked_at": 1_800_000_000.0, "question": "Orders today"}
    return {"id": number, "key": str(number), **place, **asked, "outcome": "answered", **fields}
