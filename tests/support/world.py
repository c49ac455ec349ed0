"""The bot as its own process, with the stand-ins around it and two people to talk to it."""

import asyncio
import contextlib
import time
from pathlib import Path

from sqlalchemy import create_engine, text

from bot.resources import manifest
from bot.sandbox.factql import FactQLSandbox
from bot.sandbox.hitkeep import HitKeepSandbox
from bot.sandbox.process import BotProcess, free_port
from bot.sandbox.slack import SlackSandbox

PATIENCE = 30
_WITH_CLOCK = str(Path(__file__).with_name("serve_with_clock.py"))


def is_ending(message):
    return message.from_bot and "Stop" not in message.buttons


class World:
    """`ana` is an admin and `ben` a member; both are in the channel `data` with the bot."""

    def __init__(self, directory, stack):
        self.directory = directory
        self.database_url = f"sqlite:///{directory / 'factbot.db'}"
        self.bots = []
        self._stack = stack
        self._clock = directory / "clock"
        self._clock.write_text("0")

    async def open(self):
        enter = self._stack.enter_async_context
        self.slack = await enter(SlackSandbox(manifest(), retry_delays=(0, 1, 3)))
        self.factql = await enter(FactQLSandbox(workspaces=()))
        self.hitkeep = await enter(HitKeepSandbox())
        self.ana = self.slack.add_user("Ana Sample", admin=True)
        self.ben = self.slack.add_user("Ben Sample")
        self.data = self.slack.add_channel("data")

    def bot_process(self, *, hitkeep=False, clock=False, **settings):
        """A bot not yet started. A setting of None is left out; `clock` lets `advance` move its time."""
        port = free_port()
        env = {
            "SLACK_BOT_TOKEN": self.slack.bot_token,
            "SLACK_APP_TOKEN": self.slack.app_token,
            "SLACK_API_URL": self.slack.api_url,
            "FACTQL_API_KEY": self.factql.api_key,
            "FACTQL_BASE_URL": self.factql.base_url,
            "DATABASE_URL": self.database_url,
            "FACTBOT_PORT": port,
        }
        if hitkeep:
            env["HITKEEP_BASE_URL"] = self.hitkeep.base_url
            env["FACTBOT_PUBLIC_URL"] = f"http://127.0.0.1:{port}"
            env["FACTBOT_SECRET_KEY"] = "a key for tests that is long enough"
        env = {name: str(value) for name, value in (env | settings).items() if value is not None}
        arguments = (_WITH_CLOCK, str(self._clock)) if clock else ("-m", "bot", "serve")
        bot = BotProcess(env, self.directory, arguments=arguments)
        self.bots.append(bot)
        return bot

    async def start(self, **options):
        self.bot = self.bot_process(**options)
        await self.bot.start()
        return self.bot

    def advance(self, seconds):
        offset = self._clock.with_suffix(".new")
        offset.write_text(str(float(self._clock.read_text()) + seconds))
        offset.replace(self._clock)

    @property
    def now(self):
        return time.time() + float(self._clock.read_text())

    async def mention(self, words, *, user=None, channel=None, thread=None, **event):
        words = f"{self.slack.mention} {words}"
        return await self.slack.say(
            user or self.ana, channel or self.data, words, thread_ts=thread and thread.ts, **event
        )

    async def reply(self, thread, words, *, user=None):
        return await self.slack.say(user or self.ana, thread.channel, words, thread_ts=thread.ts)

    def from_bot(self, place, viewer=None):
        """The bot's messages in a channel (an id) or a thread (its root), with those private to `viewer`."""
        channel, thread_ts = (place, None) if isinstance(place, str) else (place.channel, place.ts)
        return [m for m in self.slack.messages(channel, viewer=viewer, thread_ts=thread_ts) if m.from_bot]

    async def until(self, predicate, timeout=PATIENCE):
        return await self.slack.until(predicate, timeout=timeout)

    async def ending(self, place, number=1, viewer=None):
        """The bot's nth finished message there."""

        def finished():
            return [m for m in self.from_bot(place, viewer) if is_ending(m)][number - 1 : number]

        return (await self.until(finished))[0]

    async def shown(self, place, words, viewer=None):
        """The bot's first message there that holds these words."""
        return await self.until(
            lambda: next((m for m in self.from_bot(place, viewer) if words in m.plain), None)
        )

    async def answered(self, words, **where):
        """A mention and its finished answer."""
        question = await self.mention(words, **where)
        return question, await self.ending(question)

    async def eventually(self, predicate, timeout=PATIENCE):
        """For what happens outside Slack."""
        async with asyncio.timeout(timeout):
            while not (value := predicate()):  # noqa: ASYNC110
                await asyncio.sleep(0.02)
        return value

    async def settled(self):
        """Everything sent to the bot is acknowledged and dealt with, so what has not happened will not."""
        await self.slack.delivered()
        unfinished = (
            "SELECT id FROM turns WHERE delivered_at IS NULL "
            "UNION ALL SELECT id FROM errands WHERE done_at IS NULL"
        )
        await self.eventually(lambda: not self.sql(unfinished))

    def sql(self, statement):
        engine = create_engine(self.database_url.replace("postgresql://", "postgresql+psycopg://"))
        try:
            with engine.begin() as connection:
                result = connection.execute(text(statement))
                return result.all() if result.returns_rows else None
        finally:
            engine.dispose()


@contextlib.asynccontextmanager
async def open_world(directory):
    async with contextlib.AsyncExitStack() as stack:
        world = World(directory, stack)
        await world.open()
        try:
            yield world
        finally:
            for bot in world.bots:
                if bot.running:
                    await bot.kill()
                # pytest shows it when the test fails.
                print(bot.log)
