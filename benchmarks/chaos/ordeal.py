"""People keep asking while the bot is killed and both of its neighbours fail.

Slack's published limits are on. 3% of calls to Slack fail (429, 5xx, an internal error or a dropped
connection, some after the write took effect), 2% of events come twice, and sockets are cut as often as the
bot is killed. FactQL refuses 4% of calls and cuts as many streams.

Slack redelivers an unacknowledged event three times over six minutes, and then gives up. Here it tries
sooner, and until the bot is back, so that every message reaches the bot. A command is never redelivered:
its asker sees Slack's error and types it again, which is a new question.
"""

import asyncio
import contextlib
import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from bot.resources import manifest
from bot.sandbox.factql import FactQLSandbox
from bot.sandbox.process import BotProcess
from bot.sandbox.slack import Change, Message, NotAcknowledged, SlackSandbox

# Just under Slack's 300 posts a minute, since most questions take one.
_QUESTIONS_A_SECOND = 4.8
# Each restart looks people and channels up again, within Slack's limits on that.
_PEOPLE, _CHANNELS = 10, 5
_KINDS = {"mention": 40, "follow-up": 25, "dm": 15, "private command": 14, "public command": 6}
_QUESTIONS = ("top 5 customers by spend", "revenue by month", "orders by country", "how are we doing?")
_REDELIVERY_SECONDS = (0, 1, 2, 5, 10, *[20] * 30)
_RECOVERY_SECONDS = 300
_QUIET_SECONDS = 3


@dataclass
class Asked:
    """`conversation` is a channel and a thread in it; commands and a DM's top level have no thread."""

    tag: str
    kind: str
    user: str
    conversation: tuple[str, str | None]
    asked_at: float
    acknowledged_at: float | None = None


class Ordeal:
    def __init__(self, directory: Path, database_url: str, replicas: int, seed: int) -> None:
        self.asked: list[Asked] = []
        self.slack = SlackSandbox(manifest(), latency=0.05, retry_delays=_REDELIVERY_SECONDS)
        self.factql = FactQLSandbox(seconds=lambda query: random.Random(f"{seed}{query}").uniform(0.1, 3))
        self._directory, self._database_url, self._replicas = directory, database_url, replicas
        self._seed = seed
        self._dice = random.Random(seed)
        self._stack = contextlib.AsyncExitStack()
        self._by_ts: dict[str, Asked] = {}
        self._mentions: list[Asked] = []
        self._kills = self._drops = 0

    async def __aenter__(self) -> Self:
        slack, factql = self.slack, self.factql
        await self._stack.enter_async_context(slack)
        await self._stack.enter_async_context(factql)
        slack.subscribe(self._note_ack)
        self._people = [slack.add_user(f"Sample Person {n}") for n in range(_PEOPLE)]
        self._channels = [slack.add_channel(f"sample-{n}") for n in range(_CHANNELS)]
        env = {
            "SLACK_BOT_TOKEN": slack.bot_token,
            "SLACK_APP_TOKEN": slack.app_token,
            "SLACK_API_URL": slack.api_url,
            "FACTQL_API_KEY": factql.api_key,
            "FACTQL_BASE_URL": factql.base_url,
            "DATABASE_URL": self._database_url,
            # A few people stand in for many.
            "FACTBOT_MAX_QUESTIONS_PER_MINUTE": "1000",
            "FACTBOT_MAX_WAITING_PER_THREAD": "1000",
        }
        self._bots = [BotProcess(env, self._directory) for _ in range(self._replicas)]
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(*(bot.kill() for bot in self._bots if bot.running))
        await self._stack.aclose()

    async def run(self, questions: int, kills: int) -> None:
        """Each round has one kill and one cut of the sockets, and lasts until the bot is back."""
        await asyncio.gather(*(bot.start() for bot in self._bots))
        self.slack.fail_randomly(self._seed, rate=0.03, event_rate=0.02)
        self.factql.random_faults(seed=self._seed, rate=0.08)
        each_round = questions // kills
        seconds = each_round / _QUESTIONS_A_SECOND
        dice = self._dice
        async with asyncio.TaskGroup() as asking:
            for _ in range(kills):
                for _ in range(each_round):
                    asking.create_task(self._ask(dice.uniform(0, seconds), random.Random(dice.random())))
                await asyncio.gather(
                    self._kill(dice.uniform(0.2, 0.7) * seconds, dice.choice(self._bots)),
                    self._drop_sockets(dice.uniform(0, seconds)),
                    asyncio.sleep(seconds),
                )

    async def recover(self, finished: Callable[[], bool]) -> None:
        """End the faults, and wait until all looks done and the bot has nothing more to say."""
        self.slack.heal()
        self.factql.random_faults(seed=0, rate=0)
        deadline = time.monotonic() + _RECOVERY_SECONDS
        while time.monotonic() < deadline:
            calls = len(self.slack.calls) + len(self.factql.calls)
            await asyncio.sleep(_QUIET_SECONDS)
            if calls == len(self.slack.calls) + len(self.factql.calls) and finished():
                break
        with contextlib.suppress(TimeoutError):
            await self.slack.delivered()

    def suffered(self) -> dict[str, int]:
        calls = self.slack.calls
        return {
            "kills": self._kills,
            "sockets cut": self._drops,
            "429s from Slack": sum(call.status == 429 for call in calls),
            "5xx from Slack": sum(call.status >= 500 for call in calls),
            "calls to Slack with no reply": sum(call.status == 0 for call in calls),
            "calls that FactQL refused": sum(not call.paid for call in self.factql.calls),
            "streams cut": sum(call.cut for call in self.factql.calls),
        }

    async def _kill(self, after: float, bot: BotProcess) -> None:
        await asyncio.sleep(after)
        await bot.kill()
        self._kills += 1
        await bot.start()

    async def _drop_sockets(self, after: float) -> None:
        await asyncio.sleep(after)
        await self.slack.connected(timeout=120)
        self._drops += self.slack.connections
        self.slack.drop_sockets()

    async def _ask(self, after: float, dice: random.Random) -> None:
        (kind,) = dice.choices(list(_KINDS), list(_KINDS.values()))
        user, channel = dice.choice(self._people), dice.choice(self._channels)
        text = dice.choice(_QUESTIONS)
        await asyncio.sleep(after)
        # A bare reply is a follow-up only in a thread whose question the bot has heard.
        heard = [root for root in self._mentions[-12:] if root.acknowledged_at]
        if kind.endswith("command"):
            while not await self._command(kind, user, channel, text):  # noqa: ASYNC110
                await asyncio.sleep(1)
        elif kind == "dm":
            await self._say(kind, user, (self.slack.dm(user), None), text)
        elif kind == "follow-up" and heard:
            root = dice.choice(heard)
            await self._say(kind, root.user, root.conversation, "and last month?")
        else:
            await self._say("mention", user, (channel, None), f"{self.slack.mention} {text}")

    def _new(self, kind: str, user: str, conversation: tuple[str, str | None]) -> Asked:
        self.asked.append(asked := Asked(f"[q{len(self.asked)}]", kind, user, conversation, time.monotonic()))
        return asked

    async def _say(self, kind: str, user: str, conversation: tuple[str, str | None], text: str) -> None:
        asked, (channel, thread_ts) = self._new(kind, user, conversation), conversation
        message: Message = await self.slack.say(user, channel, f"{text} {asked.tag}", thread_ts=thread_ts)
        self._by_ts[message.ts] = asked
        if kind == "mention":
            asked.conversation = (channel, message.ts)
            self._mentions.append(asked)

    async def _command(self, kind: str, user: str, channel: str, text: str) -> bool:
        asked = self._new(kind, user, (channel, None))
        prefix = "public: " if kind == "public command" else ""
        with contextlib.suppress(NotAcknowledged):
            await self.slack.command(user, channel, f"{prefix}{text} {asked.tag}")
            asked.acknowledged_at = time.monotonic()
        return asked.acknowledged_at is not None

    def _note_ack(self, change: Change) -> None:
        if change.kind == "ack" and (asked := self._by_ts.get(change.subject.ts)):
            asked.acknowledged_at = asked.acknowledged_at or time.monotonic()
