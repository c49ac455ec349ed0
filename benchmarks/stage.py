"""Fresh stand-ins and a fresh database for each run, and ways to watch the bot from outside."""

import asyncio
import contextlib
import random
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from bot.sandbox.process import clean_environment
from bot.sandbox.slack import Change
from bot.store.database import Database
from tests.support.world import World

SLACK_LATENCY = 0.05
_SLACK_RETRY_DELAYS = (0, 60, 300)
_SAMPLE_SECONDS = 0.1
_PATIENCE = 30


@dataclass(frozen=True)
class Options:
    seed: int
    scale: float
    # Makes an empty PostgreSQL database and returns its URL. Without it the bot runs on SQLite.
    new_database: Callable[[], str] | None = None

    def scaled(self, count: int, least: int = 2) -> int:
        return max(least, round(count * self.scale))

    def dice(self) -> random.Random:
        return random.Random(self.seed)


class Stage(World):
    people: list[str]
    channels: list[str]

    def add_people(self, count: int) -> list[str]:
        first = len(self.slack.users)
        return [self.slack.add_user(f"Sample Person {first + n}") for n in range(count)]

    def add_channels(self, count: int) -> list[str]:
        first = len(self.slack.channels)
        return [self.slack.add_channel(f"sample-{first + n}") for n in range(count)]

    @property
    def throttled(self) -> int:
        return sum(call.status == 429 for call in self.slack.calls)

    @property
    def processor_seconds(self) -> float:
        """What the bot has used so far. A busy machine changes this far less than it does a wait."""
        times = psutil.Process(self.bot.pid).cpu_times()
        return float(times.user + times.system)

    async def store(self, change: Callable[..., object], *arguments: object) -> None:
        """Set the scene in the bot's database, where doing so through Slack would take minutes."""
        url = self.database_url.replace("postgresql://", "postgresql+psycopg://")
        with contextlib.closing(Database(url)) as database:
            await database.write(change, *arguments)

    async def timed(self, action: Awaitable[object], seen: Callable[[Change], object]) -> tuple[float, Any]:
        """Seconds from a person's action to the first such change in Slack, and what changed."""
        outcome: asyncio.Future[tuple[float, Any]] = asyncio.Future()

        def look(change: Change) -> None:
            seconds = time.monotonic() - start
            if not outcome.done() and seen(change):
                outcome.set_result((seconds, change.subject))

        unsubscribe = self.slack.subscribe(look)
        try:
            start = time.monotonic()
            await action
            return await asyncio.wait_for(outcome, _PATIENCE)
        finally:
            unsubscribe()

    async def run_command(self, *arguments: str) -> tuple[float, float]:
        """The seconds and peak megabytes of a `factbot` command, run with the bot's settings."""
        start = time.monotonic()
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "bot", *arguments),
            cwd=self.directory,
            env=clean_environment() | self.bot.env,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.DEVNULL,
            stderr=asyncio.subprocess.PIPE,
        )
        async with memory_of(child.pid) as memory:
            _, errors = await child.communicate()
        if child.returncode:
            raise RuntimeError(f"factbot {arguments[0]} failed: {errors.decode()}")
        return time.monotonic() - start, peak(memory)


@contextlib.asynccontextmanager
async def open_stage(options: Options, *, people: int = 40, channels: int = 20) -> AsyncIterator[Stage]:
    """No bot is started yet. Slack's published limits are on."""
    async with contextlib.AsyncExitStack() as stack:
        stage = Stage(Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="factbot-bench-"))), stack)
        await stage.open()
        stage.slack.latency, stage.slack.retry_delays = SLACK_LATENCY, _SLACK_RETRY_DELAYS
        stage.people, stage.channels = stage.add_people(people), stage.add_channels(channels)
        if options.new_database:
            stage.database_url = options.new_database()
        try:
            yield stage
        finally:
            for bot in stage.bots:
                complaints = [line for line in bot.log.splitlines() if '"level": "error"' in line]
                for line in complaints[:3]:
                    print(f"The bot logged: {line[:1000]}", file=sys.stderr)
                if bot.running:
                    await bot.kill()


@contextlib.asynccontextmanager
async def memory_of(pid: int) -> AsyncIterator[list[tuple[float, float]]]:
    """A list that fills with (seconds, resident megabytes), ten times a second."""
    samples: list[tuple[float, float]] = []
    start = time.monotonic()

    async def sample() -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            while True:
                samples.append((time.monotonic() - start, process.memory_info().rss / 1e6))
                await asyncio.sleep(_SAMPLE_SECONDS)

    sampling = asyncio.create_task(sample())
    try:
        yield samples
    finally:
        sampling.cancel()


def peak(memory: list[tuple[float, float]]) -> float:
    return max(megabytes for _, megabytes in memory)
